"""Tables, with their merged cells and with a head that repeats on each page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.parser import OxmlElement
from docx.oxml.table import CT_Tbl, CT_Tc
from docx.shared import Emu, Length, Pt

from pagelift.records.cells import column_count, column_lengths, head_size, row_count
from pagelift.records.page import Block, Cell
from pagelift.tables.numerals import numeral_in
from pagelift.writers.word.package import Package
from pagelift.writers.word.text import paragraph

_MOST_COLUMNS = 63  # Word refuses a file with more
_INDENT = 8  # points, for each level of a row's label
_SPARE = 1.25  # where there is room, a table is this much wider than it seems to need
_CHARACTER = Pt(5.8)  # a character's usual width in a cell
_PADDING = Pt(11)  # a cell's margins


def side_by_side(block: Block) -> Iterator[Block]:
    """Split a table that has too many columns for Word.

    Each part repeats the first column, which names the rows.
    """
    assert block.cells
    if (count := column_count(block.cells)) <= _MOST_COLUMNS:
        yield block
        return
    for start in range(1, count, _MOST_COLUMNS - 1):
        kept, cells = [0, *range(start, min(start + _MOST_COLUMNS - 1, count))], []
        for cell in block.cells:
            if own := [at for at, column in enumerate(kept) if 0 <= column - cell.column < cell.column_span]:
                cells.append(cell.model_copy(update={"column": own[0], "column_span": len(own)}))
        yield block.model_copy(update={"cells": cells})


def table(package: Package, block: Block, room: Length) -> CT_Tbl:
    """Build a table element, at most `room` wide, without adding it to the document."""
    assert block.cells
    head_rows, widths = head_size(block), _widths(block.cells, head_size(block), room)
    element = CT_Tbl.new_tbl(row_count(block.cells), column_count(block.cells), room)
    element.tblStyle_val = "TableGrid"
    for column, width in zip(element.tblGrid.gridCol_lst, widths, strict=True):
        column.w = width
    for row in element.tr_lst[:head_rows]:
        row.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    # python-docx's own way to reach and merge cells walks the whole table for each one.
    slots = [row.tc_lst for row in element.tr_lst]
    for cell in block.cells:
        columns = slice(cell.column, cell.column + cell.column_span)
        for row_number in range(cell.row, cell.row + cell.row_span):
            first, *covered = slots[row_number][columns]
            for slot in covered:
                slot.getparent().remove(slot)
            first.width = Emu(sum(widths[columns]))
            if covered:
                first.grid_span = cell.column_span
            if cell.row_span > 1:
                first.vMerge = "restart" if row_number == cell.row else "continue"
        _fill(package, slots[cell.row][cell.column], cell, in_head=cell.row < head_rows)
    return element


def _fill(package: Package, slot: CT_Tc, cell: Cell, in_head: bool) -> None:
    content = paragraph(package, "TableHead" if in_head else "TableText", cell.text, cell.spans)
    if in_head and cell.column:
        content.alignment = WD_ALIGN_PARAGRAPH.CENTER
    elif cell.column and numeral_in(cell.text):
        content.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    elif cell.indent:
        content.paragraph_format.left_indent = Pt(_INDENT * cell.indent)
    slot.replace(slot[-1], content.paragraph_format.element)


def _widths(cells: Sequence[Cell], head_rows: int, room: Length) -> list[Length]:
    """Return the column widths: enough for each one's longest word, plus a share of the remaining room."""
    lengths = column_lengths(cells, head_rows)
    least = [length.word * _CHARACTER + _PADDING for length in lengths]
    wanted = [(length.text - length.word) * _CHARACTER for length in lengths]
    share = min(1, max(0, room - sum(least)) / max(1, sum(wanted)))
    widths = [needed + share * more for needed, more in zip(least, wanted, strict=True)]
    scale = min(_SPARE, room / sum(widths))
    return [Emu(round(scale * width)) for width in widths]
