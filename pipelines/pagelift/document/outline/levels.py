"""One tree of headings for a document, built as its headings come in order.

Bookmarks and tags give a heading's level outright. Any other heading takes the place among the open ones that the
levels network finds likeliest, where their numbers leave that open.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import numpy as np

from pagelift.document.outline.headings import Heading
from pagelift.document.outline.relations import ABOVE, BELOW, BESIDE, Habits, relations_graph
from pagelift.networks.running import predict
from pagelift.records.text.numbering import Numbering

_DEEPEST = 6
_STATED = 10.0  # log odds
_USUAL = 6.0  # log odds
_SAME_SIZE = 1.03  # a ratio
_MOST_UNSEEN_LEVELS = 2
_DOTTED_NUMBER = re.compile(r"\w{1,3}\.\d")  # "5.2 32-Bit Registers" has no `numbering`, since digits follow


class HeadingTree:
    def __init__(
        self, has_title: bool, declared: Sequence[int], unseen_sizes: Sequence[float] | None
    ) -> None:
        """`declared` are the levels that the first pages declare, besides the title's.

        `unseen_sizes` are the document's heading sizes, or None if the pages at hand start at its beginning.
        """
        # Level 1 is the title's. So what the PDF declares moves down by one, if there is room for that.
        self._shift = int(has_title and 1 in declared and max(declared) < _DEEPEST)
        self._top = 1 if 1 in declared and not self._shift else 2
        self._unseen_sizes = unseen_sizes
        self._open: dict[Heading, int] = {}  # with their levels, the outermost first
        self._series: dict[int, Numbering] = {}  # the last number at each open level

    def place_title(self) -> int:
        self._open = {}
        return 1

    def place(self, heading: Heading, habits: Habits, later: Iterable[Heading]) -> int:
        """Add the next heading, and return its level. `later` are the headings in view that follow it."""
        if level := heading.evidence.declared_level:
            level += self._shift
        elif not (level := self._next_in_series(heading) or self._below_parent(heading)):
            level = max(self._level_of(heading, habits), self._least_level(heading, later))
        level = min(level, _DEEPEST)
        self._open = {one: own for one, own in self._open.items() if own < level} | {heading: level}
        self._series = {own: last for own, last in self._series.items() if own <= level}
        if heading.numbering:
            self._series[level] = heading.numbering
        return level

    def _next_in_series(self, heading: Heading) -> int | None:
        """Return the level of the numbered series that a heading continues, whatever lies between."""
        for level, last in sorted(self._series.items(), reverse=True):
            if heading.numbering and heading.numbering.follows(last):
                heading.numbering = heading.numbering._replace(scheme=last.scheme)
                return level
        return None

    def _below_parent(self, heading: Heading) -> int | None:
        """Return the level below the heading's numbered parent (6.5 for 6.5.1), if that is still open."""
        parent = _decimal_number(heading).rpartition(".")[0]
        levels = (level + 1 for one, level in self._open.items() if parent and _decimal_number(one) == parent)
        return max(levels, default=None)

    def _least_level(self, heading: Heading, later: Iterable[Heading]) -> int:
        """Return the shallowest level that a heading may have.

        One with no number, such as "Caution", ends neither 6.5 nor 6.5.1 if 6.5.2 comes next.
        """
        if heading.numbering or _DOTTED_NUMBER.match(heading.text):
            return 1
        coming = next(filter(None, map(_decimal_number, later)), "")
        inside = (
            level + 1
            for one, level in self._open.items()
            if (number := _decimal_number(one)) and coming.startswith(f"{number.rsplit('.', 1)[0]}.")
        )
        return max(inside, default=1)

    def _level_of(self, heading: Heading, habits: Habits) -> int:
        if not self._open:
            return self._first_level(heading)
        odds = predict("levels", relations_graph(list(self._open), heading, habits))
        for row, earlier in zip(odds, self._open, strict=True):
            for relation, weight in (_by_numbers(earlier, heading), _by_style(earlier, heading)):
                row[relation] += weight
        levels, places = list(self._open.values()), np.arange(len(odds))
        # The heading is a sibling of an open one, or is below the first few and above the rest.
        choices = [(level, np.sign(places - at) + BESIDE) for at, level in enumerate(levels)]
        choices += [(level + 1, np.where(places <= at, BELOW, ABOVE)) for at, level in enumerate(levels)]
        choices += [(min(levels[0], self._first_level(heading)), np.full(len(levels), ABOVE))]
        return max(choices, key=lambda choice: odds[places, choice[1]].sum())[0]

    def _first_level(self, heading: Heading) -> int:
        """Return the level of a heading with no open heading before it.

        If the pages start in the middle of a document, room is left for the levels that were opened earlier.
        """
        numbering = heading.numbering
        if self._unseen_sizes is None:
            return self._top
        if numbering:
            return self._top + numbering.depth - 1 + (numbering.is_inner or numbering.scheme == "letter")
        larger = sum(size > heading.size * _SAME_SIZE for size in self._unseen_sizes)
        return self._top + (
            heading.listed_level - 1 if heading.listed_level else min(larger, _MOST_UNSEEN_LEVELS)
        )


def _decimal_number(heading: Heading) -> str:
    numbering = heading.numbering
    return numbering.text.strip().rstrip(".、") if numbering and numbering.scheme == "decimal" else ""


def _by_style(earlier: Heading, heading: Heading) -> tuple[int, float]:
    """Return the usual relation of two styles. The network needs this much evidence to depart from it."""
    if earlier.listed_level and heading.listed_level and earlier.style == heading.style:
        return BESIDE + int(np.sign(earlier.listed_level - heading.listed_level)), _STATED
    if earlier.is_larger_than(heading) or heading.is_larger_than(earlier):
        # Slides shrink their titles to fit, and OCR's sizes are rough.
        is_exact = not heading.scanned and heading.page.page.width < heading.page.page.height
        return BELOW if earlier.size > heading.size else ABOVE, _USUAL * is_exact
    return BESIDE, _USUAL / 2 * (earlier.style == heading.style)


def _by_numbers(earlier: Heading, heading: Heading) -> tuple[int, float]:
    """Return the relation that two headings' numbers state, and its weight in log odds."""
    a, b = earlier.numbering, heading.numbering
    is_set_alike = earlier.style == heading.style
    if b and not a:
        return ABOVE, 2 * _STATED * (b.scheme == "part")
    if not (a and b):  # in filings, one style serves for Items, Notes and the headings within them
        return BELOW, _STATED * bool(is_set_alike and a and a.scheme in ("item", "note"))
    if is_set_alike and (a.scheme, a.depth) == (b.scheme, b.depth):
        return BESIDE, 2 * _STATED
    if a.scheme == b.scheme and a.depth != b.depth:
        return BELOW if a.depth < b.depth else ABOVE, _STATED
    if a.rank is not None and b.rank is not None:
        return BELOW if a.rank < b.rank else ABOVE, _STATED * is_set_alike
    is_outer = a.scheme in ("letter", "small letter") and b.scheme == "roman"
    return ABOVE if is_outer or b.rank is not None else BELOW, _STATED * is_set_alike
