"""A table's grid in the terms that a labeller sees: numbered lines and lettered columns."""

from __future__ import annotations

from bisect import bisect
from dataclasses import dataclass
from itertools import groupby, pairwise
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.tables.find import FoundTable
from pagelift.tables.grid.cells import rectangles
from pagelift.tables.grid.lattice import in_lines
from pagelift.tables.ruling import SlotSpan
from training.real.sources import Source
from training.tables.truth import RealTable

LETTERS = [*ascii_uppercase, *(f"A{letter}" for letter in ascii_uppercase)]
_DEEP = 0.6  # ems by which a word must pass a border on both sides, for its cell to span that border


class DraftWord(NamedTuple):
    text: str
    box: Box
    phrase: int


@dataclass
class Draft:
    """The arrays have a row for each line, and a column for each of the table's."""

    source: Source
    number: int
    box: Box
    lines: list[list[DraftWord]]
    xs: list[float]
    starts_row: Array
    joins_left: Array
    joins_above: Array  # it counts only on a line that starts a row
    header_lines: int

    @classmethod
    def of(cls, source: Source, number: int, table: FoundTable) -> Draft:
        phrases, numbers = in_lines(table.phrases)
        lines = [
            [DraftWord(word.text, word.box, at) for at in own for word in phrases[at].words]
            for _, own in groupby(range(len(phrases)), lambda at: numbers[at])
        ]
        cells = table.grid.cells
        xs = sorted({cell.column: cell.box.x0 for cell in cells if cell.column}.values())
        ys = sorted({cell.row: cell.box.y0 for cell in cells if cell.row}.values())
        owners = np.full((len(ys) + 1, len(xs) + 1), -1)
        for index, cell in enumerate(cells):
            inner = cell.box.grow(-0.01)
            owners[
                bisect(ys, inner.y0) : bisect(ys, inner.y1) + 1,
                bisect(xs, inner.x0) : bisect(xs, inner.x1) + 1,
            ] = index
        rows = np.searchsorted(ys, [middle_of(line) for line in lines])
        owners = owners[rows]
        left, above = (np.roll(owners, 1, axis) == owners for axis in (1, 0))
        left[:, 0] = above[0] = False
        starts_row = np.diff(rows, prepend=-1) > 0
        header_lines = int((rows < table.grid.header_rows).sum())
        return cls(source, number, table.box, lines, xs, starts_row, left, above, header_lines)

    def crossed(self, line: int, parts: list[Box]) -> Array:
        """Return for each column whether one of these parts of a line runs into it from the left."""
        reach = _DEEP * self.lines[line][0].box.height
        return np.array(
            [False, *(any(box.x0 + reach < x < box.x1 - reach for box in parts) for x in self.xs)]
        )

    def phrase_boxes(self, line: int) -> list[Box]:
        phrases = groupby(self.lines[line], lambda word: word.phrase)
        return [union(word.box for word in words) for _, words in phrases]

    def table(self) -> RealTable:
        starts = np.flatnonzero(self.starts_row)
        middles = list(pairwise(map(middle_of, self.lines)))
        ys = [sum(middles[line - 1]) / 2 for line in starts[1:]]
        joins_left = np.logical_and.reduceat(self.joins_left, starts)
        spans = [
            SlotSpan(*slots[0], slots[-1][0] + 1, slots[-1][1] + 1)
            for slots in rectangles(joins_left, self.joins_above[starts])
            if len(slots) > 1
        ]
        header_rows = int((starts < self.header_lines).sum())
        return RealTable(self.source, self.number, self.box, self.xs, ys, spans, header_rows)


def middle_of(line: list[DraftWord]) -> float:
    return float(np.median([word.box.cy for word in line]))
