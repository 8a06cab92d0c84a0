"""PDF files: their pages, text, drawings and tags."""
