"""Find the text that is struck out."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.drawings import Drawings
from pagelift.inputs.pdf.text.raw import RawChar, RawLine, RawSpan, is_level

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


def mark_struck(lines: Sequence[RawLine], drawings: Drawings, canvas: PdfCanvas) -> None:
    """Part the spans where a stroke through the letters begins and ends, and take those strokes from the drawings."""
    level = sorted((box for box in drawings.lines if box.width > box.height), key=lambda box: box.cy)
    upright = sorted((box for box in drawings.lines if box.height > box.width), key=lambda box: box.cx)
    striking: set[Box] = set()
    for line in filter(is_level, lines) if level else ():
        extent = Box(*line["bbox"])
        first, end = (bisect(level, y, key=lambda stroke: stroke.cy) for y in (extent.y0, extent.y1))
        near = [stroke for stroke in level[first:end] if extent.x_overlap(stroke) > 0]
        strokes = {
            stroke
            for stroke in near
            if any(_runs_through(stroke, span, extent) for span in line["spans"])
            and not _ends_within_a_letter(stroke, line, near)
            and _stands_alone(stroke, near, upright)
            and _shows(stroke.clip(extent), line["spans"][0]["size"], canvas)
        }
        if strokes:
            line["spans"] = [
                part
                for span in line["spans"]
                for part in _parted(span, [one for one in strokes if _runs_through(one, span, extent)])
            ]
            striking |= strokes if any(span["struck"] for span in line["spans"]) else set()
    drawings.lines = [box for box in drawings.lines if box not in striking]


def _runs_through(stroke: Box, span: RawSpan, line: Box) -> bool:
    size, reach = span["size"], line.grow(_OVERHANG * span["size"])
    return (
        _HEIGHTS[0] * size < span["origin"][1] - stroke.cy < _HEIGHTS[1] * size
        and stroke.height < _THICKEST * size
        and reach.x0 < stroke.x0 < stroke.x1 < reach.x1
    )


def _ends_within_a_letter(stroke: Box, line: RawLine, near: Sequence[Box]) -> bool:
    """A typeset stroke ends at the edge of a glyph or of a word. Background art ends anywhere."""
    ends = [
        x
        for x in (stroke.x0, stroke.x1)
        if not any(
            other is not stroke and other.grow(_TOUCHING / 2).holds_centre_of(Box(x, stroke.cy, x, stroke.cy))
            for other in near
        )
    ]
    for span in line["spans"]:
        chars, slack = span["chars"], _OFF_THE_EDGE * span["size"]
        for before, char, after in zip(chars, chars[1:], chars[2:], strict=False):
            left, _, right, _ = char["bbox"]
            is_inside = any(left + slack < x < right - slack for x in ends)
            if is_inside and (before["c"] + char["c"] + after["c"]).isalnum():
                return True
    return False


def _stands_alone(stroke: Box, near: Sequence[Box], upright: Sequence[Box]) -> bool:
    """It is neither one line of a pattern nor the side of a frame. `upright` is sorted from left to right."""
    heights = {round(other.cy, 1) for other in near if other.x0 < stroke.cx < other.x1}
    return len(heights) <= _MOST_STROKES and not any(
        min(abs(side.y0 - stroke.cy), abs(side.y1 - stroke.cy)) < _TOUCHING
        for x in (stroke.x0, stroke.x1)
        for side in upright[
            slice(*(bisect(upright, x + reach, key=lambda box: box.cx) for reach in (-_TOUCHING, _TOUCHING)))
        ]
    )


def _shows(stroke: Box, size: float, canvas: PdfCanvas) -> bool:
    """Whether it can be seen between the letters too, and not as faintly as background art."""
    pixels = canvas.draw(_SCALE, stroke.grow(0, _AROUND * size)).astype(np.int16)
    contrast = np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2)
    middle = len(contrast) // 2
    along = contrast[max(0, middle - 2) : middle + 3].max(axis=0)
    return bool((along > _LEAST_CONTRAST * contrast.max()).mean() > _SHOWN)


def _parted(span: RawSpan, strokes: Sequence[Box]) -> list[RawSpan]:
    def is_crossed(char: RawChar) -> bool:
        middle = (char["bbox"][0] + char["bbox"][2]) / 2
        return any(stroke.x0 < middle < stroke.x1 for stroke in strokes)

    parts: list[RawSpan] = []
    for crossed, group in groupby(span["chars"], is_crossed):
        chars = list(group)
        parts.append(
            {**span, "chars": chars, "struck": crossed and any(char["c"].isalnum() for char in chars)}
        )
    return parts
