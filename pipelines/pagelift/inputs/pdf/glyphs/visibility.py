"""Find the glyphs that a page holds but does not show.

A glyph may be clipped, painted over, or of its background's colour. Cheap signs pick out the suspects. Drawing
the page without them then settles it, for any kind of shape, mask and blend mode.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import grey, window
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.blending import LEAST_CONTRAST, SMALL_TYPE, blending_in
from pagelift.inputs.pdf.glyphs.commands import (
    LEAST_COVER,
    Corrections,
    Cover,
    DrawnGlyph,
    Edits,
    GlyphId,
    Recording,
    inked,
    rewrite,
)
from pagelift.inputs.pdf.text.raw import RawLine

_OVERHANG = 2.0  # points by which the bounds of text may pass its clip with nothing cut off
_SHOWN_SHARE = 0.5  # of a clipped glyph, for it to be read
_SHOWN_INK = 0.4  # the share of a glyph's ink that must stand out, for it to be read
_WHOLE_INK = 0.9  # the share at which it is plainly there
_SMALLEST_TYPE = 1.0  # points; anything smaller is a speck on paper and on a screen
_SCALE = 2  # pixels to a point
_FINE_SCALE = 6  # pixels to a point, for small type
_MOST_PIXELS = 16e6
_MOST_DEPTH = 3  # covers over a glyph that are told apart
_FULL_INK = 255
_LIGHT_AND_UNCOVERED = (0, True)
_WORD_GAP = 0.15  # ems


def clipped(recording: Recording) -> Edits:
    """A clipped glyph becomes a space, so that what is left of its word does not run into the next."""
    return {
        glyph.id: " "
        for command in recording.texts
        if command.box.share_in(command.clip.grow(_OVERHANG, command.box.height / 3)) < 1
        for glyph in command.glyphs()
        if glyph.box.area and glyph.box.share_in(command.clip) < _SHOWN_SHARE
    }


def unseen(
    canvas: PdfCanvas, recording: Recording, raws: Sequence[RawLine], preview: Array
) -> list[DrawnGlyph]:
    """The glyphs that nobody could read on the page. `preview` has one pixel to a point."""
    suspects = _suspects(recording, [Box(*raw["bbox"]) for raw in raws], blending_in(raws, preview))
    hidden: list[DrawnGlyph] = []
    # Text under a cover is judged apart from the text that was written on that cover, and light text from dark.
    for group in sorted(suspects, reverse=True):
        found = _making_no_difference(canvas, recording, suspects[group], hidden)
        hidden += _in_whole_words(found, recording) if group == _LIGHT_AND_UNCOVERED else found
    return list({glyph.id: glyph for glyph in (*hidden, *_specks(canvas, recording, raws))}.values())


def _in_whole_words(hidden: Sequence[DrawnGlyph], recording: Recording) -> list[DrawnGlyph]:
    """A chart's white label may run off its bar. To give only the "1" of "12%" would change its value."""
    ids, whole = {glyph.id for glyph in hidden}, list[DrawnGlyph]()
    for number in {command for command, _, _ in ids}:
        for word in _words(recording.texts[number].glyphs()):
            whole += word if all(glyph.id in ids for glyph in word) else []
    return whole


def _words(glyphs: Iterable[DrawnGlyph]) -> list[list[DrawnGlyph]]:
    words: list[list[DrawnGlyph]] = []
    for glyph in glyphs:
        if glyph.character.isspace():
            continue
        if words and words[-1][-1].box.grow(_WORD_GAP * glyph.size).touches(glyph.box):
            words[-1].append(glyph)
        else:
            words.append([glyph])
    return words


def _specks(canvas: PdfCanvas, recording: Recording, raws: Sequence[RawLine]) -> list[DrawnGlyph]:
    smallest = _SMALLEST_TYPE * math.sqrt(canvas.bounds.area / Box(*canvas.page.rect).area)
    if all(span["size"] >= smallest for raw in raws for span in raw["spans"]):
        return []
    glyphs = (glyph for command in recording.texts for glyph in command.glyphs())
    return [glyph for glyph in glyphs if glyph.size < smallest and not glyph.has_own_scale]


def _suspects(
    recording: Recording, lines: Sequence[Box], blending: Sequence[Box]
) -> dict[tuple[int, bool], list[DrawnGlyph]]:
    """By the number of covers over them, and by whether they are light."""
    covers = [cover for cover in recording.covers if min(cover.box.width, cover.box.height) > LEAST_COVER]
    suspects: dict[tuple[int, bool], list[DrawnGlyph]] = defaultdict(list)
    if not covers and not blending:
        return suspects
    cover_edges, blending_edges = _edges([cover.box for cover in covers]), _edges(blending)
    drawn_after = np.array([cover.after for cover in covers])
    for command in recording.texts:
        is_over = _overlap(cover_edges, command.box) & (drawn_after > command.number)
        later = [
            covers[at] for at in np.flatnonzero(is_over) if _reaches_text(covers[at], command.box, lines)
        ]
        near = blending_edges[:, _overlap(blending_edges, command.box)]
        if not later and not near.size:
            continue
        for glyph in command.glyphs():
            if glyph.character.isspace():
                continue
            depth = sum(cover.box.holds_centre_of(glyph.box) for cover in later)
            if depth or _overlap(near, glyph.box).any():
                suspects[min(depth, _MOST_DEPTH), command.is_light].append(glyph)
    return suspects


def _edges(boxes: Sequence[Box]) -> Array:
    return np.array(boxes, float).reshape(-1, 4).T


def _overlap(edges: Array, box: Box) -> Array:
    x0, y0, x1, y1 = edges
    return np.asarray((x0 < box.x1) & (box.x0 < x1) & (y0 < box.y1) & (box.y0 < y1))


def _reaches_text(cover: Cover, text: Box, lines: Sequence[Box]) -> bool:
    """One command may draw a whole page's text, so its bounds alone say little."""
    shared = cover.box.clip(text)
    return bool(shared.area) and any(
        min(shared.x_overlap(line), shared.y_overlap(line)) > min(LEAST_COVER, line.height / 2)
        for line in lines
    )


def _making_no_difference(
    canvas: PdfCanvas, recording: Recording, suspects: Sequence[DrawnGlyph], hidden: Sequence[DrawnGlyph]
) -> list[DrawnGlyph]:
    """`hidden` are left out of the pictures, or of two copies of a word each would hide the other's absence."""
    shares = _shares_that_show(canvas, suspects, {glyph.id for glyph in hidden})
    # White text that lies across black text shows in scraps, and without that text not at all.
    if partial := [glyph for glyph in suspects if _SHOWN_INK <= shares[glyph.id] < _WHOLE_INK]:
        everything = {glyph.id for command in recording.texts for glyph in command.glyphs()}
        shares |= _shares_that_show(canvas, partial, everything - {glyph.id for glyph in partial})
    return [glyph for glyph in suspects if shares[glyph.id] < _SHOWN_INK]


def _shares_that_show(
    canvas: PdfCanvas, glyphs: Sequence[DrawnGlyph], left_out: Set[GlyphId]
) -> dict[GlyphId, float]:
    """How much of each glyph's ink changes the picture."""
    boxes = {glyph.id: glyph.ink_box for glyph in glyphs}
    area = Box(*(round(side) for side in union(boxes.values()).grow(1).clip(canvas.bounds)))
    if not area.area:
        return dict.fromkeys(boxes, 0.0)
    is_small = any(glyph.size < SMALL_TYPE and not glyph.has_own_scale for glyph in glyphs)
    scale = max(1, min(_FINE_SCALE if is_small else _SCALE, int(math.sqrt(_MOST_PIXELS / area.area))))
    versions = (
        rewrite(canvas.commands, Corrections(dict.fromkeys(left_out))) if left_out else canvas.commands,
        rewrite(canvas.commands, Corrections(dict.fromkeys(left_out | boxes.keys()))),
        inked(canvas.commands, boxes.keys()),
    )
    shown, without, alone = (replace(canvas, commands=commands).draw(scale, area) for commands in versions)
    red, green, blue = cv2.split(cv2.absdiff(shown, without))
    change, ink = np.maximum(np.maximum(red, green), blue), _FULL_INK - grey(alone)
    places = {key: window(box.shift(-area.x0, -area.y0), scale) for key, box in boxes.items()}
    return {key: _share_that_shows(change[at], ink[at]) for key, at in places.items()}


def _share_that_shows(change: Array, ink: Array) -> float:
    """`change` is what a glyph does to each pixel, and `ink` how much of that pixel it fills."""
    if not ink.any():  # a glyph in white, as a Type 3 font may have, or a blank one
        return float(change.max(initial=0) >= LEAST_CONTRAST)
    visible = change >= ink * (LEAST_CONTRAST / _FULL_INK)
    return float(ink[visible].sum() / ink.sum())
