"""Grids of cards, as bare boxes, for the order network.

Cards are read row by row, and each card whole, whatever the order in which the PDF draws them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from pagelift.geometry.boxes import Box, union
from pagelift.records.items import Candidate, Style, TextLine, Word
from pagelift.records.page import BlockType
from training.layout.columns import EM

_PITCH = 1.3  # from one baseline to the next, as a multiple of the size


class _Part(NamedTuple):
    """A block that each card of a grid has."""

    kind: BlockType
    most_rows: int
    size: float = EM
    bold: bool = False
    most_repeats: int = 1


class _Pen:
    """Makes the blocks of one page, in one style."""

    def __init__(self, random: Random) -> None:
        self.random, self.gap = random, random.uniform(0.3, 1.2) * EM
        self.stop = random.choice(["", ".", "."])

    def block(self, part: _Part, area: Box, is_centred: bool = False) -> Candidate:
        """Make a block at the top of the area."""
        is_picture = part.kind == "figure"
        rows = part.most_rows if is_picture else self.random.randint(-(-part.most_rows // 2), part.most_rows)
        share = part.size if is_picture else self.random.uniform(0.35 if rows == 1 else 0.8, 1)
        left = area.x0 + is_centred * area.width * (1 - share) / 2
        height = rows * EM if is_picture else ((rows - 1) * _PITCH + 1) * part.size
        box = Box(left, area.y0, left + share * area.width, area.y0 + height)
        if is_picture:
            return Candidate("figure", box, [])
        text = "And so on" + self.stop * (part.kind != "heading" and rows > 1)
        word = Word(text, box, style=Style(bold=part.bold))
        return Candidate(part.kind, box, [TextLine([word], box, part.size)] * rows)

    def card(self, parts: Sequence[_Part], area: Box, is_centred: bool) -> list[Candidate]:
        blocks = []
        for part in parts:
            for _ in range(self.random.randint(1, part.most_repeats)):
                blocks.append(self.block(part, area, is_centred))
                area = area._replace(y0=blocks[-1].box.y1 + self.gap)
        return blocks


def card_page(random: Random) -> list[Candidate]:
    """Return the blocks of one or two grids with their titles, in reading order."""
    pen, area, blocks = _Pen(random), Box(0, 0, random.uniform(45, 90) * EM, 0), []
    for _ in range(random.choice([1, 1, 2])):
        parts = [_Part("heading", 1, random.uniform(1.2, 2.4) * EM, True)] * (random.random() < 0.7)
        parts += [_Part("paragraph", 4)] * (random.random() < 0.4)
        blocks += pen.card(parts, area, is_centred=False)
        top = blocks[-1].box.y1 + random.uniform(1, 3) * EM if parts else area.y0
        blocks += _grid(pen, area._replace(y0=top))
        area = area._replace(y0=union(block.box for block in blocks).y1 + random.uniform(1.5, 5) * EM)
    if random.random() < 0.3:
        blocks += pen.card([_Part("paragraph", 3)], area, is_centred=False)
    return _drawn(blocks, random)


def _parts(random: Random) -> list[_Part]:
    picture = _Part("figure", random.randint(3, 12), random.choice([1, 1, random.uniform(0.2, 0.8)]))
    size = random.choice([1, 1, random.uniform(1, 2.5)]) * EM
    name = _Part(random.choice(["heading", "heading", "paragraph"]), random.randint(1, 3), size, True)
    subtitle = _Part(random.choice(["heading", "paragraph"]), 1, bold=random.random() < 0.5)
    body = random.choice(
        [_Part("paragraph", random.randint(1, 8)), _Part("list_item", random.randint(1, 3), most_repeats=4)]
    )
    return [picture] * (random.random() < 0.4) + [name] + [subtitle] * (random.random() < 0.3) + [body]


def _grid(pen: _Pen, area: Box) -> list[Candidate]:
    random = pen.random
    across, down, parts = random.randint(2, 5), random.choice([1, 2, 2, 3, 4]), _parts(random)
    gutter, leading = random.uniform(1.5, 6) * EM, pen.gap + random.uniform(0.8, 4) * EM
    is_centred, is_framed = random.random() < 0.25, random.random() < 0.4
    indent = random.uniform(8, 12) * EM * (random.random() < 0.15)  # room for each row's title
    width = (area.width - indent + gutter) / across - gutter
    top, blocks = area.y0, []
    for row in range(down):
        if indent:
            blocks.append(pen.block(_Part("heading", 3, bold=True), Box(0, top, indent - 2 * EM, top)))
        count = random.choice([across, random.randint(1, across)]) if row == down - 1 > 0 else across
        lefts = [indent + column * (width + gutter) for column in range(count)]
        cards = [pen.card(parts, Box(left, top, left + width, top), is_centred) for left in lefts]
        bottom = max(card[-1].box.y1 for card in cards)
        for left, card in zip(lefts, cards, strict=True):
            frame = Box(left, top, left + width, bottom).grow(0.4 * EM) if is_framed else None
            blocks += [replace(block, panel=frame) for block in card]
        top = bottom + leading
    return blocks


def _drawn(blocks: list[Candidate], random: Random) -> list[Candidate]:
    """Give the blocks a drawing order: none as on a scan, the reading order, by rows, by columns, or any."""
    keys = random.choice(
        [
            None,
            list(range(len(blocks))),
            [(block.box.y0, block.box.x0) for block in blocks],
            [(round(block.box.cx / (15 * EM)), block.box.y0) for block in blocks],
            [at + random.gauss(0, 6) for at in range(len(blocks))],
        ]
    )
    for rank, at in enumerate(sorted(range(len(blocks)), key=keys.__getitem__) if keys else ()):
        blocks[at].lines = [replace(line, drawn=rank) for line in blocks[at].lines]
    return blocks
