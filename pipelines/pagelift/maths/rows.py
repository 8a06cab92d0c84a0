"""Group glyphs into lines of print, with each formula's fractions, limits and matrices kept in its line.

Producers draw a formula's glyphs one after another, so a line ends where the next glyph belongs to nothing in it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import takewhile
from operator import attrgetter

from pagelift.geometry.boxes import Box, union, weighted_median
from pagelift.maths.atoms import SMALLER, TALL
from pagelift.records.items import Glyph
from pagelift.records.text import signs

_WIDEST_GAP = 2.4  # ems within a row
_HIGHEST_STEP = 4.0  # ems above a row
_OFF_CENTRE = 2.0  # ems from the middle of an upper limit, or from its end, to that of its sign
_SAME_BASELINE = 0.1  # ems
_FROM_BAR = 1.6  # ems up or down from a fraction's bar
_FROM_SIGN = 0.6  # ems up or down from a sign
_BAR_SLACK = 0.4  # ems by which a bar may lie outside its row
_LONGEST_WAY_BACK = 12  # ems to the left, from one glyph to the next
_WIDEST_GAP_IN_BRACKETS = 4 * _WIDEST_GAP
_WIDEST_FIRST_BAR = 20  # of a fraction that starts its row; a wider line is a rule, as under a running header
_FULL_SIZE = 0.8  # of a row's largest glyph; smaller ones don't count towards the row's size
_RELATION_WEIGHT = 3  # a relation is surer than other glyphs to stand on the row's baseline
_STRAY_REACH = 3  # rows back in which a stray bracket's formula is sought
_RECENT = 30  # glyphs
_OPENS = frozenset([*signs.OPENING, *signs.BARS, *"⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⏐"])
_MAY_BE_SCALED = frozenset([*_OPENS, *signs.CLOSING, *signs.LARGE_OPERATORS, "√"])


@dataclass(eq=False)
class GlyphRow:
    glyphs: list[Glyph]
    box: Box
    bars: list[Box] = field(default_factory=list)
    brackets: Box | None = None  # the extent of its tall brackets

    @cached_property
    def size(self) -> float:
        sizes = Counter([glyph.size for glyph in self.glyphs])
        largest = max(sizes)
        return weighted_median(
            [(size, count) for size, count in sizes.items() if size > _FULL_SIZE * largest], largest
        )

    @cached_property
    def baseline(self) -> float:
        size = self.size
        plain = [g for g in self.glyphs if g.size > SMALLER * size and g.box.y1 - g.box.y0 < TALL * size]
        return weighted_median(
            ((g.baseline, _RELATION_WEIGHT if g.text in signs.RELATIONS else 1) for g in plain),
            self.box.cy + size / 4,
        )

    def add(self, glyph: Glyph) -> None:
        self.glyphs.append(glyph)
        self.box = self.box.around(glyph.box)
        if glyph.text in _OPENS and (
            glyph.box.height > TALL * glyph.size
            or glyph.text in signs.BRACKET_PARTS
            or self._is_stacked(glyph)
        ):
            self.brackets = union([glyph.box, self.brackets or glyph.box])

    def _is_stacked(self, glyph: Glyph) -> bool:
        return len(self.glyphs) > 1 and abs(self.glyphs[-2].box.x0 - glyph.box.x0) < 0.1


def glyph_rows(glyphs: Iterable[Glyph], bars: Sequence[Box]) -> list[GlyphRow]:
    """Group glyphs into rows, and give each row its fraction bars. `bars` are the page's thin horizontal lines."""
    rows: list[GlyphRow] = []
    for glyph in _at_text_size(_with_brackets_in_place(sorted(glyphs, key=attrgetter("order")))):
        if not (rows and _goes_on(rows[-1], glyph, bars)):
            rows.append(GlyphRow([], glyph.box))
        rows[-1].add(glyph)
    rows = _with_strays_joined(rows)
    slacks = [_BAR_SLACK * row.glyphs[0].size for row in rows]
    heights = [(row, row.box.y0 - slack, row.box.y1 + slack) for row, slack in zip(rows, slacks, strict=True)]
    for bar in bars:
        level = bar.cy
        if holding := [row for row, top, foot in heights if top < level < foot and _spans(row, bar)]:
            min(holding, key=partial(_distance, bar)).bars.append(bar)
    return rows


def _distance(bar: Box, row: GlyphRow) -> float:
    """Return the vertical distance from the bar to the row's nearest glyph above or below it."""
    return min(-glyph.box.y_overlap(bar) for glyph in row.glyphs if glyph.box.x_overlap(bar) > 0)


def _with_brackets_in_place(glyphs: list[Glyph]) -> list[Glyph]:
    """Move each opening bracket before its contents. Some producers draw it after them."""
    for at, bracket in enumerate(glyphs):
        if at and bracket.text in signs.OPENING and bracket.box.x0 < glyphs[at - 1].box.x0:
            held = [
                index
                for index in range(max(0, at - _RECENT), at)
                if glyphs[index].box.x0 > bracket.box.cx
                and abs(glyphs[index].baseline - bracket.baseline) < _SAME_BASELINE * bracket.size
            ]
            if held:
                glyphs.insert(held[0], glyphs.pop(at))
    return glyphs


def _at_text_size(glyphs: list[Glyph]) -> list[Glyph]:
    """Cap the font size of large brackets and operators at that of the text around them.

    Some producers make a large sign by scaling a small one.
    """
    for at, glyph in enumerate(glyphs):
        if glyph.text in _MAY_BE_SCALED:
            around = [
                other.size
                for other in glyphs[max(0, at - _RECENT) : at + _RECENT]
                if other.text not in _MAY_BE_SCALED
            ]
            glyphs[at] = glyph._replace(size=min(glyph.size, max(around, default=glyph.size)))
    return glyphs


def _with_strays_joined(rows: list[GlyphRow]) -> list[GlyphRow]:
    """Merge each row of only tall glyphs into the formula that it touches.

    Some producers draw a formula's large brackets after the rest of it.
    """
    kept: list[GlyphRow] = []
    for row in rows:
        is_stray = all(glyph.box.height > TALL * glyph.size for glyph in row.glyphs)
        homes = (
            other
            for other in kept[-_STRAY_REACH:]
            if other.box.grow(row.size, 0).touches(row.box) and other.box.y0 < row.box.cy < other.box.y1
        )
        home = next(homes, None) if is_stray else None
        if home is None:
            kept.append(row)
        else:
            home.glyphs, home.box = home.glyphs + row.glyphs, union((home.box, row.box))
    return kept


def _spans(row: GlyphRow, bar: Box) -> bool:
    em = row.glyphs[0].size
    is_within = row.box.x0 - _BAR_SLACK * em < bar.x0 and bar.x1 < row.box.x1 + _BAR_SLACK * em
    return is_within and any(glyph.box.x_overlap(bar) > 0 for glyph in row.glyphs)


def _goes_on(row: GlyphRow, glyph: Glyph, bars: Sequence[Box]) -> bool:
    last, box = row.glyphs[-1], glyph.box
    em, down = last.size if last.size > glyph.size else glyph.size, glyph.baseline - last.baseline
    # The further letters of a ligature have no width, and stand at one point.
    gap, is_forwards = box.x0 - row.box.x1, box.x1 >= last.box.x0
    if (
        row.brackets
        and row.brackets.y0 < box.cy < row.brackets.y1
        and box.x0 > row.brackets.x0 - 1
        and gap < _WIDEST_GAP_IN_BRACKETS * em
    ):
        return True
    if gap > _WIDEST_GAP * em:  # a short numerator stands far along its bar
        return any(
            row.box.y0 < bar.cy < row.box.y1
            and 0 < bar.x0 - row.box.x1 + 1 < em
            and box.x1 < bar.x1
            and 0 < bar.cy - box.cy < 2 * em
            for bar in bars
        )
    if box.y1 < row.box.y0 - _HIGHEST_STEP * em:
        return False
    is_level = abs(down) < _SAME_BASELINE * em or box.y_overlap(row.box) > 0
    is_raised = down < 0 and box.x0 >= last.box.x0
    if is_forwards and (is_level or is_raised):
        return True
    top, foot = row.box.y0, box.cy
    if any(_is_between(bar, row, glyph) for bar in bars if top < bar.cy < foot):
        return True
    return last.box.x0 - box.x0 < _LONGEST_WAY_BACK * em and _is_stacked_on(row, glyph)


def _is_stacked_on(row: GlyphRow, glyph: Glyph) -> bool:
    """Whether a glyph that goes back or down is a script, a limit, an accent or what a limit stands on."""
    recent, last, box = row.glyphs[-_RECENT:], row.glyphs[-1], glyph.box
    em = max(other.size for other in (*recent, glyph))
    near = [
        other for other in recent if other.box.touches(box.grow(_LONGEST_WAY_BACK * em / 3, _FROM_SIGN * em))
    ]
    if glyph.text in signs.BRACKET_PARTS or glyph.text in signs.ACCENTS or last.text in signs.ACCENTS:
        return bool(near)
    if glyph.size > SMALLER * em:
        is_base = glyph.text in signs.LARGE_OPERATORS or glyph.text in signs.RELATIONS or glyph.text == "−"
        limit = [
            other.box for other in takewhile(lambda other: other.size < SMALLER * em, reversed(row.glyphs))
        ]
        is_centred = (
            limit and min(abs(above.cx - box.cx) for above in (last.box, union(limit))) < _OFF_CENTRE * em
        )
        return bool(is_base and is_centred and last in near)
    is_script = any(
        abs(base.box.x1 - box.x0) < _BAR_SLACK * em and glyph.baseline - base.baseline < _FROM_SIGN * em
        for base in near
    )
    text = "".join(other.text for other in recent)
    takes_limits = any(sign in text for sign in signs.LARGE_OPERATORS) or any(
        name in text for name in signs.WITH_LIMITS
    )
    return is_script or (bool(near) and (takes_limits or last.text in signs.RELATIONS))


def _is_between(bar: Box, row: GlyphRow, glyph: Glyph) -> bool:
    """Whether the glyph starts the denominator of a fraction whose numerator ends the row."""
    em, last = glyph.size, row.glyphs[-1].box
    if not (
        bar.x0 - 1 < min(glyph.box.x0, last.x0) and max(glyph.box.x1, last.x1) < bar.x1 + _BAR_SLACK * em
    ):
        return False
    if bar.width > _WIDEST_FIRST_BAR * em and row.box.x0 > bar.x0 - 1:
        return False
    is_close = -_FROM_SIGN * em < bar.cy - last.y1 < _FROM_BAR * em and glyph.box.y0 - bar.cy < _FROM_BAR * em
    # One of the two is as wide as the bar. Under a table's rule or an underline, neither need be.
    return is_close and min(glyph.box.x0 - bar.x0, bar.x1 - last.x1) < _BAR_SLACK * em
