"""Take a fully ruled table's grid from its rules, and use the networks' cells only as a check."""

from __future__ import annotations

from bisect import bisect, bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.records.items import GridCell, TextLine
from pagelift.tables.ruling import RuledGrid, SlotSpan, closed_boxes

_CLOSER = 0.88  # the step from line to line, against that from row to row
_WIDEST_PITCH = 1.6  # ems from line to line


class _Text(NamedTuple):
    """The text of one of the networks' cells that lies within one ruled box."""

    row: int  # in the networks' grid
    lines: list[TextLine]
    extent: Box


def ruled_cells(cells: Sequence[GridCell], rules: Rules, box: Box, em: float) -> list[GridCell] | None:
    """Return the cells that the rules enclose, or None if the networks' `cells` have unruled rows or columns."""
    has_columns = any(cell.column for cell in cells)
    if not (has_columns and rules.down and (ruled := closed_boxes(rules, box, em))):
        return None
    boxes = _texts_by_box(cells, ruled)
    if _is_open_head(ruled.spans[0], boxes[ruled.spans[0]], ruled, rules):
        return None
    parts = _parted(boxes, ruled)
    return None if _lacks_borders(parts.values()) else _cells(parts, ruled)


def _is_open_head(span: SlotSpan, texts: Sequence[_Text], ruled: RuledGrid, rules: Rules) -> bool:
    """Return whether a row of several cells stands above all the rules, which then don't give its spans."""
    is_row = span.right == len(ruled.xs) - 1 and len(texts) > 1
    return is_row and all(rule.y0 > texts[0].extent.y0 for rule in rules.across)


def _lacks_borders(boxes: Iterable[list[_Text]]) -> bool:
    """Return whether the networks found rows or columns that the rules don't draw.

    That is so if a row begins within several boxes, or several cells stand beside others in a box. A single
    case of either is a new paragraph, or a note beside its mark.
    """
    new_rows, beside_others = Counter[int](), 0
    for texts in boxes:
        rows = sorted({text.row for text in texts})
        new_rows.update(rows[1:])
        beside_others += len(texts) - len(rows)
    return max([beside_others, *new_rows.values()]) > 1


def _texts_by_box(cells: Sequence[GridCell], ruled: RuledGrid) -> dict[SlotSpan, list[_Text]]:
    span_at = {
        (row, column): span
        for span in ruled.spans
        for row in range(span.top, span.bottom)
        for column in range(span.left, span.right)
    }
    texts: dict[SlotSpan, list[_Text]] = {span: [] for span in ruled.spans}
    inner_ys, inner_xs = ruled.ys[1:-1], ruled.xs[1:-1]
    for cell in cells:
        own: dict[SlotSpan, list[TextLine]] = defaultdict(list)
        for line in cell.lines:
            own[span_at[bisect(inner_ys, line.box.cy), bisect(inner_xs, line.box.cx)]].append(line)
        for span, lines in own.items():
            # Lines may overlap a rule above or below them, so only their middles count.
            extent = union((line.box.x0, line.box.cy, line.box.x1, line.box.cy) for line in lines)
            texts[span].append(_Text(cell.row, lines, extent))
    return {span: _as_one_label(own, span, ruled) for span, own in texts.items()}


def _as_one_label(texts: list[_Text], span: SlotSpan, ruled: RuledGrid) -> list[_Text]:
    """Merge the texts of a row-spanning box into one if its lines are spaced more closely than the rows."""
    if len(texts) < 2 or span.bottom - span.top < 2:
        return texts
    lines = sorted((line for text in texts for line in text.lines), key=lambda line: line.box.cy)
    steps = [below.box.cy - above.box.cy for above, below in pairwise(lines)]
    row_height = (ruled.ys[span.bottom] - ruled.ys[span.top]) / (span.bottom - span.top)
    size = lines[0].size
    if size / 2 < min(steps) and max(steps) < min(_CLOSER * row_height, _WIDEST_PITCH * size):
        return [_Text(texts[0].row, lines, union(text.extent for text in texts))]
    return texts


def _parted(boxes: dict[SlotSpan, list[_Text]], ruled: RuledGrid) -> dict[SlotSpan, list[_Text]]:
    """Split each box that holds several cells' text at the grid's borders that pass between those texts."""
    parts, pending = {}, list(boxes.items())
    while pending:
        span, texts = pending.pop()
        for first, second, axis, place in _cuts(span, ruled) if len(texts) > 1 else ():
            before = [text for text in texts if text.extent[axis + 2] < place]
            after = [text for text in texts if text.extent[axis] > place]
            if before and after and len(before) + len(after) == len(texts):
                pending += [(first, before), (second, after)]
                break
        else:
            parts[span] = texts
    return parts


def _cuts(span: SlotSpan, ruled: RuledGrid) -> Iterator[tuple[SlotSpan, SlotSpan, int, float]]:
    """Yield each way to cut a box in two: the parts, the axis (0 for x, 1 for y), and the position on it."""
    for row in range(span.top + 1, span.bottom):
        yield span._replace(bottom=row), span._replace(top=row), 1, ruled.ys[row]
    for column in range(span.left + 1, span.right):
        yield span._replace(right=column), span._replace(left=column), 0, ruled.xs[column]


def _cells(parts: dict[SlotSpan, list[_Text]], ruled: RuledGrid) -> list[GridCell]:
    """Convert the boxes to cells, in the fewest rows and columns that keep their texts apart."""
    filled = [span for span, texts in parts.items() if texts]
    tops, row_starts = _bands((span.top, span.bottom) for span in filled)
    lefts, column_starts = _bands((span.left, span.right) for span in filled)
    cells = []
    for span, texts in parts.items():
        top, bottom = bisect_left(row_starts, span.top), bisect_left(row_starts, span.bottom)
        left, right = bisect_left(column_starts, span.left), bisect_left(column_starts, span.right)
        if top < bottom and left < right:
            box = Box(
                ruled.xs[lefts[left]], ruled.ys[tops[top]], ruled.xs[lefts[right]], ruled.ys[tops[bottom]]
            )
            lines = [line for text in texts for line in text.lines]
            cells.append(GridCell(top, left, bottom - top, right - left, box, lines))
    return cells


def _bands(intervals: Iterable[tuple[int, int]]) -> tuple[list[int], list[int]]:
    """Divide an axis into bands, starting a new one at the first interval that starts after another ends.

    Return the bands' borders, and the last start of an interval in each.
    """
    starts, ends = (sorted(set(side)) for side in zip(*intervals, strict=True))
    borders, last_starts = [starts[0]], [starts[0]]
    for start in starts[1:]:
        if bisect(ends, last_starts[-1]) < bisect(ends, start):
            borders.append(start)
            last_starts.append(start)
        else:
            last_starts[-1] = start
    return [*borders, ends[-1]], last_starts
