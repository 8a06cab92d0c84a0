"""Measure each block once, for the decisions that are made across pages."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

import cv2

from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import grey, window
from pagelift.records.extracted import MARGIN, Evidence, MarginLine, Thumbnail
from pagelift.records.items import LEGIBLE_LABEL, Candidate
from pagelift.records.text.numbering import comparable
from pagelift.records.upright import UprightPage

_MOST_MARGIN_LINES = 12
_THUMBNAIL = 12  # pixels along each side


def measure(candidates: Sequence[Candidate], upright: UprightPage) -> list[Evidence]:
    """Return each block's Evidence. On a sheet of several pages, positions are relative to the block's own page."""
    measured = {}
    for leaf, (bounds, own) in enumerate(upright.by_leaf(candidates)):
        lowest = max((candidate.box.cy for candidate in own if candidate.kind != "footer"), default=0)
        for candidate in own:
            measured[candidate] = _evidence(candidate, leaf, bounds, is_last=candidate.box.cy == lowest)
            if candidate.kind == "figure":
                measured[candidate].picture = _thumbnail(candidate, upright)
    return [measured[candidate] for candidate in candidates]


def _thumbnail(figure: Candidate, upright: UprightPage) -> Thumbnail | None:
    box, preview = figure.box, upright.preview
    pixels, (height, width) = preview[window(box)], preview.shape[:2]
    if not pixels.size:
        return None
    shades = cv2.resize(grey(pixels), (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA)
    x0, y0, x1, y1 = (round(side / length, 3) for side, length in zip(box, (width, height) * 2, strict=True))
    # Stretched, since a sparse drawing would be nearly white all over.
    digits = cv2.normalize(shades, shades, 0, 15, cv2.NORM_MINMAX).ravel()
    letters = comparable("".join(line.text for line in figure.lines if line.score >= LEGIBLE_LABEL))
    checksum = zlib.crc32(pixels.copy().data) if upright.from_text_layer else None
    return Thumbnail((x0, y0, x1, y1), digits.tobytes().hex()[1::2], letters, checksum)


def _evidence(candidate: Candidate, leaf: int, page: Box, is_last: bool) -> Evidence:
    def height_of(y: float) -> float:
        return round((y - page.y0) / page.height, 4)

    box, lines = candidate.box, candidate.lines
    top, bottom = height_of(box.y0), height_of(box.y1)
    evidence = Evidence(
        left=round(box.x0 - page.x0, 1),
        leaf=leaf,
        top=top,
        bottom=bottom,
        listed=candidate.listed,
        reason=candidate.reason,
    )
    if candidate.chances:
        evidence.label, evidence.labelled_title = candidate.kind, candidate.role == "title"
        evidence.heading_chance = round(candidate.chances["heading"], 3)
        evidence.declared_level, evidence.declared_by = candidate.declared_level, candidate.declared_by
    if not lines:
        return evidence
    main = max(lines, key=lambda line: len(line.text))
    evidence.size, evidence.bold, evidence.face = round(candidate.size, 2), main.bold, main.face
    evidence.italic = all(word.style.italic for word in main.words if word.text.isalpha())
    evidence.italic = evidence.italic and any(word.style.italic for word in main.words)
    near_edge = bottom < MARGIN or top > 1 - MARGIN or is_last or candidate.kind in ("header", "footer")
    if near_edge and len(lines) <= _MOST_MARGIN_LINES and candidate.kind != "table":
        evidence.margin_lines = [MarginLine(line.text, height_of(line.box.cy)) for line in lines]
    return evidence
