"""Merge vertically stacked label-value pairs into one paragraph."""

from __future__ import annotations

from pagelift.geometry.boxes import components, touching, union
from pagelift.records.items import Candidate
from pagelift.records.state import PageState

_STACKED = 0.3  # of a line's height, around its start


def with_stacked_fields_joined(blocks: list[Candidate], _: PageState) -> list[Candidate]:
    """Join fields of one line each that stand close below each other into a paragraph that keeps its lines."""
    rows = [block for block in blocks if block.value and len(block.lines) == 1]
    starts = [one.box._replace(x1=one.box.x0).grow(_STACKED * one.box.height) for one in rows]
    joined = [block for block in blocks if block not in rows]
    for first, *others in components(rows, touching(starts)):
        if others:
            first.lines = [line for one in (first, *others) for line in one.lines]
            first.box, first.value, first.keeps_lines = union(line.box for line in first.lines), None, True
        joined.append(first)
    return joined
