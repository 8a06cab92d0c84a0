"""PowerPoint files. A slide is a page."""
