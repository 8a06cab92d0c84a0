"""Each table as a CSV file."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence

from pagelift.core.cells import as_rows
from pagelift.core.page import Cell, page_stem
from pagelift.core.spans import meaningful, pieces
from pagelift.writers.views import PageView

_NEGATIVE = re.compile(r"[-−–]\s?(\d[\d.,]*%?|[.,]\d+%?)")
_POSITIVE = re.compile(r"\+\d[\d.,]*%?")


def page_files(view: PageView) -> dict[str, bytes]:
    tables, stem = (block.cells for block in view.page.blocks if block.cells), page_stem(view.page.page)
    return {f"tables/{stem}-{number}.csv": as_csv(cells) for number, cells in enumerate(tables, 1)}


def as_csv(cells: Sequence[Cell]) -> bytes:
    """With a byte order mark, without which Excel garbles accents."""
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(map(_inert, row) for row in as_rows(cells, _text))
    return out.getvalue().encode("utf-8-sig")


def _text(cell: Cell) -> str:
    """A CSV file has no styles, so struck text is marked as Markdown marks it."""
    parts = pieces(cell.text, meaningful(cell.spans))
    return "".join(f"~~{part}~~" if "strikethrough" in span.styles else part for part, span in parts)


def _inert(text: str) -> str:
    """Numbers stay numbers; whatever else a spreadsheet would run gets an apostrophe."""
    if number := _NEGATIVE.fullmatch(text):
        return f"-{number[1]}"
    runs = text.lstrip().startswith(tuple("=+-@＝＋－＠")) and text != "-" and not _POSITIVE.fullmatch(text)
    return f"'{text}" if runs else text
