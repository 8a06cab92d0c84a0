"""Restore the spaces that a recogniser drops from a narrowed line.

A space is restored where the model gave it some score, and the line's picture also has a gap.
"""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.records.text.joining import is_cjk

_LEAST_SCORE = 0.04  # of a space, summed over the frames between two characters
_NARROWEST_GAP = 0.17  # of the strip's height
_LEAST_OF_USUAL = 0.6  # of the usual gap between the line's words
_MARGIN = 1 / 6  # of the strip's height, where neighbouring lines may reach in
_OPENING = "([{“‘"
_CLOSING = ")]}”’.,;:!?"


def possible_spaces(characters: Sequence[str], frames: Array, space_scores: Array) -> list[int]:
    """Return the indexes of the characters before which a space had some score. `frames` has each one's frame."""
    sums = np.diff(space_scores.cumsum()[frames])
    indexes = (np.flatnonzero(sums >= _LEAST_SCORE) + 1).tolist()
    return [index for index in indexes if _may_part(characters[index - 1], characters[index])]


def _may_part(before: str, after: str) -> bool:
    """Return whether a space may be inserted between two characters.

    It may not between digits: they are all equally wide, so a 1 leaves a gap, and a space would split the
    number.
    """
    if before.isspace() or after.isspace() or is_cjk(before) or is_cjk(after):
        return False
    return not (before in _OPENING or after in _CLOSING or (before + after).isdigit())


def lost_spaces(
    characters: Sequence[str], centres: Sequence[float], possible: Sequence[int], ink: Array
) -> list[int]:
    """Return the `possible` spaces that a gap in the ink confirms. `centres` are shares of the strip's width."""
    height, width = ink.shape
    margin = round(_MARGIN * height)
    is_blank = ~ink[margin:-margin].any(axis=0)
    edges = np.flatnonzero(np.diff(is_blank, prepend=False, append=False)).reshape(-1, 2)
    middles, widths = edges.mean(axis=1) / width, edges[:, 1] - edges[:, 0]

    def take_gap(start: float, stop: float) -> int:
        """The width of the widest gap there, which no other space can then claim."""
        within = np.flatnonzero((start < middles) & (middles < stop))
        if not len(within):
            return 0
        widest = within[widths[within].argmax()]
        taken, widths[widest] = int(widths[widest]), 0
        return taken

    # A centre is only right to within half a letter, so a space's own gap may seem to lie beside it.
    slack = _NARROWEST_GAP * height / width
    inner = range(1, len(characters) - 1)
    read = [
        take_gap(centres[at - 1] - slack, centres[at + 1] + slack) for at in inner if characters[at] == " "
    ]
    least = max(_NARROWEST_GAP * height, _LEAST_OF_USUAL * median(read or [0]))
    return [index for index in possible if take_gap(centres[index - 1], centres[index]) >= least]
