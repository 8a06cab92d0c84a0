"""Part tables that follow each other at the captions between them, which the network may take for section titles."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pagelift.geometry.boxes import Box, runs, union
from pagelift.geometry.rules import Rules
from pagelift.records.items import TextLine, usual_size
from pagelift.records.page import BlockType
from pagelift.tables.phrases import is_number

Row = list[int]  # indexes of phrases, from left to right

_CAPTION_LABELS = ("caption", "heading", "paragraph")
_FEWEST_ROWS = 2  # a head, and one below it
_CAPTION_GAP = 1.0  # ems above a caption
_HEAD_RULE = 1.2  # ems from a head's middle to the rule below
_ALIGNED = 0.3  # ems
_RULED_SHARE = 0.8  # of a row's width


def split_at_captions(
    part: list[int], phrases: Sequence[TextLine], kinds: Sequence[BlockType | None], rules: Rules
) -> list[list[int]]:
    """A caption stands alone, well below one table and close above the head of the next. It belongs to neither."""
    em = usual_size(phrases)
    rows = runs(part, lambda index: (phrases[index].box.cy, phrases[index].box.cy), em / 2)
    rows = [sorted(row, key=lambda index: phrases[index].box.x0) for row in rows]
    bands = [
        (may_be_caption, list(band))
        for may_be_caption, band in groupby(
            rows, lambda row: len(row) == 1 and kinds[row[0]] in _CAPTION_LABELS
        )
    ]
    tables: list[list[Row]] = [[]]
    for (may_be_caption, band), (_, below) in zip(bands, [*bands[1:], (False, [])], strict=True):
        above = tables[-1]
        if (
            may_be_caption
            and min(len(above), len(below)) >= _FEWEST_ROWS
            and _is_set_as_a_caption(above[-1], band, below[0], phrases, em)
            and _starts_a_table(below, above, phrases, rules, em)
        ):
            tables.append([])
        else:
            above += band
    return [[index for row in table for index in row] for table in tables]


def _is_set_as_a_caption(
    above: Row, band: list[Row], below: Row, phrases: Sequence[TextLine], em: float
) -> bool:
    gap_above = _box(band[0], phrases).y0 - _box(above, phrases).y1
    gap_below = _box(below, phrases).y0 - _box(band[-1], phrases).y1
    return gap_above > max(gap_below, _CAPTION_GAP * em)


def _starts_a_table(
    rows: list[Row], above: list[Row], phrases: Sequence[TextLine], rules: Rules, em: float
) -> bool:
    """The first row has no numbers, and is either ruled off as a head or has other columns than the rows above."""
    head = rows[0]
    if len(head) < 2 or any(is_number(phrases[index].text) for index in head):
        return False
    if _stands_on_a_rule(_box(head, phrases), rules, em) and not _stands_on_a_rule(
        _box(rows[1], phrases), rules, em
    ):
        return True
    # The first column starts at the margin in any table, so only the others tell.
    earlier, own = ([phrases[index].box for row in some for index in row[1:]] for some in (above, rows))
    in_line = sum(any(_are_in_line(box, other, em) for other in earlier) for box in own)
    return 2 * in_line < len(own)


def _stands_on_a_rule(row: Box, rules: Rules, em: float) -> bool:
    below = (rule for rule in rules.across if 0 < rule.y0 - row.cy < _HEAD_RULE * em)
    return sum(max(0, rule.x_overlap(row)) for rule in below) > _RULED_SHARE * row.width


def _are_in_line(first: Box, second: Box, em: float) -> bool:
    return (
        min(abs(first.x0 - second.x0), abs(first.cx - second.cx), abs(first.x1 - second.x1)) < _ALIGNED * em
    )


def _box(row: Row, phrases: Sequence[TextLine]) -> Box:
    return union(phrases[index].box for index in row)
