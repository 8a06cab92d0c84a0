"""Flatten a ruled table that has another in one of its cells into one grid, with spanning outer cells."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.geometry.boxes import Box, runs, union
from pagelift.geometry.rules import Rules
from pagelift.records.items import GridCell, TextLine
from pagelift.tables.ruling import RuledGrid, closed_boxes

_SAME_BORDER = 0.5  # ems


def nested_cells(phrases: Sequence[TextLine], rules: Rules, box: Box, em: float) -> list[GridCell] | None:
    """Return the cells of a table with a ruled grid nested in one of its cells, or None if it has no such grid."""
    groups = [group for group in rules.groups if len(group) > 4] if rules.down else []
    if len(groups) < 2 or not (outer := closed_boxes(rules, box, em)):
        return None
    outer_boxes, boxes = _boxes(outer), list[Box]()
    for host in outer_boxes:
        own = [
            group for group in groups if union(group).share_in(host) == 1 and union(group).area < host.area
        ]
        grids = (closed_boxes(_as_rules(group), union(group), em) for group in own)
        inner = sorted(filter(None, grids), key=lambda grid: grid.ys[0])
        boxes += _parted(host, inner, [phrase for phrase in phrases if host.holds_centre_of(phrase.box)])
    return _as_cells(boxes, phrases, em) if len(boxes) > len(outer_boxes) else None


def _as_rules(strokes: Sequence[Box]) -> Rules:
    return Rules([rule for rule in strokes if not rule.height], [rule for rule in strokes if rule.height])


def _boxes(grid: RuledGrid) -> list[Box]:
    return [
        Box(grid.xs[span.left], grid.ys[span.top], grid.xs[span.right], grid.ys[span.bottom])
        for span in grid.spans
    ]


def _parted(host: Box, inner: Sequence[RuledGrid], phrases: Sequence[TextLine]) -> list[Box]:
    """Divide an outer cell into the boxes of its inner grids, which are stretched to fill it.

    Any text above or below them gets a box of its own.
    """
    boxes, top = [], host.y0
    for grid, following in zip(inner, [*inner[1:], None], strict=False):
        start, end = grid.ys[0], grid.ys[-1]
        if start < top:  # it stands beside the one before
            return [host]
        if any(top < phrase.box.cy < start for phrase in phrases):
            boxes.append(host._replace(y0=top, y1=start))
            top = start
        is_last = not following and not any(phrase.box.cy > end for phrase in phrases)
        ys = [top, *grid.ys[1:-1], host.y1 if is_last else end]
        boxes += _boxes(RuledGrid(ys, [host.x0, *grid.xs[1:-1], host.x1], grid.spans))
        top = ys[-1]
    return [*boxes, host._replace(y0=top)] if top < host.y1 else boxes


def _as_cells(boxes: Sequence[Box], phrases: Sequence[TextLine], em: float) -> list[GridCell]:
    columns = _numbered([x for box in boxes for x in (box.x0, box.x1)], em)
    rows = _numbered([y for box in boxes for y in (box.y0, box.y1)], em)
    cells = [
        GridCell(
            rows[box.y0], columns[box.x0], rows[box.y1] - rows[box.y0], columns[box.x1] - columns[box.x0], box
        )
        for box in boxes
        if rows[box.y0] < rows[box.y1] and columns[box.x0] < columns[box.x1]
    ]
    for phrase in phrases:
        max(cells, key=lambda cell: phrase.box.share_in(cell.box)).lines.append(phrase)
    return cells


def _numbered(places: Sequence[float], em: float) -> dict[float, int]:
    borders = runs(places, lambda place: (place, place), _SAME_BORDER * em)
    return {place: number for number, border in enumerate(borders) for place in border}
