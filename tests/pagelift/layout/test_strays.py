"""Print that stands beside or across a block, and is no part of it."""

import textwrap

import pymupdf
import pytest

from pagelift.layout.heuristics.page_numbers import with_side_page_numbers_apart
from pagelift.layout.loose import loose_blocks
from pagelift.records.items import Candidate
from tests.helpers import PROSE, line, parse_here

ROWS = textwrap.wrap(PROSE * 4, 70)


def with_number(row, x, rows=ROWS):
    """Return the types and texts of the blocks, given one paragraph that has taken in a number."""
    lines = [line(text, 100, 100 + 12 * at) for at, text in enumerate(rows)]
    (whole,) = loose_blocks(lines)
    x = x if x < 100 else whole.box.x1 + 12
    paragraph = Candidate("paragraph", whole.box, [*lines, line("278", x, 100 + 12 * (row % len(rows)))])
    return [(block.kind, block.text) for block in with_side_page_numbers_apart([paragraph], None)]


@pytest.mark.parametrize("x", [70, 600], ids=["left", "right"])
def test_a_page_number_beside_the_first_or_last_line_is_taken_out(x):
    assert with_number(-1, x) == [("paragraph", " ".join(ROWS)), ("footer", "278")]
    assert with_number(0, x, [ROWS[0].lower(), *ROWS[1:]])[1:] == [("header", "278")]


@pytest.mark.parametrize("row", [0, 2], ids=["opening", "middle"])
def test_another_number_in_the_margin_stays(row):
    assert [kind for kind, _ in with_number(row, 70)] == ["paragraph"]


def test_a_large_word_across_an_address_is_a_block_of_its_own(tmp_path):
    address = ["Harbour Ferry Limited", "405 East Gowen Avenue", "Philadelphia PA 19119"]
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((60, 125), "DUPLICATE", fontname="hebo", fontsize=36, color=(0.87,) * 3)
        for at, text in enumerate(address):
            page.insert_text((72, 108 + 11 * at), text, fontsize=9)
        page.insert_text((72, 220), "TERMS OF CARRIAGE", fontname="hebo", fontsize=30)
        page.insert_textbox((72, 222, 523, 400), PROSE * 4, fontsize=9)
        document.save(tmp_path / "a.pdf")
    blocks = parse_here(tmp_path / "a.pdf").blocks
    assert [block.text for block in blocks if block.type == "seal"] == ["DUPLICATE"]
    assert " ".join(address) in [" ".join(block.text.split()) for block in blocks]
