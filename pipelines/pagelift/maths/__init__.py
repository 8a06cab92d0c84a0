"""Formulas as LaTeX. docs/structure.md says what is supported."""
