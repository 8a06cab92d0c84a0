"""Build words and lines from a PDF's characters."""
