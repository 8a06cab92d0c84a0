"""Check boxes that are a table's cells, and have no word beside them."""

import pymupdf
import pytest

from tests.helpers import PROSE, parse_here
from tests.pagelift.ocr.scans import page_with, scanned

QUESTIONS = ["Clean cabins", "Friendly crew", "Fair prices", "Good meals"]


def draw_box(page, x, y, is_ticked=False):
    box = pymupdf.Rect(x - 4.5, y - 8, x + 4.5, y + 1)
    page.draw_rect(box, width=0.9)
    if is_ticked:
        page.draw_line(box.tl, box.br)
        page.draw_line(box.bl, box.tr)


def parsed(page, as_scan, folder):
    if as_scan:
        return scanned(page, folder)
    page.parent.save(folder / "form.pdf")
    return parse_here(folder / "form.pdf")


def centred(page, x, y, text, size=10):
    page.insert_text((x - pymupdf.get_text_length(text, fontsize=size) / 2, y), text, fontsize=size)


@pytest.mark.parametrize("as_scan", [False, True], ids=["drawn", "scanned"])
@pytest.mark.parametrize(("heads", "step"), [(["Poor", "Fair", "Good"], 55), ("12345", 18), (["Done"], 0)])
def test_each_box_of_a_survey_is_in_its_cell(heads, step, as_scan, tmp_path):
    page, wanted = page_with(height=150), []
    page.insert_text((40, 40), "Question", fontsize=10)
    for column, head in enumerate(heads):
        centred(page, 230 + step * column, 40, head)
    for row, question in enumerate(QUESTIONS):
        ticks = [column == (2 * row) % 3 for column in range(len(heads))]
        page.insert_text((40, 60 + 20 * row), question, fontsize=10)
        page.draw_line((35, 46 + 20 * row), (380, 46 + 20 * row), width=0.5)
        for column, is_ticked in enumerate(ticks):
            draw_box(page, 230 + step * column, 60 + 20 * row, is_ticked)
        wanted += [question, *("[x]" if is_ticked else "[ ]" for is_ticked in ticks)]
    result = parsed(page, as_scan, tmp_path)
    assert " ".join(" ".join(block.text for block in result.blocks).split()).endswith(" ".join(wanted))
    assert not any("could not be read" in warning for warning in result.warnings)


@pytest.mark.parametrize("as_scan", [False, True], ids=["drawn", "scanned"])
def test_a_row_of_boxes_takes_its_labels_from_above(as_scan, tmp_path):
    page, days = page_with(f"<p>{PROSE}</p>", 130), {"MON": False, "TUE": True, "WED": False, "THU": False}
    for column, (day, is_ticked) in enumerate(days.items()):
        centred(page, 200 + 30 * column, 85, day, 8)
        draw_box(page, 200 + 30 * column, 99, is_ticked)
    assert {field.label: field.checked for field in parsed(page, as_scan, tmp_path).fields} == days


def test_a_column_of_icons_has_no_check_boxes(tmp_path):
    page = page_with(height=150)
    for row, question in enumerate(QUESTIONS):
        page.insert_text((40, 60 + 20 * row), question, fontsize=10)
        page.draw_rect((225, 52 + 20 * row, 235, 62 + 20 * row))
        page.draw_circle((230, 57 + 20 * row), 2, fill=0)
    assert parsed(page, False, tmp_path).fields is None


def test_the_squares_of_a_drawing_are_no_check_boxes(tmp_path):
    page = page_with(f"<p>{PROSE}</p>")
    for x in (120, 160, 200):
        for y in (130, 160, 190):
            draw_box(page, x, y)
    assert parsed(page, False, tmp_path).fields is None
