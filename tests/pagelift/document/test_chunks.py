import json
import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelift.config.load import default_settings
from pagelift.document.chunks import chunks_of
from pagelift.document.joins.blocks import joined_blocks
from pagelift.records.extracted import Missing
from pagelift.records.page import Span
from tests.records import BOX, block, page, table, written


def chunks(*pages, size=2000):
    return [json.loads(line) for line in written("chunks", *pages, chunk_size=size).decode().splitlines()]


def heading(level, text):
    return block("heading", text, level=level)


def test_each_chunk_is_of_one_section_and_has_its_path_of_headings():
    first = page(
        block("paragraph", "Cover."), heading(1, "Part I"), heading(2, "Item 1"), heading(3, "Note 1")
    )
    second = page(
        block("paragraph", "One."),
        heading(3, "Note 2"),
        block("paragraph", "Two."),
        heading(2, "Item 2"),
        block("list_item", "Three.", marker="(a)", level=1),
        number=2,
    )
    assert [(c["id"], c["headings"], c["text"], c["pages"]) for c in chunks(first, second)] == [
        ("a#p1-0", [], "Cover.", [1]),
        ("a#p1-1", ["Part I", "Item 1", "Note 1"], "Part I\n\nItem 1\n\nNote 1\n\nOne.", [1, 2]),
        ("a#p2-1", ["Part I", "Item 1", "Note 2"], "Note 2\n\nTwo.", [2]),
        ("a#p2-3", ["Part I", "Item 2"], "Item 2\n\n(a) Three.", [2]),
    ]


def test_a_block_that_fits_a_chunk_stays_whole_and_a_longer_one_is_cut_at_sentences():
    sentence = "The ferry left at 6.30, as it does e.g. on Mondays."
    found = chunks(page(*(block("paragraph", " ".join([sentence] * n)) for n in (1, 2, 5))), size=110)
    assert [chunk["text"].count(sentence) for chunk in found] == [1, 2, 2, 2, 1]
    assert all(chunk["text"].endswith("Mondays.") for chunk in found)
    chinese = chunks(page(block("paragraph", "渡轮今年运送的乘客比往年都多，增长很快。" * 6)), size=50)
    assert [len(chunk["text"]) for chunk in chinese] == [40, 40, 40]


def test_a_piece_of_a_joined_paragraph_cites_only_its_own_pages():
    first = page(block("paragraph", "A first sentence stands wholly on page one. The second runs"))
    second = page(block("paragraph", "on to page two. A third one stands wholly on page two."), number=2)
    found = chunks(first, second, size=50)
    assert [chunk["pages"] for chunk in found] == [[1], [1, 2], [2]]
    assert found[2]["boxes"] == [{"page": 2, "bbox": list(BOX)}]


def test_a_large_table_is_cut_at_rows_with_its_caption_and_head_and_cites_its_rows():
    rows = [[f"Route {n}", f"{n}00"] for n in range(10, 30)]
    first = page(table([["Route", "Trips"], *rows[:10]], header_rows=1))
    second = page(
        table([["Route", "Trips"], *rows[10:]], header_rows=1),
        block("caption", "Table 1. Trips", caption_of=0),
        number=2,
    )
    found = chunks(first, second, size=200)
    opening = "Table 1. Trips\n\n| Route | Trips |\n| --- | --- |\n"
    assert all(chunk["text"].startswith(opening) for chunk in found)
    assert [row for chunk in found for row in chunk["text"].removeprefix(opening).splitlines()] == [
        f"| {name} | {trips} |" for name, trips in rows
    ]
    assert [[(box["page"], *box["bbox"][1::2]) for box in chunk["boxes"]] for chunk in found[1:]] == [
        [(1, 80, 110), (2, 10, 50)],
        [(2, 50, 110)],
    ]


def test_no_chunk_reaches_across_a_missing_page():
    pages = (
        page(block("paragraph", "One.")),
        Missing(2, "damaged"),
        page(block("paragraph", "Three."), number=3),
    )
    assert [chunk["pages"] for chunk in chunks(*pages)] == [[1], [3]]


@st.composite
def documents(draw):
    """Blocks whose words are all different, so that a lost one shows."""
    numbers = iter(range(100_000))

    def text(most):
        ends = draw(st.lists(st.sampled_from([" ", " ", ". ", "。", "\n", ""]), min_size=1, max_size=most))
        return "".join(f"W{next(numbers)}x{end}" for end in ends).strip()

    blocks = []
    for kind in draw(
        st.lists(st.sampled_from(["heading", "paragraph", "list_item", "code", "table"]), max_size=8)
    ):
        if kind == "table":
            columns, rows = draw(st.integers(1, 4)), draw(st.integers(1, 6))
            cells = [[text(5).replace("\n", " ") for _ in range(columns)] for _ in range(rows)]
            blocks.append(table(cells, header_rows=draw(st.integers(0, min(2, rows)))))
            blocks.append(block("caption", text(12), caption_of=len(blocks) - 1))
        else:
            blocks.append(block(kind, text(40), level=draw(st.integers(1, 3))))
    return page(*blocks)


@settings(max_examples=200)
@given(documents(), st.integers(50, 400))
def test_chunks_keep_to_their_size_and_together_hold_all_the_text(document, size):
    found = chunks(document, size=size)
    assert all(0 < len(chunk["text"]) <= size and chunk["boxes"] for chunk in found)
    assert len({chunk["id"] for chunk in found}) == len(found)
    texts = [item.text for b in document.blocks for item in b.cells or [b]]
    held = "\0".join(chunk["text"] for chunk in found)
    for run in re.findall(r"(?:W\d+x)+", " ".join(texts)):
        if len(run) < 15:  # a longer run may have been cut where it has no space
            assert run in held
    assert held.count("W") >= " ".join(texts).count("W")


def test_the_document_json_has_joined_blocks_with_ids_parents_and_boxes():
    first = page(
        heading(1, "Title"), block("header", "Running"), heading(2, "Ferries"), block("paragraph", "It ran")
    )
    second = page(
        block("paragraph", "all day."),
        block("figure", ""),
        block("caption", "A boat", caption_of=1),
        number=2,
    )
    document = json.loads(written("doc", first, second, Missing(3, "damaged")))
    assert (document["schema_version"], document["source"]) == (1, "a")
    assert [(b["id"], b["parent"], b["text"], b.get("describes")) for b in document["blocks"]] == [
        ("p1-0", None, "Title", None),
        ("p1-2", "p1-0", "Ferries", None),
        ("p1-3", "p1-2", "It ran all day.", None),
        ("p2-1", "p1-2", "", None),
        ("p2-2", "p1-2", "A boat", "p2-1"),
    ]
    assert [(box["page"], box["start"]) for box in document["blocks"][2]["boxes"]] == [(1, 0), (2, 7)]
    assert [(entry["page"], entry.get("width"), entry.get("error")) for entry in document["pages"]] == [
        (1, 600, None),
        (2, 600, None),
        (3, None, "damaged"),
    ]


def test_a_table_with_a_head_of_its_own_is_not_joined_to_the_one_before():
    def blocks(*head):
        first = page(table([["", "July 1, 2023"], ["Cash", "25,337"]], header_rows=1))
        second = page(table([list(head), ["Cash", "18,546"]], header_rows=1), number=2)
        return json.loads(written("doc", first, second))["blocks"]

    assert len(blocks("", "September 24, 2022")) == 2
    assert [b["text"] for b in blocks("Funds", "1,108")] == ["\nFunds\t1,108\nCash\t18,546"]


def test_plain_text_has_no_markup_but_keeps_what_the_page_means():
    struck = [Span(start=0, end=3, styles=["bold"]), Span(start=4, end=7, styles=["strikethrough"])]
    blocks = [
        heading(1, "Rules *"),
        block("paragraph", "may not keep", spans=struck),
        block("list_item", "one", marker="•", level=1),
        block("list_item", "two", marker="a)", level=2),
        table([["A", "B"], ["", "2"]]),
    ]
    assert written("txt", page(*blocks), Missing(2, "damaged")).decode() == (
        "Rules *\n\nmay ~~not~~ keep\n\n- one\n  a) two\n\nA\tB\n\t2\n\n[Page 2 is missing: damaged]\n"
    )


def test_a_long_tables_cells_are_not_gone_through_again_for_each_chunk():
    class Counted(list):
        passes = 0

        def __iter__(self):
            Counted.passes += 1
            return super().__iter__()

    rows = [["Route", "Trips"], *([f"Quay {number}", str(number)] for number in range(30))]
    pages = [page(table(rows, header_rows=1), number=number) for number in range(1, 11)]
    (joined,) = joined_blocks(pages, default_settings().output)
    joined.cells = Counted(joined.cells)
    found = list(chunks_of([joined], "a", 200))
    assert {number for chunk in found for number in chunk.pages} == set(range(1, 11))
    assert Counted.passes < len(found)


def steps_taken(function):
    """The number of Python calls and generator steps, which stands in for time."""
    steps, usual = [], sys.getprofile()
    sys.setprofile(lambda *_: steps.append(None))
    try:
        function()
    finally:
        sys.setprofile(usual)
    return len(steps)


@pytest.mark.parametrize(
    "first_row", [["Quay", "Calls daily."], ["", "and on Sundays."]], ids=["whole", "cut"]
)
@pytest.mark.parametrize("name", ["md", "chunks"])
def test_the_work_on_a_long_table_grows_in_step_with_its_pages(name, first_row):
    rows = [["Route", "Service"], first_row, *[["Pier", "The ferry calls here on weekdays"]] * 3]

    def work(count):
        pages = [page(table(rows, header_rows=1), number=number + 1) for number in range(count)]
        pages.append(page(block("paragraph", "That is all."), number=count + 1))
        assert len(list(joined_blocks(pages, default_settings().output))) == 2
        return steps_taken(lambda: written(name, *pages))

    work(2)  # the first call imports the writer
    assert work(80) < 4.4 * work(20)
