"""Boxes, drawn rules and pixels."""
