"""Recognise the icons that stand for words in a table's cells, such as ticks and crosses."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, runs
from pagelift.geometry.canvas import Canvas
from pagelift.geometry.imaging import erase, grey, paper_colour, window
from pagelift.geometry.rules import Rules
from pagelift.inputs.pdf.glyphs.encodings import UNKNOWN
from pagelift.inputs.pdf.glyphs.outlines import best_match, shape_of
from pagelift.records.items import TextLine, Word, usual_size

_SIDES = (0.45, 2.2)  # ems, at least and at most
_SQUARE = 1.8  # the longer side against the shorter
_EDGE = 40  # shades
_INK = 60  # shades from the paper
_PIXELS = 64  # across an icon, as it is compared
_BADGE_SHARE = 0.5  # of its box, that a badge fills
_CUT_OUT_SHARE = 0.04  # of its box, that the sign in it takes
_LIKELY = 0.5  # a likeness
_TICKS_SHARE = 0.5  # of a column's icons
_LEVEL = 0.4  # ems from the middle of a line
_ALIGNED = 0.25  # ems from the middle of another icon
_SIGNS = {"✓": "✓", "✔": "✓", "√": "✓", "✗": "✗", "✘": "✗", "✕": "✗", "✖": "✗"} | {
    sign: sign for sign in "!?+−●○■▲▼★↑↓→VX"
}


def is_icon_sized(box: Box, em: float) -> bool:
    short, long = sorted((box.width, box.height))
    return short >= _SIDES[0] * em and long <= min(_SIDES[1] * em, _SQUARE * short)


def find_icons(
    canvas: Canvas, preview: Array, area: Box, lines: Sequence[TextLine], rules: Rules, taken: Sequence[Box]
) -> list[TextLine]:
    """Return a one-character line for each icon in the area, or none if too few of them are ticks or crosses."""
    em = usual_size(lines)
    words = [word.box for line in lines for word in line.words]
    known = [*taken, *(rule.grow(0.5) for rule in (*rules.across, *rules.down)), *words]
    marks = [box for box in _marks(preview, area, known) if is_icon_sized(box, em)]
    rows = np.array([line.box.cy for line in lines if not line.rotation] or [np.inf])
    marks = [box for box in marks if np.abs(rows - box.cy).min() < _LEVEL * em]
    columns = runs(marks, lambda box: (box.cx, box.cx), _ALIGNED * em)
    # Icons stand in columns, unlike a chart's points and a picture's specks.
    if 2 * sum(len(column) for column in columns if len(column) > 1) <= len(marks):
        return []
    icons = []
    for box in marks:
        scale, around = _PIXELS / max(box.width, box.height), box.grow(2)
        picture = canvas.draw(scale, around).copy()
        erase(
            picture,
            (other.shift(-around.x0, -around.y0).scale(scale) for other in known if other.touches(around)),
        )
        place = Box(box.x0, box.cy - em / 2, box.x1, box.cy + em / 2)
        icons.append(TextLine([Word(_read_icon(picture), place)], place, em, lines[0].origin))
    return icons if sum(icon.text in "✓✗" for icon in icons) >= max(2, _TICKS_SHARE * len(icons)) else []


def _marks(preview: Array, area: Box, known: Sequence[Box]) -> list[Box]:
    """Return the bounding boxes of the marks in the area, found by their edges, outside the `known` boxes."""
    shades = grey(preview)
    edges = (cv2.morphologyEx(shades, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _EDGE).view(np.uint8)
    for box in known:
        edges[window(box.grow(1.5))] = 0
    outlines = cv2.findContours(edges, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = (
        Box(x, y, x + width, y + height).grow(-1) for x, y, width, height in map(cv2.boundingRect, outlines)
    )
    return [box for box in boxes if area.holds_centre_of(box)]


def _read_icon(picture: Array) -> str:
    """Return the character that an icon shows, either directly or cut out of a coloured badge."""
    paper = paper_colour(np.vstack([picture[0], picture[-1]])[None])
    ink = (np.abs(picture.astype(np.int16) - paper).max(axis=2) > _INK).view(np.uint8)
    filled = np.zeros_like(ink)
    cv2.drawContours(
        filled, cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, cv2.FILLED
    )
    _, _, width, height = cv2.boundingRect(ink)
    if filled.sum() > _BADGE_SHARE * width * height:
        core = cv2.erode(filled, np.ones((_PIXELS // 5,) * 2, np.uint8))
        # The sign is paper within ink, or ink within a ring or a frame.
        inner = min(core & (1 - ink), core & ink, key=np.count_nonzero)
        if inner.sum() > _CUT_OUT_SHARE * filled.sum():
            ink = inner
    shape = shape_of(ink * np.uint8(255), max(cv2.boundingRect(ink)[2:]) / 0.7)
    score, sign = best_match(shape, _SIGNS) if shape else (0, "")
    return _SIGNS[sign] if score >= _LIKELY else UNKNOWN
