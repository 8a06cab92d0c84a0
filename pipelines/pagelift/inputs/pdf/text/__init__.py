"""From a PDF's characters to its words and lines."""
