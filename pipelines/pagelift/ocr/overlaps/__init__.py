"""Separate a page's print from other ink that lies over or behind it."""
