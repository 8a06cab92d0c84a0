"""Where each word that OCR read stands on the page, for a searchable PDF."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from pagelift.records.extracted import OcrWord
from pagelift.records.items import ASCENT, DESCENT, Candidate, TextLine
from pagelift.records.text.joining import is_right_to_left
from pagelift.records.text.rows import lines_as_read
from pagelift.records.upright import UprightPage

_SPACE = 0.25  # ems
_BELOW_THE_MIDDLE = (ASCENT - DESCENT) / 2  # ems from the middle of a word's box to its baseline


def ocr_words(blocks: Sequence[Candidate], upright: UprightPage) -> list[OcrWord]:
    """Return the OCR words with their baselines on the original page, including its skew or its bends."""
    lines = (line for block in blocks for line in lines_as_read(block))
    return [word for line in lines if line.origin != "pdf" for word in _words_of(line, upright)]


def _words_of(line: TextLine, upright: UprightPage) -> Iterator[OcrWord]:
    angle = math.radians(line.rotation)
    along = np.array([math.cos(angle), math.sin(angle)])
    down = np.array([-along[1], along[0]]) * line.size
    centre = np.array([line.box.cx, line.box.cy])
    size = round(math.dist(*upright.points_on_page(np.array([centre, centre + down]))), 1)
    spaces = [*(word.spaced for word in line.words[1:]), True]
    for word, is_spaced, length in zip(line.words, spaces, _lengths(line), strict=True):
        middle = np.array([word.box.cx, word.box.cy]) + _BELOW_THE_MIDDLE * down
        start = middle - along * word.box.rotated_back(line.rotation).width / 2
        ends = upright.points_on_page(np.array([start, start + along * length]))
        x0, y0, x1, y1 = ends.round(1).ravel().tolist()
        text = _as_drawn(word.plain)
        yield OcrWord(f"{text} " if is_spaced else text, x0, y0, x1, y1, size)


def _lengths(line: TextLine) -> list[float]:
    """Return each word's length, shortened where needed to leave a space. Poppler joins words that stand closer."""
    boxes = [word.box.rotated_back(line.rotation) for word in line.words]
    lengths = [box.width for box in boxes]
    for index, (box, following) in enumerate(pairwise(boxes)):
        if line.words[index + 1].spaced:
            room = following.x0 - box.x0 - _SPACE * line.size
            lengths[index] = max(box.width / 2, min(box.width, room))
    return lengths


def _as_drawn(text: str) -> str:
    """Convert right-to-left text to visual order, in which a PDF stores it. Readers convert it back."""
    if not is_right_to_left(text):
        return text
    from bidi import get_display

    return str(get_display(text, base_dir="R"))
