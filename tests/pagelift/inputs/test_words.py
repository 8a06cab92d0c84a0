"""Words as the page has them, where a producer or our own repairs might change them."""

import pymupdf
import pytest

from pagelift.records.text.joining import joint
from pagelift.writers.markdown import page_markdown
from tests.helpers import PRODUCERS, PROSE, parse_here, text_of


@pytest.fixture
def page():
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_textbox((72, 100, 520, 180), PROSE * 3, fontname="tiro")
        yield page


def draw(page, commands):
    xref = page.get_contents()[-1]
    page.parent.update_stream(xref, page.parent.xref_stream(xref) + f"\n{commands}".encode())


def parsed(page, folder):
    page.parent.save(folder / "a.pdf")
    return parse_here(folder / "a.pdf", ocr="never")


def test_kerning_in_a_font_that_has_real_spaces_is_no_space(page, tmp_path):
    draw(page, "BT /tiro 11 Tf 72 600 Td [(fifo) -90 (data) -90 (output) -90 (register)] TJ ET")
    assert text_of(parsed(page, tmp_path)).endswith("fifodataoutputregister")


def test_a_space_that_is_drawn_within_a_ligature_is_none(page, tmp_path):
    draw(page, "BT /tiro 11 Tf 72 600 Td [(It is signifi ) 250 (cant if it is so)] TJ ET")
    assert text_of(parsed(page, tmp_path)).endswith("It is significant if it is so")


@pytest.mark.parametrize(
    ("drawn", "actual", "read"),
    [
        ("Y", r"\\faTrophy", "a Y by"),
        ("novelist", "nov elist", "a novelist by"),
        ("novelist", " ", "a novelist by"),
        ("novelist", "a much longer text that the page never shows", "a novelist by"),
        ("SMALLCAPS", "Smallcaps", "a Smallcaps by"),
        ("X", "fjord", "a fjord by"),
    ],
)
def test_actual_text_stands_only_for_what_it_spells(drawn, actual, read, page, tmp_path):
    marked = f"/Span <</ActualText ({actual})>> BDC ({drawn}) Tj EMC"
    draw(page, f"BT /tiro 11 Tf 72 600 Td (She was a ) Tj {marked} ( by trade.) Tj ET")
    assert text_of(parsed(page, tmp_path)).endswith(f"She was {read} trade.")


def test_a_frames_side_that_is_hidden_behind_its_label_strikes_nothing(page, tmp_path):
    page.draw_line((200, 297), (250, 297), color=(0, 0, 1))
    page.draw_rect((199, 290, 251, 303), fill=(1, 1, 1), color=None)
    page.insert_text((200, 300), "Sheet DE-4", fontname="tiro")
    assert "Sheet DE-4" in (markdown := page_markdown(parsed(page, tmp_path), keep_headers=True))
    assert "~~" not in markdown


@pytest.mark.parametrize(("font", "before", "is_a_field"), [("cour", "return", False), ("helv", "", True)])
def test_a_boxed_x_is_a_tick_only_before_its_label(font, before, is_a_field, page, tmp_path):
    page.insert_text((100, 300), before, fontname=font, fontsize=10)
    page.draw_rect((143, 291, 155, 303))
    page.insert_text((146.5, 300), "x", fontname=font, fontsize=10)
    page.insert_text((162, 300), "plus one", fontname=font, fontsize=10)
    assert bool(parsed(page, tmp_path).fields) is is_a_field


def test_a_notes_star_is_no_bullet_but_those_of_a_list_are(page, tmp_path):
    page.insert_text(
        (72, 230), ["* Bring a rope with you", "* Bring a fender as well"], fontname="tiro", lineheight=1.6
    )
    assert [block.marker for block in parsed(page, tmp_path).blocks][-2:] == ["*", "*"]
    page.insert_text((72, 200), "The fare is 12 crowns* on weekdays.", fontname="tiro")
    assert "* Bring a rope" in text_of(parsed(page, tmp_path))


@pytest.mark.parametrize("rule", ["-" * 20, "_" * 20])
def test_a_typed_rule_above_the_footnotes_is_no_text(rule, page, tmp_path):
    page.insert_textbox((72, 640, 520, 700), PROSE * 2 + "It was un-", fontname="tiro")
    page.insert_text((72, 692), rule, fontname="tiro")
    page.insert_text((72, 706), f"1 {PROSE}", fontname="tiro", fontsize=8)
    assert rule[:4] not in text_of(parsed(page, tmp_path))


@pytest.mark.parametrize(
    ("before", "after", "gap"),
    [
        ("at https://example.org/a.", "The next sentence", " "),
        ("at https://example.org.", "2019. Accessed in May", " "),
        ("at https://example.org/", "and elsewhere", " "),
        ("at https://example.org/a", "and/or elsewhere", " "),
        ("at https://example.org/a,", "https://example.org/b", " "),
        ("at https://example.org/ha", "rbour/rules.html", ""),
        ("at https:", "//example.org", ""),
        ("새로운 책", "을 빌릴 수", ""),
        ("새로운 책을", "빌릴 수", " "),
        ("ตลาดเก่าและขอ", "ให้ผู้ใช้น้ำ", ""),
    ],
)
def test_where_a_line_ends_within_an_address_or_a_word(before, after, gap):
    assert joint(before, after) == (0, gap)


def test_a_link_tells_where_its_address_ends():
    assert joint("at https://example.org/", "Harbour today", "https://example.org/Harbour") == (0, "")
    assert joint("at https://example.org/a.", "org/b", "https://example.org/a.") == (0, " ")


def test_a_tall_root_wide_limits_and_formulas_in_cells():
    markdown = page_markdown(parse_here(PRODUCERS / "large_signs.pdf"), keep_headers=False)
    assert r"e=\sqrt{\frac{1}{N}\sum_{i=1}^{N}" in markdown
    assert r"F=\sum_{0\leq k_{1},k_{2}\leq n}^{(k_{1},k_{2})\neq(0,0)}" in markdown
    assert "| Tide | α<sup>2</sup> |" in markdown
    assert r"| Wind | $\frac{\vert x\vert }{\beta}$ |" in markdown


def test_greek_letters_that_are_mapped_to_dingbats(tmp_path):
    with pymupdf.open(PRODUCERS / "large_signs.pdf") as document:
        for font in (font for font in document[0].get_fonts() if "CMMI" in font[3]):
            xref = int(document.xref_get_key(font[0], "ToUnicode")[1].split()[0])
            document.update_stream(xref, document.xref_stream(xref).replace(b"<03B1>", b"<21B5>"))
        assert "↵" in pymupdf.open(stream=document.tobytes())[0].get_text()
        document.save(tmp_path / "a.pdf")
    assert "α<sup>2</sup>" in page_markdown(parse_here(tmp_path / "a.pdf"), keep_headers=False)


def test_the_strokes_and_underscores_that_tex_draws_apart():
    text = text_of(parse_here(PRODUCERS / "large_signs.pdf"))
    assert "Wacław Łada keeps the readings in gauge_data.csv and computes them with mean_height." in text
