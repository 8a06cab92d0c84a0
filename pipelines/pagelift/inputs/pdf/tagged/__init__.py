"""Read a tagged PDF's structure tree."""
