"""Find the check boxes that have no label beside them, because they are the cells of a table."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.geometry.boxes import Box, runs
from pagelift.records.items import TextLine, plain_text

_ALIGNED = 0.25  # ems between the middles of two boxes in a row or a column
_SAME_SIZE = 0.2  # the share by which their widths may differ
_HEAD_REACH = 3.0  # ems from a column's first box up to its head
_FEWEST_WITHOUT_HEAD = 3  # boxes in a column


def boxes_in_cells(boxes: Sequence[Box], lines: Sequence[TextLine], em: float) -> dict[Box, str]:
    """Return the boxes that stand in a table, each with its column's head.

    Those are equal boxes in a row or a column under a head, or in a column that has text to the left of each.
    """
    slack, level = _ALIGNED * em, [line for line in lines if not line.rotation]
    row_of = {box: row for row in runs(boxes, lambda box: (box.cy, box.cy), slack) for box in row}
    found = {}
    for column in runs(boxes, lambda box: (box.cx, box.cx), slack):
        head = _head(min(column, key=lambda box: box.y0), level, em)
        with_text = {box for box in column if _follows_text(box, level)}
        for box in column:
            is_under_a_head = head and _equals(box, {*column, *row_of[box]}) > 1
            if is_under_a_head or (box in with_text and _equals(box, with_text) >= _FEWEST_WITHOUT_HEAD):
                found[box] = head
    return found


def _equals(box: Box, others: set[Box]) -> int:
    return sum(abs(other.width / box.width - 1) < _SAME_SIZE for other in others)


def _follows_text(box: Box, lines: Sequence[TextLine]) -> bool:
    return any(
        line.box.x1 < box.x0 and line.box.y0 < box.cy < line.box.y1 and sum(map(str.isalpha, line.text)) > 1
        for line in lines
    )


def _head(box: Box, lines: Sequence[TextLine], em: float) -> str:
    """Return the words of the nearest line that stand right above a box."""
    reach = Box(box.x0, box.y0 - _HEAD_REACH * em, box.x1, box.y0)
    above = (line for line in lines if line.box.cy < box.y0 and line.box.touches(reach))
    for line in sorted(above, key=lambda line: -line.box.y1):
        head = plain_text(word for word in line.words if word.box.x_overlap(box) > 0)
        if any(map(str.isalnum, head)):
            return head
    return ""
