"""Add a ruled table's empty rows and columns, as in a form that is still to be filled in."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from pagelift.geometry.boxes import Box
from pagelift.geometry.rules import Rules
from pagelift.records.items import GridCell, TextLine

_THROUGH = 0.8  # of the table's width or height that a rule runs
_LOWEST_ROW = 0.95  # ems; anything less is a spacer
_NARROWEST_COLUMN = 2.0  # ems; anything less is a spacer
_SLACK = 0.3  # ems


def with_blank_bands(cells: list[GridCell], rules: Rules, box: Box, em: float) -> list[GridCell]:
    across, down = rules.across, rules.down
    cells = _with_blank_rows(cells, across, down, box, _LOWEST_ROW * em, _SLACK * em)
    turned = _with_blank_rows(
        [_mirrored(cell) for cell in cells],
        [rule.mirrored for rule in down],
        [rule.mirrored for rule in across],
        box.mirrored,
        _NARROWEST_COLUMN * em,
        _SLACK * em,
        mirrored=True,
    )
    return [_mirrored(cell) for cell in turned]


def _mirrored(cell: GridCell) -> GridCell:
    return GridCell(cell.column, cell.row, cell.column_span, cell.row_span, cell.box.mirrored, cell.lines)


def _middle(line: TextLine, mirrored: bool) -> float:
    return line.box.cx if mirrored else line.box.cy


def _with_blank_rows(
    cells: list[GridCell],
    across: Sequence[Box],
    down: Sequence[Box],
    box: Box,
    least: float,
    slack: float,
    mirrored: bool = False,
) -> list[GridCell]:
    """Insert a row for each empty band between two horizontal rules that an inner vertical rule runs through."""
    levels = sorted(rule.y0 for rule in across if rule.width > _THROUGH * box.width)
    upright_rules = [rule for rule in down if box.x0 + 3 * slack < rule.x0 < box.x1 - 3 * slack]
    if not upright_rules:
        return cells
    texts = sorted(_middle(line, mirrored) for cell in cells for line in cell.lines)
    for top, bottom in pairwise(levels):
        is_blank = bottom - top > least and bisect_left(texts, top) == bisect_left(texts, bottom)
        if is_blank and any(
            upright_rule.y0 < top + slack and bottom - slack < upright_rule.y1
            for upright_rule in upright_rules
        ):
            cells = _with_row(cells, top, bottom, mirrored)
    return cells


def _with_row(cells: list[GridCell], top: float, bottom: float, mirrored: bool) -> list[GridCell]:
    """Insert an empty row between `top` and `bottom`.

    It goes before the first row whose text lies below it, and its space is cut from the row that had it.
    """
    below = (cell for cell in cells if cell.lines and _middle(cell.lines[0], mirrored) > bottom)
    end = max(cell.row + cell.row_span for cell in cells)
    row = min((cell.row + cell.row_span - 1 for cell in below), default=end)
    starts = {cell.column: cell.box.x0 for cell in cells}
    starts |= {cell.column + cell.column_span: cell.box.x1 for cell in cells}
    result, spanned = [], set[int]()
    for cell in cells:
        if cell.row >= row:
            cell = replace(cell, row=cell.row + 1, box=cell.box._replace(y0=max(bottom, cell.box.y0)))
        elif cell.row + cell.row_span > row:
            cell = replace(cell, row_span=cell.row_span + 1)
            spanned.update(range(cell.column, cell.column + cell.column_span))
        else:
            cell = replace(cell, box=cell.box._replace(y1=min(top, cell.box.y1)))
        result.append(cell)
    for column, following in pairwise(sorted(starts)):
        if column not in spanned:
            box = Box(starts[column], top, starts[following], bottom)
            result.append(GridCell(row, column, 1, following - column, box))
    return result
