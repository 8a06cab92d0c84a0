"""Reconstruct the spacing of a code listing from its character grid."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from pagelift.records.items import TextLine, usual_size
from pagelift.records.text.rows import Row

_NARROWEST_CHARACTER = 0.4  # ems
_TOUCHING = 0.25  # columns; pieces of a row that are closer have no space between them
_ONE_SPACE = 1.7  # columns, at most


def character_width(lines: Sequence[TextLine]) -> float:
    """Return the width of one character column in a listing.

    A listing may be set on a grid that is wider than its font, so the step from word to word is measured too.
    """
    widths = [word.box.width / len(word.text) for line in lines for word in line.words if len(word.text) > 2]
    width = max(median(widths) if widths else 0, _NARROWEST_CHARACTER * usual_size(lines))
    steps = [
        (after.box.cx - before.box.cx) / ((len(before.text) + len(after.text)) / 2 + 1)
        for line in lines
        for before, after in pairwise(line.words)
        if before.style.code and after.spaced and after.box.x0 - before.box.x1 < _ONE_SPACE * width
    ]
    return max(width, median(steps or [0]))


def spaced_text(row: Row, character: float) -> str:
    """Return the row's text. Monospaced words keep the spaces that align them."""
    if any(line.origin != "pdf" or line.rotation for line in row.lines):
        return row.text
    words = [(word, not at) for line in row.lines for at, word in enumerate(line.words)]
    text = words[0][0].plain
    for (before, _), (word, starts_a_piece) in pairwise(words):
        columns = (word.box.x0 - before.box.x1) / character
        spaces = int(abs(columns) > _TOUCHING if starts_a_piece else word.spaced)
        is_aligned = word.style.code and columns > _ONE_SPACE
        text += " " * (round(columns) if is_aligned else spaces) + word.plain
    return text
