"""Each glyph that a reader can't see is left out, and each that they can see stays."""

import pymupdf
import pytest

from tests.helpers import PROSE, parse_here, text_of, text_png
from tests.hiding import BLACK, RED, WHITE, WORD, add_field, cover, parsed, write


def black_on_black(page):
    page.draw_rect(WORD, fill=BLACK)
    write(page)


def white_across_other_print(page):
    page.insert_text((90, 102), "Quigley", color=WHITE)


def under_a_stroke(page):
    write(page)
    page.draw_line((158, 196), (215, 196), color=RED, width=9)


def under_a_marker(page):
    write(page)
    marker = page.add_ink_annot([[(158, 196), (215, 196)]])
    marker.set_border(width=14)
    marker.set_colors(stroke=BLACK)
    marker.update()


def under_a_black_highlight(page):
    write(page)
    highlight = page.add_highlight_annot(WORD)
    highlight.set_colors(stroke=BLACK)
    highlight.update()


def slanted(page, colour=WHITE):
    page.insert_text((200, 500), "Quigley", color=colour, morph=(pymupdf.Point(200, 500), pymupdf.Matrix(45)))


def slanted_and_covered(page):
    slanted(page, BLACK)
    page.draw_rect((180, 450, 250, 510), fill=RED)


def tiny_and_covered(page):
    write(page, size=2)
    page.draw_rect((159, 198.3, 170, 200.6), fill=BLACK, color=None)


def replaced_on_a_patch(page):
    write(page)
    page.draw_rect(WORD, fill=RED)
    page.insert_text((160, 200), "Removed", color=WHITE)


def with_other_words_declared(page):
    write(page, WHITE)
    stream = page.get_contents()[-1]
    page.parent.update_stream(
        stream, b"/Span <</ActualText (Quigley)>> BDC " + page.parent.xref_stream(stream) + b" EMC"
    )


def letters(text):
    return sorted(filter(str.isalpha, text))


@pytest.mark.parametrize(
    "hide",
    [
        black_on_black,
        white_across_other_print,
        under_a_stroke,
        under_a_marker,
        under_a_black_highlight,
        slanted,
        slanted_and_covered,
        tiny_and_covered,
        replaced_on_a_patch,
        with_other_words_declared,
        pytest.param(lambda page: write(page, WHITE), id="white"),
        pytest.param(lambda page: write(page, (0.97, 0.97, 0.97)), id="nearly white"),
        pytest.param(lambda page: write(page, WHITE, size=2), id="tiny and white"),
        pytest.param(lambda page: write(page, size=0.3), id="a speck"),
        pytest.param(lambda page: write(page, fill_opacity=0.02), id="transparent"),
    ],
)
def test_a_hidden_word_is_left_out_of_a_visible_line(hide, tmp_path):
    text = text_of(parsed(tmp_path, hide)).replace("Removed", "")
    assert letters(text) == letters(PROSE[:80] + "The witness is from the harbour.")


def white_on_black(page):
    page.draw_rect(WORD, fill=BLACK)
    write(page, WHITE)


def white_and_running_off_its_bar(page):
    page.draw_rect((158, 188, 180, 204), fill=BLACK)
    write(page, WHITE)


def outlined(page):
    write(page, render_mode=2, fill=WHITE)


def framed_thickly(page):
    write(page)
    page.draw_rect(WORD + (-3, -3, 3, 3), color=RED, width=4)  # noqa: RUF005


def twice_with_glass_between(page):
    write(page)
    page.draw_rect(WORD, fill=RED, fill_opacity=0.01)
    write(page)
    page.draw_rect(WORD, fill=RED, fill_opacity=0.01)


@pytest.mark.parametrize(
    "show",
    [
        white_on_black,
        white_and_running_off_its_bar,
        outlined,
        framed_thickly,
        twice_with_glass_between,
        pytest.param(lambda page: write(page, (0.88, 0.88, 0.88)), id="pale"),
        pytest.param(lambda page: write(page, (1, 1, 0.7)), id="yellow"),
        pytest.param(lambda page: write(page, size=2), id="small"),
    ],
)
def test_a_word_that_shows_stays(show, tmp_path):
    assert "Quigley" in text_of(parsed(tmp_path, show))


@pytest.mark.parametrize("ocr", ["auto", "always"])
@pytest.mark.parametrize("rotation", [0, 90])
def test_what_is_marked_for_redaction_is_left_out_with_a_warning(ocr, rotation, tmp_path):
    def draw(page):
        write(page)
        page.insert_image((72, 300, 392, 380), filename=text_png(tmp_path / "a.png", "Quigley sailed"))
        page.add_redact_annot(WORD)
        page.add_redact_annot((72, 300, 392, 380))
        page.set_rotation(rotation)

    page = parsed(tmp_path, draw, ocr=ocr)
    assert "Quig" not in page.model_dump_json()
    assert "from the harbour" in text_of(page)
    assert "2 areas marked for redaction" in page.warnings[0]


def test_a_field_gives_only_as_much_of_its_value_as_shows(tmp_path):
    def draw(page):
        add_field(page, "Visible", 300)
        add_field(page, "Quigley", 340)
        cover(page, (70, 338, 302, 362), WHITE)
        layer = page.parent.add_ocg("answers", on=False)
        page.parent.xref_set_key(add_field(page, "Quigley", 380).xref, "OC", f"{layer} 0 R")
        add_field(page, "Captain Quigley", 420)
        cover(page, (117, 418, 302, 442), BLACK)
        page.draw_rect((70, 458, 302, 482), fill=BLACK)
        add_field(page, "Quigley", 460)
        add_field(page, "Quigley", 500)
        page.add_redact_annot((70, 498, 302, 522))
        page.insert_text((74, 554), "." * 40)
        cover(page, (70, 538, 302, 562), WHITE)
        add_field(page, "Written over dots", 540)

    page = parsed(tmp_path, draw)
    assert "Quig" not in page.model_dump_json()
    assert [field.value for field in page.fields if field.value] == [
        "Visible",
        "Captain",
        "Written over dots",
    ]


def test_a_type_3_font_that_claims_a_tiny_size_and_no_bounds_is_read(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 100), PROSE[:80])
        glyph = document.get_new_xref()
        document.update_object(glyph, "<<>>")
        document.update_stream(glyph, b"60 0 d0 5 0 50 10 re 5 0 10 70 re f")
        font = (
            f"<</Type/Font/Subtype/Type3/FontBBox[0 0 0 0]/FontMatrix[1 0 0 1 0 0]/CharProcs<</L {glyph} 0 R>>"
            "/Encoding<</Differences[76/L]>>/FirstChar 76/LastChar 76/Widths[60]>>"
        )
        resources = int(document.xref_get_key(page.xref, "Resources")[1].split()[0])
        document.xref_set_key(resources, "Font/T3", font)
        stream = page.get_contents()[-1]
        document.update_stream(
            stream, document.xref_stream(stream) + b" BT /T3 0.12 Tf 72 500 Td (LLL) Tj ET"
        )
        document.save(tmp_path / "a.pdf")
    assert "LLL" in text_of(parse_here(tmp_path / "a.pdf", ocr="never"))
