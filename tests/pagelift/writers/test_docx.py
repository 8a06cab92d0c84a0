import io
import re

import docx
import pymupdf
from hypothesis import given, settings
from PIL import Image

from pagelift.records.extracted import Missing
from pagelift.records.page import Cell, Span
from tests.records import BOX, block, hostile, needs_libreoffice, page, table, through_libreoffice, written


def opened(*pages, **more):
    return docx.Document(io.BytesIO(written("docx", *pages, **more)))


def test_blocks_get_words_own_styles_and_text_keeps_its_own():
    spans = [
        Span(start=0, end=4, styles=["bold"]),
        Span(start=6, end=7, styles=["superscript"]),
        Span(start=8, end=11, styles=["strikethrough"]),
        Span(start=12, end=16, styles=[], link="https://example.org/a"),
        Span(start=17, end=20, styles=[], link="javascript:alert(1)"),
    ]
    blocks = [
        block("heading", "Ferries", level=2),
        block("paragraph", "Area m² old here bad.", spans=spans),
        block("code", "if a:\n    b()"),
        block("footnote", "1 A note\x02"),
    ]
    heading, text, code, note, missing = opened(page(*blocks), Missing(2, "damaged")).paragraphs
    assert [p.style.name for p in (heading, text, code, note)] == [
        "Heading 2",
        "Normal",
        "Code",
        "Footnote Text",
    ]
    assert [
        (r.text, r.bold, r.font.superscript, r.font.strike) for r in text.runs if r.element.rPr is not None
    ] == [
        ("Area", True, None, None),
        ("2", None, True, None),
        ("old", None, None, True),
    ]
    assert [(link.text, link.address) for link in text.hyperlinks] == [("here", "https://example.org/a")]
    assert (code.text, note.text, missing.text) == (
        "if a:\n    b()",
        "1 A note\ufffd",
        "Page 2 is missing: damaged",
    )


@settings(max_examples=15)
@given(hostile)
def test_text_stays_text(text):
    document = opened(page(block("list_item", text, marker=text), table([[text]])))
    assert (document.paragraphs[0].text, document.tables[0].cell(0, 0).text) == (text, text)


def test_a_table_keeps_its_merged_cells_and_repeats_its_head():
    spans = [(0, 0, 2, 1, "Route"), (0, 1, 1, 2, "Trips"), (1, 1, 1, 1, "May"), (1, 2, 1, 1, "June")]
    spans += [(2, 0, 2, 2, "Closed"), (2, 2, 1, 1, "5"), (3, 2, 1, 1, "6")]
    cells = [
        Cell(row=r, column=c, row_span=h, column_span=w, text=text, bbox=BOX) for r, c, h, w, text in spans
    ]
    (found,) = opened(page(block("table", "", cells=cells, header_rows=2))).tables
    assert [[cell.text for cell in row.cells] for row in found.rows] == [
        ["Route", "Trips", "Trips"],
        ["Route", "May", "June"],
        ["Closed", "Closed", "5"],
        ["Closed", "Closed", "6"],
    ]
    assert [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in found.rows] == [True, True, False, False]


def test_a_figure_has_its_size_on_the_page_and_stays_with_its_caption():
    png = io.BytesIO()
    Image.new("RGB", (400, 100), "red").save(png, "PNG")
    blocks = block("figure", "Q1", image="figures/a.png"), block("caption", "Figure 1", caption_of=0)
    document = opened(page(*blocks), figures={"figures/a.png": png.getvalue()})
    (shape,), (picture, caption) = document.inline_shapes, document.paragraphs
    assert (shape.width.pt, shape.height.pt) == (200, 50)
    assert [part.blob for part in document.part.package.image_parts] == [png.getvalue()]
    assert (picture.paragraph_format.keep_with_next, caption.style.name) == (True, "Caption")


def test_formulas_are_words_own_equations_and_bad_latex_is_shown_as_it_is():
    inline = block("paragraph", "Let x² be", spans=[Span(start=4, end=6, styles=["math"], latex="x^{2}")])
    display = block("formula", "", latex=r"\sum_{i}\frac{\sqrt{a}}{\hat{b}} \tag{3}")
    first, second, third = opened(page(inline, display, block("formula", "", latex=r"\frac{"))).paragraphs
    assert first._p.xpath("m:oMath/m:sSup/m:sup//m:t/text()") == ["2"]
    fraction = "m:oMathPara/m:oMath/m:nary/m:e/m:f"
    assert second._p.xpath(f"{fraction}/m:num/m:rad//m:t/text() | {fraction}/m:den/m:acc//m:t/text()") == [
        "a",
        "b",
    ]
    assert (second._p.xpath(".//m:t/text()")[-1], third.text) == ("(3)", r"\frac{")


@needs_libreoffice
def test_libreoffice_shows_each_list_items_own_marker_and_typesets_the_equations(tmp_path):
    markers = [("1.", 1), ("2.", 1), ("(h)", 2), ("(i)", 2), ("(j)", 2), ("3.", 1), ("i.", 2), ("ii.", 2)]
    markers += [("1.", 1), ("7.", 1), ("2.3", 1), ("[12]", 1), ("B)", 1), ("01.", 1), ("•", 1)]
    items = [
        block("list_item", f"item{n}", marker=marker, level=level)
        for n, (marker, level) in enumerate(markers)
    ]
    formulas = [
        r"\lim_{t\to0}|x|\in[0,1)",
        r"\begin{aligned}a&=b^{*}\\c&=\int_{0}^{1}x\end{aligned}",
        r"f=\begin{cases}1&x>0\\\overline{ab}\end{cases}",
    ]
    (tmp_path / "a.docx").write_bytes(
        written("docx", page(*items, *(block("formula", "", latex=f) for f in formulas)))
    )
    with pymupdf.open(through_libreoffice(tmp_path / "a.docx", "pdf")) as shown:
        text = "".join(sheet.get_text() for sheet in shown)
    assert re.findall(r"(\S+)\s+item\d+", text) == [marker for marker, _ in markers]
    assert "¿" not in text  # LibreOffice's sign of an equation that it can't read
