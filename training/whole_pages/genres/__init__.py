"""Kinds of page that have a generator of their own."""
