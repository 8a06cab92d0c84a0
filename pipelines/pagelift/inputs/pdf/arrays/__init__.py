"""What the readers of text and glyphs share to work on NumPy arrays."""
