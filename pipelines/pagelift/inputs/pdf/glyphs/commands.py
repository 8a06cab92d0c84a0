"""Look into a page's drawing commands, and copy them with some glyphs changed or left out.

MuPDF's text extraction knows neither what is painted over a glyph nor what the glyph looks like.
Correcting the commands before it runs keeps its lines and spaces right.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import pymupdf
from pymupdf import _mupdf, mupdf

from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.annotations import grey_paint

Raw = Any  # one of MuPDF's C structures, which lives as long as the commands do
GlyphId = tuple[int, int, int]  # the numbers of its command, of its span in that, and its own in the span
GlyphKey = tuple[
    int, int, str
]  # its font, its number in that, and its character: the same wherever it is drawn
# What to say that a glyph is. None leaves it out.
Edits = Mapping[GlyphId, str | None]

LEAST_COVER = 3.0  # points; anything thinner is a rule
_LEAST_REACH = 6.0  # points around a glyph's origin, within which its ink is looked for

_COPIED = (
    *("fill_path", "stroke_path", "clip_path", "clip_stroke_path", "clip_text", "clip_stroke_text"),
    *("ignore_text", "fill_shade", "fill_image", "fill_image_mask", "clip_image_mask", "pop_clip"),
    *("begin_mask", "begin_group", "end_group", "end_tile"),
)
_RECORDED = (
    "fill_text",
    "stroke_text",
    "fill_path",
    "stroke_path",
    "fill_image",
    "fill_image_mask",
    "fill_shade",
    "begin_metatext",
    "end_metatext",
)


class DrawnGlyph(NamedTuple):
    id: GlyphId
    font: Raw
    font_name: str
    number_in_font: int
    character: str
    box: Box  # about as large as a small letter
    further: str  # the letters of a ligature that follow `character`
    matrix: tuple[float, ...]  # from its font's units to the page

    @property
    def key(self) -> GlyphKey:
        return int(self.font.this), self.number_in_font, self.character

    @property
    def size(self) -> float:
        return math.hypot(*self.matrix[2:4])

    @property
    def has_own_scale(self) -> bool:
        """A Type 3 font may draw its glyphs at any multiple of their size."""
        return bool(mupdf.ll_fz_font_t3_procs(self.font))

    @property
    def ink_box(self) -> Box:
        place = mupdf.ll_fz_make_matrix(*self.matrix)
        bounds = _box(mupdf.ll_fz_bound_glyph(self.font, self.number_in_font, place))
        # A Type 3 font may not say where its ink is.
        return bounds if bounds.area else self.box.grow(max(self.box.width, self.box.height, _LEAST_REACH))


@dataclass
class TextCommand:
    number: int
    text: Raw
    matrix: tuple[float, ...]
    box: Box
    clip: Box
    is_light: bool

    @cached_property
    def _fonts(self) -> list[tuple[Raw, str]]:
        return [(span, _name_of(span.font)) for span in _spans(self.text)]

    @property
    def fonts(self) -> set[str]:
        return {name for _, name in self._fonts}

    def glyphs(self, only: Mapping[str, Collection[str]] | None = None) -> Iterator[DrawnGlyph]:
        """`only` gives the fonts that are wanted, each with its wanted characters."""
        a, b, c, d, e, f = self.matrix
        for span_number, (span, name) in enumerate(self._fonts):
            if only is not None and name not in only:
                continue
            font, shape = span.font, span.trm
            right = a * shape.a + c * shape.b, b * shape.a + d * shape.b
            up = a * shape.c + c * shape.d, b * shape.c + d * shape.d
            items = list(_items(span))
            for number, item in enumerate(items):
                character = _character(item)
                if (only is not None and character not in only[name]) or _continues_ligature(item):
                    continue
                x, y, advance = item.x, item.y, item.adv
                x0, y0 = a * x + c * y + e, b * x + d * y + f
                x1, y1 = x0 + right[0] * advance, y0 + right[1] * advance
                xs = x0, x1, x0 + up[0] / 2, x1 + up[0] / 2
                ys = y0, y1, y0 + up[1] / 2, y1 + up[1] / 2
                box = Box(min(xs), min(ys), max(xs), max(ys))
                further = _further_letters(items, number + 1)
                glyph_id = self.number, span_number, number
                yield DrawnGlyph(
                    glyph_id, font, name, item.gid, character, box, further, (*right, *up, x0, y0)
                )


class Cover(NamedTuple):
    """Something that may hide the text commands with a lower number."""

    after: int
    box: Box
    is_image: bool


class ActualText(NamedTuple):
    """What the PDF gives to stand for the glyphs of some text commands."""

    number: int  # among the page's texts of this and of like kinds, such as a picture's description
    text: str
    commands: range


@dataclass
class Corrections:
    edits: dict[GlyphId, str | None] = field(default_factory=dict)
    advances: dict[GlyphId, float] = field(default_factory=dict)  # in ems, of glyphs that stand for several
    set_aside: set[int] = field(
        default_factory=set
    )  # the numbers of the actual texts that are not to be used


@dataclass
class Recording:
    texts: list[TextCommand] = field(default_factory=list)
    covers: list[Cover] = field(default_factory=list)
    actual_texts: list[ActualText] = field(default_factory=list)
    has_paths: bool = False


def _name_of(font: Raw) -> str:
    """As text extraction gives it: without the tag of a subset."""
    name: str = mupdf.ll_fz_font_name(font)
    return name[7:] if name[6:7] == "+" else name


def record(commands: pymupdf.DisplayList, matrix: pymupdf.Matrix) -> Recording:
    recorder = _Recorder()
    _run(commands, recorder, matrix)
    return recorder.found


def rewrite(commands: pymupdf.DisplayList, corrections: Corrections) -> pymupdf.DisplayList:
    copy = mupdf.FzDisplayList(mupdf.fz_bound_display_list(commands.this))
    target = mupdf.fz_new_list_device(copy)
    _run(commands, _Rewriter(target, corrections), pymupdf.Identity)
    mupdf.fz_close_device(target)
    return pymupdf.DisplayList(copy)


def inked(commands: pymupdf.DisplayList, glyphs: Set[GlyphId]) -> pymupdf.DisplayList:
    """These glyphs alone, in black."""
    copy = mupdf.FzDisplayList(mupdf.fz_bound_display_list(commands.this))
    target = mupdf.fz_new_list_device(copy)
    _run(commands, _Inker(target, glyphs), pymupdf.Identity)
    mupdf.fz_close_device(target)
    return pymupdf.DisplayList(copy)


def _run(commands: pymupdf.DisplayList, device: mupdf.FzDevice2, matrix: pymupdf.Matrix) -> None:
    everywhere = mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
    mupdf.fz_run_display_list(commands.this, device, mupdf.FzMatrix(*matrix), everywhere, mupdf.FzCookie())
    mupdf.fz_close_device(device)


def _spans(text: Raw) -> Iterator[Raw]:
    span = text.head
    while span:
        yield span
        span = span.next


def _items(span: Raw) -> Iterator[Raw]:
    return map(mupdf.FzTextSpan(span).items, range(span.len))


def _character(item: Raw) -> str:
    code = item.ucs
    return chr(code) if 0 <= code <= sys.maxunicode else "\ufffd"


def _further_letters(items: list[Raw], start: int) -> str:
    letters = ""
    while start + len(letters) < len(items) and _continues_ligature(item := items[start + len(letters)]):
        letters += _character(item)
    return letters


def _continues_ligature(item: Raw) -> bool:
    """The letters of a ligature after its first have no glyph of their own."""
    return bool(item.gid < 0)


def _box(rect: Raw) -> Box:
    return Box(rect.x0, rect.y0, rect.x1, rect.y1)


def _is_light(space: Raw, colour: Raw) -> bool:
    if not space:
        return False
    parts = [mupdf.floats_getitem(colour, index) for index in range(space.n)]
    return bool(
        max(parts, default=0) < 0.5 if mupdf.ll_fz_colorspace_is_subtractive(space) else min(parts) > 0.5
    )


class _Recorder(mupdf.FzDevice2):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.found = Recording()
        self._begun = 0
        self._open: list[
            tuple[int, str | None, int]
        ] = []  # the number, the actual text and the first command
        for name in _RECORDED:
            getattr(self, f"use_virtual_{name}")()

    def fill_text(self, _: Raw, text: Raw, matrix: Raw, space: Raw, colour: Raw, *paint: Raw) -> None:
        box = _box(mupdf.ll_fz_bound_text(text, None, matrix))
        own_matrix = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f
        self.found.texts.append(
            TextCommand(len(self.found.texts), text, own_matrix, box, self._clip(), _is_light(space, colour))
        )

    def stroke_text(self, context: Raw, text: Raw, _: Raw, matrix: Raw, *paint: Raw) -> None:
        self.fill_text(context, text, matrix, *paint)

    def fill_path(self, _: Raw, path: Raw, even_odd: int, matrix: Raw, *paint: Raw) -> None:
        self.found.has_paths = True
        if self.found.texts:
            self._cover(mupdf.ll_fz_bound_path(path, None, matrix))

    def stroke_path(self, _: Raw, path: Raw, pen: Raw, matrix: Raw, *paint: Raw) -> None:
        self.found.has_paths = True
        if self.found.texts and pen.linewidth * mupdf.ll_fz_matrix_expansion(matrix) > LEAST_COVER:
            self._cover(mupdf.ll_fz_bound_path(path, pen, matrix))

    def fill_image(self, _: Raw, image: Raw, matrix: Raw, *paint: Raw) -> None:
        self._cover(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, matrix), is_image=True)

    def fill_image_mask(self, _: Raw, image: Raw, matrix: Raw, *paint: Raw) -> None:
        self._cover(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, matrix))

    def fill_shade(self, _: Raw, shade: Raw, matrix: Raw, *paint: Raw) -> None:
        self._cover(mupdf.ll_fz_bound_shade(shade, matrix))

    def begin_metatext(self, _: Raw, kind: int, text: str | None) -> None:
        is_actual = kind == mupdf.FZ_METATEXT_ACTUALTEXT
        self._open.append((self._begun, (text or "") if is_actual else None, len(self.found.texts)))
        self._begun += 1

    def end_metatext(self, _: Raw) -> None:
        number, text, first = self._open.pop() if self._open else (0, None, 0)
        if text is not None:
            self.found.actual_texts.append(ActualText(number, text, range(first, len(self.found.texts))))

    def _cover(self, rect: Raw, is_image: bool = False) -> None:
        self.found.covers.append(Cover(len(self.found.texts), _box(rect).clip(self._clip()), is_image))

    def _clip(self) -> Box:
        return _box(mupdf.ll_fz_device_current_scissor(self.m_internal))


class _Rewriter(mupdf.FzDevice2):  # type: ignore[misc]
    def __init__(self, target: mupdf.FzDevice, corrections: Corrections) -> None:
        super().__init__()
        self._target, self._corrections = target.m_internal, corrections
        self._edited_commands, self._count = {command for command, _, _ in corrections.edits}, 0
        self._begun, self._are_copied = 0, list[bool]()  # of the metatexts so far, and of those still open
        for name in _COPIED:
            setattr(self, name, _copier(getattr(mupdf, f"ll_fz_{name}"), self._target))
        for name in (
            *_COPIED,
            "fill_text",
            "stroke_text",
            "end_mask",
            "begin_tile",
            "begin_metatext",
            "end_metatext",
        ):
            getattr(self, f"use_virtual_{name}")()

    def begin_metatext(self, _: Raw, kind: int, text: str | None) -> None:
        self._are_copied.append(self._begun not in self._corrections.set_aside)
        self._begun += 1
        if self._are_copied[-1]:
            mupdf.ll_fz_begin_metatext(self._target, kind, text)

    def end_metatext(self, _: Raw) -> None:
        if self._are_copied and self._are_copied.pop():
            mupdf.ll_fz_end_metatext(self._target)

    def end_mask(self, _: Raw, transfer: Raw) -> None:
        mupdf.ll_fz_end_mask_tr(self._target, transfer)

    def begin_tile(
        self, _: Raw, area: Raw, view: Raw, across: float, down: float, matrix: Raw, *ids: int
    ) -> int:
        mupdf.ll_fz_begin_tile(self._target, area, view, across, down, matrix)
        return 0  # not cached, so its content follows

    def fill_text(self, _: Raw, text: Raw, *rest: Raw) -> None:
        edited = self._edited(text)
        # The wrapper of this name in `mupdf` wants the colour as a tuple, not as the pointer that we hold.
        _mupdf.ll_fz_fill_text(self._target, edited.m_internal if edited else text, *rest)

    def stroke_text(self, _: Raw, text: Raw, *rest: Raw) -> None:
        edited = self._edited(text)
        mupdf.ll_fz_stroke_text(self._target, edited.m_internal if edited else text, *rest)

    def _edited(self, text: Raw) -> mupdf.FzText | None:
        command, self._count = self._count, self._count + 1
        if command not in self._edited_commands:
            return None
        copy, edits, advances = mupdf.FzText(), self._corrections.edits, self._corrections.advances
        for span_number, span in enumerate(_spans(text)):
            is_edited = False
            for number, item in enumerate(_items(span)):
                key = command, span_number, number
                # The further letters of a ligature go with its first.
                is_edited = key in edits or (is_edited and _continues_ligature(item))
                codes = list(map(ord, edits.get(key) or "")) if is_edited else [item.ucs]
                for index, code in enumerate(codes):
                    glyph, advance = (-1, 0) if index else (item.gid, advances.get(key, item.adv))
                    _show(copy, span, item, glyph, advance, code)
        return copy


class _Inker(mupdf.FzDevice2):  # type: ignore[misc]
    def __init__(self, target: mupdf.FzDevice, glyphs: Set[GlyphId]) -> None:
        super().__init__()
        self._target, self._glyphs = target.m_internal, glyphs
        self._wanted_commands, self._count = {command for command, _, _ in glyphs}, 0
        self.use_virtual_fill_text()
        self.use_virtual_stroke_text()

    def fill_text(self, _: Raw, text: Raw, matrix: Raw, *paint: Raw) -> None:
        if copy := self._wanted(text):
            with grey_paint(0.0) as black:
                _mupdf.ll_fz_fill_text(self._target, copy.m_internal, matrix, *black)

    def stroke_text(self, _: Raw, text: Raw, pen: Raw, matrix: Raw, *paint: Raw) -> None:
        if copy := self._wanted(text):
            with grey_paint(0.0) as black:
                mupdf.ll_fz_stroke_text(self._target, copy.m_internal, pen, matrix, *black)

    def _wanted(self, text: Raw) -> mupdf.FzText | None:
        command, self._count = self._count, self._count + 1
        if command not in self._wanted_commands:
            return None
        copy = mupdf.FzText()
        for span_number, span in enumerate(_spans(text)):
            for number, item in enumerate(_items(span)):
                if (command, span_number, number) in self._glyphs:
                    _show(copy, span, item, item.gid, item.adv, item.ucs)
        return copy


def _show(text: mupdf.FzText, span: Raw, item: Raw, glyph: int, advance: float, code: int) -> None:
    """Add a glyph at the place of `item`, and in its font."""
    shape = span.trm
    place = mupdf.ll_fz_make_matrix(shape.a, shape.b, shape.c, shape.d, item.x, item.y)
    mupdf.ll_fz_show_glyph_aux(
        text.m_internal, span.font, place, advance, glyph, code, item.cid,
        span.wmode, span.bidi_level, span.markup_dir, span.language,
    )  # fmt: skip


def _copier(function: Callable[..., None], target: Raw) -> Callable[..., None]:
    return lambda _, *arguments: function(target, *arguments)
