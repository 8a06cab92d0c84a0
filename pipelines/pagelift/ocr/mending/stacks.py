"""Split detected boxes that hold several rows, such as a column of short numbers or tightly set lines."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, weighted_median
from pagelift.geometry.imaging import ink_of, strip_along, window
from pagelift.ocr.det import detect
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.quads import bounds_of, centre_is_in_any, part_of

# In ems of the page's usual print:
_LOWEST_STACK = 2.0
_ROW_HEIGHTS = (0.35, 1.3)  # of a row's ink, at least and at most
_MARGIN = 0.3  # above and below that
_LOWEST_PAIR = 1.6  # of rows in smaller print
_TALLEST = 8  # of a box that is worth enlarging
_ENLARGED_EM = 26  # pixels; about twice what the detector was first shown
_MOST_ENLARGED = 8  # boxes on a page
_DOUBTFUL = 0.9  # a score
_BETWEEN_ROWS = 0.22  # of the ink that the darker rows of pixels have
_LEGIBLE = 0.85  # the rows' mean score
_WORDS = re.compile(r"[^\W\d_]{3}|[\u3040-\u9fff]")


def with_stacks_parted(image: Array, lines: Sequence[OcrLine], ocr: Ocr) -> list[OcrLine]:
    level = [line for line in lines if not line.rotation and line.reading.sure]
    if (
        2 * sum(line.length for line in level) < sum(line.length for line in lines if line.rotation)
        or not level
    ):
        return list(lines)
    em = weighted_median(
        ((line.metrics.size * line.thickness, len(line.reading.text)) for line in level), 1.0
    )
    stacks = {id(line): quads for line in lines if (quads := _rows_in(image, line, em))}
    result = [line for line in lines if id(line) not in stacks]
    for line in (line for line in lines if id(line) in stacks):
        found = [one.quad for one in result if not one.rotation]
        rows = ocr.read_level(image, [row for row in stacks[id(line)] if not centre_is_in_any(row, found)])
        is_better = not rows or fmean(row.reading.score for row in rows) > _LEGIBLE
        result += rows if is_better else [line]
    doubtful = [
        line
        for line in result
        if line.reading.score < _DOUBTFUL and _LOWEST_PAIR < line.thickness / em < _TALLEST
    ]
    for line in sorted(doubtful, key=lambda line: -line.length)[:_MOST_ENLARGED]:
        others = [one for one in result if one is not line]
        if rows := _enlarged_rows(image, line, others, em, ocr):
            result = others + rows
    return result


def _enlarged_rows(
    image: Array, line: OcrLine, others: Sequence[OcrLine], em: float, ocr: Ocr
) -> list[OcrLine]:
    """Detect lines again in an enlarged picture of the box, for rows that are too small or too close to part.

    Returns those that no other line has, or none unless there are several and most of them read well.
    """
    rows, columns = window(bounds_of(line.quad).grow(_MARGIN * em))
    found = detect(ocr.det, ocr.settings.det, image[rows, columns], _ENLARGED_EM / em)
    quads = [one.quad + np.array((columns.start, rows.start), np.float32) for one in found]
    quads = [quad for quad in quads if centre_is_in_any(quad, [line.quad])]
    known = [one.quad for one in others if one.reading.score >= _DOUBTFUL]
    read = (
        ocr.read(image, [quad for quad in quads if not centre_is_in_any(quad, known)])
        if len(quads) > 1
        else []
    )
    legible = (one for one in read if one.reading.score > _LEGIBLE and len(one.reading.text) > 1)
    return read if 2 * sum(one.length for one in legible) > sum(one.length for one in read) else []


def _rows_in(image: Array, line: OcrLine, em: float) -> list[Array]:
    """Return a quad for each row stacked in the line's box, or an empty list unless there are several.

    A tall box whose words were read with a high score holds large or rotated text, and is not split.
    """
    quad = np.roll(line.quad, line.rotation // 90, axis=0)
    height = math.dist(quad[0], quad[3])
    if height < _LOWEST_STACK * em or (line.reading.sure and _WORDS.search(line.reading.text)):
        return []
    ink = ink_of(strip_along(image, quad, round(height))).sum(axis=1)
    is_row = ink > _BETWEEN_ROWS * np.percentile(ink, 75)
    bands = np.flatnonzero(np.diff(is_row, prepend=False, append=False)).reshape(-1, 2) / len(ink)
    sizes, margin = (bands[:, 1] - bands[:, 0]) * height / em, _MARGIN * em / height
    if (sizes > _ROW_HEIGHTS[1]).any() or (sizes > _ROW_HEIGHTS[0]).sum() < 2:
        return []
    return [
        part_of(quad, Box(0, top - margin, 1, foot + margin)) for top, foot in bands[sizes > _ROW_HEIGHTS[0]]
    ]
