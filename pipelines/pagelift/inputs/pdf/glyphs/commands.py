"""Record a page's drawing commands: the glyphs that they draw, and what may cover those.

MuPDF's text extraction knows neither what is painted over a glyph nor what the glyph looks like.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pymupdf
from pymupdf import _mupdf, mupdf

from pagelift.geometry.arrays import Array, matrix
from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.arrays import structs
from pagelift.inputs.pdf.arrays.codes import among, as_text, valid
from pagelift.inputs.pdf.arrays.groups import boxes_of, edges_of, ranges
from pagelift.inputs.pdf.arrays.structs import Raw, has_own_scale, matrix_of, rect_of

GlyphId = int  # its row in the page's `Glyphs`
# Its font, its number in that, and its character: the same wherever it is drawn.
GlyphKey = tuple[int, int, str]

LEAST_COVER = 3.0  # points; anything thinner is a rule
_LEAST_REACH = 6.0  # points around a glyph's origin, within which its ink is looked for
_RECORDED = (
    *("fill_text", "stroke_text", "fill_path", "stroke_path", "fill_image", "fill_image_mask", "fill_shade"),
    *("begin_tile", "end_tile", "begin_metatext", "end_metatext"),
)


class DrawnGlyph(NamedTuple):
    id: GlyphId
    font: Raw
    font_name: str
    key: GlyphKey
    character: str
    box: Box  # about as large as a small letter
    further: str  # the letters of a ligature that follow `character`
    matrix: tuple[float, ...]  # from its font's units to the page

    @property
    def number_in_font(self) -> int:
        return self.key[1]

    @property
    def size(self) -> float:
        return math.hypot(*self.matrix[2:4])

    @property
    def has_own_scale(self) -> bool:
        return has_own_scale(self.font)

    @property
    def is_mirrored(self) -> bool:
        """Whether its font holds it upside down, and its matrix turns it over, as with some Type 3 fonts."""
        a, b, c, d = self.matrix[:4]
        return self.has_own_scale and a * d > b * c

    @property
    def ink_box(self) -> Box:
        place = mupdf.ll_fz_make_matrix(*self.matrix)
        bounds = Box(*rect_of(mupdf.ll_fz_bound_glyph(self.font, self.number_in_font, place)))
        # A Type 3 font may not say where its ink is.
        return bounds if bounds.area else self.box.grow(max(self.box.width, self.box.height, _LEAST_REACH))


class TextCommand(NamedTuple):
    text: Raw  # it lives as long as the commands do
    pen: Raw | None  # if it is stroked
    matrix: tuple[float, ...]
    clip: tuple[float, ...]
    space: Raw | None
    colour: tuple[float, ...]

    @property
    def box(self) -> Box:
        return Box(*rect_of(mupdf.ll_fz_bound_text(self.text, None, mupdf.ll_fz_make_matrix(*self.matrix))))

    @property
    def is_light(self) -> bool:
        if not self.colour:
            return False
        is_ink = mupdf.ll_fz_colorspace_is_subtractive(self.space)
        return max(self.colour) < 0.5 if is_ink else min(self.colour) > 0.5


class Cover(NamedTuple):
    """Something that may hide the text commands with a lower number."""

    after: int
    box: Box
    is_image: bool


class ActualText(NamedTuple):
    """The PDF's replacement text (ActualText) for the glyphs of some text commands."""

    number: int  # among the page's texts of this and of like kinds, such as a picture's description
    text: str
    commands: range


class Glyphs:
    """What the text commands draw, as columns. The further letters of a ligature have rows, but no glyphs."""

    def __init__(self, texts: list[TextCommand]) -> None:
        heads = structs.read(np.array([int(one.text.this) for one in texts], np.intp), structs.TEXT)["head"]
        self.spans, command = structs.chained(heads.tolist(), structs.TEXT_SPAN)
        self.span, place = ranges(np.zeros(len(command), np.intp), self.spans["len"])
        self.address = self.spans["items"][self.span] + place * structs.TEXT_ITEM.itemsize
        self.items = structs.read(self.address, structs.TEXT_ITEM)
        self.fonts, font = structs.fonts_of(self.spans["font"])
        self.font_names = list(map(structs.font_name, self.fonts))
        self.font, self.command, self.code = font[self.span], command[self.span], valid(self.items["ucs"])
        self.is_drawn = self.items["gid"] >= 0
        self._is_further = np.append(~self.is_drawn & (place > 0), False)
        self._texts, self._span_commands = texts, command

    def __len__(self) -> int:
        return len(self.code)

    @cached_property
    def matrix(self) -> Array:
        """Each glyph's matrix from font units to the page, as six rows."""
        outer = matrix((one.matrix for one in self._texts), 6)[self._span_commands].T
        inner = self.spans["trm"].T.astype(float)
        right, up = (outer[:2] * inner[at] + outer[2:4] * inner[at + 1] for at in (0, 2))
        own = np.concatenate([right, up, outer]).repeat(self.spans["len"], axis=1)
        own[4:6] = own[4:6] * self.items["x"] + own[6:8] * self.items["y"] + own[8:]
        return np.asarray(own[:6])

    @cached_property
    def box(self) -> Array:
        """Each glyph's approximate box, as tall as a small letter, as four rows of edges."""
        start, half_up = self.matrix[4:], self.matrix[2:4] / 2
        end = start + self.matrix[:2] * self.items["adv"]
        low, high = np.minimum(start, end), np.maximum(start, end)
        return np.concatenate([low + np.minimum(half_up, 0), high + np.maximum(half_up, 0)])

    @property
    def size(self) -> Array:
        return np.asarray(np.hypot(*self.matrix[2:4]))

    def of_commands(self, start: int, stop: int) -> slice:
        return slice(*self.command.searchsorted([start, stop]).tolist())

    def showing(self, wanted: Mapping[str, Iterable[str]]) -> Array:
        """Return the ids of the glyphs that are mapped to the characters that are wanted of each font."""
        rows = among(wanted, self.font_names, self.font, self.code)
        return np.asarray(rows[self.is_drawn[rows]])

    def at(self, ids: Array) -> list[DrawnGlyph]:
        if not len(ids):
            return []
        further = [""] * len(ids)
        for place in self._is_further[ids + 1].nonzero()[0].tolist():
            rest = ids[place] + 1
            further[place] = as_text(self.code[rest : rest + self._is_further[rest:].argmin()])
        fonts, characters = self.font[ids].tolist(), as_text(self.code[ids])
        columns = (
            ids.tolist(),
            map(self.fonts.__getitem__, fonts),
            map(self.font_names.__getitem__, fonts),
            zip(fonts, self.items["gid"][ids].tolist(), characters, strict=True),
            characters,
            boxes_of(self.box[:, ids]),
            further,
            zip(*self.matrix[:, ids].tolist(), strict=True),
        )
        return list(map(DrawnGlyph._make, zip(*columns, strict=True)))


@dataclass
class Recording:
    texts: list[TextCommand] = field(default_factory=list)
    covers: list[Cover] = field(default_factory=list)
    actual_texts: list[ActualText] = field(default_factory=list)
    has_paths: bool = False
    has_text_in_tiles: bool = False

    @cached_property
    def glyphs(self) -> Glyphs:
        return Glyphs(self.texts)

    @cached_property
    def clips(self) -> Array:
        """The clip of each text command, as four rows of edges."""
        return edges_of([command.clip for command in self.texts])


def record(commands: pymupdf.DisplayList, matrix: pymupdf.Matrix) -> Recording:
    recorder = _Recorder()
    run_everywhere(commands, recorder, matrix)
    return recorder.found


def run_everywhere(commands: pymupdf.DisplayList, device: mupdf.FzDevice2, matrix: pymupdf.Matrix) -> None:
    everywhere = mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
    mupdf.fz_run_display_list(commands.this, device, mupdf.FzMatrix(*matrix), everywhere, mupdf.FzCookie())
    mupdf.fz_close_device(device)


class _Recorder(mupdf.FzDevice2):  # type: ignore[misc]
    """A MuPDF device that records text commands and what may cover them.

    A page may have a command for each glyph, so these methods only store their arguments.
    """

    def __init__(self) -> None:
        super().__init__()
        self.found, self._device, self._begun = Recording(), self.m_internal, 0
        self._open: list[tuple[int, str | None, int]] = []  # the number, the actual text, the first command
        self._tiles: list[int] = []  # the first command of each that is open
        for name in _RECORDED:
            getattr(self, f"use_virtual_{name}")()

    def fill_text(
        self, _: Raw, text: Raw, matrix: Raw, space: Raw, colour: Raw, *paint: Raw, pen: Raw = None
    ) -> None:
        parts = structs.floats_at(colour, space.n) if space else ()
        self.found.texts.append(TextCommand(text, pen, matrix_of(matrix), self._clip(), space, parts))

    def stroke_text(self, context: Raw, text: Raw, pen: Raw, matrix: Raw, *paint: Raw) -> None:
        self.fill_text(context, text, matrix, *paint, pen=pen)

    def fill_path(self, _: Raw, path: Raw, even_odd: int, matrix: Raw, *paint: Raw) -> None:
        self.found.has_paths = True
        if self.found.texts:
            self._cover(_mupdf.ll_fz_bound_path(path, None, matrix))

    def stroke_path(self, _: Raw, path: Raw, pen: Raw, matrix: Raw, *paint: Raw) -> None:
        self.found.has_paths = True
        if self.found.texts and pen.linewidth * _mupdf.ll_fz_matrix_expansion(matrix) > LEAST_COVER:
            self._cover(_mupdf.ll_fz_bound_path(path, pen, matrix))

    def fill_image(self, _: Raw, image: Raw, matrix: Raw, *paint: Raw) -> None:
        self._cover(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, matrix), is_image=True)

    def fill_image_mask(self, _: Raw, image: Raw, matrix: Raw, *paint: Raw) -> None:
        self._cover(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, matrix))

    def fill_shade(self, _: Raw, shade: Raw, matrix: Raw, *paint: Raw) -> None:
        self._cover(mupdf.ll_fz_bound_shade(shade, matrix))

    def begin_tile(self, *_: Raw) -> int:
        self._tiles.append(len(self.found.texts))
        return 0  # not cached, so its content follows

    def end_tile(self, _: Raw) -> None:
        if self._tiles and self._tiles.pop() < len(self.found.texts):
            self.found.has_text_in_tiles = True

    def begin_metatext(self, _: Raw, kind: int, text: str | None) -> None:
        is_actual = kind == mupdf.FZ_METATEXT_ACTUALTEXT
        self._open.append((self._begun, (text or "") if is_actual else None, len(self.found.texts)))
        self._begun += 1

    def end_metatext(self, _: Raw) -> None:
        number, text, first = self._open.pop() if self._open else (0, None, 0)
        if text is not None:
            self.found.actual_texts.append(ActualText(number, text, range(first, len(self.found.texts))))

    def _cover(self, rect: Raw, is_image: bool = False) -> None:
        x0, y0, x1, y1 = rect_of(rect)
        if x1 - x0 > LEAST_COVER and y1 - y0 > LEAST_COVER:
            box = Box(x0, y0, x1, y1).clip(Box(*self._clip()))
            if min(box.width, box.height) > LEAST_COVER:
                self.found.covers.append(Cover(len(self.found.texts), box, is_image))

    def _clip(self) -> tuple[float, ...]:
        return rect_of(_mupdf.ll_fz_device_current_scissor(self._device))
