from collections import Counter
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.layout.assemble import assemble
from pagelift.layout.blocks import to_blocks
from pagelift.layout.columns import find_gutters
from pagelift.layout.roles.paragraphs import label_lines
from pagelift.records.items import Region, TextLine
from pagelift.records.page import BlockType
from pagelift.tables.find import find_tables
from tests.helpers import PROSE, line

PAGE = Box(0, 0, 600, 800)
FULL = "the crew added a second gangway to the boat"


def blocks_of(lines, regions=(), rules=None, pictures=()):
    labels = label_lines(lines, regions)
    tables = [table.candidate(labels) for table in find_tables(lines, rules or Rules(), labels)]
    return to_blocks(assemble(lines, regions, pictures, tables, PAGE), tuple)


def region(kind, *lines):
    return Region(kind, union(one.box for one in lines), lines=list(lines))


def prose(x, y, rows=4):
    return [line(FULL, x, y + 12 * row) for row in range(rows)]


xs, ys = st.integers(0, 28).map(lambda n: 20 * n), st.integers(0, 60).map(lambda n: 12 * n)
boxes = st.builds(lambda x, y, w, h: Box(x, y, x + w + 5, y + h + 5), xs, ys, xs, ys)
texts = st.sampled_from(
    [
        FULL,
        "•",
        "1.",
        "12",
        "7",
        "1,5 20",
        "Table 1. Boats",
        "Harbour",
        "渡轮报告",
        "Boats ..... 4",
        "שלום",
        "re-",
        "-",
    ]
)
lines = st.builds(
    line, texts, xs, ys, st.sampled_from([6, 10, 10, 24]), bold=st.booleans(), code=st.booleans()
)
regions = st.builds(
    Region,
    st.sampled_from([*get_args(BlockType), "table", "table"]),
    boxes,
    st.just(0.7),
    st.none() | st.integers(0, 9),
)


@settings(max_examples=300)
@given(
    st.lists(lines, max_size=40),
    st.lists(regions, max_size=6),
    st.lists(boxes, max_size=5),
    st.lists(boxes, max_size=2),
)
def test_every_line_stands_in_exactly_one_block(lines, regions, frames, pictures):
    rules = Rules(
        [Box(b.x0, y, b.x1, y) for b in frames for y in (b.y0, b.y1)],
        [Box(x, b.y0, x, b.y1) for b in frames for x in (b.x0, b.x1)],
    )
    blocks = blocks_of(lines, regions, rules, pictures)
    assert Counter((one.text, one.bbox) for block in blocks for one in block.lines) == Counter(
        (one.text, tuple(one.box)) for one in lines
    )
    assert Counter(filter(str.isalpha, "".join(block.text for block in blocks))) == Counter(
        filter(str.isalpha, "".join(one.text for one in lines))
    )


def test_columns_are_read_in_turn_below_a_title_that_spans_them():
    left, right = prose(50, 150) + prose(50, 230), prose(320, 150) + prose(320, 230)
    blocks = blocks_of([*right, line("A title that runs across both of the columns", 50, 100, 20), *left])
    assert [block.bbox[:2] for block in blocks] == [(50, 100), (50, 150), (50, 230), (320, 150), (320, 230)]
    assert blocks[0].type == "heading"


def test_a_contents_page_is_read_across_and_has_neither_table_nor_headings():
    entries = [("Boats", "1"), ("Crews and wages", "9"), ("Routes", "14"), ("Plans", "30")]
    lines = [
        part
        for i, (title, page) in enumerate(entries)
        for part in (line(title, 50, 200 + 18 * i, bold=True), line(page, 400 - 5 * len(page), 200 + 18 * i))
    ]
    for kind in ("table", "heading"):
        blocks = blocks_of(lines, [region(kind, *lines)])
        assert [(block.type, block.text) for block in blocks] == [
            ("paragraph", " ".join(entry)) for entry in entries
        ]


def test_a_sentence_that_the_model_cut_is_whole_again():
    lines = prose(50, 200)
    assert len(blocks_of(lines, [region("paragraph", *lines[:2]), region("paragraph", *lines[2:])])) == 1


def test_a_sentence_at_the_top_is_no_running_header():
    first, body = line("Record your results in the table below.", 50, 40), prose(50, 200)
    assert (
        blocks_of([first, *body], [region("header", first), region("paragraph", *body)])[0].type
        == "paragraph"
    )


@pytest.mark.parametrize(("y", "texts"), [(40, ["7", "Tides"]), (160, ["7 Tides"])])
def test_a_large_number_is_the_pages_at_the_edge_and_a_chapters_further_in(y, texts):
    number, title, body = line("7", 50, y, size=24), line("Tides", 50, 200, size=20), prose(50, 250)
    regions = [region("header", number), region("heading", title), region("paragraph", *body)]
    assert [block.text for block in blocks_of([number, title, *body], regions)[:-1]] == texts


@pytest.mark.parametrize(("size", "kind"), [(13, "heading"), (11, "header")])
def test_a_header_that_is_larger_than_the_pages_headings_is_its_title(size, kind):
    top, body = line("Our Boats", 50, 40, size=size, bold=True), prose(50, 220)
    heading = line("Hulls", 50, 200, size=12, bold=True)
    regions = [region("header", top), region("heading", heading), region("paragraph", *body)]
    assert blocks_of([top, heading, *body], regions)[0].type == kind


def test_the_parts_of_a_listing_are_one_block_with_its_empty_line():
    parts = [line("def f(n):", 50, 200, code=True)], [line("return n(1)", 70, 224, code=True)]
    (block,) = blocks_of([*parts[0], *parts[1]], [region("paragraph", *part) for part in parts])
    assert (block.type, block.text) == ("code", "def f(n):\n\n    return n(1)")


def test_small_print_after_a_raised_mark_is_a_footnote():
    note = line("1 Counted at the north quay only.", 50, 600, 8)
    note.words[0] = note.words[0]._replace(style=note.words[0].style._replace(superscript=True))
    assert [block.type for block in blocks_of([*prose(50, 200), note])] == ["paragraph", "footnote"]


def test_one_wrong_region_does_not_join_two_columns_below_a_heading():
    left, right = prose(50, 120, 6), [line(FULL.upper(), 262, 120 + 12 * row) for row in range(6)]
    top = line(f"{FULL} and {FULL}", 50, 100)
    blocks = blocks_of([top, *left, *right], [region("paragraph", top, *left, *right)])
    assert [block.text for block in blocks] == [top.text, " ".join([FULL] * 6), " ".join([FULL.upper()] * 6)]


def test_a_line_that_ocr_ran_across_a_narrow_gutter_is_cut():
    left, right = prose(50, 120, 7), [line(FULL.upper(), 254, 120 + 12 * row) for row in range(7)]
    both = TextLine(left[3].words + right[3].words, union((left[3].box, right[3].box)), 10, "ocr")
    blocks = blocks_of([*left[:3], *right[:3], both, *left[4:], *right[4:]])
    assert [block.text for block in blocks] == [" ".join([FULL] * 7), " ".join([FULL.upper()] * 7)]


@pytest.mark.parametrize(
    ("left", "right", "read"),
    [
        (
            ["Ada Marsh", "Quay Street 4"],
            ["Harbour Ltd", "Pier Road 9"],
            "Ada Marsh Quay Street 4 Harbour Ltd Pier Road 9",
        ),
        (["Boat:", "Master:"], ["Kittiwake", "Ada Marsh"], "Boat: Kittiwake Master: Ada Marsh"),
    ],
)
def test_addresses_are_read_down_and_labelled_values_across(left, right, read):
    lines = [
        line(text, x, 100 + 12 * row)
        for x, side in ((50, left), (400, right))
        for row, text in enumerate(side)
    ]
    blocks = to_blocks(assemble(lines, [region("paragraph", *lines)], [], [], PAGE), tuple)
    assert " ".join(block.text for block in blocks) == read


def test_headings_in_the_margin_each_stand_before_their_own_text():
    headings = [line(text, 40, y, bold=True) for text, y in (("Boarding", 100), ("Fares", 170))]
    texts = [prose(150, 100, 5), prose(150, 170, 5)]
    regions = [*(region("heading", one) for one in headings), *(region("paragraph", *text) for text in texts)]
    blocks = blocks_of([*headings, *texts[0], *texts[1]], regions)
    assert [block.text[:8] for block in blocks] == ["Boarding", FULL[:8], "Fares", FULL[:8]]


def test_a_telephone_number_is_no_list_item():
    assert [block.type for block in blocks_of([line("(555) 010-4477", 50, 100)])] == ["paragraph"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("In winter, you have two options:", "paragraph"),
        ("Please confirm the following (tick one):", "paragraph"),
        ("Fares for Children and Groups (choose one):", "heading"),
        ("Further reading:", "heading"),
    ],
)
def test_a_sentence_that_leads_into_a_list_is_no_heading(text, kind):
    title, body = line(text, 50, 200, bold=True), prose(50, 220)
    assert blocks_of([title, *body], [region("heading", title), region("paragraph", *body)])[0].type == kind


@pytest.mark.parametrize(("origin", "count"), [("ocr", 1), ("pdf", 2)])
def test_a_line_whose_size_ocr_misjudged_stays_in_its_paragraph(origin, count):
    body, last = prose(50, 100), line("and sailed at noon.", 50, 148, size=7.5)
    for one in (*body, last):
        one.origin = origin
    assert len(blocks_of([*body, last], [region("paragraph", *body), region("paragraph", last)])) == count


@pytest.mark.parametrize(("text", "count"), [("“new” last year.", 1), ("“New” is its name.", 2)])
def test_a_sentence_goes_on_behind_an_opening_quote(text, count):
    body, last = prose(50, 100), line(text, 50, 148)
    assert len(blocks_of([*body, last], [region("paragraph", *body), region("paragraph", last)])) == count


@pytest.mark.parametrize(("x", "is_a_gutter"), [(180, False), (300, True)])
def test_an_upright_rule_is_a_gutter_only_between_lines_and_not_through_them(x, is_a_gutter):
    """The first is like a chart's bar, whose clipped part reaches into the text below."""
    texts = PROSE[:44].strip(), PROSE[:60].strip()
    lines = [line(texts[row % 2], left, 100 + 12 * row, size=8) for row in range(16) for left in (72, 310)]
    wall = Box(x, 90, x, 300)
    assert (wall in find_gutters(lines, [wall], [])) == is_a_gutter
