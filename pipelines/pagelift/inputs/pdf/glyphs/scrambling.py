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
_MOST_CHECKED = 8  # different letters of a font
_FEWEST_UNLIKE = 3  # of those
_FEWEST_SURE = 2  # of those, that are plainly other letters
_ENOUGH_ALIKE = 2  # of its commonest letters, for the others to go unchecked
_ALIKE = 0.5  # a likeness to the mapped letter
_SURE = 0.8  # a likeness to another letter


def scrambled_fonts(glyphs: Glyphs, fonts: Mapping[str, FontUse]) -> set[str]:
    """Return the fonts that map letters to other letters.

    Only fonts whose text has too few vowels for words are checked against their outlines.
    """
    suspects = {
        name: letters
        for name, use in fonts.items()
        if not (use.spells_words or is_maths_font(name) or is_picture_font(name))
        and len(letters := [c for c, _ in use.counts.most_common() if c in _LETTERS]) >= _FEWEST_UNLIKE
    }
    found = set()
    for name, letters in suspects.items():
        ids = glyphs.showing({name: letters[:_MOST_CHECKED]})
        _, firsts, counts = np.unique(glyphs.code[ids], return_index=True, return_counts=True)
        if _is_scrambled(glyphs.at(ids[firsts[np.argsort(-counts, kind="stable")]])):
            found.add(name)
    return found


def _is_scrambled(commonest_first: Iterable[DrawnGlyph]) -> bool:
    """Return whether most of the glyphs are unlike their characters, and some clearly other letters.

    Icons and ornate letters are unlike their characters too, but match no other letter.
    """
    alike, unlike = 0, list[Shape]()
    for glyph in commonest_first:
        shape = (
            None if glyph.further else glyph_shape(glyph.font, [glyph.number_in_font], glyph.has_own_scale)
        )
        if shape is None:
            continue
        # Small capitals have the shape of capitals, but not the size.
        if best_match(shape._replace(middle=None), (glyph.character, glyph.character.upper()))[0] < _ALIKE:
            unlike.append(shape)
        elif (alike := alike + 1) >= _ENOUGH_ALIKE and not unlike:
            return False
    is_mostly_unlike = len(unlike) >= max(_FEWEST_UNLIKE, alike)
    return (
        is_mostly_unlike and sum(best_match(shape, _LETTERS)[0] >= _SURE for shape in unlike) >= _FEWEST_SURE
    )
