"""Flatten a photographed page from the course of its own lines, with no model."""
