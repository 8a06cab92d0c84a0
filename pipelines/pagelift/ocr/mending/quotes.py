"""Restore the opening quotation marks that the recogniser skips.

It often gives a thin opening mark a lower score than no character at all. A mark is restored where the text has a
closing one without its partner, and the picture shows one before a word.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import cv2

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, runs, union
from pagelift.geometry.imaging import grey, median_shade
from pagelift.ocr.pixels.letters import LineMetrics
from pagelift.ocr.rec import Reading

_PARTNERS = {"'": "'", "’": "‘", '"': '"', "”": "“"}
_DOUBLE = '"”'
_MARK = re.compile(r"""(?P<opening>(?<![^\s(\[])['‘"“](?=\S))|(?<=\S)['’"”](?!\w)""")
_WORD_START = re.compile(r"(?<!\S)[^\W_]")
_LONGEST_QUOTATION = 6  # lines before the one that closes it
_FAINTEST = 0.35  # of the line's contrast
# In ems, for one stroke of a mark:
_HEIGHTS = (0.16, 0.42)
_WIDEST = 0.36  # two strokes may have run together
_TOPS = (0.55, 0.9)  # above the baseline
_LOWEST_FOOT = 0.3  # above the baseline
_HIGHEST_FOOT = 0.67  # ink that ends higher belongs to the line above
_STROKE_GAP = 0.15  # to the other stroke of a double mark
_SPACE = 0.15  # that is blank before the mark
_REACH = 0.75  # from the mark to the middle of the word's first letter


def restore_opening_quotes(
    readings: Sequence[Reading], strips: Sequence[Array], metrics: Sequence[LineMetrics]
) -> None:
    """Insert the lost marks into the readings, which are in the order of their lines from the top."""
    open_marks = {False: 0, True: 0}  # by whether they are double
    for index, reading in enumerate(readings):
        added = 0
        for mark in _MARK.finditer(reading.text):
            is_double = mark[0] in f"{_DOUBLE}“"
            if mark["opening"]:
                open_marks[is_double] += 1
            elif open_marks[is_double]:
                open_marks[is_double] -= 1
            else:
                for earlier in range(index, max(-1, index - _LONGEST_QUOTATION - 1), -1):
                    line, stop = readings[earlier], mark.start() + added if earlier == index else None
                    if lost := [
                        (at, centre)
                        for at, centre in _unread_marks(line, strips[earlier], metrics[earlier])
                        if stop is None or at < stop
                    ]:
                        _insert(line, _PARTNERS[mark[0]], *lost[-1])
                        added += earlier == index
                        break


def _insert(reading: Reading, mark: str, at: int, centre: float) -> None:
    reading.scores.insert(at, reading.score)
    reading.characters.insert(at, mark)
    reading.centres.insert(at, centre)


def _unread_marks(reading: Reading, strip: Array, metrics: LineMetrics) -> Iterator[tuple[int, float]]:
    """Yield the index of each word that has a mark before it in the picture alone, and that mark's centre."""
    if len(reading.text) != len(reading.characters):
        return
    (height, width), starts = strip.shape[:2], [word.start() for word in _WORD_START.finditer(reading.text)]
    em, centres = metrics.size * height, [centre * width for centre in reading.centres]
    for mark in _raised_marks(_ink(strip, metrics), metrics.baseline * height, em):
        at = next((at for at in starts if mark.cx < centres[at] < mark.x1 + _REACH * em), None)
        # The sign that ends the word before may be this very mark.
        if at is not None and (at < 2 or centres[at - 2] < mark.x0 - _SPACE * em):
            yield at, mark.cx / width


def _ink(strip: Array, metrics: LineMetrics) -> Array:
    """Return a mask that includes faint hairlines, so that a serif stays attached to its letter."""
    shades = grey(strip)
    ink: Array = abs(shades.astype("int16") - round(median_shade(shades))) > _FAINTEST * metrics.contrast
    return ink.view("uint8")


def _raised_marks(ink: Array, baseline: float, em: float) -> Iterator[Box]:
    """Yield the small marks at the height of capitals that follow a space and have no letter under them."""
    stats = cv2.connectedComponentsWithStats(ink)[2][1:]
    blots = (Box(x, y, x + width, y + height) for x, y, width, height, _ in stats.tolist())
    own = [box for box in blots if box.y1 > baseline - _HIGHEST_FOOT * em and box.y0 < baseline]
    strokes = [box for box in own if _is_a_stroke(box, baseline, em)]
    others = [box for box in own if box not in strokes]
    for mark in map(union, runs(strokes, lambda box: (box.x0, box.x1), _STROKE_GAP * em)):
        if not any(box.x0 < mark.cx and box.x1 > mark.x0 - _SPACE * em for box in others):
            yield mark


def _is_a_stroke(box: Box, baseline: float, em: float) -> bool:
    return (
        _HEIGHTS[0] < box.height / em < _HEIGHTS[1]
        and box.width < _WIDEST * em
        and _TOPS[0] < (baseline - box.y0) / em < _TOPS[1]
        and baseline - box.y1 > _LOWEST_FOOT * em
    )
