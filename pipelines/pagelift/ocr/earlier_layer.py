"""Use a scan's existing OCR layer where it is better than our own OCR."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import grey, window
from pagelift.inputs.pdf.text.lines import tidy_lines
from pagelift.ocr.lines import OcrLine
from pagelift.records.items import Style, TextLine, Word
from pagelift.records.state import EarlierOcr
from pagelift.records.upright import UprightPage

_FEWEST_LETTERS = 10  # in the layer
_LEAST_LETTERS = 0.5  # as a share of its characters; with fewer, it is noise or a table of numbers
_FAR_FEWER = 0.5  # our letters against the layer's
_FOREIGN_SHARE = 0.02  # of the layer's letters, which our recogniser does not have
_SURE_LINE = 0.9  # a score
_NEARLY_ALL = 0.9  # our sure letters against the layer's
_AGREEING_SHARE = 0.3  # of the layer's words, which we read too
_LEAST_CONTRAST = 24  # shades within a word's box, for there to be print


def is_better(layer: EarlierOcr, ours: Sequence[OcrLine], alphabet: Collection[str]) -> bool:
    words = [word.text for line in layer.lines for word in line.words]
    letters = [character for word in words for character in word if character.isalpha()]
    if len(letters) < max(
        _FEWEST_LETTERS, _LEAST_LETTERS * sum(len(word) for word in words if not word[0].isdigit())
    ):
        return False
    if _letter_count(ours) < _FAR_FEWER * len(letters):
        return True
    known = set(alphabet)
    if sum(letter not in known for letter in letters) < _FOREIGN_SHARE * len(letters):
        return False
    # A layer in a wrong encoding has foreign letters too. Then our OCR has high scores, and quite different
    # words.
    sure = [line for line in ours if line.reading.score >= _SURE_LINE]
    our_words = {word for line in ours for word in line.reading.text.split()}
    agrees = sum(word in our_words for word in words if word.isalpha()) >= _AGREEING_SHARE * len(words)
    return agrees or _letter_count(sure) < _NEARLY_ALL * min(len(letters), _letter_count(ours))


def _letter_count(lines: Sequence[OcrLine]) -> int:
    return sum(character.isalpha() for line in lines for character in line.reading.text)


def take_over(layer: EarlierOcr, upright: UprightPage) -> None:
    """Replace our lines with the layer's. Words that don't lie on print are dropped as hidden text."""
    printed = [*(line.box for line in upright.lines), *upright.unread]
    to_upright = np.linalg.inv(upright.to_page) @ layer.to_page
    taken = [
        line
        for line in _moved(tidy_lines(layer.lines), to_upright, grey(upright.preview))
        if any(_share_a_row(line.box, box) for box in printed)
    ]

    def is_replaced(box: Box) -> bool:
        return any(_share_a_row(line.box, box) for line in taken)

    upright.lines = taken + [line for line in upright.lines if not is_replaced(line.box)]
    upright.unread = [box for box in upright.unread if not is_replaced(box)]
    if taken:
        upright.warnings.append(
            "our OCR reads this scan poorly, so its own text layer is given; --lang may help"
        )


def _share_a_row(first: Box, second: Box) -> bool:
    return first.x_overlap(second) > 0 and first.y_overlap(second) > min(first.height, second.height) / 2


def _moved(lines: Sequence[TextLine], matrix: Array, shades: Array) -> Iterator[TextLine]:
    scale = math.hypot(*matrix[:2, 0])
    for line in lines:
        moved = (Word(w.text, _moved_box(w.box, matrix, scale), w.spaced, Style()) for w in line.words)
        if words := [word for word in moved if _has_print(word.box, shades)]:
            yield TextLine(words, union(word.box for word in words), line.size * scale, "ocr")


def _moved_box(box: Box, matrix: Array, scale: float) -> Box:
    """Move and scale a box without rotating it, since the page is turned by no more than its skew."""
    x, y, _ = (matrix @ (box.cx, box.cy, 1)).tolist()
    return Box(x, y, x, y).grow(box.width * scale / 2, box.height * scale / 2)


def _has_print(box: Box, shades: Array) -> bool:
    """Return whether a word's box shows ink.

    Only its middle is checked, since a bar that hides the word may not fill the box.
    """
    margin = box.height / 4
    middle = shades[window(box.grow(-min(margin, box.width / 4), -margin))]
    return bool(middle.size and np.ptp(middle) >= _LEAST_CONTRAST)
