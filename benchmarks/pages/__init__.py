"""Count the pages that a reader would call right."""
