"""Attach the row at the top of a page to the previous page's table.

It may be the rest of a row that was split, or a last row that was detected as text.
"""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.document.joins.sentences import joined_text
from pagelift.geometry.boxes import union
from pagelift.records.cells import row_count, table_text
from pagelift.records.document import DocumentBlock
from pagelift.records.page import Cell, Line
from pagelift.records.text.joining import ends_a_sentence, starts_in_lower_case
from pagelift.records.text.patterns import is_number
from pagelift.records.text.spelling import Spelling

_SHORTEST_PROSE = 25  # characters, in a cell that was long enough to wrap
_SLACK = 4  # points
_KEYED = 0.9  # of the rows that have a first cell, for a row without one to be no new row


def with_rest_of_row(table: DocumentBlock, rest: Sequence[Cell], spelling: Spelling) -> DocumentBlock | None:
    """Return the table with `rest` added to its last row, or None if `rest` is a separate row."""
    assert table.cells
    cells = table.last_cells
    last = {cell.column: cell for cell in _last_row(cells)}
    filled = [cell for cell in rest if cell.text or cell.image]
    fits = all(cell.column in last and cell.column_span == last[cell.column].column_span for cell in filled)
    if not (filled and fits) or any(cell.row_span > 1 or cell.image for cell in rest):
        return None
    if not _goes_on(
        [(last[cell.column].text, cell.text) for cell in filled], [*table.first_cells, *cells], rest
    ):
        return None
    longer = {id(last[cell.column]): _joined(last[cell.column], cell, spelling) for cell in filled}
    cells = [longer.get(id(cell), cell) for cell in cells]
    text = table_text(cells)
    row_total = text.count("\n") + 1
    above = table.text.rsplit("\n", row_total)[:-row_total]
    return table.model_copy(
        update={"cells": table.cells[: -len(cells)] + cells, "text": "\n".join([*above, text])}
    )


def _last_row(cells: Sequence[Cell]) -> list[Cell]:
    count = row_count(cells)
    return [cell for cell in cells if cell.row + cell.row_span == count]


def _goes_on(texts: Sequence[tuple[str, str]], cells: Sequence[Cell], rest: Sequence[Cell]) -> bool:
    """Return whether `rest` continues the row above it.

    `texts` pairs the text above each filled cell with the cell's own. `cells` is a sample of the table's
    cells.
    """
    if any(not above or is_number(below) for above, below in texts):
        return False
    is_prose = any(len(above) >= _SHORTEST_PROSE for above, _ in texts)
    labels = [cell for cell in cells if cell.column == 0]
    mid_sentence = [
        not ends_a_sentence(above) and starts_in_lower_case(below) and not starts_in_lower_case(above)
        for above, below in texts
    ]
    if rest[0].text:
        return is_prose and mid_sentence[0]
    is_keyed = sum(bool(cell.text) and cell.row_span == 1 for cell in labels) >= _KEYED * len(labels)
    return any(mid_sentence) or (is_prose and is_keyed)


def _joined(above: Cell, below: Cell, spelling: Spelling) -> Cell:
    text, spans, _ = joined_text(above, below, spelling)
    return above.model_copy(update={"text": text, "spans": spans})


def as_last_row(table: DocumentBlock, blocks: Sequence[DocumentBlock]) -> DocumentBlock | None:
    """Return a page's first blocks as a one-row table, if their lines fit the previous table's columns.

    On its own page, such a row may look like text.
    """
    last = _last_row(table.last_cells)
    columns: dict[int, list[Line]] = {}
    for line in (line for block in blocks for line in block.lines):
        holding = (at for at, cell in enumerate(last) if _holds(cell, line, is_last=cell is last[-1]))
        if (at := next(holding, None)) is None:
            return None
        columns.setdefault(at, []).append(line)
    extent = union(block.bbox for block in blocks)
    cells = [
        Cell(
            row=0,
            column=cell.column,
            column_span=cell.column_span,
            bbox=(cell.bbox[0], extent.y0, cell.bbox[2], extent.y1),
            text=" ".join(line.text for line in columns.get(at, ())),
        )
        for at, cell in enumerate(last)
    ]
    pairs = [(above.text, cell.text) for above, cell in zip(last, cells, strict=True)]
    is_alike = all(is_number(above) == is_number(own) for above, own in pairs if above and own)
    is_whole = len(columns) > 1 and all(own for above, own in pairs if above)
    is_a_rest = 0 not in columns and all(starts_in_lower_case(own) for _, own in pairs if own)
    if not (columns and is_alike and (is_whole or is_a_rest)):
        return None
    bbox, boxes = (table.bbox[0], extent.y0, table.bbox[2], extent.y1), blocks[0].boxes
    return blocks[0].model_copy(
        update={"type": "table", "cells": cells, "bbox": bbox, "boxes": boxes, "header_rows": 0}
    )


def _holds(cell: Cell, line: Line, is_last: bool) -> bool:
    """Return whether a line lies in a cell's column.

    An unruled table ends where its text does, so a line may reach beyond the last column.
    """
    return cell.bbox[0] - _SLACK < line.bbox[0] < cell.bbox[2] and (
        is_last or line.bbox[2] < cell.bbox[2] + _SLACK
    )
