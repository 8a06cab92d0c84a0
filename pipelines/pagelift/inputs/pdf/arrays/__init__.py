"""NumPy helpers shared by the text and glyph readers."""
