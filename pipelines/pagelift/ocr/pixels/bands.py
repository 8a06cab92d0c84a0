"""Find rows of print as bands of ink, which works where the letters are too blurred to be told apart."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import grey, rescale, resize

_SIDE = 1000  # pixels along the picture's longer side, at which the sizes below hold
_THICKEST = 25  # pixels
_THINNEST = 4  # pixels
_WORD_GAP = 11  # pixels
_DARK_PAPER = 110  # a shade
_GROUND_SCALE = 0.125  # at which the ground's shade is found
_GROUND_SIDE = 11  # pixels at that scale, of which it is the median
_LEAST_CONTRAST = 25  # shades
_LEAST_LENGTH = 10  # times the thickness
_LEAST_FILL = 0.5  # of a band's rectangle
_STEEPEST = 0.1  # a slope
_LEAST_VARIATION = 0.15  # of the ink along a band, against its mean; a bar or a shadow has less
_FEWEST_CHANGES = 4  # between more and less ink; a bar in a few colours has fewer
_MOST_COVERED = 0.5  # of a band, by lines that were found
_MARGIN = 0.55  # thicknesses around a band, for ascenders and descenders


def bands_outside(image: Array, found: Sequence[Array]) -> list[Array]:
    """The corners of each row of print that the `found` lines mostly miss, clockwise from the top left."""
    scale = min(1.0, _SIDE / max(image.shape[:2]))
    shades = rescale(grey(image), scale)
    ink = _ink(shades)
    covered, bands = np.zeros_like(ink), list[Array]()
    _cover(covered, [quad * scale for quad in found])
    # What is left may be far fainter than the lines that were read, so it also gets a level of its own.
    levels = (cv2.threshold(part, 0, 1, cv2.THRESH_OTSU)[0] for part in (ink, ink * (1 - covered)))
    for level in sorted({max(level, _LEAST_CONTRAST) for level in levels}, reverse=True):
        rows = cv2.morphologyEx(
            (ink > level).view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, _WORD_GAP), np.uint8)
        )
        contours, _ = cv2.findContours(rows, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        bands += [band for contour in contours if (band := _band(contour, ink, rows, covered)) is not None]
        _cover(covered, bands)
    return [band / np.float32(scale) for band in bands]


def _cover(mask: Array, quads: Sequence[Array]) -> None:
    for quad in quads:
        cv2.fillConvexPoly(mask, np.round(quad).astype(np.int32), 1)


def _ink(shades: Array) -> Array:
    """Return how far thin strokes stand out: dark ones on a light ground, and light ones on a dark page or panel."""
    kernel = np.ones((_THICKEST, _THICKEST), np.uint8)
    ink: Array = cv2.morphologyEx(shades, cv2.MORPH_BLACKHAT, kernel)
    ground = cv2.medianBlur(rescale(shades, _GROUND_SCALE), _GROUND_SIDE)
    ground = cv2.dilate(ground, np.ones((3, 3), np.uint8), borderValue=255)  # a scan's dark edge is no panel
    if ground.min() < _DARK_PAPER:
        is_dark = resize(ground, *shades.shape[::-1]) < _DARK_PAPER
        ink[is_dark] = cv2.morphologyEx(shades, cv2.MORPH_TOPHAT, kernel)[is_dark]
    return ink


def _band(contour: Array, ink: Array, rows: Array, covered: Array) -> Array | None:
    x, y, width, height = cv2.boundingRect(contour)
    at = slice(y, y + height), slice(x, x + width)
    if width < _LEAST_LENGTH * _THINNEST or (covered[at] & rows[at]).sum() > _MOST_COVERED * rows[at].sum():
        return None
    centre, (length, extent), angle = cv2.minAreaRect(contour)
    if length < extent:
        length, extent, angle = extent, length, angle - 90
    thickness, slope = cv2.contourArea(contour) / length, np.tan(np.radians(angle))
    is_a_row = _THINNEST <= thickness <= _THICKEST and length >= _LEAST_LENGTH * thickness
    if not is_a_row or thickness < _LEAST_FILL * extent or abs(slope) > _STEEPEST:
        return None
    along = (ink[at] * rows[at]).sum(axis=0)
    changes = np.count_nonzero(np.diff(along > along.mean()))
    if along.std() < _LEAST_VARIATION * along.mean() or changes < _FEWEST_CHANGES:
        return None
    across = np.array([1, slope]) * (length / 2 + thickness)
    down = np.array([-slope, 1]) * max(extent / 2, thickness * (0.5 + _MARGIN))
    return np.array([-across - down, across - down, across + down, down - across], np.float32) + np.float32(
        centre
    )
