"""Add a bullet character to lines whose bullet is drawn as a shape, as browsers and slide programs do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pagelift.geometry.boxes import Box
from pagelift.records.items import TextLine, Word
from pagelift.records.text.markers import marker_of

_SIDES = (0.2, 0.58)  # ems across a bullet, at least and at most
_GAPS = (0.1, 2.0)  # ems from it to its text, at least and at most
_SQUARE = 1.3  # the longer side against the shorter
_MOST_SHAPES = 300  # more small shapes are a chart's points
_FEWEST_WORDS = 3  # in one of the items at least; a legend's entries are shorter


def with_drawn_bullets(lines: Sequence[TextLine], shapes: Sequence[Box]) -> list[TextLine]:
    largest = _SIDES[1] * max((line.size for line in lines), default=0)
    dots = [
        box
        for box in shapes
        if max(box.width, box.height) < min(largest, _SQUARE * min(box.width, box.height))
    ]
    if len(dots) > _MOST_SHAPES:
        return list(lines)
    found: dict[TextLine, Box] = {}
    for dot in dots:
        level = [line for line in lines if line.box.y0 < dot.cy < line.baseline and not line.rotation]
        near = [line for line in level if -dot.x_overlap(line.box) < _GAPS[1] * line.size]
        if len(near) == 1 and _is_bullet_of(dot, near[0]):
            found[near[0]] = dot
    # A list has several items, one below another.
    listed = {
        line
        for line, dot in found.items()
        if len(column := [other for other in found if dot.x_overlap(found[other]) > 0]) > 1
        and any(len(other.words) >= _FEWEST_WORDS for other in column)
    }
    return [_with_bullet(line, found[line]) if line in listed else line for line in lines]


def _is_bullet_of(dot: Box, line: TextLine) -> bool:
    is_sized = _SIDES[0] < dot.height / line.size < _SIDES[1]
    return is_sized and line.box.x0 - dot.x1 > _GAPS[0] * line.size and not marker_of(line.text)


def _with_bullet(line: TextLine, dot: Box) -> TextLine:
    words = [Word("•", dot), line.words[0]._replace(spaced=True), *line.words[1:]]
    return replace(line, words=words, box=line.box._replace(x0=dot.x0))
