"""Where a table's rows begin: tell a new row from the next line of a wrapped cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pagelift.core.geometry import Box
from pagelift.core.items import TextLine
from pagelift.core.rows import Row, into_rows
from pagelift.structure.tables.borders import Border, index_of
from pagelift.structure.tables.phrases import is_number

_LOOSE = 0.3  # ems of extra space that set rows apart from the lines within a cell
# In ems: overlaps that still count as a gap or as apart, and the offsets that count as level and as flush.
_LEAST_LEADING, _OVERLAPPING, _LEVEL, _FLUSH = -0.25, -0.3, 0.2, 0.3
_TIGHT, _OVERHANG, _SPACE = 0.5, 0.5, 0.3  # ems: of leading, into the next column, and between words
_LOOSE_SHARE, _UNEVEN_SHARE = 0.25, 0.5  # of a band's gaps, and of its rows
_FULL_RULE, _SAME_ROW_SHARE = 0.9, 0.3  # of the table's width, and of a line's height
_MOST_HEAD_LINES = 12


@dataclass
class _Strip:
    """A row of text, by column."""

    box: Box
    cells: dict[int, TextLine]
    spans: bool  # a phrase crosses a column border

    @property
    def numbers(self) -> set[int]:
        return {column for column, line in self.cells.items() if column and is_number(line.text)}


def row_borders(
    ruled: Sequence[Border], columns: Sequence[Border], lines: Sequence[TextLine], em: float
) -> tuple[list[Border], int]:
    """All row borders, and how many rows make the header."""
    bands: list[list[TextLine]] = [[] for _ in ruled[1:]]
    for line in lines:
        bands[index_of(line.box.cy, ruled)].append(line)
    strips = [[_strip(row, columns, em) for row in into_rows(band)] for band in bands]
    reach = [columns[0].at] * len(columns)
    for strip in (strip for band in strips for strip in band if not strip.spans):
        for column, line in strip.cells.items():
            reach[column] = max(reach[column], line.box.x1)
    head = _header_bands(ruled, columns, strips)
    body = [band for band in strips[head:] if band]
    walled = len(columns) > 2 and all(column.drawn for column in columns)
    every_row_ruled = len(body) >= 3 or (walled and len(body) > 1)
    borders, header_rows = [ruled[0]], 1
    for index, band in enumerate(strips):
        if index < head:
            starts = [i for i in range(1, len(band)) if _is_under_a_span(band[i - 1], band[i], columns)]
        elif (every_row_ruled and not _holds_records(band)) or (walled and _flows_apart(band, em)):
            starts = []
        else:
            starts = _starts(band, reach, em)
        borders += [Border((band[i - 1].box.cy + band[i].box.cy) / 2) for i in starts] + [ruled[index + 1]]
        header_rows = len(borders) - 1 if index < head else header_rows
    return borders, header_rows


def _strip(row: Row, columns: Sequence[Border], em: float) -> _Strip:
    cells: dict[int, TextLine] = {}
    spans = False
    for line in row.lines:
        first, last = columns_of(line.box, columns, em)
        cells.setdefault(first, line)
        spans |= last > first
    return _Strip(row.box, cells, spans)


def columns_of(box: Box, columns: Sequence[Border], em: float) -> tuple[int, int]:
    """The first and last column that a phrase really reaches into."""
    slack = min(_OVERHANG * em, box.width / 2)
    return index_of(box.x0 + slack, columns), index_of(box.x1 - slack, columns)


def _header_bands(ruled: Sequence[Border], columns: Sequence[Border], strips: Sequence[list[_Strip]]) -> int:
    """How many ruled bands stand above the first rule that crosses the whole table."""
    full = (
        i
        for i, border in enumerate(ruled[1:-1], 1)
        if border.share_drawn(columns[0].at, columns[-1].at) > _FULL_RULE
    )
    count = next(full, 0)
    above = [strip for band in strips[:count] for strip in band]
    records = sum(bool(strip.numbers) and 0 in strip.cells for strip in above)
    return count if records < 2 and len(above) <= _MOST_HEAD_LINES else 0


def _is_under_a_span(above: _Strip, below: _Strip, columns: Sequence[Border]) -> bool:
    """In a header only a heading over several columns starts a new row; other lines are wrapped."""
    if above.box.y_overlap(below.box) > _SAME_ROW_SHARE * below.box.height:
        return False
    return any(
        sum(line.box.x_overlap(other.box) > 0 for other in below.cells.values()) > 1
        for line in above.cells.values()
    )


def _holds_records(band: Sequence[_Strip]) -> bool:
    """Whether rules group these rows rather than part them: several have a label and figures."""
    records = [strip for strip in band if strip.numbers and min(strip.cells) not in strip.numbers]
    figures = [strip for strip in band if len(strip.numbers) >= 2]
    fresh = [strip for strip in records if not _reads_on(strip.cells[min(strip.cells)].text)]
    return len(fresh) >= 2 or len(figures) >= 3


def _flows_apart(band: Sequence[_Strip], em: float) -> bool:
    """Whether each column's text runs on by itself: lines of one row would share a baseline."""
    pairs = [[line.box.y1 for line in strip.cells.values()] for strip in band if len(strip.cells) > 1]
    uneven = sum(max(feet) - min(feet) > _LEVEL * em for feet in pairs)
    return uneven >= max(2, _UNEVEN_SHARE * len(pairs)) and not any(strip.numbers for strip in band)


def _reads_on(text: str) -> bool:
    return text[0].islower() or text[0] in "(&/"


def _leading(band: Sequence[_Strip], em: float) -> float:
    """The least space between two lines of one column."""
    gaps, feet = [], dict[int, float]()
    for strip in band:
        gaps += [line.box.y0 - feet[column] for column, line in strip.cells.items() if column in feet]
        feet |= {column: line.box.y1 for column, line in strip.cells.items()}
    return min((gap for gap in gaps if gap > _LEAST_LEADING * em), default=0.0)


def _starts(band: Sequence[_Strip], reach: Sequence[float], em: float) -> list[int]:
    gaps = [below.box.y0 - above.box.y1 for above, below in pairwise(band)]
    tight = _leading(band, em)
    loose = [gap > tight + _LOOSE * em for gap in gaps]
    spaced_rows = tight < _TIGHT * em and sum(loose) >= max(1, _LOOSE_SHARE * len(gaps))
    # Where white space sets off some lines, and a lone label stands midway down them, they are one row.
    inside: set[int] = set()
    for first, end in pairwise([0, *(i + 1 for i, apart in enumerate(loose) if apart), len(band)]):
        labels = [i for i in range(first, end) if 0 in band[i].cells]
        if any(loose) and len(labels) == 1 and first < labels[0] < end - 1:
            inside.update(range(first + 1, end))
    starts, record = [], dict(band[0].cells) if band else {}
    for index, strip in enumerate(band[1:], 1):
        clash = any(column in record and is_number(record[column].text) for column in strip.numbers)
        if (gaps[index - 1] < _OVERLAPPING * em or index in inside) and not clash:
            new = False  # cells centred on each other
        else:
            new = clash or loose[index - 1] or not _continues(record, strip, reach, spaced_rows)
        if new:
            starts.append(index)
            record = {}
        record |= strip.cells
    return starts


def _continues(record: dict[int, TextLine], strip: _Strip, reach: Sequence[float], spaced_rows: bool) -> bool:
    shared = record.keys() & strip.cells.keys()
    if not shared:
        return 0 not in strip.cells and not strip.spans
    if strip.numbers & shared:
        return False

    def wraps(column: int) -> bool:
        above, line = record[column], strip.cells[column]
        full = above.box.x1 + line.words[0].box.width + _SPACE * line.size > reach[column]
        if above.text.endswith(":") or above.bold != line.bold or is_number(above.text):
            return False
        if line.box.x0 < above.box.x0 - _FLUSH * line.size and not _reads_on(line.text):
            return False  # a wrapped line hangs in, and a section's title stands out
        return (_reads_on(line.text) and (full or not above.text[0].islower())) or (
            full and " " in above.text and (len(record) == 1 or len(strip.cells) < len(record))
        )

    if 0 not in shared:
        return spaced_rows or any(map(wraps, shared))
    return wraps(0) or (
        spaced_rows and len(record) > 1 and len(strip.cells) < len(record) and not strip.numbers
    )
