"""XLSX. The cells are read here, since openpyxl's reader can't tell a formula without a saved value from an empty cell."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.utils.datetime import from_ISO8601, to_excel
from openpyxl.utils.escape import unescape
from pptx.opc.package import Part

from pagelift.inputs.office.drawings import GRAPHICS, alt_of, graphic_items, is_hidden
from pagelift.inputs.office.number_formats import builtin_format, displayed
from pagelift.inputs.office.package import (
    OfficeFile,
    R,
    address_at,
    each,
    is_true,
    part_at,
    parts_of,
    related_xml,
    value_at,
    xml_of,
)
from pagelift.inputs.office.shape_text import in_font, shape_blocks
from pagelift.inputs.office.sheets.grid import Place, Sheet, hidden_sheets
from pagelift.inputs.structured.archive import Node, integer, name_of
from pagelift.inputs.structured.file import ContentPage, Item
from pagelift.inputs.structured.text import PLAIN, Look, Text
from pagelift.records.errors import InputError, brief
from pagelift.records.page import NOWHERE, Annotation
from pagelift.records.text.joining import counted

S = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_LAST_COLUMN = 16_384
_THREAD_NOTICE = re.compile(r"\[Threaded comment\].*?Comment:", re.DOTALL)


class _Style(NamedTuple):
    number_format: str = "General"
    look: Look = PLAIN
    font: str = ""


class WorkbookFile(OfficeFile):
    def _open(self, content: bytes) -> None:
        self._main = self._main_part(content)
        root = xml_of(self._main)
        self._from_1904 = is_true(value_at(root, f"{S}workbookPr", "date1904"))
        sheets = root.findall(f"{S}sheets/{S}sheet")
        self._shown = [sheet for sheet in sheets if sheet.get("state", "visible") == "visible"]
        self._hidden = [sheet.get("name") for sheet in sheets if sheet not in self._shown]
        if not self._shown:
            raise InputError("the workbook has no visible sheet")
        self.page_count = len(self._shown)

    @cached_property
    def _strings(self) -> list[Node]:
        return list(each(related_xml(self._main, "sharedStrings")))

    @cached_property
    def _styles(self) -> dict[int, _Style]:
        if (root := related_xml(self._main, "styles")) is None:
            return {}
        formats = {
            one.get("numFmtId"): one.get("formatCode") for one in root.iterfind(f"{S}numFmts/{S}numFmt")
        }
        fonts = dict(enumerate(root.iterfind(f"{S}fonts/{S}font")))
        styles = {}
        for index, style in enumerate(root.iterfind(f"{S}cellXfs/{S}xf")):
            number, font = style.get("numFmtId"), fonts.get(integer(style.get("fontId")))
            number_format = formats.get(number) or builtin_format(integer(number))
            styles[index] = _Style(number_format, _look(font), value_at(font, f"{S}name") or "")
        return styles

    def _page(self, number: int) -> ContentPage:
        entry = self._shown[number - 1]
        if not (part := part_at(self._main, entry.get(f"{R}id"))):
            raise InputError("the sheet is missing from the file")
        root, sheet = xml_of(part), Sheet(entry.get("name", ""))
        try:
            unsaved = self._fill(sheet, root)
            _set_layout(sheet, root, part)
            comments = list(_comments(sheet, part))
        except (ValueError, IndexError, TypeError) as error:
            raise InputError(f"the sheet is damaged ({brief(error, 80)})") from error
        page = sheet.page(self.builder).add([*self._drawings(part), *comments])
        if unsaved:
            row, column = unsaved[0]
            page.warnings.append(
                f"{counted(len(unsaved), 'formula')} from {get_column_letter(column)}{row} on had no saved value; "
                "open the workbook in a spreadsheet program and save it"
            )
        return page.add(hidden_sheets(self._hidden) if number == 1 else ())

    def _fill(self, sheet: Sheet, root: Node) -> list[Place]:
        """Read the cells into `sheet`, and return the places of the formulas that were never calculated.

        Those cells show the formula.
        """
        row, unsaved = 0, []
        for line in root.iterfind(f"{S}sheetData/{S}row"):
            row, column = integer(line.get("r"), row + 1), 0
            if is_true(line.get("hidden")):
                sheet.hidden_rows.add(row)
            for cell in line:
                column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
                if not len(cell):
                    continue
                value, formula = cell.findtext(f"{S}v"), cell.findtext(f"{S}f")
                if formula is not None and not value and (value is None or cell.get("t") != "str"):
                    sheet.cells[row, column] = Text(f"={formula}")
                    unsaved.append((row, column))
                elif text := self._text(cell, value):
                    sheet.cells[row, column] = text
            self.builder.check_cells(len(sheet.cells))
        return unsaved

    def _text(self, cell: Node, value: str | None) -> Text:
        kind, style = cell.get("t", "n"), self._styles.get(integer(cell.get("s")), _Style())
        stored: float | str
        if kind == "inlineStr" or (kind == "s" and value):
            string = self._strings[int(value)] if kind == "s" and value else cell.find(f"{S}is")
            if string is None or string.find(f"{S}r") is not None:
                return _rich(string, style.look)
            stored = in_font(unescape(string.findtext(f"{S}t") or ""), style.font)
        elif not value:
            return Text()
        elif kind == "d":
            stored = to_excel(from_ISO8601(value))
        else:
            stored = float(value) if kind == "n" else is_true(value) if kind == "b" else unescape(value)
        return Text(displayed(stored, style.number_format, self._from_1904), style.look)

    def _drawings(self, sheet: Part) -> Iterator[Item]:
        for part in parts_of(sheet, "drawing"):
            anchors = sorted(xml_of(part), key=lambda anchor: integer(anchor.findtext("{*}from/{*}row")))
            for node in (node for anchor in anchors for node in anchor.iter()):
                if name_of(node) == "sp" and not is_hidden(node):
                    yield from shape_blocks(node.find("{*}txBody"), part)
                elif name_of(node) in GRAPHICS:
                    frames = node.iterancestors("{*}graphicFrame")
                    alt = next((alt_of(frame.find("*/{*}cNvPr")) for frame in frames), None)
                    yield from graphic_items(node, part, self.builder, alt)


def _look(font: Node | None) -> Look:
    states = {name_of(setting): setting.get("val", "1") for setting in each(font)}
    return PLAIN.styled(
        bold=is_true(states.get("b")),
        strikethrough=is_true(states.get("strike")),
        superscript=states.get("vertAlign") == "superscript",
        subscript=states.get("vertAlign") == "subscript",
    )


def _rich(string: Node | None, usual: Look = PLAIN) -> Text:
    """Return a rich text string, without its phonetic guides (furigana)."""
    text = Text()
    for node in each(string):
        if name_of(node) == "t":
            text.add(unescape(node.text or ""), usual)
        elif name_of(node) == "r":
            font = node.find(f"{S}rPr")
            words = in_font(unescape(node.findtext(f"{S}t") or ""), value_at(font, f"{S}rFont") or "")
            text.add(words, usual if font is None else _look(font))
    return text


def _set_layout(sheet: Sheet, root: Node, part: Part) -> None:
    for columns in root.iterfind(f"{S}cols/{S}col"):
        if is_true(columns.get("hidden")):
            last = min(integer(columns.get("max")), _LAST_COLUMN)
            sheet.hidden_columns.update(range(max(0, integer(columns.get("min"))), last + 1))
    for area in root.iterfind(f"{S}mergeCells/{S}mergeCell"):
        left, top, right, bottom = range_boundaries(area.get("ref"))
        if left and top and right and bottom:
            sheet.merged[top, left] = bottom, right
    for link in root.iterfind(f"{S}hyperlinks/{S}hyperlink"):
        with suppress(KeyError):
            text = sheet.cells[coordinate_to_tuple(link.get("ref").partition(":")[0])]
            address = address_at(part, link.get(f"{R}id"))
            text.pieces = [(piece, look._replace(link=address)) for piece, look in text.pieces]


def _comments(sheet: Sheet, part: Part) -> Iterator[Annotation]:
    for listing in map(xml_of, parts_of(part, "comments")):
        authors = dict(enumerate(author.text or "" for author in listing.iter(f"{S}author")))
        for comment in listing.iter(f"{S}comment"):
            place = coordinate_to_tuple(comment.get("ref"))
            author = authors.get(integer(comment.get("authorId")), "")
            if not sheet.is_hidden(place):
                yield Annotation(
                    type="comment",
                    text=_THREAD_NOTICE.sub("", str(_rich(comment.find(f"{S}text")))).strip(),
                    author=None if author.startswith("tc=") else author or None,  # a thread's id
                    quote=str(sheet.cells.get(place, "")) or None,
                    bbox=NOWHERE,
                )
