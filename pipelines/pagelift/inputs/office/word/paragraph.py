"""The entries that a Word file's text is read into: paragraphs, breaks and other items."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

from pagelift.inputs.office.word.numbering import Marker
from pagelift.inputs.office.word.styles import Style
from pagelift.inputs.structured.file import Item
from pagelift.inputs.structured.text import PLAIN, Text
from pagelift.records.page import Block, BlockType

PAGE_NUMBER = "\U000f0000"  # stands for it in a header or a footer


class Break(Enum):
    RENDERED = "where Word last began a page"
    FORCED = "a page break that the author set"
    BEFORE = "a paragraph that is to begin a page"
    SECTION = "the end of a section"


@dataclass
class Paragraph:
    style: Style
    text: Text = field(default_factory=Text)
    marker: Marker | None = None
    heading_level: int | None = None  # 0 for the title
    list_depth: int = 1
    sizes: Counter[int] = field(default_factory=Counter)  # how many characters have each
    is_underlined: bool = True  # all of it
    has_tabs: bool = False  # between its words

    @property
    def size(self) -> int:
        return max(self.sizes, key=self.sizes.__getitem__, default=0)

    def block(self) -> Block:
        marker = self.marker.text if self.marker else ""
        kind: BlockType = (
            "heading" if self.heading_level else "caption" if self.style.name == "caption" else "paragraph"
        )
        if kind == "paragraph" and marker and self.text:
            return self.text.list_item(marker, self.list_depth)
        text = Text(f"{marker} ", PLAIN)
        text.extend(self.text)
        return text.block(kind, level=self.heading_level or None)


Entry = Paragraph | Break | Item


def blocks_among(entries: list[Entry]) -> list[Block]:
    """Return the blocks of a cell, a note or a header, without footnotes, which belong to the page."""
    return [
        entry.block() if isinstance(entry, Paragraph) else entry
        for entry in entries
        if isinstance(entry, Paragraph) or (isinstance(entry, Block) and entry.type != "footnote")
    ]


def asides_among(entries: list[Entry]) -> list[Entry]:
    """Return the entries that `blocks_among` leaves out, except for page breaks."""
    return [
        entry
        for entry in entries
        if not isinstance(entry, Paragraph | Break)
        and (not isinstance(entry, Block) or entry.type == "footnote")
    ]
