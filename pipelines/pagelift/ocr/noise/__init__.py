"""Detect the false text that a recogniser makes of marks that are not print."""
