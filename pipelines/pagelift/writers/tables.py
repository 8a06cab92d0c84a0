"""A table's cells as rows, in HTML and in CSV."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Sequence

from pagelift.core.page import Cell
from pagelift.writers.escape import for_html

_NEGATIVE = re.compile(r"[-−–]\s?(\d[\d.,]*%?|[.,]\d+%?)")
_POSITIVE = re.compile(r"\+\d[\d.,]*%?")


def column_count(cells: Sequence[Cell]) -> int:
    return max(cell.column + cell.column_span for cell in cells)


def row_count(cells: Sequence[Cell]) -> int:
    return max(cell.row + cell.row_span for cell in cells)


def has_spans(cells: Sequence[Cell]) -> bool:
    return any(cell.row_span > 1 or cell.column_span > 1 for cell in cells)


def as_rows(cells: Sequence[Cell]) -> list[list[str]]:
    """A spanning cell's text stands in its first place alone."""
    width = column_count(cells)
    rows = [[""] * width for _ in range(row_count(cells))]
    for cell in cells:
        rows[cell.row][cell.column] = cell.text
    return rows


def html_rows(cells: Sequence[Cell], render: Callable[[str], str] = for_html) -> list[str]:
    rows = [""] * row_count(cells)
    for cell in cells:
        spans = (("rowspan", cell.row_span), ("colspan", cell.column_span))
        attributes = "".join(f' {name}="{count}"' for name, count in spans if count > 1)
        rows[cell.row] += f"<td{attributes}>{render(cell.text)}</td>"
    return [f"<tr>{row}</tr>" for row in rows]


def as_csv(cells: Sequence[Cell]) -> bytes:
    """With a byte order mark, without which Excel garbles accents."""
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(map(_inert, row) for row in as_rows(cells))
    return out.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    """Numbers stay numbers; whatever else a spreadsheet would run gets an apostrophe."""
    if number := _NEGATIVE.fullmatch(text):
        return f"-{number[1]}"
    runs = text.lstrip().startswith(tuple("=+-@＝＋－＠")) and text != "-" and not _POSITIVE.fullmatch(text)
    return f"'{text}" if runs else text
