"""Remove widely spaced leader dots, as on tax forms, where each dot would be taken for a cell or a paragraph."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.geometry.boxes import components, touching
from pagelift.records.items import TextLine

_WIDEST_GAP = 2.0  # ems; dots that stand for a table's missing numbers are further apart
_FEWEST_DOTS = 5  # in one row, for the page to have such leaders


def without_spaced_leaders(lines: Sequence[TextLine]) -> list[TextLine]:
    dots = [line for line in lines if not line.text.strip(". ")]
    reaches = [dot.box.grow(_WIDEST_GAP * dot.size / 2, -dot.box.height / 3) for dot in dots]
    if not any(len(row) >= _FEWEST_DOTS for row in components(dots, touching(reaches))):
        return list(lines)
    return [kept for line in lines for kept in _without_last_dots(line)]


def _without_last_dots(line: TextLine) -> list[TextLine]:
    words = list(line.words)
    while words and words[-1].text == "." and (words[-1].spaced or len(words) == 1):
        words.pop()
    return [line] if len(words) == len(line.words) else line.keeping(words)
