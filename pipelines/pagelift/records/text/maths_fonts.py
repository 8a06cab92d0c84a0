"""Recognise mathematical fonts by their names."""

from __future__ import annotations

import re
from functools import lru_cache

ITALIC_FONT = r"cmmi|math-?italic|eur[mb]|[tp]xb?mi|m-italic|mtmi|mt2mi|mathsit"
_SYMBOL_FONT = r"cmb?sy|maths?symb|[tp]xb?sy|m-sy|regular-symbol|mtsy|mt2sy|msam"
ALPHABET_FONTS = {
    "mathbb": r"msbm|bbm|bbold|dsrom|[tp]xsyb|m-syb|blackboard",
    "mathfrak": r"euf[mb]|frak",
    "mathcal": rf"eus[mb]|rsfs|math(cal|scr)|{_SYMBOL_FONT}",
}
_MATHS_FONT = re.compile(
    "|".join([ITALIC_FONT, *ALPHABET_FONTS.values(), r"math|cmex|euex|[tp]xex|mtex|--m-|mt-?extra"]), re.I
)


@lru_cache(maxsize=256)
def is_symbol_font(font: str) -> bool:
    """Return whether this is one of the fonts in which TeX has its relations and operators."""
    return bool(re.search(_SYMBOL_FONT, font, re.IGNORECASE))


@lru_cache(maxsize=256)
def is_maths_font(font: str) -> bool:
    return bool(_MATHS_FONT.search(font))
