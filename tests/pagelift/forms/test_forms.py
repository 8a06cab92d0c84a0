"""Fields, check boxes and icons."""

import pymupdf
import pytest

from pagelift.forms.fields import glyph_boxes
from pagelift.layout.lines.leaders import without_spaced_leaders
from tests.helpers import PRODUCERS, PROSE, line, parse_here, text_of


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_fillable_form_gives_its_fields_with_their_labels(rotation, tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        page.draw_rect((50, 60, 540, 300), fill=(0.85, 1, 0.85))
        for label, place in {
            "Boat's name:": (72, 112),
            "Home port": (72, 146),
            "Needs a crane": (92, 212),
        }.items():
            page.insert_text(place, label)
        for name, rect, value in (
            ("boat", (160, 98, 400, 118), "Kittiwake"),
            ("port", (72, 150, 400, 170), "Port Ellen"),
            ("crane", (72, 201, 85, 214), True),
        ):
            widget = pymupdf.Widget()
            widget.field_type = (
                pymupdf.PDF_WIDGET_TYPE_CHECKBOX if value is True else pymupdf.PDF_WIDGET_TYPE_TEXT
            )
            widget.field_name, widget.rect, widget.field_value, widget.text_fontsize = (
                name,
                pymupdf.Rect(rect),
                value,
                11,
            )
            page.add_widget(widget)
        page.set_rotation(rotation)
        document.save(tmp_path / "a.pdf")
    page = parse_here(tmp_path / "a.pdf")
    assert [(field.name, field.label, field.value, field.checked) for field in page.fields] == [
        ("boat", "Boat's name", "Kittiwake", None),
        ("port", "Home port", "Port Ellen", None),
        ("crane", "Needs a crane", "Yes", True),
    ]
    assert text_of(page).split() == "Boat's name: Kittiwake Home port Port Ellen [x] Needs a crane".split()  # noqa: SIM905
    assert "figure" not in {block.type for block in page.blocks}


def test_drawn_and_typed_check_boxes_stand_before_their_labels():
    page = parse_here(PRODUCERS / "browser.pdf", 3)
    assert [(field.label, field.checked) for field in page.fields] == [
        *(("Early breakfast", True), ("Late supper", False), ("Upper deck", True), ("Lower deck", False)),
        *(("Yes", True), ("No", False)),
    ]
    assert "[x] Early breakfast\n[ ] Late supper\n[x] Upper deck\n[ ] Lower deck" in text_of(page)
    assert "before? [x] Yes [ ] No" in text_of(page)


@pytest.mark.parametrize(
    ("texts", "ticks"),
    [(["⊠ Paint the hull", "□ Splice the rope"], [True, False]), (["Let A ⊠ B be closed. □", "⊠ C"], [])],
)
def test_texs_crossed_square_is_a_tick_in_a_list_and_not_in_a_formula(texts, ticks):
    _, fields = glyph_boxes([line(text, 72, 100 + 14 * at) for at, text in enumerate(texts)])
    assert [field.checked for field in fields] == ticks


def test_scanned_check_boxes(tmp_path):
    options = {"Fresh water": True, "Diesel by the litre": False, "Shore power": True, "Laundry": False}
    with pymupdf.open() as document:
        page = document.new_page(width=420, height=300)
        page.insert_text((50, 60), "Which services does the boat need at the quay?")
        for y, (label, is_ticked) in zip(range(80, 300, 24), options.items(), strict=False):
            page.draw_rect((50, y, 61, y + 11), width=0.8)
            page.insert_text((68, y + 10), label)
            if is_ticked:
                page.draw_polyline([(52, y + 5), (55, y + 9), (64, y - 3)], width=1.1, closePath=False)
        page.get_pixmap(dpi=200, colorspace="gray").save(tmp_path / "a.jpg", jpg_quality=70)
    page = parse_here(tmp_path / "a.jpg")
    assert {field.label: field.checked for field in page.fields} == options
    assert "[x] Fresh water\n[ ] Diesel by the litre\n[x] Shore power\n[ ] Laundry" in text_of(page)


def test_a_legend_has_no_check_boxes(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        for y, fill in ((100, (0.9, 0.2, 0.2)), (120, (1, 1, 1)), (140, (0.4, 0.4, 0.4))):
            page.draw_rect((72, y, 82, y + 10), fill=fill)
            page.insert_text((90, y + 9), f"Crossings in {1900 + y}")
        document.save(tmp_path / "a.pdf")
    assert parse_here(tmp_path / "a.pdf").fields is None


@pytest.mark.parametrize("ocr", ["auto", "always"])
def test_tick_and_cross_icons_fill_their_cells(ocr):
    table = next(block for block in parse_here(PRODUCERS / "browser.pdf", 3, ocr=ocr).blocks if block.cells)
    assert table.text.splitlines()[1:] == [
        "Stern single\t✓\t✗\t120",
        "Bow double\t✗\t✓\t180",
        "Deck suite\t✓\t✓\t260",
    ]


def test_the_bowls_of_large_letters_on_a_scan_are_no_check_boxes(tmp_path):
    page = pymupdf.open().new_page(width=800, height=300)
    page.insert_text((30, 70), "Record Profit of Boat Days", fontsize=22)
    page.insert_textbox((30, 110, 670, 280), PROSE * 5, fontsize=9)
    page.get_pixmap(dpi=130).save(tmp_path / "a.png")
    parsed = parse_here(tmp_path / "a.png")
    assert (parsed.fields, parsed.blocks[0].text) == (None, "Record Profit of Boat Days")


@pytest.mark.parametrize("size", [14, 20])
def test_white_letters_drawn_as_paths_on_green_are_read_and_are_no_check_boxes(size, tmp_path):
    typed, title = pymupdf.open().new_page(), "DECK CREW CHECK CARGO ON BOARD"
    typed.draw_rect((40, 60, 590, 120), fill=(0.2, 0.6, 0.3), color=None)
    typed.insert_text((60, 100), title, fontsize=size, fontname="hebo", color=(1, 1, 1))
    drawing = pymupdf.open(stream=typed.get_svg_image().encode(), filetype="svg")
    document = pymupdf.open(stream=drawing.convert_to_pdf())
    document[0].insert_textbox((60, 130, 500, 400), PROSE * 3, fontsize=12)
    document.save(tmp_path / "a.pdf")
    parsed = parse_here(tmp_path / "a.pdf")
    assert (parsed.fields, parsed.blocks[0].text) == (None, title)


def fill(page, box, value):
    widget = pymupdf.Widget()
    widget.field_type, widget.field_name = pymupdf.PDF_WIDGET_TYPE_TEXT, value
    widget.rect, widget.field_value, widget.text_fontsize = pymupdf.Rect(box), value, 12
    page.add_widget(widget)


def test_a_form_of_boxes_is_text_and_each_value_follows_its_label(tmp_path):
    rows = [
        {50: ("First name", "Ada"), 220: ("Last name", "Marsh"), 400: ("Ticket number", "4471")},
        {50: ("Street", "Quay Road"), 400: ("Flat", "12b")},
        {50: ("Town", "Eastport"), 220: ("County", "Wick"), 330: ("Postal code", "EP4")},
    ]
    page = pymupdf.open().new_page()
    for top, row in zip((100, 135, 170), rows, strict=True):
        for (left, (label, value)), right in zip(row.items(), [*list(row)[1:], 550], strict=True):
            page.draw_rect((left, top, right, top + 35), width=0.5)
            page.insert_text((left + 3, top + 9), label, fontsize=7)
            fill(page, (left + 3, top + 15, right - 3, top + 31), value)
    page.parent.save(tmp_path / "a.pdf")
    parsed, pairs = parse_here(tmp_path / "a.pdf"), [pair for row in rows for pair in row.values()]
    assert {block.type for block in parsed.blocks} == {"paragraph"}
    assert text_of(parsed).split() == " ".join(text for pair in pairs for text in pair).split()
    assert [(field.label, field.value) for field in parsed.fields] == pairs


def test_lines_with_far_spaced_leaders_and_a_column_of_fields_are_a_table_without_dots(tmp_path):
    rows = [["1", "Fares taken on board", "1,200"], ["2", "Freight", "310"], ["3", "Sale of old rope", "45"]]
    rows += [["4", "Hire of the boat", "900"], ["5", "Add lines 1 to 4", "2,455"]]
    page = pymupdf.open().new_page()
    for top, (number, label, value) in zip(range(100, 200, 20), rows, strict=True):
        page.insert_text((55, top + 14), number, fontsize=8)
        page.insert_text((80, top + 14), label, fontsize=8)
        for x in range(180, 440, 12):
            page.insert_text((x, top + 14), ".", fontsize=8)
        for left, right in ((50, 72), (72, 450), (450, 550)):
            page.draw_rect((left, top, right, top + 20), width=0.5)
        fill(page, (455, top + 3, 545, top + 17), value)
    page.parent.save(tmp_path / "a.pdf")
    assert [row.split("\t") for row in text_of(parse_here(tmp_path / "a.pdf")).split("\n")] == rows


def test_dots_that_stand_for_missing_figures_are_no_leaders():
    dots = [line(".", x, 100) for x in range(100, 400, 50)]
    assert without_spaced_leaders(dots) == dots
