"""Join a table's row that the end of a page has cut in two."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.document.sentences import ends_a_sentence, joined_text
from pagelift.records.cells import row_count
from pagelift.records.page import Cell
from pagelift.records.text.joining import starts_in_lower_case
from pagelift.records.text.patterns import is_number
from pagelift.records.text.spelling import Spelling

_SHORTEST_PROSE = 25  # characters, in a cell that was long enough to wrap
_KEYED = 0.9  # of the rows that have a first cell, for a row without one to be no new row


def with_rest_of_row(cells: Sequence[Cell], rest: Sequence[Cell], spelling: Spelling) -> list[Cell] | None:
    """The table's cells with `rest` added to its last row, or None if that is a row of its own."""
    count = row_count(cells)
    last = {cell.column: cell for cell in cells if cell.row + cell.row_span == count}
    filled = [cell for cell in rest if cell.text or cell.image]
    fits = all(cell.column in last and cell.column_span == last[cell.column].column_span for cell in filled)
    if not (filled and fits) or any(cell.row_span > 1 or cell.image for cell in rest):
        return None
    if not _goes_on([(last[cell.column].text, cell.text) for cell in filled], cells, rest):
        return None
    longer = {id(last[cell.column]): _joined(last[cell.column], cell, spelling) for cell in filled}
    return [longer.get(id(cell), cell) for cell in cells]


def _goes_on(texts: Sequence[tuple[str, str]], cells: Sequence[Cell], rest: Sequence[Cell]) -> bool:
    """`texts` are what each filled cell of `rest` has above it, and its own."""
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
