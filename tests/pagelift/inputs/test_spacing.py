"""Spaces, copies and raised numbers, however a producer places its glyphs."""

import pymupdf
import pytest

from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.text.layer import read_text_layer
from pagelift.records.text.joining import flow
from pagelift.records.text.listings import character_width, spaced_text
from pagelift.records.text.rows import into_rows
from pagelift.tables.phrases import phrases
from tests.helpers import PROSE, parse_here, text_of


@pytest.fixture
def page():
    with pymupdf.open() as document:
        page = document.new_page()
        for font in ("tiro", "helv", "cour"):
            page.insert_font(font)
        page.insert_text((72, 800), "Some words with typed spaces.", fontname="tiro")
        yield page


def draw(page, commands):
    xref = page.get_contents()[-1]
    page.parent.update_stream(xref, page.parent.xref_stream(xref) + f"\n{commands}".encode("latin-1"))


def lines_of(page):
    with pymupdf.open(stream=page.parent.tobytes()) as document:
        return read_text_layer(PdfCanvas.of(document, 1)).lines[1:]


def texts_of(page):
    return [line.text for line in lines_of(page)]


@pytest.mark.parametrize(
    ("font", "shown", "read"),
    [
        (
            "tiro",
            "[(Die Bun ) 250 (des ) 250 (re ) 250 (pub ) 250 (lik ist da)] TJ",
            "Die Bundesrepublik ist da",
        ),
        ("tiro", "[(It is soft ) 250 (ware now)] TJ", "It is software now"),
        ("tiro", "[(which is ) 250 (twenty years)] TJ", "which is twenty years"),
        ("tiro", "1.8 Tc (ONLINE-) Tj /tiro 8 Tf (FORSCHUNG HEUTE) Tj", "ONLINE-FORSCHUNG HEUTE"),
        ("tiro", "[(W) -180 (h) -110 (o) -110 ( i) -70 (s at r) -100 (i) -60 (sk)] TJ", "Who is at risk"),
        ("helv", "1.7 Tc (436) Tj", "436"),
        ("helv", "[(4) -280 (3) -280 (6)] TJ", "4 3 6"),
        (
            "helv",
            "[(while) -700 (w) -210 (i) -210 (d) -210 (t) -210 (h) -700 (holds)] TJ",
            "while width holds",
        ),
        ("cour", "[(std) -200 (::) -200 (endl) -600 (<<) -600 (x)] TJ", "std::endl << x"),
        (
            "helv",
            "[(St) -56 (eu) -110 (er) -110 (b) -56 (a) -110 (sisb) -56 (et) -110 (r) -110 (a) -56 (g)] TJ",
            "Steuerbasisbetrag",
        ),
        ("tiro", "(about 10) Tj 4 Ts (6) Tj 0 Ts ( cells) Tj", "about 10⁶ cells"),
        (
            "tiro",
            "(In ) Tj /Span <</ActualText (WHITEPAPER)>> BDC (W H I T E P A P E R) Tj EMC",
            "In WHITEPAPER",
        ),
        ("tiro", "/Span <</ActualText (Annual Report)>> BDC 6 Tc (ANNUAL REPORT) Tj EMC", "Annual Report"),
        ("tiro", "(Page ) Tj /Span <</ActualText <FEFF0018>>> BDC (3) Tj EMC", "Page 3"),
    ],
)
def test_words_are_parted_where_a_reader_parts_them(font, shown, read, page):
    draw(page, f"BT /{font} 10 Tf 72 600 Td {shown} ET")
    assert texts_of(page) == [read]


@pytest.mark.parametrize(
    ("pieces", "read"),
    [
        ([(0, "上野"), (2.4, "英和")], "上野 英和"),
        ([(0, "9:00開場"), (4.5, "9:30開始")], "9:00開場 9:30開始"),
        ([(0, "氏\u3000名")], "氏名"),
        ([(0, "氏"), (4, "名")], "氏名"),
        ([(0, "中嶋\u3000健")], "中嶋 健"),
        ([(1.4 * at, sign) for at, sign in enumerate("旅費予定表")], "旅費予定表"),
    ],
)
def test_spaces_in_japanese(pieces, read, page):
    writer = pymupdf.TextWriter(page.rect)
    for ems, text in pieces:
        writer.append((72 + 10 * ems, 200), text, pymupdf.Font("cjk"), 10)
    writer.write_text(page)
    assert "".join(text for text, _ in flow(lines_of(page))) == read


@pytest.mark.parametrize(("gap", "read"), [(4, "電機 Main Street"), (3, "電機Main Street")])
def test_a_gap_after_an_ideograph_is_a_space_if_it_is_as_wide_as_a_typed_one(gap, read, page):
    page.insert_text((72, 242), "電機", fontname="japan", fontsize=12)
    # Widened, the font has a size of 12 points and a space of 4.
    draw(page, f"BT /helv 10 Tf 144 Tz {96 + gap} 600 Td (Main Street) Tj ET")
    assert texts_of(page) == [read]


@pytest.mark.parametrize(
    ("pieces", "read"),
    [
        (
            [(0, "これはOSSの話"), (0, "届いたら"), (0.27, "Slack"), (0.27, "で")],
            "これはOSSの話届いたら Slack で",
        ),
        ([(0, "届いたら"), (0.27, "Slack で共有")], "届いたら Slack で共有"),
        ([(0, "Japan WG"), (0.25, "へ"), (0.25, "CC0"), (0.25, "で提供")], "Japan WGへCC0で提供"),
    ],
)
def test_a_gap_between_scripts_is_a_space_unless_the_page_has_one_everywhere(pieces, read, page):
    writer, x = pymupdf.TextWriter(page.rect), 72
    for gap, text in pieces:
        x = writer.append((x + 10 * gap, 200), text, pymupdf.Font("cjk"), 10)[1].x
    writer.write_text(page)
    assert texts_of(page) == [read]


@pytest.mark.parametrize(
    ("shown", "read"),
    [
        ("[(Michel) -140 (Temer) -170 (said) -170 (so)] TJ", "Michel Temer said so"),
        ("-0.3 Tc [(ABRAHAM) -150 (SHAPIRO)] TJ", "ABRAHAM SHAPIRO"),
        ("[(shelf) -110 (ful) -330 (of) -330 (books)] TJ", "shelfful of books"),
    ],
)
def test_a_narrow_gap_is_a_space_only_in_a_tight_line(shown, read, page):
    draw(page, f"BT /helv 10 Tf 72 600 Td {shown} ET")
    assert texts_of(page) == [read]


@pytest.mark.parametrize(("clip", "read"), [(30.5, ["Combo", "Today"]), (32.3, ["ComboToday"])])
def test_text_that_is_cut_off_at_its_cells_edge_does_not_join_the_next_cell(clip, read, page):
    draw(page, f"q 72 590 {clip} 30 re W n BT /helv 10 Tf 72 600 Td (Combo) Tj ET Q")
    draw(page, "BT /helv 10 Tf 104.5 600 Td (Today) Tj ET")
    assert texts_of(page) == read


@pytest.mark.parametrize("rest", ["", "a", "am on Sunday"])
def test_a_clipped_digit_does_not_join_the_next_cell(rest, page):
    draw(page, f"q 72 590 18.5 30 re W n BT /helv 10 Tf 72 600 Td (at 10{rest}) Tj ET Q")
    draw(page, "BT /helv 10 Tf 91.5 600 Td (1145) Tj ET")
    assert texts_of(page) == ["at 10", "1145"]


@pytest.mark.parametrize("is_drawn_first", [True, False])
def test_a_table_does_not_join_a_clipped_digit_to_the_next_cell(is_drawn_first, page):
    edge = 93 if is_drawn_first else 90.8  # the first leaves too little overlap to tell the cells by
    cells = [
        f"q 0 590 {edge} 30 re W n BT /helv 10 Tf 72 600 Td (at 10am) Tj ET Q",
        f"BT /helv 10 Tf {edge + 0.7} 600 Td (1145) Tj ET",
    ]
    for cell in cells if is_drawn_first else cells[::-1]:
        draw(page, cell)
    assert [phrase.text for phrase in phrases(lines_of(page), [])] == ["at 10 1145"]


def test_narrow_letters_in_outlines_are_not_rules():
    drawings = read_text_layer(PdfCanvas.of(as_outlines("12/17", (72, 300), size=6), 1)).drawings
    assert (len(drawings.curves), drawings.lines) == (5, [])


def test_a_number_that_is_clipped_at_its_start_does_not_join_the_cell_before(page):
    draw(page, "BT /helv 10 Tf 72 600 Td (145) Tj ET")
    draw(page, "q 89 590 40 30 re W n BT /helv 10 Tf 87.5 600 Td (2300) Tj ET Q")
    assert texts_of(page) == ["145", "2300"]


def test_a_number_that_is_drawn_in_two_clipped_parts_stays_whole(page):
    draw(page, "q 72 590 11.1 30 re W n BT /helv 10 Tf 72 600 Td (2345) Tj ET Q")
    draw(page, "q 83.1 590 40 30 re W n BT /helv 10 Tf 83.12 600 Td (4567) Tj ET Q")
    assert texts_of(page) == ["234567"]


@pytest.mark.parametrize(("rest", "read"), [(", too", "Survey⁷, too"), ("and more", "Survey⁷ and more")])
def test_a_mark_that_is_drawn_later_leaves_no_space_before_punctuation(rest, read, page):
    draw(page, f"BT /helv 10 Tf 72 600 Td [(Survey) -340 ({rest})] TJ 0 -50 Td (Next) Tj ET")
    draw(page, "BT /helv 6 Tf 103.2 604 Td (7) Tj ET")
    assert texts_of(page) == [read, "Next"]


def test_an_unknown_bullet_that_touches_its_item_is_still_a_bullet(page):
    page.insert_font("zadb")
    page.parent.xref_set_key(
        next(x[0] for x in page.get_fonts() if x[4] == "zadb"), "BaseFont", "/Wingdings3"
    )
    draw(page, "BT /zadb 10 Tf 72 600 Td (K) Tj /helv 10 Tf (Testing) Tj ET")
    assert texts_of(page) == ["• Testing"]


def test_a_small_high_mark_does_not_break_its_line(page):
    draw(
        page,
        "BT /helv 10 Tf 72 600 Td (Survey) Tj /helv 5 Tf 4.5 Ts (7) Tj /helv 10 Tf 0 Ts ( and more) Tj ET",
    )
    assert texts_of(page) == ["Survey⁷ and more"]


def _letter_by_letter(text):
    widths = (round(1000 * pymupdf.get_text_length(letter, "helv", 1)) for letter in text)
    return "".join(f"({c}) {width - 110} ({c}) 110 " for c, width in zip(text, widths, strict=True))


@pytest.mark.parametrize(
    "shown",
    [
        "(Harbour Report) Tj 1.5 -1.5 Td (Harbour Report) Tj",
        "(Harbour Rep) Tj 0.6 0 Td (Harb) Tj ET BT /helv 24 Tf 124.6 700 Td (our Report) Tj",
        "(Harbour Report) Tj -4 4 Td (Harbour Report) Tj 2 -2 Td (Harbour Report) Tj",
        f"[{_letter_by_letter('Harbour Report')}] TJ",
    ],
    ids=["whole", "in other pieces", "embossed", "letter by letter"],
)
def test_a_title_that_is_drawn_twice_is_read_once(shown, page, tmp_path):
    draw(page, f"BT /helv 24 Tf 72 700 Td {shown} ET")
    assert texts_of(page) == ["Harbour Report"]
    page.insert_textbox((72, 170, 520, 300), PROSE * 4, fontname="tiro")
    page.parent.save(tmp_path / "a.pdf")
    assert text_of(parse_here(tmp_path / "a.pdf", ocr="never")).startswith("Harbour Report\n")


def test_a_title_with_a_shadow_has_the_colour_and_place_of_its_top_copy(page):
    draw(
        page, "BT /helv 40 Tf 73.5 698.5 Td (Harbour) Tj ET 1 0 0 rg BT /helv 40 Tf 72 700 Td (Harbour) Tj ET"
    )
    [line] = lines_of(page)
    assert (line.text, line.face.split()[-1], line.box.x0) == (
        "Harbour",
        "ff0000",
        pytest.approx(72, abs=0.1),
    )


def test_double_letters_are_no_copies(page):
    draw(page, "BT /helv 10 Tf 72 600 Td (llii 1100 aabb) Tj ET")
    assert texts_of(page) == ["llii 1100 aabb"]


def test_numbers_that_are_drawn_later_into_the_gaps_of_a_line(page):
    draw(
        page,
        "BT /cour 10 Tf 72 600 Td (Page   of   here) Tj ET BT /cour 10 Tf 102 600 Td (1) Tj 30 0 Td (3) Tj ET",
    )
    assert texts_of(page) == ["Page 1 of 3 here"]


def test_a_cell_that_runs_into_the_next_stays_apart(page):
    draw(page, "BT /cour 10 Tf 101 600 Td (09/29) Tj ET BT /cour 10 Tf 72 600 Td (WYFFN) Tj ET")
    assert texts_of(page) == ["09/29", "WYFFN"]


@pytest.mark.parametrize(("left", "right", "struck"), [(87, 99, []), (84, 96, ["rb"])])
def test_art_that_ends_within_letters_strikes_nothing(left, right, struck, page):
    draw(page, f"BT /cour 10 Tf 72 600 Td (harbour wall) Tj ET 0.5 w {left} 603 m {right} 603 l S")
    assert [word.text for word in lines_of(page)[0].words if word.style.strikethrough] == struck


def test_a_listing_on_a_wide_grid_keeps_its_columns(page):
    listing = ["for item in items:", "            total = item   # each one"]
    for row, text in enumerate(listing):
        draw(page, f"BT /cour 10 Tf 0.8 Tc 72 {600 - 12 * row} Td ({text}) Tj ET")
    lines = lines_of(page)
    first, second = into_rows(lines)
    width = character_width(lines)
    assert " " * round((second.box.x0 - first.box.x0) / width) + spaced_text(second, width) == listing[1]


def as_outlines(text, origin, colour=(0, 0, 0), size=16):
    with pymupdf.open() as source:
        source.new_page().insert_text(origin, text, fontsize=size, color=colour)
        return pymupdf.open(stream=pymupdf.open("svg", source[0].get_svg_image().encode()).convert_to_pdf())


@pytest.mark.parametrize(
    ("word", "origin", "is_read"),
    [
        ("Citations", (72, 300), True),
        ("Fees", (72, 300), True),
        ("Summary", (72, 80), True),
        ("Seaways", (450, 40), False),
    ],
)
def test_a_short_heading_in_outlines_is_read_but_a_logo_in_the_margin_is_not(
    word, origin, is_read, page, tmp_path
):
    for top in (95, 315):
        page.insert_textbox((72, top, 520, top + 150), PROSE * 3)
    page.show_pdf_page(page.rect, as_outlines(word, origin))
    page.parent.save(tmp_path / "a.pdf")
    parsed = parse_here(tmp_path / "a.pdf")
    assert (word in [block.text for block in parsed.blocks], "rec" in parsed.stages) == (is_read, is_read)


def test_a_coloured_logo_among_the_text_is_not_read(page, tmp_path):
    page.insert_textbox((72, 315, 520, 465), PROSE * 3)
    page.show_pdf_page(page.rect, as_outlines("Seaways", (72, 300), (0, 0.3, 0.7)))
    page.parent.save(tmp_path / "a.pdf")
    assert "Seaways" not in text_of(parse_here(tmp_path / "a.pdf"))


def test_a_line_that_is_drawn_as_one_outline_is_read(page, tmp_path):
    shape = page.new_shape()
    for path in as_outlines("Copyright of the Harbour Board", (72, 300))[0].get_drawings():
        for kind, *points in path["items"]:
            {"l": shape.draw_line, "c": shape.draw_bezier, "re": lambda box, _: shape.draw_rect(box)}[kind](
                *points
            )
    shape.finish(fill=(0, 0, 0), color=None, even_odd=True, closePath=False)
    shape.commit()
    page.parent.save(tmp_path / "a.pdf")
    assert "Copyright of the Harbour Board" in text_of(parse_here(tmp_path / "a.pdf"))


def test_numbers_stay_whole_in_a_report_with_a_wide_pitch(page):
    rows = ["123456 06/05 08:30", "66,300 1,480", "140,960 560", "2011 07 05", "29,860 17,500"]
    for at, row in enumerate(rows):
        for place, glyph in enumerate(row):
            draw(page, f"BT /cour 10 Tf {72 + 8.5 * place} {700 - 14 * at} Td ({glyph}) Tj ET")
    assert texts_of(page) == rows


@pytest.mark.parametrize(
    ("letters", "read"), [("PROPERTY", "PROPERTY"), ("ABCDE", "A B C D E"), ("SMTWTFS", "S M T W T F S")]
)
def test_widely_spaced_capitals_are_joined_if_they_look_like_a_word(page, letters, read):
    draw(page, f"BT /helv 8 Tf 5.3 Tc 72 700 Td ({letters}) Tj ET")
    assert texts_of(page) == [read]


def test_the_small_words_above_a_title_are_not_its_exponent(page):
    draw(page, "BT /tiro 42 Tf 72 700 Td (of the) Tj /tiro 76 Tf 82 -48 Td (TOWN) Tj ET")
    assert texts_of(page) == ["of the", "TOWN"]
