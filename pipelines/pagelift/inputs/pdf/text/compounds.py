"""Merge characters that are drawn in parts, and drop the second code of glyphs that are mapped twice."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence, Set

import numpy as np

from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.arrays.codes import CodeTest
from pagelift.inputs.pdf.arrays.groups import bounds_of, edges_of, touching_pairs
from pagelift.inputs.pdf.glyphs.encodings import NEGATION
from pagelift.inputs.pdf.text.characters import SPACE, Characters

_COMBINING = {
    **{"`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "^": "\u0302", "˜": "\u0303", "~": "\u0303"},
    **{"¯": "\u0304", "ˉ": "\u0304", "˘": "\u0306", "˙": "\u0307", "¨": "\u0308", "˚": "\u030a"},
    **{"˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327", "˛": "\u0328"},
}
_are_accents = CodeTest(_COMBINING.__contains__)
_DOTTED = {"ı": "i", "ȷ": "j"}
_STROKED = {"l": "ł", "L": "Ł"}
_CIRCLE = "\u20dd"
_CIRCLED = {"c": "©", "R": "®", "r": "®"}
# Radicals, the private codes of symbols, variants of ideographs, and a soft hyphen after a hyphen.
_SECOND_CODE = re.compile("[\u2e80-\u2fdf\uf000-\uf0ff\uf900-\ufaff]|-\xad")
_UNDERSCORE_WIDTHS = (0.2, 0.7)  # ems, at least and at most
_UNDERSCORE_DEPTH = 0.12  # ems from the baseline
_UNDERSCORE_ROOM = 0.25  # ems that its gap may be wider than it
_UNDERSCORE_ROOM_IN_CODE = 0.55  # the same, where letters are spread over columns
_MOST_UNDERSCORES = 300  # more short rules are the dashes of a drawing
_LONGEST_UNDERSCORE = 12  # points
_LONGEST_TICK = 3  # points
_TICK_REACH = 0.5  # points
_ACCENT_STEP = 0.2  # of the width of the letter before
_NEIGHBOURS = (1, -1, 2, -2)  # where an accent's letter may be in the line; a false space may lie between


def join_accents(chars: Characters) -> None:
    """Combine each accent with its letter. TeX draws an accent as a separate glyph."""
    accents = (_are_accents(chars.code) & chars.in_level_line).nonzero()[0]
    if not len(accents):
        return
    joined, with_accents = list[int](), chars.line[accents]
    for accent in accents.tolist():
        middle = chars.box_at(accent).cx
        for row in (accent + step for step in _NEIGHBOURS if 0 <= accent + step < len(chars)):
            letter = chars.spelling(row)
            is_under = (
                chars.line[row] == chars.line[accent] and chars.box[0, row] < middle < chars.box[2, row]
            )
            if is_under and letter[0].isalpha() and letter not in _COMBINING:
                chars.spell(row, _DOTTED.get(letter, letter) + _COMBINING[chr(chars.code[accent])])
                joined.append(accent)
                break
    chars.drop(joined)
    # The steps to and from an accent are no spaces.
    spaces = (chars.is_made & chars.is_inner & np.isin(chars.line, with_accents)).nonzero()[0]
    left, _, right, _ = chars.box
    chars.drop(spaces[left[spaces + 1] - right[spaces - 1] < _ACCENT_STEP * (right - left)[spaces - 1]])


def join_negations(chars: Characters) -> None:
    """Combine the stroke of "≠" or "ł" with the next character. TeX draws it as a separate glyph."""
    if NEGATION not in chars.text:
        return
    drawn, joined = (chars.code != SPACE).nonzero()[0], []
    for at in (chars.code[drawn[:-1]] == ord(NEGATION)).nonzero()[0]:
        sign = chars.spelling(drawn[at + 1])
        if len(negated := _STROKED.get(sign) or unicodedata.normalize("NFC", sign + "\u0338")) == 1:
            chars.spell(drawn[at + 1], negated)
            joined.append(drawn[at])
    chars.drop(joined)


def join_circles(chars: Characters) -> None:
    """Combine a letter and a circle into "©" or "®", which TeX draws as two glyphs."""
    if _CIRCLE not in chars.text:
        return
    drawn, joined = ((chars.code != SPACE) & chars.in_level_line).nonzero()[0], []
    is_circle = chars.code[drawn] == ord(_CIRCLE)
    for at in (is_circle[:-1] != is_circle[1:]).nonzero()[0]:
        first, second = drawn[at : at + 2].tolist()
        letter = chars.spelling(second if is_circle[at] else first)
        is_around = (
            chars.line[first] == chars.line[second]
            and chars.box_at(first).x_overlap(chars.box_at(second)) > 0
        )
        if is_around and letter in _CIRCLED and _CIRCLE in (chars.spelling(first), chars.spelling(second)):
            chars.spell(second, _CIRCLED[letter])
            joined.append(first)
    chars.drop(joined)


def drop_second_codes(chars: Characters) -> None:
    """Keep one character for a glyph that is mapped to several.

    macOS maps a glyph to all the characters that share it, such as a radical and its ideograph.
    """
    is_further = chars.has_no_width & ~chars.starts_span & chars.in_level_line
    if not is_further.any():
        return
    (starts, stops), text, dropped = bounds_of(~is_further), chars.text, list[int]()
    for at in (stops - starts > 1).nonzero()[0]:
        if _SECOND_CODE.search(codes := text[starts[at] : stops[at]]):
            chars.spell(starts[at], "-" if codes[0] == "-" else (_SECOND_CODE.sub("", codes) or codes)[0])
            dropped += range(starts[at] + 1, stops[at])
    chars.drop(dropped)


def type_underscores(chars: Characters, rules: Sequence[Box], mono_fonts: Set[str]) -> None:
    """Replace a space by an underscore where a short line is drawn in the gap, as TeX does."""
    bars = [box for box in rules if box.y1 - box.y0 < box.x1 - box.x0 < _LONGEST_UNDERSCORE]
    if not 0 < len(bars) <= _MOST_UNDERSCORES:
        return
    # With a tick at its end, it is the visible space of a listing.
    ticks = [box.grow(_TICK_REACH) for box in rules if box.width < box.height < _LONGEST_TICK]
    ticked = set(touching_pairs(edges_of(bars), edges_of(ticks))[0].tolist())
    bars = [bar for at, bar in enumerate(bars) if at not in ticked]
    spaces = (chars.is_made & chars.is_inner).nonzero()[0]
    left, right = chars.box[2, spaces - 1], chars.box[0, spaces + 1]
    baseline, size = chars.y[spaces - 1], chars.size[spaces - 1]
    room = np.where(chars.in_fonts(mono_fonts)[spaces], _UNDERSCORE_ROOM_IN_CODE, _UNDERSCORE_ROOM)
    gaps = np.array([left, baseline - _UNDERSCORE_DEPTH * size, right, baseline + _UNDERSCORE_DEPTH * size])
    for index, at in zip(*touching_pairs(edges_of(bars), gaps), strict=True):
        bar, space = bars[index], spaces[at]
        if (
            left[at] - 1 < bar.x0 < bar.x1 < right[at] + 1
            and _UNDERSCORE_WIDTHS[0] < bar.width / size[at] < _UNDERSCORE_WIDTHS[1]
            and abs(bar.cy - baseline[at]) < _UNDERSCORE_DEPTH * size[at]
            and right[at] - left[at] - bar.width < room[at] * size[at]
        ):
            chars.spell(space, "_")
            chars.is_made[space], chars.box[:, space] = (
                False,
                (left[at], baseline[at] - 1, right[at], baseline[at]),
            )
