"""Each table as a CSV file."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence

from pagelift.records.cells import as_rows
from pagelift.records.page import Cell, page_stem
from pagelift.records.spans import plain_text
from pagelift.tables.numerals import numeral_in
from pagelift.writers.views import PageView

_MINUS = re.compile("[-−–] ?")
_TRAILING_SIGN = re.compile(" ?[-−–+]")


def page_files(view: PageView) -> dict[str, bytes]:
    tables, stem = (block.cells for block in view.page.blocks if block.cells), page_stem(view.page.page)
    return {f"tables/{stem}-{number}.csv": as_csv(cells) for number, cells in enumerate(tables, 1)}


def as_csv(cells: Sequence[Cell]) -> bytes:
    """Return a table as CSV, with a byte order mark, without which Excel garbles accents."""
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(map(inert, row) for row in as_rows(cells, plain_text))
    return out.getvalue().encode("utf-8-sig")


def inert(text: str) -> str:
    """Escape a cell's text so that a spreadsheet does not run it as a formula.

    Numbers stay numbers, with a plain sign in front; anything else that would run gets an apostrophe.
    """
    if numeral := numeral_in(text):
        if numeral.sign_trails:
            return "-" * numeral.has_minus + _TRAILING_SIGN.sub("", text)
        return _MINUS.sub("-", text)
    runs = text.lstrip().startswith(tuple("=+-@＝＋－＠")) and text != "-"
    return f"'{text}" if runs else text
