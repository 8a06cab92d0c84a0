"""Detect the false words that a recogniser makes of signatures, logos and blots on a page of clear print."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

from pagelift.ocr.rec import Reading

_FEWEST_CLEAR = 8  # lines, for a page to show what its print is like
_CLEAR = 0.95  # a line's score
_MUCH_TALLER = 1.6  # than those lines
_SURE_IF_TALL = 0.8  # a score; large print is the easiest of all to read
_BLOT_LENGTH = 2  # characters
_SURE_IF_SHORT = 0.5  # a score


def scribbles(readings: Sequence[Reading], heights: Sequence[float]) -> set[int]:
    """Return the indexes of the lines that are not print: tall or very short ones with a low score."""
    clear = [height for reading, height in zip(readings, heights, strict=True) if reading.score >= _CLEAR]
    if len(clear) < max(_FEWEST_CLEAR, len(readings) / 2):
        return set()
    tall = _MUCH_TALLER * median(clear)
    return {index for index, reading in enumerate(readings) if _is_scribble(reading, heights[index] > tall)}


def _is_scribble(reading: Reading, is_tall: bool) -> bool:
    text = reading.text.strip()
    if any(map(str.isdigit, text)):  # a number that is written by hand is worth even a doubtful reading
        return False
    if is_tall:
        return reading.score < _SURE_IF_TALL
    return len(text) <= _BLOT_LENGTH and text.isalpha() and reading.score < _SURE_IF_SHORT
