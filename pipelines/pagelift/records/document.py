"""The records of a whole document: its blocks, joined across pages, and its chunks."""

from __future__ import annotations

from bisect import bisect_left
from operator import attrgetter
from typing import Self

from pydantic import BaseModel, Field

from pagelift.records.cells import row_count, table_text
from pagelift.records.page import BBox, Block, BlockType, Cell, Line, Page, optional


class PageBox(BaseModel):
    """A place in the document."""

    page: int
    bbox: BBox


class Part(PageBox):
    """What a block has in one column of one page."""

    start: int = Field(default=0, description="Where it begins: an offset into `text`, or a table's row.")

    def moved(self, by: int) -> Part:
        return self.model_copy(update={"start": self.start + by})


class DocumentBlock(Block):
    """A block with its place in the whole document. It may run over several columns and pages."""

    id: str = Field(description='"p3-7" begins as `blocks[7]` of page 3.')
    parent: str | None = Field(default=None, description="The id of the heading that it stands under.")
    boxes: list[Part]
    describes: str | None = optional("For a caption, the id of its figure or table.")
    headings: tuple[str, ...] = Field(default=(), exclude=True)  # that it stands under, the outermost first
    captions: list[DocumentBlock] = Field(default=[], exclude=True, repr=False)  # of a figure or a table
    notes: list[DocumentBlock] = Field(default=[], exclude=True, repr=False)  # the footnotes that it marks
    # These three are those of its last part, and make sense only beside that part's page.
    bbox: BBox = Field(exclude=True)
    lines: list[Line] = Field(default=[], exclude=True, repr=False)
    caption_of: int | None = Field(default=None, exclude=True)
    continues: bool | None = Field(default=None, exclude=True)

    @property
    def pages(self) -> list[int]:
        return sorted({part.page for part in self.boxes})

    @property
    def first_cells(self) -> list[Cell]:
        """The cells of a table's first part, which has its head and all of its columns."""
        cells = self.cells or []
        return cells[: _start_of_row(cells, self.boxes[1].start)] if len(self.boxes) > 1 else cells

    @property
    def last_cells(self) -> list[Cell]:
        """The cells of the part in which a table's last row begins."""
        if not (cells := self.cells):
            return []
        row = next((part.start for part in reversed(self.boxes) if part.start <= cells[-1].row), 0)
        return cells[_start_of_row(cells, row) :]

    def no_surer_than(self, other: Block) -> Self:
        """Return a copy with the lower of the two blocks' confidences, for a block that is joined from both."""
        known = [one.confidence for one in (self, other) if one.confidence is not None]
        return self.model_copy(update={"confidence": min(known, default=None)})

    def take_rest(self, rest: DocumentBlock) -> None:
        """Append the part that `continues` this table, without its repeated header rows."""
        assert self.cells
        start, repeated = row_count(self.last_cells), rest.header_rows or 0
        body = (cell for cell in rest.cells or () if cell.row >= repeated)
        added = [cell.model_copy(update={"row": cell.row - repeated + start}) for cell in body]
        self.cells += added
        self.text += f"\n{table_text(added)}"
        self.boxes = [*self.boxes, rest.boxes[0].moved(start)]
        for caption in rest.captions:
            caption.describes = self.id
        self.captions = self.captions + rest.captions

    @property
    def caption(self) -> str:
        return " ".join(caption.text for caption in self.captions)


def _start_of_row(cells: list[Cell], row: int) -> int:
    return bisect_left(cells, row, key=attrgetter("row"))


class Chunk(BaseModel):
    """A piece of one section, small enough to embed, with what an answer needs to cite it."""

    id: str
    source: str
    text: str
    headings: list[str]  # the outermost first
    pages: list[int]
    boxes: list[PageBox]
    title: str | None = None  # the document's
    types: list[BlockType] = []  # of its blocks, each once
    images: list[str] = []  # the saved pictures of its figures


class OutlineEntry(BaseModel):
    """A heading."""

    id: str  # of its block
    level: int
    text: str
    page: int

    @classmethod
    def of(cls, heading: DocumentBlock) -> OutlineEntry:
        return cls(id=heading.id, level=heading.level or 1, text=heading.text, page=heading.pages[0])


def document_blocks(page: Page) -> list[DocumentBlock]:
    """A page's blocks with their ids, and with each caption tied to its figure or table."""
    blocks = [
        DocumentBlock(
            **vars(block),
            id=f"p{page.page}-{index}",
            boxes=[Part(page=page.page, bbox=block.bbox)],
            captions=[],
            notes=[],
        )
        for index, block in enumerate(page.blocks)
    ]
    for block in blocks:
        if block.caption_of is not None:
            described = blocks[block.caption_of]
            block.describes = described.id
            described.captions.append(block)
    return blocks
