"""Find short words that a page draws as outlines among its text, such as a heading in a font that was not embedded.

Logos have the same shapes, and would be taken for headings. Most are in colour or stand in a margin.
"""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.records.items import TextLine

_FEWEST_LETTERS = 3  # with curves; an "l" is a line
_LEVEL_SHARE = 0.6  # of the letters, that stand on the baseline
_MARGIN = 0.12  # of the page's height, at its top and at its foot
_HEIGHT = 32  # pixels, at which a word's colours are judged
# In shades:
_TINT = 40  # between the channels of a grey
_BLACK = 90
_WHITE = 200
# In heights of the word:
_LEVEL = 0.06  # from a letter's foot to the baseline
_WIDEST_LETTER = 2.0
_OVERLAP = 0.25  # of two neighbours
_INDENT = 1.5  # of the text under a heading
_UNDER_A_HEADING = 3.0  # down to that text


def outlined_words(
    clusters: Sequence[Sequence[Box]], lines: Sequence[TextLine], canvas: PdfCanvas
) -> list[Box]:
    words = (union(cluster) for cluster in clusters if _is_a_word(cluster))
    placed = (
        word for word in words if _is_among_text(word, lines, canvas.bounds) or _heads_text(word, lines)
    )
    return [word for word in placed if _is_black_on_white(canvas.draw(_HEIGHT / word.height, word.grow(1)))]


def _is_black_on_white(pixels: Array) -> bool:
    is_grey = np.ptp(pixels, axis=2).max() < _TINT
    return bool(is_grey and pixels.min() < _BLACK and np.percentile(pixels, 75) > _WHITE)


def _is_a_word(letters: Sequence[Box]) -> bool:
    """Whether the shapes stand side by side on a baseline, and differ, unlike a row of buttons."""
    if len(letters) < _FEWEST_LETTERS:
        return False
    word, baseline = union(letters), median(letter.y1 for letter in letters)
    level = [letter for letter in letters if abs(letter.y1 - baseline) < _LEVEL * word.height]
    return (
        len(level) >= _LEVEL_SHARE * len(letters)
        and all(letter.width < _WIDEST_LETTER * word.height for letter in letters)
        and sum(letter.width - _OVERLAP * word.height for letter in level) < word.width
        and len({(round(letter.width, 1), round(letter.height, 1)) for letter in level}) > 1
    )


def _is_among_text(word: Box, lines: Sequence[TextLine], page: Box) -> bool:
    return (
        word.share_in(page.grow(0, -_MARGIN * page.height)) > 0
        and any(line.box.y0 < word.y1 for line in lines)
        and any(line.box.y1 > word.y0 for line in lines)
    )


def _heads_text(word: Box, lines: Sequence[TextLine]) -> bool:
    return any(
        abs(line.box.x0 - word.x0) < _INDENT * word.height
        and 0 < line.box.cy - word.y1 < _UNDER_A_HEADING * word.height
        for line in lines
    )
