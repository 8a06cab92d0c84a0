"""What is read from a page, and the candidates that become its blocks. All in the upright page's points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from pagelift.geometry.boxes import Box, union, weighted_median
from pagelift.records.page import BlockType
from pagelift.records.text.scripts import as_script


class Style(NamedTuple):
    bold: bool = False
    italic: bool = False
    code: bool = False
    superscript: bool = False
    subscript: bool = False
    strikethrough: bool = False
    link: str | None = None
    latex: str | None = None  # of the formula that the word is


PLAIN = Style()
ASCENT = 0.8  # ems that a line's box reaches above its baseline
DESCENT = 0.22  # ems that it reaches below
_BOLD_SHARE = 0.8  # of a line's characters, for the line to be bold


class Glyph(NamedTuple):
    text: str  # with its accents
    box: Box  # as wide as its advance, and as tall as its ink
    baseline: float
    size: float
    font: str
    bold: bool
    italic: bool
    order: int  # in which the page draws it


class Word(NamedTuple):
    """Characters of one style with no space among them. `spaced` says that a space comes before."""

    text: str
    box: Box
    spaced: bool = True
    style: Style = PLAIN
    glyphs: tuple[Glyph, ...] = ()  # only on a page that may have mathematics

    @property
    def plain(self) -> str:
        """The text in a form that keeps its meaning without its style."""
        if self.style.superscript or self.style.subscript:
            return as_script(self.text, raised=self.style.superscript)
        return self.text


@dataclass(eq=False)
class TextLine:
    words: list[Word]
    box: Box
    size: float
    origin: Literal["pdf", "ocr", "vlm"] = "pdf"
    score: float = 1.0
    rotation: int = 0  # degrees clockwise against the rest of the page
    ink: Box | None = None  # the glyphs' own extent, where `box` is the font's
    face: str = ""  # font and colour, where they are known
    has_drop_cap: bool = False
    line_end: Literal[" ", ""] | None = None  # what the PDF has at its end, if it keeps the spaces there
    is_field: bool = False  # it holds a form's value or check box
    starts_cell: bool = False  # a clip parts it from the text before, however near that stands
    drawn: int | None = None  # its place in the order in which a PDF draws its lines

    @cached_property
    def text(self) -> str:
        return plain_text(self.words)

    def keeping(self, words: list[Word]) -> list[TextLine]:
        """Return a list of this horizontal line reduced to `words`, or an empty list if there are none."""
        if words == self.words or not words:
            return [self] if words else []
        extent = union([word.box for word in words])
        return [
            replace(self, words=words, box=Box(extent.x0, self.box.y0, extent.x1, self.box.y1), ink=extent)
        ]

    def cut_before(self, starts: Sequence[int]) -> list[TextLine]:
        """Return the pieces into which the words at these indexes divide this level line."""
        if not starts:
            return [self]
        ranges = pairwise([0, *starts, len(self.words)])
        return [piece for start, end in ranges for piece in self.keeping(self.words[start:end])]

    def rotated_back(self, rotation: int) -> TextLine:
        if not rotation:
            return self
        return replace(
            self._moved(lambda box: box.rotated_back(rotation)), rotation=(self.rotation - rotation) % 360
        )

    def shifted(self, dx: float, dy: float) -> TextLine:
        return self._moved(lambda box: box.shift(dx, dy))

    def _moved(self, move: Callable[[Box], Box]) -> TextLine:
        words = [word._replace(box=move(word.box)) for word in self.words]
        return replace(self, words=words, box=move(self.box), ink=move(self.ink) if self.ink else None)

    @property
    def tight_box(self) -> Box:
        """The box around its ink where that is known, and otherwise `box`."""
        return self.ink or self.box

    @property
    def baseline(self) -> float:
        """The y of the baseline, for a horizontal line."""
        return self.box.y1 - DESCENT * self.size

    @cached_property
    def bold(self) -> bool:
        bold = [word.text for word in self.words if word.style.bold]
        return bool(bold) and len("".join(bold)) > _BOLD_SHARE * sum([len(word.text) for word in self.words])


@dataclass(eq=False)
class Region:
    """Evidence for the page model: a box that Paddle's model labels, or a heading that the PDF declares."""

    kind: BlockType
    box: Box
    score: float = 1.0
    order: int | None = None  # in the reading order of Paddle's model, if it has one
    lines: Sequence[TextLine] = ()  # of a declared heading
    declared_level: int | None = None
    declared_by: Literal["bookmark", "tag"] | None = None


@dataclass(eq=False)
class Field:
    """A form field or a check box. `checked` is set only for a check box."""

    box: Box
    name: str | None = None
    label: str = ""
    value: str | None = None
    checked: bool | None = None


@dataclass
class GridCell:
    row: int
    column: int
    row_span: int
    column_span: int
    box: Box
    lines: list[TextLine] = field(default_factory=list)
    indent: int = 0
    picture: Box | None = None


class BorderDoubts(NamedTuple):
    """How unsure the network was of a table's borders, even if its rules then decided them."""

    borders: float = 0  # the expected number of wrong ones
    slots: float = 0  # the mean probability of an error at one side of one slot


@dataclass(eq=False)
class Candidate:
    """A block under construction: its lines, its type, and what the stages have found out about it."""

    kind: BlockType
    box: Box
    lines: list[TextLine]
    # From the decoder:
    role: str = ""  # the likeliest of the roles that make its `kind`
    chances: dict[BlockType, float] = field(default_factory=dict)  # of each type
    extent_score: float = 1.0  # the chance that it has just the right lines
    keeps_lines: bool = False  # its lines end on purpose, as in an address
    listed: bool = False  # an entry in a table of contents
    value: list[TextLine] | None = None  # if it is a label with its value: the lines of the value
    caption_of: Candidate | None = None
    panel: Box | None = None  # the card or the frame that it stands in, or else the page
    declared_level: int | None = None  # of a heading that the PDF itself declares
    declared_by: Literal["bookmark", "tag"] | None = None
    order: int | None = None  # its place by Paddle's model
    overruled: list[Candidate] = field(default_factory=list)  # our own answer, if Paddle's model changed that
    # From later stages:
    level: int | None = None
    cells: list[GridCell] | None = None
    header_rows: int | None = None
    latex: str | None = None
    alt: str | None = None  # a figure's alternative text
    grid_score: float = 1.0  # the chance that a table's rows and columns are right
    border_doubts: BorderDoubts = field(default_factory=BorderDoubts)
    order_score: float = 1.0  # the chance that it follows the right block
    reordered: bool = False  # Paddle's model has put it after another block than the order network did
    confidence: float = 1.0
    reason: str = ""  # why it has its type, if the page model did not give that

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def size(self) -> float:
        return usual_size(self.lines)


# Many labels in pictures are too small to read, and come out as noise with a lower score.
LEGIBLE_LABEL = 0.85


def plain_text(words: Iterable[Word]) -> str:
    return "".join([" " + word.plain if word.spaced else word.plain for word in words]).lstrip(" ")


def usual_size(lines: Iterable[TextLine]) -> float:
    """The font size of most characters."""
    return weighted_median([(line.size, len(line.text)) for line in lines], default=10.0)


def body_size(blocks: Sequence[Candidate]) -> float:
    """The size of running text, or failing that of any text outside figures and tables, or of any at all."""
    running = [line for one in blocks if one.kind in ("paragraph", "list_item") for line in one.lines]
    text = [line for one in blocks if one.kind not in ("figure", "table", "seal") for line in one.lines]
    return usual_size(running or text or [line for one in blocks for line in one.lines])
