"""Remove print that shows through from the back of the sheet. It is faint, and reads better in a mirror."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import union
from pagelift.geometry.imaging import grey, strip_along, window
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.quads import bounds_of

_MIRRORS = ([1, 0, 3, 2], [3, 2, 1, 0])  # orders of a line's corners, for a sheet turned over either edge
_FAINT = 0.6  # of the contrast of the page's darkest line
_ALWAYS_FAINT = 60  # shades of contrast, since the front may be blank
_PROBE_LINES = 4
_LEGIBLE = 0.8  # a score
_GAIN = 0.08  # in score, for a line to read better one way than the other
_FEWEST_CHARACTERS = 12  # that read better in a mirror, among the probed lines
_PEAK = 99  # a percentile of a line's ink
_BOLDEST = 1.7  # times the usual peak; a line with a higher one touches the front's print
_SLACK = 1.25  # times that peak, up to which ink is removed
_HALO = 0.15  # thicknesses of a line across what stays around darker ink, such as a letter's faint parts
_REACH = 4  # thicknesses of a line around the mirrored print, for its rules and undetected words


def without_show_through(image: Array, lines: Sequence[OcrLine], ocr: Ocr) -> Array | None:
    """Return the picture without the back's print, or None if none shows."""
    limit = max(_ALWAYS_FAINT, _FAINT * max((line.metrics.contrast for line in lines), default=0))
    faint = [line for line in lines if line.metrics.contrast < limit]
    doubtful = (line for line in faint if line.reading.score < 1 - _GAIN and not line.rotation)
    probes = sorted(doubtful, key=lambda line: -line.length)[:_PROBE_LINES]
    if sum(line.length / line.thickness for line in probes) < _FEWEST_CHARACTERS / 2:
        return None
    for mirror in _MIRRORS:
        mirrored = ocr.read_level(image, [line.quad[mirror] for line in probes])
        better = (other for line, other in zip(probes, mirrored, strict=True) if _is_better(other, line))
        if sum(len(line.reading.text) for line in better) >= _FEWEST_CHARACTERS:
            front, back = _by_side(faint, ocr.read_level(image, [line.quad[mirror] for line in faint]))
            return _erased(image, front, back) if back else None
    return None


def _is_better(line: OcrLine, other: OcrLine) -> bool:
    return line.reading.score > max(_LEGIBLE, other.reading.score + _GAIN)


def _by_side(lines: Sequence[OcrLine], mirrored: Sequence[OcrLine]) -> tuple[list[OcrLine], list[OcrLine]]:
    """Return the faint lines of the front, and those of the back.

    A line that reads alike both ways, as "101" does, goes with the nearest line that does not.
    """
    pairs = list(zip(lines, mirrored, strict=True))
    front = [line for line, other in pairs if _is_better(line, other)]
    back = [line for line, other in pairs if _is_better(other, line)]
    if not back:
        return front, back
    centres = np.array([line.quad.mean(axis=0) for line in (*front, *back)])
    distances = (np.hypot(*(centres - line.quad.mean(axis=0)).T) for line in lines)
    return [line for line, apart in zip(lines, distances, strict=True) if apart.argmin() < len(front)], back


def _erased(image: Array, front: Sequence[OcrLine], back: Sequence[OcrLine]) -> Array:
    """Fill in with paper the strokes around the `back` lines that are no darker than theirs."""
    thickness = float(np.median([line.thickness for line in back]))
    paper = cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((round(thickness / 2) | 1,) * 2, np.uint8))
    ink = cv2.subtract(grey(paper), grey(image))
    peaks = np.array([np.percentile(strip_along(ink, line.quad, round(thickness)), _PEAK) for line in back])
    peak = peaks[peaks <= _BOLDEST * np.median(peaks)].max()
    kept = cv2.dilate(
        (ink > _SLACK * peak).view(np.uint8), np.ones((round(_HALO * thickness) | 1,) * 2, np.uint8)
    )
    for line in front:
        cv2.fillConvexPoly(kept, line.quad.round().astype(np.int32), 1)
    area = window(union(bounds_of(line.quad) for line in back).grow(_REACH * thickness))
    cleaned, is_erased = image.copy(), kept[area] == 0
    cleaned[area][is_erased] = paper[area][is_erased]
    return cleaned
