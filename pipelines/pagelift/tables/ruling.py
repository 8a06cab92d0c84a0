"""Find the boxes that a grid of rules encloses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, components, runs
from pagelift.geometry.rules import Rules

_SAME_RULE = 0.5  # ems between the strokes of a double rule
_CORNER_SLACK = 0.35  # ems by which a rule may stop short of another
_EDGE_SLACK = 1.0  # ems by which it may stop short of the table's edge


class SlotSpan(NamedTuple):
    """Rows from `top` and columns from `left`, up to but without `bottom` and `right`."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class RuledGrid:
    ys: list[float]  # the borders between rows, with the outer ones
    xs: list[float]
    spans: list[SlotSpan]


def closed_boxes(rules: Rules, box: Box, em: float) -> RuledGrid | None:
    """Return the grid into which the rules divide `box`, or None unless all its cells are rectangles.

    The edges of `box` count as rules, and unconnected strokes do not.
    """
    strokes = max(rules.groups, key=lambda group: sum(r.width + r.height for r in group), default=[])
    across = [rule for rule in strokes if not rule.height]
    down = [rule.mirrored for rule in strokes if rule.height]
    ys, xs = _levels(across, box, em), _levels(down, box.mirrored, em)
    rows, columns = len(ys) - 1, len(xs) - 1
    if rows < 2 or columns < 2:
        return None
    open_above, open_left = ~_drawn(across, ys, xs, em), ~_drawn(down, xs, ys, em).T
    spans = []
    for slots in joined_slots(open_left, open_above):
        own_rows, own_columns = zip(*slots, strict=True)
        span = SlotSpan(min(own_rows), min(own_columns), max(own_rows) + 1, max(own_columns) + 1)
        if len(slots) != (span.bottom - span.top) * (span.right - span.left):
            return None
        spans.append(span)
    return RuledGrid(ys.mean(axis=1).tolist(), xs.mean(axis=1).tolist(), spans)


def joined_slots(joins_left: Array, joins_above: Array) -> list[list[tuple[int, int]]]:
    """Group a grid's slots, each a row and a column. The arrays say which slots join those neighbours."""
    rows, columns = joins_left.shape
    links = [(at, at - 1) for at in np.flatnonzero(joins_left).tolist() if at % columns]
    links += [(at, at - columns) for at in np.flatnonzero(joins_above).tolist() if at >= columns]
    return components([divmod(at, columns) for at in range(rows * columns)], links)


def _levels(across: Sequence[Box], box: Box, em: float) -> Array:
    """Return the top and bottom y of each horizontal border. A double rule is one thick border."""
    places = [box.y0, box.y1, *(rule.y0 for rule in across if box.y0 < rule.y0 < box.y1)]
    return np.array([(run[0], run[-1]) for run in runs(places, lambda y: (y, y), _SAME_RULE * em)])


def _drawn(across: Sequence[Box], ys: Array, xs: Array, em: float) -> Array:
    """For each slot, whether a rule runs along all of its top."""
    starts, ends = xs[:-1, 1] + _CORNER_SLACK * em, xs[1:, 0] - _CORNER_SLACK * em
    starts[0] += _EDGE_SLACK * em
    ends[-1] -= _EDGE_SLACK * em
    middles = (xs[:-1, 1] + xs[1:, 0]) / 2
    starts, ends = np.minimum(starts, middles), np.maximum(ends, middles)
    drawn = np.zeros((len(ys), len(xs) - 1), bool)
    for rule in across:
        level = min(int(np.searchsorted(ys[:, 1], rule.y0)), len(ys) - 1)
        drawn[level] |= (rule.x0 <= starts) & (ends <= rule.x1)
    return drawn[:-1]
