"""A table's lattice as a graph with a node for each slot, row by row. Lengths are in ems."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from statistics import median

import numpy as np

from pagelift.geometry.arrays import Array, clipped, interleaved
from pagelift.networks.running import Graph
from pagelift.networks.wording import closeness, squashed
from pagelift.tables.grid.lattice import Lattice

_UPRIGHT_RULE_SLACK = 0.6  # from a rule to the border that it draws
_FAR = 1e4  # ems; it stands for "none"
_LEADING_GAIN = 3  # it makes small differences in leading count
_CENTRED = 3  # ems within which text may still be centred in a wider cell
_SPACE_GAIN = 5  # it makes small differences between spaces count
_USUAL_SPACE = 0.28  # ems
_RULED = 0.5  # the share of a slot that a rule runs along
_NEAR_ROWS = 3
_NARROWEST_COLUMN = 0.1  # ems


class _Slots:
    """The text and its extent in each slot of a lattice. Every array has the lattice's shape."""

    def __init__(self, lattice: Lattice) -> None:
        self.shape = rows, columns = lattice.shape
        boxes, (first, last) = lattice.boxes, lattice.columns
        phrase = np.repeat(np.arange(len(boxes)), last - first + 1)  # once for each slot that it reaches into
        column = first[phrase] + np.arange(len(phrase)) - np.searchsorted(phrase, phrase)
        self._pieces = phrase
        self._places = lattice.rows[lattice.lines[phrase]] * columns + column
        self.first = -self._most(-phrase, 1 - len(boxes)).astype(int)
        self.last = self._most(phrase, 0).astype(int)
        self.filled = self._most(np.ones(len(phrase)), 0) > 0
        self.x0, self.y0 = (-self._most(-boxes[phrase, side], -_FAR) for side in (0, 1))
        self.x1, self.y1 = (self._most(boxes[phrase, side], -_FAR) for side in (2, 3))
        self.lines = lattice.lines[self.last] - lattice.lines[self.first]
        self.from_left, self.to_right = (
            self._most(crosses, 0) for crosses in (column > first[phrase], column < last[phrase])
        )
        self.edges = np.concatenate([[boxes[:, 0].min()], lattice.xs, [boxes[:, 2].max()]])
        is_inside = self.filled & (self.from_left + self.to_right == 0)
        has_text = is_inside.any(axis=0)
        # The extent of each column's and each row's text.
        self.left = np.where(has_text, np.where(is_inside, self.x0, _FAR).min(axis=0), self.edges[:-1])
        self.right = np.where(has_text, np.where(is_inside, self.x1, -_FAR).max(axis=0), self.edges[1:])
        self.top, self.bottom = self.y0.min(axis=1), self.y1.max(axis=1)
        self.index = np.arange(rows * columns).reshape(self.shape)

    def _most(self, values: Array, empty: float) -> Array:
        result = np.full(self.shape, float(empty))
        np.maximum.at(result.ravel(), self._places, values.astype(float))
        return result

    def most_of(self, values: Array) -> Array:
        """Return the maximum in each slot of `values`, which has one value for each piece. It is at least 0."""
        return self._most(values[self._pieces], 0)

    def nearest(self, among: Array) -> Array:
        """The index of the next slot to the left, right, top and bottom, of those that `among` allows; or -1."""
        none = self.index.size
        found, before, after = (
            np.full((4, *self.shape), -1),
            *(np.where(among, self.index, end) for end in (-1, none)),
        )
        np.maximum.accumulate(before[:, :-1], 1, out=found[0, :, 1:])
        found[1, :, :-1] = np.minimum.accumulate(after[:, :0:-1], 1)[:, ::-1]
        np.maximum.accumulate(before[:-1], 0, out=found[2, 1:])
        found[3, :-1] = np.minimum.accumulate(after[:0:-1], 0)[::-1]
        return np.where(found < none, found, -1)


def slot_graph(lattice: Lattice) -> Graph:
    slots, wording = _Slots(lattice), np.hstack([lattice.pieces.wording, lattice.kinds.features])
    adjacent, filled = slots.nearest(np.ones(slots.shape, bool)), slots.nearest(slots.filled)
    columns = [
        *_place(slots),
        *_fit(slots),
        *_gaps(slots, filled, lattice),
        *_mirrors(slots, filled),
        *_cuts(slots, lattice),
        *_likeness(slots, filled, lattice),
        *_drawing_order(slots, filled, lattice),
        *_level_rules(slots, lattice),
        *_upright_rules(slots, lattice),
    ]
    geometry = np.empty((len(columns), *slots.shape), np.float32)
    for at, values in enumerate(columns):
        geometry[at] = values
    text = (wording[slots.first.ravel()] + wording[slots.last.ravel()]) / 2 * slots.filled.reshape(-1, 1)
    features = np.concatenate([text, geometry.reshape(len(columns), -1).T], axis=1)
    neighbours = np.concatenate([adjacent, filled]).reshape(-1, slots.index.size).T
    return Graph(features, neighbours, np.column_stack(np.divmod(slots.index.ravel(), slots.shape[1])))


def _place(slots: _Slots) -> list[Array]:
    rows, columns = (np.arange(count) for count in slots.shape)
    ends = (rows[:, None], rows[::-1, None], columns, columns[::-1])
    sizes = (slots.right - slots.left, np.diff(slots.edges), (slots.bottom - slots.top)[:, None])
    gutters = np.concatenate([[0], slots.left[1:] - slots.right[:-1]])
    return [
        *(1 / (1 + end) for end in ends),
        *(end == 0 for end in ends),
        *map(squashed, sizes),
        squashed(gutters),
    ]


def _fit(slots: _Slots) -> list[Array]:
    """Return features for the position and alignment of the text within each slot."""
    left, right = slots.x0 - slots.left, slots.right - slots.x1
    top, bottom = slots.y0 - slots.top[:, None], slots.bottom[:, None] - slots.y1
    off_centre = (slots.x0 + slots.x1 - slots.edges[:-1] - slots.edges[1:]) / 2
    lengths = (left, right, top, bottom, slots.x1 - slots.x0, slots.lines, off_centre)
    values = [
        *squashed(np.array(lengths)),
        *closeness(np.array([left, right, (left - right) / 2])),
        slots.from_left,
        slots.to_right,
    ]
    return [slots.filled, *np.array(values) * slots.filled]


def _gaps(slots: _Slots, filled: Array, lattice: Lattice) -> list[Array]:
    """Return features for the distances to the nearest text, and whether a slot may continue the text above."""
    left, right, above, below = filled
    x0, y0, x1, y1 = (side.ravel() for side in (slots.x0, slots.y0, slots.x1, slots.y1))
    gaps = (slots.x0 - x1[left], x0[right] - slots.x1, slots.y0 - y1[above], y0[below] - slots.y1)
    known = slots.filled & (filled >= 0)
    leadings = gaps[2][known[2]] if known[2].any() else np.zeros(1)
    last_above = lattice.boxes[slots.last.ravel()[above]]
    room = (
        slots.right
        - slots.left
        - (last_above[..., 2] - last_above[..., 0])
        - lattice.pieces.first_word[slots.first]
    )
    indent = slots.x0 - x0[above]
    relative = (
        _LEADING_GAIN * (gaps[2] - median(leadings.tolist())),
        _LEADING_GAIN * (gaps[2] - leadings.min()),
        room,
        indent,
        slots.x1 - x1[above],
    )
    values = [
        *squashed(np.array(gaps)) * known,
        *squashed(np.array(relative)) * known[2],
        closeness(indent) * known[2],
    ]
    steps = slots.top[1:] - slots.bottom[:-1]
    spacing = [
        np.concatenate([[0], squashed(_LEADING_GAIN * (steps - base))])[:, None]
        for base in (0, median(steps.tolist()) if len(steps) else 0)
    ]
    return [*known, *values, *spacing]


def _mirrors(slots: _Slots, filled: Array) -> list[Array]:
    """Return features for whether the nearest text would be centred in a cell that spanned up to this slot."""
    across, down = ((low + high).ravel() for low, high in ((slots.x0, slots.x1), (slots.y0, slots.y1)))
    cases = (
        (across[filled[0]] - slots.right, slots.left),
        (across[filled[1]] - slots.left, slots.right),
        (down[filled[2]] - slots.bottom[:, None], slots.top),
        (down[filled[3]] - slots.top[:, None], slots.bottom),
    )
    misses, beyond = np.empty((2, *filled.shape))
    for at, (mirrored, edges) in enumerate(cases):
        edges = np.sort(edges)
        after = edges.searchsorted(mirrored)
        misses[at] = np.minimum(*np.abs(edges.take([after - 1, after], mode="clip") - mirrored))
        beyond[at] = np.maximum(edges[0] - mirrored, mirrored - edges[-1])
    return list(interleaved([closeness(misses / _CENTRED) * (filled >= 0), squashed(beyond) * (filled >= 0)]))


def _cuts(slots: _Slots, lattice: Lattice) -> list[Array]:
    """Return features for whether a slot's text is cut from a longer phrase, and the width of that space."""
    joints = np.concatenate([[False], lattice.sources[1:] == lattice.sources[:-1], [False]])
    goes_on, is_continued = joints[:-1], joints[1:]
    if not joints.any():
        return [np.zeros(slots.shape)] * 5
    spaces = lattice.boxes[:, 0] - np.roll(lattice.boxes[:, 2], 1)
    inner = [
        b.box.x0 - a.box.x1 for one in lattice.pieces.lines for a, b in pairwise(one.words[:3]) if b.spaced
    ]
    usual = median(inner) / lattice.em if inner else _USUAL_SPACE
    widths = np.array([phrase.box.width / lattice.em for phrase in lattice.phrases])[lattice.sources]
    is_cut = goes_on | is_continued
    return [
        slots.most_of(goes_on),
        slots.most_of(is_continued),
        slots.most_of(goes_on * squashed(_SPACE_GAIN * spaces)),
        slots.most_of(goes_on * squashed(_SPACE_GAIN * np.abs(spaces - usual))),
        slots.most_of(is_cut * squashed(widths)),
    ]


def _likeness(slots: _Slots, filled: Array, lattice: Lattice) -> list[Array]:
    """Return features for how a slot's text resembles its neighbours' and its column's.

    The last two say whether other rows have the same pattern of filled slots.
    """
    shapes, texts = (
        np.where(slots.filled, numbers[slots.first], -1)
        for numbers in (lattice.kinds.shapes, lattice.kinds.texts)
    )
    values = list((shapes == shapes.ravel()[filled]) & (filled >= 0))
    for numbers in (shapes, texts):
        keys = (numbers + 1) * slots.shape[1] + np.arange(slots.shape[1])
        values.append((np.bincount(keys.ravel())[keys] - 1) / np.maximum(slots.filled.sum(axis=0), 1))
    values.append(values[-1] > 0)
    patterns = [row.tobytes() for row in slots.filled]
    counts = Counter(patterns)
    alike = np.array([counts[pattern] - 1 for pattern in patterns])[:, None]
    return [*(value * slots.filled for value in values), alike / len(patterns), alike > 0]


def _drawing_order(slots: _Slots, filled: Array, lattice: Lattice) -> list[Array]:
    """Return features for whether each slot's text directly follows its neighbours' in the PDF's drawing order.

    Most PDFs draw a table cell by cell, so that a cell's lines are consecutive.
    """
    drawn = np.array([-1 if piece.drawn is None else piece.drawn for piece in lattice.pieces.lines])
    ranks = np.argsort(np.argsort(drawn, kind="stable"))
    latest = np.zeros(len(lattice.rows) + 1, int)  # in the line before each
    np.maximum.at(latest, lattice.lines + 1, ranks)
    own, ends = ranks[slots.first], ranks[slots.last].ravel()
    left, _, above, below = filled
    values = [
        True,
        (own == ends[left] + 1) & (left >= 0),
        (own == ends[above] + 1) & (above >= 0),
        (own.ravel()[below] == ends.reshape(slots.shape) + 1) & (below >= 0),
        (own < ends[above]) & (above >= 0),
        own < latest[lattice.lines[slots.first]],
    ]
    is_known = slots.filled & (drawn[slots.first] >= 0)
    return [value & is_known for value in values]


def _level_rules(slots: _Slots, lattice: Lattice) -> list[Array]:
    """Return features for the horizontal rules above, below and within each slot, and whether they extend left."""
    (rows, columns), middles, rules = slots.shape, lattice.middles, lattice.across
    line_below = np.searchsorted(middles, rules[:, 1])
    row_above, row_below = (
        np.concatenate([[-1], lattice.rows, [rows]])[line_below + step] for step in (0, 1)
    )
    shares = (np.minimum(rules[:, 2:3], slots.right) - np.maximum(rules[:, :1], slots.left)).clip(0)
    shares /= np.maximum(slots.right - slots.left, _NARROWEST_COLUMN)
    joins = (rules[:, :1] < np.concatenate([[-_FAR], slots.right[:-1]])) & (rules[:, 2:3] > slots.left)
    is_between = row_above != row_below
    is_low = rules[:, 1] > np.concatenate([[-_FAR], (middles[1:] + middles[:-1]) / 2, [_FAR]])[line_below]
    values = []
    for drawn in (
        shares * (is_between & is_low)[:, None],
        shares * (is_between & ~is_low)[:, None],
        joins * is_between[:, None],
    ):
        total = np.zeros((rows + 1, columns))
        np.add.at(total, row_below, drawn)
        total = clipped(total, 0, 2)
        values += [total[:-1], total[1:]]
    within = np.zeros((rows + 1, columns))
    np.add.at(within, row_below, shares * ~is_between[:, None])
    # How many rows away the nearest rule above and below is.
    is_ruled, steps = values[0] + values[2] > _RULED, np.arange(rows)[:, None]
    above = np.maximum.accumulate(np.where(is_ruled, steps, -_FAR))
    below = np.minimum.accumulate(np.where(values[1] + values[3] > _RULED, steps, _FAR)[::-1])[::-1]
    distances = (steps - above, below - steps, below - above)
    return [
        *values,
        clipped(within[:-1], 0, 1),
        *(_NEAR_ROWS / (_NEAR_ROWS + distance) for distance in distances),
    ]


def _upright_rules(slots: _Slots, lattice: Lattice) -> list[Array]:
    """Return whether a vertical rule runs along the left and along the right side of each slot."""
    if not len(rules := lattice.down):
        return [np.zeros(slots.shape)] * 2
    middles = (slots.top + slots.bottom) / 2
    xs = rules[:, :1].clip(slots.edges[0], slots.edges[-1])
    lows = np.concatenate([slots.edges[:1], slots.right])
    highs = np.concatenate([slots.left, slots.edges[-1:]])
    at_border = (np.minimum(lows, slots.edges - _UPRIGHT_RULE_SLACK) <= xs) & (
        xs <= np.maximum(highs, slots.edges + _UPRIGHT_RULE_SLACK)
    )
    in_row = (rules[:, 1:2] < middles) & (middles < rules[:, 3:])
    drawn = (in_row.T.astype(np.float32) @ at_border.astype(np.float32)).clip(0, 1)
    return [drawn[:, :-1], drawn[:, 1:]]
