"""Fit the confidence on labelled real pages."""
