"""Read a table's cells as numbers. Whatever is in doubt stays text."""
