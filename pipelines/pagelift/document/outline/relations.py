"""Compare a new heading with each open one. The network says whether it is below that one, beside it or above it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log, log1p

import numpy as np

from pagelift.document.outline.headings import Heading
from pagelift.networks.running import Graph
from pagelift.networks.wording import hashed_words
from pagelift.records.text.numbering import Numbering

BELOW, BESIDE, ABOVE = range(3)  # the network's answers
_SCHEMES = ("decimal", "roman", "letter", "part", "chapter")
_INDENT_GAIN = 0.1  # for each point


class Habits:
    """Statistics of how the nearby pages use each heading style and numbering."""

    def __init__(self, window: Sequence[Heading]) -> None:
        self._counts = Counter(key for heading in window for key in _keys(heading))
        self._opens, self._firsts = Counter[tuple[object, object]](), dict[object, int]()
        for place, heading in enumerate(window):
            for key in _keys(heading):
                self._firsts.setdefault(key, place)
        for first, second in pairwise(window):
            if _follows_directly(first, second):
                self._opens.update(zip(_keys(first), _keys(second), strict=True))

    def compare(self, earlier: Heading, heading: Heading) -> list[float]:
        features: list[float] = []
        for a, b in zip(_keys(earlier), _keys(heading), strict=True):
            order = np.sign(self._firsts.get(b, 0) - self._firsts.get(a, 0))
            counts = self._counts[a], self._counts[b], self._opens[a, b], self._opens[b, a]
            features += [a == b, order, *(log1p(count) / 2 for count in counts)]
        return features


def _keys(heading: Heading) -> tuple[object, object]:
    numbering = heading.numbering
    return heading.style, (heading.style, numbering and (numbering.scheme, numbering.depth))


def _follows_directly(earlier: Heading, heading: Heading) -> bool:
    return earlier.page is heading.page and heading.index == earlier.index + 1


def relations_graph(open_headings: Sequence[Heading], heading: Heading, habits: Habits) -> Graph:
    """Make a node for each open heading, the outermost first."""
    own, count = _traits(heading), len(open_headings)
    rows = [
        [
            *own,
            *_traits(earlier),
            *_compare_type(earlier, heading),
            *_compare_numbers(earlier.numbering, heading.numbering),
            *habits.compare(earlier, heading),
            place == 0,
            place == count - 1,
        ]
        for place, earlier in enumerate(open_headings)
    ]
    places = np.arange(count)
    neighbours = np.column_stack([places - 1, np.where(places + 1 < count, places + 1, -1)])
    words = np.array(
        [[*hashed_words(earlier.text)[:1], *hashed_words(heading.text)] for earlier in open_headings]
    )
    return Graph(np.array(rows, np.float32), neighbours, np.zeros((count, 1), int), words)


def _traits(heading: Heading) -> list[float]:
    evidence, numbering = heading.evidence, heading.numbering
    return [
        np.arcsinh(4 * log(heading.size / heading.page.body_size)),
        evidence.bold and not heading.scanned,
        evidence.italic,
        heading.capitals,
        heading.is_centred,
        heading.scanned,
        heading.page.number == 1,
        heading.page.page.width > heading.page.page.height,
        all(block.type in ("header", "figure") for block in heading.page.page.blocks[: heading.index]),
        log1p(len(heading.text)) / 3,
        heading.text.endswith((":", ".")),
        bool(numbering),
        *(bool(numbering and numbering.scheme == scheme) for scheme in _SCHEMES),
        bool(numbering and numbering.rank is not None),
        bool(numbering and numbering.is_inner),
        log(numbering.depth) if numbering else 0,
        bool(numbering and numbering.values[-1] == 1),
    ]


def _compare_type(earlier: Heading, heading: Heading) -> list[float]:
    a, b = earlier.evidence, heading.evidence
    (font, _, ink), (other_font, _, other_ink) = a.face.rpartition(" "), b.face.rpartition(" ")
    listed = (
        (heading.listed_level - earlier.listed_level)
        if heading.listed_level and earlier.listed_level
        else None
    )
    return [
        np.arcsinh(8 * log(heading.size / earlier.size)),
        earlier.is_larger_than(heading),
        heading.is_larger_than(earlier),
        font != other_font,
        ink != other_ink,
        a.bold != b.bold and not heading.scanned,
        a.italic != b.italic,
        np.arcsinh(_INDENT_GAIN * (b.left - a.left)) / 2,
        abs(b.left - a.left) < 2,
        listed == 0,
        np.sign(listed or 0),
        earlier.is_listed - heading.is_listed,
        log1p(heading.page.number - earlier.page.number) / 2,
        _follows_directly(earlier, heading),
        earlier.wording == heading.wording,
    ]


def _compare_numbers(a: Numbering | None, b: Numbering | None) -> list[float]:
    if not (a and b):
        return [0] * 7
    is_one_scheme = a.scheme == b.scheme
    return [
        1,
        is_one_scheme and a.depth == b.depth,
        np.sign(b.depth - a.depth) * is_one_scheme,
        b.follows(a),
        is_one_scheme and a.depth == b.depth and b.values <= a.values,
        b.values[:-1] == a.values,
        0 if a.rank is None or b.rank is None else np.sign(b.rank - a.rank),
    ]
