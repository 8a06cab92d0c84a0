"""Form fields and check boxes."""
