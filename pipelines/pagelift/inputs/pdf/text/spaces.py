"""Put spaces where the page shows them, and nowhere else. MuPDF makes one from every gap of a certain width."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from pagelift.inputs.pdf.text.raw import RawChar, RawLine, RawSpan, text_of
from pagelift.records.text.joining import is_cjk

_LONG_WORD = 16  # letters without a space, from which a line is searched for lost spaces
# In ems:
_SPACE = 0.17  # a wider gap is a space
_GAP_IN_A_SYLLABLE = 0.6  # that its marks and its reordered vowels may seem to leave
_GAP_BETWEEN_SCRIPTS = 0.45
_NARROWEST_SPACE = 0.08
_SAME_SPACE = 0.03  # by which a line's spaces may differ
_WIDEST_TRACKING = 0.22  # between all letters of a word; lone letters further apart are closed up as words
_LIGATURES = ("ff", "fi", "fl", *"ﬀﬁﬂﬃﬄ")


def correct_spaces(line: RawLine, typing_fonts: set[str]) -> None:
    """`typing_fonts` are those in which the page has real spaces. In them, a narrow gap is only kerning."""
    longest = max(line["spans"], key=lambda span: len(span["chars"]))
    if (
        longest["font"] not in typing_fonts
        and max(map(len, text_of(longest).split()), default=0) >= _LONG_WORD
    ):
        _restore_narrow_spaces(line["spans"])
    for span, following in zip(line["spans"], [*line["spans"][1:], None], strict=True):
        text, is_typed = text_of(span), span["font"] in typing_fonts
        if is_typed and any(char["synthetic"] for char in span["chars"]):
            _drop_spaces_from_tracking(span)
        if "fi " in text or "fl " in text or "ff " in text or not text.isascii():
            _drop_spaces_in_ligatures(span)
        if not text.isascii():
            _restore_spaces_after_signs(span, following, is_typed)
    if any(is_cjk(char["c"]) for span in line["spans"] for char in span["chars"][:2]):
        _drop_spaces_beside_ideographs(line)


def space_at(char: RawChar) -> RawChar:
    return {**char, "c": " ", "synthetic": True}


def _gap(before: RawChar, after: RawChar, span: RawSpan) -> float:
    return (after["origin"][0] - before["bbox"][2]) / max(span["size"], 0.1)


def _drop_spaces_from_tracking(span: RawSpan) -> None:
    """Where all letters stand a little apart, MuPDF takes some of the gaps for spaces."""
    chars = span["chars"]
    drawn = (char for char in chars if not char["synthetic"])
    gaps = [_gap(a, b, span) for a, b in pairwise(drawn) if a["c"].isalpha() and b["c"].isalpha()]
    if len(gaps) > 2 and _NARROWEST_SPACE < (tracking := median(gaps)) < _WIDEST_TRACKING:
        false = {
            id(space)
            for before, space, after in zip(chars, chars[1:], chars[2:], strict=False)
            if space["synthetic"] and _gap(before, after, span) < tracking + _NARROWEST_SPACE
        }
        span["chars"] = [char for char in chars if id(char) not in false]


def _drop_spaces_in_ligatures(span: RawSpan) -> None:
    """InDesign draws a space within a ligature, so that it has as many glyphs as letters."""
    chars = span["chars"]
    false = {
        id(chars[at])
        for at in range(1, len(chars) - 1)
        if chars[at]["c"] == " "
        and "".join(char["c"] for char in chars[max(0, at - 2) : at]).endswith(_LIGATURES)
        and _gap(chars[at - 1], chars[at + 1], span) < _SAME_SPACE
    }
    span["chars"] = [char for char in chars if id(char) not in false]


def _drop_spaces_beside_ideographs(line: RawLine) -> None:
    """Word processors leave a small gap between Chinese and Latin characters, which nobody typed."""
    chars = [(char, span) for span in line["spans"] for char in span["chars"]]
    for (before, _), (space, span), (after, _) in zip(chars, chars[1:], chars[2:], strict=False):
        is_beside = space["synthetic"] and (is_cjk(before["c"]) or is_cjk(after["c"]))
        if is_beside and _gap(before, after, span) < _GAP_BETWEEN_SCRIPTS and len(span["chars"]) > 1:
            span["chars"] = [char for char in span["chars"] if char is not space]


def _restore_spaces_after_signs(span: RawSpan, following: RawSpan | None, is_typed: bool) -> None:
    """MuPDF makes no space after a sign or a letter of the scripts that follow Arabic in Unicode."""
    chars = span["chars"] + (following["chars"][:1] if following else [])
    for index, (before, after) in reversed(list(enumerate(pairwise(chars), 1))):
        if before["c"] < "\u0700" or is_cjk(before["c"]) or after["c"].isspace():
            continue
        is_in_a_word = is_typed and before["c"] < "\u2000"
        is_mark = unicodedata.category(after["c"][0])[0] == "M"
        gap = after["bbox"][0] - before["bbox"][2]
        if gap > (_GAP_IN_A_SYLLABLE if is_in_a_word else _SPACE) * span["size"] and not is_mark:
            span["chars"].insert(index, space_at(after))


def _restore_narrow_spaces(spans: Sequence[RawSpan]) -> None:
    """In a tightly justified line, the gaps between words are too narrow for MuPDF, but all alike."""
    pairs = list(pairwise((char, span) for span in spans for char in span["chars"]))
    gaps = [
        0 if "_" in (before["c"], after["c"]) or is_cjk(before["c"]) else _gap(before, after, span)
        for (before, span), (after, _) in pairs
    ]
    wide = [gap for gap in gaps if gap > _NARROWEST_SPACE]
    if len(wide) < 2 or len(wide) > len(gaps) / 3:  # with more, the letters are spaced out
        return
    usual = median(wide)
    if sum(abs(gap - usual) < _SAME_SPACE for gap in wide) < 2:
        return
    for ((before, own), (after, span)), gap in zip(pairs, gaps, strict=True):
        # A change of font may leave a gap of its own, as after an italic letter.
        is_wide = gap > max(_NARROWEST_SPACE / 2, usual - 2 * _SAME_SPACE)
        is_space = is_wide if own is span else abs(gap - usual) < _SAME_SPACE
        if is_space and not (before["c"].isspace() or after["c"].isspace()):
            at = next(index for index, char in enumerate(span["chars"]) if char is after)
            span["chars"].insert(at, space_at(after))
