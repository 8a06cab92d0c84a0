"""The borders between a table's rows or columns, and where its columns are."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pagelift.core.geometry import runs
from pagelift.core.rows import Row

_RULE_SLACK, _LONE_GUTTER = 0.3, 0.7  # ems: from a gap to its rule, and across a gap that only one row has
_WALL_SHARE, _ROWS_SHARE = (
    0.6,
    0.4,
)  # of the table's height that a wall runs, and of the rows that outvote walls


@dataclass(frozen=True)
class Border:
    at: float
    drawn: tuple[tuple[float, float], ...] = ()  # the stretches along which a rule shows it

    def share_drawn(self, low: float, high: float) -> float:
        parts = [(max(a, low), min(b, high)) for a, b in self.drawn if a < high and b > low]
        merged = runs(parts, lambda part: part)
        return sum(max(b for _, b in run) - run[0][0] for run in merged) / max(high - low, 0.01)


def index_of(position: float, borders: Sequence[Border]) -> int:
    """The row or column at a position, where `borders` includes the two outer ones."""
    return min(max(bisect_right(borders, position, key=lambda border: border.at) - 1, 0), len(borders) - 2)


def ruled_borders(
    rules: Sequence[tuple[float, float, float]],
    centres: Sequence[float],
    low: float,
    high: float,
    room: float,
) -> list[Border]:
    """Borders from rules (position, start, end), with the outer two.

    Rules with no text and less than `room` between them are one border: a double rule, or a cell's
    shading beside its frame. With more room, an empty row or column lies between.
    """
    centres = sorted(centres)
    groups: list[list[tuple[float, float, float]]] = []
    for rule in sorted([(low, 0.0, 0.0), *rules, (high, 0.0, 0.0)]):
        before = groups[-1][-1] if groups else None
        empty = before and bisect_left(centres, before[0]) == bisect_left(centres, rule[0])
        side_by_side = before and any(min(b, rule[2]) - max(a, rule[1]) > room for _, a, b in groups[-1])
        if before and empty and (rule[0] - before[0] < room or not side_by_side):
            groups[-1].append(rule)
        else:
            groups.append([rule])
    borders = [
        Border(max(group, key=lambda rule: rule[2] - rule[1])[0], tuple(rule[1:] for rule in group))
        for group in groups
    ]
    return borders if len(borders) > 1 else [Border(low), Border(high)]


def with_gutters(ruled: Sequence[Border], rows: Sequence[Row], em: float) -> list[Border]:
    """Add the column borders that only white space shows.

    Each gap between two phrases of a row asks for a border. The place that serves most gaps and cuts
    fewest phrases is taken, again and again, for as long as such a place is convincing.
    """
    boxes = [sorted(line.box for line in row.lines) for row in rows]
    gaps = np.array([(a.x1, b.x0) for row in boxes for a, b in pairwise(row) if b.x0 > a.x1]).reshape(-1, 2)
    spans = np.array([(box.x0, box.x1) for row in boxes for box in row])
    marks = np.unique(spans)
    places, widths = (marks[:-1] + marks[1:]) / 2, np.diff(marks)

    def covering(intervals: np.ndarray) -> np.ndarray:
        begun, ended = (np.searchsorted(np.sort(intervals[:, side]), places) for side in (0, 1))
        return np.asarray(begun - ended)

    def unserved(intervals: np.ndarray, at: float, slack: float = 0) -> np.ndarray:
        return intervals[(intervals[:, 0] - slack > at) | (intervals[:, 1] + slack < at)]  # type: ignore[no-any-return]

    for border in ruled:
        gaps = unserved(gaps, border.at, _RULE_SLACK * em)
    top, bottom = rows[0].box.y0, rows[-1].box.y1
    has_walls = any(border.share_drawn(top, bottom) > _WALL_SHARE for border in ruled[1:-1])
    cuts, borders = covering(spans), list(ruled)
    while len(gaps):
        served = covering(gaps)
        if has_walls:  # where columns are ruled, it takes strong evidence to find more of them
            convincing = (served >= max(3, _ROWS_SHARE * len(rows))) & (served >= 3 * cuts)
        else:
            convincing = ((served >= 2) & (served > cuts)) | (
                (served == 1) & (cuts == 0) & (widths > _LONE_GUTTER * em)
            )
        if not convincing.any():
            break
        merit = np.where(convincing, served - cuts + widths / (widths + em) / 2, -np.inf)
        at = float(places[merit.argmax()])
        borders.append(Border(at))
        gaps = unserved(gaps, at)
    return sorted(borders, key=lambda border: border.at)
