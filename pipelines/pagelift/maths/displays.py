"""Find displayed formulas and their equation numbers."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pagelift.geometry.boxes import Box, union
from pagelift.maths.atoms import SMALLER, UnexplainedError
from pagelift.maths.inline import Kind, Token
from pagelift.maths.rows import GlyphRow
from pagelift.maths.tree import environment_of, formula_latex
from pagelift.records.page import BlockType
from pagelift.records.text import signs
from pagelift.records.text.patterns import CAPTION

_EQUATION_NUMBER = re.compile(r"\(([A-Z]?[-.]?\d{1,3}(?:[-.]\d{1,3})*[a-z]?)\)")
_INDENTED = 1.9  # ems from the column's edge
_CENTRED = 1.2  # ems from the column's middle
_ALIGNED = 0.15  # ems
_PROSE_WIDTH = 12  # ems along a line of prose
_NUMBER_GAP = 0.35  # ems from a formula to its number
_ROW_GAP = 0.8  # ems between the rows of one formula
_ROW_GAP_IF_ALIGNED = 1.6  # ems
_SET_OFF = 0.9  # ems of space above a formula
_LINES_AROUND = 6  # the nearest lines of prose, which show a column's edges
_FEWEST_WORDS = 4  # in a line of prose
_WORDS_IN_A_SENTENCE = 6  # a line of running text with so many is no formula, whatever signs it has
_ROWS_TO_NUMBER = 3  # the most rows from a formula to its number, in drawing order
_GLYPHS_TO_NEXT_PART = 4  # two parts of one line are fewer glyphs apart than this, in drawing order
_MOSTLY = 0.75  # of a row's glyphs that are in formulas
_SOME = 0.3  # the same, for a row with a number


@dataclass
class Display:
    parts: list[list[GlyphRow]]  # for each line, its rows from left to right
    number: GlyphRow | None = None

    @property
    def rows(self) -> list[GlyphRow]:
        return [*(row for line in self.parts for row in line), *([self.number] if self.number else [])]

    @property
    def box(self) -> Box:
        return union(row.box for line in self.parts for row in line)

    def latex(self) -> str | None:
        """Return the display's LaTeX, or None if its glyphs can't be parsed."""
        try:
            latex = self._body()
        except UnexplainedError:
            return None
        return f"{latex} \\tag{{{_text(self.number)[1:-1]}}}" if self.number else latex

    def _body(self) -> str:
        first = [line[0] for line in self.parts]
        places = _alignment(first) if len(first) > 1 else [None]
        lines = [
            r" \qquad ".join(
                formula_latex(row.glyphs, row.bars, place if row is line[0] else None) for row in line
            )
            for line, place in zip(self.parts, places, strict=True)
        ]
        if len(lines) == 1:
            return lines[0]
        return environment_of(
            "aligned",
            [line if place is not None else f"&{line}" for line, place in zip(lines, places, strict=True)],
        )


def _alignment(rows: Sequence[GlyphRow]) -> list[float | None]:
    """Return for each row the x of the relation sign that is aligned across the rows, or None."""
    starts = [
        [
            g.box.x0
            for g in row.glyphs
            if g.text in signs.RELATIONS
            and abs(g.baseline - row.baseline) < 1
            and g.size > SMALLER * row.size
        ]
        for row in rows
    ]
    slack = _ALIGNED * rows[0].size
    options = [
        [next((x for x in own if abs(x - place) < slack), None) for own in starts]
        for some in starts
        for place in some
    ]
    nowhere: list[float | None] = [None] * len(rows)
    best = max(options, key=lambda option: len(option) - option.count(None), default=nowhere)
    return best if len(best) - best.count(None) > 1 else nowhere


def _text(row: GlyphRow) -> str:
    return "".join(glyph.text for glyph in row.glyphs)


class _Text:
    """Measures of how much of a row is mathematics."""

    def __init__(self, tokens: Sequence[Token], formulas: Sequence[Sequence[Token]]) -> None:
        inside = {token for formula in formulas for token in formula}
        self.tokens = tokens
        self.share = sum(len(token.glyphs) for token in inside) / sum(len(token.glyphs) for token in tokens)
        self.loose_words = [token for token in tokens if token.kind == Kind.WORD and token not in inside]
        self.words = sum(
            token.kind == Kind.WORD and token.text.islower() and len(token.glyphs) > 2 for token in tokens
        )
        self.has_relation = any(token.text in signs.RELATIONS for token in tokens)
        # It has signs, and no word at all.
        self.is_bare = all(token.kind != Kind.WORD for token in tokens) and any(
            token.is_certain or token.kind in (Kind.LETTER, Kind.SCRIPT) for token in tokens
        )


def find_displays(
    rows: Sequence[GlyphRow],
    tokens: Mapping[GlyphRow, list[Token]],
    formulas: Mapping[GlyphRow, list[list[Token]]],
    kinds: Mapping[GlyphRow, BlockType],
) -> list[Display]:
    """Group rows into displayed formulas with their numbers. `kinds` has the page model's type for each row."""
    texts = {row: _Text(tokens[row], formulas[row]) for row in rows}
    prose = [
        row
        for row in rows
        if len(texts[row].loose_words) >= _FEWEST_WORDS and row.box.width > _PROSE_WIDTH * row.size
    ]
    numbers = [row for row in rows if _EQUATION_NUMBER.fullmatch(_text(row))]
    displays: list[Display] = []
    for row in rows:
        if row in numbers or kinds.get(row) in ("figure", "header", "footer") or CAPTION.match(_text(row)):
            continue
        if kinds.get(row) in ("paragraph", "list_item") and texts[row].words >= _WORDS_IN_A_SENTENCE:
            continue
        last = displays[-1] if displays else None
        number = next((one for one in numbers if _is_number_of(one, row, rows)), None)
        is_beside = last is not None and _is_beside(last.parts[-1][-1], row, prose)
        if not (is_beside or _is_display(row, texts[row], prose, kinds.get(row), number is not None)):
            continue
        row, number = (row, number) if number else _without_number(row)
        if last and is_beside:
            last.parts[-1].append(row)
        elif last and _goes_on(last, row, number):
            last.parts.append([row])
        else:
            displays.append(Display([[row]]))
        if number and all(display.number is not number for display in displays[-2:]):
            displays[-1].number = number
    for display in displays:
        taken = [other.number for other in displays]
        below = (one for one in numbers if one not in taken and _is_pushed_down(one, display))
        display.number = display.number or next(below, None)
    return displays


def _is_pushed_down(number: GlyphRow, display: Display) -> bool:
    """Return whether an equation number is on the line below the display, as when the formula fills its line."""
    return (
        -number.size < number.box.y0 - display.box.y1 < _ROW_GAP_IF_ALIGNED * number.size
        and 0 < number.box.x0 - display.box.cx < display.box.width
    )


def _is_number_of(number: GlyphRow, row: GlyphRow, rows: Sequence[GlyphRow]) -> bool:
    """Whether the number stands beside the row, and is drawn shortly before or after it."""
    return (
        row.box.y0 - row.size < number.box.cy < row.box.y1 + row.size
        and abs(rows.index(number) - rows.index(row)) <= _ROWS_TO_NUMBER
        and number.box.x_overlap(row.box) < 0
        and number.box.y_overlap(row.box) > -number.size / 2
    )


def _without_number(row: GlyphRow) -> tuple[GlyphRow, GlyphRow | None]:
    """Split off an equation number that a long formula comes so close to that both are one row."""
    match = re.search(f"{_EQUATION_NUMBER.pattern}$", _text(row))
    rest, own = (row.glyphs[: -len(match[0])], row.glyphs[-len(match[0]) :]) if match else ([], [])
    if not rest or own[0].box.x0 - max(glyph.box.x1 for glyph in rest) < _NUMBER_GAP * row.size:
        return row, None
    number = GlyphRow(own, union(glyph.box for glyph in own))
    return GlyphRow(rest, union(glyph.box for glyph in rest), row.bars), number


def _is_beside(last: GlyphRow, row: GlyphRow, prose: Sequence[GlyphRow]) -> bool:
    """Return whether `row` continues the line of `last` after a wide space, as a condition or a second equation."""
    follows = row.glyphs[0].order - last.glyphs[-1].order < _GLYPHS_TO_NEXT_PART and row.box.x0 > last.box.x1
    return follows and row.box.y_overlap(last.box) > 0 and row not in prose


def _goes_on(display: Display, row: GlyphRow, number: GlyphRow | None) -> bool:
    """Whether the row is a further line of the same display. Each number has a display of its own."""
    box, above = display.box, display.parts[-1][0]
    gap = (row.box.y0 - box.y1) / row.size
    if (number and display.number and number is not display.number) or row.box.x_overlap(box) < -2 * row.size:
        return False
    is_in_line = (
        _alignment([above, row])[0] is not None or abs(row.box.x0 - above.box.x0) < _ALIGNED * row.size
    )
    starts_midway = row.glyphs[0].text in signs.RELATIONS or row.glyphs[0].text == "+"
    return -1 < gap < (_ROW_GAP_IF_ALIGNED if is_in_line or starts_midway else _ROW_GAP)


def _is_display(
    row: GlyphRow, text: _Text, prose: Sequence[GlyphRow], kind: BlockType | None, is_numbered: bool
) -> bool:
    is_mathematical = bool(text.share or text.has_relation or text.is_bare)
    if not (is_mathematical or row.bars):
        return False
    if is_numbered and (text.share > _SOME or text.has_relation):
        return True
    em, box = row.size, row.box
    around = [other.box for other in prose if other is not row and other.box.x_overlap(box) > 0]
    around = sorted(around, key=lambda other: abs(other.cy - box.cy))[:_LINES_AROUND]
    if not around:
        return text.share > _MOSTLY and len(text.tokens) > 2
    column = union(around)
    is_indented = box.x0 - column.x0 > _INDENTED * em and box.x0 - around[0].x0 > em / 2
    is_centred = abs(box.cx - column.cx) < _CENTRED * em
    is_set_off = min((box.y0 - other.y1 for other in around if other.cy < box.y0), default=em) > _SET_OFF * em
    if text.share > _MOSTLY and not text.loose_words:
        return (is_indented or is_set_off) and (is_centred or (len(text.tokens) > 2 and kind != "heading"))
    if text.loose_words and all(word.glyphs[0].bold for word in text.loose_words):
        return False
    is_within = column.x0 + em / 4 < box.x0 and box.x1 < column.x1 - em / 4
    has_formulas = text.share > _SOME or bool(row.bars)
    is_apart = is_centred and is_within and (is_indented or (is_set_off and has_formulas))
    return is_mathematical and (is_apart or (kind == "formula" and is_indented and row not in prose))
