"""Find stamps by their ink, for layout models that have no label for them."""

from __future__ import annotations

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box

_SMALLEST = 30  # points
_COLOUR = 30  # how far red or blue ink stands out from the other channels
_LEAST_ROUNDNESS = 0.7  # the share of its box that an outline fills; an ellipse has 0.785
_MOST_ROUNDNESS = 0.86
_MOST_INK = 0.5  # of its box


def _stamp_ink(image: Array) -> Array:
    red, green, blue = (channel.astype(np.int16) for channel in cv2.split(image))
    ink: Array = (red - np.maximum(green, blue) > _COLOUR) | (blue - np.maximum(red, green) > _COLOUR)
    return ink


def find_stamps(preview: Array) -> list[Box]:
    """Return the boxes of round or oval frames of red or blue ink, with paper showing inside."""
    ink = _stamp_ink(preview).view(np.uint8)
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    stamps = []
    for contour in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        if min(width, height) < max(_SMALLEST, max(width, height) / 2):
            continue
        hull = cv2.convexHull(contour)
        roundness = cv2.contourArea(hull) / np.prod(cv2.minAreaRect(hull)[1])  # an ellipse has pi / 4
        if (
            _LEAST_ROUNDNESS < roundness < _MOST_ROUNDNESS
            and ink[y : y + height, x : x + width].mean() < _MOST_INK
        ):
            stamps.append(Box(x, y, x + width, y + height))
    return sorted(stamps, key=lambda box: (box.y0, box.x0))
