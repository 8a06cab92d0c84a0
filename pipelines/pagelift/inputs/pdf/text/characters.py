"""Corrections within one extracted line: signs that are drawn in parts, and glyphs that are mapped twice."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.glyphs.encodings import NEGATION
from pagelift.inputs.pdf.text.raw import RawChar, RawLine, has_no_width, text_of

_COMBINING = {
    **{"`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "^": "\u0302", "˜": "\u0303", "~": "\u0303"},
    **{"¯": "\u0304", "ˉ": "\u0304", "˘": "\u0306", "˙": "\u0307", "¨": "\u0308", "˚": "\u030a"},
    **{"˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327", "˛": "\u0328"},
}
ACCENTS = frozenset(_COMBINING)
_DOTTED = {"ı": "i", "ȷ": "j"}
_STROKED = {"l": "ł", "L": "Ł"}
CIRCLE = "\u20dd"
_CIRCLED = {"c": "©", "R": "®", "r": "®"}
# Radicals, the private codes of symbols, variants of ideographs, and a soft hyphen after a hyphen.
SECOND_CODE = re.compile("[\u2e80-\u2fdf\uf000-\uf0ff\uf900-\ufaff]|-\xad")
_UNDERSCORE_WIDTHS = (0.2, 0.7)  # ems, at least and at most
_UNDERSCORE_DEPTH = 0.12  # ems from the baseline
_UNDERSCORE_ROOM = 0.25  # ems that its gap may be wider than it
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
    _drop_emptied(line)


def join_negations(lines: Sequence[RawLine]) -> None:
    """TeX draws the stroke of "≠" or of "ł" first, as a glyph of its own."""
    chars = [
        (span, char) for line in lines for span in line["spans"] for char in span["chars"] if char["c"] != " "
    ]
    for (span, stroke), (_, after) in pairwise(chars):
        negated = _STROKED.get(after["c"]) or unicodedata.normalize("NFC", after["c"] + "\u0338")
        if stroke["c"] == NEGATION and len(negated) == 1:
            after["c"], span["chars"] = negated, [char for char in span["chars"] if char is not stroke]
    for line in lines:
        line["spans"] = [span for span in line["spans"] if span["chars"]]


def join_circles(line: RawLine) -> None:
    """TeX draws "©" and "®" as a letter and a circle."""
    chars = [char for span in line["spans"] for char in span["chars"] if char["c"] != " "]
    for pair in pairwise(chars):
        letter, circle = sorted(pair, key=lambda char: char["c"] == CIRCLE)
        is_around = circle["c"] == CIRCLE and Box(*circle["bbox"]).x_overlap(Box(*letter["bbox"])) > 0
        if is_around and letter["c"] in _CIRCLED:
            pair[0]["c"], pair[1]["c"] = "", _CIRCLED[letter["c"]]
    _drop_emptied(line)


def drop_second_codes(line: RawLine) -> None:
    """macOS maps a glyph to all the characters that share it, such as a radical and its ideograph."""
    for span in line["spans"]:
        glyphs: list[list[RawChar]] = []
        for char in span["chars"]:
            if glyphs and has_no_width(char):
                glyphs[-1].append(char)
            else:
                glyphs.append([char])
        for glyph in glyphs:
            text = "".join(char["c"] for char in glyph)
            if glyph[1:] and SECOND_CODE.search(text):
                glyph[0]["c"] = "-" if text[0] == "-" else (SECOND_CODE.sub("", text) or text)[0]
                for char in glyph[1:]:
                    char["c"] = ""
    _drop_emptied(line)


def _drop_emptied(line: RawLine) -> None:
    for span in line["spans"]:
        span["chars"] = [char for char in span["chars"] if char["c"]]
    line["spans"] = [span for span in line["spans"] if span["chars"]]


def type_underscores(line: RawLine, bars: Sequence[Box]) -> None:
    """TeX draws an underscore as a short rule, in a gap that MuPDF takes for a space."""
    extent = Box(*line["bbox"]).grow(0, 2)
    if not (near := [bar for bar in bars if extent.holds_centre_of(bar)]):
        return
    chars = [(char, span["size"]) for span in line["spans"] for char in span["chars"]]
    for (before, size), (space, _), (after, _) in zip(chars, chars[1:], chars[2:], strict=False):
        left, right, baseline = before["bbox"][2], after["bbox"][0], before["origin"][1]
        if space["synthetic"] and any(
            left - 1 < bar.x0 < bar.x1 < right + 1
            and _UNDERSCORE_WIDTHS[0] < bar.width / size < _UNDERSCORE_WIDTHS[1]
            and abs(bar.cy - baseline) < _UNDERSCORE_DEPTH * size
            and right - left - bar.width < _UNDERSCORE_ROOM * size
            for bar in near
        ):
            space["c"], space["synthetic"], space["bbox"] = "_", False, (left, baseline - 1, right, baseline)
