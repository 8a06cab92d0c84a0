"""Generate pages with known tables, and train the table networks on them. See docs/tables.md."""
