"""Find tables and their cells. docs/architecture.md has the method."""
