"""A page as extraction leaves it: its record, and the evidence that finishing the document needs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from heapq import merge
from typing import Literal, NamedTuple

from pydantic import BaseModel

from pagelift.records.page import BBox, BlockType, Metadata, Page

TITLE_LEVEL = 0  # the declared level of a document's title
# Running headers and footers lie within this share of a page's height from its top or bottom.
MARGIN = 0.2
PAGE_EDGE = 0.13  # of the page's height: where a header or a footer usually stands


class MarginLine(NamedTuple):
    text: str
    height: float  # of its middle, as a share of the upright page from the top


class Thumbnail(NamedTuple):
    """A small fingerprint of a picture, used to recognise it on other pages."""

    box: tuple[float, float, float, float]  # in shares of the page
    shades: str  # a hexadecimal digit for each pixel
    letters: str  # of the text on it
    checksum: int | None = None  # of its pixels, on a born-digital page


class Evidence(BaseModel):
    """What was measured of one block, on the upright page."""

    size: float = 0
    bold: bool = False
    italic: bool = False
    left: float = 0  # points
    top: float = 0  # this and `bottom` are shares of the page's height
    bottom: float = 0
    leaf: int = 0  # which of the pages on its sheet it stands on
    label: BlockType | None = None  # the layout model's
    labelled_title: bool = False
    declared_level: int | None = None  # from a bookmark or a tag
    declared_by: Literal["bookmark", "tag"] | None = None
    listed: bool = False  # an entry in a table of contents
    watermark: bool = False  # or line numbers: neither is part of the text
    margin_lines: list[MarginLine] = []  # its lines, if it stands near the top or bottom or is the last block
    picture: Thumbnail | None = None  # of a figure
    face: str = ""  # its font and colour, where they are known
    heading_chance: float | None = None  # by the page model
    reason: str = ""  # why it has its type


class Survey(BaseModel):
    """What a PDF's text layer shows of the pages that were not selected."""

    heading_sizes: list[float] = []  # those in use in the document, the largest first
    margins: dict[int, list[MarginLine]] = {}  # of the pages nearby, by number


class OcrWord(NamedTuple):
    """A word that OCR read. Its baseline runs from (x0, y0) to (x1, y1) on the page as a viewer shows it."""

    text: str  # with a space at its end, if one follows
    x0: float
    y0: float
    x1: float
    y1: float
    size: float


class PageText(NamedTuple):
    """What a searchable PDF adds to one page."""

    number: int
    width: float
    height: float
    words: list[OcrWord]
    is_scan: bool  # all of its text was read by OCR
    rotation: int = 0  # degrees by which its text is turned


class ExtractedPage(BaseModel):
    page: Page
    # One for each block. A page without any is finished already, and keeps its types and levels.
    evidence: list[Evidence] | None = None
    page_count: int = 1
    metadata: Metadata = Metadata()  # the file's own
    body_size: float = 10
    tagged: bool = False
    survey: Survey | None = None
    ocr_words: list[OcrWord] = []  # in reading order, for a searchable PDF
    has_unseen_text: bool = False  # the input holds text on this page that was left out
    places: dict[str, list[BBox]] = {}  # of the page's warnings that have any

    def to_json(self) -> bytes:
        return self.model_dump_json(exclude_defaults=True).encode()

    @property
    def number(self) -> int:
        return self.page.page

    @property
    def leaf_count(self) -> int:
        """How many pages its sheet shows."""
        return 1 + max((evidence.leaf for evidence in self.evidence or ()), default=0)

    @property
    def is_one_of_several(self) -> bool:
        return self.page_count > 1 or self.leaf_count > 1


@dataclass(frozen=True)
class Missing:
    """A page that could not be parsed."""

    number: int
    reason: str

    def __str__(self) -> str:
        return f"Page {self.number} is missing: {self.reason}"


def with_missing(pages: Iterable[Page], failed: Mapping[int, str]) -> Iterator[Page | Missing]:
    """Pages in order, with each one that failed at its place among them."""
    missing = (Missing(number, reason) for number, reason in sorted(failed.items()))
    return merge(pages, missing, key=lambda page: page.number if isinstance(page, Missing) else page.page)
