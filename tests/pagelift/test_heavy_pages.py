"""Nothing is lost on a heavy page. benchmarks/scale.py measures what they cost."""

from collections import Counter

import pymupdf
import pytest
from PIL import Image

from tests.helpers import parse_here, run, text_of
from tools.heavy_pages import FIRST_CELL, SHEET_COLUMNS, write_heavy_page


@pytest.mark.parametrize("kind", ["sheet-plain", "sheet-boxed"])
def test_a_sheet_is_one_table_of_all_its_cells(kind, tmp_path):
    page = parse_here(write_heavy_page(kind, tmp_path / "a.pdf"), ocr="never")
    (table,) = (block for block in page.blocks if block.cells)
    assert [(cell.row, cell.column, cell.text) for cell in table.cells] == [
        (*divmod(index, SHEET_COLUMNS), str(FIRST_CELL + index)) for index in range(5000)
    ]


@pytest.mark.parametrize("kind", ["plan", "map", "labels", "dictionary"])
def test_every_letter_and_digit_is_there(kind, tmp_path):
    file = write_heavy_page(kind, tmp_path / "a.pdf")
    page = parse_here(file, ocr="never")
    expected, found = (
        Counter(filter(str.isalnum, text)) for text in (pymupdf.open(file)[0].get_text(), text_of(page))
    )
    assert found == expected
    assert all(len(block.cells or ()) < 20 for block in page.blocks)  # scattered labels are no table


def test_a_posters_figure_is_saved_whole_at_a_bounded_size(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page(width=2400, height=2400)
        page.insert_text((100, 80), "Harbour festival", fontsize=40)
        page.draw_oval((100, 200, 2300, 1850), fill=(0.2, 0.4, 0.8))
        document.save(tmp_path / "poster.pdf")
    run("parse", tmp_path / "poster.pdf", "--ocr", "never", "-o", tmp_path / "out")
    (figure,) = tmp_path.glob("out/poster.pdf/figures/*.png")
    with Image.open(figure) as image:
        assert image.width * image.height == pytest.approx(8e6, rel=0.01)
        assert image.width / image.height == pytest.approx(2200 / 1650, rel=0.01)
