"""Put spaces where the page shows them, and nowhere else. MuPDF makes one from every gap of a certain width."""

from __future__ import annotations

import unicodedata
from itertools import pairwise
from statistics import median

from pagelift.inputs.pdf.text.raw import RawChar, RawLine, RawSpan, text_of
from pagelift.records.text.joining import is_cjk

_LONG_WORD = 16  # letters without a space, from which a line is searched for lost spaces
# In ems:
_SPACE = 0.17  # a wider gap is a space
_GAP_IN_A_SYLLABLE = 0.6  # that its marks and its reordered vowels may seem to leave
_NARROWEST_SPACE = 0.08
_SAME_SPACE = 0.03  # by which a line's spaces may differ
_WIDEST_TRACKING = 0.22  # between all letters of a word; lone letters further apart are closed up as words
_LIGATURE_ENDS = "ﬀﬁﬂﬃﬄ"


def correct_spaces(line: RawLine, typing_fonts: set[str]) -> None:
    """`typing_fonts` are those in which the page has real spaces. In them, a narrow gap is only kerning."""
    for span, following in zip(line["spans"], [*line["spans"][1:], None], strict=True):
        text, is_typed = text_of(span), span["font"] in typing_fonts
        if is_typed and any(char["synthetic"] for char in span["chars"]):
            _drop_spaces_from_tracking(span)
        elif not is_typed and max(map(len, text.split()), default=0) >= _LONG_WORD:
            _restore_narrow_spaces(span)
        if "fi " in text or "fl " in text or "ff " in text or not text.isascii():
            _drop_spaces_in_ligatures(span)
        if not text.isascii():
            _restore_spaces_after_signs(span, following, is_typed)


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
        id(space)
        for before, space, after in zip(chars, chars[1:], chars[2:], strict=False)
        if space["c"] == " "
        and before["c"] in f"fil{_LIGATURE_ENDS}"
        and _gap(before, after, span) < _SAME_SPACE
    }
    span["chars"] = [char for char in chars if id(char) not in false]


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


def _restore_narrow_spaces(span: RawSpan) -> None:
    """In a tightly justified line, the gaps between words are too narrow for MuPDF, but all alike."""
    chars = span["chars"]
    gaps = [0 if "_" in (a["c"], b["c"]) or is_cjk(a["c"]) else _gap(a, b, span) for a, b in pairwise(chars)]
    wide = [gap for gap in gaps if gap > _NARROWEST_SPACE]
    if len(wide) < 2 or len(wide) > len(gaps) / 3:  # with more, the letters are spaced out
        return
    least = max(_NARROWEST_SPACE / 2, median(wide) - 2 * _SAME_SPACE)
    if sum(abs(gap - median(wide)) < _SAME_SPACE for gap in wide) < 2:
        return
    span["chars"] = chars[:1]
    for (before, after), gap in zip(pairwise(chars), gaps, strict=True):
        if gap > least and not (before["c"].isspace() or after["c"].isspace()):
            span["chars"].append(space_at(after))
        span["chars"].append(after)
