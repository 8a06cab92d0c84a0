"""Check a font's character map against the numbers of its glyphs.

Many producers embed a font with its original numbers, which follow the order of ASCII. A glyph that is mapped
out of that order, or to the character of another glyph, may be mapped wrongly.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from pagelift.inputs.pdf.arrays.codes import from_keys, keys_of
from pagelift.inputs.pdf.glyphs.commands import GlyphKey, Glyphs

_PRINTABLE = range(ord("!"), ord("~") + 1)
_NUMBERS = 1 << 16  # that a font may have
_FEWEST_IN_ORDER = 6  # different glyphs
_IN_ORDER = 0.7  # the share of those that are mapped to ASCII


class Numbering(NamedTuple):
    suspects: dict[str, set[str]]  # for each font, the characters that may be mapped wrongly
    expected: dict[GlyphKey, str]  # what a glyph's number suggests, where that is not its character


def check_numbering(glyphs: Glyphs) -> Numbering:
    drawn = glyphs.is_drawn
    kinds = np.unique(
        keys_of(glyphs.font, glyphs.code)[drawn] * _NUMBERS + glyphs.items["gid"][drawn] % _NUMBERS
    )
    keys, numbers = np.divmod(kinds, _NUMBERS)
    found = Numbering(defaultdict(set), {})
    for font, character in zip(*from_keys(keys[1:][keys[1:] == keys[:-1]]), strict=True):
        if ord(character) in _PRINTABLE:
            found.suspects[glyphs.font_names[font]].add(character)
    fonts: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for font, character, number in zip(*from_keys(keys), numbers.tolist(), strict=True):
        fonts[font].append((number, character))
    for font, own in fonts.items():
        if (offset := _offset(own)) is not None:
            for number, character in own:
                if number + offset in _PRINTABLE and number + offset != ord(character) and character != " ":
                    found.suspects[glyphs.font_names[font]].add(character)
                    found.expected[font, number, character] = chr(number + offset)
    return found


def _offset(glyphs: list[tuple[int, str]]) -> int | None:
    """Return the difference between a glyph's code and its number, if it is the same for most of a font."""
    offsets = Counter([ord(character) - number for number, character in glyphs if "!" <= character <= "~"])
    offset, count = max(offsets.items(), key=lambda entry: entry[1], default=(0, 0))
    return offset if count >= max(_FEWEST_IN_ORDER, _IN_ORDER * offsets.total()) else None
