"""A table's cells from its rules and the alignment of its text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pagelift.core import rules as ruling
from pagelift.core.geometry import Box, components, union
from pagelift.core.items import GridCell, Rules, TextLine, usual_size
from pagelift.core.rows import into_rows, usual_rotation
from pagelift.structure.tables.borders import index_of, ruled_borders, with_gutters
from pagelift.structure.tables.phrases import is_number, phrases
from pagelift.structure.tables.records import columns_of, row_borders

Slot = tuple[int, int]

_SHORTEST_WALL, _NARROWEST_COLUMN, _LOWEST_ROW = 0.8, 2, 1.2  # ems
# The share of a border that must be drawn: in one row, down the table, across the table, and under one cell.
_DRAWN_IN_ROW, _DRAWN_DOWN, _DRAWN_ACROSS, _DRAWN_UNDER = 0.5, 0.3, 0.15, 0.4


@dataclass
class Grid:
    cells: list[GridCell]
    rows: int
    columns: int
    ruled_rows: int  # how many of them rules alone would give
    ruled_columns: int

    @property
    def filled(self) -> float:
        return sum(bool(cell.lines) for cell in self.cells) / len(self.cells)


def build_grid(lines: Sequence[TextLine], rules: Rules, box: Box) -> Grid | None:
    """None if there is no text to place. A table that is turned on its page is worked on upright."""
    rotation = usual_rotation(lines)
    rules = ruling.rotated_back(ruling.within(rules, box.grow(2)), rotation)
    if rotation:
        lines = [_rotated_back(line, rotation) for line in lines]
    pieces = phrases([line for line in lines if not line.rotation], rules.down) + [
        line for line in lines if line.rotation
    ]
    if not any(not piece.rotation for piece in pieces):
        return None
    grid = _Builder(pieces, rules, box.rotated_back(rotation)).build()
    for cell in grid.cells:
        cell.box = cell.box.rotated_back(-rotation)
    return grid


def _rotated_back(line: TextLine, rotation: int) -> TextLine:
    words = [word._replace(box=word.box.rotated_back(rotation)) for word in line.words]
    return replace(
        line, words=words, box=line.box.rotated_back(rotation), rotation=(line.rotation - rotation) % 360
    )


class _Builder:
    def __init__(self, pieces: list[TextLine], rules: Rules, box: Box) -> None:
        self.em = em = usual_size(pieces)
        level = [piece for piece in pieces if not piece.rotation]
        across = [(r.y0, r.x0, r.x1) for r in rules.across if r.width > em and not _underlines(r, level)]
        down = [(r.x0, r.y0, r.y1) for r in rules.down if r.height > _SHORTEST_WALL * em]
        self.ruled_x = ruled_borders(down, [p.box.cx for p in pieces], box.x0, box.x1, _NARROWEST_COLUMN * em)
        self.ruled_y = ruled_borders(across, [p.box.cy for p in pieces], box.y0, box.y1, _LOWEST_ROW * em)
        self.xs = with_gutters(self.ruled_x, into_rows(level), em)
        self.ys, self.header = row_borders(self.ruled_y, self.xs, level, em)
        self.text: dict[Slot, list[TextLine]] = defaultdict(list)
        for piece in pieces:
            self.text[index_of(piece.box.cy, self.ys), index_of(piece.box.cx, self.xs)].append(piece)
        self.text = dict(self.text)

    def build(self) -> Grid:
        rows, columns = len(self.ys) - 1, len(self.xs) - 1
        slots = [(row, column) for row in range(rows) for column in range(columns)]
        sideways = [link for row in range(rows) for link in self._joined_in_row(row)]
        links = sideways + list(self._joined_in_columns(set(sideways)))
        pairs = [(a[0] * columns + a[1], b[0] * columns + b[1]) for a, b in links]
        cells = [cell for group in components(slots, pairs) for cell in self._cells(group)]
        cells.sort(key=lambda cell: (cell.row, cell.column))
        return Grid(cells, rows, columns, len(self.ruled_y) - 1, len(self.ruled_x) - 1)

    def _cells(self, group: list[Slot]) -> Iterator[GridCell]:
        """One cell if the slots make a rectangle with text in it; else smaller ones."""
        top, left = min(row for row, _ in group), min(column for _, column in group)
        bottom, right = max(row for row, _ in group) + 1, max(column for _, column in group) + 1
        lines = [line for slot in group for line in self.text.get(slot, [])]
        if len(group) == 1 or (lines and len(group) == (bottom - top) * (right - left)):
            box = Box(self.xs[left].at, self.ys[top].at, self.xs[right].at, self.ys[bottom].at)
            yield GridCell(top, left, bottom - top, right - left, box, lines)
            return
        by_row = [[slot for slot in group if slot[0] == row] for row in range(top, bottom)]
        for part in by_row if bottom - top > 1 else [[slot] for slot in group]:
            yield from self._cells(part)

    def _joined_in_row(self, row: int) -> Iterator[tuple[Slot, Slot]]:
        xs, top, bottom = self.xs, self.ys[row].at, self.ys[row + 1].at
        filled = {column for column in range(len(xs) - 1) if (row, column) in self.text}
        drawn = {index for index, border in enumerate(xs) if border.share_drawn(top, bottom) > _DRAWN_IN_ROW}
        walls = {
            i
            for i, border in enumerate(xs)
            if border.share_drawn(self.ys[0].at, self.ys[-1].at) > _DRAWN_DOWN
        }
        taken = set(filled)
        for column in sorted(filled):
            box = union(line.box for line in self.text[row, column])
            first, last = columns_of(box, xs, self.em)
            # The columns that this text could have to itself.
            low = high = column
            while low > 0 and low not in drawn and low - 1 not in taken:
                low -= 1
            while high + 2 < len(xs) and high + 1 not in drawn and high + 1 not in taken:
                high += 1
            first, last = max(first, low), min(last, high)
            enclosed = all(edge in drawn or edge in (0, len(xs) - 1) for edge in (low, high + 1))
            if enclosed and all(edge in walls for edge in range(low + 1, high + 1)):
                first, last = low, high
            elif row < self.header - 1 or (row == 0 and last > first):
                first, last = self._header_span(
                    row, box, range(max(low, min(first, 1)), first + 1), range(last, high + 1)
                )
            taken.update(range(first, last + 1))
            yield from (((row, c), (row, c + 1)) for c in range(first, last))

    def _header_span(self, row: int, box: Box, firsts: range, lasts: range) -> tuple[int, int]:
        """A heading covers the columns that its own rule does, or else those that it is centred over."""
        extents = [self._extent(column, row) for column in range(len(self.xs) - 1)]
        for start, end in self.ys[row + 1].drawn:
            under = [c for c in range(firsts[0], lasts[-1] + 1) if start <= sum(extents[c]) / 2 <= end]
            own = start <= box.cx <= end and not any(
                start <= line.box.cx <= end and not box.holds_centre_of(line.box)
                for (r, _), lines in self.text.items() if r == row for line in lines
            )  # fmt: skip
            if own and under and under[0] <= firsts[-1] and under[-1] >= lasts[0]:
                return under[0], under[-1]
        choices = ((first, last) for first in firsts for last in lasts)
        return min(choices, key=lambda span: abs((extents[span[0]][0] + extents[span[1]][1]) / 2 - box.cx))

    def _extent(self, column: int, below: int) -> tuple[float, float]:
        low, high = self.xs[column].at, self.xs[column + 1].at
        lines = (line for row in range(below + 1, len(self.ys)) for line in self.text.get((row, column), []))
        boxes = [line.box for line in lines if low <= line.box.x0 and line.box.x1 <= high]
        return (union(boxes).x0, union(boxes).x1) if boxes else (low, high)

    def _joined_in_columns(self, sideways: set[tuple[Slot, Slot]]) -> Iterator[tuple[Slot, Slot]]:
        xs = self.xs
        spanned = {slot for link in sideways for slot in link}
        for row, border in enumerate(self.ys[1:-1], 1):
            in_header = row < self.header
            # A rule that stops short shows a span, unless it is a stray one in a table with few rules.
            if not in_header and (
                border.share_drawn(xs[0].at, xs[-1].at) < _DRAWN_ACROSS or len(self.ruled_x) < 3
            ):
                continue
            for column in range(len(xs) - 1):
                above, below = (row - 1, column), (row, column)
                if border.share_drawn(xs[column].at, xs[column + 1].at) > _DRAWN_UNDER:
                    continue
                if (above in spanned) != (below in spanned):
                    continue
                both = [self.text[slot] for slot in (above, below) if slot in self.text]
                if in_header or len(both) < 2 or not any(is_number(lines[0].text) for lines in both):
                    yield above, below


def _underlines(rule: Box, pieces: Sequence[TextLine]) -> bool:
    return any(
        p.box.cy < rule.y0 < p.box.y1 + 0.05 * p.size and p.box.x0 - 2 < rule.x0 and rule.x1 < p.box.x1 + 4
        for p in pieces
    )
