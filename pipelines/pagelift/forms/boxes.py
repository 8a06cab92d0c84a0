"""A form whose boxes each hold a label and its field looks like a table, but is read as text, box by box."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.records.items import Field, Region, TextLine

_FEWEST_FIELDS = 3  # that share a box with their label
_LEAST_SHARE = 0.4  # of all fields, which those must be
_SAME_EDGES = 4  # points, for both sides together


def is_boxed_form(area: Box, lines: Sequence[TextLine], rules: Rules, fields: Sequence[Field]) -> bool:
    """In a table that is filled in, the fields have cells of their own, or stand in columns."""
    entries = [field.box for field in fields if field.checked is None and area.holds_centre_of(field.box)]
    if len(entries) < _FEWEST_FIELDS:
        return False
    labels = [line.box for line in lines if not any(entry.holds_centre_of(line.box) for entry in entries)]
    labelled = [
        entry
        for entry in entries
        if any(map(box_around(entry, area, rules).holds_centre_of, labels))
        and not _is_in_a_column(entry, entries, labels)
    ]
    return len(labelled) >= max(_FEWEST_FIELDS, _LEAST_SHARE * len(entries))


def _is_in_a_column(entry: Box, entries: Sequence[Box], labels: Sequence[Box]) -> bool:
    """Another field of its width stands above or below it, with no label between."""
    alike = (other for other in entries if abs(other.x0 - entry.x0) + abs(other.x1 - entry.x1) < _SAME_EDGES)
    pairs = (union([entry, other]) for other in alike if other != entry)
    return any(not any(map(pair.holds_centre_of, labels)) for pair in pairs)


def box_regions(area: Box, lines: Sequence[TextLine], rules: Rules) -> list[Region]:
    """A region for the lines in each box."""
    boxes: dict[Box, list[TextLine]] = defaultdict(list)
    for line in lines:
        boxes[box_around(line.box, area, rules)].append(line)
    return [Region("paragraph", box, lines=own, form=area) for box, own in boxes.items()]


def box_around(inner: Box, area: Box, rules: Rules) -> Box:
    """The nearest rule on each side of the middle of `inner`, or else the side of the area."""
    x, y = inner.cx, inner.cy
    xs = [rule.x0 for rule in rules.down if rule.y0 < y < rule.y1]
    ys = [rule.y0 for rule in rules.across if rule.x0 < x < rule.x1]
    return Box(
        max((side for side in xs if side < x), default=area.x0),
        max((side for side in ys if side < y), default=area.y0),
        min((side for side in xs if side > x), default=area.x1),
        min((side for side in ys if side > y), default=area.y1),
    )
