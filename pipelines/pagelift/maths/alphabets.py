"""Identify which letters are variables, and their mathematical alphabet (bold, script, fraktur and so on)."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from pagelift.records.items import Glyph
from pagelift.records.text.maths_fonts import ALPHABET_FONTS, ITALIC_FONT

# By the words in a letter's Unicode name. The first that it has counts.
_ALPHABET_NAMES = {
    "DOUBLE-STRUCK": "mathbb", "FRAKTUR": "mathfrak", "BLACK-LETTER": "mathfrak", "SCRIPT": "mathcal",
    "BOLD ITALIC": "boldsymbol", "BOLD": "mathbf", "SANS-SERIF": "mathsf", "MONOSPACE": "mathtt",
}  # fmt: skip
# Unicode's normalisation would turn these into the ordinary forms of their letters.
_VARIANT_FORMS = {"𝜙": "ϕ", "𝜖": "ϵ", "𝜗": "ϑ", "𝜚": "ϱ", "𝜛": "ϖ"}
VARIABLE = ""
UPRIGHT = "mathrm"
FIRST_MATHS_LETTER = "\U0001d400"  # the start of Unicode's Mathematical Alphanumeric Symbols


def letter_of(glyph: Glyph) -> tuple[str, str] | None:
    """The plain letter or digit, and the LaTeX command for its alphabet. None for any other sign."""
    return letter_in(glyph.text[0], glyph.font, glyph.bold, glyph.italic)


@lru_cache(maxsize=4096)
def letter_in(character: str, font: str, is_bold: bool, is_italic: bool) -> tuple[str, str] | None:
    if character >= FIRST_MATHS_LETTER or character in "ℎℂℍℕℙℚℝℤℬℰℱℋℐℒℳℛℭℌℨ":
        name = unicodedata.name(character, "")
        alphabet = next((command for words, command in _ALPHABET_NAMES.items() if words in name), VARIABLE)
        plain = _VARIANT_FORMS.get(character) or unicodedata.normalize("NFKC", character)
        return ("ℓ", VARIABLE) if character == "𝓁" else (plain, alphabet)
    if not character.isalnum() or character in "ˆˇ":
        return None
    if not character.isascii():
        is_greek = "GREEK" in unicodedata.name(character, "") or character in "µℓℏħıȷℵℜℑ\u2126"
        return character, ("boldsymbol" if is_bold else VARIABLE) if is_greek else UPRIGHT
    if character.isdigit():
        return character, "mathbf" if is_bold else VARIABLE
    for alphabet, names in ALPHABET_FONTS.items():
        if re.search(names, font, re.IGNORECASE):
            return character, alphabet
    if is_italic or re.search(ITALIC_FONT, font, re.IGNORECASE):
        return character, "boldsymbol" if is_bold else VARIABLE
    return character, "mathbf" if is_bold else UPRIGHT
