"""A page model that is to replace PyMuPDF's, with its training. See docs/training.md."""
