"""A table's cells: the borders are chosen from its finest lattice, and a network joins slots into spans."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, runs, union
from pagelift.geometry.rules import Rules
from pagelift.networks.running import predict
from pagelift.records.items import GridCell, TextLine
from pagelift.tables.grid.blanks import with_blank_bands
from pagelift.tables.grid.borders import choose_borders, has_upright_rules
from pagelift.tables.grid.lattice import Lattice, finest_lattice
from pagelift.tables.grid.nested import nested_cells
from pagelift.tables.grid.ruled import ruled_cells
from pagelift.tables.grid.slot_graph import slot_graph
from pagelift.tables.ruling import joined_slots

Slot = tuple[int, int]
Places = dict[TextLine, Slot]  # another source's row and column for each phrase

_PROSE_WIDTH = 16  # ems of a long phrase
_DEEP = 1.5  # ems by which it passes a border
_UPRIGHT_RULE_SHARE = 0.6  # of the rows
_OPEN_VOTE = 8.0  # log odds
_SPACE_SLACK = 0.3  # ems from a border to a space in a phrase that crosses it
_INDENT = 0.4  # ems between two levels of row labels
_DEEPEST = 4  # levels


@dataclass
class Grid:
    cells: list[GridCell]
    rows: int
    columns: int
    header_rows: int
    score: float  # the chance that its rows and columns are right


def build_grid(phrases: Sequence[TextLine], rules: Rules, box: Box, votes: Sequence[Places] = ()) -> Grid:
    """Find the cells of an upright table."""
    stand_ins = {_levelled(phrase, phrases, box): phrase for phrase in phrases}
    lattice = finest_lattice(list(stand_ins), rules)
    originals = [stand_ins[phrase] for phrase in lattice.phrases.lines]
    lattice, score = choose_borders(
        lattice, [np.array([places.get(phrase, (-1, -1)) for phrase in originals]) for places in votes]
    )
    odds = predict("spans", slot_graph(lattice)).reshape(*lattice.shape, 3)
    beside_others = _behind_a_upright_rule(lattice)
    # Where an upright rule that runs down most of a ruled table is left out, the cell goes on.
    is_open = has_upright_rules(lattice) & (beside_others.mean(axis=0) > _UPRIGHT_RULE_SHARE)
    joins_left = ((odds[..., 0] + _OPEN_VOTE * is_open > 0) & ~beside_others) | _crossed_by_prose(lattice)
    is_head = odds[..., 2].mean(axis=1) > 0
    header_rows = int(np.append(is_head[:-1], False).argmin())
    xs, ys = _borders(lattice, box)
    cells = _cells(_texts(lattice, originals, joins_left), joins_left, odds[..., 1] > 0, xs, ys)
    em = lattice.phrases.em
    if ruled := nested_cells(phrases, rules, box, em) or ruled_cells(cells, rules, box, em):
        score = 1.0
        cells, header_rows = ruled, _head_among(ruled, [cell for cell in cells if cell.row < header_rows])
    cells = with_blank_bands(cells, rules, box, em)
    _set_indents(cells, header_rows)
    return Grid(
        sorted(cells, key=lambda cell: (cell.row, cell.column)),
        max(cell.row + cell.row_span for cell in cells),
        max(cell.column + cell.column_span for cell in cells),
        header_rows,
        score,
    )


def _head_among(cells: Sequence[GridCell], head: Sequence[GridCell]) -> int:
    """The number of rows that hold the text of another grid's head."""
    lines = {line for cell in head for line in cell.lines}
    rows = max((cell.row + 1 for cell in cells if not lines.isdisjoint(cell.lines)), default=0)
    return min(rows, max(cell.row for cell in cells))


def _levelled(phrase: TextLine, phrases: Sequence[TextLine], table: Box) -> TextLine:
    """Turned text counts as one line: as a head, the last level line beside it, and as a label, its middle."""
    if not phrase.rotation:
        return phrase
    box = phrase.box
    top = (
        min(other.box.y0 for other in phrases if other.rotation and other.box.y_overlap(box) > 0)
        - phrase.size
    )
    beside = (other.box.y1 for other in phrases if not other.rotation and top < other.box.cy < box.y1)
    is_head = box.y0 - table.y0 < box.x0 - table.x0
    foot = max(beside, default=box.y1) if is_head else box.cy + phrase.size / 2
    return replace(phrase, box=box._replace(y0=foot - phrase.size, y1=foot))


def _behind_a_upright_rule(lattice: Lattice) -> Array:
    """The slots that have a rule on their left, beside every line of their row."""
    rules, middles = lattice.down, lattice.middles[:, None]
    is_drawn = ((rules[:, 1] < middles) & (middles < rules[:, 3])) @ (
        np.abs(rules[:, :1] - lattice.xs) < _SPACE_SLACK
    )
    by_row = np.logical_and.reduceat(is_drawn, np.searchsorted(lattice.rows, np.arange(lattice.shape[0])))
    return np.pad(by_row, ((0, 0), (1, 0)))


def _crossed_by_prose(lattice: Lattice) -> Array:
    """The slots that a long phrase, or one alone in its row, runs into from the left. To cut one would scramble it."""
    crossed, widths = np.zeros(lattice.shape, bool), np.diff(lattice.phrases.boxes[:, [0, 2]])[:, 0]
    rows = lattice.rows[lattice.lines]
    is_whole = (widths > _PROSE_WIDTH) | (np.bincount(rows)[rows] == 1)
    x0, _, x1, _ = lattice.phrases.boxes[is_whole].T[:, :, None]
    phrases, borders = np.nonzero((x0 + _DEEP < lattice.xs) & (lattice.xs < x1 - _DEEP))
    crossed[rows[is_whole][phrases], borders + 1] = True
    return crossed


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
    cells = []
    for group in (part for joined in joined_slots(joins_left, joins_above) for part in _rectangles(joined)):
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
    if is_even or len(levels) > _DEEPEST + 1:
        return
    for depth, level in enumerate(levels):
        for cell in level:
            cell.indent = depth
