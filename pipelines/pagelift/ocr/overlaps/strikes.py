"""Find the strokes that cross words out, and read those words without them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import median_shade, resize, strip_along
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.quads import corners_of, part_of
from pagelift.ocr.rec import Reading

_JOINED_SCRIPTS = re.compile("[\u0600-\u0dff]")  # their own letters hang on a stroke
_THINNEST_LINE = 16  # pixels of the scan; smaller letters run together
_HEIGHT = 48  # pixels of a line's strip
_BEYOND = 72  # pixels beyond a line's ends; a stroke that goes on so far is a rule
_STRAIGHT = 1.5  # pixels by which a stroke may stray
_SMALLEST_EM = 0.55  # of the strip's height; a strike makes a line's size come out too small
_STEEPEST = 0.45  # a slope
_LEGIBLE = 0.8  # a score; a worse reading may be of a drawing
_EVEN = 0.7  # of a stroke's usual darkness, which it keeps all along; letters that merely touch do not
# As shares of the letters' contrast:
_INK = 0.45
_FAINTEST = 0.65  # of a stroke
# In ems:
_SHORTEST = 0.85
_LONG = 2.5  # a shorter stroke counts only through a whole number
_THICKEST = 0.17
_LEAST_REACH = 0.13  # of letters above and below the stroke
# As shares of a stroke's length:
_LEAST_BARE = 0.08  # where it is seen alone, between letters
_LEAST_CLEAR = 0.28  # where there is paper right above and below it
_LEAST_DRAWN = 0.98
_LEAST_ABOVE = 0.12  # where letters rise above it
_LEAST_BELOW = 0.22  # where they go on below it, which is more than descenders do below an underline


class _Stroke(NamedTuple):
    xs: Array  # its columns
    ys: Array  # its row in each
    reach: int  # pixels from there to the paper beside it

    def beside(self, picture: Array, step: int) -> Array:
        """Return the picture's pixels along the stroke, `step` rows below it."""
        pixels: Array = picture[(self.ys + step).clip(0, len(picture) - 1), self.xs]
        return pixels


def with_strikes(image: Array, lines: Sequence[OcrLine], ocr: Ocr) -> list[OcrLine]:
    """Return the lines, each with the parts of it that are struck through."""
    shades = reduce(cv2.min, cv2.split(image))  # in which a red stroke is as dark as the print
    return [_with_strikes(shades, line, ocr) for line in lines]


def _with_strikes(shades: Array, line: OcrLine, ocr: Ocr) -> OcrLine:
    em = max(line.metrics.size, _SMALLEST_EM) * _HEIGHT
    if line.rotation or line.thickness < _THINNEST_LINE or _JOINED_SCRIPTS.search(line.reading.text):
        return line
    beyond = _BEYOND / _HEIGHT * line.thickness / line.length
    strip = strip_along(shades, part_of(line.quad, Box(-beyond, 0, 1 + beyond, 1)), _HEIGHT)
    strip = resize(strip, round(strip.shape[1] * _HEIGHT / len(strip)), _HEIGHT)
    paper, length = round(median_shade(strip)), strip.shape[1] - 2 * _BEYOND
    darkness = cv2.absdiff(strip, np.full_like(strip, paper)) / np.float32(max(line.metrics.contrast, 1))
    if not (strokes := list(_strokes(darkness, em))):
        return line
    for stroke in strokes:
        _erase(strip, darkness > _INK, stroke, paper)
    (clean,) = ocr.read_level(strip, [corners_of(Box(_BEYOND, 0, _BEYOND + length, _HEIGHT))])
    best = max(
        line, clean, key=lambda one: (len(re.sub(r"[-–—\s]", "", one.reading.text)), one.reading.score)
    )
    struck = frozenset(
        index
        for xs, _, _ in strokes
        for index in _covered(best.reading, (xs[[0, -1]] - _BEYOND) / length, len(xs) > _LONG * em)
    )
    return replace(best, quad=line.quad, struck=struck) if struck and best.reading.score > _LEGIBLE else line


def _strokes(darkness: Array, em: float) -> Iterator[_Stroke]:
    """Yield the strike-through strokes in a line's strip.

    A stroke joins its letters into one connected component. It is fitted where it is seen alone, and then
    checked along its whole length.
    """
    _, labels, stats, _ = cv2.connectedComponentsWithStats((darkness > _INK).view(np.uint8))
    for label in np.flatnonzero(stats[1:, 2] > _SHORTEST * em) + 1:
        left, _, width, _, _ = stats[label]
        blot = labels[:, left : left + width] == label
        tops, feet = blot.argmax(axis=0), len(blot) - 1 - blot[::-1].argmax(axis=0)
        is_bare = feet - tops < _THICKEST * em
        if left == 0 or left + width == labels.shape[1] or is_bare.sum() < max(2, _LEAST_BARE * width):
            continue
        xs, middles = np.arange(left, left + width), (tops + feet) / 2
        points = np.column_stack([xs, middles])[is_bare].astype(np.float32)
        run, rise, x, y = cv2.fitLine(points, cv2.DIST_HUBER, 0, 0.01, 0.01).ravel()
        if abs(rise) > _STEEPEST * abs(run):
            continue
        ys = (y + (xs - x) * rise / run).round().astype(int)
        is_bare &= np.abs(middles - ys) <= _STRAIGHT
        above, below = ((side > _LEAST_REACH * em).mean() for side in (ys - tops, feet - ys))
        if above > _LEAST_ABOVE and below > _LEAST_BELOW and is_bare.mean() >= _LEAST_BARE:
            stroke = _Stroke(xs, ys, int(np.median((feet - tops)[is_bare]) / 2) + 2)
            if _is_drawn(darkness, stroke, is_bare):
                yield stroke


def _is_drawn(darkness: Array, stroke: _Stroke, is_bare: Array) -> bool:
    """Whether the stroke is dark from end to end, and stands out from what is beside it in much of its length."""
    along = np.max([stroke.beside(darkness, step) for step in (-1, 0, 1)], axis=0)
    sides = np.maximum(*(stroke.beside(darkness, step * (stroke.reach + 1)) for step in (-1, 1)))
    usual = np.median(along[is_bare])
    is_unbroken = (along[2:-2] > _EVEN * usual).mean() >= _LEAST_DRAWN
    return bool(usual > _FAINTEST and is_unbroken and (along - sides > usual / 2).mean() > _LEAST_CLEAR)


def _covered(reading: Reading, span: Array, is_long: bool) -> Iterator[int]:
    """Yield the indexes of the struck characters.

    Their positions are approximate, so a word that is struck but for one character counts as wholly struck.
    """
    first, last = np.searchsorted(reading.centres, span).tolist()
    for word in re.finditer(r"\S+", "".join(character[0] for character in reading.characters)):
        own = range(max(first, word.start()), min(last, word.end()))
        if is_long and 2 * len(own) > len(word[0]) <= len(own) + 1:
            yield from range(*word.span())
        elif len(own) > 1 and (is_long or (len(own) == len(word[0]) and any(map(str.isdigit, word[0])))):
            yield from own


def _erase(strip: Array, ink: Array, stroke: _Stroke, paper: int) -> None:
    """Paint over the stroke, except where a letter goes on above and below it."""
    xs, ys, reach = stroke
    is_free = ~(stroke.beside(ink, -reach) & stroke.beside(ink, reach))
    for step in range(1 - reach, reach):
        strip[(ys[is_free] + step).clip(0, len(ink) - 1), xs[is_free]] = paper
