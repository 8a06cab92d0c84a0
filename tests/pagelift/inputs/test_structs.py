"""What is read from MuPDF's memory is what its bindings give. A failure means that a structure's layout has changed."""

from pathlib import Path

import numpy as np
import pymupdf
import pytest

from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.arrays.groups import edges_of, slices, touching_pairs
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.commands import record
from pagelift.inputs.pdf.glyphs.pictures import draw_without
from pagelift.inputs.pdf.text.characters import extract_characters

FILES = Path(__file__).parents[2] / "cases" / "files"


@pytest.mark.parametrize("name", ["ligatures", "right_to_left_numbers", "fake_bold", "korean_lines"])
def test_characters_are_those_of_the_bindings(name):
    canvas = PdfCanvas.of(pymupdf.open(FILES / f"{name}.pdf"), 1)
    expected = [
        [
            (span["font"], span["size"], span["color"], char["c"], char["origin"], char["bbox"])
            for char in span["chars"]
        ]
        for block in canvas.text_page().extractRAWDICT()["blocks"]
        for line in block["lines"]
        for span in line["spans"]
    ]
    chars = extract_characters(canvas)
    rows = [
        (
            chars.fonts[chars.font[row]].name,
            chars.size[row],
            chars.argb[row] & 0xFFFFFF,
            character,
            (chars.x[row], chars.y[row]),
            chars.box_at(row),
        )
        for row, character in enumerate(chars.text)
    ]
    assert len(rows) > 50
    assert [rows[span] for span in slices(*chars.spans)] == expected


def test_glyphs_are_those_of_the_bindings():
    canvas = PdfCanvas.of(pymupdf.open(FILES / "ligatures.pdf"), 1)
    expected = [
        (span["font"], chr(code), number, pytest.approx(origin, abs=0.001))
        for span in canvas.page.get_texttrace()
        for code, number, origin, _ in span["chars"]
        if number >= 0
    ]
    glyphs = record(canvas.commands, canvas.matrix).glyphs
    found = glyphs.at(glyphs.is_drawn.nonzero()[0])
    assert len(found) > 50
    assert [(one.font_name, one.character, one.number_in_font, one.matrix[4:]) for one in found] == expected


def test_a_page_is_whole_again_after_it_was_drawn_without_its_glyphs():
    document = pymupdf.open()
    document.new_page().insert_text((72, 72), "Harbour dues")
    canvas = PdfCanvas.of(document, 1)
    recording, before = record(canvas.commands, canvas.matrix), canvas.draw(1)
    without = draw_without(canvas, recording, np.arange(len(recording.glyphs)), 1, canvas.bounds)
    assert before.min() < 100 and without.min() == 255
    assert np.array_equal(canvas.draw(1), before)


def test_touching_pairs_are_all_found_also_in_parts(monkeypatch):
    monkeypatch.setattr("pagelift.inputs.pdf.arrays.groups._MOST_PAIRS", 50)
    random = np.random.default_rng(0)
    corners = random.integers(0, 60, (2, 80, 2))
    first, second = (
        [Box(*row) for row in np.hstack([at, at + random.integers(0, 20, at.shape)])] for at in corners
    )
    expected = [(a, b) for a, one in enumerate(first) for b, other in enumerate(second) if one.touches(other)]
    assert sorted(zip(*touching_pairs(edges_of(first), edges_of(second)), strict=True)) == expected
