"""Say where a page gives reason to doubt the result, and how much."""
