"""Train the table networks on generated pages. See docs/training.md."""
