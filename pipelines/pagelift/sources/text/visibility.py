"""Find the glyphs that a page holds but does not show, because they are clipped or painted over."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from pagelift.core.arrays import Array
from pagelift.core.geometry import Box, union
from pagelift.core.imaging import window
from pagelift.core.items import TextLine
from pagelift.sources.pdf import PdfCanvas
from pagelift.sources.text.commands import Cover, DrawnGlyph, Edits, Recording, rewrite

_LEAST_COVER = 3.0  # points; anything thinner is a rule
_OVERHANG = 2.0  # points by which the bounds of text may pass its clip with nothing cut off
_SHOWN_SHARE = 0.5  # of a clipped glyph, for it to be read
_LEAST_CONTRAST = 2  # shades
_SCALE, _LEAST_CHANGE = 2, 12  # pixels to a point, and shades by which a glyph that shows changes the picture


def clipped(recording: Recording) -> Edits:
    """A clipped glyph becomes a space, so that what is left of its word does not run into the next."""
    return {
        glyph.id: " "
        for command in recording.texts
        if command.box.share_in(command.clip.grow(_OVERHANG, command.box.height / 3)) < 1
        for glyph in command.glyphs()
        if glyph.box.area and glyph.box.share_in(command.clip) < _SHOWN_SHARE
    }


def painted_over(canvas: PdfCanvas, recording: Recording, lines: Sequence[Box]) -> list[DrawnGlyph]:
    """The glyphs under a later shape that make no difference to the picture.

    Drawing the page without them settles it for any kind of shape, mask and blend mode.
    """
    suspects = _under_covers(recording, lines)
    if not suspects:
        return []
    area = union(glyph.box for glyph in suspects).grow(1).clip(canvas.bounds)
    area = Box(*(round(side) for side in area))
    without = replace(canvas, commands=rewrite(canvas.commands, {glyph.id: None for glyph in suspects}))
    change = cv2.absdiff(canvas.draw(_SCALE, area), without.draw(_SCALE, area))
    return [
        glyph
        for glyph in suspects
        if change[window(glyph.box.shift(-area.x0, -area.y0), _SCALE)].max(initial=0) < _LEAST_CHANGE
    ]


def shows(line: TextLine, preview: Array) -> bool:
    """Whether a line differs in colour from its background. `preview` has one pixel to a point."""
    pixels = preview[window(line.tight_box.grow(1))]
    # One row mostly settles it.
    if not pixels.size or np.ptp(pixels[len(pixels) // 2, :, 1]) >= 2 * _LEAST_CONTRAST:
        return True
    return bool(np.abs(pixels - pixels[0, 0].astype(np.int16)).max() >= _LEAST_CONTRAST)


def _under_covers(recording: Recording, lines: Sequence[Box]) -> list[DrawnGlyph]:
    covers = [cover for cover in recording.covers if min(cover.box.width, cover.box.height) > _LEAST_COVER]
    if not covers:
        return []
    suspects: list[DrawnGlyph] = []
    x0, y0, x1, y1, after = np.array([(*cover.box, cover.after) for cover in covers]).T
    for command in recording.texts:
        box = command.box
        overlaps = (after > command.number) & (x0 < box.x1) & (box.x0 < x1) & (y0 < box.y1) & (box.y0 < y1)
        later = [covers[at] for at in np.flatnonzero(overlaps) if _reaches_text(covers[at], box, lines)]
        if later:
            glyphs = (glyph for glyph in command.glyphs() if glyph.character != " ")
            suspects += [glyph for glyph in glyphs if any(c.box.holds_centre_of(glyph.box) for c in later)]
    return suspects


def _reaches_text(cover: Cover, text: Box, lines: Sequence[Box]) -> bool:
    """One command may draw a whole page's text, so its bounds alone say little."""
    shared = cover.box.clip(text)
    return bool(shared.area) and any(
        min(shared.x_overlap(line), shared.y_overlap(line)) > min(_LEAST_COVER, line.height / 2)
        for line in lines
    )
