"""A table's cells as rows and columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pagelift.core.page import Cell


def column_count(cells: Sequence[Cell]) -> int:
    return max(cell.column + cell.column_span for cell in cells)


def row_count(cells: Sequence[Cell]) -> int:
    return max(cell.row + cell.row_span for cell in cells)


def has_spans(cells: Sequence[Cell]) -> bool:
    return any(cell.row_span > 1 or cell.column_span > 1 for cell in cells)


def as_rows(
    cells: Sequence[Cell], text_of: Callable[[Cell], str] = lambda cell: cell.text
) -> list[list[str]]:
    """A spanning cell's text stands in its first place alone."""
    width = column_count(cells)
    rows = [[""] * width for _ in range(row_count(cells))]
    for cell in cells:
        rows[cell.row][cell.column] = text_of(cell)
    return rows
