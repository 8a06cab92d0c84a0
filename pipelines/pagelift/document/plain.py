"""Render a block as plain text."""

from __future__ import annotations

from pagelift.records.cells import as_rows
from pagelift.records.page import Block
from pagelift.records.spans import on_one_line, plain_text
from pagelift.records.text.joining import is_bullet

_INDENT = "  "  # for each level of a list


def plain_block(block: Block, with_dollars: bool = False) -> str:
    """Return a block as plain text.

    A table has a line for each row, with tabs between the columns. A displayed formula is LaTeX.
    """
    if block.cells:
        return "\n".join("\t".join(row) for row in as_rows(block.cells, on_one_line))
    if block.type == "list_item":
        marker = "-" if is_bullet(block.marker or "") else block.marker
        return f"{_INDENT * ((block.level or 1) - 1)}{marker} {plain_text(block, with_dollars)}"
    if block.latex:
        return f"$${block.latex}$$" if with_dollars else block.latex
    return "\n".join(filter(None, [block.alt, plain_text(block, with_dollars)]))


def gap_between(before: Block, after: Block) -> str:
    """Return the separator between two blocks: an empty line, except within a list."""
    return "\n" if before.type == after.type == "list_item" else "\n\n"
