"""Read a dense table's merged or split numbers again, at the column positions of the well-detected ones."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, runs, union
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.quads import bounds_of, corners_of

_NUMBER = re.compile(r"[-−+]?\d+[.,·]?\d+")
_NUMBERS = re.compile(r"[\W\d]*\d[\W\d]*")
_FEWEST_NUMBERS = 40
_SURE = 0.8  # a reading's score
_FEWEST_ALIKE = 2  # numbers above and below one that have its edges and its length, for it to be sound
# In thicknesses of a line:
_SAME_EDGE = 0.3
_NEARBY = 16  # up and down a column
_WIDEST_GAP = 0.6  # between the boxes of two columns that nearly touch


def with_dense_columns_read(image: Array, lines: Sequence[OcrLine], ocr: Ocr) -> list[OcrLine]:
    numbers = [line for line in lines if not line.rotation and _NUMBERS.fullmatch(line.reading.text)]
    if len(numbers) < _FEWEST_NUMBERS:
        return list(lines)
    boxes = np.array([bounds_of(line.quad) for line in numbers])
    unit = float(np.median([line.thickness for line in numbers]))
    is_sound = _are_sound(numbers, boxes, unit)
    sound = [Box(*box) for box in boxes[is_sound].tolist()]
    cells: list[Box] = []
    replaced = set()
    for line in (numbers[index] for index in np.flatnonzero(~is_sound)):
        if own := _cells_under(bounds_of(line.quad), sound, unit):
            replaced.add(id(line))
            cells += [
                cell for cell in own if not any(other.holds_centre_of(cell) for other in (*sound, *cells))
            ]
    quads = [corners_of(cell).astype(np.float32) for cell in cells]
    return [line for line in lines if id(line) not in replaced] + ocr.read_level(image, quads)


def _are_sound(numbers: Sequence[OcrLine], boxes: Array, unit: float) -> Array:
    texts = [line.reading.text.strip() for line in numbers]
    is_number = np.array([bool(_NUMBER.fullmatch(text)) for text in texts])
    is_number &= np.array([line.reading.score > _SURE for line in numbers])
    lengths, apart = np.array([len(text) for text in texts]), np.abs(boxes[:, None] - boxes) / unit
    alike = (
        (apart[..., ::2].max(axis=2) < _SAME_EDGE) & (apart[..., 1] < _NEARBY) & (lengths[:, None] == lengths)
    )
    is_sound: Array = is_number & ((alike & is_number).sum(axis=1) > _FEWEST_ALIKE)
    return is_sound


def _cells_under(line: Box, sound: Sequence[Box], unit: float) -> list[Box]:
    """Return a box in the line's row for each column that it overlaps.

    The result is empty unless those columns nearly touch and cover the whole line.
    """
    near = [box for box in sound if abs(box.cy - line.cy) < _NEARBY * unit]
    groups = runs(near, lambda box: (box.cx - box.width / 4, box.cx + box.width / 4))
    columns = [Box(*np.median(group, axis=0).tolist()) for group in groups]
    for run in runs(columns, lambda box: (box.x0, box.x1), _WIDEST_GAP * unit):
        reach = union(run).grow(_WIDEST_GAP * unit)
        if len(run) > 1 and reach.x0 < line.x0 and line.x1 < reach.x1:
            row = [box for box in near if abs(box.cy - line.cy) < unit / 3] or [line]
            own = [column for column in run if column.x_overlap(line) > min(unit, line.width) / 2]
            levels = (min(row, key=lambda box: abs(box.cx - column.cx)) for column in own)
            return [
                column._replace(y0=level.y0, y1=level.y1) for column, level in zip(own, levels, strict=True)
            ]
    return []
