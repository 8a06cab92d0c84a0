"""A table's rows in HTML."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pagelift.core.cells import row_count
from pagelift.core.page import Cell
from pagelift.writers.escape import for_html


def html_rows(cells: Sequence[Cell], render: Callable[[str], str] = for_html) -> list[str]:
    rows = [""] * row_count(cells)
    for cell in cells:
        spans = (("rowspan", cell.row_span), ("colspan", cell.column_span))
        attributes = "".join(f' {name}="{count}"' for name, count in spans if count > 1)
        rows[cell.row] += f"<td{attributes}>{render(cell.text)}</td>"
    return [f"<tr>{row}</tr>" for row in rows]
