"""A table's rows, columns and cells."""
