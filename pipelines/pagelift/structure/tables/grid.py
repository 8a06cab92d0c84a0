"""A table's cells: one network chooses the borders of the finest lattice, and another joins slots into spans."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from pagelift.core.arrays import Array
from pagelift.core.geometry import Box, components, runs, union
from pagelift.core.items import GridCell, Rules, TextLine
from pagelift.structure.tables.blanks import with_blank_bands
from pagelift.structure.tables.lattice import Lattice, finest_lattice
from pagelift.structure.tables.network import predict
from pagelift.structure.tables.phrases import is_number
from pagelift.structure.tables.slot_graph import slot_graph

Slot = tuple[int, int]
Places = dict[TextLine, Slot]  # another source's row and column for each phrase

_VOTE = 4.0  # log odds that another source adds to a border, or takes from it
_WALL_VOTE, _WALL_SHARE, _ON_RULE = 8.0, 0.6, 0.2  # the same for a rule; of the lines that it passes; ems
_FEWEST_WALLS, _ON_LINE = 3, 0.4  # the second in ems from the middle of a line
_SPACE_SLACK = 0.3  # ems from a border to a space in a phrase that crosses it
_INDENT, _DEEPEST = 0.4, 4  # ems between two levels of row labels, and the most levels


@dataclass
class Grid:
    cells: list[GridCell]
    rows: int
    columns: int
    header_rows: int

    @property
    def filled(self) -> float:
        return sum(bool(cell.lines) for cell in self.cells) / len(self.cells)


def build_grid(phrases: Sequence[TextLine], rules: Rules, box: Box, votes: Sequence[Places] = ()) -> Grid:
    """For a table that is upright."""
    stand_ins = {_levelled(phrase, box): phrase for phrase in phrases}
    lattice = finest_lattice(list(stand_ins), rules)
    originals = [stand_ins[phrase] for phrase in lattice.phrases.lines]
    odds = predict("borders", slot_graph(lattice)).reshape(*lattice.shape, 2)
    row_odds, column_odds = odds[1:, :, 0].mean(axis=1), odds[:, 1:, 1].mean(axis=0)
    column_odds += _WALL_VOTE * _walled(lattice)
    row_odds -= _WALL_VOTE * _within_a_ruled_cell(lattice)
    for places in votes:
        rows, columns = np.array([places.get(phrase, (-1, -1)) for phrase in originals]).T
        first, last = lattice.columns()
        row_odds += _VOTE * _agreement(lattice.lines, rows, lattice.shape[0])
        column_odds += _VOTE * _agreement(first, np.where(first == last, columns, -1), lattice.shape[1])
    lattice = lattice.keeping(row_odds > 0, column_odds > 0)
    odds = predict("spans", slot_graph(lattice)).reshape(*lattice.shape, 3)
    is_head = odds[..., 2].mean(axis=1) > 0
    header_rows = int(np.append(is_head[:-1], False).argmin())
    xs, ys = _borders(lattice, box)
    cells = _cells(_texts(lattice, originals, odds[..., 0] > 0), odds[..., 0] > 0, odds[..., 1] > 0, xs, ys)
    cells = with_blank_bands(cells, rules, box, lattice.phrases.em)
    _set_indents(cells, header_rows)
    return Grid(
        sorted(cells, key=lambda cell: (cell.row, cell.column)),
        max(cell.row + cell.row_span for cell in cells),
        max(cell.column + cell.column_span for cell in cells),
        header_rows,
    )


def _levelled(phrase: TextLine, table: Box) -> TextLine:
    """Turned text counts as one line: at its foot if it heads a column, and at its middle if it labels rows."""
    if not phrase.rotation:
        return phrase
    box = phrase.box
    is_head = box.y0 - table.y0 < box.x0 - table.x0
    foot = box.y1 if is_head else box.cy + phrase.size / 2
    return replace(phrase, box=box._replace(y0=foot - phrase.size, y1=foot))


def _walled(lattice: Lattice) -> Array:
    """For each border between columns, whether a rule draws it down most of the table with text on both sides."""
    rules, middles, (first, last) = lattice.down, lattice.middles, lattice.columns()
    drawn = ((rules[:, 1:2] < middles) & (middles < rules[:, 3:])).mean(axis=1) @ (
        np.abs(rules[:, :1] - lattice.xs) < _ON_RULE
    )
    has_text = np.isin(np.arange(lattice.shape[1]), first[first == last])
    return np.asarray((drawn > _WALL_SHARE) & has_text[:-1] & has_text[1:])


def _within_a_ruled_cell(lattice: Lattice) -> Array:
    """For each border between lines, whether it has no rule in a table that is ruled both ways, and parts no figures."""
    middles, boxes, (first, _) = lattice.middles, lattice.phrases.boxes, lattice.columns()
    width, height = np.ptp(boxes[:, [0, 2]]), np.ptp(boxes[:, [1, 3]])
    walls = lattice.down[lattice.down[:, 3] - lattice.down[:, 1] > _WALL_SHARE * height]
    rules = lattice.across[lattice.across[:, 2] - lattice.across[:, 0] > width / (2 * lattice.shape[1]), 1]
    bands = np.searchsorted(np.sort(rules), middles)
    if len(walls) < _FEWEST_WALLS or bands[0] == 0 or bands[-1] in (len(rules), bands[0]):
        return np.zeros(len(middles) - 1)
    is_figure = np.array([is_number(phrase.text) for phrase in lattice.phrases.lines]) & (first > 0)
    lines_with_figures = np.bincount(bands[np.unique(lattice.lines[is_figure])], minlength=len(rules) + 1)
    # A label that is centred on two rows stands on the rule between them.
    is_clear = np.abs(middles[:, None] - rules).min(axis=1) > _ON_LINE
    is_inner = (np.diff(bands) == 0) & is_clear[:-1] & is_clear[1:]
    return np.asarray(is_inner & (lines_with_figures[bands[1:]] < 2) & (bands[1:] > bands[0]))


def _agreement(own: Array, theirs: Array, count: int) -> Array:
    """For each border of ours: 1 if another source has it, -1 if not, and 0 if that is not known."""
    known = theirs >= 0
    places = np.array(
        [np.median(some) if len(some := theirs[known & (own == at)]) else np.nan for at in range(count)]
    )
    steps = np.diff(places)
    return np.where(np.isnan(steps), 0, np.where(steps >= 1, 1, -1))


def _texts(lattice: Lattice, phrases: Sequence[TextLine], joins_left: Array) -> dict[Slot, list[TextLine]]:
    """A phrase that crosses a border is cut there, if the border has a space and parts two cells."""
    edges = np.concatenate([[-np.inf], lattice.xs, [np.inf]]) * lattice.phrases.em
    texts: dict[Slot, list[TextLine]] = defaultdict(list)
    for phrase, row, first, last in zip(
        phrases, lattice.rows[lattice.lines].tolist(), *lattice.columns(), strict=True
    ):
        if first == last:
            texts[row, int(first)].append(phrase)
            continue
        for part in _cut(
            phrase, [edges[column] for column in range(first + 1, last + 1) if not joins_left[row, column]]
        ):
            column = (np.minimum(part.box.x1, edges[1:]) - np.maximum(part.box.x0, edges[:-1])).argmax()
            texts[row, int(column)].append(part)
    return dict(texts)


def _cut(phrase: TextLine, borders: Sequence[float]) -> list[TextLine]:
    slack, starts = _SPACE_SLACK * phrase.size, [0]
    for at, (before, word) in enumerate(pairwise(phrase.words), 1):
        if word.spaced and any(before.box.x1 - slack < x < word.box.x0 + slack for x in borders):
            starts.append(at)
    return [
        part
        for start, end in pairwise([*starts, len(phrase.words)])
        for part in phrase.keeping(phrase.words[start:end])
    ]


def _borders(lattice: Lattice, box: Box) -> tuple[list[float], list[float]]:
    """In points, with the outer ones. A border between rows lies on a rule where there is one."""
    middles, em, rules = lattice.middles, lattice.phrases.em, lattice.across
    ys = []
    for line in np.flatnonzero(np.diff(lattice.rows)):
        between = rules[(middles[line] < rules[:, 1]) & (rules[:, 1] < middles[line + 1])]
        longest = (
            between[(between[:, 2] - between[:, 0]).argmax(), 1]
            if len(between)
            else middles[line : line + 2].mean()
        )
        ys.append(float(longest * em))
    return [box.x0, *(lattice.xs * em).tolist(), box.x1], [box.y0, *ys, box.y1]


def _cells(
    texts: dict[Slot, list[TextLine]],
    joins_left: Array,
    joins_above: Array,
    xs: Sequence[float],
    ys: Sequence[float],
) -> list[GridCell]:
    rows, columns = joins_left.shape
    slots = [(row, column) for row in range(rows) for column in range(columns)]
    links = [(at, at - 1) for at in np.flatnonzero(joins_left).tolist() if at % columns]
    links += [(at, at - columns) for at in np.flatnonzero(joins_above).tolist() if at >= columns]
    cells = []
    for group in (part for joined in components(slots, links) for part in _rectangles(joined)):
        (top, left), (bottom, right) = group[0], group[-1]
        lines = [line for slot in group for line in texts.get(slot, ())]
        box = Box(xs[left], ys[top], xs[right + 1], ys[bottom + 1])
        cells.append(GridCell(top, left, bottom + 1 - top, right + 1 - left, box, lines))
    return cells


def _rectangles(slots: list[Slot]) -> Iterator[list[Slot]]:
    """The slots as one rectangle if they make one, and else as runs within each row."""
    extent = union(Box(column, row, column + 1, row + 1) for row, column in slots)
    if extent.area == len(slots):
        yield slots
        return
    for row in range(int(extent.y0), int(extent.y1)):
        yield from runs((slot for slot in slots if slot[0] == row), lambda slot: (slot[1], slot[1] + 1))


def _set_indents(cells: Sequence[GridCell], header_rows: int) -> None:
    """Labels that are centred or set flush right start anywhere, and have no levels."""
    labels = [cell for cell in cells if cell.column == 0 and cell.row >= header_rows and cell.lines]
    labels = [cell for cell in labels if cell.lines[0].box.x0 < cell.box.x0 + cell.box.width / 3]
    if len(labels) < 2:
        return
    em = labels[0].lines[0].size
    boxes = [union(line.box for line in cell.lines) for cell in labels]
    is_even = any(
        max(sides) - min(sides) < _INDENT * em
        for sides in ([box.cx for box in boxes], [box.x1 for box in boxes])
    )
    levels = runs(labels, lambda cell: (cell.lines[0].box.x0,) * 2, _INDENT * em)
    for depth, level in enumerate(levels if len(levels) <= _DEEPEST + 1 and not is_even else ()):
        for cell in level:
            cell.indent = depth
