"""Lines, words and their characters."""
