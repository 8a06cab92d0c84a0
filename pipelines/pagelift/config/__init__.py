"""Typed settings, and how presets, YAML, the environment and flags add up to them."""
