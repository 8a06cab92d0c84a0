"""A quick look for text that may blend into the page. It errs on the side of suspicion."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import grey
from pagelift.inputs.pdf.text.raw import RawLine, RawSpan

LEAST_CONTRAST = 12  # shades by which a glyph must differ from its background to be read
SMALL_TYPE = 4.0  # points; the preview is too coarse to show whether this can be seen
_REACH = 0.25  # ems from a glyph's centre, within which its pixels are looked at
_NEIGHBOURS = 0.7  # ems around a suspect; the glyph at the end of a black bar is half outside it
_LIKE_COLOUR = 0.6  # the share of those pixels that have the text's own colour, for it to be suspect
_LIKE_WHITE = 0.15  # the same for white text, which may lie across other print
_WHITE = 235  # the least shade of each channel
_MOST_COLOURS = 32  # of the text on a page; with more, all of it is suspect
_RIM = 2  # points


def is_blank(pixels: Array) -> bool:
    """Whether a part of the preview has one shade, but for its rim, where a border may show."""
    inside = pixels[_RIM:-_RIM, _RIM:-_RIM]
    return not inside.size or bool(np.ptp(grey(inside.copy())) < LEAST_CONTRAST)


def blending_in(raws: Sequence[RawLine], preview: Array) -> list[Box]:
    """Where characters leave no mark, or stand on their own colour. `preview` has one pixel to a point."""
    by_colour: dict[int, list[RawSpan]] = defaultdict(list)
    for raw in raws:
        for span in raw["spans"]:
            by_colour[span["color"]].append(span)
    if len(by_colour) > _MOST_COLOURS:
        return [Box(*raw["bbox"]) for raw in raws]
    return [box for colour, spans in by_colour.items() for box in _of_colour(colour, spans, preview)]


def _of_colour(colour: int, spans: Sequence[RawSpan], preview: Array) -> list[Box]:
    boxes = [[char["bbox"] for char in span["chars"] if char["c"] != " "] for span in spans]
    table = np.fromiter(chain.from_iterable(chain.from_iterable(boxes)), float).reshape(-1, 4)
    if not len(table):
        return []
    sizes = np.repeat([_size_of(span) for span in spans], [len(own) for own in boxes])[:, None]
    centres = (table[:, :2] + table[:, 2:]) / 2
    last_pixel = np.array(preview.shape[1::-1]) - 1
    starts = np.clip(centres - _REACH * sizes, 0, last_pixel).astype(int)
    ends = np.clip(centres + _REACH * sizes, 0, last_pixel).astype(int) + 1
    # Only the part with text of this colour is looked at, and a pixel more, so that edges show.
    left, top = (max(0, int(side.min()) - 1) for side in starts.T)
    right, bottom = (int(side.max()) for side in ends.T)
    part, starts, ends = preview[top:bottom, left:right], starts - (left, top), ends - (left, top)
    channels = np.array(list(colour.to_bytes(4)[1:]), float)
    alike = cv2.inRange(part, channels - LEAST_CONTRAST, channels + LEAST_CONTRAST)
    least_share = _LIKE_WHITE if channels.min() >= _WHITE else _LIKE_COLOUR
    is_alike = _sums(cv2.integral(alike & 1), starts, ends) >= least_share * (ends - starts).prod(axis=1)
    edges = cv2.morphologyEx(grey(part), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    is_blank = _sums(cv2.integral((edges >= LEAST_CONTRAST).view(np.uint8)), starts, ends) == 0
    is_suspect = is_alike | is_blank | (sizes[:, 0] < SMALL_TYPE)
    centres, reach = centres[is_suspect], _NEIGHBOURS * sizes[is_suspect]
    return [Box(*box) for box in np.hstack([centres - reach, centres + reach]).tolist()]


def _size_of(span: RawSpan) -> float:
    """A Type 3 font may claim a fraction of the size at which it draws."""
    if span["size"] >= SMALL_TYPE:
        return span["size"]
    return max(span["size"], *(char["bbox"][2] - char["bbox"][0] for char in span["chars"]))


def _sums(integral: Array, starts: Array, ends: Array) -> Array:
    """Each window's sum, from an integral image."""
    (x0, y0), (x1, y1) = starts.T, ends.T
    return np.asarray(integral[y1, x1] - integral[y0, x1] - integral[y1, x0] + integral[y0, x0])
