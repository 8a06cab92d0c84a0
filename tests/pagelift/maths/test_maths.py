"""Formulas as LaTeX, from the glyphs that TeX and LibreOffice set."""

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from latex2mathml.converter import convert
from lxml import html

from pagelift.geometry.boxes import Box
from pagelift.maths.atoms import UnexplainedError
from pagelift.maths.tree import formula_latex
from pagelift.records.items import Glyph
from pagelift.writers.markdown import page_markdown
from pagelift.writers.markup.mathml import mathml
from tests.helpers import PRODUCERS, PROSE, parse_here, run

DISPLAYED = [
    r"y=\frac{t}{1+t^{2}}+\sqrt[3]{x^{2^{k}}} \tag{1}",
    r"\sum_{i=1}^{n}\hat{x}_{i}\overline{ab}=\lim_{h\to 0}\int_{0}^{1}\sin\theta d\theta",
    r"\mathbf{A}=\begin{pmatrix} 1 & a \\ b & \frac{1}{2} \end{pmatrix}"
    r"\left(\frac{\mathcal{L}}{2}\right)^{2}\binom{n}{k}",
    r"f(x)=\begin{cases} x^{2} & \mathrm{if}\ x>0 \\ 0 & \text{in all other cases} \end{cases}",
    r"\begin{aligned} u&=a+b \\ &\neq c-d \end{aligned}",
]


@pytest.mark.parametrize("fonts", ["cm", "lmodern", "mathptmx", "mathpazo"])
def test_formulas_as_tex_sets_them_and_the_prose_around_them(fonts):
    page = parse_here(PRODUCERS / f"formulas.{fonts}.pdf", ocr="never")
    assert [block.latex for block in page.blocks if block.type == "formula"] == DISPLAYED
    assert page_markdown(page, keep_headers=False).startswith(
        r"The *usual* toll[^1] for 40 m<sup>2</sup> of deck is \$12, or $(n+1)^{3}$ if "
        r"$x_{i_{k}}\leq\frac{a}{b}$ holds for all $\alpha\in\mathbb{R}$, and the keeper takes no notice"
    )
    first = next(span for span in page.blocks[0].spans if span.latex)
    assert (first.styles, page.blocks[0].text[first.start : first.end].replace(" ", "")) == (
        ["math"],
        "(n+1)³",
    )
    assert page.warnings == []


def test_formulas_as_libreoffice_sets_them():
    markdown = page_markdown(parse_here(PRODUCERS / "formulas.libreoffice.pdf"), keep_headers=False)
    assert "$$\ny=\\frac{t}{1+t^{2}}\n$$" in markdown
    assert "$$\nS=\\sum_{i=1}^{n}\\sqrt{x_{i}+\\alpha}\n$$" in markdown
    assert r"A boat for which $a^{2}\leq\beta$ passes free" in markdown


def test_on_a_scan_a_formula_is_a_formula(tmp_path):
    with pymupdf.open(PRODUCERS / "formulas.cm.pdf") as document:
        document[0].get_pixmap(dpi=200).save(tmp_path / "a.png")
    kinds = [block.type for block in parse_here(tmp_path / "a.png").blocks]
    assert kinds.count("formula") >= 4
    assert "heading" not in kinds


def test_a_formula_with_an_unknown_glyph_keeps_its_picture_and_is_reported(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_textbox((72, 100, 523, 160), PROSE * 2)
        page.insert_font("odd", fontbuffer=pymupdf.Font("cjk").buffer)
        for x, text, font in (
            (270, "x", "tiit"),
            (279, "\xa3", "symb"),
            (290, "y", "tiit"),
            (297, "龜", "odd"),
        ):
            page.insert_text((x, 160), text, fontname=font)
        document.xref_set_key(
            next(font[0] for font in page.get_fonts() if font[4] == "odd"), "ToUnicode", "null"
        )
        document.save(tmp_path / "a.pdf")
    done = run("parse", tmp_path / "a.pdf", "-o", tmp_path / "out")
    assert "page 1: 1 formula could not be written as LaTeX" in done.stderr
    assert "![](figures/page-0001-1.png)\n\nx ≤" in (tmp_path / "out" / "a.pdf" / "document.md").read_text()


@pytest.mark.parametrize("x", [278, 500])
def test_the_rule_under_a_running_header_is_no_fractions_bar(x, tmp_path):
    page = pymupdf.open().new_page()
    page.insert_text((x, 70), "Tolls", fontname="tiro")
    page.draw_line((72, 75), (523, 75), width=0.4)
    for at, text, font in (
        (72, "The toll is due if", "tiro"),
        (152, "x", "tiit"),
        (160, "\xa3", "symb"),
        (170, "y", "tiit"),
    ):
        page.insert_text((at, 90), text, fontname=font)
    page.insert_textbox((72, 100, 523, 200), PROSE * 2, fontname="tiro")
    page.parent.save(tmp_path / "a.pdf")
    markdown = page_markdown(parse_here(tmp_path / "a.pdf"), keep_headers=True)
    assert "Tolls\n\nThe toll is due if $x\\leq y$" in markdown


def test_the_html_view_typesets_formulas_and_lets_no_markup_through(tmp_path):
    run("parse", PRODUCERS / "formulas.cm.pdf", "-o", tmp_path, "-f", "html")
    tree = html.parse(tmp_path / "formulas.cm.pdf" / "document.html")
    assert (len(tree.xpath("//math[@display]")), len(tree.xpath("//p/math"))) == (5, 3)
    assert tree.xpath("//span[@class='number']/text()") == ["(1)"]
    hostile = html.fromstring(mathml(r"\href{https://example.org}{x}\text{<script>&lt;b>}"))
    assert hostile.xpath("//script | //b | //@href") == []


def glyph(order, text, column, row, size):
    x, y = 5.0 * column, 3.0 * row
    height = size * (2 if text in "([{|" and row % 2 else 0.7)
    return Glyph(
        text,
        Box(x, y - height, x + size / 2, y),
        y,
        size,
        "CMMI10" if text in "xα" else "CMR10",
        False,
        False,
        order,
    )


places = st.tuples(
    st.sampled_from("xα2sin+=∑√()[]{}|ˆ′°%_\\^&#$"),
    st.integers(0, 8),
    st.integers(0, 6),
    st.sampled_from([5, 7, 10]),
)


@given(
    st.lists(places, min_size=1, max_size=9),
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=2),
)
def test_whatever_the_glyphs_the_latex_parses(placed, bars):
    try:
        latex = formula_latex(
            [glyph(order, *place) for order, place in enumerate(placed)],
            [Box(5 * column, 3 * row, 5 * column + 12, 3 * row + 0.4) for column, row in bars],
        )
    except UnexplainedError:
        return
    assert convert(latex).startswith("<math")


def test_a_ligature_of_three_letters_does_not_break_a_line_with_a_formula(tmp_path):
    with pymupdf.open() as document:
        page, face = document.new_page(), pymupdf.Font("tiro")
        page.insert_textbox((72, 100, 520, 220), PROSE * 3)
        writer = pymupdf.TextWriter(page.rect)
        writer.append((72, 260), "The tolls are su\ufb03cient for every boat with ", face)
        for text, font in (("x", "tiit"), (" ∈ ", "symb"), ("A", "tiit")):
            writer.append(writer.last_point, text, pymupdf.Font(font))
        writer.append(writer.last_point, " on the river.", face)
        writer.write_text(page)
        own = next(entry[0] for entry in page.get_fonts() if entry[3] == face.name)
        pairs = f"1 beginbfchar <{face.has_glyph(0xFB03):04x}> <006600660069> endbfchar endcmap"
        cmap = int(document.xref_get_key(own, "ToUnicode")[1].split()[0])
        document.update_stream(cmap, document.xref_stream(cmap).replace(b"endcmap", pairs.encode()))
        document.save(tmp_path / "a.pdf")
    markdown = page_markdown(parse_here(tmp_path / "a.pdf", ocr="never"), keep_headers=False)
    assert markdown.splitlines()[-1] == r"The tolls are sufficient for every boat with $x\in A$ on the river."
