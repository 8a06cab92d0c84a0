"""Columns on a grid of baselines, as bare boxes, for the order network.

In books and journals, the gaps in neighbouring columns often line up by chance. In a browser's columns they seldom do.
"""

from __future__ import annotations

from random import Random

from pagelift.geometry.boxes import Box
from pagelift.records.items import Candidate, TextLine, Word
from pagelift.records.page import BlockType

EM = 10.0  # points
_PITCH = 13.0  # points from one baseline to the next
_KINDS: dict[BlockType, float] = {
    "paragraph": 9,
    "heading": 1.2,
    "list_item": 1,
    "figure": 1,
    "table": 1,
    "formula": 0.4,
}
_ROWS: dict[BlockType, tuple[int, int]] = {
    "paragraph": (2, 16),
    "figure": (8, 24),
    "table": (4, 16),
}  # at least and most
_FEW_ROWS = (1, 3)  # of any other kind
_LEVEL_WITH_NEIGHBOUR = 0.3  # the chance that a block ends just where one in the column before does


def column_page(random: Random) -> list[Candidate]:
    """In reading order."""
    count, width, gutter = (
        random.choice([2, 2, 2, 3]),
        random.uniform(15, 26) * EM,
        random.uniform(1, 3.5) * EM,
    )
    whole = count * (width + gutter) - gutter
    rows, gap = random.randint(25, 55), random.choice([0, 0, 1, 1, 2])
    weights = [weight * random.choice([0.2, 1, 1, 3]) for weight in _KINDS.values()]
    blocks, ends = [], list[int]()
    if random.random() < 0.35:
        blocks.append(_block(random.choice(["heading", "figure", "table"]), 0, whole, -12, 10 - gap, random))
    for column in range(count):
        left, row, earlier, ends = column * (width + gutter), 0, ends, []
        while row < rows - 2:
            kind = random.choices(list(_KINDS), weights)[0]
            length = random.randint(*_ROWS.get(kind, _FEW_ROWS))
            level = [end - row for end in earlier if 2 <= end - row <= 18]
            if level and kind in _ROWS and random.random() < _LEVEL_WITH_NEIGHBOUR:
                length = random.choice(level)
            length = min(length, rows - row)
            blocks.append(
                _block(
                    kind, left, width, row, length, random, is_first=not row, is_last=row + length >= rows - 2
                )
            )
            ends.append(row + length)
            row += length + (gap if kind in ("paragraph", "list_item") else random.choice([1, 2, 3]))
    if random.random() < 0.35:
        blocks.append(_block(random.choice(["figure", "table"]), 0, whole, rows + 2, 12, random))
    return blocks


def _block(
    kind: BlockType,
    left: float,
    width: float,
    row: int,
    rows: int,
    random: Random,
    is_first: bool = False,
    is_last: bool = False,
) -> Candidate:
    if kind != "paragraph" or rows == 1:
        own = width * random.choice([1, random.uniform(0.5, 1)])
        left, width = left + (width - own) / 2 * (kind not in ("heading", "list_item", "paragraph")), own
    box = Box(left, row * _PITCH, left + width, (row + rows - 1) * _PITCH + EM)
    text = "and so on" if is_first and random.random() < 0.5 else "And so on"
    text += "." * (kind == "paragraph" and not (is_last and random.random() < 0.6))
    return Candidate(kind, box, [TextLine([Word(text, box)], box, EM)] * rows)
