"""Infer a slide's reading order, and its title if none is marked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pagelift.geometry.boxes import Box, runs
from pagelift.inputs.structured.file import Item
from pagelift.records.page import Block

_OVERLAP = 0.1  # of a shape's size, by which it may reach into its neighbours
_MOST_LAYERS = 5  # of shapes behind others, that are taken away to find a gap
_TOP = 0.2  # of the slide's height
_LONGEST_TITLE = 120  # characters


@dataclass
class Shape:
    box: Box
    items: list[Item]
    role: Literal["title", "body", "margin"] = "body"
    type_size: int = 0  # the largest in it

    @property
    def blocks(self) -> list[Block]:
        return [item for item in self.items if isinstance(item, Block)]

    @property
    def core(self) -> Box:
        return self.box.grow(-_OVERLAP * self.box.width, -_OVERLAP * self.box.height)


def unmarked_title(shapes: Sequence[Shape], height: float) -> Shape | None:
    """Find the title of a slide without a title placeholder: short text at the top, in the largest type."""
    if any(shape.role == "title" for shape in shapes):
        return None
    texts = [shape for shape in shapes if shape.role == "body" and shape.type_size]
    top = min(texts, key=lambda shape: (-shape.type_size, shape.box.y0), default=None)
    if not top or top.box.cy > _TOP * height or [block.type for block in top.blocks] != ["paragraph"]:
        return None
    return top if len(top.blocks[0].text) <= _LONGEST_TITLE and len(top.items) == 1 else None


def in_reading_order(shapes: list[Shape], layers: int = 0) -> list[Shape]:
    """Sort shapes by a recursive XY cut. A grid is read by columns, unless it has more rows than columns."""
    if len(shapes) < 2 or layers > _MOST_LAYERS:
        return sorted(shapes, key=lambda shape: (shape.box.y0, shape.box.x0))
    rows, columns = runs(shapes, lambda shape: (shape.core.y0, shape.core.y1)), _columns(shapes)
    if len(rows) == len(columns) == 1:  # the largest lies behind the others
        largest = max(shapes, key=lambda shape: shape.box.area)
        others = in_reading_order([shape for shape in shapes if shape is not largest], layers + 1)
        is_above = min(shape.box.y0 for shape in others) < largest.box.y0
        return [*others, largest] if is_above else [largest, *others]
    groups = columns if len(columns) >= len(rows) else rows if columns[1:] else _grids(rows)
    return [shape for group in groups for shape in in_reading_order(group, layers)]


def _columns(shapes: Sequence[Shape]) -> list[list[Shape]]:
    return runs(shapes, lambda shape: (shape.core.x0, shape.core.x1))


def _grids(rows: list[list[Shape]]) -> list[list[Shape]]:
    """Join neighbouring rows that have the same columns, as headings and the text below each do."""
    grids = [rows[0]]
    for row in rows[1:]:
        if 1 < len(_columns(row)) == len(_columns(grids[-1])) == len(_columns(grids[-1] + row)):
            grids[-1] = grids[-1] + row
        else:
            grids.append(row)
    return grids
