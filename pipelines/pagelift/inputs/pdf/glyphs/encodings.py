"""Map the codes of the common symbol fonts to Unicode.

Their glyphs reach us as the Latin letter with the same code, or as that code plus U+F000.
"""

from __future__ import annotations

import re
from functools import lru_cache

UNKNOWN = "\ufffd"
# Stands for TeX's stroke of negation, which as a combining mark MuPDF would drop at the start of a line.
NEGATION = "\u29f8"
_PRIVATE_BASE = 0xF000


def _from(first: int, signs: str) -> dict[int, str]:
    return {code: sign for code, sign in enumerate(signs, first) if sign != UNKNOWN}


_SYMBOL = {
    **_from(
        0x20,
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    ),
    **_from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"),
    **_from(0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
}
# Adobe's own private codes for the parts of tall brackets, which TeX's fonts use too.
_BRACKET_PARTS = _from(0xF8E6, "⏐⎯®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭")
# Unicode's Dingbats block follows this font's order, but for the signs that it had already.
_DINGBATS = {
    **{code: chr(0x26E0 + code) for code in range(0x21, 0x7F)},
    **{code: chr(0x26C0 + code) for code in range(0xA1, 0xFF)},
    **{0x25: "☎", 0x2A: "☛", 0x2B: "☞", 0x48: "★", 0x6C: "●", 0x6E: "■", 0x77: "◗"},
    **_from(0x73, "▲▼◆"),
    **_from(0xA8, "♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩"),
    **_from(0xD5, "→↔↕"),
}
_WINGDINGS = {
    **{0x22: "✂", 0x28: "☎", 0x2A: "✉", 0x3F: "✍", 0x45: "☜", 0x46: "☞", 0x4A: "☺", 0x4C: "☹", 0xAB: "★"},
    **_from(0x6C, "●❍■☐☐❑❒⬧⧫◆❖⬥☒"),
    **_from(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
    **_from(0x9E, "·•▪○○○◉◎○▪☐"),
    **{0xD8: "➢", 0xE8: "➔", 0xF0: "⇨"},
    **_from(0xDF, "←→↑↓"),
    **_from(0xFB, "✗✓☒☑"),
}
_WINGDINGS_2 = {**_from(0x4F, "✗✓☒☑☒☒"), **_from(0x96, "•●●○"), 0x2A: "☐", 0x35: "☐", 0xA2: "■", 0xA3: "☐"}
_WEBDINGS = {0x34: "▶", 0x3D: "●", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"}
# The second font of Word's equation editor, and WPS Office's copy of it.
_MT_EXTRA = {
    **{0x3C: "⊲", 0x3E: "⊳", 0x43: "∐", 0x49: "∩", 0x51: "∵", 0x55: "∪"},
    **{0x61: "↦", 0x66: "≻", 0x68: "ℏ", 0x6C: "ℓ", 0x6D: "∓", 0x6F: "∘", 0x70: "≺"},
    **_from(0x4B, "…⋯⋮⋰⋱"),
}
_SPRINGER_LOGO = {0x31: " ", 0x32: " ", 0x33: "Springer"}  # a chess piece, a gap and the name
# By glyph number, which Word keeps: the raised and lowered forms, and the larger sizes, that it often fails to map.
_ITALIC_LETTERS = "".join(map(chr, range(0x1D434, 0x1D468))).replace("\U0001d455", "ℎ")
_CAMBRIA_MATH = {
    **{
        number: sign for first in (1827, 3002, 3250) for number, sign in _from(first, _ITALIC_LETTERS).items()
    },
    **_from(2868, "0123456789+−="),
    **_from(3116, "0123456789+−="),
    **_from(3427, "[[[[]]]](((())))"),
    **_from(3493, "√√√√"),
    **_from(4666, "(){}[]()[]{}()[]{}"),
    **{3397: "+", 3398: "−", 3400: "×", 3404: "=", 3406: "≈", 3409: "≤", 3410: "≥"},
    **{3505: "∫", 3533: "∑", 3627: "|", 3628: "|", 4593: "′"},
}
_FONTS = {
    r"mt[ -]?extra|kingsoftextra": _MT_EXTRA,
    r"advspring|springnew": _SPRINGER_LOGO,
    r"symbol(mt|ps|std)?\b|standardsym": _SYMBOL,
    r"(itc)?zapf ?dingbats|dingbats": _DINGBATS,
    r"wingdings[ -]?2": _WINGDINGS_2,
    r"wingdings(?![ -]?3)": _WINGDINGS,
    r"webdings": _WEBDINGS,
}
_ANY_PICTURE_FONT = re.compile(
    "(?i:dingbats|wingdings|webdings|fontawesome|^icon(s|font)|^icomoon)|Icon(?![a-rt-z])"
)


@lru_cache(maxsize=1024)
def _table_of(font: str) -> dict[int, str] | None:
    return next((table for name, table in _FONTS.items() if re.match(name, font, re.IGNORECASE)), None)


def is_picture_font(font: str) -> bool:
    return bool(_ANY_PICTURE_FONT.search(font))


def decoded(font: str, character: str) -> str:
    """The sign that the font shows for this character, which for most fonts is the character itself."""
    code = ord(character)
    if code in _BRACKET_PARTS:
        return _BRACKET_PARTS[code]
    table = _table_of(font) or {}
    if _PRIVATE_BASE <= code <= _PRIVATE_BASE + 0xFF:
        return table.get(code - _PRIVATE_BASE, character)
    if table is _SYMBOL:
        is_its_own = character in table.values() or character in "-*~µ·"
        return character if is_its_own else table.get(code, character)
    if is_picture_font(font) and (character.isalpha() or code <= 0xFF) and not character.isspace():
        return table.get(code, UNKNOWN)
    return table.get(code, character) if table in (_MT_EXTRA, _SPRINGER_LOGO) else character


def by_number(font: str, number: int) -> str | None:
    """Return the sign that has this glyph number in a font whose numbers are known."""
    return _CAMBRIA_MATH.get(number) if font.replace(" ", "").startswith("CambriaMath") else None
