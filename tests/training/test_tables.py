"""A labeller's corrections, and a PDF's tags, become the grids that the networks learn from."""

from random import Random

import numpy as np
import pytest

from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.records.items import Candidate
from pagelift.tables.find import find_tables
from pagelift.tables.ruling import SlotSpan
from tests.helpers import line
from training.real.sources import Source
from training.table_pages.business import business_table
from training.tables.corrections import corrected
from training.tables.drafts import Draft
from training.tables.examples import examples_of
from training.tables.loading import MarkedPage
from training.tables.real import marked, split_by_maker
from training.tables.scoring import score_of
from training.tables.sheets import listing
from training.tables.tagged import grid_of
from training.tables.truth import real_tables, write_round

ROWS = [["Boat", "Seats", "Crew"], ["Old Gull", "40", "3"], ["New Tern", "120", "5"], ["Big Auk", "300", "9"]]
LINES = [line(text, 50 + 120 * c, 100 + 16 * r) for r, row in enumerate(ROWS) for c, text in enumerate(row)]


@pytest.fixture(scope="module")
def draft():
    (found,) = find_tables(LINES, Rules(), [Candidate("table", union(one.box for one in LINES), LINES)])
    return Draft.of(Source("a/b", "0", "c.pdf"), 1, found)


@pytest.mark.parametrize(
    ("corrections", "expected"),
    [
        ("ok", "2 A:Old Gull | B:40 | C:3"),
        ("merge B-C", "2 A:Old Gull | B:40 3"),
        ("cut 2: Old | Gull", "2 A:Old | B:Gull | C:40 | D:3"),
        ("span B2-C2\ncut 2: Old | Gull", "2 A:Old | B:Gull | C-D:40 3"),
        ("join 2-3", "3+ A:New Tern | B:120 | C:5"),
        ("span A2-A4", "span A2-A4"),
        ("keep 2-4\nhead 2", "1 A:Old Gull | B:40 | C:3"),
    ],
)
def test_a_correction(draft, corrections, expected):
    assert expected in listing(corrected(draft, corrections)).splitlines()


@pytest.mark.parametrize(
    "correction", ["join 3-9", "merge 2-3", "cut 2: Ol | d", "cut 2: Red | Gull", "swap 1"]
)
def test_a_correction_that_does_not_fit_is_named(draft, correction):
    with pytest.raises(ValueError, match=correction.split()[0]):
        corrected(draft, correction)


def test_a_stored_grid_has_no_text_and_gives_the_answers_and_the_score(draft, tmp_path):
    write_round(file := tmp_path / "a.jsonl", [corrected(draft, "join 3-4\nhead 1").table()])
    assert "Gull" not in file.read_text()
    (table,) = real_tables([file])
    example = marked(table, MarkedPage(LINES, Rules()))
    (_, _, borders), (_, _, spans) = examples_of(example)
    assert borders.reshape(4, -1, 2)[1:, 0, 0].tolist() == [1, 1, 0]
    assert spans.reshape(3, 3, 3)[:, 0, 2].tolist() == [1, 0, 0]
    assert score_of(example, table.box).pairs < 1
    assert score_of(marked(draft.table(), example.page), table.box).pairs == 1


def test_tagged_cells_give_borders_unless_their_columns_overlap():
    rows = [[Box(0, y, 30, y + 9), Box(50, y, 80, y + 9)] for y in (0, 10, 20)]
    assert grid_of([*rows, [Box(0, 30, 70, 39)]])[1:] == ([40], [9.5, 19.5, 29.5], [SlotSpan(3, 0, 4, 2)])
    assert grid_of([*rows, [Box(0, 30, 60, 39), Box(62, 30, 80, 39)]]) is None


def test_the_labelled_tables_are_split_by_document():
    training, validation = split_by_maker()
    assert len(training) > 1000
    assert len(validation) > 100
    assert {one.source.path for one in training}.isdisjoint(one.source.path for one in validation)


def test_each_slot_of_a_generated_business_table_has_one_cell():
    random = Random(0)
    for table in (business_table(random, 70) for _ in range(200)):
        slots = np.zeros((table.row_count, len(table.widths)), int)
        for cell in table.cells:
            slots[cell.row : cell.row + cell.rows, cell.column : cell.column + cell.columns] += 1
        assert (slots == 1).all()
