"""Find the glyphs that a page holds but does not show.

A glyph may be clipped, painted over, or of its background's colour. Cheap signs pick out the suspects. Drawing
the page without them then settles it, for any kind of shape, mask and blend mode.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import grey, window
from pagelift.inputs.pdf.arrays.codes import CodeTest, are_spaces
from pagelift.inputs.pdf.arrays.groups import bounds_of, centres, changes, edges_of, touching_in_parts
from pagelift.inputs.pdf.arrays.structs import has_own_scale
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.blending import LEAST_CONTRAST, SMALL_TYPE, blending_in
from pagelift.inputs.pdf.glyphs.commands import (
    LEAST_COVER,
    Cover,
    DrawnGlyph,
    GlyphId,
    Glyphs,
    Recording,
)
from pagelift.inputs.pdf.glyphs.pictures import draw_alone, draw_without
from pagelift.inputs.pdf.glyphs.rewriting import Edits
from pagelift.inputs.pdf.text.characters import Characters

_OVERHANG = 2.0  # points by which the bounds of text may pass its clip with nothing cut off
_SHOWN_SHARE = 0.5  # of a clipped glyph, for it to be read
_SHOWN_DIGIT = 0.15  # the same, at the end of a number
_are_in_numbers = CodeTest(lambda character: character.isdecimal() or character in "-−.,:%")
_SHOWN_INK = 0.4  # the share of a glyph's ink that must stand out, for it to be read
_WHOLE_INK = 0.9  # the share at which it is plainly there
_SMALLEST_TYPE = 1.0  # points; anything smaller is a speck on paper and on a screen
_LARGEST_SPECK = 0.7  # of that size, as a capital is tall
_SCALE = 2  # pixels to a point
_FINE_SCALE = 6  # pixels to a point, for small type
_MOST_PIXELS = 16e6
_MOST_DEPTH = 3  # covers over a glyph that are told apart
_FULL_INK = 255
_LIGHT_AND_UNCOVERED = 1  # a group of suspects
_LEAST_CUT = 0.05  # ems of ink
_WORD_GAP = 0.15  # ems


def clipped(recording: Recording) -> tuple[Edits, list[GlyphId]]:
    """Return the edits for the clipped glyphs, and the partly clipped digits that stay to keep a number's value.

    A clipped glyph becomes a space, so that what is left of its word does not run into the next.
    """
    glyphs, texts = recording.glyphs, recording.texts
    box, clip = glyphs.box, recording.clips.take(glyphs.command, 1)
    shown = np.maximum(np.minimum(box[2:], clip[2:]) - np.maximum(box[:2], clip[:2]), 0).prod(axis=0)
    area = (box[2:] - box[:2]).prod(axis=0)
    is_cut = shown < _SHOWN_SHARE * area
    is_in_a_number = _are_in_numbers(glyphs.code)
    is_whole, is_beside_one = is_in_a_number & ~is_cut, np.zeros(len(glyphs), bool)
    is_beside_one[1:] = is_whole[:-1] & (glyphs.command[1:] == glyphs.command[:-1])
    is_beside_one[:-1] |= is_whole[1:] & (glyphs.command[1:] == glyphs.command[:-1])
    stays = is_in_a_number & is_beside_one & (_SHOWN_DIGIT * area < shown) & (shown < _WHOLE_INK * area)
    ids = (glyphs.is_drawn & is_cut & ~stays).nonzero()[0]
    for number in set(glyphs.command[ids].tolist()):
        extent = texts[number].box
        if extent.share_in(Box(*texts[number].clip).grow(_OVERHANG, extent.height / 3)) >= 1:
            ids = ids[glyphs.command[ids] != number]
    return dict.fromkeys(ids.tolist(), " "), stays.nonzero()[0].tolist()


def starts_of_cells(recording: Recording) -> Array:
    """Return the origins at which a cell's text starts, where it or the text before is cut off between them."""
    glyphs = recording.glyphs
    ids = (glyphs.is_drawn & ~are_spaces(glyphs.code)).nonzero()[0]
    starts, stops = bounds_of(changes(glyphs.command[ids]))
    firsts, lasts = ids[starts], ids[stops - 1]
    (lefts, _, rights, _), (x0, _, x1, _) = recording.clips[:, glyphs.command[firsts]], glyphs.box
    # Where transparency was flattened, both commands draw a cut glyph, so both reach over the edge.
    cut_at_end = ((x0[firsts] < rights) & (rights < x1[lasts]))[:-1] & (rights[:-1] < x0[firsts[1:]])
    cut_at_start = ((x0[firsts] < lefts) & (lefts < x1[lasts]))[1:] & (x1[lasts[:-1]] < lefts[1:])
    found = []
    for at in (cut_at_end | cut_at_start).nonzero()[0].tolist():
        before, after = ids[starts[at] : stops[at]], ids[starts[at + 1] : stops[at + 1]]
        last, first = glyphs.at(np.array([before[-1], after[0]]))
        # PowerPoint clips each run to its ink, which is narrower than its box.
        is_cut = (cut_at_end[at] and last.ink_box.x1 - rights[at] > _LEAST_CUT * last.size) or (
            cut_at_start[at] and lefts[at + 1] - first.ink_box.x0 > _LEAST_CUT * first.size
        )
        if is_cut and not _draws_again(glyphs, before, first):
            found += after[x1[after] > lefts[at + 1]][:1].tolist()
    return np.asarray(glyphs.matrix[4:, np.array(found, np.intp)])


def _draws_again(glyphs: Glyphs, earlier: Array, glyph: DrawnGlyph) -> bool:
    same = earlier[glyphs.items["gid"][earlier] == glyph.number_in_font]
    distances = abs(glyphs.matrix[4:, same].T - glyph.matrix[4:]).max(axis=1)
    return bool((distances < _LEAST_CUT * glyph.size).any())


def has_text_off_the_page(recording: Recording, page: Box) -> bool:
    glyphs, (x0, y0, x1, y1) = recording.glyphs, recording.glyphs.box
    is_on = np.zeros(len(recording.texts), bool)
    is_on[glyphs.command[(x0 <= page.x1) & (y0 <= page.y1) & (x1 >= page.x0) & (y1 >= page.y0)]] = True
    return any(not recording.texts[number].box.touches(page) for number in (~is_on).nonzero()[0])


def unseen(
    canvas: PdfCanvas, recording: Recording, chars: Characters, preview: Array, cut_digits: Sequence[GlyphId]
) -> list[DrawnGlyph]:
    """Return the glyphs that are not visible on the page. `preview` has one pixel to a point."""
    glyphs, lines = recording.glyphs, chars.line_box[:, chars.line[chars.lines[0]]]
    suspects, groups = _suspects(recording, lines, blending_in(chars, preview))
    hidden = np.empty(0, np.intp)
    # Text under a cover is judged apart from the text that was written on that cover, and light text from dark.
    for group in sorted(set(groups.tolist()), reverse=True):
        found = _making_no_difference(canvas, recording, suspects[groups == group], hidden)
        hidden = np.append(hidden, _in_whole_words(found, glyphs) if group == _LIGHT_AND_UNCOVERED else found)
    # Little of a clipped digit's ink may show, so it is hidden only if a neighbouring glyph is.
    ids = set(hidden.tolist())
    hidden = np.setdiff1d(
        hidden, np.array([one for one in cut_digits if ids.isdisjoint((one - 1, one + 1))], np.intp)
    )
    return glyphs.at(np.union1d(hidden, _specks(canvas, glyphs, chars)))


def _in_whole_words(hidden: Array, glyphs: Glyphs) -> Array:
    """Return only the hidden glyphs whose whole word is hidden.

    A chart's white label may run off its bar, and keeping only the "1" of "12%" would change its value.
    """
    ids = (glyphs.is_drawn & ~are_spaces(glyphs.code)).nonzero()[0]
    box, reach = glyphs.box[:, ids], _WORD_GAP * glyphs.size[ids[1:]]
    starts_word = changes(glyphs.command[ids])
    starts_word[1:] |= (np.maximum(box[:2, 1:] - box[2:, :-1], box[:2, :-1] - box[2:, 1:]) > reach).any(
        axis=0
    )
    starts, stops = bounds_of(starts_word)
    return np.asarray(ids[np.logical_and.reduceat(np.isin(ids, hidden), starts).repeat(stops - starts)])


def _smallest_type(canvas: PdfCanvas) -> float:
    return _SMALLEST_TYPE * math.sqrt(canvas.bounds.area / Box(*canvas.page.rect).area)


def fonts_of_specks(canvas: PdfCanvas, chars: Characters) -> set[str]:
    """Return the Type 3 fonts whose glyphs are all too small to read. Their stated size says nothing.

    Some programs draw a picture with thousands of such glyphs, each for a few pixels.
    """
    found = set()
    for name in {font.name for font in chars.fonts if font.has_own_scale}:
        box = chars.box[:, chars.in_fonts([name]) & ~chars.is_made]
        if 0 < (box[2:] - box[:2]).max(initial=0) < _LARGEST_SPECK * _smallest_type(canvas):
            found.add(name)
    return found


def _specks(canvas: PdfCanvas, glyphs: Glyphs, chars: Characters) -> Array:
    smallest, tiny = _smallest_type(canvas), fonts_of_specks(canvas, chars)
    if not tiny and (chars.size >= smallest).all():
        return np.empty(0, np.intp)
    is_scaled = np.array(list(map(has_own_scale, glyphs.fonts)), bool)[glyphs.font]
    is_tiny = np.array([name in tiny for name in glyphs.font_names], bool)[glyphs.font]
    return np.flatnonzero(glyphs.is_drawn & np.where(is_scaled, is_tiny, glyphs.size < smallest))


def _suspects(recording: Recording, lines: Array, blending: Array) -> tuple[Array, Array]:
    """Return their ids, and their groups: twice the number of covers over them, and one more if they are light."""
    glyphs, covers = recording.glyphs, [cover for cover in recording.covers if cover.after]
    ids = (glyphs.is_drawn & ~are_spaces(glyphs.code) & bool(covers or blending.size)).nonzero()[0]
    box, command = glyphs.box.take(ids, 1), glyphs.command[ids]
    depth, is_near = _depths(recording, covers, box, command, lines), np.zeros(len(ids), bool)
    for _, near in touching_in_parts(blending, box):
        is_near[near] = True
    own = (is_near | (depth > 0)).nonzero()[0]
    is_light = np.zeros(len(recording.texts), bool)
    for number in set(command[own].tolist()):
        is_light[number] = recording.texts[number].is_light
    return ids[own], 2 * np.minimum(depth[own], _MOST_DEPTH) + is_light[command[own]]


def _depths(recording: Recording, covers: Sequence[Cover], box: Array, command: Array, lines: Array) -> Array:
    """Count the covers that are drawn over the centre of each of these glyphs."""
    depth, drawn_after = np.zeros(len(command), np.intp), np.array([cover.after for cover in covers])
    for cover, glyph in touching_in_parts(edges_of([cover.box for cover in covers]), centres(box)):
        is_later = drawn_after[cover] > command[glyph]
        cover, glyph = cover[is_later], glyph[is_later]
        for start, stop in zip(*bounds_of(changes(cover, command[glyph])), strict=True):
            text = recording.texts[command[glyph[start]]].box
            depth[glyph[start:stop]] += _reaches_text(covers[cover[start]].box.clip(text), lines)
    return depth


def _reaches_text(area: Box, lines: Array) -> bool:
    x0, y0, x1, y1 = lines
    across = np.minimum(x1, area.x1) - np.maximum(x0, area.x0)
    down = np.minimum(y1, area.y1) - np.maximum(y0, area.y0)
    return bool((np.minimum(across, down) > np.minimum(LEAST_COVER, (y1 - y0) / 2)).any())


def _making_no_difference(canvas: PdfCanvas, recording: Recording, suspects: Array, hidden: Array) -> Array:
    """Return the suspects whose removal barely changes the rendered page.

    `hidden` glyphs are left out of the renderings; otherwise, of two copies of a word, each would mask the
    other's removal.
    """
    shares = _shares_that_show(canvas, recording, suspects, hidden)
    # White text that lies across black text shows in scraps, and without that text not at all.
    if (is_partial := (shares >= _SHOWN_INK) & (shares < _WHOLE_INK)).any():
        everything = np.arange(len(recording.glyphs))
        shares[is_partial] = _shares_that_show(canvas, recording, suspects[is_partial], everything)
    return np.asarray(suspects[shares < _SHOWN_INK])


def _shares_that_show(canvas: PdfCanvas, recording: Recording, ids: Array, left_out: Array) -> Array:
    """Return each glyph's visible share of ink, rendering without the other glyphs in `left_out`."""
    glyphs = recording.glyphs.at(ids)
    boxes = [glyph.ink_box for glyph in glyphs]
    area = Box(*(round(side) for side in union(boxes).grow(1).clip(canvas.bounds)))
    if not area.area:
        return np.zeros(len(ids))
    is_small = any(glyph.size < SMALL_TYPE and not glyph.has_own_scale for glyph in glyphs)
    scale = max(1, min(_FINE_SCALE if is_small else _SCALE, int(math.sqrt(_MOST_PIXELS / area.area))))
    shown = draw_without(canvas, recording, left_out, scale, area, but=ids)
    without = draw_without(canvas, recording, np.append(left_out, ids), scale, area)
    alone = draw_alone(canvas, recording, ids, scale, area)
    places = (window(box.shift(-area.x0, -area.y0), scale) for box in boxes)
    return np.array([_share_that_shows(shown[at], without[at], alone[at]) for at in places])


def _share_that_shows(shown: Array, without: Array, alone: Array) -> float:
    """Return the share of a glyph's ink that is visible.

    The arguments are its area on the page, that area without it, and the glyph alone in black.
    """
    if not alone.size:
        return 0.0
    difference, ink = cv2.absdiff(shown, without), _FULL_INK - grey(alone)
    change = np.maximum(np.maximum(difference[..., 0], difference[..., 1]), difference[..., 2])
    if not ink.any():  # a glyph in white, as a Type 3 font may have, or a blank one
        return float(change.max() >= LEAST_CONTRAST)
    visible = change >= ink * (LEAST_CONTRAST / _FULL_INK)
    return float(ink[visible].sum() / ink.sum())
