"""A workbook with a sheet for each table, and an index."""

from __future__ import annotations

import logging
import re
import textwrap
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from pagelift.document.joins.blocks import joined_blocks
from pagelift.document.numbers.marks import DocumentMarks
from pagelift.document.numbers.table import numbers_in
from pagelift.records.cells import column_count, column_lengths, head_size, row_count
from pagelift.records.document import DocumentBlock
from pagelift.records.extracted import Missing
from pagelift.records.page import Cell, Page
from pagelift.records.spans import plain_text
from pagelift.tables.numerals import Number
from pagelift.writers.files import FIXED_DATE, through_file
from pagelift.writers.views import DocumentView

log = logging.getLogger(__name__)

# Excel's limits.
_LONGEST_NAME = 31  # characters
_LONGEST_TEXT = 32_767  # characters
_NOT_IN_NAMES = re.compile(r"[\[\]:*?/\\\x00-\x1f\U00010000-\U0010ffff]")
_RESERVED_NAMES = ("index", "history")

_INDEX_COLUMNS = {
    "Sheet": 34,
    "Pages": 10,
    "Caption": 50,
    "Section": 70,
    "Rows": 7,
    "Columns": 9,
}  # with widths
_WIDEST = 60  # characters across a column
_PADDING = 3  # characters
_HEAD = {"bold": True, "bg_color": "#EEEEEE", "bottom": 1}
_TEXT = {"num_format": "@", "text_wrap": True, "valign": "top"}  # it stays text even when it is edited


def document_file(view: DocumentView) -> Iterator[bytes]:
    return through_file(lambda path: _Workbook(path).write(view))


class _Workbook:
    def __init__(self, path: Path) -> None:
        import xlsxwriter

        # Each row goes to disk as the next one begins.
        self._book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent})
        self._book.set_properties({"created": FIXED_DATE})
        self._formats: dict[frozenset[tuple[str, object]], Any] = {}
        self._names = set(_RESERVED_NAMES)

    def write(self, view: DocumentView) -> None:
        with self._book:  # closed after a failure too, since Windows can't delete files that are open
            self._add_sheets(view)

    def _add_sheets(self, view: DocumentView) -> None:
        index, row = self._book.add_worksheet("Index"), 0
        for column, (title, width) in enumerate(_INDEX_COLUMNS.items()):
            index.set_column(column, column, width)
            index.write_string(0, column, title, self._format(**_HEAD))
        index.freeze_panes(1, 0)
        marks = DocumentMarks((page for page in view.pages if isinstance(page, Page)), view.language)
        for block in joined_blocks(view.pages, view.output):
            if isinstance(block, Missing):
                row += 1
                index.write_string(row, 0, str(block))
            elif block.cells:
                row += 1
                name = self._add_sheet(block, view.name, marks)
                self._list(index, row, name, block)
        if not row:
            index.write_string(1, 0, "No tables were found.")

    def _list(self, index: Any, row: int, name: str, table: DocumentBlock) -> None:
        assert table.cells
        first, last = table.pages[0], table.pages[-1]
        index.write_url(row, 0, "internal:'{}'!A1".format(name.replace("'", "''")), string=name)
        texts = (
            str(first) if first == last else f"{first}–{last}",
            table.caption,
            " › ".join(table.headings),
        )
        for column, text in enumerate(texts, 1):
            index.write_string(row, column, text, self._format(**_TEXT))
        index.write_number(row, 4, row_count(table.cells))
        index.write_number(row, 5, column_count(table.cells))

    def _add_sheet(self, table: DocumentBlock, source: str, marks: DocumentMarks) -> str:
        assert table.cells
        name = next(name for name in _names_for(table) if name.casefold() not in self._names)
        self._names.add(name.casefold())
        sheet, head_rows = self._book.add_worksheet(name), head_size(table)
        numbers = numbers_in(table, marks)
        for column, length in enumerate(column_lengths(table.cells, head_rows)):
            sheet.set_column(column, column, min(length.text + _PADDING, _WIDEST))
        if head_rows:
            sheet.freeze_panes(head_rows, 0)
            sheet.repeat_rows(0, head_rows - 1)
        for cell in table.cells:
            if len(cell.text) > _LONGEST_TEXT:
                log.warning(
                    "%s, page %d: a cell is too long for a workbook, and is cut", source, table.pages[0]
                )
            self._write_cell(sheet, cell, numbers.get((cell.row, cell.column)), cell.row < head_rows)
        # XlsxWriter keeps a file open for each sheet. It opens this one again when the workbook is closed.
        sheet._opt_close()
        return name

    def _write_cell(self, sheet: Any, cell: Cell, number: Number | None, in_head: bool) -> None:
        last_row, last_column = cell.row + cell.row_span - 1, cell.column + cell.column_span - 1
        if (last_row, last_column) != (cell.row, cell.column):
            # With no format, this writes no cell.
            sheet.merge_range(cell.row, cell.column, last_row, last_column, "")
        if number:
            style = self._format(num_format=number_format(number), valign="top")
            sheet.write_number(cell.row, cell.column, float(number.value), style)
            return
        if in_head:
            style = self._format(**_TEXT | _HEAD, align="center" if cell.column else "left")
        else:
            style = self._format(**_TEXT, align="left", indent=cell.indent or 0)
        if cell.text:
            sheet.write_string(cell.row, cell.column, plain_text(cell), style)  # never as a formula or a link
        else:
            sheet.write_blank(cell.row, cell.column, None, style)

    def _format(self, **properties: object) -> Any:
        key = frozenset(properties.items())
        if key not in self._formats:
            self._formats[key] = self._book.add_format(properties)
        return self._formats[key]


def number_format(number: Number) -> str:
    """Return an Excel number format that matches the printed number, with the reader's own separators."""
    digits = "#,##0" if number.is_grouped else "0"
    if number.decimals:
        digits += "." + "0" * number.decimals
    numeral = number.numeral
    prefix = f'"{numeral.prefix}"' if numeral.prefix else ""
    if numeral.is_percentage:
        suffix = "%" if numeral.suffix == "%" else "\\ %"
    else:
        suffix = f'"{numeral.suffix}"' if numeral.suffix else ""
    plain = prefix + digits + suffix
    if numeral.in_brackets:
        return f"{plain};{prefix}\\({digits}{suffix}\\)"
    if numeral.sign_trails:
        return f"{plain}{'+' * (numeral.sign == '+')};{plain}-"
    return f"+{plain};-{plain}" if numeral.sign == "+" else plain


def _names_for(table: DocumentBlock) -> Iterator[str]:
    """Names for a table's sheet, the best first: from its caption, its heading, or its page."""
    title = table.caption or next(reversed(table.headings), "")
    title = " ".join(_NOT_IN_NAMES.sub(" ", title).split()).strip("' ") or f"Page {table.pages[0]}"
    for number in count(1):
        ending = f" ({number})" if number > 1 else ""
        yield _shortened(title, _LONGEST_NAME - len(ending), keep_end=not table.caption) + ending


def _shortened(title: str, length: int, keep_end: bool) -> str:
    """Shorten a title to `length` characters with an ellipsis, in the middle if `keep_end` is set.

    A caption begins with its number, while headings often differ only at the end: "Statements of Cash Flows".
    """
    if len(title) > length:
        title = re.sub(r"(?<=\w) \([^()]*\)$", "", title)
    if len(title) <= length:
        return title.rstrip("'")
    start = textwrap.wrap(title, length // 3 if keep_end else length - 1)[0]
    end = textwrap.wrap(title[::-1], length - len(start) - 1)[0][::-1] if keep_end else ""
    return f"{start.strip()}…{end.strip()}".rstrip("'")
