"""Tables without frames that follow each other, with only an unnumbered caption between them."""

import pytest

from tests.helpers import parse_here, write_pdf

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


def test_a_section_title_does_not_part_a_table(tmp_path):
    head, *rows = TABLES[0]
    content = as_html([head, *rows, ["<b>Winter service</b>"], *rows], 40)
    (block,) = parse_here(write_pdf(tmp_path / "a.pdf", content)).blocks
    assert len(block.text.splitlines()) == 8
