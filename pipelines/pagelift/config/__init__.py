"""Typed settings, merged from presets, YAML, the environment and flags."""
