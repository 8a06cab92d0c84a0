import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelift.records.extracted import Missing
from pagelift.records.page import Line, Span
from pagelift.writers.csv import as_csv
from pagelift.writers.markdown import page_markdown
from tests.helpers import rendered
from tests.records import BOX, block, hostile, page, table, written


def document(*pages, join=True):
    return written("md", *pages, join_pages=join).decode()


@settings(max_examples=400)
@given(hostile, st.sampled_from(["paragraph", "heading", "list_item", "caption", "code", "figure"]))
def test_text_never_becomes_markup(text, kind):
    tree = rendered(page_markdown(page(block(kind, text)), True))
    assert tree.text_content().strip() == text
    assert [node.tag for node in tree.iterdescendants()] == {
        "heading": ["h1"],
        "list_item": ["ul", "li"],
        "code": ["pre", "code"],
    }.get(kind, ["p"])


@settings(max_examples=400)
@given(
    hostile,
    hostile,
    hostile,
    st.sampled_from(["", " "]),
    st.sets(st.sampled_from(["bold", "italic", "code", "superscript"])),
    st.booleans(),
)
def test_styles_change_no_text(before, inside, after, gap, styles, linked):
    text, start = gap.join((before, inside, after)), len(before + gap)
    span = Span(
        start=start,
        end=start + len(inside),
        styles=sorted(styles),
        link="https://x.y/(a)" if linked else None,
    )
    assert (
        rendered(page_markdown(page(block("paragraph", text, spans=[span])), True)).text_content().strip()
        == text
    )


@given(hostile, hostile, st.sampled_from([1, 2]))
def test_cells_keep_their_text(a, b, span):
    tree = rendered(page_markdown(page(table([[a, b], [b, a]], span)), True))
    assert [cell.text_content() for cell in tree.iter("td", "th")] == [a, b, b, a]


def test_only_web_and_mail_addresses_are_linked():
    span = Span(start=0, end=4, styles=[], link="javascript:alert(1)")
    assert page_markdown(page(block("paragraph", "here", spans=[span])), True) == "here\n"


def test_lists_nest():
    items = [
        block("list_item", "a", marker="1.", level=1),
        block("list_item", "b", marker="•", level=2),
        block("list_item", "c", marker="2.", level=1),
    ]
    assert rendered(page_markdown(page(*items), True)).xpath("ol/li/ul/li/text()") == ["b"]


def test_paragraphs_are_joined_across_pages_unless_that_is_off():
    pages = (
        page(block("paragraph", "The pas-"), block("footnote", "A note."), block("footer", "1")),
        page(block("paragraph", "sengers left."), number=2),
    )
    assert document(*pages) == "The passengers left.\n\nA note.\n"
    assert document(*pages, join=False) == "The pas-\n\nA note.\n\nsengers left.\n"


def test_paragraphs_are_joined_across_columns():
    lines = [Line(text="", bbox=BOX, origin="pdf", score=1)] * 2
    blocks = (
        block("paragraph", "The ferry", lines=lines),
        block("paragraph", "left early.", bbox=(300, 20, 500, 40)),
    )
    assert page_markdown(page(*blocks), True) == "The ferry left early.\n"


def test_tables_are_joined_across_pages_without_the_repeated_header():
    for span in (1, 2):
        pages = [
            page(table([["Boat", "Seats"], [name, "40"]], span), number=n)
            for n, name in enumerate(["Gull", "Tern", "Auk"], 1)
        ]
        (joined,) = rendered(document(*pages)).iter("table")
        assert [row[0].text for row in joined.iter("tr")] == ["Boat", "Gull", "Tern", "Auk"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([["Boat", "Seats"], ["Gull", "40"]], [["Boat", "Seats"], ["Gull", "40"], ["Auk", "12"]]),
        ([["Boat", "Berth"], ["Gull", "north"], ["Tern", "south"]], [["Boat", "Berth"], ["Gull", "north"]]),
        ([["Gull", "40"], ["Tern", "30"]], [["Gull", "40"], ["Auk", "12"]]),
    ],
)
def test_a_row_of_data_that_repeats_overleaf_is_kept(first, second):
    (joined,) = rendered(document(page(table(first)), page(table(second), number=2))).iter("table")
    assert [[cell.text for cell in row] for row in joined.iter("tr")] == first + [
        r for r in second if r[0] != "Boat"
    ]


def test_a_sentence_goes_on_past_a_figure_and_its_caption():
    floats = block("figure", "", image="f.png"), block("caption", "Figure 1. A boat.")
    text = document(
        page(block("paragraph", "The ferry")), page(*floats, block("paragraph", "left early."), number=2)
    )
    assert text == "The ferry left early.\n\n![](f.png)\n\nFigure 1. A boat.\n"


def test_a_sentence_goes_on_below_a_figure_at_the_top_of_the_next_column():
    lines = [Line(text="", bbox=BOX, origin="pdf", score=1)] * 2
    figure = block("figure", "", image="f.png", bbox=(300, 0, 500, 20))
    blocks = (
        block("paragraph", "The ferry", lines=lines),
        figure,
        block("paragraph", "left.", bbox=(300, 30, 500, 50)),
    )
    assert document(page(*blocks)) == "The ferry left.\n\n![](f.png)\n"
    assert page_markdown(page(*blocks), True) == "The ferry\n\n![](f.png)\n\nleft.\n"


def test_a_listing_goes_on_overleaf_with_its_indentation():
    lines = [
        Line(text=text, bbox=(x, 0, 200, 9), origin="pdf", score=1)
        for text, x in (("if a:", 50), ("b()", 74))
    ]
    pages = (
        page(block("code", "if a:\n    b()", lines=lines)),
        page(block("code", "c()", bbox=(74, 0, 99, 9)), number=2),
    )
    assert document(*pages) == "```\nif a:\n    b()\n    c()\n```\n"


def test_a_document_leaves_out_the_leaders_that_its_pages_show():
    entry = page(block("paragraph", "Boats . . . . . . . 14"), block("paragraph", "Wait.... and see"))
    assert document(entry) == "Boats 14\n\nWait.... and see\n"
    assert ". . . . 14" in page_markdown(entry, False)


def test_labels_in_a_pdfs_picture_are_its_alternative_text_and_on_a_scan_stay_text():
    def read(text, origin):
        return {"text": text, "lines": [Line(text=text, bbox=BOX, origin=origin, score=1)]}

    figure = block("figure", **read("Open [file]", "ocr"), image="f.png")
    assert "![Open \\[file\\]](f.png)" in document(page(block("paragraph", **read("Prose.", "pdf")), figure))
    assert document(page(figure)) == "![](f.png)\n\nOpen \\[file\\]\n"


def test_nothing_is_joined_across_a_missing_page():
    text = document(
        page(block("paragraph", "It was")),
        Missing(2, "<crashed>"),
        page(block("paragraph", "late."), number=3),
    )
    assert text == "It was\n\n> **Page 2 is missing:** &lt;crashed>\n\nlate.\n"


def test_csv_opens_in_a_spreadsheet_with_nothing_run():
    data = as_csv(
        table([["Café", "−1,200.5", "=1+1", "@x", "-2+3", 'a "b", c', "-$5.00", "−0.5 %", "-$A1"]]).cells
    )
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        ["Café", "-1,200.5", "'=1+1", "'@x", "'-2+3", 'a "b", c', "-$5.00", "-0.5 %", "'-$A1"]
    ]
