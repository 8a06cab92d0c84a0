"""Find the deliberate line breaks in paragraphs and cells, as opposed to wrapped lines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from pagelift.geometry.boxes import union
from pagelift.records.items import Candidate, GridCell, TextLine
from pagelift.records.text.addresses import address_goes_on
from pagelift.records.text.joining import starts_in_lower_case
from pagelift.records.text.markers import marker_of
from pagelift.records.text.rows import Row, into_rows

_ADDRESS = re.compile(r"\S+@|https?:|www\.")  # which starts in lower case on a line of its own
_SPARE_ROOM = 1.5  # ems that a cell's line had left, even with the next word on it
_PARAGRAPH_GAP = 0.6  # ems more than usual between two lines of a cell


def breaks_in_paragraph(candidate: Candidate) -> set[TextLine]:
    """Return the lines that follow a deliberate break in an address, a list of names or a field's value."""
    if candidate.kind != "paragraph" or not (candidate.keeps_lines or candidate.value):
        return set()
    rows = into_rows(candidate.value or candidate.lines)
    width = union(row.box for row in rows).width
    return {
        row.lines[0]
        for above, row in pairwise(rows)
        if not (_is_wrapped(above, row, width) or address_goes_on(above.text, row.text))
    }


def _is_wrapped(above: Row, row: Row, width: float) -> bool:
    return (
        starts_in_lower_case(row.text) and _room_left(above, row, width) < 0 and not _ADDRESS.match(row.text)
    )


def breaks_in_cells(cells: Sequence[GridCell], header_rows: int) -> set[TextLine]:
    """Return the lines that follow a deliberate break in a table's cells.

    A column is taken to be as wide as its widest line. Header rows are skipped, since their breaks are only
    for appearance.
    """
    widest: dict[tuple[int, int], float] = {}
    for cell in cells:
        column = cell.column, cell.column_span
        widest[column] = max([widest.get(column, 0), *(line.box.width for line in cell.lines)])
    pairs = [
        (cell, above, row)
        for cell in cells
        if cell.row >= header_rows and len(cell.lines) > 1 and not any(line.rotation for line in cell.lines)
        for above, row in pairwise(into_rows(cell.lines))
    ]
    leading = min((row.box.y0 - above.box.y1 for _, above, row in pairs), default=0)
    return {
        row.lines[0]
        for cell, above, row in pairs
        if not (address_goes_on(above.text, row.text) or above.text.endswith("-"))
        and (
            _opens_an_entry(cell, above, row)
            or _is_set_off(above, row, widest[cell.column, cell.column_span], leading)
        )
    }


def _opens_an_entry(cell: GridCell, above: Row, row: Row) -> bool:
    is_in_a_list = marker_of(cell.lines[0].text) or above.text.endswith(":") or row.text.startswith("•")
    return bool(_ADDRESS.match(row.text) or (marker_of(row.text) and is_in_a_list))


def _is_set_off(above: Row, row: Row, width: float, leading: float) -> bool:
    """Return whether a gap or a short line above marks `row` as a new paragraph in its cell.

    `leading` is the narrowest gap between two lines of a cell in this table.
    """
    is_apart = row.box.y0 - above.box.y1 > leading + _PARAGRAPH_GAP * row.size
    has_room = _room_left(above, row, width) > _SPARE_ROOM * row.size
    return (is_apart or has_room) and not starts_in_lower_case(row.text)


def _room_left(above: Row, row: Row, width: float) -> float:
    """Return the width that would remain if the row's first word were moved to the row above."""
    return width - above.box.width - row.lines[0].words[0].box.width
