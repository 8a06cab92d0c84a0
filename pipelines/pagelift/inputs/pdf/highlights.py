"""Tell the fills that mark some words, as for code or with a highlighter, from those of a table's cells."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence

from pagelift.geometry.boxes import Box, runs, union
from pagelift.records.items import TextLine

_SEAM = 0.5  # points between fills that make one band
_TALLEST = 1.7  # ems
_PADDING = 0.4  # ems between a highlight's end and its text
_WIDEST_SPACE = 1.0  # ems between marked words, and by which a word's punctuation passes the fill


def without_highlights(fills: Sequence[Box], lines: Sequence[TextLine]) -> list[Box]:
    ordered = sorted(lines, key=lambda line: line.box.cy)
    middles = [line.box.cy for line in ordered]
    by_height: dict[tuple[int, int], list[Box]] = defaultdict(list)
    for fill in fills:
        by_height[round(fill.y0), round(fill.y1)].append(fill)
    kept = []
    for (top, bottom), level in by_height.items():
        beside = ordered[bisect(middles, top) : bisect(middles, bottom)]
        for band in runs(level, lambda fill: (fill.x0, fill.x1), _SEAM):
            if not _fits_words(union(band), beside):
                kept += band
    return kept


def _fits_words(band: Box, lines: Sequence[TextLine]) -> bool:
    em = max((line.size for line in lines if line.box.x_overlap(band) > 0), default=0)
    if band.height > _TALLEST * em:
        return False
    words = [word.box for line in lines for word in line.words if band.holds_centre_of(word.box)]
    if len(runs(words, lambda box: (box.x0, box.x1), _WIDEST_SPACE * em)) != 1:
        return False
    text = union(words)
    return all(
        -_WIDEST_SPACE * em < margin < _PADDING * em for margin in (text.x0 - band.x0, band.x1 - text.x1)
    )
