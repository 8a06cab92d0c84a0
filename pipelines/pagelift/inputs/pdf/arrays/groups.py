"""Runs of rows, and pairs of boxes that touch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from pagelift.geometry.arrays import Array, matrix
from pagelift.geometry.boxes import Box

_MOST_PAIRS = 500_000  # that are compared at once, which bounds the memory


def changes(*columns: Array) -> Array:
    """Return a mask of the first row, and of each in which any column differs from the row before."""
    mask = np.zeros(len(columns[0]), bool)
    mask[:1] = True
    for column in columns:
        mask[1:] |= column[1:] != column[:-1]
    return mask


def bounds_of(firsts: Array) -> tuple[Array, Array]:
    """Return where each run starts and stops, from a mask of the runs' first rows."""
    edges = np.concatenate([firsts, [True]]).nonzero()[0]
    return edges[:-1], edges[1:]


def ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Expand ranges into two arrays: the index of each value's range, and the value."""
    lengths = stops - starts
    owners = np.arange(len(starts)).repeat(lengths)
    return owners, np.arange(len(owners)) + (stops - lengths.cumsum())[owners]


def first_best(values: Array, starts: Array) -> Array:
    """Return the first row with the greatest value in each run."""
    best = np.maximum.reduceat(values, starts).repeat(np.diff(starts, append=len(values)))
    rows = (values == best).nonzero()[0]
    return np.asarray(rows[rows.searchsorted(starts)])


def edges_of(boxes: Sequence[Sequence[float]]) -> Array:
    """Return four rows: the boxes' left, top, right and bottom edges."""
    return matrix(boxes).T


def boxes_of(edges: Array) -> list[Box]:
    return list(map(partial(tuple.__new__, Box), zip(*edges.tolist(), strict=True)))


def centres(edges: Array) -> Array:
    """Return each box's centre, as a box."""
    middle = (edges[:2] + edges[2:]) / 2
    return np.concatenate([middle, middle])


def unions(edges: Array, starts: Array) -> Array:
    """Return the box around each run of boxes."""
    return np.concatenate(
        [np.minimum.reduceat(edges[:2], starts, 1), np.maximum.reduceat(edges[2:], starts, 1)]
    )


def touching_pairs(first: Array, second: Array) -> tuple[Array, Array]:
    """Return the indexes into both sets of edges of the boxes that touch, ordered by the first.

    It is quickest if the boxes of `second` are all low, as glyphs and lines are.
    """
    found = [(np.empty(0, np.intp), np.empty(0, np.intp)), *touching_in_parts(first, second)]
    return np.concatenate([a for a, _ in found]), np.concatenate([b for _, b in found])


def touching_in_parts(first: Array, second: Array) -> Iterator[tuple[Array, Array]]:
    """Yield the pairs of `touching_pairs` in batches, for callers that may get millions."""
    if not (first.size and second.size):
        return
    order = second[1].argsort(kind="stable")
    tops = second[1, order]
    starts = np.maximum.accumulate(second[3, order]).searchsorted(first[1])
    stops = np.maximum(starts, tops.searchsorted(first[3], side="right"))
    for low, high in zip(*bounds_of(changes((stops - starts).cumsum() // _MOST_PAIRS)), strict=True):
        a, b = ranges(starts[low:high], stops[low:high])
        a, b = a + low, order[b]
        touch = (first[0, a] <= second[2, b]) & (second[0, b] <= first[2, a]) & (first[1, a] <= second[3, b])
        yield a[touch], b[touch]


def slices(starts: Array, stops: Array) -> Iterable[slice]:
    return map(slice, starts.tolist(), stops.tolist())
