"""Read again the numbers of a dense table that the detector has merged across rules or split between digits."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, components, touching
from pagelift.geometry.imaging import grey, strip_along
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.quads import bounds_of, part_of

_DIGIT_SHARE = 0.6  # of a line's characters
_FEWEST_LINES = 4  # of numbers, for the page to have such a table
# In thicknesses of a line:
_CUT_OVERLAP = 0.25  # by which each of two boxes reaches into the other, if they part one number
_RULE_REACH = 1.0  # above and below it, that a rule goes on
_WIDEST_RULE = 0.3
_NARROWEST_CELL = 0.7
_THICKNESS = 32  # pixels, at which rules are looked for
_FAINTEST_RULE = 10  # shades
_CLEAR_RULE = 40  # shades, for one that ends at the line's top or foot
_CROSSED = 8  # percent of that one's length, where a level rule crosses it
_BROKEN = 12  # percent of its length that a rule may lack; the gaps between rows of digits are more


def with_numbers_in_their_cells(image: Array, lines: Sequence[OcrLine], ocr: Ocr) -> list[OcrLine]:
    numbers = [line for line in lines if not line.rotation and _is_numbers(line.reading.text)]
    if len(numbers) < _FEWEST_LINES:
        return list(lines)
    middles = [
        bounds_of(part_of(line.quad, Box(0, 0.4, 1, 0.6))).grow(-_CUT_OVERLAP * line.thickness, 0)
        for line in numbers
    ]
    replaced, cells = set[int](), list[Array]()
    for row in components(numbers, touching(middles)):
        row.sort(key=lambda line: line.quad[0, 0])
        quad = np.array([row[0].quad[0], row[-1].quad[1], row[-1].quad[2], row[0].quad[3]])
        if len(parts := _between_rules(image, quad)) > 1 or len(row) > 1:
            replaced.update(map(id, row))
            cells += parts
    return [line for line in lines if id(line) not in replaced] + ocr.read_level(image, cells)


def _is_numbers(text: str) -> bool:
    return sum(map(str.isdigit, text)) > _DIGIT_SHARE * len(text.replace(" ", ""))


def _between_rules(image: Array, quad: Array) -> list[Array]:
    """Split a line's quad at vertical rules: thin strokes that cross the line and continue above or below it."""
    around = part_of(quad, Box(0, -_RULE_REACH, 1, 1 + _RULE_REACH))
    shades = grey(strip_along(image, around, round(_THICKNESS * (1 + 2 * _RULE_REACH))))
    unit = len(shades) / (1 + 2 * _RULE_REACH)
    strokes = cv2.morphologyEx(
        shades, cv2.MORPH_BLACKHAT, np.ones((1, round(_WIDEST_RULE * unit) | 1), np.uint8)
    )
    strokes, reach = cv2.dilate(strokes, np.ones((1, 3), np.uint8)), round(_RULE_REACH * unit)
    is_rule = np.percentile(strokes, _BROKEN, axis=0) > _FAINTEST_RULE
    for part in (strokes[reach:], strokes[:-reach]):
        is_rule |= np.percentile(part, _CROSSED, axis=0) > _CLEAR_RULE
    rules = np.flatnonzero(np.diff(is_rule, prepend=False, append=False)).reshape(-1, 2) / len(is_rule)
    narrowest = _NARROWEST_CELL * unit / len(is_rule)
    return [
        part_of(quad, Box(left, 0, right, 1))
        for (_, left), (right, _) in pairwise([(0, 0), *rules.tolist(), (1, 1)])
        if right - left > narrowest
    ] or [quad]
