"""Find and read drop caps, which the detector misses, from the notch that they leave in their paragraph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import ink_of, window
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.quads import bounds_of, corners_of

_SHORTEST_LINE = 12  # characters
_DEPTHS = (2, 6)  # rows beside a drop cap, at least and at most
# In thicknesses of a line:
_IN_LINE = 0.8  # between the starts of those rows
_SHALLOWEST_NOTCH = 0.7
_LEAST_HEIGHT = 0.55  # of the notch, that the letter fills
_MARGIN = 0.25  # of its height, around it
_LEAST_CONTRAST = 64  # shades
_LEGIBLE = 0.6  # a score


def with_drop_caps(image: Array, lines: Sequence[OcrLine], ocr: Ocr) -> list[OcrLine]:
    boxes = [bounds_of(line.quad) for line in lines]
    prose = [
        box
        for box, line in zip(boxes, lines, strict=True)
        if len(line.reading.text) >= _SHORTEST_LINE and not line.rotation
    ]
    empty = (notch for notch in _notches(prose) if not any(notch.holds_centre_of(box) for box in boxes))
    letters = ocr.read_level(
        image, [quad for notch in empty if (quad := _letter_in(image, notch)) is not None]
    )
    return [
        *lines,
        *(one for one in letters if _is_a_capital(one.reading.text.strip()) and one.reading.score > _LEGIBLE),
    ]


def _is_a_capital(text: str) -> bool:
    return len(text) == 1 and text.isupper()


def _notches(rows: Sequence[Box]) -> Iterator[Box]:
    """Yield the empty box left of each few rows that are indented against the row below them."""
    rows = sorted(rows, key=lambda row: row.cy)
    for at, full in enumerate(rows):
        beside: list[Box] = []
        for row in (row for row in reversed(rows[:at]) if row.x_overlap(full) > full.width / 3):
            below = beside[-1] if beside else full
            is_indented = row.x0 - full.x0 > _SHALLOWEST_NOTCH * row.height
            is_in_line = not beside or abs(row.x0 - beside[0].x0) < _IN_LINE * row.height
            if not (is_indented and is_in_line) or below.y0 - row.y1 > row.height / 2:
                break
            beside.append(row)
        if _DEPTHS[0] <= len(beside) <= _DEPTHS[1]:
            yield Box(full.x0, beside[-1].y0, min(row.x0 for row in beside) + full.height / 4, beside[0].y1)


def _letter_in(image: Array, notch: Box) -> Array | None:
    part = image[window(notch)]
    if not part.size or np.ptp(part) < _LEAST_CONTRAST:
        return None
    stats = cv2.connectedComponentsWithStats(ink_of(part).view(np.uint8))[2][1:]
    if not len(stats):
        return None
    x, y, width, height, _ = stats[stats[:, 4].argmax()].tolist()
    if height < _LEAST_HEIGHT * notch.height:
        return None
    box = Box(x, y, x + width, y + height).shift(notch.x0, notch.y0).grow(height / 20, _MARGIN * height / 2)
    return corners_of(box).astype(np.float32)
