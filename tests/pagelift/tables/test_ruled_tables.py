"""Tables whose cells are drawn. Each page is a real PDF, read by the whole pipeline."""

import pymupdf
import pytest

from tests.helpers import PROSE, parse_here

XS = (72, 170, 270, 400, 520)


@pytest.fixture
def page():
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_textbox((72, 90, 520, 150), PROSE * 3, fontsize=10)
        yield page


def box(page, text, x0, y0, x1, y1, centred=False):
    page.draw_rect((x0, y0, x1, y1), width=0.6)
    lines = text.split("\n")
    top = (y0 + y1) / 2 - 6 * len(lines) + 9 if centred else y0 + 13
    page.insert_text((x0 + 6, top), lines, fontsize=10, lineheight=1.2)


def boxed_row(page, texts, y0, y1, xs=XS):
    for text, x0, x1 in zip(texts, xs, xs[1:], strict=False):
        if text is not None:
            box(page, text, x0, y0, x1, y1)


def parsed(page, tmp_path):
    page.parent.save(tmp_path / "page.pdf")
    return parse_here(tmp_path / "page.pdf", ocr="never")


def tables_of(result):
    return [
        {(cell.row, cell.column): (cell.text, cell.row_span, cell.column_span) for cell in block.cells}
        for block in result.blocks
        if block.type == "table"
    ]


def test_a_merged_cell_spans_all_the_rows_of_its_box(page, tmp_path):
    boxed_row(page, ["Route", "Pier", "Operator", "Riders"], 180, 198)
    for row in range(12):
        boxed_row(page, [None, f"Pier {row + 1}", None, f"{row + 1},204"], 198 + 18 * row, 216 + 18 * row)
    box(page, "Coast", XS[0], 198, XS[1], 414, centred=True)
    box(page, "Harbour Lines", XS[2], 198, XS[3], 378, centred=True)
    box(page, "Bay Ferries", XS[2], 378, XS[3], 414, centred=True)
    (cells,) = tables_of(parsed(page, tmp_path))
    assert [cells[1, 0], cells[1, 2], cells[11, 2]] == [
        ("Coast", 12, 1),
        ("Harbour Lines", 10, 1),
        ("Bay Ferries", 2, 1),
    ]


def test_labels_in_a_column_without_rules_keep_their_rows(page, tmp_path):
    boxed_row(page, ["Route", "2023", "2024", "2025"], 180, 198)
    box(page, "", XS[0], 198, XS[1], 270)
    for row, name in enumerate(["North", "South", "East", "West"]):
        page.insert_text((78, 211 + 18 * row), name, fontsize=10)
        boxed_row(page, [None, f"{row}1", f"{row}2", f"{row}3"], 198 + 18 * row, 216 + 18 * row)
    (cells,) = tables_of(parsed(page, tmp_path))
    assert [cells[row, 0] for row in range(1, 5)] == [
        (name, 1, 1) for name in ("North", "South", "East", "West")
    ]


def test_the_rows_of_a_blank_table_follow_its_head(page, tmp_path):
    head = ["Task", "Owner", "Start date", "Due date"]
    for row in range(7):
        boxed_row(page, [""] * 4 if row else head, 180 + 18 * row, 198 + 18 * row)
    (cells,) = tables_of(parsed(page, tmp_path))
    assert len(cells) == 28
    assert [cells[0, column][0] for column in range(4)] == head


def test_highlighted_words_make_no_column(page, tmp_path):
    xs = (72, 250, 520)
    boxed_row(page, ["Attribute", "Meaning"], 180, 198, xs)
    for row in range(5):
        top = 198 + 18 * row
        left = 78 + pymupdf.get_text_length("Gives the ", fontsize=10) + 178
        right = left + pymupdf.get_text_length("width", fontsize=10)
        page.draw_rect((left, top + 2, right, top + 17), color=None, fill=(0.8, 0.8, 0.8))
        boxed_row(page, [f"Corner {row}", "Gives the width of the frame"], top, top + 18, xs)
    (cells,) = tables_of(parsed(page, tmp_path))
    assert len(cells) == 12
    assert cells[3, 1] == ("Gives the width of the frame", 1, 1)
