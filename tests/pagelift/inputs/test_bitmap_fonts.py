"""Type 3 fonts whose unit is a pixel, as in old TeX papers, are read from the text layer."""

import numpy as np
import pymupdf
import pytest

from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.text.layer import read_text_layer

EM = 80  # pixels
FACE = pymupdf.Font("tiro")
TEX_CODES = {"“": 0x5C, "–": 0x7B, "—": 0x7C, "\ufb01": 12, "\ufb02": 13}


def glyph_procedure(character, is_mirrored):
    with pymupdf.open() as document:
        page = document.new_page(width=2 * EM, height=2 * EM)
        writer = pymupdf.TextWriter(page.rect)
        writer.append((0, EM), character, FACE, EM)
        writer.write_text(page)
        pixels = np.frombuffer(page.get_pixmap(colorspace="gray").samples, np.uint8).reshape(2 * EM, -1)
    rows, columns = (pixels < 128).nonzero()
    low, high = sorted((1 if is_mirrored else -1) * (row - EM) for row in (rows.min(), rows.max() + 1))
    place = f"{2 * EM} 0 0 {-2 * EM} 0 {EM}" if is_mirrored else f"{2 * EM} 0 0 {2 * EM} 0 {-EM}"
    return (
        f"{width(character)} 0 {columns.min()} {low} {columns.max() + 1} {high} d1 {place} cm "
        f"BI /IM true /W {2 * EM} /H {2 * EM} /BPC 1 /F /AHx ID {np.packbits(pixels >= 128).tobytes().hex()}> EI"
    ).encode()


def width(character):
    return round(EM * FACE.glyph_advance(ord(character)))


def layer_of(lines, codes, is_mirrored=False, size=10):
    """Set the lines with a gap for each space and a small kern after each letter."""
    shown = {codes.get(character, ord(character)): character for character in set("".join(lines)) - {" "}}
    with pymupdf.open() as document:
        page, procedures = document.new_page(), []
        page.insert_text((72, 800), "Page 1")
        for code, character in shown.items():
            xref = document.get_new_xref()
            document.update_object(xref, "<<>>")
            document.update_stream(xref, glyph_procedure(character, is_mirrored))
            procedures.append(f"/{code} {xref} 0 R")
        widths = " ".join(str(width(shown[code]) if code in shown else 0) for code in range(128))
        font = (
            f"<</Type/Font/Subtype/Type3/FontBBox[0 -{EM} {EM} {EM}]/FontMatrix[1 0 0 1 0 0]"
            f"/CharProcs<<{' '.join(procedures)}>>/FirstChar 0/LastChar 127/Widths[{widths}]"
            f"/Encoding<</Differences[{' '.join(f'{code}/{code}' for code in shown)}]>>>>"
        )
        document.xref_set_key(
            int(document.xref_get_key(page.xref, "Resources")[1].split()[0]), "Font/T3", font
        )
        stream, unit = page.get_contents()[-1], size / EM
        content = document.xref_stream(stream).decode()
        for at, line in enumerate(lines):
            text = " ".join("-25000" if c == " " else f"<{codes.get(c, ord(c)):02x}> -2000" for c in line)
            place = f"{unit} 0 0 {-unit if is_mirrored else unit} 72 {700 - 14 * at}"
            content += f" BT /T3 1 Tf {place} Tm [{text}] TJ ET"
        document.update_stream(stream, content.encode())
        with pymupdf.open(stream=document.tobytes()) as saved:
            return read_text_layer(PdfCanvas.of(saved, 1))


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_words_lines_and_the_signs_at_texs_codes(is_mirrored):
    lines = ["The \ufb01rst client receives a “Round Value—", "see pages 12–15 for the \ufb02ow of data"]
    read = layer_of(lines, TEX_CODES, is_mirrored).lines[1:]
    assert [line.text for line in read] == [
        "The first client receives a “Round Value—",
        "see pages 12–15 for the flow of data",
    ]
    assert [line.size for line in read] == pytest.approx([10, 10], abs=0.5)


def test_signs_that_are_what_their_codes_say_stay():
    line = "while (more) { total = a | b; print(total: done) }"
    assert layer_of([line], {}).lines[-1].text == line


def test_a_font_that_numbers_its_glyphs_as_they_come_is_left_to_ocr():
    line = "TOTAL DUE 2450"
    codes = {character: code for code, character in enumerate(dict.fromkeys(line.replace(" ", "")), 0x21)}
    layer = layer_of([line], codes)
    assert ([line.text for line in layer.lines], len(layer.garbled)) == (["Page 1"], 1)


def test_a_picture_that_is_drawn_with_tiny_glyphs_is_not_text():
    layer = layer_of(["?W2@@@@@6X?O&@@@@@@@@@@5"] * 8, {}, size=0.06)
    assert ([line.text for line in layer.lines], layer.garbled) == (["Page 1"], [])


def test_a_font_of_which_the_page_has_only_a_small_full_stop_is_text():
    assert [line.text for line in layer_of(["."], {}, size=5).lines] == ["Page 1", "."]
