"""Mathematics as LaTeX, from the glyphs of a PDF."""
