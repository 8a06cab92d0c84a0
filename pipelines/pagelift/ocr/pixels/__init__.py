"""Image analysis of print that needs no model."""
