"""Parse a table's cells as numbers. Ambiguous cells stay text."""
