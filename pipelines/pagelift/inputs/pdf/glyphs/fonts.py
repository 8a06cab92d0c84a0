"""Tell from a font's glyphs whether it is monospaced, and whether its character map is wrong.

A wrong map leaves the glyphs right, so it shows as a clash between what a character is said to be
and the shape that is drawn: an "a" that hangs below the line, or a "W" no taller than an "x".
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.inputs.pdf.arrays.codes import CodeTest, as_text, from_keys, keys_of
from pagelift.inputs.pdf.text.characters import Characters
from pagelift.records.text.joining import is_cjk

# Within each group, all letters reach equally high and rest on the baseline, in any text face.
_GROUPS = ("acemnorsuvwxz", "ABCDEFGHIKLMNOPRSTUVWXYZbdhkl")
_NARROW = "ilI"
_WIDE = "mwnouMWEO"
_MONO_NAME = re.compile(r"courier|mono(?!type)|consol|menlo|typewriter|cmtt|sftt|nimbusmon", re.IGNORECASE)
_ENOUGH_ADVANCES = 8  # different letters of a font
_MOST_MEASURED = 300  # letters of a font
_SAME_ADVANCE = 0.95  # the narrowest against the widest
_LEAST_ADVANCE = 0.3  # ems
# For a map to be wrong: the share of meaningless characters, among at least so many, of so many kinds.
_MEANINGLESS_SHARE = 0.5
_FEWEST_COUNTED = 60  # characters
_FEWEST_KINDS = 12  # different characters
# Or: of at least so many letters, so many and such a share have the wrong height.
_FEWEST_CHECKED = 8  # letters
_FEWEST_MISFITS = 3  # letters
_MISFIT_SHARE = 0.3
# Or: accented letters are such a share of its letters, in runs of at least so many characters.
_ACCENTED_SHARE = 0.6
_SHORTEST_RUN = 5  # characters
_VOWEL_SHARE = 0.2  # of the characters of running text, at least
_SMALLEST_IDEOGRAPH = 0.7  # ems
_TOLERANCE = 0.13  # of the font size
_FEWEST_CHARACTERS = 12
_SPACES_SHARE = 0.02  # of its characters
_are_in_ligatures = CodeTest("filth".__contains__)
_are_narrow_or_wide = CodeTest((_NARROW + _WIDE).__contains__)
_NO_INK = 0.001  # ems
_FLAT = 0.2  # ems; no letter or digit is lower
_LIGATURE_WIDTH = 1.4  # against the width of the letter alone
_WITHIN_A_WORD = re.compile(
    r"[0-9A-Z](?<=[A-Za-z][a-z].)(?=[a-z]{2})|[!-&*+:-@\\^`{-~¡-¬ƀ-ƿ\u2190-\u27bf](?<=[A-Za-z].)(?=[a-z]{2})"
)
MEANINGLESS = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")


def monospaced(chars: Characters) -> set[str]:
    """Return the monospaced fonts: by name, or because narrow letters advance as far as wide ones."""
    is_followed = ~(chars.starts_span | chars.is_made)[1:]
    rows = (_are_narrow_or_wide(chars.code[:-1]) & is_followed & (chars.size[1:] > 0)).nonzero()[0]
    fonts, names = chars.font[rows], np.array(chars.font_names, object)
    found = set(filter(_MONO_NAME.search, names))
    for name in set(names) - found:
        if _advance_alike(_first_advances(chars, rows[(names == name)[fonts]][:_MOST_MEASURED])):
            found.add(name)
    return found


def _first_advances(chars: Characters, rows: Array) -> dict[str, float]:
    """Return how far these letters advance, in as many spans as it takes to see enough different ones."""
    advances, last_span = dict[str, float](), None
    steps = (chars.x[rows + 1] - chars.x[rows]) / chars.size[rows]
    for letter, step, span in zip(
        as_text(chars.code[rows]), steps.tolist(), chars.span[rows].tolist(), strict=True
    ):
        if span != last_span and len(advances) >= _ENOUGH_ADVANCES:
            break
        advances[letter], last_span = step, span
    return advances


def _advance_alike(advances: dict[str, float]) -> bool:
    if not (advances.keys() & _NARROW and advances.keys() & _WIDE):
        return False
    return min(advances.values()) > _SAME_ADVANCE * max(advances.values()) > _LEAST_ADVANCE


@dataclass
class FontUse:
    """Statistics of a font's use on one page."""

    counts: Counter[str] = field(default_factory=Counter)
    runs: int = 0
    has_own_scale: bool = False
    # In ems: how far each character reaches above and below the baseline, and its width.
    shapes: dict[str, tuple[float, float, float]] = field(default_factory=dict)
    two_widths: set[str] = field(default_factory=set)  # letters that a ligature may be mapped to as well
    within_words: set[str] = field(default_factory=set)  # other characters, between small letters
    inked_spaces: set[str] = field(default_factory=set)  # white space that some glyph with ink is mapped to

    @property
    def types_spaces(self) -> bool:
        """Whether the font's text has space characters. TeX and a few other producers only leave a gap."""
        return self.counts[" "] > _SPACES_SHARE * self.counts.total()

    @property
    def spells_words(self) -> bool:
        return _spells_words(self.counts)

    def misfits(self, character: str) -> bool:
        """Return whether a character's place in a word, or its size, suggests a wrong mapping."""
        up, down, _ = self.shapes.get(character, (1, 0, 0))
        is_flat = character < "\u0250" and character.isalnum() and _NO_INK < up + down < _FLAT
        return is_flat or character in self.two_widths or character in self.within_words

    def is_blank(self, character: str) -> bool:
        """Whether it is drawn with no ink, in a font whose other glyphs have some."""
        up, down, width = self.shapes.get(character, (1, 0, 0))
        if up + down > _NO_INK or not width or not character.isascii():
            return False
        return 2 * sum(up + down > _NO_INK for up, down, _ in self.shapes.values()) >= len(self.shapes)

    @property
    def is_wrong(self) -> bool:
        """Whether the map is wrong as a whole."""
        return _is_wrong(self.counts, self.shapes) or _is_mojibake(self.counts, self.runs)


def survey_fonts(chars: Characters) -> dict[str, FontUse]:
    """Return the use of each font in the painted text."""
    fonts: dict[str, FontUse] = defaultdict(FontUse)
    names, keys, starts = chars.font_names, keys_of(chars.font, chars.code), chars.spans[0]
    for font, runs in Counter(chars.font[starts[chars.is_painted[starts]]].tolist()).items():
        fonts[names[font]].runs += runs
        fonts[names[font]].has_own_scale = chars.fonts[font].has_own_scale
    kinds, counts = np.unique(keys[chars.is_painted & ~chars.is_made], return_counts=True)
    for font, character, count in zip(*from_keys(kinds), counts.tolist(), strict=True):
        own = fonts[names[font]].counts
        own[character] = own.get(character, 0) + count
    for match in _WITHIN_A_WORD.finditer(chars.text):
        row = match.start()
        first = row - (2 if match[0].isascii() and match[0].isalnum() else 1)
        if chars.is_painted[row] and chars.span[first] == chars.span[row + 2]:
            fonts[names[chars.font[row]]].within_words.add(match[0])
    spaces = (chars.is_space & chars.is_painted & ~chars.is_made).nonzero()[0]
    extent = (chars.box[2:, spaces] - chars.box[:2, spaces]).min(axis=0)
    for font, space in set(zip(*from_keys(keys[spaces[extent > _NO_INK * chars.size[spaces]]]), strict=True)):
        fonts[names[font]].inked_spaces.add(space)
    _measure(chars, fonts)
    return fonts


def _measure(chars: Characters, fonts: Mapping[str, FontUse]) -> None:
    """Note the shape of each character where it first stands, and the letters that have two widths."""
    in_ligatures, is_joined = _are_in_ligatures(chars.code), chars.has_no_width
    is_joined[:-1] |= (
        is_joined[1:] & ~chars.starts_span[1:]
    )  # in a ligature that is mapped to all its letters
    is_measured = chars.is_painted & chars.in_level_line & (chars.size > 0) & ~(in_ligatures & is_joined)
    rows, names = is_measured.nonzero()[0], chars.font_names
    keys = keys_of(np.array(list(map(names.index, names)), np.intp)[chars.font[rows]], chars.code[rows])
    kinds, places = np.unique(keys, return_index=True)
    firsts = rows[places]
    (x0, y0, x1, y1), baseline = chars.box[:, firsts], chars.y[firsts]
    shapes = np.array([baseline - y0, y1 - baseline, x1 - x0]) / chars.size[firsts]
    for font, character, shape in zip(*from_keys(kinds), zip(*shapes.tolist(), strict=True), strict=True):
        fonts[names[font]].shapes[character] = shape
    keys, rows = keys[in_ligatures[rows]], rows[in_ligatures[rows]]
    widths = (chars.box[2, rows] - chars.box[0, rows]) / chars.size[rows]
    usual = shapes[2, kinds.searchsorted(keys)]
    differing = keys[(widths < usual / _LIGATURE_WIDTH) | (widths > _LIGATURE_WIDTH * usual)]
    for font, character in zip(*from_keys(differing), strict=True):
        fonts[names[font]].two_widths.add(character)


def _spells_words(counts: Counter[str]) -> bool:
    """Return whether the share of vowels is high enough for words in Latin script."""
    return (
        len(counts) >= _FEWEST_KINDS
        and sum(counts[vowel] for vowel in "aeiou") > _VOWEL_SHARE * counts.total()
    )


def _is_mojibake(counts: Counter[str], runs: int) -> bool:
    """Whether codes were taken for Western letters, as in "Ïðèâåò". No language has so many accents.

    A font that only supplies the accented letters which another lacks has short runs.
    """
    letters = {char: count for char, count in counts.items() if char.isalpha()}
    accented = [count for char, count in letters.items() if "À" <= char <= "ÿ"]
    is_running_text = (
        counts.total() >= max(_FEWEST_COUNTED, _SHORTEST_RUN * runs) and len(accented) >= _FEWEST_KINDS
    )
    return is_running_text and sum(accented) > _ACCENTED_SHARE * sum(letters.values())


def _is_wrong(counts: Counter[str], shapes: dict[str, tuple[float, float, float]]) -> bool:
    counts = Counter({char: count for char, count in counts.items() if char != " "})
    total = counts.total()
    meaningless = sum(count for char, count in counts.items() if MEANINGLESS.match(char))
    # Bullets and mathematical signs are often unmapped too, but come singly, in few shapes.
    is_running_text = total >= _FEWEST_COUNTED and (len(counts) >= _FEWEST_KINDS or "\ufffd" in counts)
    if is_running_text and meaningless > _MEANINGLESS_SHARE * total:
        return True
    # The glyphs of TeX's bitmap fonts have names such as "a65", which some programs take for those of dingbats.
    dingbats = [count for char, count in counts.items() if "\u2700" <= char <= "\u27bf"]
    if is_running_text and len(dingbats) >= _FEWEST_KINDS and sum(dingbats) > _MEANINGLESS_SHARE * total:
        return True
    ideographs = [
        shape for char, shape in shapes.items() if char >= "\u3400" and char.isalpha() and is_cjk(char)
    ]
    if (
        len(ideographs) >= _FEWEST_CHARACTERS
        and median(max(w, up + down) for up, down, w in ideographs) < _SMALLEST_IDEOGRAPH
    ):
        return True
    heights = {(round(up, 2), round(down, 2)) for char, (up, down, _) in shapes.items() if char.isalpha()}
    if len(heights) == 1 and _spells_words(counts):
        return False  # MuPDF gives the whole font's height for the glyphs of some fonts
    checked = misfits = 0
    for group in _GROUPS:
        letters = [shapes[char] for char in group if char in shapes]
        if len(letters) >= 3:
            top = median(up for up, _, _ in letters)
            checked += len(letters)
            misfits += sum(abs(up - top) > _TOLERANCE or down > _TOLERANCE for up, down, _ in letters)
    return checked >= _FEWEST_CHECKED and misfits >= _FEWEST_MISFITS and misfits > _MISFIT_SHARE * checked
