"""Find the gutters between columns of text, from white space and rules, before lines are joined into paragraphs."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pagelift.geometry.boxes import Box, runs
from pagelift.records.items import TextLine, usual_size

# In ems:
_PROSE_WIDTH = 8
_ALIGNED = 0.3  # between the starts of a column's lines
_RAGGED = 8  # ems from a line's end to a gutter
_INDENT = 2  # ems from a gutter to a line's start
_OVERHANG = 1.0  # ems by which a line may reach over a gutter
_NARROWEST = 0.5  # ems of a gutter within one line
_SHORTEST_RULE = 15  # that can be a gutter
_AROUND = 12  # above and below a line, in which the next column is sought
_FEWEST_LINES = 3  # on each side
_BODY_SIZE = 1.3  # the largest, against the usual


def find_gutters(
    lines: Sequence[TextLine], upright_rules: Sequence[Box], obstacles: Sequence[Box]
) -> list[Box]:
    """Find the gutters, each as a box of no width.

    `obstacles` are the tables and figures.
    """
    level, em = [line for line in lines if not line.rotation], usual_size(lines)
    prose = [line for line in level if line.box.width > _PROSE_WIDTH * line.size]
    starts = runs(prose, lambda line: (line.box.x0, line.box.x0), _ALIGNED * em)
    places = [column[len(column) // 6].box.x0 for column in starts if len(column) >= _FEWEST_LINES]
    gutters = [gutter for x in places for gutter in _clear_stretches(x, level, prose, obstacles, em)]
    # The indented first lines of a column are no column of their own.
    gutters = [
        gutter
        for gutter in gutters
        if not any(
            0 < gutter.x0 - other.x0 < _PROSE_WIDTH * em and gutter.y_overlap(other) > 0 for other in gutters
        )
    ]
    for upright_rule in (
        upright_rule for upright_rule in upright_rules if upright_rule.height > _SHORTEST_RULE * em
    ):
        # Lines that it runs through are on neither side. A chart's clipped bar may reach far into the text below.
        beside = [
            line.box
            for line in prose
            if upright_rule.y0 < line.box.cy < upright_rule.y1 and not _crosses(line.box, upright_rule.x0, em)
        ]
        sides = Counter(
            box.cx < upright_rule.x0 for box in beside if -box.x_overlap(upright_rule) < _RAGGED * em
        )
        if min(sides[True], sides[False]) >= _FEWEST_LINES:
            gutters.append(upright_rule)
    return gutters


def _clear_stretches(
    x: float, lines: Sequence[TextLine], prose: Sequence[TextLine], obstacles: Sequence[Box], em: float
) -> Iterator[Box]:
    """Yield the stretches of the vertical line at `x` that nothing crosses and that have prose on both sides."""
    left = [line.box.cy for line in prose if -_OVERHANG * em < x - line.box.x1 < _RAGGED * em]
    if len(left) < _FEWEST_LINES:
        return
    right = [line.box.cy for line in prose if -_OVERHANG * em < line.box.x0 - x < _INDENT * em]
    crossing = [
        line.box for line in lines if _crosses(line.box, x, em) and not _is_two_lines(line, x, right, em)
    ]
    stops = sorted(box.cy for box in (*crossing, *(box for box in obstacles if _crosses(box, x, em))))
    counts = [Counter(bisect_left(stops, y) for y in side) for side in (left, right)]
    for stretch, (top, bottom) in enumerate(pairwise([float("-inf"), *stops, float("inf")])):
        if min(side[stretch] for side in counts) >= _FEWEST_LINES:
            yield Box(x, top, x, bottom)


def _crosses(box: Box, x: float, em: float) -> bool:
    return box.x0 < x - _OVERHANG * em and x + _OVERHANG * em < box.x1


def _is_two_lines(line: TextLine, x: float, column: Sequence[float], em: float) -> bool:
    """Whether a line runs on into the next column, as OCR and some producers make it do.

    `column` has the heights of that column's lines.
    """
    # OCR's gaps are not exact.
    slack = (_OVERHANG if line.origin == "ocr" else _ALIGNED) * em
    has_gap = any(
        after.box.x0 - before.box.x1 > _NARROWEST * line.size
        and before.box.x1 - slack < x < after.box.x0 + slack
        for before, after in pairwise(line.words)
    )
    if line.origin == "pdf":
        return has_gap
    sides = {y > line.box.cy for y in column if abs(y - line.box.cy) < _AROUND * em}
    is_body = line.size < _BODY_SIZE * em and x - line.box.x0 > _PROSE_WIDTH * em
    # The column goes on above and below, or on one side with a gap here.
    return is_body and len(sides) + has_gap >= 2


def cut_at_gutters(line: TextLine, gutters: Sequence[Box]) -> list[TextLine]:
    if line.rotation:
        return [line]
    for gutter in gutters:
        if gutter.y0 < line.box.cy < gutter.y1 and _crosses(line.box, gutter.x0, line.size):
            sides = (
                [word for word in line.words if (word.box.cx < gutter.x0) == is_left]
                for is_left in (True, False)
            )
            if len(parts := [part for words in sides for part in line.keeping(words)]) > 1:
                return [piece for part in parts for piece in cut_at_gutters(part, gutters)]
    return [line]
