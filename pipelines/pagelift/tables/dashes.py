"""Detect the lone dashes that stand for "none" in a scanned table. The text detector misses most of them."""

from __future__ import annotations

import cv2
import numpy as np

from pagelift.geometry.boxes import Box
from pagelift.geometry.canvas import Canvas
from pagelift.geometry.imaging import grey
from pagelift.records.items import TextLine, Word

_PIXELS_PER_EM = 20
_INK = 35  # shades from the cell's paper
_MARGIN = 0.3  # ems on either side of the cell, since a table's box ends with its text
_SHORTEST = 0.2  # ems
_LONGEST = 1.25  # ems
_THICKEST = 0.3  # ems
_SPECK = 0.15  # ems; smaller marks are passed over
_FLAT = 1.6  # its length against its thickness
_DASHES = ((0.42, "-"), (0.78, "–"), (_LONGEST, "—"))  # each with its greatest length in ems


def find_dash(canvas: Canvas, cell: Box, em: float) -> TextLine | None:
    """Return a line with a dash if that is the cell's only mark, or None.

    Ink that touches the cell's edges is ignored, as a rule or a neighbour's text.
    """
    scale, area = _PIXELS_PER_EM / em, cell.grow(_MARGIN * em, 0).clip(canvas.bounds)
    if min(area.width, area.height) < _THICKEST * em:
        return None
    shades = grey(canvas.draw(scale, area))
    depth = np.abs(shades - np.median(shades))
    _, numbers, stats, _ = cv2.connectedComponentsWithStats((depth > _INK).view(np.uint8))
    at_edge = set(np.concatenate([numbers[0], numbers[-1], numbers[:, 0], numbers[:, -1]]).tolist())
    marks = [
        number
        for number in range(1, len(stats))
        if number not in at_edge and stats[number, 2:4].max() > _SPECK * _PIXELS_PER_EM
    ]
    if len(marks) != 1:
        return None
    # Blur widens a mark, so it is measured at half its depth.
    own = np.where(numbers == marks[0], depth, 0)
    x, y, width, height = cv2.boundingRect((own > own.max() / 2).view(np.uint8))
    box = Box(x, y, x + width, y + height).scale(1 / scale).shift(area.x0, area.y0)
    # From whole pixels, not from the box, whose rounding would decide about a mark that is just at a limit.
    length, thickness = width / _PIXELS_PER_EM, height / _PIXELS_PER_EM
    is_dash = _SHORTEST <= length <= _LONGEST and thickness <= _THICKEST
    if not (is_dash and width >= _FLAT * height and cell.holds_centre_of(box)):
        return None
    sign = next(sign for longest, sign in _DASHES if length <= longest)
    box = box._replace(y0=box.cy - em / 2, y1=box.cy + em / 2)
    return TextLine([Word(sign, box)], box, em, "ocr")
