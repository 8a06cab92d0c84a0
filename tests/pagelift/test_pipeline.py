"""Whole pages through real models."""

import pymupdf
import pytest
from PIL import Image

from tests.helpers import CASES, PROSE, SAMPLES, parse_here, text_of, write_pdf


def rows_of(page):
    (table,) = [block for block in page.blocks if block.type == "table"]
    return [row.split("\t") for row in table.text.splitlines()]


def test_a_two_column_report_is_read_in_order_with_no_paddle_model():
    page = parse_here(SAMPLES / "report.pdf")
    headings = [(block.level, block.text) for block in page.blocks if block.type == "heading"]
    assert headings == [
        (1, "Harbour Ferry Annual Review"),
        (2, "1 Summary"),
        (2, "2 Traffic"),
        (2, "3 The fleet"),
    ]
    assert [page.blocks[0].type, page.blocks[-1].type] == ["header", "footer"]
    assert [block.marker for block in page.blocks if block.type == "list_item"] == ["•"] * 3
    captions = {
        block.text[:7]: page.blocks[block.caption_of].type for block in page.blocks if block.type == "caption"
    }
    assert captions == {"Figure ": "figure", "Table 1": "table"}
    assert "134" in next(block.text for block in page.blocks if block.type == "figure")
    assert rows_of(page)[1] == ["North quay", "5,840", "251,300", "97%"]
    assert {name: run.model for name, run in page.stages.items()} == {"layout": "pagelift"}


def test_a_caption_stays_with_its_wide_table_below_two_columns():
    page = parse_here(SAMPLES / "report.pdf", 2)
    assert [block.type for block in page.blocks[1:-1]] == ["heading", "paragraph"] * 2 + ["caption", "table"]
    assert rows_of(page)[1] == ["Fuel", "184,000", "171,500", "-6.8%"]


def test_a_crooked_scan_gives_its_table():
    page = parse_here(SAMPLES / "scan.jpg")
    assert (page.blocks[0].type, page.blocks[0].text) == ("heading", "Delivery note")
    assert rows_of(page)[3] == ["Life jackets", "25", "52.00", "1,300.00"]
    assert {line.origin for block in page.blocks for line in block.lines} == {"ocr"}


@pytest.mark.parametrize(("dash", "border", "dpi"), [("–", 0, 80), ("-", 0.5, 150)])
def test_a_scanned_table_keeps_its_lone_dashes_and_its_empty_cells(dash, border, dpi, tmp_path):
    rows = [
        ["Route", "Spring", "Summer", "Autumn"],
        ["North", "120", dash, "310"],
        ["South", dash, "450", ""],
        ["Island", "275", "", dash],
        ["Bridge", "640", "725", "815"],
    ]
    cells = "".join(f"<tr>{''.join(f'<td>{text}</td>' for text in row)}</tr>" for row in rows)
    cells = cells.replace(dash, f'<span style="color: #aaa">{dash}</span>')
    style = f"table {{border-collapse: collapse}} td {{padding: 3pt 20pt; border: {border}pt solid}}"
    pdf = write_pdf(tmp_path / "a.pdf", f"<style>{style}</style><p>{PROSE * 3}</p><table>{cells}</table>")
    pymupdf.open(pdf)[0].get_pixmap(dpi=dpi).save(tmp_path / "a.png")
    any_dash = str.maketrans("-–—−", dash * 4)
    assert [
        [text.translate(any_dash) for text in row] for row in rows_of(parse_here(tmp_path / "a.png"))
    ] == rows


def test_scanned_chinese_has_its_blocks_and_no_spaces():
    page = parse_here(SAMPLES / "chinese.jpg")
    assert [block.type for block in page.blocks] == [
        "heading",
        "heading",
        "paragraph",
        "heading",
        "paragraph",
    ]
    assert "新增的旅客大多是过去开车过桥的上班族" in page.blocks[2].text
    assert " " not in text_of(page)


def test_the_paddle_preset_runs_every_paddle_model(slanet_places):
    config = {"ocr": "always", "stages": {"layout": {"always": True}, "table": {"always": True}}}
    page = parse_here(SAMPLES / "report.pdf", **config)
    assert {page.stages[stage].model for stage in ("layout", "table")} == {"PicoDet_layout_1x", "SLANet_plus"}
    assert rows_of(page)[2] == ["Mill island", "2,920", "118,450", "95%"]
    assert [len(set(places.values())) for places in slanet_places] == [4 * len(rows_of(page))]
    assert "Only nine crossings were cancelled" in text_of(page)


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_boxes_of_a_turned_scan_lie_on_the_text_as_shown(turn, tmp_path):
    upright = Image.open(SAMPLES / "scan.jpg")
    x0, y0, x1, y1 = parse_here(SAMPLES / "scan.jpg").blocks[0].bbox
    upright.rotate(-turn, expand=True).save(tmp_path / "turned.png")
    width, height = upright.size
    wanted = {
        90: (height - y1, x0, height - y0, x1),
        180: (width - x1, height - y1, width - x0, height - y0),
        270: (y0, width - x1, y1, width - x0),
    }
    page = parse_here(tmp_path / "turned.png")
    assert (page.rotation, page.blocks[0].text) == (turn, "Delivery note")
    assert page.blocks[0].bbox == pytest.approx(wanted[turn], abs=8)


@pytest.mark.parametrize(
    ("name", "number"), [("cropbox_offset.pdf", 1), *(("rotate_shown_sideways.pdf", n) for n in (1, 2, 3))]
)
def test_boxes_of_a_turned_or_cropped_pdf_lie_on_the_text_as_shown(name, number):
    block, source = parse_here(CASES / name, number).blocks[0], pymupdf.open(CASES / name)[number - 1]
    assert block.bbox == pytest.approx(
        tuple(source.search_for(block.lines[0].text)[0] * source.rotation_matrix), abs=6
    )


def test_a_turned_ruled_table_keeps_its_cells(tmp_path):
    with pymupdf.open(SAMPLES / "report.pdf") as document:
        document[0].set_rotation(90)
        document.save(tmp_path / "turned.pdf")
    assert rows_of(parse_here(tmp_path / "turned.pdf")) == rows_of(parse_here(SAMPLES / "report.pdf"))


def test_styles_links_code_and_nested_lists(tmp_path):
    content = f"""<p>{PROSE * 3}It is <i>new</i>, see <a href="https://example.org/a">the notice</a><sup>2</sup>.</p>
    <ul><li>First of the items<ul><li>Nested within it</li></ul></li><li>Second of the items</li></ul>
    <pre>for boat in fleet:\n    boat.sail(early=True)</pre><p>{PROSE * 3}</p>"""
    blocks = parse_here(write_pdf(tmp_path / "a.pdf", content)).blocks
    spans = {blocks[0].text[span.start : span.end]: span.link or span.styles for span in blocks[0].spans}
    assert spans == {"new": ["italic"], "the notice": "https://example.org/a", "²": ["superscript"]}
    assert [block.level for block in blocks if block.type == "list_item"] == [1, 2, 1]
    assert [block.text for block in blocks if block.type == "code"] == [
        "for boat in fleet:\n    boat.sail(early=True)"
    ]


def test_right_to_left_text_is_in_the_order_of_reading(tmp_path):
    words = "המעבורת של הבוקר הסיעה יותר נוסעים באביב הזה מאשר בכל עונה אחרת מאז שנפתח הקו בין שני החופים של הנמל הישן"
    assert (
        text_of(parse_here(write_pdf(tmp_path / "a.pdf", f'<p dir="rtl">{words}</p>'))).split()
        == words.split()
    )


def test_vertical_text_runs_down_and_then_to_the_left(tmp_path):
    columns = [
        "今年渡轮运送的旅客比往年都多新增",
        "的旅客大多是过去开车过桥的上班族",
        "船员在高峰时段加设了第二条通道。",
    ]
    with pymupdf.open() as document:
        page = document.new_page()
        for across, column in enumerate(columns):
            for down, character in enumerate(column):
                page.insert_text(
                    (400 - 20 * across, 200 + 13 * down), character, fontname="china-s", fontsize=12
                )
        document.save(tmp_path / "a.pdf")
    assert text_of(parse_here(tmp_path / "a.pdf")).replace("\n", "") == "".join(columns)


def test_an_honest_font_with_tight_metrics_is_not_sent_to_ocr(tmp_path):
    with pymupdf.open(write_pdf(tmp_path / "a.pdf", f"<p>{PROSE * 4}</p>")) as document:
        for xref in range(1, document.xref_length()):
            if document.xref_get_key(xref, "LineMetrics")[1] == "/FontDescriptor":
                document.xref_set_key(xref, "Ascent", "690")
                document.xref_set_key(xref, "Descent", "-200")
        document.save(tmp_path / "tight.pdf")
    assert list(parse_here(tmp_path / "tight.pdf").stages) == ["layout"]


def test_ocr_never_says_what_it_could_not_read():
    page = parse_here(SAMPLES / "scan.jpg", ocr="never")
    assert page.warnings == ["the page has no text layer, and OCR is off"]
