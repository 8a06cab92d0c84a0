"""Build the graph of candidate XY cuts through a set of blocks, for the reading-order network to score."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from zlib import crc32

import numpy as np

from pagelift.geometry.arrays import Array, interleaved, matrix
from pagelift.geometry.boxes import Box
from pagelift.geometry.rules import Rules
from pagelift.networks.running import Graph
from pagelift.networks.wording import closeness, squashed
from pagelift.records.items import Candidate
from pagelift.records.text.joining import starts_in_lower_case

DOWN, ACROSS = 1, 0  # the axis along which a cut parts the blocks
# In ems:
_SLACK = {DOWN: 0.2, ACROSS: 0.5}  # by which each of two neighbours may reach into the other
_ALIGNED = 0.6
_FAR = 1000.0
_ALIKE = 0.5  # the sum of the differences between the traits of two blocks
_KINDS = ("heading", "figure", "table", "list_item", "caption", "footnote", "formula")
_SENTENCE_ENDS = tuple('.!?;。！？；”")')
_NUMBER = re.compile(r"([\[(]?(?:\d{1,2}\.)*)(\d{1,3})([\]).]?) ")
_NEIGHBOURS = 8  # that a graph's node has room for
_NO_TEXT = (0.0,) * 7


@dataclass(frozen=True)
class Blocks:
    """Blocks as arrays for the order network. Lengths are in ems, and a right-to-left page is mirrored."""

    boxes: Array
    traits: Array
    panels: Array  # for each block, the box of its card or frame
    rules: Array
    drawn: Array  # for each block, where its text comes in the PDF's drawing order; NaN where that is unknown
    numbers: Array  # for each block, a value that is one more than that of the block whose number it follows; or NaN

    @classmethod
    def of(cls, candidates: Sequence[Candidate], rules: Rules, em: float, backwards: bool = False) -> Blocks:
        def placed(boxes: Sequence[Box]) -> Array:
            shown = [Box(-box.x1, box.y0, -box.x0, box.y1) for box in boxes] if backwards else boxes
            result: Array = matrix(shown) / em
            return result

        boxes = placed([one.box for one in candidates])
        panels = placed([one.panel or one.box for one in candidates])
        traits = np.hstack([[_traits(one, em) for one in candidates], squashed(boxes[:, 2:] - boxes[:, :2])])
        drawn = [
            next((line.drawn for line in one.lines if line.drawn is not None), np.nan) for one in candidates
        ]
        return cls(
            boxes,
            traits,
            panels,
            placed([*rules.across, *rules.down]),
            np.array(drawn, float),
            np.array(list(map(_number_of, candidates))),
        )

    def __getitem__(self, members: Array) -> Blocks:
        return Blocks(
            self.boxes[members],
            self.traits[members],
            self.panels[members],
            self.rules,
            self.drawn[members],
            self.numbers[members],
        )

    def bands(self, axis: int) -> Array:
        """For each block, the number of cuts before it along the axis."""
        starts, ends = self.boxes[:, axis], self.boxes[:, axis + 2]
        slack = np.minimum(_SLACK[axis], (ends - starts) / 3)
        order = np.argsort(starts + slack, kind="stable")
        is_cut = (starts + slack)[order[1:]] > np.maximum.accumulate((ends - slack)[order[:-1]])
        bands = np.zeros(len(order), int)
        bands[order[1:]] = is_cut.cumsum()
        return bands


def _number_of(block: Candidate) -> float:
    """Encode a block's leading number so that consecutive items differ by 1, or return NaN if it has none.

    Each type of block and format of number has its own range of values.
    """
    match = (
        _NUMBER.match(block.lines[0].text + " ")
        if block.lines and block.kind not in ("figure", "table")
        else None
    )
    return 1000 * crc32(f"{block.kind}{match[1]}{match[3]}".encode()) + int(match[2]) if match else np.nan


def _traits(block: Candidate, em: float) -> list[float]:
    kinds: list[float] = [block.kind == kind for kind in _KINDS]
    if not block.lines or block.kind in ("figure", "table"):
        return [*kinds, *_NO_TEXT]
    first, last = block.lines[0], block.lines[-1]
    return [
        *kinds,
        log(len(block.lines)) / 2,
        2 * log(first.size / em),
        first.bold,
        first.text[0].isdigit(),
        starts_in_lower_case(first.text),
        last.text.endswith(_SENTENCE_ENDS),
        last.text.endswith((":", "：")),
    ]


def cut_graph(blocks: Blocks, bands: dict[int, Array]) -> tuple[Graph, Array]:
    """Return a graph with a node for each cut, and a mask of the blocks before each cut.

    There must be at least one cut.
    """
    axes = [axis for axis in (DOWN, ACROSS) if bands[axis].any()]
    befores = [bands[axis] <= np.arange(bands[axis].max())[:, None] for axis in axes]
    described = [_described(blocks, axis, before) for axis, before in zip(axes, befores, strict=True)]
    features = np.vstack(described)
    axis_of = np.repeat(axes, list(map(len, befores)))
    gaps, own = features[:, 0], np.arange(len(features))
    # A cut's neighbours are the adjacent cuts, and the widest cut on each axis.
    neighbours = np.full((len(own), _NEIGHBOURS), -1)
    neighbours[1:, 0] = np.where(axis_of[1:] == axis_of[:-1], own[:-1], -1)
    neighbours[:-1, 1] = np.where(axis_of[1:] == axis_of[:-1], own[1:], -1)
    against_widest = np.zeros((len(own), 2))
    for axis in axes:
        widest = np.where(axis_of == axis, gaps, -_FAR).argmax()
        neighbours[:, 2 + axis], against_widest[:, axis] = widest, gaps - gaps[widest]
    counts = np.log1p([bands[DOWN].max(), bands[ACROSS].max()]) / 2
    features = np.column_stack([features, against_widest, axis_of, np.tile(counts, (len(own), 1))])
    groups = np.column_stack([axis_of == axes[0], np.zeros(len(own))]).astype(int) * (len(axes) > 1)
    return Graph(features.astype(np.float32), neighbours, groups), np.vstack(befores)


def _described(blocks: Blocks, axis: int, before: Array) -> Array:
    """Return a row of features for each cut along one axis. The first feature is the cut's width."""
    sides = [axis, axis + 2, 1 - axis, 3 - axis]
    start, end, low, high = blocks.boxes[:, sides].T
    after = ~before
    opens, closes = _largest(end, before), -_largest(-start, after)
    # The blocks that face a cut have no other between them and it.
    shields = (np.minimum(high[:, None], high) > np.maximum(low[:, None], low)) & (start[:, None] < start)
    last, first = before & ~_any(before, shields.T), after & ~_any(after, shields)
    lowest, highest = low.min(), high.max()
    lengths = closes - opens, np.full(len(before), highest - lowest), opens - start.min(), end.max() - closes
    columns = list(squashed(np.array(lengths)))
    columns += [_ruled_share(blocks.rules[:, sides], opens, closes, lowest, highest)]
    columns += [_share_of_panels_cut(blocks, axis, (opens + closes) / 2, last | first)]
    precedes = np.array([blocks.drawn[:, None] < blocks.drawn, blocks.numbers[:, None] + 1 == blocks.numbers])
    columns += list(interleaved(_against_order(precedes, before)))
    # These arrays begin with an axis for the two sides of a cut.
    side, facing = np.array([before, after]), np.array([last, first])
    distance, count = np.array([opens[:, None] - end, start - closes[:, None]]), facing.sum(axis=2)
    shares, edges = facing / count[..., None], np.array([low, high])[:, None, None]
    is_in_line = _any(facing[::-1], np.abs(edges.swapaxes(2, 3) - edges) < _ALIGNED)
    traits = shares @ blocks.traits
    of_sides = [
        np.log(side.sum(axis=2)) / 2,
        np.log(count),
        *squashed(np.array([-_largest(-low, side) - lowest, highest - _largest(high, side)])),
        (shares * closeness(distance)).sum(axis=2),
        (shares * squashed(distance)).sum(axis=2),
        shares @ (high - low) * count / max(highest - lowest, 1),
        *(shares * is_in_line).sum(axis=3),
    ]
    for own, own_traits in zip(np.array(of_sides).swapaxes(0, 1), traits, strict=True):
        columns += [*own, *own_traits.T]
    # In a grid of cards, what follows a cut between two rows is like what opens the first row.
    leading = ~shields.any(axis=0)
    change = (shares[1] - leading / leading.sum()) @ blocks.traits
    columns += [*change.T, np.abs(change).sum(axis=1), np.log(count[1] / leading.sum())]
    columns += [_share_repeated(blocks, axis, before, first)]
    # These two blocks show whether the text continues from one column to the next.
    ending, opening = np.where(last, high, -_FAR).argmax(axis=1), np.where(first, low, _FAR).argmin(axis=1)
    return np.concatenate([np.array(columns, float).T, blocks.traits[ending], blocks.traits[opening]], axis=1)


def _share_repeated(blocks: Blocks, axis: int, before: Array, facing: Array) -> Array:
    """Return for each cut the share of the blocks just after it that have a similar, aligned block before it."""
    edges = blocks.boxes[:, 1 - axis]
    is_alike = np.abs(blocks.traits[:, None] - blocks.traits).sum(axis=2) < _ALIKE
    repeats = _any(before, is_alike & (np.abs(edges[:, None] - edges) < _ALIGNED))
    result: Array = (repeats & facing).sum(axis=1) / facing.sum(axis=1)
    return result


def _against_order(precedes: Array, before: Array) -> list[Array]:
    """Compare each cut with the known orders of the blocks (drawing order and numbering).

    Return whether the cut keeps each order, whether it breaks it, and the root of the share of pairs swapped.
    """
    pairs = np.array([precedes, precedes.swapaxes(1, 2)], np.float32)
    kept, swapped = (before.astype(np.float32) @ pairs * ~before).sum(axis=3)
    return [(kept > 0) & (swapped == 0), swapped > 0, np.sqrt(swapped / np.maximum(kept + swapped, 1))]


def _any(among: Array, relation: Array) -> Array:
    """For each cut and block, whether any block `among` those of the cut has the relation to it."""
    result: Array = among.astype(np.float32) @ relation.astype(np.float32) > 0
    return result


def _largest(values: Array, among: Array) -> Array:
    result: Array = np.where(among, values, -np.inf).max(axis=-1)
    return result


def _ruled_share(rules: Array, opens: Array, closes: Array, low: float, high: float) -> Array:
    start, end, rule_low, rule_high = rules.T
    lengths = np.maximum(np.minimum(rule_high, high) - np.maximum(rule_low, low), 0) / max(high - low, 1)
    result: Array = np.minimum(((opens[:, None] < start) & (end < closes[:, None])) @ lengths, 1)
    return result


def _share_of_panels_cut(blocks: Blocks, axis: int, places: Array, facing: Array) -> Array:
    """Return for each cut the share of adjacent blocks whose panel it crosses.

    A panel that holds all the blocks does not count.
    """
    panels, boxes = blocks.panels, blocks.boxes
    holds_all = (
        (panels[:, :2] <= boxes[:, :2].min(axis=0) + 1) & (panels[:, 2:] >= boxes[:, 2:].max(axis=0) - 1)
    ).all(axis=1)
    is_cut = (panels[:, axis] < places[:, None]) & (places[:, None] < panels[:, axis + 2]) & ~holds_all
    result: Array = (is_cut & facing).sum(axis=1) / facing.sum(axis=1)
    return result
