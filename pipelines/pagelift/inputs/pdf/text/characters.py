"""Corrections within one extracted line: separate accents, lost spaces, and lines that strike text out."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from pagelift.inputs.pdf.glyphs.encodings import NEGATION
from pagelift.inputs.pdf.text.raw import RawLine, text_of

_COMBINING = {
    **{"`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "^": "\u0302", "˜": "\u0303", "~": "\u0303"},
    **{"¯": "\u0304", "ˉ": "\u0304", "˘": "\u0306", "˙": "\u0307", "¨": "\u0308", "˚": "\u030a"},
    **{"˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327", "˛": "\u0328"},
}
ACCENTS = frozenset(_COMBINING)
_DOTTED = {"ı": "i", "ȷ": "j"}
_NEIGHBOURS = (1, -1, 2, -2)  # where an accent's letter may be in the line; a false space may lie between


def join_accents(line: RawLine) -> None:
    """TeX draws an accent as a glyph of its own, over or under its letter."""
    if all(ACCENTS.isdisjoint(text_of(span)) for span in line["spans"]):
        return
    chars = [char for span in line["spans"] for char in span["chars"]]
    for index, accent in enumerate(chars):
        if accent["c"] not in _COMBINING:
            continue
        middle = (accent["bbox"][0] + accent["bbox"][2]) / 2
        for at in (index + step for step in _NEIGHBOURS if 0 <= index + step < len(chars)):
            letter = chars[at]
            plain = _DOTTED.get(letter["c"], letter["c"])
            if (
                plain[:1].isalpha()
                and letter["c"] not in _COMBINING
                and letter["bbox"][0] < middle < letter["bbox"][2]
            ):
                letter["c"], accent["c"] = plain + _COMBINING[accent["c"]], ""
                break
    # The steps to and from an accent are no spaces.
    kept = [char for char in chars if char["c"]]
    for before, space, after in zip(kept, kept[1:], kept[2:], strict=False):
        width = before["bbox"][2] - before["bbox"][0]
        if space["synthetic"] and after["bbox"][0] - before["bbox"][2] < 0.2 * width:
            space["c"] = ""
    for span in line["spans"]:
        span["chars"] = [char for char in span["chars"] if char["c"]]
    line["spans"] = [span for span in line["spans"] if span["chars"]]


def join_negations(lines: Sequence[RawLine]) -> None:
    """TeX draws the stroke of "≠" first, as a glyph of its own."""
    chars = [
        (span, char) for line in lines for span in line["spans"] for char in span["chars"] if char["c"] != " "
    ]
    for (span, stroke), (_, after) in pairwise(chars):
        negated = unicodedata.normalize("NFC", after["c"] + "\u0338")
        if stroke["c"] == NEGATION and len(negated) == 1:
            after["c"], span["chars"] = negated, [char for char in span["chars"] if char is not stroke]
    for line in lines:
        line["spans"] = [span for span in line["spans"] if span["chars"]]
