"""Print with other ink over or behind it. cases/ has a whole page of each kind."""

import cv2
import numpy as np
import pymupdf
import pytest

from tests.helpers import PROSE, parse_here
from tests.pagelift.ocr.scans import page_with, pixels_of, saved, scanned

AMOUNTS = {"Rope": "1,295.84", "Varnish": "7,642.16", "Cleat": "6,897.59", "Cover": "2,370.11"}
TABLE = "".join(
    f"<tr><td style='width: 170pt'>{name}</td><td>{sum_}</td></tr>" for name, sum_ in AMOUNTS.items()
)
BLUE = (0.15, 0.25, 0.8)


def words_of(page):
    return " ".join(block.text for block in page.blocks if block.type != "seal").split()


@pytest.mark.parametrize("is_framed", [True, False])
def test_a_stamp_and_the_amounts_under_it_are_read_apart(is_framed, tmp_path):
    front, stamp = page_with(f"<p>Goods delivered</p><table>{TABLE}</table>", 160), page_with(height=160)
    centre = front.search_for("7,642.16")[0].br
    turn = (centre, pymupdf.Matrix(12))
    stamp.insert_text(centre - (50, -6), "PAID", fontname="hebo", fontsize=26, color=BLUE, morph=turn)
    if is_framed:
        stamp.draw_rect(
            (centre.x - 60, centre.y - 24, centre.x + 25, centre.y + 16), color=BLUE, width=2, morph=turn
        )
    page = parse_here(saved(pixels_of(front) * (pixels_of(stamp) / 255), tmp_path))
    assert sorted(words_of(page)) == sorted(["Goods", "delivered", *AMOUNTS, *AMOUNTS.values()])
    assert [block.text for block in page.blocks if block.type == "seal"] == ["PAID"]
    assert page.warnings == ["a stamp covers some print, which may be misread"]


ADDRESS = [
    "Harbour Ferry Limited",
    "405 East Gowen Avenue",
    "Philadelphia PA 19119",
    "Invoice 300021419 of 24 May",
]


def stamped(folder, word, size, shade, angle, corner, is_framed=False):
    """Parse a scan of an address with a grey word across it."""
    front, stamp, colour = page_with(), page_with(), (shade,) * 3
    for row, text in enumerate(ADDRESS):
        front.insert_text((70, 50 + 13 * row), text, fontsize=9)
    front.insert_textbox((70, 150, 380, 215), PROSE * 2, fontsize=9)
    (x, y), turn = corner, (pymupdf.Point(150, 75), pymupdf.Matrix(angle))
    stamp.insert_text(corner, word, fontname="hebo", fontsize=size, color=colour, morph=turn)
    if is_framed:
        frame = x - 8, y - size, x + 8 + pymupdf.get_text_length(word, "hebo", size), y + 0.3 * size
        stamp.draw_rect(frame, color=colour, width=2, morph=turn)
    return parse_here(saved(np.minimum(pixels_of(front), pixels_of(stamp)), folder))


@pytest.mark.parametrize(
    ("kind", "stamp"),
    [
        ("seal", ("DUPLICATE", 40, 0.75, 0, (60, 75))),
        ("seal", ("COPY", 70, 0.55, 0, (60, 100))),
        ("footer", ("DRAFT", 60, 0.75, 30, (50, 95))),
    ],
)
def test_a_grey_word_and_the_address_under_it_are_read_apart(kind, stamp, tmp_path):
    blocks = stamped(tmp_path, *stamp).blocks
    assert [block.text for block in blocks if block.type == kind] == [stamp[0]]
    assert (
        " ".join(block.text for block in blocks if block.type != kind).split()
        == " ".join([*ADDRESS, PROSE * 2]).split()
    )


@pytest.mark.parametrize(
    "stamp",
    [
        ("PAID", 26, 0, 12, (110, 85), True),
        ("RECEIVED", 22, 0.05, 0, (90, 85), True),
        ("VOID", 40, 0, 20, (90, 90)),
    ],
)
def test_print_under_a_black_stamp_is_reported(stamp, tmp_path):
    assert "a black stamp covers some print" in stamped(tmp_path, *stamp).warnings[0]


@pytest.mark.parametrize("style", ["font-family: serif", "color: #888", "background: #ccc"])
def test_a_large_heading_close_above_its_text_is_no_stamp(style, tmp_path):
    html = (
        f"<h1 style='font-size: 30pt; margin: 0; line-height: 0.9; {style}'>Winter Sailings</h1>{PROSE * 3}"
    )
    page = scanned(page_with(html, 150), tmp_path)
    assert (page.blocks[0].type, page.blocks[0].text) == ("heading", "Winter Sailings")
    assert not any("stamp" in warning for warning in page.warnings)


def test_coloured_print_is_no_stamp(tmp_path):
    html = "<p style='color: #124'>See the timetable at</p>"
    html += "<p style='color: #27d; margin-top: -12pt'><u>ferry.example</u></p>"
    html += "<p style='background: #4cc; width: 150pt'>OUR FLEET</p><p>Fares <b style='color: red'>rise</b> in May</p>"
    page = scanned(page_with(html, 140), tmp_path)
    assert " ".join(words_of(page)) == "See the timetable at ferry.example OUR FLEET Fares rise in May"


@pytest.mark.parametrize("axis", [0, 1])
def test_print_from_the_back_is_left_out_and_faint_print_on_the_front_stays(axis, tmp_path):
    texts = ["The yearly fee will be 640 crowns.", "Printed on recycled paper, form 4471"]
    front = page_with(f"<p>{texts[0]}</p><p style='color: #bbb'>{texts[1]}</p>")
    back = page_with(f"<p style='margin-top: {70 * axis}pt'>{PROSE}</p><table>{TABLE}</table>")
    behind = cv2.GaussianBlur(np.flip(pixels_of(back), axis), (0, 0), 1)
    page = parse_here(saved(pixels_of(front) * (0.78 + 0.22 * behind / 255), tmp_path))
    assert words_of(page) == " ".join(texts).split()
    assert "shows through" in page.warnings[0]


def comb(page, y, cells, gap=0):
    for at, cell in enumerate(cells):
        x = 90 + at * (16 + gap)
        page.draw_rect((x, y, x + 16, y + 19), width=0.7)
        page.insert_text((x + 8 - 2.8 * len(cell), y + 13), cell, fontsize=10)


def test_characters_in_a_row_of_boxes_make_one_value(tmp_path):
    page = page_with(f"<p>{PROSE}</p>", 170)
    for y, label, value, gap in ((80, "Account", "1107 1181  ", 0), (120, "Code", "K71014", 2.5)):
        page.insert_text((35, y + 13), label, fontsize=10)
        comb(page, y, value, gap)
    assert " ".join(words_of(scanned(page, tmp_path))).endswith("Account 1107 1181 Code K71014")


def test_a_grid_of_single_digits_stays_a_table(tmp_path):
    page = page_with(f"<p>{PROSE}</p>", 170)
    for row, digits in enumerate(["48327", "29534", "73862"]):
        comb(page, 80 + 19 * row, digits)
    assert "table" in [block.type for block in scanned(page, tmp_path).blocks]


@pytest.mark.parametrize(("font", "colour", "rise"), [("helv", (0, 0, 0), 0), ("tiro", (0.85, 0.1, 0.1), 2)])
def test_struck_words_are_marked_and_underlined_or_ruled_ones_are_not(font, colour, rise, tmp_path):
    page = page_with(height=140)
    for row, text in enumerate(
        ["Now only $249.99 $199.00 each", "paying $1,234.50 by July", "typed over a rule"]
    ):
        page.insert_text((90, 40 + 30 * row), text, fontname=font, fontsize=11)
    price = page.search_for("$249.99")[0]
    page.draw_line((price.x0, 36.7 + rise), (price.x1, 36.7 - rise), color=colour, width=0.7)
    page.draw_line((90, 71), (205, 71), width=0.7)
    page.draw_line((30, 97), (390, 97), width=0.7)
    blocks = scanned(page, tmp_path, dpi=200).blocks
    spans = [
        (block.text[span.start : span.end], span.styles) for block in blocks for span in block.spans or ()
    ]
    assert spans == [("$249.99", ["strikethrough"])]
