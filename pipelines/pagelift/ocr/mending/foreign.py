"""Read single lines in another script than the page's, or name the recogniser that they need.

The script network is sure of some script for handwriting, formulas and dirt too. So it is asked only about
clean print that the recogniser has skipped or doubted.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import grey, ink_of, strip_along
from pagelift.inference.context import Context
from pagelift.ocr.languages import FOREIGN, Writing, letters_read, script_chances, turn_to
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.quads import Warnings
from pagelift.records.text.joining import counted

_HEIGHT = 48  # pixels
_LEAST_CONTRAST = 60  # shades
_MOST_RIM = 0.05  # of the top or bottom edge of a clean line that has ink
_NOISE = 0.55  # a score; a worse reading is of no print
_DOUBTFUL = 0.87  # a score
_FEWEST_LETTERS = 5  # that were skipped, or else doubted
_LETTER_SHARE = 0.3  # of a line's blots that are letter-sized; dirt has fewer
_SURE_IF_SKIPPED = 0.5  # the chance of a script, among the foreign ones
_SURE_IF_DOUBTED = 0.995  # the same, among all
# In thicknesses of a line:
_LETTER_HEIGHTS = (0.25, 0.95)
_NARROWEST_LETTER = 0.2
_LEAST_VARIETY = 0.07  # between the heights of the skipped letters
_WIDEST_STROKE = 0.2  # blur widens strokes
_REACH = 0.3  # from a letter's middle to where it was read
_SKIP = 1.3  # without a character, for the picture to be looked at
_SKIP_IF_SURE = 2.0  # the same, in a line that was read with no doubt
_SHORTEST_PART = 2.5


def with_foreign_lines_read(
    image: Array, lines: Sequence[OcrLine], context: Context, warnings: Warnings
) -> list[OcrLine]:
    """Return the lines, with those of another script as its recogniser reads them. Warn of each missing one."""
    foreign: dict[Writing, list[int]] = defaultdict(list)
    for index, line in enumerate(lines):
        if writing := _writing_of(image, line):
            foreign[writing].append(index)
    result, usual = list(lines), context.loader
    for writing, indexes in foreign.items():
        is_auto = context.settings.stages.rec.model == "auto"
        if cause := turn_to(writing, context) if is_auto else "which the chosen recogniser misreads":
            warning = f"the page has {counted(len(indexes), 'line')} in {writing.name} script, {cause}"
            warnings[warning] = [lines[at].quad for at in indexes]
            continue
        ocr, context.loader = Ocr.load(context), usual
        if ocr.rec is usual.get("rec"):
            continue
        context.ran[f"rec ({writing.name})"] = ocr.rec.info.record
        for index, other in zip(
            indexes, ocr.read_level(image, [lines[at].quad for at in indexes]), strict=True
        ):
            if letters_read([other]) > letters_read([lines[index]]):
                result[index] = replace(other, rotation=lines[index].rotation)
    return result


def _writing_of(image: Array, line: OcrLine) -> Writing | None:
    """Return the foreign script of the letters that were skipped or doubted in this line, if they have one."""
    reading, length = line.reading, line.length / line.thickness
    is_read = np.array([not character.isspace() for character in reading.characters], bool)
    centres, scores = np.array(reading.centres)[is_read] * length, np.array(reading.scores)[is_read]
    places = centres[scores < _DOUBTFUL]
    is_doubted = len(places) >= _FEWEST_LETTERS and reading.score < _DOUBTFUL
    is_sharp = line.metrics.contrast > _LEAST_CONTRAST and line.metrics.stroke < _WIDEST_STROKE
    is_print = is_sharp and not 0 < reading.score < _NOISE
    has_gap = np.diff([0, *centres, length]).max() > (_SKIP_IF_SURE if reading.sure else _SKIP)
    if not (is_print and (is_doubted or has_gap)):
        return None
    strip = grey(strip_along(image, line.quad, _HEIGHT))
    ink = ink_of(strip)
    skipped = _skipped_letters(ink, centres)
    if is_skipped := len(skipped) >= _FEWEST_LETTERS:
        places = skipped
    if not (is_skipped or is_doubted) or np.ptp(places) + 2 * _REACH < _SHORTEST_PART:
        return None
    columns = slice(*(max(0, round(x * len(strip))) for x in (places.min() - _REACH, places.max() + _REACH)))
    if max(ink[:2, columns].mean(), ink[-2:, columns].mean()) > _MOST_RIM:
        return None
    chances = script_chances(strip[:, columns], may_be_latin=not is_skipped)
    likeliest = max(FOREIGN, key=lambda writing: chances[writing.name])
    if (
        not is_skipped and likeliest.name == "Arabic"
    ):  # its letters are always skipped, so this is handwriting
        return None
    return (
        likeliest
        if chances[likeliest.name] > (_SURE_IF_SKIPPED if is_skipped else _SURE_IF_DOUBTED)
        else None
    )


def _skipped_letters(ink: Array, centres: Array) -> Array:
    """Return the middles of the letter-sized blots near which nothing was read, in thicknesses of the line."""
    left, _, width, height, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:].T / len(ink)
    middles = left + width / 2
    is_letter = (_LETTER_HEIGHTS[0] < height) & (height < _LETTER_HEIGHTS[1]) & (width > _NARROWEST_LETTER)
    is_read = (np.abs(middles[:, None] - centres) < np.maximum(_REACH, width[:, None] / 2)).any(axis=1)
    skipped: Array = middles[is_letter & ~is_read]
    if not len(skipped):
        return skipped
    is_ornament = np.ptp(height[is_letter & ~is_read]) < _LEAST_VARIETY
    return skipped[:0] if is_ornament or is_letter.mean() < _LETTER_SHARE else skipped
