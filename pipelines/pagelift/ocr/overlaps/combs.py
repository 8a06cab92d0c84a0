"""Read a form's comb fields: rows of boxes with one character in each.

The boxes' sides would otherwise be read as ones, or hide digits.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.imaging import grey, ink_of, median_shade, paper_colour, rescale, strip_along
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.quads import bounds_of, corners_of, part_of
from pagelift.ocr.rec import Reading

_THICKNESS = 24  # pixels of the usual line, at most, at which boxes are looked for
_CONTRAST = 20  # shades between a box's side and the paper
_SIDES = (0.45, 2.8)  # thicknesses of the usual line, at least and at most
_WIDEST = 1.35  # times a box's height
_RECTANGLE = 0.9  # of its bounds that a box's inside fills
_GAP = 0.45  # of a box's width, between two of one row
_SAME_SIZE = 1.25  # the largest box of a row against the smallest
_FEWEST_BOXES = 4
_FEWEST_CHARACTERS = 3
_HEIGHT = 48  # pixels, at which a box is cut out
_INSIDE = Box(0.07, 0.07, 0.93, 0.93)  # of a box, clear of its sides
_LEAST_INK = 50  # shades, for a box not to be empty
_SPACING = 4  # pixels on each side of a character
_SIDE = 0.18  # of a box's height: the room around it that its sides take
_LEGIBLE = 0.8  # a score
_DARK = 110  # a shade
_BANNER = 35  # percent of a row's surroundings that are so dark
_TICKS = set("xXvV✓√×")


def with_combs_read(image: Array, lines: Sequence[OcrLine], ocr: Ocr) -> tuple[Array, list[OcrLine]]:
    """Return the picture without the sides of such boxes, and the lines with each row's value as one word."""
    lines = list(lines)
    for row in _rows(image, float(np.median([line.thickness for line in lines]))) if lines else ():
        if values := _values(image, row, ocr):
            image = _without_sides(image, row)
            lines = _outside(image, lines, union(map(bounds_of, row)), ocr) + values
    return image, lines


def _rows(image: Array, thickness: float) -> Iterator[list[Array]]:
    """Yield the corners of equal boxes that stand side by side. Rows that touch each other are a table's."""
    scale = min(1.0, _THICKNESS / thickness)
    shades, unit = rescale(grey(image), scale), thickness * scale
    ink = cv2.adaptiveThreshold(
        shades, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, round(unit) | 3, _CONTRAST
    )
    contours, hierarchy = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = (contours[at] for at in np.flatnonzero(hierarchy[0, :, 3] >= 0)) if contours else ()
    cells = [quad / np.float32(scale) for hole in holes if (quad := _rectangle(hole, unit)) is not None]
    boxes = [bounds_of(cell) for cell in cells]
    reaches = [box.grow(_GAP * min(box.width, box.height) / 2, _SIDE * box.height / 2) for box in boxes]
    for group in components(range(len(cells)), touching(reaches)):
        sizes = np.array([(boxes[at].width, boxes[at].height) for at in group])
        (width, height), extent = sizes.min(axis=0), union(boxes[at] for at in group)
        is_even = (sizes < _SAME_SIZE * sizes.min(axis=0)).all() and width < _WIDEST * height
        if len(group) >= _FEWEST_BOXES and is_even and extent.width > (len(group) - 1) * width:
            yield sorted((cells[at] for at in group), key=lambda cell: cell[0, 0])


def _rectangle(hole: Array, thickness: float) -> Array | None:
    """Return the corners of a hole that is a cell of about one line's height, clockwise from the top left."""
    _, _, width, height = cv2.boundingRect(hole)
    if min(width, height) < _SIDES[0] * thickness or height > _SIDES[1] * thickness:
        return None
    rectangle = cv2.minAreaRect(hole)
    if cv2.contourArea(cv2.convexHull(hole)) < _RECTANGLE * rectangle[1][0] * rectangle[1][1]:
        return None
    corners = cv2.boxPoints(rectangle) + 0.5
    return np.roll(corners, -corners.sum(axis=1).argmin(), axis=0)


def _values(image: Array, row: Sequence[Array], ocr: Ocr) -> list[OcrLine]:
    """Read each run of filled boxes as one word. Returns none unless every such box holds one character."""
    insides = [grey(strip_along(image, part_of(cell, _INSIDE), _HEIGHT)) for cell in row]
    is_filled = [np.ptp(inside[_SPACING:-_SPACING, _SPACING:-_SPACING]) > _LEAST_INK for inside in insides]
    around = grey(strip_along(image, part_of(row[0], Box(0, -1, len(row), 2)), _HEIGHT))
    # In a dark banner, the holes are white letters.
    if sum(is_filled) < _FEWEST_CHARACTERS or np.percentile(around, _BANNER) < _DARK:
        return []
    values = []
    for start, stop in np.flatnonzero(np.diff(is_filled, prepend=False, append=False)).reshape(-1, 2):
        strip = _side_by_side(insides[start:stop])
        (line,) = ocr.read_level(strip, [corners_of(Box(0, 0, *strip.shape[::-1]))])
        text = line.reading.text.replace(" ", "")
        if len(text) != stop - start or line.reading.score < _LEGIBLE or set(text) <= _TICKS:
            return []
        first, last = part_of(row[start], _INSIDE), part_of(row[stop - 1], _INSIDE)
        value = replace(line, quad=np.array([first[0], last[1], last[2], first[3]]))
        metrics = replace(line.metrics, left=0, right=value.length / value.thickness)
        values.append(
            replace(value, reading=Reading([text], [0.5], [fmean(line.reading.scores)]), metrics=metrics)
        )
    return values


def _side_by_side(insides: Sequence[Array]) -> Array:
    """Join the boxes' characters into one strip, spaced like ordinary print, which the recogniser reads best."""
    paper, parts = round(median_shade(insides[0])), []
    for inside in insides:
        inside = cv2.resize(inside, (inside.shape[1], _HEIGHT))
        left, _, width, _ = cv2.boundingRect(ink_of(inside).view(np.uint8))
        parts.append(np.pad(inside[:, left : left + width], ((0, 0), (_SPACING,) * 2), constant_values=paper))
    return np.pad(np.hstack(parts), ((0, 0), (_SPACING,) * 2), constant_values=paper)


def _without_sides(image: Array, row: Sequence[Array]) -> Array:
    sides = np.zeros(image.shape[:2], np.uint8)
    for share, value in ((Box(0, 0, 1, 1).grow(_SIDE), 1), (_INSIDE, 0)):
        for cell in row:
            cv2.fillConvexPoly(sides, part_of(cell, share).round().astype(np.int32), value)
    cleaned = image.copy()
    cleaned[sides > 0] = paper_colour(strip_along(image, row[0], _HEIGHT))
    return cleaned


def _outside(image: Array, lines: Sequence[OcrLine], row: Box, ocr: Ocr) -> list[OcrLine]:
    """Drop the lines in the row. Where one begins or ends beside it, as with a label, read that part again."""
    kept, parts = [], []
    for line in lines:
        box = bounds_of(line.quad)
        if not (row.y0 < box.cy < row.y1 and box.x_overlap(row) > line.thickness / 2):
            kept.append(line)
        elif not line.rotation:
            start, stop = ((x - box.x0) / box.width for x in (row.x0, row.x1))
            beside = (Box(0, 0, start, 1), Box(stop, 0, 1, 1))
            parts += [
                part_of(line.quad, part) for part in beside if part.width * line.length > line.thickness
            ]
    return kept + ocr.read_level(image, parts)
