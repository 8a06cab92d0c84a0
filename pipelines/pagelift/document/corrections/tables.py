"""Carry an edit of a table's cells over to its grid, its text and its lines."""

from __future__ import annotations

from itertools import product

from pagelift.document.corrections.texts import lines_with, spans_after
from pagelift.geometry.boxes import Box
from pagelift.records.cells import row_count, table_text
from pagelift.records.errors import InputError
from pagelift.records.page import NOWHERE, Block, Cell, Line

_LARGEST_SPAN = 1000  # rows or columns


def update_table(table: Block, old: Block | None, field: str) -> None:
    """Change the table in place. Raises InputError, which names the field, if the edit is invalid."""
    if not table.cells:
        raise InputError(f"{field}.cells: a table needs cells")
    old_cells = (old and old.cells) or []
    if old and table.cells == old_cells:
        if table.text not in (old.text, table_text(old_cells)):
            raise InputError(f"{field}.text: a table's text is made from its cells; edit it in `cells`")
    else:
        by_key = {_key(cell): cell for cell in old_cells}
        for at, cell in enumerate(table.cells):
            cell.spans = spans_after(cell, by_key.get(_key(cell)), f"{field}.cells[{at}]")
        texts = {_key(cell): cell.text for cell in table.cells}
        if [_extent(cell) for cell in table.cells] != [_extent(cell) for cell in old_cells]:
            rows = _mend_grid(table.cells, field)
            if old and (head := table.header_rows) and head == old.header_rows:
                table.header_rows = sum(row < head for row in rows)
        table.text = table_text(table.cells)
        if old and old.lines and table.lines:
            table.lines = _lines(table, old, texts)
    if not 0 <= (table.header_rows or 0) <= row_count(table.cells):
        raise InputError(f"{field}.header_rows: give 0 to {row_count(table.cells)}, the number of rows")


def _key(cell: Cell) -> tuple[float, ...]:
    return (cell.row, cell.column) if cell.bbox == NOWHERE else cell.bbox


def _extent(cell: Cell) -> tuple[range, range]:
    return range(cell.row, cell.row + cell.row_span), range(cell.column, cell.column + cell.column_span)


def _mend_grid(cells: list[Cell], field: str) -> list[int]:
    """Close up the rows and columns that were deleted, and put an empty cell in each other gap.

    Return the numbers that the remaining rows had.
    """
    taken: set[tuple[int, int]] = set()
    for at, cell in enumerate(cells):
        for name in ("row_span", "column_span"):
            if not 1 <= getattr(cell, name) <= _LARGEST_SPAN:
                raise InputError(f"{field}.cells[{at}].{name}: give 1 to {_LARGEST_SPAN}")
        if min(cell.row, cell.column) < 0:
            raise InputError(f"{field}.cells[{at}]: `row` and `column` count from 0")
        if shared := taken.intersection(product(*_extent(cell))):
            row, column = min(shared)
            raise InputError(f"{field}.cells[{at}]: another cell is at row {row}, column {column}")
        taken.update(product(*_extent(cell)))
    rows, columns = (
        {old: new for new, old in enumerate(sorted(set(used)))} for used in zip(*taken, strict=True)
    )
    gaps = (place for place in product(rows, columns) if place not in taken)
    cells += [Cell(row=row, column=column, bbox=NOWHERE, text="") for row, column in gaps]
    for cell in cells:
        cell.row, cell.column = rows[cell.row], columns[cell.column]
    cells.sort(key=lambda cell: (cell.row, cell.column))
    return list(rows)


def _lines(table: Block, old: Block, texts: dict[tuple[float, ...], str]) -> list[Line]:
    """Return the table's lines, updated for its edited cells.

    `texts` has the new text of each remaining cell.
    """
    lines = list(old.lines)
    if not old.cells or any(cell.bbox == NOWHERE for cell in old.cells if cell.text):
        return lines_with(table.text, lines)
    for cell in old.cells:
        if (text := texts.get(_key(cell), "")) == cell.text:
            continue
        box = Box(*cell.bbox)
        own = [line for line in lines if box.holds_centre_of(Box(*line.bbox))]
        # A line may also run across several cells.
        across = [line for line in lines if Box(*line.bbox).holds_centre_of(box)]
        if cell.text and (wider := next((one for one in across + own if cell.text in one.text), None)):
            own, text = [wider], wider.text.replace(cell.text, text, 1)
        start = lines.index(own[0]) if own else len(lines)
        new = lines_with(text, own or [old.lines[0].model_copy(update={"text": text, "bbox": cell.bbox})])
        lines = [*lines[:start], *new, *(line for line in lines[start:] if line not in own)]
    return lines
