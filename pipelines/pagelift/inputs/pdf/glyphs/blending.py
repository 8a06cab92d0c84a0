"""A fast check for text that may blend into its background. It favours false positives."""

from __future__ import annotations

import numpy as np

from pagelift.geometry.arrays import Array, clipped
from pagelift.geometry.imaging import grey
from pagelift.inputs.pdf.text.characters import SPACE, Characters

LEAST_CONTRAST = 12  # shades by which a glyph must differ from its background to be read
SMALL_TYPE = 4.0  # points; the preview is too coarse to show whether this can be seen
_REACH = 0.25  # ems from a glyph's centre, within which its pixels are looked at
_NEIGHBOURS = 0.7  # ems around a suspect; the glyph at the end of a black bar is half outside it
_LIKE_COLOUR = 0.6  # the share of those pixels that have the text's own colour, for it to be suspect
_LIKE_WHITE = 0.15  # the same for white text, which may lie across other print
_WHITE = 235  # the least shade of each channel
_SAMPLES = (3, 12)  # pixels along each side of a glyph: at a first look, and at a close one
_MOST_AT_ONCE = 4000  # glyphs
_SHIFTS = np.array([16, 8, 0])  # of the channels in a colour
_RIM = 2  # points


def is_blank(pixels: Array) -> bool:
    """Whether a part of the preview has one shade, but for its rim, where a border may show."""
    inside = pixels[_RIM:-_RIM, _RIM:-_RIM]
    return not inside.size or bool(np.ptp(grey(inside.copy())) < LEAST_CONTRAST)


def blending_in(chars: Characters, preview: Array) -> Array:
    """Return the edges of the areas where characters leave no mark, or stand on their own colour.

    `preview` has one pixel to a point.
    """
    rows = (chars.code != SPACE).nonzero()[0]
    box, sizes, colours = chars.box.take(rows, 1), _sizes(chars)[rows], chars.argb[rows]
    centres, suspects = (box[:2] + box[2:]) / 2, (sizes >= SMALL_TYPE).nonzero()[0]
    for samples in _SAMPLES:
        parts = (suspects[at : at + _MOST_AT_ONCE] for at in range(0, len(suspects), _MOST_AT_ONCE))
        kept = (at[_may_blend(centres[:, at], sizes[at], colours[at], preview, samples)] for at in parts)
        suspects = np.concatenate([suspects[:0], *kept])
    suspects = np.concatenate([suspects, (sizes < SMALL_TYPE).nonzero()[0]])
    centres, reach = centres[:, suspects], _NEIGHBOURS * sizes[suspects]
    return np.concatenate([centres - reach, centres + reach])


def _may_blend(centres: Array, sizes: Array, colours: Array, preview: Array, samples: int) -> Array:
    """Return a mask of the glyphs that may blend in, by sampling a grid of pixels around each centre."""
    last_pixel = np.array(preview.shape[1::-1])[:, None] - 1
    low, high = (clipped(centres + side * _REACH * sizes, 0, last_pixel).astype(np.int32) for side in (-1, 1))
    steps = np.arange(1, 2 * samples, 2, np.int32)[:, None, None]
    xs, ys = (low + steps * (high + 1 - low) // (2 * samples)).swapaxes(0, 1)
    places = 3 * (ys[:, None] * preview.shape[1] + xs).reshape(samples**2, -1)
    own = (colours >> _SHIFTS[:, None] & 255).astype(np.int16)
    pixels = np.array([preview.reshape(-1)[channel:].take(places) for channel in range(3)], np.int16)
    alike = (abs(pixels - own[:, None]).max(axis=0) <= LEAST_CONTRAST).sum(axis=0) / samples**2
    least_share = np.where(own.min(axis=0) >= _WHITE, _LIKE_WHITE, _LIKE_COLOUR)
    shades = (pixels[0] + 2 * pixels[1] + pixels[2]) >> 2
    # A share is known only roughly from a few pixels.
    return np.asarray((alike + 1 / samples**2 >= least_share) | (np.ptp(shades, axis=0) < LEAST_CONTRAST))


def _sizes(chars: Characters) -> Array:
    """Return the characters' sizes, corrected for Type 3 fonts that state less than they draw."""
    if (chars.size >= SMALL_TYPE).all():
        return chars.size
    starts, stops = chars.spans
    widest = np.maximum.reduceat(chars.box[2] - chars.box[0], starts).repeat(stops - starts)
    return np.where(chars.size >= SMALL_TYPE, chars.size, np.maximum(chars.size, widest))
