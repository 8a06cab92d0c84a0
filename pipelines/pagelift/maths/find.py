"""Find a page's formulas, displayed and inline, and put each in the place of its glyphs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pagelift.geometry.boxes import Box, union
from pagelift.maths.atoms import UnexplainedError
from pagelift.maths.displays import find_displays
from pagelift.maths.inline import Kind, Token, formulas_in, tokens_of
from pagelift.maths.rows import GlyphRow, glyph_rows
from pagelift.maths.tree import formula_latex
from pagelift.records.items import (
    ASCENT,
    DESCENT,
    Candidate,
    Glyph,
    Style,
    TextLine,
    Word,
    plain_text,
)
from pagelift.records.page import BlockType
from pagelift.records.text import signs

_SPACE = 0.15  # ems
NOT_LINEAR = re.compile(
    r"\\(frac|sqrt|begin|binom|overline|underline|overset|underset|sum|prod|int|wide)|[_^]\{[^{}]*[_^]"
)
_SIGNS_SHARE = 0.6  # of a font's glyphs on the page, for it to be a font of signs


@dataclass
class Mathematics:
    # What is left of the text, each line with the one that it came from.
    lines: dict[TextLine, TextLine] = field(default_factory=dict)
    displays: list[Candidate] = field(default_factory=list)
    unexplained: int = 0  # inline formulas that are left as they were read


def find_mathematics(
    lines: Sequence[TextLine],
    bars: Sequence[Box],
    labels: Mapping[TextLine, BlockType] | None,
    sign_fonts: set[str],
) -> Mathematics:
    """Find the displayed and inline formulas in the lines, and convert them to LaTeX.

    Without `labels`, as in a table's cell, only inline formulas are found.
    """
    owners = {glyph.order: (line, word) for line in lines for word in line.words for glyph in word.glyphs}
    glyphs = [glyph for line in lines for word in line.words for glyph in word.glyphs]
    rows = glyph_rows(glyphs, bars)
    tokens = {row: tokens_of(row, sign_fonts) for row in rows}
    formulas = {row: formulas_in(tokens[row]) for row in rows}
    kinds = {row: kind for row in rows if (kind := (labels or {}).get(owners[row.glyphs[0].order][0]))}
    found, used = Mathematics(), set[int]()
    for display in find_displays(rows, tokens, formulas, kinds) if labels is not None else ():
        own = [_line(row, [], owners) for row in display.rows]
        found.displays.append(
            Candidate("formula", union(row.box for row in display.rows), own, latex=display.latex())
        )
        used.update(glyph.order for row in display.rows for glyph in row.glyphs)
    rows = [row for row in rows if row.glyphs[0].order not in used]
    written: dict[GlyphRow, list[tuple[list[Glyph], str]]] = {}
    for parts in _across_line_ends(rows, tokens, formulas):
        try:
            latex = " ".join(formula_latex(some, _bars_of(some, row)) for row, some in parts)
        except UnexplainedError:
            found.unexplained += 1
            continue
        for row, some in parts:
            written.setdefault(row, []).append((some, latex))
    for row, own_formulas in written.items():
        found.lines[_line(row, own_formulas, owners)] = owners[row.glyphs[0].order][0]
        used.update(glyph.order for glyph in row.glyphs)
    for line in lines:
        unused = [word for word in line.words if not (word.glyphs and word.glyphs[0].order in used)]
        for rest in line.keeping(unused):
            found.lines[rest] = line
    return found


def fonts_of_signs(lines: Sequence[TextLine]) -> set[str]:
    """Return the fonts that are used mostly for mathematical symbols.

    This finds fonts such as Symbol, whose names don't say that they are for mathematics.
    """
    glyphs = [glyph for line in lines for word in line.words for glyph in word.glyphs]
    totals = Counter([glyph.font for glyph in glyphs])
    counts = Counter([glyph.font for glyph in glyphs if glyph.text in signs.NAMES])
    return {
        font
        for font, count in counts.items()
        if count >= _SIGNS_SHARE * totals[font] and totals[font] < len(glyphs) / 2
    }


def _across_line_ends(
    rows: Sequence[GlyphRow],
    tokens: Mapping[GlyphRow, list[Token]],
    formulas: Mapping[GlyphRow, list[list[Token]]],
) -> Iterator[list[tuple[GlyphRow, list[Glyph]]]]:
    """Yield each inline formula as one part for each line that it spans. It may break only after an operator."""
    parts: list[tuple[GlyphRow, list[Glyph]]] = []
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        runs = formulas[row]
        if parts and not (runs and runs[0][0] is tokens[row][0]):
            rest = formulas_in(tokens[row], is_continued=True)
            runs = rest if rest and rest[0][0] is tokens[row][0] else runs
        for run in runs:
            if parts and run[0] is not tokens[row][0]:
                yield parts
                parts = []
            parts.append((row, [glyph for token in run for glyph in token.glyphs]))
            is_open = run[-1] is tokens[row][-1] and run[-1].kind == Kind.OPERATOR
            if not (is_open and following and _is_next_line(row, following)):
                yield parts
                parts = []
        if parts and parts[-1][0] is not row:
            yield parts
            parts = []


def _is_next_line(row: GlyphRow, following: GlyphRow) -> bool:
    return following.box.x0 < row.box.x1 - row.size and following.box.cy > row.box.cy


def _bars_of(glyphs: Sequence[Glyph], row: GlyphRow) -> list[Box]:
    extent = union(glyph.box for glyph in glyphs).grow(row.size / 2)
    return [bar for bar in row.bars if extent.x0 < bar.x0 and bar.x1 < extent.x1]


def _line(
    row: GlyphRow, formulas: Sequence[tuple[list[Glyph], str]], owners: Mapping[int, tuple[TextLine, Word]]
) -> TextLine:
    """Convert a row to a TextLine in which each formula is one word."""
    starts = {glyphs[0].order: (glyphs, latex) for glyphs, latex in formulas}
    inside = {glyph.order for glyphs, _ in formulas for glyph in glyphs}
    pieces: list[tuple[list[Glyph], str | None]] = []
    for glyph in row.glyphs:
        if glyph.order in starts:
            pieces.append(starts[glyph.order])
        elif glyph.order in inside:
            continue
        elif pieces and not pieces[-1][1] and owners[pieces[-1][0][0].order][1] is owners[glyph.order][1]:
            pieces[-1][0].append(glyph)
        else:
            pieces.append(([glyph], None))
    size, baseline, words = row.size, row.baseline, list[Word]()
    for glyphs, latex in pieces:
        box, source = union(glyph.box for glyph in glyphs), owners[glyphs[0].order][1]
        is_spaced = bool(words) and box.x0 - words[-1].box.x1 > _SPACE * size
        if latex:
            words.append(Word(_plain(glyphs, latex, owners), box, is_spaced, Style(latex=latex)))
        else:
            follows_space = source.spaced and glyphs[0].order == source.glyphs[0].order
            words.append(_part_of(source, glyphs)._replace(spaced=is_spaced or follows_space))
    box = Box(row.box.x0, baseline - ASCENT * size, row.box.x1, baseline + DESCENT * size)
    return replace(owners[row.glyphs[0].order][0], words=words, box=box, size=size, ink=row.box)


def _part_of(word: Word, glyphs: Sequence[Glyph]) -> Word:
    """Return the word reduced to these glyphs."""
    if len(glyphs) == len(word.glyphs):
        return word
    return word._replace(
        text="".join(glyph.text for glyph in glyphs), box=union(glyph.box for glyph in glyphs)
    )


def _plain(glyphs: Sequence[Glyph], latex: str, owners: Mapping[int, tuple[TextLine, Word]]) -> str:
    """A formula's plain text: its characters if they run along one line, and otherwise its LaTeX."""
    if NOT_LINEAR.search(latex):
        return latex
    by_word: dict[int, list[Glyph]] = {}
    for glyph in glyphs:
        by_word.setdefault(id(owners[glyph.order][1]), []).append(glyph)
    words = (_part_of(owners[own[0].order][1], own) for own in by_word.values())
    return plain_text(words).strip()
