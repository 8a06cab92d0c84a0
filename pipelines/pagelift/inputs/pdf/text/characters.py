"""A page's extracted characters, as columns with a row for each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from pymupdf import mupdf

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.arrays import structs
from pagelift.inputs.pdf.arrays.codes import are_spaces, as_text, valid
from pagelift.inputs.pdf.arrays.groups import bounds_of, changes, slices, unions
from pagelift.inputs.pdf.canvas import PdfCanvas

SPACE = ord(" ")
NO_WIDTH = 0.01  # points
_PAINTED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
_LEVEL = 0.02  # the sine of a line's angle
_RAISED = 0.1  # ems above a line's first character, where a new span starts

Rows = list[int]  # of one line, in order. In `Characters.rearrange`, `~row` is a space made at that row


class Font(NamedTuple):
    name: str
    is_bold: bool
    is_italic: bool
    has_own_scale: bool


@dataclass
class Columns:
    """Per-character arrays. The last axis of each has one row for each character."""

    code: Array
    more: Array  # an index into `endings`, for the further letters of a ligature or an accent
    x: Array  # of its origin
    y: Array
    box: Array  # four edges: as wide as its advance, and as tall as its ink
    is_made: Array  # a space that stands for a gap
    order: Array  # in which the page draws it, on a page that may have mathematics; otherwise -1
    line: Array  # an index into the arrays of lines
    span: Array  # neighbours with the same number have the same style, which is the rest:
    font: Array  # an index into `fonts`
    size: Array
    argb: Array
    is_painted: Array
    is_bold: Array  # by the way it is drawn
    is_struck: Array


@dataclass
class Characters(Columns):
    """A page's characters and lines. The rows of a line are contiguous, and in reading order."""

    fonts: list[Font]
    endings: list[str]
    # For each line:
    line_box: Array
    direction: Array  # x and y
    is_vertical: Array
    is_level: Array

    def __len__(self) -> int:
        return len(self.code)

    @cached_property
    def text(self) -> str:
        """The text with one character for each row, so without the further letters in `endings`."""
        return as_text(self.code)

    @cached_property
    def is_space(self) -> Array:
        return are_spaces(self.code)

    @cached_property
    def starts_line(self) -> Array:
        return changes(self.line)

    @cached_property
    def starts_span(self) -> Array:
        return changes(self.line, self.span)

    @cached_property
    def lines(self) -> tuple[Array, Array]:
        """The rows at which each line starts and stops."""
        return bounds_of(self.starts_line)

    @cached_property
    def spans(self) -> tuple[Array, Array]:
        return bounds_of(self.starts_span)

    @cached_property
    def in_level_line(self) -> Array:
        return np.asarray(self.is_level[self.line])

    @cached_property
    def is_inner(self) -> Array:
        """Whether each row has a neighbour on both sides, in a level line."""
        inner: Array = self.in_level_line & ~self.starts_line
        inner[self.lines[1] - 1] = False
        return inner

    @property
    def has_no_width(self) -> Array:
        return np.asarray(self.box[2] - self.box[0] < NO_WIDTH)

    @property
    def font_names(self) -> list[str]:
        return [font.name for font in self.fonts]

    def in_fonts(self, names: Iterable[str]) -> Array:
        wanted = set(names)
        return np.asarray(np.array([font.name in wanted for font in self.fonts], bool)[self.font])

    def span_origins(self) -> Array:
        """Return the row that gives each span's baseline. The space after a raised mark may be raised too."""
        starts, stops = self.spans
        drawn = np.append((self.code != SPACE).nonzero()[0], len(self))
        firsts = drawn[drawn.searchsorted(starts)]
        return np.where(firsts < stops, firsts, starts)

    def lines_with(self, rows: Array) -> list[slice]:
        """Return each line that has any of these rows."""
        starts, stops = self.lines
        own = np.unique(stops.searchsorted(rows, side="right")) if len(rows) else rows
        return list(slices(starts[own], stops[own]))

    def line_rows(self) -> list[Rows]:
        return [list(range(line.start, line.stop)) for line in slices(*self.lines)]

    def box_at(self, row: int) -> Box:
        return Box(*self.box[:, row].tolist())

    def spelling(self, row: int) -> str:
        return chr(self.code[row]) + self.endings[int(self.more[row])]

    def spell(self, row: int, text: str) -> None:
        if text[1:] not in self.endings:
            self.endings.append(text[1:])
        self.code[row], self.more[row] = ord(text[0]), self.endings.index(text[1:])
        self._forget("text", "is_space")

    def drop(self, rows: Array | Sequence[int]) -> None:
        if len(rows):
            self.keep(np.delete(np.arange(len(self)), rows))

    def keep(self, rows: Array) -> None:
        """Leave only these rows, in this order."""
        for column in _COLUMNS:
            setattr(self, column, getattr(self, column).take(rows, -1))
        self._forget(*_DERIVED)

    def add_spaces(self, rows: Array | Sequence[int], *, after: bool = False, is_made: bool = True) -> None:
        """Put a space before or after each of these rows, with that row's place and style."""
        if len(rows):
            copies = np.ones(len(self), np.intp)
            copies[rows] = 2
            self.keep(np.arange(len(self)).repeat(copies))
            self.make_spaces(copies.cumsum()[rows] - (1 if after else 2), is_made)

    def make_spaces(self, rows: Array, is_made: bool) -> None:
        self.code[rows], self.more[rows], self.is_made[rows] = SPACE, 0, is_made
        self._forget("text", "is_space")

    def part_spans(self, rows: Array) -> None:
        """Start a new span at each of these rows."""
        starts = self.starts_span.copy()
        starts[rows] = True
        self.span = starts.cumsum()
        self._forget("starts_span", "spans")

    def rearrange(self, lines: Sequence[Rows]) -> None:
        """Make these the page's lines. Each has the direction of its first row's line."""
        lengths = np.array([len(line) for line in lines], np.intp)
        rows = np.fromiter(chain.from_iterable(lines), np.intp)
        self.keep(np.where(rows < 0, ~rows, rows))
        self.make_spaces((rows < 0).nonzero()[0], is_made=True)
        starts = lengths.cumsum() - lengths
        like = self.line[starts]
        self.direction, self.is_vertical = self.direction[:, like], self.is_vertical[like]
        self.is_level, self.line_box = self.is_level[like], unions(self.box, starts)
        self.line = np.arange(len(lines)).repeat(lengths)

    def part_lines(self, rows: Array) -> None:
        """Start a new line at each of these rows."""
        if len(rows):
            self.break_lines_at(np.union1d(self.lines[0], rows)[1:])

    def break_lines_at(self, rows: Array) -> None:
        """Start lines at the first row and at these, and nowhere else."""
        self.rearrange([part.tolist() for part in np.split(np.arange(len(self)), rows)])

    def _forget(self, *names: str) -> None:
        for name in names:
            vars(self).pop(name, None)


_COLUMNS = [column.name for column in fields(Columns)]
_DERIVED = [name for name, value in vars(Characters).items() if isinstance(value, cached_property)]


def extract_characters(canvas: PdfCanvas) -> Characters:
    """Return the characters that MuPDF finds on the page, in its lines."""
    text_page, page = canvas.text_page(), canvas.bounds
    first_block = text_page.this.m_internal.first_block
    blocks, _ = structs.chained([int(first_block.this) if first_block else 0], structs.STEXT_BLOCK)
    with_text = blocks["type"] == mupdf.FZ_STEXT_BLOCK_TEXT
    lines, _ = structs.chained(blocks["first"][with_text].tolist(), structs.STEXT_LINE)
    extents = lines["bbox"].T
    lines = lines[_are_on(page, extents) & (extents[:2] < extents[2:]).all(axis=0)]
    chars, line = structs.chained(lines["first"].tolist(), structs.STEXT_CHAR)
    direction, is_vertical = lines["dir"].T.astype(float), lines["wmode"] > 0
    box, y = _boxes(chars, is_vertical[line]), chars["origin"][:, 1]
    is_raised = ((direction[0] == 1) & (direction[1] == 0) & ~is_vertical)[line] & (
        y < y[line.searchsorted(np.arange(len(lines)))][line] - chars["size"] * _RAISED
    )
    faces, face = structs.fonts_of(chars["font"])
    fonts = dict[Font, int]()
    font = np.array([fonts.setdefault(_font(one), len(fonts)) for one in faces], np.intp)[face]
    flags, argb = chars["flags"], chars["argb"]
    style = font, chars["size"], argb, flags | mupdf.FZ_STEXT_SYNTHETIC, is_raised
    found = Characters(
        code=valid(chars["c"]),
        more=np.zeros(len(chars), np.intp),
        x=chars["origin"][:, 0].astype(float),
        y=y.astype(float),
        box=box,
        is_made=flags & mupdf.FZ_STEXT_SYNTHETIC > 0,
        order=np.full(len(chars), -1),
        line=line,
        span=changes(line, *style).cumsum(),
        font=font,
        size=chars["size"].astype(float),
        argb=argb.astype(np.int64),
        is_painted=(argb >> 24 > 0) & (flags & _PAINTED > 0),
        is_bold=flags & mupdf.FZ_STEXT_BOLD > 0,
        is_struck=np.zeros(len(chars), bool),
        fonts=list(fonts),
        endings=[""],
        line_box=np.zeros((4, len(lines))),
        direction=direction,
        is_vertical=is_vertical,
        is_level=(direction[0] > 0) & (abs(direction[1]) < _LEVEL) & ~is_vertical,
    )
    found.drop((~_are_on(page, box)).nonzero()[0])
    _drop_empty_line_ends(found)
    starts, _ = found.lines
    found.line_box[:, found.line[starts]] = unions(found.box, starts)
    return found


def _are_on(page: Box, edges: Array) -> Array:
    x0, y0, x1, y1 = edges
    return np.asarray((x0 < page.x1) & (y0 < page.y1) & (x1 > page.x0) & (y1 > page.y0))


def _boxes(chars: Array, is_vertical: Array) -> Array:
    corners = np.ascontiguousarray(chars["quad"].T).reshape(4, 2, -1)
    box = np.concatenate([corners.min(axis=0), corners.max(axis=0)])
    if is_vertical.any():  # a glyph there takes up its whole em
        box[1] = np.where(is_vertical, np.minimum(box[1], box[3] - chars["size"]), box[1])
    return np.asarray(box, float)


def _font(font: structs.Raw) -> Font:
    is_bold, is_italic = mupdf.ll_fz_font_is_bold(font), mupdf.ll_fz_font_is_italic(font)
    return Font(structs.font_name(font), bool(is_bold), bool(is_italic), structs.has_own_scale(font))


def _drop_empty_line_ends(chars: Characters) -> None:
    """Drop a line's last span if it has no area."""
    starts, stops = chars.spans
    x0, y0, x1, y1 = unions(chars.box, starts)
    is_empty = ((x0 >= x1) | (y0 >= y1)) & np.append(chars.starts_line, True)[stops]
    chars.drop(is_empty.repeat(stops - starts).nonzero()[0])
