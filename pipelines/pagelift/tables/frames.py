"""Find the grids of rules that frame a table's cells, as opposed to a chart's grid or a box around text."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from pagelift.geometry.boxes import Box, components, runs, touching, union
from pagelift.geometry.rules import Rules, grids, within
from pagelift.records.items import TextLine, usual_size
from pagelift.tables.ruling import closed_boxes

_LONG_RULE = 0.5  # of the frame's width or height
_SAME_RULE = 0.7  # ems between the strokes of a double rule
_FILLED = 0.4  # of the cells, unless the whole first row is
_MOST_CUT = 0.25  # of the phrases
_BELIEVED_IN_FRAME = 0.7  # of a frame's lines
_FRAMED = 0.8  # of a table's lines
_LEAST_COVERED = 0.75  # of the union of overlapping tables
_LEAST_FOUND = 0.45  # of a ruled grid's phrases
_FEWEST_ROWS_ALONE = 4  # in a frame of one column
_LONGEST_ROW = 3  # lines in each of those rows


def find_frames(rules: Rules, phrases: Sequence[TextLine], em: float) -> list[Box]:
    found = (_frame(box, within(rules, box.grow(1)), phrases, em) for box in grids(rules))
    return [frame for frame in found if frame]


def whole_extents(
    tables: Sequence[Box], frames: Sequence[Box], lines: Sequence[TextLine], rules: Rules
) -> list[Box]:
    """Extend the tables' boxes to their ruled frames, and merge those that overlap.

    The page model sees only text, so it misses a table's empty cells.
    """
    in_tables = {line for line in lines if any(table.holds_centre_of(line.box) for table in tables)}
    filled = [
        frame
        for frame in frames
        if fmean(line in in_tables for line in lines if frame.holds_centre_of(line.box)) > _BELIEVED_IN_FRAME
    ]
    apart = [table for table in tables if not _is_several(table, filled, lines)]
    boxes = _merged([*apart, *filled], lines, usual_size(lines) / 2)
    return sorted((_to_whole_grid(box, boxes, lines, rules) for box in boxes), key=lambda box: box.y0)


def _is_several(table: Box, frames: Sequence[Box], lines: Sequence[TextLine]) -> bool:
    """Return whether the table is really several framed tables, with a few lines between them."""
    own = [frame for frame in frames if table.holds_centre_of(frame)]
    inside = [line.box for line in lines if table.holds_centre_of(line.box)]
    return (
        len(own) > 1
        and fmean(any(frame.holds_centre_of(box) for frame in own) for box in inside or [table]) > _FRAMED
    )


def _merged(boxes: list[Box], lines: Sequence[TextLine], slack: float) -> list[Box]:
    """Merge boxes that overlap by more than `slack`, unless that would take in the text beside them."""
    groups = components(
        boxes, touching([box.grow(-min(slack, box.width / 3), -min(slack, box.height / 3)) for box in boxes])
    )
    merged = [box for group in groups for box in (group if _encloses_text(group, lines) else [union(group)])]
    return boxes if len(merged) == len(boxes) else _merged(merged, lines, slack)


def _encloses_text(group: Sequence[Box], lines: Sequence[TextLine]) -> bool:
    """Return whether the boxes fill little of their union, and other text stands in the rest of it."""
    whole = union(group)
    return sum(box.area for box in group) < _LEAST_COVERED * whole.area and any(
        whole.holds_centre_of(line.box) and not any(box.holds_centre_of(line.box) for box in group)
        for line in lines
    )


def _to_whole_grid(table: Box, tables: Sequence[Box], phrases: Sequence[TextLine], rules: Rules) -> Box:
    """Extend a table that covers much of a ruled grid to all of that grid's rows that have several cells."""
    em = usual_size(phrases)
    for extent in grids(rules) if rules.down else ():
        if [other for other in tables if other.clip(extent).area] != [table]:
            continue
        inside = [phrase.box for phrase in phrases if extent.holds_centre_of(phrase.box)]
        found = sum(map(table.holds_centre_of, inside))
        if not _LEAST_FOUND * len(inside) <= found < len(inside):
            continue
        if ruled := closed_boxes(within(rules, extent.grow(1)), extent, em):
            beside_others = [span for span in ruled.spans if span.left]
            rows = (
                Box(extent.x0, ruled.ys[span.top], extent.x1, ruled.ys[span.bottom]) for span in beside_others
            )
            return union([table, *rows])
    return table


def _frame(box: Box, rules: Rules, phrases: Sequence[TextLine], em: float) -> Box | None:
    phrases = [phrase for phrase in phrases if box.holds_centre_of(phrase.box)]
    inner = [rule for rule in rules.down if box.x0 + em < rule.x0 < box.x1 - em]
    # A frame often holds a table's title and notes as well, in bands that no inner rule enters.
    if inner:
        box = box._replace(y0=min(rule.y0 for rule in inner), y1=max(rule.y1 for rule in inner))
    xs = _levels(
        [rule.x0 for rule in rules.down if rule.y_overlap(box) > _LONG_RULE * box.height], box.x0, box.x1, em
    )
    ys = _levels(
        [rule.y0 for rule in rules.across if rule.width > _LONG_RULE * box.width], box.y0, box.y1, em
    )
    inside = np.array([(p.box.cy, p.box.cx) for p in phrases if box.holds_centre_of(p.box)]).reshape(-1, 2)
    if len(ys) < 3 or len(xs) < 2 or len(inside) < 2:
        return None
    # A panel or a picture beside running text joins the rules around that text, but its edges cut through the lines.
    cut = sum(any(phrase.box.x0 + em < x < phrase.box.x1 - em for x in xs) for phrase in phrases)
    if cut > _MOST_CUT * len(phrases):
        return None
    counts = np.histogramdd(inside, (ys, xs))[0]
    rows, columns = counts.shape
    if columns == 1:
        is_table = (
            rows >= _FEWEST_ROWS_ALONE
            and counts.all()
            and counts.max() <= _LONGEST_ROW
            and len(rules.down) >= 2
        )
    else:
        is_table = (counts > 0).mean() >= _FILLED or counts[0].all()
    return box if is_table else None


def _levels(places: Sequence[float], low: float, high: float, em: float) -> list[float]:
    inside = [low, *(place for place in places if low < place < high), high]
    groups = runs(inside, lambda place: (place, place), _SAME_RULE * em)
    return [*(group[0] for group in groups[:-1]), high]
