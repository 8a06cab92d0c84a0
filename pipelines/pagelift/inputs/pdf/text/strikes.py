"""Find the text that is struck out.

A stroke strikes text only if it can be seen between the letters, does not end in the middle of a letter, and
is no part of a frame or a pattern.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.arrays.codes import are_letters_or_digits
from pagelift.inputs.pdf.arrays.groups import changes, edges_of, touching_pairs
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.drawings import Drawings
from pagelift.inputs.pdf.text.characters import Characters

# In ems:
_HEIGHTS = (0.15, 0.5)  # above the baseline
_OVERHANG = 0.6  # a table's or a chart's rule goes on further beyond the text
_OFF_THE_EDGE = 0.07  # by which its end may miss that of a glyph
_THICKEST = 0.2
_AROUND = 0.6  # above and below a stroke, where the paper's colour is taken
_MOST_STROKES = 3  # across one place of a line, with an underline; more are a pattern behind it
_SCALE = 8  # pixels to a point, at which a stroke is looked at
_LEAST_CONTRAST = 0.35  # of the stroke with the paper, against that of the letters
_SHOWN = 0.95  # of its length
_TOUCHING = 1.0  # points


def mark_struck(chars: Characters, drawings: Drawings, canvas: PdfCanvas) -> None:
    """Mark struck-out characters, split their spans, and remove the striking lines from the drawings."""
    level = [box for box in drawings.lines if box.x1 - box.x0 > box.y1 - box.y0]
    crossings = _crossings(chars, edges_of(level)) if level else {}
    if not crossings:
        return
    level_by_height = sorted(level, key=lambda box: box.cy)
    upright = sorted((box for box in drawings.lines if box.height > box.width), key=lambda box: box.cx)
    (starts, stops), middles = chars.spans, (chars.box[0] + chars.box[2]) / 2
    is_crossed, striking = np.zeros(len(chars), bool), dict[Box, list[int]]()
    for (index, number), spans in crossings.items():
        stroke, extent = level[index], Box(*chars.line_box[:, number].tolist())
        (line,) = chars.lines_with(starts[spans[:1]])
        first, end = (bisect(level_by_height, y, key=lambda box: box.cy) for y in (extent.y0, extent.y1))
        near = [other for other in level_by_height[first:end] if extent.x_overlap(other) > 0]
        if (
            stroke in near
            and _stands_alone(stroke, near, upright)
            and not _ends_within_a_letter(stroke, chars, line, near)
            and _shows(stroke.clip(extent), chars.size.item(line.start), canvas)
        ):
            striking.setdefault(stroke, []).append(number)
            for rows in map(slice, starts[spans], stops[spans]):
                is_crossed[rows] |= (stroke.x0 < middles[rows]) & (middles[rows] < stroke.x1)
    chars.part_spans(changes(is_crossed))
    starts, stops = chars.spans
    has_letters = np.logical_or.reduceat(are_letters_or_digits(chars.code), starts).repeat(stops - starts)
    chars.is_struck = is_crossed & has_letters
    struck = set(chars.line[chars.is_struck].tolist())
    drawings.lines = [box for box in drawings.lines if struck.isdisjoint(striking.get(box, ()))]


def _crossings(chars: Characters, strokes: Array) -> dict[tuple[int, int], list[int]]:
    """Return the spans that a stroke runs through, by the indexes of the stroke and of their line."""
    origins = chars.span_origins()
    size, baseline, line = chars.size[origins], chars.y[origins], chars.line[origins]
    left, right = chars.line_box[0, line] - _OVERHANG * size, chars.line_box[2, line] + _OVERHANG * size
    (x0, y0, x1, y1), middle = strokes, (strokes[1] + strokes[3]) / 2
    bands = np.array([left, baseline - _HEIGHTS[1] * size, right, baseline - _HEIGHTS[0] * size])
    stroke, span = touching_pairs(np.array([x0, middle, x1, middle]), bands)
    is_within = (left[span] < x0[stroke]) & (x1[stroke] < right[span]) & chars.is_level[line[span]]
    found: dict[tuple[int, int], list[int]] = {}
    for at in (is_within & ((y1 - y0)[stroke] < _THICKEST * size[span])).nonzero()[0]:
        found.setdefault((stroke[at], line[span[at]]), []).append(span[at])
    return found


def _ends_within_a_letter(stroke: Box, chars: Characters, line: slice, near: Sequence[Box]) -> bool:
    """Return whether a stroke ends inside a letter, as background art may.

    A strikethrough ends at the edge of a glyph or of a word.
    """
    ends = [
        x
        for x in (stroke.x0, stroke.x1)
        if not any(
            other is not stroke and other.grow(_TOUCHING / 2).holds_centre_of(Box(x, stroke.cy, x, stroke.cy))
            for other in near
        )
    ]
    (left, _, right, _), slack = chars.box[:, line], _OFF_THE_EDGE * chars.size[line]
    return any(
        line.start < row < line.stop - 1
        and chars.span[row - 1] == chars.span[row + 1]
        and chars.text[row - 1 : row + 2].isalnum()
        for x in ends
        for row in line.start + ((left + slack < x) & (x < right - slack)).nonzero()[0]
    )


def _stands_alone(stroke: Box, near: Sequence[Box], upright: Sequence[Box]) -> bool:
    """Return whether a stroke is neither in a pattern nor a frame's side. `upright` is sorted by x."""
    heights = {round(other.cy, 1) for other in near if other.x0 < stroke.cx < other.x1}
    return len(heights) <= _MOST_STROKES and not any(
        min(abs(side.y0 - stroke.cy), abs(side.y1 - stroke.cy)) < _TOUCHING
        for x in (stroke.x0, stroke.x1)
        for side in upright[
            slice(*(bisect(upright, x + reach, key=lambda box: box.cx) for reach in (-_TOUCHING, _TOUCHING)))
        ]
    )


def _shows(stroke: Box, size: float, canvas: PdfCanvas) -> bool:
    """Return whether a stroke is visible between the letters, and not as faint as background art."""
    pixels = canvas.draw(_SCALE, stroke.grow(0, _AROUND * size)).astype(np.int16)
    contrast = np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2)
    middle = len(contrast) // 2
    along = contrast[max(0, middle - 2) : middle + 3].max(axis=0)
    return bool((along > _LEAST_CONTRAST * contrast.max()).mean() > _SHOWN)
