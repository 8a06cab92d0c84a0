"""What glyphs tell of a font: whether it is monospaced, and whether its character map lies.

A wrong map leaves the glyphs right, so it shows as a clash between what a character is said to be
and the shape that is drawn: an "a" that hangs below the line, or a "W" no taller than an "x".
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from statistics import median
from typing import Any

from pagelift.core.text import is_cjk

# Within each group, all letters reach equally high and rest on the baseline, in any text face.
_GROUPS = ("acemnorsuvwxz", "ABCDEFGHIKLMNOPRSTUVWXYZbdhkl")
_NARROW, _WIDE = "ilI", "mwnouMWEO"
_MONO_NAME = re.compile(r"courier|mono(?!type)|consol|menlo|typewriter|cmtt|sftt|nimbusmon", re.IGNORECASE)
_TOLERANCE = 0.13  # of the font size
_FEWEST_CHARACTERS = 12
_MEANINGLESS = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")


def monospaced(lines: Iterable[dict[str, Any]]) -> set[str]:
    """Fonts whose name says so, or in which narrow letters advance as far as wide ones."""
    advances: dict[str, dict[str, float]] = defaultdict(dict)
    for span in (span for line in lines for span in line["spans"] if span["size"] > 0):
        own = advances[span["font"]]
        for char, following in pairwise(span["chars"] if len(own) < 8 else ()):
            if char["c"] in _NARROW + _WIDE and not following["synthetic"]:
                own[char["c"]] = (following["origin"][0] - char["origin"][0]) / span["size"]
    return {
        font
        for font, own in advances.items()
        if _MONO_NAME.search(font)
        or (
            own.keys() & _NARROW and own.keys() & _WIDE and min(own.values()) > 0.95 * max(own.values()) > 0.3
        )
    }


class FontCheck:
    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._shapes: dict[str, dict[str, tuple[float, float, float]]] = defaultdict(dict)

    def add(self, line: dict[str, Any], rotation: int) -> None:
        level = rotation == 0 and abs(line["dir"][1]) < 0.01 and not line["wmode"]
        for span in line["spans"]:
            self._counts[span["font"]].update([char["c"] for char in span["chars"]])
            shapes, size = self._shapes[span["font"]], span["size"]
            for char in span["chars"] if level and size > 0 else ():
                if char["c"] not in shapes:
                    (x0, y0, x1, y1), baseline = char["bbox"], char["origin"][1]
                    shapes[char["c"]] = (baseline - y0) / size, (y1 - baseline) / size, (x1 - x0) / size

    def wrong(self) -> set[str]:
        return {font for font, counts in self._counts.items() if _is_wrong(counts, self._shapes[font])}


def _is_wrong(counts: Counter[str], shapes: dict[str, tuple[float, float, float]]) -> bool:
    counts = Counter({char: count for char, count in counts.items() if char != " "})
    total = counts.total()
    meaningless = sum(count for char, count in counts.items() if _MEANINGLESS.match(char))
    # Bullets and mathematical signs are often unmapped too, but come singly, in few shapes.
    if meaningless > 0.5 * total and total >= 60 and (len(counts) >= 12 or "\ufffd" in counts):
        return True
    ideographs = [
        shape for char, shape in shapes.items() if char >= "\u3400" and char.isalpha() and is_cjk(char)
    ]
    if (
        len(ideographs) >= _FEWEST_CHARACTERS
        and median(max(w, up + down) for up, down, w in ideographs) < 0.7
    ):
        return True
    checked = misfits = 0
    for group in _GROUPS:
        letters = [shapes[char] for char in group if char in shapes]
        if len(letters) >= 3:
            top = median(up for up, _, _ in letters)
            checked += len(letters)
            misfits += sum(abs(up - top) > _TOLERANCE or down > _TOLERANCE for up, down, _ in letters)
    return checked >= 8 and misfits >= 3 and misfits > 0.3 * checked
