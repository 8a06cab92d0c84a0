"""Build a table's cells: choose borders from its finest lattice, then merge slots into spans with a network."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, runs, union
from pagelift.geometry.rules import Rules
from pagelift.networks.running import predict
from pagelift.records.items import BorderDoubts, GridCell, TextLine
from pagelift.records.text.patterns import is_number
from pagelift.tables.grid.blanks import with_blank_bands
from pagelift.tables.grid.borders import choose_borders
from pagelift.tables.grid.lattice import Lattice, finest_lattice
from pagelift.tables.grid.nested import nested_cells
from pagelift.tables.grid.ruled import ruled_cells
from pagelift.tables.grid.slot_graph import slot_graph
from pagelift.tables.phrases import cuts_at_borders
from pagelift.tables.ruling import joined_slots
from pagelift.tables.signs import is_unit

Slot = tuple[int, int]
Places = Callable[[Box], Slot]  # another source's row and column for a text's box, or -1 for each

_INDENT = 0.4  # ems between two levels of row labels
_DEEPEST = 4  # levels


@dataclass
class Grid:
    cells: list[GridCell]
    rows: int
    columns: int
    header_rows: int
    score: float  # the chance that its rows and columns are right
    doubts: BorderDoubts


def build_grid(phrases: Sequence[TextLine], rules: Rules, box: Box, votes: Sequence[Places] = ()) -> Grid:
    """Find the cells of an upright table."""
    stand_ins = {_levelled(phrase, phrases, box): phrase for phrase in phrases}
    lattice = finest_lattice(list(stand_ins), rules)
    pieces = [stand_ins.get(piece, piece).box for piece in lattice.pieces.lines]
    lattice, score, doubts = choose_borders(
        lattice, [np.array(list(map(places, pieces))) for places in votes]
    )
    originals = [stand_ins[phrase] for phrase in lattice.phrases]
    odds = predict("spans", slot_graph(lattice)).reshape(*lattice.shape, 3)
    joins_left = odds[..., 0] > 0
    is_head = odds[..., 2].mean(axis=1) > 0
    header_rows = int(np.append(is_head[:-1], False).argmin())
    xs, ys = _borders(lattice, box)
    cells = _cells(_texts(lattice, originals, joins_left), joins_left, odds[..., 1] > 0, xs, ys)
    em = lattice.em
    if ruled := nested_cells(phrases, rules, box, em) or ruled_cells(cells, rules, box, em):
        score = 1.0
        cells, header_rows = ruled, _head_among(ruled, [cell for cell in cells if cell.row < header_rows])
    cells = with_blank_bands(cells, rules, box, em)
    header_rows += _is_a_row_of_units(cells, header_rows)
    _set_indents(cells, header_rows)
    return Grid(
        sorted(cells, key=lambda cell: (cell.row, cell.column)),
        max(cell.row + cell.row_span for cell in cells),
        max(cell.column + cell.column_span for cell in cells),
        header_rows,
        score,
        doubts,
    )


def _head_among(cells: Sequence[GridCell], head: Sequence[GridCell]) -> int:
    """Return how many of the first rows of `cells` hold the text of `head`, the header of another grid."""
    lines = {line for cell in head for line in cell.lines}
    rows = max((cell.row + 1 for cell in cells if not lines.isdisjoint(cell.lines)), default=0)
    return min(rows, max(cell.row for cell in cells))


def _is_a_row_of_units(cells: Sequence[GridCell], row: int) -> bool:
    """Return whether this row holds only the units of the columns below it, and so belongs to the head."""
    own = [cell for cell in cells if cell.row == row and cell.lines]
    return (
        bool(own)
        and all(cell.column and is_unit(" ".join(line.text for line in cell.lines)) for cell in own)
        # A form has rows of signs too, but no amounts below them.
        and any(
            is_number(line.text)
            for cell in cells
            if cell.row > row and cell.column == own[-1].column
            for line in cell.lines
        )
        and not any(cell.row <= row < cell.row + cell.row_span - 1 for cell in cells)
    )


def _levelled(phrase: TextLine, phrases: Sequence[TextLine], table: Box) -> TextLine:
    """Replace a rotated phrase's box with one that is one line high, so that it falls into one row.

    A column header is placed at the last horizontal line beside it, and a row label at its own middle.
    """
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


def _texts(lattice: Lattice, phrases: Sequence[TextLine], joins_left: Array) -> dict[Slot, list[TextLine]]:
    """Assign the phrases to slots. A phrase is split where a border between two cells runs through a space."""
    edges = np.concatenate([[-np.inf], lattice.xs, [np.inf]]) * lattice.em
    texts: dict[Slot, list[TextLine]] = defaultdict(list)
    firsts, lasts = lattice.columns
    starts = np.searchsorted(lattice.sources, np.arange(len(phrases) + 1))
    rows = lattice.rows[lattice.phrase_lines].tolist()
    for phrase, row, first, last in zip(
        phrases, rows, firsts[starts[:-1]].tolist(), lasts[starts[1:] - 1].tolist(), strict=True
    ):
        if first >= last:
            texts[row, first].append(phrase)
            continue
        borders = [edges[column] for column in range(first + 1, last + 1) if not joins_left[row, column]]
        for part in phrase.cut_before(cuts_at_borders(phrase, borders)):
            column = (np.minimum(part.box.x1, edges[1:]) - np.maximum(part.box.x0, edges[:-1])).argmax()
            texts[row, int(column)].append(part)
    return dict(texts)


def _borders(lattice: Lattice, box: Box) -> tuple[list[float], list[float]]:
    """Return the x and y of all borders in points, outer ones included. Row borders snap to a rule if any."""
    middles, em, rules = lattice.middles, lattice.em, lattice.across
    lines = np.flatnonzero(np.diff(lattice.rows))
    above, below = middles[lines], middles[lines + 1]
    ys = (above + below) / 2
    if len(rules):
        is_between = (above[:, None] < rules[:, 1]) & (rules[:, 1] < below[:, None])
        longest = np.where(is_between, rules[:, 2] - rules[:, 0], -np.inf).argmax(axis=1)
        ys = np.where(is_between.any(axis=1), rules[longest, 1], ys)
    return [box.x0, *(lattice.xs * em).tolist(), box.x1], [box.y0, *(ys * em).tolist(), box.y1]


def _cells(
    texts: dict[Slot, list[TextLine]],
    joins_left: Array,
    joins_above: Array,
    xs: Sequence[float],
    ys: Sequence[float],
) -> list[GridCell]:
    cells = []
    for group in rectangles(joins_left, joins_above):
        (top, left), (bottom, right) = group[0], group[-1]
        lines = [line for slot in group for line in texts.get(slot, ())]
        box = Box(xs[left], ys[top], xs[right + 1], ys[bottom + 1])
        cells.append(GridCell(top, left, bottom + 1 - top, right + 1 - left, box, lines))
    return cells


def rectangles(joins_left: Array, joins_above: Array) -> Iterator[list[Slot]]:
    """Yield each cell's slots. Joined slots that make no rectangle are divided into runs within each row."""
    for slots in joined_slots(joins_left, joins_above):
        rows, columns = zip(*slots, strict=True)
        if (rows[-1] + 1 - rows[0]) * (max(columns) + 1 - min(columns)) == len(slots):
            yield slots
            continue
        for row in range(rows[0], rows[-1] + 1):
            yield from runs((slot for slot in slots if slot[0] == row), lambda slot: (slot[1], slot[1] + 1))


def _set_indents(cells: Sequence[GridCell], header_rows: int) -> None:
    """Set the indent level of each row label. Centred or right-aligned labels get none."""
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
