"""Lift a stamp or a pen's coloured ink off the print that it crosses, so that each can be read alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import median_shade, paper_colour, rescale, window
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.quads import part_of

_THICKNESS = 16  # pixels of the usual line, at which the sizes below hold
_GAP = 17  # pixels between strokes of one mark
_SIDES = (19, 480)  # pixels of a mark, at least and at most
_SOLID = 11  # pixels across a patch of colour, for it to be no stroke
_MOST_SOLID = 0.4  # of a mark's ink
_FEWEST_CROSSINGS = 8  # pixels of print that the ink touches
_FRAME_GAP = 7  # pixels that a frame may lack
_PAPER = 215  # a shade
_LEAST_PAPER = 0.35  # of a mark's box
_DARKEST_PAPER = 128  # a shade of the page, in any channel
_COLOUR = 50  # shades by which the ink's lightest channel exceeds its darkest
_PRINT = 0.6  # of the ink's shade in its lightest channel; what is darker there is print
_INK = 0.85  # of that shade; what is lighter there becomes paper
_MIDDLE = Box(0, 0.3, 1, 0.7)  # of a line
_FRAMED = 0.8  # of a mark's area that its outline encloses
_LARGE_PRINT = 1.5  # times as thick as the usual line


class Mark(NamedTuple):
    """Ink that was lifted, with the lines that were read in it."""

    box: Box
    lines: list[OcrLine]
    is_stamp: bool
    is_watermark: bool = False  # a stamp across much of the page


def lift_coloured_ink(image: Array, lines: Sequence[OcrLine], ocr: Ocr) -> tuple[Array, list[Mark]]:
    """Return the picture without the coloured marks that cross its lines, and those marks."""
    if image.ndim == 2 or not lines or min(paper := paper_colour(image)) < _DARKEST_PAPER:
        return image, []
    thickness = float(np.median([line.thickness for line in lines]))
    scale = min(1.0, _THICKNESS / thickness)
    planes = _planes(rescale(image, scale), paper)
    middles = np.zeros_like(planes[0])
    for line in lines:
        cv2.fillConvexPoly(middles, (part_of(line.quad, _MIDDLE) * scale).round().astype(np.int32), 1)
    cleaned, marks = image, list[Mark]()
    for box, channel, shade, is_framed in _crossing_marks(planes, middles > 0):
        cleaned, box = cleaned if marks else image.copy(), box.scale(1 / scale)
        own = read_mark(_lift(cleaned[window(box)], paper, channel, shade), box, ocr)
        marks.append(Mark(box, own, any(is_framed or _is_stamped_word(line, thickness) for line in own)))
    return cleaned, marks


def _planes(image: Array, paper: Sequence[int]) -> list[Array]:
    """Return the red, green and blue channels, scaled so that the paper is white."""
    pairs = zip(cv2.split(image), paper, strict=True)
    return [cv2.convertScaleAbs(plane, alpha=255 / max(shade, 1)) for plane, shade in pairs]


def _crossing_marks(planes: Sequence[Array], middles: Array) -> Iterator[tuple[Box, int, float, bool]]:
    """Yield each group of coloured strokes on bare paper that touches black print.

    Each comes as its box, its lightest channel, its shade there, and whether it has a frame.
    """
    lightest, darkest = reduce(cv2.max, planes), reduce(cv2.min, planes)
    colour = cv2.subtract(lightest, darkest)
    is_coloured = colour > _COLOUR
    for channel in range(3) if (is_coloured & middles).any() else ():
        coloured = (is_coloured & (planes[channel] == lightest)).view(np.uint8)
        for contour in _outlines(coloured, _GAP):
            x, y, width, height = cv2.boundingRect(contour)
            at = window(box := Box(x, y, x + width, y + height))
            if min(width, height) < _SIDES[0] or max(width, height) > _SIDES[1]:
                continue
            ink, shade = coloured[at], median_shade(lightest[at], coloured[at])
            is_print = middles[at] & (lightest[at] < _PRINT * shade) & (colour[at] < _COLOUR / 2)
            crossings = (cv2.dilate(ink, np.ones((5, 5), np.uint8)) & is_print).sum()
            solid = ink & cv2.morphologyEx(
                (darkest[at] <= _PAPER).view(np.uint8), cv2.MORPH_OPEN, np.ones((_SOLID, _SOLID), np.uint8)
            )
            is_on_paper = (darkest[at] > _PAPER).mean() > _LEAST_PAPER
            if is_on_paper and crossings >= _FEWEST_CROSSINGS and solid.sum() < _MOST_SOLID * ink.sum():
                enclosed = max(map(cv2.contourArea, _outlines(ink, _FRAME_GAP)))
                least = max(_FRAMED * cv2.contourArea(cv2.convexHull(contour)), 2 * int(ink.sum()))
                yield box.grow(min(2, x, y)), channel, shade, enclosed > least


def _outlines(mask: Array, gap: int) -> Sequence[Array]:
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8))
    return list(cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def _lift(part: Array, paper: Sequence[int], channel: int, shade: float) -> Array:
    """Erase the ink from this part of the picture, and return a grey picture of the ink alone."""
    planes = _planes(part, paper)
    colour = cv2.subtract(planes[channel], reduce(cv2.min, planes)) * (
        planes[channel] == reduce(cv2.max, planes)
    )
    near = cv2.dilate((colour > _COLOUR / 2).view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    part[near] = np.minimum(1, planes[channel][near, None] / (_INK * shade)) * paper
    ink: Array = 255 - cv2.convertScaleAbs(colour, alpha=255 / max(int(colour.max()), 1))
    return ink


def read_mark(ink: Array, box: Box, ocr: Ocr) -> list[OcrLine]:
    """Read a picture of a mark's ink alone, at any scale, and place the lines in its box."""
    lines = ocr.read(ink, [line.quad for line in ocr.find(ink)])
    words = (
        line for line in lines if len(line.reading.text.strip()) > 1
    )  # a pen's loop reads as one character
    scale = max(1.0, box.width / ink.shape[1])
    return [replace(line, quad=line.quad * scale + np.array(box[:2], np.float32)) for line in words]


def _is_stamped_word(line: OcrLine, usual_thickness: float) -> bool:
    is_large = line.thickness > _LARGE_PRINT * usual_thickness
    return is_large and line.reading.sure and line.reading.text.isupper() and len(line.reading.text) > 2
