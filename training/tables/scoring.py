"""Score the product's grids on labelled tables, inside their right extents."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from pagelift.geometry.boxes import Box
from pagelift.tables.grid.cells import build_grid
from pagelift.tables.phrases import phrases
from training.tables.examples import MarkedTable

_Text = frozenset[Box]  # the words of a cell
_Place = tuple[int, int, int, int]  # its row and column, and how many of each it takes
_NEARLY_RIGHT = 0.9


class GridScore(NamedTuple):
    pairs: float  # the F1 score of the pairs of neighbouring cells with text
    has_right_head: bool


def score_of(table: MarkedTable, box: Box) -> GridScore:
    lines, rules = table.page
    grid = build_grid(sorted(phrases(lines, rules.down), key=lambda one: one.box.cy), rules, box)
    found, true = defaultdict[_Place, set[Box]](set), defaultdict[_Place, set[Box]](set)
    has_right_head = True
    for cell in grid.cells:
        for word in (word for line in cell.lines for word in line.words):
            own = table.cells[int(word.style.link or 0)]
            found[cell.row, cell.column, cell.row_span, cell.column_span].add(word.box)
            true[own.row, own.column, own.rows, own.columns].add(word.box)
            has_right_head &= own.is_head in (None, cell.row < grid.header_rows)
    ours, wanted = _neighbours(found), _neighbours(true)
    return GridScore(2 * len(ours & wanted) / (len(ours) + len(wanted)) if wanted else 1.0, has_right_head)


def _neighbours(cells: dict[_Place, set[Box]]) -> set[tuple[int, _Text, _Text]]:
    """Return each text with the next one to its right, and below it. A title alone in its row may span it or not."""
    bands = defaultdict[tuple[int, int], list[tuple[int, _Text]]](list)
    for (row, column, rows, _), words in cells.items():
        for at in range(row, row + rows):
            bands[0, at].append((column, frozenset(words)))
    for (row, column, _, columns), words in cells.items():
        is_title = len(bands[0, row]) == 1 and column == 0
        for at in range(column, column + (1 if is_title else columns)):
            bands[1, at].append((row, frozenset(words)))
    return {
        (axis, first, second)
        for (axis, _), band in bands.items()
        for (_, first), (_, second) in pairwise(sorted(band, key=lambda entry: entry[0]))
    }


def summary(scores: Sequence[GridScore]) -> str:
    right, nearly = (sum(score.pairs >= least for score in scores) for least in (1, _NEARLY_RIGHT))
    return (
        f"{len(scores)} tables: F1 {fmean(score.pairs for score in scores):.3f}, {right} wholly right, "
        f"{nearly} at {_NEARLY_RIGHT} or more, {sum(score.has_right_head for score in scores)} with the right head"
    )
