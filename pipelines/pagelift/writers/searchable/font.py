"""A glyphless font: its characters have widths and Unicode mappings, but no visible shapes."""

from __future__ import annotations

import io
import unicodedata
from collections.abc import Iterable
from itertools import islice

import pymupdf
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from pagelift.records.items import ASCENT, DESCENT
from pagelift.writers.searchable.objects import add_object

_NAME = "Glyphless"
_EM = 1000  # the font's units
_NARROW = 500  # a width, in those
_ASCENT = round(ASCENT * _EM)
_DESCENT = -round(DESCENT * _EM)
_ENTRIES_IN_A_BLOCK = 100  # the most that a CMap allows
_YEAR_2000 = 3_029_529_600  # in a font's seconds; a fixed date keeps the bytes the same


class GlyphlessFont:
    def __init__(self, document: pymupdf.Document, characters: Iterable[str]) -> None:
        """Add the font to a PDF."""
        self._codes = {character: code for code, character in enumerate(sorted(set(characters)), 1)}
        descriptor = add_object(
            document,
            f"/Type/FontDescriptor/FontName/{_NAME}/Flags 4/FontBBox[0 {_DESCENT} {_EM} {_ASCENT}]/ItalicAngle 0"
            f"/Ascent {_ASCENT}/Descent {_DESCENT}/CapHeight {_ASCENT}/StemV 80"
            f"/FontFile2 {add_object(document, '', _font_file())} 0 R",
        )
        all_to_the_blank_glyph = add_object(document, "", b"\0\1" * (len(self._codes) + 1))
        widths = " ".join(str(_width(character)) for character in self._codes)
        glyphs = add_object(
            document,
            f"/Type/Font/Subtype/CIDFontType2/BaseFont/{_NAME}/FontDescriptor {descriptor} 0 R/W[1[{widths}]]"
            "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
            f"/CIDToGIDMap {all_to_the_blank_glyph} 0 R",
        )
        self.xref = add_object(
            document,
            f"/Type/Font/Subtype/Type0/BaseFont/{_NAME}/Encoding/Identity-H/DescendantFonts[{glyphs} 0 R]"
            f"/ToUnicode {add_object(document, '', self._meanings())} 0 R",
        )

    def encoded(self, text: str) -> str:
        return "<" + "".join(f"{self._codes[character]:04x}" for character in text) + ">"

    def ems(self, text: str) -> float:
        """Return a text's width in ems."""
        return sum(map(_width, text)) / _EM

    def _meanings(self) -> bytes:
        """Return the ToUnicode CMap, which maps each code to its character."""
        entries = (
            f"<{code:04x}> <{character.encode('utf-16-be').hex()}>" for character, code in self._codes.items()
        )
        lines = [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo <</Registry (Adobe) /Ordering (UCS) /Supplement 0>> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange <0000> <ffff> endcodespacerange",
        ]
        while block := list(islice(entries, _ENTRIES_IN_A_BLOCK)):
            lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
        return "\n".join([*lines, "endcmap CMapName currentdict /CMap defineresource pop end end"]).encode()


def _width(character: str) -> int:
    return _EM if unicodedata.east_asian_width(character) in ("W", "F") else _NARROW


def _font_file() -> bytes:
    """Build a TrueType font with one blank glyph.

    The glyph has two corners and no area, since PDFium takes a word's box from its glyphs.
    """
    pen = TTGlyphPen(None)
    pen.moveTo((0, _DESCENT))
    pen.lineTo((_NARROW, _ASCENT))
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "blank": pen.glyph()}
    builder = FontBuilder(_EM)
    builder.updateHead(created=_YEAR_2000, modified=_YEAR_2000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (_NARROW, 0)))
    builder.setupHorizontalHeader(ascent=_ASCENT, descent=_DESCENT)
    builder.setupNameTable({"familyName": _NAME, "styleName": "Regular"})
    builder.setupPost()
    file = io.BytesIO()
    builder.save(file)
    return file.getvalue()
