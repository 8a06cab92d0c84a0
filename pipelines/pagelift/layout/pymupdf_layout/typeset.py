"""Set OCR lines on a MuPDF text page, from which the model takes its features."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import pymupdf
from pymupdf import mupdf

from pagelift.geometry.boxes import Box
from pagelift.geometry.rules import Rules
from pagelift.records.items import TextLine
from pagelift.records.text.joining import is_cjk

_BLACK = mupdf.new_floats(1)


@cache
def _latin_font(bold: bool) -> tuple[mupdf.FzFont, list[tuple[int, float]]]:
    """Times, and for each of the first 256 characters its glyph and advance."""
    font = pymupdf.Font("tibo" if bold else "tiro").this
    return font, [
        (glyph, font.fz_advance_glyph(glyph, 0)) for glyph in map(font.fz_encode_character, range(256))
    ]


def _in_latin(character: str) -> str:
    """Letters that take up about as much room."""
    if character < "\u0100":
        return character
    return "hn" if is_cjk(character) else "n"


def typeset(lines: Sequence[TextLine], rules: Rules, page: Box, flags: int) -> pymupdf.TextPage:
    """A text page with OCR lines set where they were read, for the model to take its features from."""
    text_page = mupdf.FzStextPage(mupdf.FzRect(*page))
    device = mupdf.fz_new_stext_device(text_page, mupdf.FzStextOptions(flags))
    paint = (mupdf.FzMatrix(), mupdf.fz_device_gray(), [0.0], 1.0, mupdf.FzColorParams())
    for line in lines:
        (font, glyphs), size, text = _latin_font(line.bold), round(line.size), mupdf.FzText()
        raw_text, raw_font = text.m_internal, font.m_internal
        # A font's matrix sets its size by its area, so width is matched by spacing the letters instead.
        for word in line.words:
            letters = word.text if word.text.isascii() else "".join(map(_in_latin, word.text))
            stretch = word.box.width / max(sum(glyphs[ord(letter)][1] for letter in letters), 0.1)
            x, baseline = word.box.x0, line.baseline
            matrix = mupdf.ll_fz_make_matrix(size, 0, 0, -size, x, baseline)
            for code in map(ord, letters + " "):
                glyph, advance = glyphs[code]
                mupdf.ll_fz_show_glyph(raw_text, raw_font, matrix, glyph, code, 0, 0, 0, 0)
                matrix.e = x = x + stretch * advance
        mupdf.fz_fill_text(device, text, *paint)
    for rule in (*rules.across, *rules.down):
        path = mupdf.FzPath()
        mupdf.fz_rectto(path, *rule.grow(0.3))
        mupdf.fz_fill_path(device, path, 0, *paint[:2], _BLACK, *paint[3:])
    mupdf.fz_close_device(device)
    return pymupdf.TextPage(text_page)
