"""Give boxes to the lines and cells of a VLM's reply, which has none, from what OCR found there."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

import numpy as np

from pagelift.geometry.boxes import Box, union
from pagelift.ocr.vlm.replies import Piece, ReadCell, shown
from pagelift.records.items import GridCell, Style, TextLine, Word
from pagelift.records.text.numbering import comparable
from pagelift.records.text.rows import in_order, into_rows

SCORE = 0.9  # a reply has no score of its own; this one says that it has passed the checks
_NOWHERE = Box(0, 0, 0, 0)


def _words(pieces: Sequence[Piece]) -> list[Word]:
    words, is_spaced = [], True
    for piece in pieces:
        if piece.latex:
            words.append(Word(piece.text, _NOWHERE, is_spaced, Style(latex=piece.latex)))
        else:
            # Chinese has no spaces, and may go on to the next line after any character.
            for match in re.finditer(r"[\u3000-\u9fff]|[^\s\u3000-\u9fff]+", piece.text):
                words.append(Word(match[0], _NOWHERE, piece.text[: match.start()].endswith(" ")))
        is_spaced = piece.text.endswith(" ")
    return words


def line_of(words: Sequence[Word], box: Box, size: float) -> TextLine:
    """Return a line with the words spread evenly over the box."""
    ends = [0, *accumulate(len(word.text) + 1 for word in words)]
    xs = [box.x0 + box.width * end / ends[-1] for end in ends]
    placed = [
        word._replace(box=box._replace(x0=x0, x1=x1))
        for word, (x0, x1) in zip(words, pairwise(xs), strict=True)
    ]
    return TextLine(placed, box, size, "vlm", SCORE)


def text_lines(pieces: Sequence[Piece], ours: Sequence[TextLine], box: Box, size: float) -> list[TextLine]:
    """Distribute the reply's words over the rows that OCR found. An unchanged row keeps its OCR lines."""
    words, rows = _words(pieces), into_rows(ours)
    if not rows:
        return [line_of(words, box, size)]
    row_of_sign = [at for at, row in enumerate(rows) for _ in comparable(row.text)]
    word_of_sign = [at for at, word in enumerate(words) for _ in comparable(word.text)]
    before, after = ("".join(comparable(one.text) for one in some) for some in (rows, words))
    found: dict[int, int] = {}
    for start, other_start, length in SequenceMatcher(
        None, before, after, autojunk=False
    ).get_matching_blocks():
        for step in range(length):
            found.setdefault(word_of_sign[other_start + step], row_of_sign[start + step])
    places = list(accumulate((found.get(at, 0) for at in range(len(words))), max))
    lines = []
    for at, row in enumerate(rows):
        if own := [word for word, place in zip(words, places, strict=True) if place == at]:
            line = line_of(own, row.box, row.size)
            is_same = line.text == row.text and not any(word.style.latex for word in own)
            lines += row.lines if is_same else [line]
    return lines


def with_formula(lines: Sequence[TextLine], ours: Sequence[TextLine], formula: Piece) -> list[TextLine]:
    """Replace the words of `ours` with one word for the formula. OCR's guess at bold type is dropped."""
    old = [word for line in ours for word in line.words]
    places = {word.box for word in old}
    new, first = (
        Word(formula.text, union(word.box for word in old), True, Style(latex=formula.latex)),
        min(old, key=lambda word: word.box.x0),
    )
    result = []
    for line in lines:
        kept = (
            word._replace(style=Style(latex=word.style.latex))
            for word in line.words
            if word.box not in places or word.box == first.box
        )
        words = [new if word.box == first.box else word for word in kept]
        if new in words:
            result.append(replace(line, words=words, origin="vlm", score=SCORE))
        elif words:
            result.append(replace(line, words=words))
    return result


def table_cells(cells: Sequence[ReadCell], ours: Sequence[TextLine], box: Box, size: float) -> list[GridCell]:
    free, xs, ys = in_order(ours), dict[int, list[float]](), dict[int, list[float]]()
    for cell in (cell for cell in cells if cell.row_span == cell.column_span == 1 and cell.pieces):
        if line := next(
            (one for one in free if comparable(one.text) == comparable(shown(cell.pieces))), None
        ):
            free.remove(line)
            xs.setdefault(cell.column, []).append(line.box.cx)
            ys.setdefault(cell.row, []).append(line.box.cy)
    lefts = _borders(xs, max(cell.column + cell.column_span for cell in cells), box.x0, box.x1)
    tops = _borders(ys, max(cell.row + cell.row_span for cell in cells), box.y0, box.y1)
    placed = []
    for cell in cells:
        own = Box(
            lefts[cell.column],
            tops[cell.row],
            lefts[cell.column + cell.column_span],
            tops[cell.row + cell.row_span],
        )
        lines = [line_of(words, own, size)] if (words := _words(cell.pieces)) else []
        placed.append(GridCell(cell.row, cell.column, cell.row_span, cell.column_span, own, lines))
    return placed


def _borders(middles: dict[int, list[float]], count: int, start: float, end: float) -> list[float]:
    """Return the borders of `count` rows or columns, interpolated from those of their middles that are known."""
    known = sorted(middles)
    places = np.sort([start, *(np.median(middles[at]) for at in known), end])
    return list(np.interp(np.arange(count + 1), [0, *(at + 0.5 for at in known), count], places).tolist())
