"""Scans on which the detector's boxes alone give a wrong reading."""

import numpy as np
import pymupdf
import pytest
from PIL import Image

from pagelift.config.load import load_settings
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.ocr.lines import Ocr
from pagelift.ocr.mending.dense import with_dense_columns_read
from pagelift.ocr.mending.initials import with_drop_caps
from pagelift.ocr.mending.ruled_numbers import with_numbers_in_their_cells
from pagelift.ocr.mending.stacks import with_stacks_parted
from tests.helpers import PROSE, parse_here, text_of

SCALE = 3  # pixels to a point


@pytest.fixture(scope="module")
def ocr():
    settings = load_settings({"device": "cpu"})
    return Ocr.load(Context(Loader(settings), settings))


@pytest.fixture
def page():
    with pymupdf.open() as document:
        yield document.new_page(width=320, height=260)


def read(ocr, page, *boxes):
    """The page's picture, and what is read in these boxes, as if the detector had drawn them."""
    pixels = page.get_pixmap(dpi=72 * SCALE, colorspace="gray")
    image = np.frombuffer(pixels.samples, np.uint8).reshape(pixels.h, pixels.w)
    quads = [np.float32([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]) * SCALE for x0, y0, x1, y1 in boxes]
    return image, ocr.read(image, quads)


def texts(lines):
    return sorted(line.reading.text.strip() for line in lines)


def test_a_column_of_short_numbers_is_read_row_by_row(ocr, page):
    numbers = ["12", "34", "47", "58", "63"]
    page.insert_text((20, 30), PROSE[:43], fontsize=10)
    page.insert_text((20, 60), numbers, fontsize=10, lineheight=1.2)
    image, lines = read(ocr, page, (17, 20, 230, 34), (17, 49, 35, 112))
    assert texts(with_stacks_parted(image, lines, ocr)) == [*numbers, PROSE[:43].strip()]


def test_rows_of_small_print_in_one_box_are_detected_again(ocr, page):
    page.insert_text((20, 30), "The ferry leaves at nine", fontsize=11)
    for row, text in enumerate(["POWER SWITCH", "VOLUME KNOB"]):
        page.insert_text((40, 80 + 8 * row), text, fontsize=7)
    image, lines = read(ocr, page, (18, 19, 145, 34), (38, 72, 100, 91))
    assert texts(with_stacks_parted(image, lines, ocr)) == [
        "POWER SWITCH",
        "The ferry leaves at nine",
        "VOLUME KNOB",
    ]


def test_numbers_are_parted_at_rules_and_made_whole_between_them(ocr, page):
    numbers = [[f"{row}{column}3.05" for column in range(1, 4)] for row in range(1, 6)]
    for column in range(3):
        page.insert_text(
            (22 + 35 * column, 40), [row[column] for row in numbers], fontsize=10, lineheight=1.4
        )
        page.draw_line((20 + 35 * column, 10), (20 + 35 * column, 130), width=0.4)
    boxes = [(21, 30 + 14 * row, 124, 43 + 14 * row) for row in range(4)] + [
        (21, 86, 76, 99),
        (66, 86, 124, 99),
    ]
    image, lines = read(ocr, page, *boxes)
    assert texts(with_numbers_in_their_cells(image, lines, ocr)) == sorted(
        text for row in numbers for text in row
    )


def test_a_drop_cap_that_was_not_detected_is_read(ocr, page):
    page.insert_text((20, 66), "B", fontsize=46, fontname="tibo")
    for row in range(4):
        page.insert_text((55 if row < 3 else 20, 40 + 13 * row), PROSE[4:48], fontsize=10)
    image, lines = read(
        ocr, page, *((52 if row < 3 else 18, 30 + 13 * row, 270, 43 + 13 * row) for row in range(4))
    )
    assert "B" in texts(with_drop_caps(image, lines, ocr))


def test_a_receipts_amounts_stay_with_their_labels_and_its_items_are_a_table(page, tmp_path):
    items = [
        ("Rope", "2", "4.50", "9.00"),
        ("Fender", "1", "12.00", "12.00"),
        ("Shackle", "4", "1.25", "5.00"),
    ]
    sums = [("Total", "26.00"), ("Cash", "50.00"), ("Change", "24.00")]
    rows = [
        "HARBOUR STORES".center(34),
        "20 Quay Street".center(34),
        "Seaside".center(34),
        "",
        "Till 3",
        "Served by Ann",
        "",
    ]
    rows += [f"{a:10}{b:>5}{c:>9}{d:>10}" for a, b, c, d in [("Item", "Qty", "Price", "Amount"), *items]]
    rows += ["", *(f"{label:24}{amount:>10}" for label, amount in sums), "", "Thank you".center(34)]
    page.insert_text((20, 20), rows, fontsize=9, fontname="cobo", lineheight=1.45)
    Image.frombytes("L", (960, 780), page.get_pixmap(dpi=216, colorspace="gray").samples).save(
        tmp_path / "a.png"
    )
    text = text_of(parse_here(tmp_path / "a.png"))
    assert "\n".join(map("\t".join, items)) in text
    assert "\n".join(map(" ".join, sums)) in text


def test_a_row_of_a_dense_table_is_cut_where_the_other_rows_have_their_columns(ocr, page):
    numbers = [[f"{row}.{column}4{row}" for column in range(6)] for row in range(10)]
    for column in range(6):
        page.insert_text(
            (22 + 29 * column, 40), [row[column] for row in numbers], fontsize=10, lineheight=1.4
        )
    boxes = [
        (20 + 29 * column, 30 + 14 * row, 49 + 29 * column, 43 + 14 * row)
        for row in range(9)
        for column in range(6)
    ]
    image, lines = read(ocr, page, *boxes, (20, 156, 92, 169), (88, 156, 194, 169))
    assert texts(with_dense_columns_read(image, lines, ocr)) == sorted(
        text for row in numbers for text in row
    )
