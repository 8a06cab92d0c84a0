"""Copy a page's drawing commands with some glyphs changed or left out.

Correcting the commands before MuPDF extracts their text keeps its lines and spaces right.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import islice

import pymupdf
from pymupdf import _mupdf, mupdf

from pagelift.inputs.pdf.arrays.structs import Raw, matrix_of
from pagelift.inputs.pdf.glyphs.commands import GlyphId, Glyphs, run_everywhere

# What to say that a glyph is. None leaves it out.
Edits = Mapping[GlyphId, str | None]

_COPIED = (
    *("fill_path", "stroke_path", "clip_path", "clip_stroke_path", "clip_text", "clip_stroke_text"),
    *("ignore_text", "fill_shade", "fill_image", "fill_image_mask", "clip_image_mask", "pop_clip"),
    *("begin_mask", "begin_group", "end_group", "end_tile"),
)


@dataclass
class Corrections:
    edits: dict[GlyphId, str | None] = field(default_factory=dict)
    advances: dict[GlyphId, float] = field(default_factory=dict)  # in ems, of glyphs that stand for several
    set_aside: set[int] = field(
        default_factory=set
    )  # the numbers of the actual texts that are not to be used


def rewrite(commands: pymupdf.DisplayList, glyphs: Glyphs, corrections: Corrections) -> pymupdf.DisplayList:
    copy = mupdf.FzDisplayList(mupdf.fz_bound_display_list(commands.this))
    target = mupdf.fz_new_list_device(copy)
    run_everywhere(commands, _Rewriter(target, glyphs, corrections), pymupdf.Identity)
    mupdf.fz_close_device(target)
    return pymupdf.DisplayList(copy)


class _Rewriter(mupdf.FzDevice2):  # type: ignore[misc]
    def __init__(self, target: mupdf.FzDevice, glyphs: Glyphs, corrections: Corrections) -> None:
        super().__init__()
        self._target, self._glyphs, self._corrections = target.m_internal, glyphs, corrections
        self._edited_commands, self._count = set(glyphs.command[list(corrections.edits)].tolist()), 0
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
        rows, span = self._glyphs.of_commands(command, command + 1), text.head
        items = enumerate(self._glyphs.items[rows].tolist(), rows.start)
        while span:
            place, is_edited = mupdf.ll_fz_make_matrix(*matrix_of(span.trm)), False
            into = copy.m_internal, span.font, place
            writing = span.wmode, span.bidi_level, span.markup_dir, span.language
            for row, (place.e, place.f, advance, glyph, own_code, cid) in islice(items, span.len):
                # The further letters of a ligature go with its first.
                is_edited = row in edits or (is_edited and glyph < 0)
                for index, code in enumerate(map(ord, edits.get(row) or "") if is_edited else [own_code]):
                    drawn = (0, -1) if index else (advances.get(row, advance), glyph)
                    _mupdf.ll_fz_show_glyph_aux(*into, *drawn, code, cid, *writing)
            span = span.next
        return copy


def _copier(function: Callable[..., None], target: Raw) -> Callable[..., None]:
    return lambda _, *arguments: function(target, *arguments)
