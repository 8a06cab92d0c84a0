"""What each glyph of a PDF stands for, and whether it shows."""
