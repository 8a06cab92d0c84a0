"""Join a table that the end of a page or a column has cut in two."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.records.cells import as_rows, column_count, row_count, table_text
from pagelift.records.document import DocumentBlock
from pagelift.records.page import Block, Cell

_COLUMN_SLACK = 0.06  # of the table's width
_MOST_CELLS = 20_000  # joining stops here, so that memory stays bounded
_AMOUNT = re.compile(r"[-−(+$€£ ]*\d[\d., ]*[%)]*")
_YEAR = re.compile(r"(19|20)\d\d")


def joined_table(before: DocumentBlock, after: DocumentBlock) -> DocumentBlock | None:
    """The two as one table, without a head that is repeated. None if the second is another table."""
    if not (before.cells and after.cells) or len(before.cells) > _MOST_CELLS:
        return None
    if column_count(before.cells) != column_count(after.cells):
        return None
    repeated = _repeated_head(before.cells, after.cells)
    if not repeated and (_has_another_head(before, after) or not _same_columns(before, after)):
        return None
    shift = row_count(before.cells) - repeated
    rest = [cell.model_copy(update={"row": cell.row + shift}) for cell in after.cells if cell.row >= repeated]
    # The head is not repeated, so the second part begins with the next row.
    boxes = [part.moved(shift if part.start else shift + repeated) for part in after.boxes]
    for caption in after.captions:
        caption.describes = before.id
    return before.model_copy(
        update={
            "cells": before.cells + rest,
            "text": f"{before.text}\n{table_text(rest)}".rstrip("\n"),
            "boxes": before.boxes + boxes,
            "captions": before.captions + after.captions,
        }
    ).no_surer_than(after)


def _is_data(text: str) -> bool:
    """Whether a cell's text is a number other than a year, which may head a column."""
    return bool(_AMOUNT.fullmatch(text)) and not _YEAR.fullmatch(text)


def _repeated_head(first: Sequence[Cell], second: Sequence[Cell]) -> int:
    """How many of the second part's rows repeat the first part's head. A row of data never counts."""
    count = 0
    for index, (head, row) in enumerate(zip(as_rows(first), as_rows(second), strict=False)):
        has_numbers = any(map(_is_data, row))
        # A head goes on below a cell that spans, or where the label's column is empty.
        under_a_span = any(cell.row == index - 1 and cell.row_span * cell.column_span > 1 for cell in second)
        if head != row or has_numbers or (index and row[0] and not under_a_span):
            break
        count += 1
    return 0 if any(cell.row < count < cell.row + cell.row_span for cell in second) else count


def _has_another_head(before: Block, after: Block) -> bool:
    """Whether the second table's head has words in a column of numbers, so that it is no row of the first."""
    assert before.cells and after.cells
    last_row = row_count(before.cells) - 1
    numbers = {cell.column for cell in before.cells if cell.row == last_row and _AMOUNT.fullmatch(cell.text)}
    head = [cell for cell in after.cells if cell.row < (after.header_rows or 0) and cell.column in numbers]
    has_words = any(re.search(r"[^\W\d]{2}", cell.text) for cell in head)
    return has_words and not any(_is_data(cell.text) for cell in head)


def _same_columns(a: Block, b: Block) -> bool:
    def starts(block: Block) -> dict[int, float]:
        return {cell.column: cell.bbox[0] - block.bbox[0] for cell in reversed(block.cells or ())}

    first, second = starts(a), starts(b)
    slack = _COLUMN_SLACK * (a.bbox[2] - a.bbox[0])
    return all(abs(first[column] - second[column]) <= slack for column in first.keys() & second.keys())


def repeats_head(before: Block, after: Block) -> bool:
    return bool(before.cells and after.cells and _repeated_head(before.cells, after.cells))
