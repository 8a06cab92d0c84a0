"""Tidy a page's lines before they are grouped."""
