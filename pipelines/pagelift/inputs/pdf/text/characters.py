"""Corrections within one extracted line: separate accents, lost spaces, and lines that strike text out."""

from __future__ import annotations

import unicodedata
from bisect import bisect
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.glyphs.encodings import NEGATION
from pagelift.inputs.pdf.text.raw import RawChar, RawLine, RawSpan, text_of
from pagelift.records.text.joining import is_cjk

_COMBINING = {
    **{"`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "^": "\u0302", "˜": "\u0303", "~": "\u0303"},
    **{"¯": "\u0304", "ˉ": "\u0304", "˘": "\u0306", "˙": "\u0307", "¨": "\u0308", "˚": "\u030a"},
    **{"˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327", "˛": "\u0328"},
}
ACCENTS = frozenset(_COMBINING)
_DOTTED = {"ı": "i", "ȷ": "j"}
_NEIGHBOURS = (1, -1, 2, -2)  # where an accent's letter may be in the line; a false space may lie between
_LONG_WORD = 16  # letters without a space, from which a line is searched for lost spaces
_SPACE = 0.17  # ems; a wider gap is a space
_NARROWEST_SPACE = 0.08  # ems
_SAME_SPACE = 0.03  # ems by which a line's spaces may differ
_STRIKE_HEIGHTS = (0.15, 0.5)  # ems above the baseline
_STRIKE_OVERHANG = 0.6  # ems
_THICKEST_STRIKE = 0.2  # ems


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


def restore_spaces(line: RawLine) -> None:
    for span, following in zip(line["spans"], [*line["spans"][1:], None], strict=True):
        text = text_of(span)
        if len(span["chars"]) >= _LONG_WORD and max(map(len, text.split()), default=0) >= _LONG_WORD:
            _restore_narrow_spaces(span)
        if text.isascii():
            continue
        # MuPDF makes no space after a sign or a letter of the scripts that follow Arabic in Unicode.
        chars = span["chars"] + (following["chars"][:1] if following else [])
        for index, (before, after) in reversed(list(enumerate(pairwise(chars), 1))):
            is_apart = after["bbox"][0] - before["bbox"][2] > _SPACE * span["size"]
            if is_apart and before["c"] >= "\u0700" and not is_cjk(before["c"]) and not after["c"].isspace():
                span["chars"].insert(index, space_at(after))


def _restore_narrow_spaces(span: RawSpan) -> None:
    """In a tightly justified line, the gaps between words are too narrow for MuPDF, but all alike."""
    chars, size = span["chars"], max(span["size"], 0.1)
    gaps = [(after["origin"][0] - before["bbox"][2]) / size for before, after in pairwise(chars)]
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


def space_at(char: RawChar) -> RawChar:
    return {**char, "c": " ", "synthetic": True}


def mark_struck(line: RawLine, strokes: Sequence[Box]) -> list[Box]:
    """Part the spans where a stroke through the letters begins and ends. Returns those strokes.

    `strokes` are sorted by the height of their middles.
    """
    extent = Box(*line["bbox"])
    first, end = (bisect(strokes, y, key=lambda stroke: stroke.cy) for y in (extent.y0, extent.y1))
    near = [stroke for stroke in strokes[first:end] if extent.x_overlap(stroke) > 0]
    if not near:
        return []
    spans: list[RawSpan] = []
    used: list[Box] = []
    for span in line["spans"]:
        size, baseline = span["size"], span["origin"][1]
        reach = extent.grow(_STRIKE_OVERHANG * size)  # a table's or a chart's rule goes on beyond this
        through = [
            stroke
            for stroke in near
            if _STRIKE_HEIGHTS[0] * size < baseline - stroke.cy < _STRIKE_HEIGHTS[1] * size
            and stroke.height < _THICKEST_STRIKE * size
            and reach.x0 < stroke.x0 < stroke.x1 < reach.x1
        ]
        for is_struck, group in groupby(span["chars"], lambda char: _is_crossed(char, through)):  # noqa: B023
            chars = list(group)
            is_struck = is_struck and any(char["c"].isalnum() for char in chars)
            spans.append({**span, "chars": chars, "struck": is_struck})
            if is_struck:
                used += through
    line["spans"] = spans
    return used


def _is_crossed(char: RawChar, strokes: Sequence[Box]) -> bool:
    middle = (char["bbox"][0] + char["bbox"][2]) / 2
    return any(stroke.x0 < middle < stroke.x1 for stroke in strokes)
