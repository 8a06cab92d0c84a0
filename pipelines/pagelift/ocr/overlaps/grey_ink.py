"""Find the large grey or black words that lie across small print: watermarks, and stamps without colour.

Their strokes are wider than the print's, so they remain when thin strokes are filled in.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.imaging import grey, median_shade, paper_colour, rescale, window
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.overlaps.coloured_ink import Mark, read_mark

_THICKNESS = 12  # pixels of the usual line, at which letters are looked for
_DARKEST_PAPER = 160  # a shade
# As shares of the paper's shade:
_GREY = (0.4, 0.955)  # print under darker ink can't be recovered
_BLACK = 0.6  # at its lightest; the ranges overlap, so that a word on their border is whole in one
_PRINT = 0.3  # by which print is darker than what surrounds it
# In thicknesses of the usual line:
_WIDEST_STROKE = 0.21  # of the print
_LETTER_SIZES = (1.0, 20)
_LEAST_USUAL_SIZE = 1.2  # of a word's letters
_SMALL_LETTER_HEIGHTS = (0.25, 0.9)
_LEAST_ON_STROKES = 0.8  # squared: the print that shows on a grey word
_LEAST_THICKNESS = 1.5  # of a word as it is read
_MOST_ON_STROKES = 0.3  # of a grey word's strokes, that is print
_BOLD_PRINT = 0.6  # the same, for the darker part of a line's strokes
_DARKER_PART = 35  # percent
_LETTER_GAP = 0.45  # of a letter's size
_MOST_FILL = 0.85  # of its rectangle, that a letter other than an I fills
_WORD_FILLS = (0.22, 0.7)  # of its outline, that a word's strokes fill
_FEWEST_LETTERS = 3
_FEWEST_SMALL_LETTERS = 3  # that stand free among the large ones
_LEAST_BETWEEN_STROKES = 0.07  # of the area there, that is print, for a black word
_WATERMARK = 0.25  # of the page's area, that its box covers; a smaller word is a stamp
_READING_SIZE = 40  # pixels of a large letter, as it is read
_LEGIBLE = 0.97  # a score


class _Word(NamedTuple):
    """Shapes that may be a large word."""

    box: Box
    strokes: Array  # a mask of the box
    letter_size: float


def lift_grey_ink(image: Array, lines: Sequence[OcrLine], ocr: Ocr) -> tuple[Array, list[Mark], Box | None]:
    """Return the picture without the grey words that cross its print, those words, and the box of a black one."""
    if not lines or min(colour := paper_colour(image)) < _DARKEST_PAPER:
        return image, [], None
    thickness, shades = median(line.thickness for line in lines), grey(image)
    ground, paper = _without_thin_strokes(shades, thickness), paper_colour(shades)[0]

    def print_in(word: _Word) -> Array:
        at = window(word.box)
        return np.asarray(cv2.subtract(ground[at], shades[at]) > _PRINT * paper)

    cleaned, marks = image, list[Mark]()
    for word in _words(ground, _GREY[0] * paper, _GREY[1] * paper, thickness):
        if not _grey_crosses_print(word.strokes, print_in(word), thickness):
            continue
        own = _read(word, ground, paper, thickness, ocr)
        if own and not any(_is_bold_print(line, word, ground, print_in(word)) for line in own):
            cleaned = cleaned if marks else image.copy()
            _lift(cleaned[window(word.box)], word.strokes, colour, thickness)
            marks.append(Mark(word.box, own, True, is_watermark=word.box.area > _WATERMARK * ground.size))
    for word in _words(ground, 0.0, _BLACK * paper, thickness):
        if any(mark.box.holds_centre_of(word.box) for mark in marks):
            continue
        is_print = print_in(word)
        own = _read(word, ground, paper, thickness, ocr) if _has_print_between(word.strokes, is_print) else []
        if own and not _is_a_heading(own[0], word, is_print, thickness, lines):
            return cleaned, marks, word.box
    return cleaned, marks, None


def _without_thin_strokes(image: Array, thickness: float) -> Array:
    side = max(3, int(_WIDEST_STROKE * thickness) | 1)
    return np.asarray(cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)))


def _words(ground: Array, darkest: float, lightest: float, thickness: float) -> Iterator[_Word]:
    """Yield each group of neighbouring shapes of these shades that may be large letters."""
    scale, shades = min(1.0, _THICKNESS / thickness), (np.array([darkest]), np.array([lightest]))
    ink = cv2.inRange(cv2.resize(ground, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST), *shades)
    ink = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    outlines, hierarchy = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    shapes = [
        np.round(outline / scale).astype(np.int32)
        for at, outline in enumerate(outlines)
        if hierarchy[0, at, 3] < 0
        and _LETTER_SIZES[0] < _size(outline) / scale / thickness < _LETTER_SIZES[1]
    ]
    page = Box(0, 0, ground.shape[1], ground.shape[0])
    for group in components(
        shapes, touching([_bounds(one).grow(_LETTER_GAP * _size(one)) for one in shapes])
    ):
        size = median(map(_size, group))
        if (
            len(group) < _FEWEST_LETTERS
            or size < _LEAST_USUAL_SIZE * thickness
            or all(map(_is_a_rectangle, group))
        ):
            continue
        box = union(map(_bounds, group)).grow(round(thickness / 2)).clip(page)
        part = ground[window(box)]
        inside = _filled([outline - (int(box.x0), int(box.y0)) for outline in group], part)
        strokes = inside & (cv2.inRange(part, *shades) > 0)
        extent = cv2.contourArea(cv2.convexHull(np.vstack(group)))
        if _WORD_FILLS[0] * extent < np.count_nonzero(strokes) < _WORD_FILLS[1] * extent:
            yield _Word(box, strokes, size)


def _bounds(outline: Array) -> Box:
    x, y, width, height = cv2.boundingRect(outline)
    return Box(x, y, x + width, y + height)


def _size(outline: Array) -> int:
    return int(max(cv2.boundingRect(outline)[2:]))


def _is_a_rectangle(outline: Array) -> bool:
    return bool(cv2.contourArea(outline) >= _MOST_FILL * np.prod(cv2.minAreaRect(outline)[1]))


def _filled(outlines: Sequence[Array], like: Array) -> Array:
    mask = np.zeros(like.shape, np.uint8)
    cv2.drawContours(mask, outlines, -1, 1, cv2.FILLED)
    return _widened(mask, 2)


def _widened(mask: Array, pixels: int) -> Array:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0)


def _grey_crosses_print(strokes: Array, is_print: Array, thickness: float) -> bool:
    if np.count_nonzero(is_print & strokes) > _MOST_ON_STROKES * np.count_nonzero(strokes):
        return False
    if np.count_nonzero(is_print & ~_widened(~strokes, 1)) < _LEAST_ON_STROKES * thickness**2:
        return False
    return _has_small_letters(_hull(strokes), strokes, is_print, thickness)


def _has_print_between(strokes: Array, is_print: Array) -> bool:
    between = _hull(strokes) & ~_widened(strokes, 1)
    return bool(np.count_nonzero(is_print & between) > _LEAST_BETWEEN_STROKES * np.count_nonzero(between))


def _hull(strokes: Array) -> Array:
    return _filled([cv2.convexHull(cv2.findNonZero(strokes.view(np.uint8)))], strokes)


def _has_small_letters(area: Array, strokes: Array, is_print: Array, thickness: float) -> bool:
    """Return whether small letters stand in the area, apart from the strokes."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(is_print.view(np.uint8))
    heights = stats[:, cv2.CC_STAT_HEIGHT] / thickness
    is_letter = (heights > _SMALL_LETTER_HEIGHTS[0]) & (heights < _SMALL_LETTER_HEIGHTS[1])
    is_letter[labels[_widened(strokes, 1) & is_print]] = False
    return bool(is_letter[np.unique(labels[area & is_print])].sum() >= _FEWEST_SMALL_LETTERS)


def _read(word: _Word, ground: Array, paper: int, thickness: float, ocr: Ocr) -> list[OcrLine]:
    """Return the large, legible words in capitals or title case that the strokes form."""
    ground = ground[window(word.box)]
    depth = max(1.0, paper - median_shade(ground, word.strokes.view(np.uint8)))
    darkness = (paper - np.minimum(ground, paper)) * _widened(word.strokes, 2)
    alone = rescale(
        255 - cv2.convertScaleAbs(darkness, alpha=255 / depth), min(1.0, _READING_SIZE / word.letter_size)
    )
    return [
        line
        for line in read_mark(alone, word.box, ocr)
        if line.reading.score > _LEGIBLE
        and line.thickness > _LEAST_THICKNESS * thickness
        and sum(map(str.isalpha, line.reading.text)) >= _FEWEST_LETTERS
        and (line.reading.text.isupper() or line.reading.text.istitle())
    ]


def _is_bold_print(line: OcrLine, word: _Word, ground: Array, is_print: Array) -> bool:
    """Return whether a line's strokes are really dark, and turned grey only as thin strokes were filled in."""
    shades = ground[window(word.box)]
    own = word.strokes & _filled([np.round(line.quad - word.box[:2]).astype(np.int32)], shades)
    return not own.any() or bool(
        is_print[own & (shades <= np.percentile(shades[own], _DARKER_PART))].mean() > _BOLD_PRINT
    )


def _is_a_heading(
    line: OcrLine, word: _Word, is_print: Array, thickness: float, page: Sequence[OcrLine]
) -> bool:
    """Return whether the print between a word's strokes is its own hairlines: it was read as it is, and stands free."""
    known = {text for other in page for text in other.reading.text.split()}
    around = _widened(_hull(word.strokes), round(thickness / 3))
    return known.issuperset(line.reading.text.split()) and not _has_small_letters(
        around, word.strokes, is_print, thickness
    )


def _lift(part: Array, strokes: Array, paper: Sequence[int], thickness: float) -> None:
    """Brighten the strokes in this part of the picture to the paper's colour. The print on them stays dark."""
    ground = _without_thin_strokes(part, thickness)
    near = _widened(strokes, 2) & (grey(ground) > _GREY[0] * min(paper))
    part[near] = part[near] / np.maximum(ground[near], 1) * paper
