"""How each line looks in the page's picture. That holds for scans too, and where a font's flags say nothing."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.records.items import TextLine

_SAMPLES = 5  # pixels along each of a line's long sides, from which its background is told
_CLEARANCE = 1  # points between a line's ink and those pixels
_WHITE = 255


def line_colours(preview: Array, lines: Sequence[TextLine]) -> Array:
    """For each line, the RGB of its background and then the mean RGB within it, from 0 to 1.

    `preview` has one pixel to a point.
    """
    last_pixel = np.array(preview.shape[1::-1]) - 1
    boxes = np.array([line.tight_box for line in lines])
    x0, y0 = np.clip(np.floor(boxes[:, :2]), 0, last_pixel).astype(int).T
    x1, y1 = np.clip(np.floor(boxes[:, 2:]), 0, last_pixel).astype(int).T + 1
    sums = cv2.integral(preview)
    means = (sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]) / ((x1 - x0) * (y1 - y0))[:, None]
    xs = np.linspace(x0, x1 - 1, _SAMPLES, axis=1).astype(int)
    rows = (np.clip(y, 0, last_pixel[1])[:, None] for y in (y0 - _CLEARANCE, y1 - 1 + _CLEARANCE))
    backgrounds = np.median(np.hstack([preview[row, xs] for row in rows]), axis=1)
    return np.asarray(np.hstack([backgrounds, means]) / _WHITE, np.float32)
