"""A chart's grid lines and labels can pass for a ruled table."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules, grids
from pagelift.records.items import TextLine, usual_size
from pagelift.records.page import BlockType
from pagelift.tables.phrases import is_number

_MOST_TEXT = 0.12  # of a chart's area
_AXIS_REACH = 3.0  # ems from the grid to its numbers
_ON_GRID_LINE = 0.35  # ems from a number's middle to its line
_FEWEST_TICKS = 3


def is_in_a_chart(
    table: Box, phrases: Sequence[TextLine], kinds: Sequence[BlockType | None], rules: Rules
) -> bool:
    """The layout model sees a figure, there is little text, and an axis's numbers stand level with the grid lines."""
    own = [kind for phrase, kind in zip(phrases, kinds, strict=True) if table.holds_centre_of(phrase.box)]
    if 2 * own.count("figure") <= len(own):
        return False
    chart = union([table, *(ruled for ruled in grids(rules) if ruled.touches(table))])
    text_area = sum(phrase.box.area for phrase in phrases if chart.holds_centre_of(phrase.box))
    if text_area > _MOST_TEXT * chart.area:
        return False
    levels = [rule.y0 for rule in rules.across if rule.touches(chart)]
    near = chart.grow(_AXIS_REACH * usual_size(phrases))
    numbers = (phrase for phrase in phrases if near.holds_centre_of(phrase.box) and is_number(phrase.text))
    ticks = sum(
        any(abs(number.box.cy - y) < _ON_GRID_LINE * number.size for y in levels) for number in numbers
    )
    return ticks >= _FEWEST_TICKS
