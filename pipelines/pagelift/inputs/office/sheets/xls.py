"""XLS, through xlrd. LibreOffice would calculate formulas such as TODAY() again."""

from __future__ import annotations

import io
from pathlib import Path

import xlrd

from pagelift.inputs.office.number_formats import builtin_format, displayed
from pagelift.inputs.office.sheets.grid import Sheet, hidden_sheets
from pagelift.inputs.older.libreoffice import convert
from pagelift.inputs.structured.file import ContentPage, StructuredFile
from pagelift.inputs.structured.text import PLAIN, Look, Text
from pagelift.records.errors import InputError, brief
from pagelift.records.page import NOWHERE, Annotation

_REGIONAL_DATES = (14, 22)  # built-in number formats


class OldWorkbookFile(StructuredFile):
    is_printed_by_libreoffice = True

    def _open(self, content: bytes) -> None:
        try:
            self._book = xlrd.open_workbook(
                file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
            )
        except Exception as error:  # it raises all kinds
            raise InputError(f"the workbook is damaged or encrypted ({brief(error, 80)})") from error
        self._shown = [sheet for sheet in self._book.sheets() if not sheet.visibility]
        if not self._shown:
            raise InputError("the workbook has no visible sheet")
        self.page_count = len(self._shown)

    def _page(self, number: int) -> ContentPage:
        stored = self._shown[number - 1]
        sheet = Sheet(
            stored.name,
            merged={(top, left): (bottom - 1, right - 1) for top, bottom, left, right in stored.merged_cells},
            hidden_rows={row for row, about in stored.rowinfo_map.items() if about.hidden},
            hidden_columns={column for column, about in stored.colinfo_map.items() if about.hidden},
        )
        for row, cells in enumerate(stored.get_rows()):
            for column, cell in enumerate(cells):
                if text := self._text(cell, stored.rich_text_runlist_map.get((row, column), [])):
                    sheet.cells[row, column] = text
        page = sheet.page(self.builder)
        for place, note in sorted(stored.cell_note_map.items()):
            if not sheet.is_hidden(place):
                quote = str(sheet.cells.get(place, "")) or None
                page.add(
                    [
                        Annotation(
                            type="comment", text=note.text, author=note.author, quote=quote, bbox=NOWHERE
                        )
                    ]
                )
        hidden = [other.name for other in self._book.sheets() if other.visibility]
        return page.add(hidden_sheets(hidden) if number == 1 else ())

    def _text(self, cell: xlrd.sheet.Cell, runs: list[tuple[int, int]]) -> Text:
        """Return a cell's displayed text.

        `runs` has the offset and the font's index of each change of font.
        """
        style, value, text = self._book.xf_list[cell.xf_index], cell.value, Text()
        if runs:
            starts = [(0, style.font_index), *runs]
            for (start, font), (end, _) in zip(starts, [*runs, (len(value), 0)], strict=True):
                text.add(value[start:end], self._look(font))
            return text
        if cell.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code.get(value, "#N/A")
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        own = None if style.format_key in _REGIONAL_DATES else self._book.format_map.get(style.format_key)
        number_format = (own and own.format_str) or builtin_format(style.format_key)
        if value != "":
            text.add(displayed(value, number_format, bool(self._book.datemode)), self._look(style.font_index))
        return text

    def _look(self, index: int) -> Look:
        font = self._book.font_list[index]
        return PLAIN.styled(
            bold=font.weight > 500,
            strikethrough=bool(font.struck_out),
            superscript=font.escapement == 1,
            subscript=font.escapement == 2,
        )

    def print_to(self, target: Path) -> None:
        target.write_bytes(convert(self.path, self.limits, to_pdf=True))
