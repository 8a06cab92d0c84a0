"""Formulas as LaTeX. docs/maths.md has the method."""
