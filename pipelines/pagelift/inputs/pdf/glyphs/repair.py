"""Find the glyphs that a font's character map gets wrong, and read them by their encoding, name or outline.

A glyph is checked if it has no character, if its size does not fit its character, or if its font holds only a
few signs. So is a digit, sign or capital among small letters, a dingbat in a font for mathematics, and a
space that has ink, and a glyph whose number does not fit its character. That finds a minus stored as "2",
θ stored as ✓, a space stored as "#", T stored as "h", and the ligatures in "Pacifc" and "Rela6ve". A visible
space, such as ␣, stays a space.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from string import ascii_letters, ascii_lowercase, digits
from typing import NamedTuple

import numpy as np
from pymupdf import mupdf

from pagelift.inputs.pdf.arrays.codes import among, as_text
from pagelift.inputs.pdf.glyphs.commands import DrawnGlyph, GlyphKey, Recording
from pagelift.inputs.pdf.glyphs.encodings import NEGATION, UNKNOWN, by_number, decoded, is_picture_font
from pagelift.inputs.pdf.glyphs.fonts import MEANINGLESS, FontUse
from pagelift.inputs.pdf.glyphs.numbering import check_numbering
from pagelift.inputs.pdf.glyphs.outlines import Shape, best_match, glyph_shape, likeness
from pagelift.inputs.pdf.glyphs.rewriting import Edits
from pagelift.inputs.pdf.text.characters import Characters
from pagelift.records.text import signs
from pagelift.records.text.maths_fonts import is_maths_font, is_symbol_font

_SIGNS = (
    *"−-+=<>≤≥±×÷≈≠∼∞√∑∏∫∂∈→←↑↓()[]{}/|°′%&*†‡§¶©®™€£¥$?!:;,.“”‘’—•■▲►▶➤◆★✓✗□○¯ˆ˜",
    *"αβγδεζηθκλμνξπρστφχψωΓΔΘΛΠΦΨΩ",
)
_PICTURES = "→←↑↓•■▲►▶➤◆★✓✗□○"
_UPRIGHT_STROKES = frozenset("1Iijl!|[]†")  # too alike for an outline to overrule the map
_LARGE_SIGNS = "()[]{}∑∏∫√"  # these may be stretched, and hang from the baseline
_HANGING = -0.35  # ems from the baseline to their middle
_LIKELY_LARGE = 0.6  # a likeness
_LIGATURES = ("fi", "fl", "ff", "ffi", "ffl", "ft", "ti", "tt", "tti", "Th")
_LETTERS = (*ascii_letters, *digits, *_LIGATURES)
_LIGATURE_CODES = "\x0b\x0c\x1c\x1d\x1e\x1f"  # TeX has ligatures at these codes, which count as white space
# TeX's bitmap fonts have no character map, and other signs at these codes.
_TEX_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
_TEX_CONTROLS = {
    **{0: "−", 16: "“", 17: "”", 21: "–", 22: "—"},
    **dict(enumerate(_TEX_LIGATURES, 11)),
    **dict(enumerate(_TEX_LIGATURES, 27)),
}
_TEX_SIGNS = {"\\": "“", '"': "”", "{": "–", "|": "—", ";": ",", ":": ".", "=": "/"}
_MISTAKEN = {"⼜": "又口"}  # macOS gives this radical for both ideographs
_SHOWN_SPACES = {UNKNOWN, *"␣·•.□¶→"}  # what a listing, an editor or a font that lacks it may draw for one
_AS_MAPPED = 0.5  # a likeness, for a glyph to be what its map says
_AS_MAPPED_IN_A_WORD = 0.62  # the same, for one that is out of place or of another width
_AS_EXPECTED = 0.35  # the same, for a sign that TeX has at its code
_CERTAIN = 0.92  # a likeness
_SURE = 0.72  # a likeness, for it to be read as something else
_SURE_WITHOUT_SIZE = 0.85
_CLEARLY_BETTER = 0.25  # likeness more than the mapped character has
_FAR_BETTER = 0.42  # the same, where the map is likelier to be right
_PRIVATE_CODES = 0xE000  # the first of them; U+FFFD comes later
_WORD_GAP = 0.15  # ems
_EM_DASH = 0.95  # ems
_WIDEST_SIGN = 1.25  # ems; anything wider is a picture, such as that of a key
_FEW_GLYPHS = 16  # different ones on a page, in a font of signs
_SHORT_RUN = 2.0  # glyphs in a row, on average; signs come singly
_WIDEST_ALONE = {"T": 0.9, "f": 0.48}  # ems; a wider one may be a ligature that is mapped to its first letter
# Fonts of mathematics whose letters come singly, as signs do, but are mapped rightly.
_ALWAYS_A_LETTER = re.compile(
    r"^(cm(sy|bsy|mi)|msbm|eu[fs]|rsfs)|math.*(sy|cal|scr|ital)|(tx|px).*(sy|mi)", re.I
)
# TeX names the larger forms of a sign after the sign.
_SIZE_IN_NAME = re.compile(r"(display|text|low|[bB]igg?)\d?$|(?<=wide)\d$")
_TEX_NAMES = {
    **dict.fromkeys(("hatwide", "hatwider", "hatwidest"), "ˆ"),
    **dict.fromkeys(("tildewide", "tildewider", "tildewidest"), "˜"),
    **dict.fromkeys(("vextendsingle", "barex"), "|"),
    **dict.fromkeys(("vextenddouble", "bardblex"), "‖"),
    **dict.fromkeys(("mapsto", "mapstochar"), "↦"),
    **dict.fromkeys(("radicaltp", "radicalvertex", "radicalbt"), "⎷"),  # the parts of a tall root
    "suppress": NEGATION,  # the stroke of the Polish ł
    **{"contintegral": "∮", "union": "⋃", "intersection": "⋂", "nequal": "≠", "simequal": "≅"},
}


class Source(Enum):
    """Where a glyph's text comes from."""

    FACT = auto()  # its map, its encoding, its name, an outline that leaves no doubt, or OCR
    GUESS = auto()  # it has no character, so its outline alone
    DOUBTED_MAP = auto()  # its map, although its outline does not fit that


class Repair(NamedTuple):
    glyph: DrawnGlyph
    text: str
    source: Source


def doubtful(fonts: Mapping[str, FontUse]) -> dict[str, set[str]]:
    """Return, for each font, the characters whose mapping should be checked."""
    found = {
        name: {c for c in use.counts if _is_doubtful(name, use, c)}
        for name, use in fonts.items()
        if not (is_picture_font(name) and use.spells_words)  # a text font under a wrong name
    }
    return {name: characters for name, characters in found.items() if characters}


def _is_doubtful(font: str, use: FontUse, character: str) -> bool:
    if character.isspace():
        return character in _LIGATURE_CODES or character in use.inked_spaces
    if _is_always_doubtful(font, character) or use.misfits(character) or use.is_blank(character):
        return True
    if use.has_own_scale and (character in _TEX_SIGNS or character in "<>"):
        return True
    if character >= "\u0250":  # nobody reaches these by mistake
        return False
    if use.shapes.get(character, (1, 0, 0))[2] > _WIDEST_ALONE.get(character, math.inf):
        return True
    is_of_signs = len(use.counts) <= _FEW_GLYPHS and use.counts.total() <= _SHORT_RUN * use.runs
    is_maths_letter = character.isascii() and character.isalpha() and _ALWAYS_A_LETTER.search(font)
    return is_of_signs and not is_maths_letter


@lru_cache(maxsize=8192)
def _is_always_doubtful(font: str, character: str) -> bool:
    is_undecoded = MEANINGLESS.match(character) or decoded(font, character) != character
    is_a_number = by_number(font, ord(character))  # some producers give the glyph's number as its character
    return bool(is_undecoded or is_a_number) or character in _MISTAKEN or _is_no_mathematics(font, character)


def _is_no_mathematics(font: str, character: str) -> bool:
    """Return whether a maths font's character is a symbol that does not belong in mathematics.

    macOS maps the Greek letters and large operators of TeX's fonts to dingbats and keyboard symbols.
    """
    is_symbol = unicodedata.category(character) in ("So", "Sm") and not character.isascii()
    return is_symbol and character not in signs.NAMES and is_maths_font(font)


def repairs(recording: Recording, fonts: Mapping[str, FontUse]) -> list[Repair]:
    """Return every glyph of the doubtful characters, with what it shows."""
    suspects, numbering = doubtful(fonts), check_numbering(recording.glyphs)
    for font in numbering.suspects.keys() & fonts.keys():
        if not (is_picture_font(font) or is_maths_font(font)):
            suspects[font] = suspects.get(font, set()) | numbering.suspects[font]
    found = _read_all(recording, fonts, suspects, set(), numbering.expected)
    # A subset that numbers its glyphs as they come maps a space to a sign, and others to digits and capitals.
    renumbered = {
        glyph.font_name
        for glyph, text, _ in found
        if text == " " and glyph.character.isascii() and glyph.character.isprintable()
    }
    renumbered = {font for font in renumbered if not is_picture_font(font)}
    if not renumbered:
        return found
    more = {font: set(fonts[font].counts) - set(f"{ascii_lowercase} ") for font in renumbered}
    suspects |= {font: suspects[font] | own for font, own in more.items()}
    return _read_all(recording, fonts, suspects, renumbered, numbering.expected)


def _read_all(
    recording: Recording,
    fonts: Mapping[str, FontUse],
    suspects: Mapping[str, set[str]],
    distrusted: set[str],
    expected: Mapping[GlyphKey, str],
) -> list[Repair]:
    """Return a repair for every glyph of the suspect characters. Each distinct glyph is identified once."""
    found = []
    readings: dict[GlyphKey, tuple[str, Source]] = {}
    for glyph in recording.glyphs.at(recording.glyphs.showing(suspects)):
        if (key := glyph.key) not in readings:
            readings[key] = _read(
                glyph, fonts[glyph.font_name], glyph.font_name in distrusted, expected.get(key)
            )
        found.append(Repair(glyph, *readings[key]))
    return found


def repair_in_place(chars: Characters, repaired: Sequence[Repair]) -> bool:
    """Write the repairs into the extracted characters, which is far quicker than extracting the text again.

    Returns False if the extracted characters don't pair up with the glyphs, or may lack spaces.
    """
    changed: dict[str, set[str]] = defaultdict(set)
    for glyph, text, _ in repaired:
        if text != glyph.character:
            changed[glyph.font_name].add(glyph.character)
    names = chars.font_names
    rows = among(changed, names, chars.font, chars.code)
    own = [(glyph, text) for glyph, text, _ in repaired if glyph.character in changed[glyph.font_name]]
    extracted = zip(map(names.__getitem__, chars.font[rows].tolist()), as_text(chars.code[rows]), strict=True)
    if list(extracted) != [(glyph.font_name, glyph.character) for glyph, _ in own]:
        return False
    # MuPDF makes no space after a glyph that has no character, which may turn out to be a word's last letter.
    ends = rows[(chars.code[rows] >= _PRIVATE_CODES) & np.array([text.isalnum() for _, text in own], bool)]
    ends = ends[ends + 1 < len(chars)]
    is_apart = chars.box[0, ends + 1] - chars.box[2, ends] > _WORD_GAP * chars.size[ends]
    if (is_apart & ~chars.starts_line[ends + 1]).any():
        return False
    for row, (_, text) in zip(rows.tolist(), own, strict=True):
        chars.spell(row, text)
    return True


def negations(recording: Recording) -> Edits:
    strokes = dict.fromkeys(filter(is_symbol_font, recording.glyphs.font_names), "\u0338")
    return dict.fromkeys(recording.glyphs.showing(strokes).tolist(), NEGATION)


def _read(glyph: DrawnGlyph, use: FontUse, is_distrusted: bool, expected: str | None) -> tuple[str, Source]:
    font = glyph.font_name
    if glyph.further and not MEANINGLESS.match(glyph.further):
        return glyph.character, Source.FACT
    said = decoded(font, glyph.character)
    is_unmapped = bool(MEANINGLESS.match(said))
    if not is_unmapped and said != glyph.character:
        return said, Source.FACT
    has_no_character = is_unmapped or said == " " or ord(said) == glyph.number_in_font
    if has_no_character and (numbered := by_number(font, glyph.number_in_font)):
        return numbered, Source.FACT
    named = _by_name(glyph) if is_unmapped or _is_no_mathematics(font, said) else None
    if named and (is_unmapped or named in signs.NAMES or named in signs.BRACKET_PARTS):
        return named, Source.FACT
    shape = glyph_shape(glyph)
    if shape is None:
        return " " if is_unmapped or is_distrusted or use.is_blank(said) else said, Source.FACT
    if said in _MISTAKEN:
        return best_match(shape, _MISTAKEN[said])[1], Source.FACT
    if expected and (likeness(shape, expected) or 0) >= max(_SURE, _fit(shape, said) + _FAR_BETTER):
        return expected, Source.FACT
    if glyph.has_own_scale and (in_tex := _by_tex_code(glyph.number_in_font, shape, said)):
        return in_tex, Source.FACT
    if said.isspace() and said not in _LIGATURE_CODES:
        text = (_by_name(glyph) or "").strip() or guessed(shape, font)
        return (
            (said, Source.FACT) if text in _SHOWN_SPACES or not glyph.number_in_font else (text, Source.GUESS)
        )
    if shape.middle is not None and shape.middle < _HANGING:
        score, sign = best_match(shape._replace(proportion=None, middle=None), _LARGE_SIGNS)
        if score >= _LIKELY_LARGE and (is_unmapped or said.isascii()):
            return sign, Source.FACT
    if is_unmapped:
        return guessed(shape, font), Source.GUESS
    checked = _checked(shape, said)
    is_suspect = (
        (is_distrusted or use.misfits(said)) and checked not in _LIGATURES and not is_maths_font(font)
    )
    is_doubted = is_suspect and (likeness(shape, said) or 0) < _AS_MAPPED_IN_A_WORD
    return checked, Source.DOUBTED_MAP if is_doubted else Source.FACT


def _by_tex_code(code: int, shape: Shape, said: str) -> str | None:
    """Return the text that TeX has at a Type 3 glyph's code, if its shape agrees."""
    if said in _TEX_SIGNS:
        text, needed = _TEX_SIGNS[said], max(_AS_EXPECTED, _fit(shape, said))
    elif said == " " or MEANINGLESS.match(said):
        text, needed = _TEX_CONTROLS.get(code, chr(code)), _AS_MAPPED_IN_A_WORD
    else:
        return None
    return text if text.isprintable() and (likeness(shape, text) or 0) >= needed else None


def guessed(shape: Shape, font: str) -> str:
    """Return the character that an outline is very like, or else UNKNOWN."""
    score, sign = _best_sign(shape, _PICTURES if is_picture_font(font) else (*_SIGNS, *_LETTERS))
    return sign if score >= _SURE else UNKNOWN


def _by_name(glyph: DrawnGlyph) -> str | None:
    font = mupdf.FzFont(mupdf.ll_fz_keep_font(glyph.font))
    name = _SIZE_IN_NAME.sub("", mupdf.fz_get_glyph_name2(font, glyph.number_in_font))
    if name in _TEX_NAMES:
        return _TEX_NAMES[name]
    if styled := re.fullmatch("([A-Z])(bbb|cal)", name):
        return _mathematical(styled[1], "DOUBLE-STRUCK" if styled[2] == "bbb" else "SCRIPT")
    if not re.fullmatch(r"[A-Za-z_]{2,}1?|uni[0-9A-F]{4}", name) or len(name.rstrip("1")) < 2:
        return None  # a mere number, such as "C0" or "g23"
    character = chr(mupdf.fz_unicode_from_glyph_name(name) or ord(UNKNOWN))
    return None if MEANINGLESS.match(character) else character


def _mathematical(letter: str, alphabet: str) -> str:
    try:
        return unicodedata.lookup(f"MATHEMATICAL {alphabet} CAPITAL {letter}")
    except KeyError:  # the most common ones were in Unicode earlier, under shorter names
        return unicodedata.lookup(f"{alphabet} CAPITAL {letter}")


def _fit(shape: Shape, said: str) -> float:
    """Return a shape's likeness to a character. A small letter may also be drawn as a capital of any size."""
    capital = likeness(shape._replace(middle=None), said.upper()) if said.islower() else 0
    return max(likeness(shape, said) or 0, capital or 0)


def _checked(shape: Shape, said: str) -> str:
    """Return the mapped character, unless the glyph is unlike it and very like something else."""
    fit = likeness(shape, said)
    if fit is None or fit + _CLEARLY_BETTER > 1:  # nothing can fit clearly better
        return said
    score, ligature = best_match(shape, (one for one in _LIGATURES if said in one or not said.islower()))
    if score >= max(_SURE, fit + _CLEARLY_BETTER):
        return ligature
    score, sign = _best_sign(shape, _SIGNS) if fit < _AS_MAPPED else (0, said)
    fit = _fit(shape, said)
    needed = min(max(_SURE, fit + _FAR_BETTER), max(_CERTAIN, fit + _CLEARLY_BETTER))
    if shape.size is None and said.isalnum():  # its shape is then the only evidence
        needed = max(needed, _SURE_WITHOUT_SIZE)
    if score >= needed and not {said, sign} <= _UPRIGHT_STROKES:
        return sign
    is_a_picture = (
        shape.size is not None and shape.size > math.log(_WIDEST_SIGN) and (shape.proportion or 0) > 0
    )
    return UNKNOWN if is_a_picture and fit < _AS_MAPPED else said


def _best_sign(shape: Shape, choices: Iterable[str]) -> tuple[float, str]:
    """Return the score and the sign that match a shape best. A minus and a dash are told apart by length."""
    score, sign = best_match(shape, choices)
    is_short = shape.size is None or shape.size < math.log(_EM_DASH)
    return score, "−" if sign == "—" and is_short else sign
