"""A table's cells as rows and columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from pagelift.records.page import Block, Cell
from pagelift.records.text.joining import is_cjk

_T = TypeVar("_T")


def column_count(cells: Sequence[Cell]) -> int:
    return max(cell.column + cell.column_span for cell in cells)


def row_count(cells: Sequence[Cell]) -> int:
    return max(cell.row + cell.row_span for cell in cells)


def has_spans(cells: Sequence[Cell]) -> bool:
    return any(cell.row_span > 1 or cell.column_span > 1 for cell in cells)


def as_rows(
    cells: Sequence[Cell], text_of: Callable[[Cell], str] = lambda cell: cell.text
) -> list[list[str]]:
    """Return the cells' texts as a list of rows. A spanning cell's text is only in its first position."""
    width = column_count(cells)
    rows = [[""] * width for _ in range(row_count(cells))]
    for cell in cells:
        rows[cell.row][cell.column] = text_of(cell)
    return rows


def table_text(cells: Sequence[Cell]) -> str:
    """A table block's `text`: a line for each row, with tabs between the cells."""
    rows = groupby(cells, key=lambda cell: cell.row)
    return "\n".join("\t".join(cell.text.replace("\n", " ") for cell in row) for _, row in rows)


def head_size(table: Block) -> int:
    """How many rows make the head. Where the record does not say, it is the first row."""
    return 1 if table.header_rows is None else table.header_rows


def column_names(cells: Sequence[Cell], head_rows: int, text_of: Callable[[Cell], str]) -> list[str]:
    """Name each column by joining its header cells from the top down: "Three Months Ended July 1, 2023"."""
    above: list[list[str]] = [[] for _ in range(column_count(cells))]
    for cell in cells:
        if cell.row < head_rows and cell.text:
            for column in range(cell.column, cell.column + cell.column_span):
                above[column].append(text_of(cell))
    return [" ".join(texts) for texts in above]


def body_rows(cells: Sequence[Cell], head_rows: int, value_of: Callable[[Cell], _T]) -> list[list[_T | None]]:
    """Return the rows below the header. A cell that spans rows is repeated, so that each row is complete."""
    width = column_count(cells)
    rows: list[list[_T | None]] = [[None] * width for _ in range(row_count(cells))]
    for cell in cells:
        if cell.row >= head_rows and cell.text:
            for row in range(cell.row, cell.row + cell.row_span):
                rows[row][cell.column] = value_of(cell)
    return rows[head_rows:]


class ColumnLength(NamedTuple):
    """The lengths of a column's contents in characters. A CJK character counts twice."""

    word: int  # the longest one
    text: int  # the longest cell's


def column_lengths(cells: Sequence[Cell], head_rows: int) -> list[ColumnLength]:
    """How much room each column needs. A cell of the head may take two lines."""
    lengths = [ColumnLength(1, 1)] * column_count(cells)
    for cell in cells:
        if cell.column_span == 1:
            narrow = "".join(" x" if is_cjk(character) else character for character in cell.text)
            word = max(map(len, narrow.split()), default=0)
            text = len(narrow) // 2 + 1 if cell.row < head_rows else len(narrow) + 2 * (cell.indent or 0)
            longest = lengths[cell.column]
            lengths[cell.column] = ColumnLength(max(longest.word, word), max(longest.text, word, text))
    return lengths


def with_images(blocks: Iterable[Block]) -> list[Block | Cell]:
    """The blocks and the cells that have a saved picture."""
    return [owner for block in blocks for owner in (block, *(block.cells or ())) if owner.image]
