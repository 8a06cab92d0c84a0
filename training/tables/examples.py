"""Turn generated documents into the graphs and answers that the networks learn from."""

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
from pagelift.records.items import TextLine
from pagelift.tables.grid.lattice import Lattice, finest_lattice
from pagelift.tables.grid.slot_graph import slot_graph
from pagelift.tables.phrases import phrases
from training.examples import UNKNOWN, save_examples
from training.tables.reading import MarkedPage, as_if_scanned, cell_number, read_pages, without_case

_SCANNED = 0.25  # of the pages
_CASELESS = 0.06  # of the pages
_MOST_MISPLACED = 0.1  # of the phrases beside a border, for the lattice to count as having it
_CUT_COST = 0.1  # of a phrase that a border cuts, against one on its wrong side


class TrueCell(NamedTuple):
    table: int
    row: int
    column: int
    rows: int
    columns: int
    is_head: bool


Example = tuple[str, Graph, Array]  # the network, its input and its answers


def examples_of(page: MarkedPage, cells: dict[int, TrueCell], random: Random) -> Iterator[Example]:
    page = as_if_scanned(page, random) if random.random() < _SCANNED else page
    page = without_case(page) if random.random() < _CASELESS else page
    found = sorted(
        phrases([line for line in page.lines if not line.rotation], page.rules.down),
        key=lambda line: line.box.cy,
    )
    if len(found) < 2:
        return
    truth = {phrase: cells.get(cell_number(phrase)) for phrase in found}
    tables: dict[int, dict[TextLine, TrueCell]] = defaultdict(dict)
    for phrase, cell in truth.items():
        if cell:
            tables[cell.table][phrase] = cell
    for number, own in tables.items():
        if len(own) < 3:
            continue
        rules = drawn_rules.within(page.rules, union(phrase.box for phrase in own).grow(next(iter(own)).size))
        yield from _grid(
            finest_lattice(list(own), rules), own, [cell for cell in cells.values() if cell.table == number]
        )


def _grid(lattice: Lattice, truth: dict[TextLine, TrueCell], cells: Sequence[TrueCell]) -> Iterator[Example]:
    own = [truth[phrase] for phrase in lattice.phrases.lines]
    rows, columns = _true_rows(lattice, own), _true_columns(lattice, own)
    if columns is None:
        return
    starts_row, keeps_border = np.diff(rows) > 0, np.diff(columns) > 0
    answers = np.broadcast_arrays(np.append(UNKNOWN, starts_row)[:, None], np.append(UNKNOWN, keeps_border))
    yield "borders", slot_graph(lattice), np.stack(answers, axis=-1).reshape(-1, 2)

    owners = np.full((max(c.row + c.rows for c in cells), max(c.column + c.columns for c in cells)), -1)
    for index, cell in enumerate(cells):
        owners[cell.row : cell.row + cell.rows, cell.column : cell.column + cell.columns] = index
    owners = owners[np.unique(rows)][:, np.unique(columns)]
    spans = np.full((*owners.shape, 3), UNKNOWN)
    spans[:, 1:, 0], spans[1:, :, 1] = owners[:, 1:] == owners[:, :-1], owners[1:] == owners[:-1]
    spans[..., 2] = np.array([cell.is_head for cell in cells])[owners]
    yield "spans", slot_graph(lattice.keeping(starts_row, keeps_border)), spans.reshape(-1, 3)


def _true_rows(lattice: Lattice, cells: Sequence[TrueCell]) -> Array:
    """A line that holds only the text of cells that span rows stays with the line above, if it can."""
    rows = [0]
    for line in range(lattice.shape[0]):
        own = [cells[index] for index in np.flatnonzero(lattice.lines == line)]
        plain = [cell.row for cell in own if cell.rows == 1]
        rows.append(max(rows[-1], mode(plain) if plain else max(cell.row for cell in own)))
    return np.array(rows[1:])


def _true_columns(lattice: Lattice, cells: Sequence[TrueCell]) -> Array | None:
    """The table's column for each of the lattice's. None if the lattice lacks a border."""
    x0, _, x1, _ = lattice.phrases.boxes.T[:, :, None]
    first, end = np.array([(cell.column, cell.column + cell.columns) for cell in cells]).T[:, :, None]
    columns = np.full(lattice.shape[1], first.min())
    for column in np.unique(first[first > first.min()]):
        left, right, middles = end <= column, first >= column, (x0 + x1) / 2
        if not left.any():
            continue
        misplaced = ((left & (middles > lattice.xs)) | (right & (middles < lattice.xs))).sum(axis=0)
        cut = ((left | right) & (x0 < lattice.xs) & (lattice.xs < x1)).sum(axis=0)
        if not len(lattice.xs) or misplaced.min() > _MOST_MISPLACED * min(left.sum(), right.sum()):
            return None
        columns[int((misplaced + _CUT_COST * cut).argmin()) + 1 :] = column
    return columns


def true_cells(document: Path) -> dict[int, TrueCell]:
    return {
        int(number): TrueCell(*cell)
        for number, cell in json.loads(document.with_suffix(".json").read_text()).items()
    }


def write_examples(document: Path) -> None:
    """NAME.NETWORK.npz for each network."""
    done = document.with_suffix(".done")
    if done.exists():
        return
    cells, random = true_cells(document), Random(document.stem)
    examples = [example for page in read_pages(document) for example in examples_of(page, cells, random)]
    for network in {name for name, _, _ in examples}:
        own = [(graph, answer) for name, graph, answer in examples if name == network]
        save_examples(document.with_suffix(f".{network}.npz"), own)
    done.touch()
