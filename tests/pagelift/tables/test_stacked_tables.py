"""Tables without frames that follow each other, with only an unnumbered caption between them."""

import pytest

from pagelift.geometry.boxes import Box
from pagelift.geometry.rules import Rules
from pagelift.tables.extent.stacked import split_at_captions
from tests.helpers import line, parse_here, write_pdf

CAPTIONS = ["Crossings that were made on each of the winter routes", "Fuel that each of the vessels used"]
TABLES = [
    [
        ["Route", "Days", "Crossings"],
        ["North pier", "61", "412"],
        ["Island", "58", "371"],
        ["Bay", "12", "96"],
    ],
    [
        ["Vessel", "Hours", "Litres"],
        ["Morning Star", "310", "9410"],
        ["Gull", "295", "8820"],
        ["Tern", "88", "2100"],
    ],
]


def as_html(rows, padding):
    head = "".join(
        f'<th style="border-bottom: 0.5pt solid #999; padding-right: {padding}pt">{text}</th>'
        for text in rows[0]
    )
    body = "".join("<tr>" + "".join(f"<td>{text}</td>" for text in row) + "</tr>" for row in rows[1:])
    return f'<table style="border-collapse: collapse; text-align: left"><tr>{head}</tr>{body}</table>'


@pytest.mark.parametrize("style", ["b", "i"])
def test_each_table_keeps_its_own_rows(style, tmp_path):
    content = "".join(
        f'<p style="margin: 14pt 0 4pt"><{style}>{caption}</{style}></p>{as_html(rows, padding)}'
        for caption, rows, padding in zip(CAPTIONS, TABLES, (24, 40), strict=True)
    )
    page = parse_here(write_pdf(tmp_path / "a.pdf", content))
    tables = [[row.split("\t") for row in block.text.splitlines()] for block in page.blocks if block.cells]
    assert tables == TABLES
    assert [block.text for block in page.blocks if not block.cells] == CAPTIONS


@pytest.mark.parametrize(
    ("head", "column", "ruled_at", "label", "caption_top", "sizes"),
    [
        pytest.param("Hours", 200, [], "paragraph", 50, [6, 6], id="other columns"),
        pytest.param("Hours", 150, [77], "heading", 50, [6, 6], id="the same columns under a ruled head"),
        pytest.param("Hours", 150, [], "heading", 50, [13], id="a section in the same columns"),
        pytest.param(
            "Hours", 150, [77, 89, 101], "heading", 50, [13], id="a section whose rows are all ruled"
        ),
        pytest.param("310", 200, [77], "heading", 50, [13], id="a section that starts with figures"),
        pytest.param("Hours", 200, [77], "table", 50, [13], id="a title that is labelled as the table's"),
        pytest.param("Hours", 200, [77], "paragraph", 38, [13], id="a line that goes with the row above"),
    ],
)
def test_a_caption_parts_tables_and_a_section_title_does_not(
    head, column, ruled_at, label, caption_top, sizes
):
    above = [line(text, x, y) for y in (0, 12, 24) for text, x in (("Island", 0), ("58", 150))]
    below = [line("Vessel", 0, 66), line(head, column, 66)]
    below += [line(text, x, y) for y in (78, 90) for text, x in (("Gull", 0), ("295", column))]
    phrases = [*above, line(CAPTIONS[1], 0, caption_top), *below]
    kinds = ["table"] * len(above) + [label] + ["table"] * len(below)
    rules = Rules([Box(0, y, 240, y) for y in ruled_at], [])
    assert [
        len(part) for part in split_at_captions(list(range(len(phrases))), phrases, kinds, rules)
    ] == sizes
