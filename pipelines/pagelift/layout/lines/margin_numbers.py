"""Attach paragraph numbers in the margin, as in judgments and commentaries, to their paragraphs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from pagelift.geometry.boxes import runs, union
from pagelift.geometry.rules import Rules
from pagelift.records.items import TextLine, Word
from pagelift.records.text.joining import starts_in_lower_case

_NUMBER = re.compile(r"\d{1,4}")
_GAPS = (0.6, 7.0)  # ems from the text's edge to its number, at least and at most
_SHORTEST_LINE = 35  # characters in the longest line beside a number
_RUNS_ON = 0.5  # of the paragraphs, which have a second line; entries in a table of contents have none
_NEXT_LINE = 1.2  # ems down to that


def with_margin_numbers(lines: Sequence[TextLine], rules: Rules) -> list[TextLine]:
    """Move each margin number, from either margin, to the start of its paragraph's first line."""
    lines = list(lines)
    lone = [line for line in lines if _NUMBER.fullmatch(line.text) and not line.rotation]
    ends = [part for line in lines if not line.rotation for part in _number_at_its_end(line)]
    for column in runs([*((line, line.words[0]) for line in lone), *ends], lambda entry: entry[1].box[::2]):
        column.sort(key=lambda entry: entry[1].box.cy)
        numbers = [word for _, word in column]
        if len(numbers) < 2 or any(int(b.text) != int(a.text) + 1 for a, b in pairwise(numbers)):
            continue
        rest = [kept for line in lines for kept in line.keeping([w for w in line.words if w not in numbers])]
        if openers := _first_lines(numbers, rest, rules):
            lines = [_opened_by(openers[line], line) if line in openers else line for line in rest]
    return lines


def _number_at_its_end(line: TextLine) -> list[tuple[TextLine, Word]]:
    *others, last = line.words
    is_apart = others and last.box.x0 - others[-1].box.x1 > _GAPS[0] * line.size
    return [(line, last)] if is_apart and _NUMBER.fullmatch(last.text) else []


def _first_lines(numbers: Sequence[Word], lines: Sequence[TextLine], rules: Rules) -> dict[TextLine, Word]:
    """Map each paragraph's first line to its margin number.

    The result is empty if the numbers are a table's column, or the page numbers in a table of contents.
    """
    margin = union(word.box for word in numbers)
    level = [line for line in lines if not line.rotation and line.box.y_overlap(margin) > 0]
    if not level or any(line.box.x_overlap(margin) > 0 for line in level):
        return {}
    text, em = union(line.box for line in level), level[0].size
    is_outside = _GAPS[0] < -text.x_overlap(margin) / em < _GAPS[1]
    is_ruled = any(rule.x_overlap(margin) > 0 and margin.y0 < rule.y0 < margin.y1 for rule in rules.across)
    rows = [[line for line in level if line.box.y0 < word.box.cy < line.box.y1] for word in numbers]
    if not is_outside or is_ruled or any(len(row) != 1 or starts_in_lower_case(row[0].text) for row in rows):
        return {}
    firsts = [row[0] for row in rows]
    running_on = sum(any(_follows(line, first) for line in lines if line not in firsts) for first in firsts)
    is_prose = max(len(first.text) for first in firsts) >= _SHORTEST_LINE and running_on >= _RUNS_ON * len(
        firsts
    )
    return dict(zip(firsts, numbers, strict=True)) if is_prose else {}


def _follows(line: TextLine, first: TextLine) -> bool:
    is_below = first.box.y1 < line.box.cy and line.box.y0 - first.box.y1 < _NEXT_LINE * first.size
    return is_below and line.box.x_overlap(first.box) > 0


def _opened_by(number: Word, line: TextLine) -> TextLine:
    """Return the line with the number prepended. Its box is unchanged, so that the paragraph keeps its shape."""
    start = line.words[0].box._replace(x1=line.words[0].box.x0)
    words = [Word(number.text, start), line.words[0]._replace(spaced=True), *line.words[1:]]
    return replace(line, words=words)
