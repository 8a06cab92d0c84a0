"""Word's tables. One that runs over several pages is given in parts."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from pagelift.inputs.office.word.notes import deletion
from pagelift.inputs.office.word.paragraph import Break, Entry, Paragraph, asides_among, blocks_among
from pagelift.inputs.office.word.styles import W, is_on, properties_in, value_of
from pagelift.inputs.structured.archive import Node, integer, name_of
from pagelift.inputs.structured.builder import Builder, GridCell, has_content
from pagelift.records.cells import table_text
from pagelift.records.page import Block

_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "moveTo")
_MOST_COLUMNS = 63  # that Word allows


@dataclass
class _Row:
    is_head: bool
    cells: list[GridCell] = field(default_factory=list)
    after: list[Entry] = field(default_factory=list)  # notes, annotations and further pictures
    breaks: int = 0  # the pages that begin before it
    goes_on: bool = False  # a cell reaches into it from above


def table_entries(table: Node, read: Callable[[Node], list[Entry]], builder: Builder) -> Iterator[Entry]:
    """Yield a table's entries, or just its content if it is only a frame. `read` returns a cell's content."""
    contents: list[tuple[Node, list[tuple[Node, list[Entry]]]]] = []
    for row in _members(table, "tr"):
        if (change := row.find(f"{W}trPr/{W}del")) is not None:
            yield from deletion(change, row)
            continue
        contents.append((row, []))
        for cell in _members(row, "tc"):
            if (change := cell.find(f"{W}tcPr/{W}cellDel")) is not None:
                yield from deletion(change, cell)
            else:
                contents[-1][1].append((cell, read(cell)))
    bodies = [entries for _, cells in contents for _, entries in cells]
    is_one_column = all(len(cells) < 2 for _, cells in contents)
    if is_one_column and (len(bodies) == 1 or any(len(blocks_among(entries)) > 1 for entries in bodies)):
        yield from (entry for entries in bodies for entry in entries)  # it is only a frame around them
    else:
        yield from _in_parts(*_rows(contents), builder)


def _members(node: Node, name: str) -> Iterator[Node]:
    for child in node:
        if child.tag == W + name:
            yield child
        elif name_of(child) in _WRAPPERS:
            yield from _members(child, name)


def _rows(contents: list[tuple[Node, list[tuple[Node, list[Entry]]]]]) -> tuple[list[_Row], int]:
    """Return the rows with their merged cells, and the number of page breaks within the last row."""
    rows: list[_Row] = []
    above: dict[int, GridCell] = {}  # by column: the cells that the next row may continue
    within = 0
    for node, cells in contents:
        properties = properties_in(node.find(f"{W}trPr"))
        row, column = _Row(is_on(properties, "tblHeader")), _span(value_of(properties, "gridBefore"), 0)
        row.cells += [GridCell(column_span=column)] if column else []
        own, further = dict[int, GridCell](), list[Block]()
        for cell, entries in cells:
            properties = properties_in(cell.find(f"{W}tcPr"))
            made = GridCell.of(blocks_among(entries), further)
            made.column_span = _span(value_of(properties, "gridSpan"), 1)
            upper = above.get(column)
            if _continues(properties, "vMerge") and upper and upper.column_span == made.column_span:
                upper.row_span, row.goes_on, own[column] = upper.row_span + 1, True, upper
                _absorb(upper, made)
            elif _continues(properties, "hMerge") and row.cells:
                row.cells[-1].column_span += made.column_span
                _absorb(row.cells[-1], made)
            else:
                row.cells.append(made)
                own[column] = made
            row.after += asides_among(entries)
            column += made.column_span
        row.after += further
        # Each cell that a page's end cuts has a break of its own.
        leading = max((_breaks(list(takewhile(_is_no_content, entries))) for _, entries in cells), default=0)
        total = max((_breaks(entries) for _, entries in cells), default=0)
        row.breaks, within, above = within + leading, total - leading, own
        rows.append(row)
    return rows, within


def _span(value: str | None, least: int) -> int:
    return min(max(least, integer(value)), _MOST_COLUMNS)


def _continues(properties: dict[str, Node], name: str) -> bool:
    return name in properties and value_of(properties, name) != "restart"


def _absorb(cell: GridCell, other: GridCell) -> None:
    if other.text:
        cell.text.add("\n")
        cell.text.extend(other.text)
    cell.image = cell.image or other.image


def _is_no_content(entry: Entry) -> bool:
    return not isinstance(entry, Paragraph | Block)


def _breaks(entries: list[Entry]) -> int:
    return sum(entry is Break.RENDERED for entry in entries)


def _in_parts(rows: list[_Row], last_breaks: int, builder: Builder) -> Iterator[Entry]:
    """Yield a table split at its page breaks, with the header rows repeated as in Word.

    A part never begins within the header or within a merged cell.
    """
    head = [row.cells for row in takewhile(lambda row: row.is_head, rows)]
    head = head if len(head) < len(rows) and not rows[len(head)].goes_on else []
    table = builder.table([row.cells for row in rows], len(head) or None)
    starts, waiting = [(0, rows[0].breaks if rows else 0)], 0
    for index, row in enumerate(rows[1:], 1):
        waiting += row.breaks
        if waiting and not row.goes_on and index > (table.header_rows or 0):
            starts.append((index, waiting))
            waiting = 0
    is_empty = not has_content([row.cells for row in rows])
    parts = [] if is_empty else _cut(table, [start for start, _ in starts], len(head))
    for at, (start, breaks) in enumerate(starts):
        yield from [Break.RENDERED] * breaks
        yield from parts[at : at + 1]
        end = starts[at + 1][0] if starts[at + 1 : at + 2] else len(rows)
        yield from (entry for row in rows[start:end] for entry in row.after)
    yield from [Break.RENDERED] * (waiting + last_breaks)


def _cut(table: Block, starts: list[int], repeated: int) -> list[Block]:
    """Split a table at the rows `starts`. Each part but the first begins with `repeated` header rows."""
    cells = table.cells or []
    ends = [*(bisect_left(cells, start, key=lambda cell: cell.row) for start in starts), len(cells)]
    head, parts = list(takewhile(lambda cell: cell.row < repeated, cells)), []
    for start, (first, last) in zip(starts, pairwise(ends), strict=True):
        own = cells[first:last]
        for cell in own if start else ():
            cell.row += repeated - start
        rest = (
            {"cells": (own := head + own), "header_rows": repeated, "continues": True}
            if start
            else {"cells": own}
        )
        parts.append(table.model_copy(update={**rest, "text": table_text(own)}))
    return parts
