import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st
from pagelift.writers.document import Missing, document_markdown

from pagelift.config.settings import Output
from pagelift.core.page import Block, Cell, Line, Page, Span
from pagelift.writers.csv import as_csv
from pagelift.writers.markdown import page_markdown
from tests.helpers import rendered

BOX = (50, 50, 250, 100)
PIECES = [*"ab1 *_`#>-+=|\\[]()!<>&;~$.:", "<b>", "&amp;", "http://x.y", "](", "---", "1. ", "<!--", "渡"]
hostile = (
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=9)
    .map(lambda parts: " ".join("".join(parts).split()))
    .filter(bool)
)


def page(*blocks, number=1):
    return Page(source="a", page=number, width=600, height=800, unit="pt", blocks=list(blocks))


def block(kind, text, **more):
    return Block(**{"type": kind, "bbox": BOX, "text": text, **more})


def table(rows, span=1):
    cells = [
        Cell(
            row=r, column=c, column_span=span if c else 1, bbox=(50 + 100 * c, 0, 150 + 100 * c, 9), text=text
        )
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
    ]
    return block("table", "", cells=cells)


def document(*pages, join=True):
    return "".join(document_markdown(pages, Output(keep_headers=False, join_pages=join)))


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


def test_nothing_is_joined_across_a_missing_page():
    text = document(
        page(block("paragraph", "It was")),
        Missing(2, "<crashed>"),
        page(block("paragraph", "late."), number=3),
    )
    assert text == "It was\n\n> **Page 2 is missing:** &lt;crashed>\n\nlate.\n"


def test_csv_opens_in_a_spreadsheet_with_nothing_run():
    data = as_csv(table([["Café", "−1,200.5", "=1+1", "@x", "-2+3", 'a "b", c']]).cells)
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        ["Café", "-1,200.5", "'=1+1", "'@x", "'-2+3", 'a "b", c']
    ]
