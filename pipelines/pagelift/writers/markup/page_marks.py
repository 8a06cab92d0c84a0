"""The comments that say where each page begins in a document's Markdown."""

from __future__ import annotations

from collections import deque
from itertools import pairwise
from typing import TypeVar

from pagelift.records.document import DocumentBlock
from pagelift.records.page import Cell
from pagelift.records.spans import shifted, within

# A placeholder for a page mark while a block is escaped. No stored text can have a lone surrogate.
_PLACE = "\ud800"
_LONGEST_WORD = 30  # characters
_Text = TypeVar("_Text", DocumentBlock, Cell)


class PageMarks:
    def __init__(self) -> None:
        self._waiting: deque[int] = deque()

    def expect(self, page: int) -> None:
        self._waiting.append(page)

    def up_to(self, page: float) -> list[str]:
        marks = []
        while self._waiting and self._waiting[0] <= page:
            marks.append(f"<!-- page {self._waiting.popleft()} -->")
        return marks

    def filled_in(self, markdown: str, block: DocumentBlock) -> str:
        """Replace the placeholders in the Markdown of `with_page_ends(block)` with page marks."""
        for page in block.pages[1:] if _PLACE in markdown else ():
            markdown = markdown.replace(_PLACE, "".join(self.up_to(page)), 1)
        return markdown


def with_page_ends(block: DocumentBlock) -> DocumentBlock:
    """Return the block with a placeholder at each page break, unless it is code or a footnote."""
    starts = [part.start for before, part in pairwise(block.boxes) if part.page > before.page]
    if not starts or block.type in ("code", "footnote"):
        return block
    if block.cells:
        cells = list(block.cells)
        for row in starts:
            at = next((at for at, cell in enumerate(cells) if cell.row >= row), len(cells) - 1)
            cells[at] = _with_place(cells[at], 0)
        return block.model_copy(update={"cells": cells})
    for start in reversed(starts):
        block = _with_place(block, _after_a_cut_word(block, start))
    return block


def _after_a_cut_word(block: DocumentBlock, start: int) -> int:
    end = block.text.find(" ", start, start + _LONGEST_WORD)
    is_cut = block.text[start - 1 : start].islower() and end > 0 and not within(block.spans, start, end + 1)
    return end + 1 if is_cut else start


def _with_place(item: _Text, at: int) -> _Text:
    spans = within(item.spans, 0, at) + shifted(within(item.spans, at, len(item.text)), at + len(_PLACE))
    return item.model_copy(update={"text": item.text[:at] + _PLACE + item.text[at:], "spans": spans})
