import pymupdf

from pagelift.geometry.boxes import Box
from pagelift.tables.slanet import cells_from_tokens
from tests.helpers import PROSE, STAMP_TEXT, draw_stamp, parse_here, text_of, write_pdf


def test_the_curved_text_of_a_stamp_is_read(tmp_path):
    with pymupdf.open(write_pdf(tmp_path / "plain.pdf", f"<p>{PROSE * 2}</p>")) as document:
        page = document[0]
        draw_stamp(page, pymupdf.Point(400, 330))
        page.get_pixmap(dpi=200).save(tmp_path / "stamped.png")
    page = parse_here(tmp_path / "stamped.png", stages={"seal": {"enabled": True}})
    assert [block.text for block in page.blocks if block.type == "seal"] == [STAMP_TEXT]
    assert PROSE.strip() in text_of(page)


def test_a_table_past_the_models_500_tokens_is_whole(tmp_path, slanet_places):
    rows = [[f"Boat {row}", *(str(100 + 7 * row + column) for column in range(9))] for row in range(56)]
    with pymupdf.open() as document:
        page = document.new_page()
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                page.draw_rect((50 + 50 * column, 50 + 13 * row, 100 + 50 * column, 63 + 13 * row), width=0.5)
                page.insert_text((54 + 50 * column, 60 + 13 * row), text, fontsize=8)
        document.save(tmp_path / "a.pdf")
    page = parse_here(tmp_path / "a.pdf", stages={"table": {"always": True}})
    assert page.stages["table"].model == "SLANet_plus"
    assert [row.split("\t") for row in text_of(page).splitlines()] == rows
    assert [{phrase.text: place for phrase, place in places.items()} for places in slanet_places] == [
        {text: (row, column) for row, cells in enumerate(rows) for column, text in enumerate(cells)}
    ]


def test_tokens_are_laid_out_as_a_browser_would():
    tokens = ["<tr>", "<td", ' rowspan="2"', ">", "</td>", "<td", ' colspan="2"', ">", "</td>", "</tr>"]
    cells = cells_from_tokens([*tokens, "<tr>", "<td></td>", "<td></td>", "</tr>"], [Box(0, 0, 1, 1)] * 4, 0)
    assert [(c.row, c.column, c.row_span, c.column_span) for c in cells] == [
        (0, 0, 2, 1),
        (0, 1, 1, 2),
        (1, 1, 1, 1),
        (1, 2, 1, 1),
    ]
