"""Conversions between pixels and points."""

POINTS_IN_A_CSS_PIXEL = 0.75
FIGURE_SCALE = 2.0  # pixels to a point, in a saved figure
