"""Warn of each cell that breaks its table's arithmetic. On a scan, the cells in doubt are first read again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pagelift.geometry.canvas import Canvas
from pagelift.inference.context import Context
from pagelift.ocr.numbers import digits_of
from pagelift.ocr.rec import line_height, recognise
from pagelift.records.items import GridCell, TextLine
from pagelift.records.state import PageState
from pagelift.records.text.rows import in_order
from pagelift.tables.numerals import numeral_in
from pagelift.tables.sums.checks import checks_of, warnings_for

_MOST_WARNINGS = 3  # for a table
_MOST_READ_AGAIN = 60  # cells of a table
_MARGINS = ((0.15, 0.05), (0.35, 0.25))  # ems beside and above a cell's text, for each new reading
_SURE = 0.9  # the score of each character of a new reading


def run(page: PageState, context: Context) -> None:
    for table in page.blocks:
        if not (cells := table.cells):
            continue
        head = table.header_rows or 0
        with context.timed("structure"):
            checks = checks_of(rows := texts_of(cells), head)
        doubted = {slot for check in checks if not check.holds for slot in check.slots}
        scanned = [
            cell for cell in cells if (cell.row, cell.column) in doubted and _is_one_scanned_line(cell)
        ]
        if scanned and _read_again(scanned[:_MOST_READ_AGAIN], table.lines, page.upright.canvas, context):
            checks = checks_of(rows := texts_of(cells), head)
        for warning, slot in list(warnings_for(checks, rows, head).items())[:_MOST_WARNINGS]:
            page.warn(warning, [cell.box for cell in cells if (cell.row, cell.column) == slot])


def texts_of(cells: Sequence[GridCell]) -> list[list[str]]:
    """Return the table's rows. The text of a cell that spans stands in its first slot alone."""
    width = max(cell.column + cell.column_span for cell in cells)
    rows = [[""] * width for _ in range(max(cell.row + cell.row_span for cell in cells))]
    for cell in cells:
        lines = in_order(cell.lines) if len(cell.lines) > 1 else cell.lines
        rows[cell.row][cell.column] = " ".join(line.text for line in lines)
    return rows


def _is_one_scanned_line(cell: GridCell) -> bool:
    return len(cell.lines) == 1 and cell.lines[0].origin == "ocr" and not cell.lines[0].rotation


def _read_again(
    cells: Sequence[GridCell], table_lines: list[TextLine], canvas: Canvas, context: Context
) -> bool:
    """Run OCR again on each cell alone, at full width and in two crops. Return whether any has changed.

    New digits are accepted only if both crops give them with high scores. Whether they fit the sum plays no
    part.
    """
    with context.using("rec") as model:
        boxes = [
            line.box.grow(beside * line.size, above * line.size).clip(canvas.bounds)
            for line in (cell.lines[0] for cell in cells)
            for beside, above in _MARGINS
        ]
        strips = [canvas.draw(line_height(model) / box.height, box) for box in boxes]
        readings = recognise(model, context.settings.stages.rec.model_copy(update={"narrow": False}), strips)
    has_changed = False
    for cell, first, second in zip(cells, readings[::2], readings[1::2], strict=True):
        old, text = cell.lines[0], first.text.strip()
        agree = text.replace(" ", "") == second.text.replace(" ", "")
        is_sure = min(first.scores + second.scores, default=0) >= _SURE
        if agree and is_sure and numeral_in(text) and digits_of(text) != digits_of(old.text):
            cell.lines = [_with_text(old, text, first.score)]
            table_lines[:] = [cell.lines[0] if line is old else line for line in table_lines]
            has_changed = True
    return has_changed


def _with_text(line: TextLine, text: str, score: float) -> TextLine:
    return replace(line, words=[line.words[0]._replace(text=text, box=line.box)], score=score)
