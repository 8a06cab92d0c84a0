"""What the page model and the order network make of small pages."""

import pytest

from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.layout.model.pieces import pieces_of
from pagelift.records.items import TextLine
from pagelift.records.upright import UprightPage
from pagelift.writers.markdown import page_markdown
from tests.helpers import PROSE, line, parse_here, rendered, write_lines, write_pdf

ROWS = [
    "The crew added a second gangway to the boat",
    "in the spring, and since then the passengers",
    "have boarded in half of the time that it took",
    "in any season before.",
]


@pytest.fixture
def blocks_of(tmp_path):
    return lambda lines, rules=None: parse_here(write_lines(tmp_path / "a.pdf", lines, rules)).blocks


def prose(x, y, pitch=12):
    return [line(text, x, y + pitch * row) for row, text in enumerate(ROWS)]


def test_columns_are_read_in_turn_below_a_title_that_spans_them(blocks_of):
    left, right = prose(50, 150) + prose(50, 210), prose(290, 150) + prose(290, 210)
    blocks = blocks_of([*right, line("A title that runs across both of the columns", 50, 100, 20), *left])
    assert [(round(block.bbox[0]), round(block.bbox[1], -1)) for block in blocks] == [
        (50, 100), (50, 150), (50, 210), (290, 150), (290, 210),
    ]  # fmt: skip
    assert blocks[0].type == "heading"


def test_cards_are_read_row_by_row_and_are_no_table(blocks_of):
    names, lines, across, down = ["Boarding", "Fares", "Luggage", "Bicycles"], [], [], []
    for index, name in enumerate(names):
        x, y = 50 + 260 * (index % 2), 150 + 120 * (index // 2)
        lines += [line(name, x, y, 12, bold=True), *prose(x, y + 22)]
        across += [Box(x - 10, side, x + 230, side) for side in (y - 10, y + 90)]
        down += [Box(side, y - 10, side, y + 90) for side in (x - 10, x + 230)]
    blocks = blocks_of(lines, Rules(across, down))
    assert [(block.type, block.text) for block in blocks] == [
        block for name in names for block in (("heading", name), ("paragraph", " ".join(ROWS)))
    ]


def test_double_spaced_paragraphs_stay_whole(blocks_of):
    lines = [*prose(50, 150, pitch=24), *prose(50, 270, pitch=24)]
    assert [block.text for block in blocks_of(lines)] == [" ".join(ROWS)] * 2


def test_a_contents_page_is_read_across_and_has_neither_table_nor_headings(blocks_of):
    entries = [
        ("Boats", "1"),
        ("Crews and wages", "9"),
        ("Routes", "14"),
        ("Plans", "30"),
        ("Winter service", "41"),
    ]
    lines = [line("Contents", 50, 150, 18, bold=True)]
    for row, (title, page) in enumerate(entries):
        lines += [line(title, 50, 200 + 18 * row, bold=True), line(page, 500 - 5 * len(page), 200 + 18 * row)]
    assert [(block.type, block.text) for block in blocks_of(lines)[1:]] == [
        ("paragraph", " ".join(entry)) for entry in entries
    ]


def test_a_sentence_at_the_top_is_no_running_header(blocks_of):
    first = line("Record your results in the table below.", 50, 50)
    assert blocks_of([first, *prose(50, 72), *prose(50, 130)])[0].type == "paragraph"


def test_a_chapters_number_and_its_title_are_one_heading(blocks_of):
    lines = [line("7", 50, 160, size=24), line("Tides", 50, 200, size=20), *prose(50, 250)]
    assert [(block.type, block.text) for block in blocks_of(lines)[:-1]] == [("heading", "7 Tides")]


def test_a_listing_is_one_block_with_its_empty_line(tmp_path):
    listing = "def fare(n):\n    total = 2 * n\n\n    return round(total)"
    page = parse_here(
        write_pdf(tmp_path / "a.pdf", f"<p>{PROSE * 2}</p><pre>{listing}</pre><p>{PROSE * 2}</p>")
    )
    assert [block.text for block in page.blocks if block.type == "code"] == [listing]


def test_small_print_after_a_raised_mark_is_a_footnote(tmp_path):
    mark = '<sup style="font-size: 5pt">1</sup>'
    note = f'<p style="margin-top: 420pt; font-size: 8pt">{mark} Counted at the north quay only.</p>'
    page = parse_here(write_pdf(tmp_path / "a.pdf", f"<p>{PROSE * 8}</p>{note}"))
    assert [block.type for block in page.blocks] == ["paragraph", "footnote"]


def test_a_line_that_ocr_ran_across_a_narrow_gutter_is_cut():
    left, right = ([line(ROWS[0], x, 120 + 12 * row) for row in range(7)] for x in (50, 254))
    both = TextLine(left[3].words + right[3].words, union((left[3].box, right[3].box)), 10, "ocr")
    page = UprightPage(None, None, None, [*left[:3], *right[:3], both, *left[4:], *right[4:]], Rules(), [])
    assert [piece.text for piece, source in pieces_of(page).items() if source is both] == [ROWS[0]] * 2


def test_addresses_are_read_down_and_keep_their_lines(blocks_of):
    sides = (
        ["Ada Marsh", "4 Quay Street", "Seaside, PA 17055"],
        ["Harbour Ltd", "9 Pier Road", "Oban, ME 04101"],
    )
    lines = [
        line(text, x, 100 + 12 * row)
        for x, side in zip((50, 400), sides, strict=True)
        for row, text in enumerate(side)
    ]
    letter = [line(f"{ROWS[0]} {ROWS[1]} have boarded", 50, 170), line("in half of the time.", 50, 182)]
    assert [block.text.split("\n") for block in blocks_of([*lines, *letter])[:2]] == list(sides)


def test_lines_that_end_on_purpose_do_so_in_markdown_and_stay_text(tmp_path):
    page = parse_here(
        write_pdf(
            tmp_path / "a.pdf",
            "<p><b>Ada Marsh</b><br>Harbour Lines<br># 4 Quay Street<br>Seaside, PA 17055</p>",
        )
    )
    (paragraph,) = rendered(page_markdown(page, keep_headers=True))
    assert [child.tag for child in paragraph] == ["strong", "br", "br", "br"]
    assert paragraph.text_content().split("\n") == [
        "Ada Marsh",
        "Harbour Lines",
        "# 4 Quay Street",
        "Seaside, PA 17055",
    ]


def test_each_value_is_read_after_its_label(blocks_of):
    pairs = [("Boat:", "Kittiwake"), ("Master:", "Ada Marsh"), ("Port:", "Oban")]
    lines = [
        line(text, x, 100 + 14 * row)
        for row, pair in enumerate(pairs)
        for text, x in zip(pair, (50, 220), strict=True)
    ]
    read = " ".join(block.text for block in blocks_of([*lines, *prose(50, 170)]))
    assert " ".join(read.split()).startswith("Boat: Kittiwake Master: Ada Marsh Port: Oban")


def test_headings_in_the_margin_each_stand_before_their_own_text(blocks_of):
    headings = [line(text, 40, y, bold=True) for text, y in (("Boarding", 100), ("Fares", 170))]
    blocks = blocks_of([*headings, *prose(150, 100), *prose(150, 170)])
    assert [block.text[:8] for block in blocks] == ["Boarding", ROWS[0][:8], "Fares", ROWS[0][:8]]


def test_a_telephone_number_is_no_list_item(blocks_of):
    assert blocks_of([*prose(50, 100), line("(555) 010-4477", 50, 160)])[-1].type == "paragraph"


@pytest.mark.parametrize(
    ("lead", "kind"),
    [("In winter, you have two options:", "paragraph"), ("<b>Further Reading</b>", "heading")],
)
def test_a_sentence_that_leads_into_a_list_is_no_heading(lead, kind, tmp_path):
    content = f"<p>{PROSE * 3}</p><p>{lead}</p><ul><li>The early boat</li><li>The late boat</li></ul>"
    types = [block.type for block in parse_here(write_pdf(tmp_path / "a.pdf", content)).blocks]
    assert types == ["paragraph", kind, "list_item", "list_item"]


def test_with_the_layout_stage_off_there_are_tables_and_no_headings(tmp_path):
    rows = "".join(f"<tr><td>Pier {n}</td><td>{n * 7}</td><td>{n * 13}</td></tr>" for n in range(1, 6))
    source = write_pdf(
        tmp_path / "a.pdf",
        f'<h1>Piers</h1><p>{PROSE * 2}</p><table style="border-spacing: 20pt 2pt">{rows}</table>',
    )
    page = parse_here(source, stages={"layout": {"enabled": False}})
    assert ([block.type for block in page.blocks], page.stages) == (["paragraph", "paragraph", "table"], {})


def test_a_numbered_heading_that_runs_into_its_paragraph_is_split_off(tmp_path):
    titles = ["3.1. Sites and Samples.", "3.2. Counting the Passengers."]
    content = f"<p>{PROSE * 4}</p>" + "".join(f"<p><i>{title}</i> {PROSE * 4}</p>" for title in titles)
    blocks = parse_here(write_pdf(tmp_path / "a.pdf", content)).blocks
    assert [block.text for block in blocks] == [
        (PROSE * 4).strip(),
        titles[0],
        (PROSE * 4).strip(),
        titles[1],
        (PROSE * 4).strip(),
    ]
    assert [block.type for block in blocks[1::2]] == ["heading"] * 2


def test_a_born_digital_invoice_gives_its_labels_and_values(tmp_path):
    wanted = {
        "Invoice No.": "QC-20418",
        "Date": "4 March 2031",
        "Due date": "3 April 2031",
        "Customer ID": "77104",
    }
    lines = [line("INVOICE", 380, 70, 22, bold=True)]
    lines += [
        line(text, 60, 80 + 13 * row)
        for row, text in enumerate(["Anchor Chandlery", "12 North Quay", "Westmere 4410"])
    ]
    for row, (label, value) in enumerate(wanted.items()):
        lines += [line(f"{label}:", 380, 110 + 14 * row, bold=True), line(value, 470, 110 + 14 * row)]
    for row, cells in enumerate(
        [("Item", "Qty", "Amount"), *((f"Rope {n} mm", f"{n}", f"{n}7.50") for n in range(2, 8))]
    ):
        lines += [
            line(text, x, 240 + 18 * row, bold=not row) for text, x in zip(cells, (60, 330, 480), strict=True)
        ]
    page = parse_here(write_lines(tmp_path / "a.pdf", lines))
    assert {field.label: field.value for field in page.fields} == wanted
    assert "Due date: 3 April 2031" in [block.text for block in page.blocks]
