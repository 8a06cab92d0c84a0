"""The blocks that may be headings, with what the outline networks need to know of each."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from pagelift.document.outline.contents import Contents
from pagelift.records.extracted import Evidence, ExtractedPage
from pagelift.records.page import Block
from pagelift.records.text.numbering import Numbering, comparable, numbering_of, without_numbering

_MOST_LINES = 4  # in a block that the page model did not take for a heading
_LONGEST = 160  # characters in such a block
_LEAST_CHANCE = 0.03  # that such a block is a heading, unless it stands out
_LARGER = 1.08  # than the body, for a block to stand out
_SAME_SIZE = 1.03  # a ratio
_SAME_SIZE_ON_SCANS = 1.15  # a ratio
_CENTRED = 0.025  # of the page's width
_FEWEST_CAPITALS = 5


@dataclass(eq=False)
class Heading:
    """A heading, or a block that may prove to be one."""

    page: ExtractedPage
    index: int  # of its block
    is_listed: bool = False  # a table of contents names it
    listed_level: int | None = None  # by its indentation there
    numbering: Numbering | None = field(init=False)

    def __post_init__(self) -> None:
        self.numbering = numbering_of(self.text)

    @property
    def block(self) -> Block:
        return self.page.page.blocks[self.index]

    @property
    def evidence(self) -> Evidence:
        return (self.page.evidence or ())[self.index]

    @cached_property
    def text(self) -> str:
        return _text_of(self.block)

    @cached_property
    def wording(self) -> str:
        """The text without numbering or digits, for comparison with running headers."""
        return re.sub(r"\d", "", comparable(without_numbering(self.text)))

    @cached_property
    def scanned(self) -> bool:
        return any(line.origin == "ocr" for line in self.block.lines)

    @cached_property
    def capitals(self) -> bool:
        words = without_numbering(self.text).partition("(")[0]
        return words.isupper() and sum(map(str.isalpha, words)) >= _FEWEST_CAPITALS

    @cached_property
    def is_centred(self) -> bool:
        x0, _, x1, _ = self.block.bbox
        return abs((x0 + x1) / 2 / self.page.page.width - 0.5) < _CENTRED

    @property
    def size(self) -> float:
        return self.evidence.size or self.page.body_size

    @cached_property
    def style(self) -> tuple[object, ...]:
        """A key for grouping headings by style.

        It is coarser on scans, where size and weight are estimates.
        """
        evidence = self.evidence
        if self.scanned:
            return round(2 * self.size / self.page.body_size), self.capitals
        return evidence.face, round(self.size, 1), evidence.bold, evidence.italic, self.capitals

    def is_larger_than(self, other: Heading) -> bool:
        return self.size > other.size * (_SAME_SIZE_ON_SCANS if self.scanned or other.scanned else _SAME_SIZE)


def possible_headings(page: ExtractedPage, contents: Contents) -> list[Heading]:
    pairs = enumerate(zip(page.page.blocks, page.evidence or (), strict=True))
    return [
        Heading(page, index, *contents.entry_for(_text_of(block)))
        for index, (block, evidence) in pairs
        if block.type == "heading" or _may_be_a_heading(block, evidence, page.body_size)
    ]


def _text_of(block: Block) -> str:
    return f"{block.marker} {block.text}" if block.marker else block.text


def _may_be_a_heading(block: Block, evidence: Evidence, body_size: float) -> bool:
    if (
        evidence.heading_chance is None
        or block.type not in ("paragraph", "list_item", "header")
        or evidence.listed
    ):
        return False
    if len(block.lines) > _MOST_LINES or len(block.text) > _LONGEST or not any(map(str.isalpha, block.text)):
        return False
    stands_out = (
        evidence.bold or evidence.italic or evidence.size > _LARGER * body_size or block.text.isupper()
    )
    return stands_out or block.type == "header" or evidence.heading_chance > _LEAST_CHANCE
