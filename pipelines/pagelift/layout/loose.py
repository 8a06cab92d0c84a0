"""Blocks for lines that the page model has not placed, and moving lines from one block to another."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pagelift.geometry.boxes import components, touching, union
from pagelift.records.items import Candidate, TextLine
from pagelift.records.text.rows import in_order

_REACH_ACROSS = 0.35  # ems; lines this close are neighbours
_REACH_DOWN = 0.45  # ems


def loose_blocks(lines: Sequence[TextLine]) -> list[Candidate]:
    """Make a paragraph of each group of neighbouring lines."""
    pairs = touching([line.box.grow(_REACH_ACROSS * line.size, _REACH_DOWN * line.size) for line in lines])
    groups = components(lines, ((a, b) for a, b in pairs if lines[a].rotation == lines[b].rotation))
    return [Candidate("paragraph", union(line.box for line in own), in_order(own)) for own in groups]


def without_lines(blocks: Iterable[Candidate], lines: Iterable[TextLine]) -> list[Candidate]:
    """Take these lines out of the blocks, and return the blocks that are left."""
    taken, left = set(lines), []
    for block in blocks:
        if not taken.isdisjoint(block.lines):
            if not (own := [line for line in block.lines if line not in taken]):
                continue
            block.lines, block.value = own, block.value and [one for one in block.value if one not in taken]
            block.box = block.box if block.kind == "figure" else union(line.box for line in own)
        left.append(block)
    return left
