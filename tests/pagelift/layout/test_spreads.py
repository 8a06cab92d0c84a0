"""Several pages on one sheet, and text that flows round an inset."""

import pymupdf
import pytest

from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.layout.order import reading_order
from pagelift.records.items import Candidate
from tests.helpers import PROSE, line, run


def sheet(path, columns, rows, numbers):
    """Each page has a running header and its number, and ends within a sentence."""
    with pymupdf.open() as document:
        page = document.new_page(width=400 * columns, height=560 * rows)
        for at, number in enumerate(numbers):
            x, y = 400 * (at % columns), 560 * (at // columns)
            page.insert_text((x + 150, y + 35), "A history of the harbour", fontsize=8)
            text = f"quay {number} was built. {PROSE * 20} The crew went on to the"
            page.insert_htmlbox((x + 45, y + 60, x + 355, y + 510), text, css="* {font-size: 11pt}")
            page.insert_text((x + 195, y + 535), str(number), fontsize=9)
        document.save(path)
    return path


@pytest.mark.parametrize(
    ("columns", "rows", "numbers"), [(2, 1, (38, 39)), (2, 2, (5, 6, 7, 8)), (2, 2, (5, 7, 6, 8))]
)
def test_pages_are_read_in_the_order_of_their_numbers_and_without_their_margins(
    columns, rows, numbers, tmp_path
):
    markdown = run("parse", sheet(tmp_path / "sheet.pdf", columns, rows, numbers), "-f", "md").stdout
    places = [markdown.index(f"quay {number} was") for number in sorted(numbers)]
    assert places == sorted(places)
    assert "history" not in markdown
    if list(numbers) == sorted(numbers):
        assert all(f"went on to the quay {number}" in markdown for number in numbers[1:])


def paragraph(name, x, y, rows, beside_inset=(), indent=0):
    texts = [name + " " + ("xxx" if row in beside_inset else "x" * 34) + "." for row in range(rows)]
    lines = [line(text, x + indent * (row in beside_inset), y + 12 * row) for row, text in enumerate(texts)]
    return Candidate("paragraph", union(one.box for one in lines), lines)


def test_a_pull_quote_between_columns_comes_after_the_paragraph_that_it_interrupts():
    lines = [line("A quote in large type", 160, 140 + 20 * row, size=16) for row in range(3)]
    quote = Candidate("heading", Box(160, 140, 320, 196), lines)
    left = [paragraph("one", 50, 100, 12, range(3, 9)), paragraph("two", 50, 250, 4)]
    right = [paragraph("six", 260, 100, 5, range(3, 5), 100), paragraph("ten", 260, 162, 11, range(4), 100)]
    assert reading_order([quote, *right, *left], 10, Rules()) == [left[0], quote, left[1], *right]


def test_a_column_is_read_to_its_end_where_its_sentence_runs_on():
    def prose(x, y, *texts):
        lines = [line(text, x, y + 12 * row) for row, text in enumerate(texts)]
        return Candidate("paragraph", union(one.box for one in lines), lines)

    full = "x" * 38
    left = [prose(50, 100, full.title(), "ends."), prose(50, 200, full.title(), full)]
    right = [prose(260, 100, full, "ends."), prose(260, 200, full.title(), "ends.")]
    assert reading_order([left[0], right[0], left[1], right[1]], 10, Rules()) == [*left, *right]
