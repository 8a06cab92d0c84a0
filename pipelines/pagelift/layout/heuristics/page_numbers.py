"""Take a page number out of the paragraph beside whose first or last line it is printed."""

from __future__ import annotations

import re

from pagelift.geometry.boxes import union
from pagelift.records.items import Candidate, TextLine
from pagelift.records.state import PageState
from pagelift.records.text.joining import starts_in_lower_case

_NUMBER = re.compile(r"\d{1,3}")
_FEWEST_LINES = 4  # for the text to show where its edges are
_LEAST_GAP = 0.5  # ems from the text's edge
_TEXT = ("paragraph", "list_item", "footnote", "table", "code")


def with_side_page_numbers_apart(blocks: list[Candidate], _: PageState) -> list[Candidate]:
    """Make a header or footer of a number in the side margin, level with the page's first or last line.

    That line must continue a sentence. Otherwise the number may be the paragraph's own.
    """
    text = [block for block in blocks if block.kind in _TEXT and block.lines]
    if sum(len(block.lines) for block in text) < _FEWEST_LINES:
        return blocks
    first, last = min(text, key=lambda one: one.box.y0), max(text, key=lambda one: one.box.y1)
    found = []
    if number := _take_number(first, first.box.y0, text):
        found.append(Candidate("header", number.box, [number], reason="it stands in the side margin"))
    if number := _take_number(last, last.box.y1, text):
        found.append(Candidate("footer", number.box, [number], reason="it stands in the side margin"))
    return blocks + found


def _take_number(block: Candidate, edge: float, text: list[Candidate]) -> TextLine | None:
    """Remove the number from a paragraph's row at this edge, and return it."""
    row = [line for line in block.lines if abs(line.box.cy - edge) < line.size and not line.rotation]
    words = sorted((word for line in row for word in line.words), key=lambda word: word.box.x0)
    if block.kind != "paragraph" or len(row) == len(block.lines) or len(words) < 2:
        return None
    for number, rest in ((words[0], words[1:]), (words[-1], words[:-1])):
        if not _NUMBER.fullmatch(number.text):
            continue
        others = union(
            word.box for one in text for line in one.lines for word in line.words if word != number
        )
        goes_on = edge > block.box.cy or starts_in_lower_case(rest[0].text)
        if goes_on and others.x_overlap(number.box) < -_LEAST_GAP * block.size:
            (taken,) = (own for line in row if number in line.words for own in line.keeping([number]))
            block.lines = [
                kept for line in block.lines for kept in line.keeping([w for w in line.words if w != number])
            ]
            block.box = union(line.box for line in block.lines)
            return taken
    return None
