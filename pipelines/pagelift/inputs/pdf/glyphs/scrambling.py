"""Find the fonts whose map gives letters in place of other letters, where their sizes don't show it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from string import ascii_letters, digits

import numpy as np

from pagelift.inputs.pdf.glyphs.commands import DrawnGlyph, Glyphs
from pagelift.inputs.pdf.glyphs.encodings import is_picture_font
from pagelift.inputs.pdf.glyphs.fonts import FontUse
from pagelift.inputs.pdf.glyphs.outlines import Shape, best_match, glyph_shape
from pagelift.records.text.maths_fonts import is_maths_font

_LETTERS = ascii_letters + digits
_LETTERS_AND_SIGNS = "".join(map(chr, [*range(0x21, 0x7F), *range(0xA1, 0x100)]))
_SHORTEST_RUN = 3  # glyphs in a row, on average
_MOST_CHECKED = 8  # different letters of a font
_FEWEST_UNLIKE = 3  # of those
_FEWEST_SURE = 2  # of those, that are plainly other letters
_ENOUGH_ALIKE = 2  # of its commonest letters, for the others to go unchecked
_ALIKE = 0.5  # a likeness to the mapped letter
_SURE = 0.8  # a likeness to another letter
_LIKELY = 0.68  # the same, for most glyphs of a bitmap font


def scrambled_fonts(glyphs: Glyphs, fonts: Mapping[str, FontUse]) -> set[str]:
    """Return the fonts that map letters to other letters.

    Only fonts whose text has too few vowels for words are checked against their outlines.
    """
    found = set()
    for name, use in fonts.items():
        if use.spells_words or is_maths_font(name) or is_picture_font(name):
            continue
        # A Type 3 font often numbers its glyphs as they come, so its words may be mapped to signs as well.
        is_type3_text = use.has_own_scale and use.counts.total() >= _SHORTEST_RUN * use.runs
        choices = _LETTERS_AND_SIGNS if is_type3_text else _LETTERS
        characters = [character for character, _ in use.counts.most_common() if character in choices]
        if len(characters) < _FEWEST_UNLIKE:
            continue
        ids = glyphs.showing({name: characters[:_MOST_CHECKED]})
        _, firsts, counts = np.unique(glyphs.code[ids], return_index=True, return_counts=True)
        scores = _as_other_letters(glyphs.at(ids[firsts[np.argsort(-counts, kind="stable")]]))
        is_likely = is_type3_text and sum(score >= _LIKELY for score in scores) > _MOST_CHECKED / 2
        # Icons and ornate letters are unlike their characters too, but match no other letter.
        if is_likely or sum(score >= _SURE for score in scores) >= _FEWEST_SURE:
            found.add(name)
    return found


def _as_other_letters(commonest_first: Iterable[DrawnGlyph]) -> list[float]:
    """Return the best likeness to any letter of each glyph that is unlike its character, if most of them are."""
    alike, unlike = 0, list[Shape]()
    for glyph in commonest_first:
        shape = None if glyph.further else glyph_shape(glyph)
        if shape is None:
            continue
        # Small capitals have the shape of capitals, but not the size.
        if best_match(shape._replace(middle=None), (glyph.character, glyph.character.upper()))[0] < _ALIKE:
            unlike.append(shape)
        elif (alike := alike + 1) >= _ENOUGH_ALIKE and not unlike:
            return []
    is_mostly_unlike = len(unlike) >= max(_FEWEST_UNLIKE, alike)
    return [best_match(shape, _LETTERS)[0] for shape in unlike] if is_mostly_unlike else []
