"""A page's blocks and their reading order."""
