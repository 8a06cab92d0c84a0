"""A figure of a whole document."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from pagelift.records.document import DocumentBlock
from pagelift.records.page import BBox


@dataclass(frozen=True)
class Figure:
    id: str  # of its block
    page: int
    bbox: BBox
    caption: str
    alt: str | None  # its author's alternative text
    text: str  # the labels in it
    image: str | None  # its path in an output folder, as chunks give it
    _read: Callable[[str], bytes | None] = field(repr=False, compare=False)

    @classmethod
    def of(cls, block: DocumentBlock, read: Callable[[str], bytes | None]) -> Figure:
        return cls(
            block.id, block.pages[0], block.bbox, block.caption, block.alt, block.text, block.image, read
        )

    @property
    def png(self) -> bytes | None:
        return self._read(self.image) if self.image else None
