"""Draw a part of a page without some of its glyphs, or with nothing else."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pymupdf
from pymupdf import _mupdf, mupdf

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.annotations import grey_paint
from pagelift.inputs.pdf.arrays import structs
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.commands import Glyphs, Recording

_NO_GLYPH = -1
_NONE = np.empty(0, np.intp)


def draw_without(
    canvas: PdfCanvas, recording: Recording, ids: Array, scale: float, area: Box, but: Array = _NONE
) -> Array:
    """Draw the area without the glyphs that are in `ids` and not in `but`."""
    # MuPDF keeps the picture of a pattern's tile, which may hold these glyphs.
    forget = pymupdf.TOOLS.store_shrink if recording.has_text_in_tiles else lambda _: None
    forget(100)
    with _blanked(recording.glyphs, ids, but):
        pixels = canvas.draw(scale, area)
    forget(100)
    return pixels


def draw_alone(canvas: PdfCanvas, recording: Recording, ids: Array, scale: float, area: Box) -> Array:
    """Draw only these glyphs, in black."""
    glyphs, scaling = recording.glyphs, mupdf.ll_fz_scale(scale, scale)
    with (
        _blanked(glyphs, np.arange(len(glyphs)), but=ids),
        canvas.drawing(scale, area) as (pixels, device, _),
        grey_paint(0.0) as black,
    ):
        for number in np.unique(glyphs.command[ids]):
            command = recording.texts[number]
            matrix = mupdf.ll_fz_concat(mupdf.ll_fz_make_matrix(*command.matrix), scaling)
            if command.pen:
                _mupdf.ll_fz_stroke_text(device.m_internal, command.text, command.pen, matrix, *black)
            else:
                _mupdf.ll_fz_fill_text(device.m_internal, command.text, matrix, *black)
        mupdf.fz_close_device(device)
    return pixels


@contextmanager
def _blanked(glyphs: Glyphs, ids: Array, but: Array) -> Iterator[None]:
    """Take glyphs out of the page's commands for a while, which is far quicker than copying the commands.

    Text that is both filled and stroked has two ids for each glyph, which share one address.
    """
    ids = ids[~np.isin(glyphs.address[ids], glyphs.address[but], kind="sort")]
    addresses = glyphs.address[ids] + structs.offset(structs.TEXT_ITEM, "gid")
    own = glyphs.items["gid"][ids]
    try:
        structs.write(addresses, np.full_like(own, _NO_GLYPH))
        yield
    finally:
        structs.write(addresses, own)
