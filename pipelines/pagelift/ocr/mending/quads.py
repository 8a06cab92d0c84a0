"""Helpers for quads: the four corners of a line's box, which may be skewed."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box

Warnings = dict[
    str, list[Array]
]  # each with the quads that it is about; none, if it is about the whole picture


def corners_of(box: Box) -> Array:
    """Return a box's corners, clockwise from the top left."""
    return np.array([(box.x0, box.y0), (box.x1, box.y0), (box.x1, box.y1), (box.x0, box.y1)], float)


def part_of(quad: Array, share: Box) -> Array:
    """Return the part of a quad given by `share`, which runs from 0 to 1 along and down it, and may go beyond."""
    corners: Array = quad[0] + corners_of(share) @ np.array([quad[1] - quad[0], quad[3] - quad[0]])
    return corners.astype(np.float32)


def centre_is_in_any(quad: Array, others: Iterable[Array]) -> bool:
    centre = quad.mean(axis=0).tolist()
    return any(
        cv2.pointPolygonTest(other.astype(np.float32), centre, measureDist=False) >= 0 for other in others
    )


def bounds_of(quad: Array) -> Box:
    return Box(*quad.min(axis=0).tolist(), *quad.max(axis=0).tolist())


def moved_bounds(quad: Array, matrix: Array) -> Box:
    """Return the box around a quad that is moved by a 2x3 matrix."""
    return bounds_of(quad @ matrix[:, :2].T + matrix[:, 2])
