"""Settle the hyphens that extraction left undecided."""

from __future__ import annotations

from typing import TypeVar

from pagelift.records.page import Block, Cell
from pagelift.records.spans import without_character
from pagelift.records.text.spelling import UNDECIDED_HYPHEN, Spelling

_Text = TypeVar("_Text", Block, Cell)


def with_hyphens_settled(block: Block, spelling: Spelling) -> Block:
    """A copy of the block, with each undecided hyphen kept or removed."""
    block = _settled(block, spelling)
    if block.cells:
        block.cells = [
            _settled(cell, spelling) if UNDECIDED_HYPHEN in cell.text else cell for cell in block.cells
        ]
    return block


def _settled(original: _Text, spelling: Spelling) -> _Text:
    copy = original.model_copy()
    while UNDECIDED_HYPHEN in copy.text:
        before, _, after = copy.text.partition(UNDECIDED_HYPHEN)
        if spelling.keeps_hyphen(before, after):
            copy.text = f"{before}-{after}"
        else:
            copy.text, copy.spans = before + after, without_character(copy.spans, len(before))
    return copy
