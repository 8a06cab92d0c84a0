"""Find the rows of print that no detected line covers, and run OCR on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import grey, median_shade
from pagelift.inference.context import Context
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.pixels.bands import bands_outside
from pagelift.ocr.rec import Reading

_LEGIBLE = 0.75  # a score; the detector saw no text here, so a weaker reading is not believed
_BLUR = 0.12  # of a line's thickness: the radius that sharpening undoes
_SHARPENING = 3.0  # times the detail that is added
_DARK_PAPER = 110  # a shade


def with_missed_print(
    image: Array, lines: Sequence[OcrLine], context: Context
) -> tuple[list[OcrLine], list[Array]]:
    """Return the lines with those that the detector missed, and the quads of the legible new ones.

    A row that can't be read is added with no text, and so counts as unread.
    """
    with context.timed("render"):
        bands = bands_outside(image, [line.quad for line in lines if line.reading.score >= _LEGIBLE])
    if not bands:
        return list(lines), []
    ocr = Ocr.load(context)
    with context.using("rec"):
        readings = zip(ocr.read(image, bands), ocr.read(_sharpened(image, bands), bands), strict=True)
    best = [max(pair, key=lambda line: line.reading.score) for pair in readings]
    legible = [line for line in best if line.reading.score >= _LEGIBLE]
    illegible = [row for row in best if row.reading.score < _LEGIBLE and not _is_covered(row, lines)]
    unread = [replace(row, reading=Reading([], [], [])) for row in illegible]
    kept = [line for line in lines if not any(_lies_in(line, row) for row in legible)]
    return [*kept, *legible, *unread], [line.quad for line in legible]


def _sharpened(image: Array, bands: Sequence[Array]) -> Array:
    """Return a sharpened grey image with dark text on a light ground, which the recogniser reads best."""
    shades = grey(image)
    shades = 255 - shades if median_shade(shades) < _DARK_PAPER else shades
    thickness = float(np.median([np.hypot(*(band[3] - band[0])) for band in bands]))
    blurred = cv2.GaussianBlur(shades, (0, 0), _BLUR * thickness)
    return np.asarray(cv2.addWeighted(shades, 1 + _SHARPENING, blurred, -_SHARPENING, 0))


def _is_covered(row: OcrLine, lines: Sequence[OcrLine]) -> bool:
    return 2 * sum(line.length for line in lines if _lies_in(line, row)) > row.length


def _lies_in(line: OcrLine, row: OcrLine) -> bool:
    centre = line.quad.mean(axis=0).tolist()
    return bool(cv2.pointPolygonTest(row.quad.astype(np.float32), centre, measureDist=False) >= 0)
