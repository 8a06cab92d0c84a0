"""Decide which character each glyph of a PDF represents, and whether it is visible."""
