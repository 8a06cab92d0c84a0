"""Generate whole pages of many genres, in which every block and its role is known."""
