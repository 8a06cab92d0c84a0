"""Find tables and their cells. docs/tables.md has the method."""
