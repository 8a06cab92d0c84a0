"""Crop the image of a doubtful region for the VLM, and estimate how much print it shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.config.dialects import Dialect
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.canvas import Canvas
from pagelift.geometry.imaging import grey, paper_colour, rescale

_MARGIN = 2  # points of the page around a box
_BORDER = 8  # pixels of bare paper around that
_SHORTEST_SIDE = 28  # pixels
_LONGEST_RATIO = 50  # of its sides
_LEAST_CONTRAST = 40  # shades
# In ems:
_REACH = (2.0, 0.6)  # across and down from a formula's box, in which OCR may have missed a part of it
_LETTER_WIDTH = 0.5
_SMALLEST_MARK = 0.2
_LARGEST_MARK = 12  # what is longer is a rule


class Crop(NamedTuple):
    png: bytes
    marks: int  # separate patches of ink: fewer than the letters where those join, and more in Chinese
    letters: float  # that would be as wide as those patches


def crop_of(
    canvas: Canvas, box: Box, em: float, dialect: Dialect, others: Sequence[Box] | None = None
) -> Crop | None:
    """Return the crop of a box, or None if it is blank, since a model would then invent text.

    `others` are the boxes of the words around a formula, whose ink is painted over.
    """
    area = (box.grow(_MARGIN) if others is None else box.grow(_REACH[0] * em, _REACH[1] * em)).clip(
        canvas.bounds
    )
    scale = min(dialect.dpi / 72, (dialect.most_pixels / max(area.area, 1)) ** 0.5)
    picture = canvas.draw(scale, area)
    if others is not None:
        near = [box, *(other for other in others if other.touches(area))]
        picture = _own_ink(picture, np.array([one.shift(-area.x0, -area.y0).scale(scale) for one in near]))
    if not (widths := _mark_widths(grey(picture), em * scale)):
        return None
    picture = _bordered(picture)
    pixels = picture.shape[0] * picture.shape[1]
    picture = rescale(picture, (min(max(pixels, dialect.least_pixels), dialect.most_pixels) / pixels) ** 0.5)
    png = bytes(cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1])
    return Crop(png, len(widths), sum(widths) / _LETTER_WIDTH)


def _ink(shades: Array) -> Array:
    if np.ptp(shades) < _LEAST_CONTRAST:
        return np.zeros_like(shades)
    ink: Array = cv2.threshold(shades, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    return 1 - ink if ink.mean() > 0.5 else ink


def _own_ink(picture: Array, boxes: Array) -> Array:
    """Cut to the patches of ink that are nearest to the first of the boxes, with the others painted over."""
    _, patches, _, centres = cv2.connectedComponentsWithStats(_ink(grey(picture)))
    gaps = np.maximum(boxes[:, :2] - centres[:, None], centres[:, None] - boxes[:, 2:]).clip(0)
    is_own = np.linalg.norm(gaps, axis=2).argmin(axis=1) == 0
    is_own[0] = False  # the paper
    kept = cv2.dilate(is_own[patches].view(np.uint8), np.ones((3, 3), np.uint8))
    x, y, width, height = cv2.boundingRect(kept)
    cleaned = np.where(kept[..., None], picture, np.array(paper_colour(picture), np.uint8))
    return cleaned[y : y + max(height, 1), x : x + max(width, 1)]


def _mark_widths(shades: Array, em: float) -> list[float]:
    ink = _ink(shades)
    sizes = cv2.connectedComponentsWithStats(ink)[2][1:, 2:4] / em
    return [width for width, height in sizes.tolist() if _SMALLEST_MARK < max(width, height) < _LARGEST_MARK]


def _bordered(picture: Array) -> Array:
    """Pad the picture with the paper's colour, and enough that it is not a thin strip, which models refuse."""
    least = max(_SHORTEST_SIDE, max(picture.shape[:2]) / _LONGEST_RATIO)
    down, across = (max(_BORDER, int(least - side) // 2 + 1) for side in picture.shape[:2])
    bordered: Array = cv2.copyMakeBorder(
        picture, down, down, across, across, cv2.BORDER_CONSTANT, value=paper_colour(picture)
    )
    return bordered
