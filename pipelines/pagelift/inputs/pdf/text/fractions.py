"""Fractions that are set as two numbers with a bar between them, on pages that have no other mathematics."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pagelift.geometry.boxes import Box, union
from pagelift.inputs.pdf.arrays.groups import edges_of, touching_pairs
from pagelift.inputs.pdf.drawings import Drawings
from pagelift.records.items import ASCENT, DESCENT, TextLine, Word
from pagelift.records.text.inserting import lines_beside, with_word

# In heights of a digit:
_WIDEST_GAP = 0.75  # from the bar to each number
_OVERHANG = 1.2  # by which the bar may be longer than the wider number
_OFF_CENTRE = 0.25
_SAME_ROW = 0.1  # ems between two baselines
_REACH = 0.8  # ems from the fraction to the text beside it
_MOST_DIGITS = 3
_LONGEST_BAR = 40  # points
_MOST_BARS = 500  # more are a drawing


def with_fractions(lines: list[TextLine], drawings: Drawings) -> list[TextLine]:
    """Turn each stacked fraction into one word, such as "3/8", and remove its bar from the drawings."""
    bars = [box for box in drawings.lines if box.height < box.width < _LONGEST_BAR]
    if not bars or len(bars) > _MOST_BARS:
        return lines
    numbers = [word for line in lines if not line.rotation for word in line.words if _is_small_number(word)]
    edges = edges_of([word.box for word in numbers])
    reach, middle = (edges[3] - edges[1]) * _WIDEST_GAP, (edges[0] + edges[2]) / 2
    beside: dict[int, list[Word]] = defaultdict(list)
    around = np.array([middle - reach, edges[1] - reach, middle + reach, edges[3] + reach])
    for index, at in sorted(np.transpose(touching_pairs(edges_of(bars), around)).tolist()):
        beside[index].append(numbers[at])
    taken = set[Word]()
    for index, words in beside.items():
        bar = bars[index]
        near = [word for word in words if _is_centred_on(bar, word.box) and word not in taken]
        over = next((word for word in near if word.box.cy < bar.cy), None)
        under = next((word for word in near if word.box.cy > bar.cy), None)
        if (
            not (over and under)
            or bar.width > max(over.box.width, under.box.width) + _OVERHANG * over.box.height
        ):
            continue
        if changed := _with_fraction(lines, over, bar, under):
            lines, taken = changed, taken | {over, under}
            drawings.lines.remove(bar)
    return lines


def _is_small_number(word: Word) -> bool:
    return word.text.isdecimal() and len(word.text) <= _MOST_DIGITS and not word.glyphs


def _is_centred_on(bar: Box, number: Box) -> bool:
    return (
        abs(number.cx - bar.cx) < _OFF_CENTRE * number.height
        and -number.y_overlap(bar) < _WIDEST_GAP * number.height
    )


def _with_fraction(lines: Sequence[TextLine], over: Word, bar: Box, under: Word) -> list[TextLine] | None:
    """Return the lines with two numbers merged into a fraction.

    Return None if they are a sum under its line, or belong to different rows.
    """
    owner = next(line for line in lines if over in line.words)
    rest = [
        kept for line in lines for kept in line.keeping([w for w in line.words if w not in (over, under)])
    ]
    style = over.style._replace(superscript=False, subscript=False)
    word = Word(f"{over.text}/{under.text}", union((over.box, bar, under.box)), style=style)
    if beside := lines_beside(bar, rest, _REACH):
        return with_word(rest, word, beside)
    if int(over.text) >= int(under.text) or lines_beside(under.box, rest, _REACH):
        return None
    # Underlined numbers in a column, as on a contents page, each have a row of their own.
    baselines = (line.baseline for line in lines if over in line.words or under in line.words)
    if all(any(abs(line.baseline - y) < _SAME_ROW * line.size for line in rest) for y in baselines):
        return None
    reach = (ASCENT + DESCENT) * owner.size / 2
    return [*rest, TextLine([word], bar.grow(0, reach), owner.size, ink=word.box, face=owner.face)]
