"""Turn generated and real tables into the graphs and answers that the grid networks learn from."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mode
from typing import NamedTuple

import numpy as np

from pagelift.geometry import rules as drawn_rules
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import union
from pagelift.networks.running import Graph
from pagelift.records.items import TextLine, usual_size
from pagelift.tables.grid.lattice import Lattice, finest_lattice
from pagelift.tables.grid.slot_graph import slot_graph
from pagelift.tables.phrases import phrases
from training.examples import UNKNOWN
from training.tables.loading import (
    MarkedPage,
    as_if_scanned,
    cached_pages,
    cell_number,
    redrawn,
    without_case,
)

_SCANNED = 0.3  # of the tables
_REDRAWN = 0.3  # of the others
_STAGGERED = 0.12  # of the tables
_CASELESS = 0.06  # of the tables
_MOST_MISPLACED = 0.1  # of the pieces beside a border, for the lattice to count as having it
_CUT_COST = 0.1  # of a piece that a border cuts, against one on its wrong side


class TrueCell(NamedTuple):
    table: int
    row: int
    column: int
    rows: int
    columns: int
    is_head: bool | None  # None if only the table's borders are known


class MarkedTable(NamedTuple):
    page: MarkedPage  # its own lines and rules
    cells: dict[int, TrueCell]  # by the numbers with which its words are marked
    is_real: bool = False


Example = tuple[str, Graph, Array]  # the network, its input and its answers


def true_cells(document: Path) -> dict[int, TrueCell]:
    return {
        int(number): TrueCell(*cell)
        for number, cell in json.loads(document.with_suffix(".json").read_text()).items()
    }


def generated_tables(document: Path) -> Iterator[MarkedTable]:
    cells, by_table = true_cells(document), defaultdict[int, dict[int, TrueCell]](dict)
    for number, cell in cells.items():
        by_table[cell.table][number] = cell
    for page in cached_pages(document):
        lines = defaultdict[int, list[TextLine]](list)
        for line in page.lines:
            if not line.rotation and (number := cell_number(line)) in cells:
                lines[cells[number].table].append(line)
        for table, own in lines.items():
            rules = drawn_rules.within(page.rules, union(line.box for line in own).grow(usual_size(own)))
            yield MarkedTable(MarkedPage(own, rules), by_table[table])


def augmented(table: MarkedTable, random: Random) -> MarkedTable:
    page = _staggered(table, random) if random.random() < _STAGGERED else table.page
    if random.random() < _SCANNED:
        page = as_if_scanned(page, random)
    elif random.random() < _REDRAWN:
        page = redrawn(page, random)
    return table._replace(page=without_case(page) if random.random() < _CASELESS else page)


def _staggered(table: MarkedTable, random: Random) -> MarkedPage:
    """With the cells of a row on different baselines, as a typist or a small picture leaves them."""
    spread, em = random.uniform(0.05, 0.25), usual_size(table.page.lines)
    columns = {cell.column: random.gauss(0, spread) for cell in table.cells.values()}
    drops = {
        number: columns[cell.column] + random.gauss(0, spread / 3) for number, cell in table.cells.items()
    }
    lines = [line.shifted(0, em * drops[cell_number(line)]) for line in table.page.lines]
    return table.page._replace(lines=lines)


def examples_of(table: MarkedTable) -> Iterator[Example]:
    found = [
        one for one in phrases(table.page.lines, table.page.rules.down) if cell_number(one) in table.cells
    ]
    if len(found) < 3:
        return
    lattice = finest_lattice(found, table.page.rules)
    own = [
        table.cells.get(cell_number(piece)) or table.cells[cell_number(lattice.phrases[source])]
        for piece, source in zip(lattice.pieces.lines, lattice.sources, strict=True)
    ]
    rows, columns = _true_rows(lattice, own), _true_columns(lattice, own)
    starts_row, keeps_border = np.diff(rows) > 0, np.diff(columns) > 0
    answers = np.broadcast_arrays(np.append(UNKNOWN, starts_row)[:, None], np.append(UNKNOWN, keeps_border))
    yield "borders", slot_graph(lattice), np.stack(answers, axis=-1).reshape(-1, 2)
    if own[0].is_head is None:
        return
    spans = _true_spans(table, set(own), np.unique(rows), np.unique(columns))
    yield "spans", slot_graph(lattice.keeping(starts_row, keeps_border)), spans.reshape(-1, 3)


def _true_spans(table: MarkedTable, filled: set[TrueCell], rows: Array, columns: Array) -> Array:
    """Return for each slot whether it joins the one on its left, whether the one above, and whether it is a head."""
    cells = list(table.cells.values())
    owners = np.full((max(c.row + c.rows for c in cells), max(c.column + c.columns for c in cells)), -1)
    for index, cell in enumerate(cells):
        owners[cell.row : cell.row + cell.rows, cell.column : cell.column + cell.columns] = index
    owners = owners[rows][:, columns]
    spans = np.full((*owners.shape, 3), UNKNOWN)
    spans[:, 1:, 0], spans[1:, :, 1] = owners[:, 1:] == owners[:, :-1], owners[1:] == owners[:-1]
    spans[..., 2] = np.array([cell.is_head for cell in cells])[owners]
    if table.is_real:  # labellers do not correct spans among empty cells
        is_empty = np.array([cell not in filled for cell in cells])[owners]
        spans[..., :2][is_empty[..., None] & (spans[..., :2] == 1)] = UNKNOWN
    return spans


def _true_rows(lattice: Lattice, cells: Sequence[TrueCell]) -> Array:
    """A line that holds only the text of cells that span rows stays with the line above, if it can."""
    rows = [0]
    for line in range(lattice.shape[0]):
        own = [cells[index] for index in np.flatnonzero(lattice.lines == line)]
        plain = [cell.row for cell in own if cell.rows == 1]
        rows.append(max(rows[-1], mode(plain) if plain else max(cell.row for cell in own)))
    return np.array(rows[1:])


def _true_columns(lattice: Lattice, cells: Sequence[TrueCell]) -> Array:
    """Return the table's column for each of the lattice's. Where the lattice lacks a border, two columns are one."""
    x0, _, x1, _ = lattice.boxes.T[:, :, None]
    first, end = np.array([(cell.column, cell.column + cell.columns) for cell in cells]).T[:, :, None]
    columns = np.full(lattice.shape[1], first.min())
    for column in np.unique(first[first > first.min()]) if len(lattice.xs) else ():
        left, right, middles = end <= column, first >= column, (x0 + x1) / 2
        misplaced = ((left & (middles > lattice.xs)) | (right & (middles < lattice.xs))).sum(axis=0)
        cut = ((left | right) & (x0 < lattice.xs) & (lattice.xs < x1)).sum(axis=0)
        if left.any() and misplaced.min() <= _MOST_MISPLACED * min(left.sum(), right.sum()):
            columns[int((misplaced + _CUT_COST * cut).argmin()) + 1 :] = column
    return columns
