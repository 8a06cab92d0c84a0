"""The finest grid that a table could have: a row for each line of text, and a column at each gap."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.rules import Rules
from pagelift.networks.wording import Phrases
from pagelift.records.items import TextLine

_SAME_LINE = 0.4  # ems between the middles of phrases on one line
_SHORTEST_UPRIGHT_RULE = 0.8  # ems
_RULE_SLACK = 0.3  # ems from a rule to a gap that it serves
_NARROWEST_CHANNEL = 0.2  # ems
_CUT_COST = 0.7  # of a phrase that a border cuts, against each gap that it runs through
_MOST_CUTS = 4  # for each such gap
_OVERHANG = 0.25  # ems by which a phrase may pass a border without reaching into the next column


@dataclass(frozen=True)
class Lattice:
    """Lengths are in ems."""

    phrases: Phrases
    across: Array  # rules, as x0, y0, x1, y1
    down: Array
    lines: Array  # the line of each phrase, from the top
    rows: Array  # the row of each line
    xs: Array  # the borders between columns

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.rows[-1]) + 1, len(self.xs) + 1

    @property
    def middles(self) -> Array:
        """The height of each line."""
        boxes = self.phrases.boxes
        result: Array = np.bincount(self.lines, (boxes[:, 1] + boxes[:, 3]) / 2) / np.bincount(self.lines)
        return result

    def columns(self) -> tuple[Array, Array]:
        """The first and the last column that each phrase reaches into."""
        x0, _, x1, _ = self.phrases.boxes.T
        slack = np.minimum(_OVERHANG, (x1 - x0) / 2)
        return np.searchsorted(self.xs, x0 + slack), np.searchsorted(self.xs, x1 - slack)

    def keeping(self, starts_row: Array, keeps_border: Array) -> Lattice:
        """The lattice with only these borders. `starts_row` has an answer for each line but the first."""
        return replace(
            self, rows=np.concatenate([[0], np.cumsum(starts_row)]).astype(int), xs=self.xs[keeps_border]
        )


def finest_lattice(phrases: Sequence[TextLine], rules: Rules) -> Lattice:
    ordered, lines = _in_lines(phrases)
    measured = Phrases.of(ordered)
    across, down = (np.array(some).reshape(-1, 4) / measured.em for some in (rules.across, rules.down))
    down = down[down[:, 3] - down[:, 1] > _SHORTEST_UPRIGHT_RULE]
    return Lattice(
        measured, across, down, lines, np.arange(lines[-1] + 1), _column_borders(measured.boxes, lines, down)
    )


def _in_lines(phrases: Sequence[TextLine]) -> tuple[list[TextLine], Array]:
    lines: list[list[TextLine]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.box.cy):
        if lines and phrase.box.cy - lines[-1][0].box.cy < _SAME_LINE * max(phrase.size, lines[-1][0].size):
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    ordered = [phrase for line in lines for phrase in sorted(line, key=lambda phrase: phrase.box.x0)]
    return ordered, np.repeat(np.arange(len(lines)), [len(line) for line in lines])


def _column_borders(boxes: Array, lines: Array, upright_rules: Array) -> Array:
    """Each rule and each clear channel, and then the best places for the gaps that none of those runs through."""
    spans, middles = boxes[:, [0, 2]], np.sort(boxes[:, [0, 2]].mean(axis=1))
    gaps = np.column_stack([spans[:-1, 1], spans[1:, 0]])[lines[:-1] == lines[1:]]
    gaps, marks = gaps[gaps[:, 0] < gaps[:, 1]], np.unique(spans)
    places, widths = (marks[:-1] + marks[1:]) / 2, np.diff(marks)

    def covering(intervals: Array) -> Array:
        begun, ended = (np.searchsorted(np.sort(intervals[:, side]), places) for side in (0, 1))
        return np.asarray(begun - ended)

    cuts = covering(spans)
    # Of the borders with no text between them, the longest rule is kept.
    borders: dict[int, float] = {}
    longest_first = upright_rules[np.argsort(upright_rules[:, 1] - upright_rules[:, 3]), 0]
    for x in (*longest_first, *places[(cuts == 0) & (widths > _NARROWEST_CHANNEL)]):
        borders.setdefault(int(np.searchsorted(middles, x)), x)
    for x in borders.values():
        gaps = gaps[(gaps[:, 0] - _RULE_SLACK > x) | (gaps[:, 1] + _RULE_SLACK < x)]
    while len(gaps):
        served = covering(gaps)
        merit = np.where(
            (served > 0) & (cuts <= _MOST_CUTS * served),
            served - _CUT_COST * cuts + widths / (widths + 1) / 2,
            -np.inf,
        )
        if merit.max() == -np.inf:
            break
        x = places[merit.argmax()]
        borders.setdefault(int(np.searchsorted(middles, x)), x)
        gaps = gaps[(gaps[:, 0] > x) | (gaps[:, 1] < x)]
    return np.sort([x for before, x in borders.items() if 0 < before < len(middles)])
