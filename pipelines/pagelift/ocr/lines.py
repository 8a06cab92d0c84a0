"""Detection and recognition together: from a picture to lines of words."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.config.settings import Stages
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union, weighted_median
from pagelift.geometry.imaging import grey, rescale, strip_along
from pagelift.inference.context import Context
from pagelift.inference.engine import Model
from pagelift.ocr.det import FoundLine, detect
from pagelift.ocr.mending.quotes import restore_opening_quotes
from pagelift.ocr.noise.scribbles import scribbles
from pagelift.ocr.pixels.letters import LineMetrics, measure_line, small_letter_height
from pagelift.ocr.rec import Reading, line_height, recognise
from pagelift.records.items import ASCENT, DESCENT, Style, TextLine, Word
from pagelift.records.text.joining import is_cjk, is_right_to_left

_TALL = 1.5  # a box this much taller than wide holds text that runs up or down
_UPRIGHT_BONUS = 0.1  # added to the score of a tall box that is read upright
_SURVEY_PIXELS = 6e6
_BLIND_SIDE = 1024  # pixels along the picture as the detector sees it, if there is no print to measure
_LEAST_SIDE = 640  # pixels along it at least, however large the print
_LARGEST_MAP = 40e6
_ONE = "一"  # on a page with no other Chinese, this is a dash
_BOLD = 1.15  # strokes this much heavier than the page's usual ones
_SURVEY_SLACK = 1.5  # times the side that those pixels allow, before a picture is shrunk for measuring
_MOST_ENLARGEMENT = 2.0
_LEAST_EDGE = 20  # shades between neighbouring pixels, for a margin not to be blank
_MARGIN = 12  # pixels around the marks, as the detector sees them
_SQUAT = 3  # times as long as thick; a tall box that is shorter may hold one upright character
_FEWEST_CHARACTERS = 3  # for a reading to show which way a line runs
_HOPELESS = 0.9  # of the least score; a line below that is not read again
_STROKE_GROWTH = 0.6  # the power of a type's size by which its strokes widen
_FEWEST_SMALL_LETTERS = 15  # in a line of prose
_SMALL_LETTER_SHARE = 0.6  # of its characters
_SIZE_SLACK = 1.1  # times the size that the width of a line's letters suggests
_INK_ASCENT = 0.7  # ems
_INK_DESCENT = 0.2  # ems, in a line with descenders
_INK_OVERSHOOT = 0.02  # ems, in a line without
_HALF_LETTER = 0.28  # ems
_HALF_IDEOGRAPH = 0.5  # ems
_WORD_STEP = 1.5  # ems between the centres of two letters, which parts words
_WORD_STEP_IN_CJK = 2.0  # ems


@dataclass(frozen=True)
class OcrLine:
    """A line as it was read. Its corners start at the top left of the text, whichever way that runs."""

    quad: Array
    reading: Reading
    metrics: LineMetrics
    rotation: int
    struck: frozenset[int] = frozenset()  # the indexes of the characters that are struck through

    @cached_property
    def length(self) -> float:
        return float(np.hypot(*(self.quad[1] - self.quad[0])))

    @cached_property
    def thickness(self) -> float:
        return float(np.hypot(*(self.quad[3] - self.quad[0])))


class _Span(NamedTuple):
    """A word, with its start and stop as shares of its line's length."""

    text: str
    start: float
    stop: float
    spaced: bool
    is_struck: bool


@dataclass(frozen=True)
class Ocr:
    det: Model
    rec: Model
    settings: Stages
    least_score: float = 0  # for a line to be kept, where that is more than the settings ask

    @classmethod
    def load(cls, context: Context, least_score: float = 0) -> Ocr:
        with context.timed("load"):
            return cls(
                context.loader.get("det"), context.loader.get("rec"), context.settings.stages, least_score
            )

    def find(self, image: Array) -> list[FoundLine]:
        """Detect text lines, at a scale that suits the size of the print. Blank margins are skipped."""
        shrink = min(1.0, (_SURVEY_PIXELS / (image.shape[0] * image.shape[1])) ** 0.5 * _SURVEY_SLACK)
        shades = rescale(grey(image), shrink)
        small_letter = small_letter_height(shades)
        longest = max(image.shape[:2])
        scale = min(_BLIND_SIDE / longest, _MOST_ENLARGEMENT)
        if small_letter:
            wanted = self.settings.det.text_height * shrink / small_letter
            scale = min(max(wanted, min(_LEAST_SIDE / longest, 1.0)), _MOST_ENLARGEMENT)
        scale = min(scale, (_LARGEST_MAP / (image.shape[0] * image.shape[1])) ** 0.5)
        marked = cv2.morphologyEx(
            rescale(shades, scale / shrink), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)
        )
        x, y, width, height = cv2.boundingRect((marked > _LEAST_EDGE).view(np.uint8))
        if not width:
            return []
        area = Box(x, y, x + width, y + height).grow(_MARGIN)
        x0, y0, x1, y1 = (max(0, round(side / scale)) for side in area)
        found = detect(self.det, self.settings.det, image[y0:y1, x0:x1], scale)
        return [line.moved(1, np.array((x0, y0), np.float32)) for line in found]

    def read(self, image: Array, quads: Sequence[Array]) -> list[OcrLine]:
        """Recognise the text in each quad, trying other rotations for tall ones. No line is dropped for its score."""
        first = [(quad, 90 if is_tall(quad) else 0) for quad in quads]
        ocr_lines = self._read(image, first)
        # A tall box may also hold text that runs upwards, or a single upright character.
        retries = [
            (index, rotation)
            for index, line in enumerate(ocr_lines)
            for rotation in ((270, 0) if line.length < _SQUAT * line.thickness else (270,))
            if line.rotation and (not line.reading.sure or len(line.reading.text) < _FEWEST_CHARACTERS)
        ]
        for (index, _), other in zip(
            retries, self._read(image, [(quads[i], t) for i, t in retries]), strict=True
        ):
            bonus = _UPRIGHT_BONUS if other.rotation == 0 else 0
            if other.reading.score + bonus > ocr_lines[index].reading.score:
                ocr_lines[index] = other
        return ocr_lines

    def read_level(self, image: Array, quads: Sequence[Array]) -> list[OcrLine]:
        """Recognise the text in quads that are known to hold upright text, however tall they are."""
        return self._read(image, [(quad, 0) for quad in quads]) if quads else []

    def _read(self, image: Array, jobs: Sequence[tuple[Array, int]]) -> list[OcrLine]:
        quads = [np.roll(quad, -rotation // 90, axis=0) for quad, rotation in jobs]
        strips = [strip_along(image, quad, line_height(self.rec)) for quad in quads]
        # A picture's labels are read in int8 the second time too, where the recogniser has that.
        model = self.rec.quickest() if self.least_score else self.rec
        readings = recognise(model, self.settings.rec, strips, hopeless=_HOPELESS * self.least_score)
        metrics = [measure_line(strip, reading.text) for strip, reading in zip(strips, readings, strict=True)]
        restore_opening_quotes(readings, strips, metrics)
        return list(map(OcrLine, quads, readings, metrics, (rotation for _, rotation in jobs)))

    def _by_legibility(self, ocr_lines: Sequence[OcrLine]) -> tuple[list[OcrLine], list[OcrLine]]:
        """Split the lines into legible ones and the others. With a threshold of 0, every line with text is legible."""
        least_score = max(self.settings.rec.threshold, self.least_score)
        readings, heights = [line.reading for line in ocr_lines], [line.thickness for line in ocr_lines]
        no_print = scribbles(readings, heights) if least_score else set()
        legible, others = list[OcrLine](), list[OcrLine]()
        for index, line in enumerate(ocr_lines):
            is_legible = line.reading.text.strip() and line.reading.score >= least_score
            (legible if is_legible and index not in no_print else others).append(line)
        return legible, others

    def unread(self, ocr_lines: Sequence[OcrLine], matrix: Array) -> list[Box]:
        """Return the boxes of the illegible lines, which `lines` leaves out."""
        _, others = self._by_legibility(ocr_lines)
        quads = (line.quad @ matrix[:, :2].T + matrix[:, 2] for line in others)
        return [Box(*quad.min(axis=0).tolist(), *quad.max(axis=0).tolist()) for quad in quads]

    def lines(self, ocr_lines: Sequence[OcrLine], matrix: Array) -> list[TextLine]:
        """Convert the legible lines to TextLines, moved by a 2x3 matrix from pixels to the upright page."""
        legible, _ = self._by_legibility(ocr_lines)
        kept = [replace(line, quad=line.quad @ matrix[:, :2].T + matrix[:, 2]) for line in legible]
        if not any(is_cjk(c) for line in kept for c in line.reading.characters if c != _ONE):
            kept = [_with_dashes(line) for line in kept]
        kept = _with_sizes_checked(kept)
        usual = weighted_median(((_stroke(line), len(line.reading.text)) for line in kept), default=1.0)
        size = weighted_median(((_size(line), len(line.reading.text)) for line in kept), default=1.0)
        # Strokes widen more slowly than type grows, since blur adds the same to all.
        return [
            _text_line(line, _stroke(line) > _BOLD * usual * (_size(line) / size) ** _STROKE_GROWTH)
            for line in kept
        ]


def is_tall(quad: Array) -> bool:
    return bool(np.hypot(*(quad[3] - quad[0])) > _TALL * np.hypot(*(quad[1] - quad[0])))


def _with_sizes_checked(lines: list[OcrLine]) -> list[OcrLine]:
    """Cap each prose line's font size at what the width of its letters suggests.

    Descenders or a neighbour's ink can make a line seem taller than it is.
    """
    prose = [
        line
        for line in lines
        if sum(map(str.islower, line.reading.text))
        > max(_FEWEST_SMALL_LETTERS, _SMALL_LETTER_SHARE * len(line.reading.text))
    ]
    widths = {id(line): line.length / len(line.reading.text) for line in prose}
    usual = weighted_median(((_size(line) / widths[id(line)], line.length) for line in prose), default=1.0)
    return [
        replace(line, metrics=replace(line.metrics, size=largest / line.thickness))
        if (largest := _SIZE_SLACK * usual * widths.get(id(line), math.inf)) < _size(line)
        else line
        for line in lines
    ]


def _with_dashes(line: OcrLine) -> OcrLine:
    characters = ["-" if character == _ONE else character for character in line.reading.characters]
    return replace(line, reading=replace(line.reading, characters=characters))


def _size(line: OcrLine) -> float:
    return line.metrics.size * line.thickness


def _stroke(line: OcrLine) -> float:
    return line.metrics.stroke * line.thickness


def _text_line(line: OcrLine, bold: bool) -> TextLine:
    (x, y), (x_end, y_end), _, (x_foot, y_foot) = line.quad.tolist()
    metrics, unit = line.metrics, line.thickness / line.length

    def box(start: float, stop: float, up: float = ASCENT, below: float = DESCENT) -> Box:
        heights = (metrics.baseline - up * metrics.size, metrics.baseline + below * metrics.size)
        xs = [x + (x_end - x) * along + (x_foot - x) * down for along in (start, stop) for down in heights]
        ys = [y + (y_end - y) * along + (y_foot - y) * down for along in (start, stop) for down in heights]
        return Box(min(xs), min(ys), max(xs), max(ys))

    left, right = metrics.left * unit, metrics.right * unit
    spans = _word_spans(line, metrics.size * unit)
    words = []
    for index, (text, start, stop, spaced, is_struck) in enumerate(spans):
        start = max(start, left) if index else left
        stop = min(stop, right) if index < len(spans) - 1 else right
        words.append(Word(text, box(start, stop), spaced, Style(bold, strikethrough=is_struck)))
    whole = union(word.box for word in words)
    if any(map(is_right_to_left, line.reading.text)):
        words = [Word(in_reading_order(line.reading.text.strip()), whole, False, Style(bold))]
    has_descenders = set("gjpqy,(") & set(line.reading.text)
    ink = box(left, right, _INK_ASCENT, _INK_DESCENT if has_descenders else _INK_OVERSHOOT)
    return TextLine(words, whole, _size(line), "ocr", line.reading.score, line.rotation, ink)


def in_reading_order(text: str) -> str:
    """Convert recognised text from visual to logical order, and mirror its brackets.

    The recogniser reads from left to right, and gives a bracket by its shape.
    """
    from bidi.algorithm import get_display

    return str(get_display(text, base_dir="R" if is_right_to_left(text) else "L"))


def _word_spans(line: OcrLine, em: float) -> list[_Span]:
    """Split a line into words. A wide gap or the end of a strike parts words even if no space was read."""
    marks = [(" ", -1.0), *zip(line.reading.characters, line.reading.centres, strict=True)]
    spans: list[_Span] = []
    for index, ((before, at), (character, centre)) in enumerate(pairwise(marks)):
        if character.isspace():
            continue
        half = em * (_HALF_IDEOGRAPH if is_cjk(character) else _HALF_LETTER)
        word_step = _WORD_STEP_IN_CJK if is_cjk(character) or is_cjk(before) else _WORD_STEP
        is_struck = index in line.struck
        is_apart = before.isspace() or centre - at > em * word_step
        if is_apart or is_struck != spans[-1].is_struck:
            close_cjk = (
                spans and is_cjk(character) and is_cjk(spans[-1].text[-1]) and centre - spans[-1].stop < em
            )
            spans.append(
                _Span(character, centre - half, centre + half, is_apart and not close_cjk, is_struck)
            )
        else:
            spans[-1] = spans[-1]._replace(text=spans[-1].text + character, stop=centre + half)
    return spans
