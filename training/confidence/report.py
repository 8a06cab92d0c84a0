"""Tables in Markdown that show how well the confidence finds wrong pages."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from training.confidence.fitting import Prediction

Sets = Mapping[str, Sequence[Prediction]]
_BINS = (0, 0.3, 0.5, 0.7, 0.85, 0.95, 1)
_CUTS = (0.5, 0.6, 0.7, 0.8, 0.9)


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head_line, *lines = ("| " + " | ".join(row) + " |" for row in [head, *rows])
    return "\n".join([head_line, "|---" * len(head) + "|", *lines])


def _shares(pages: Sequence[Prediction], is_listed: Callable[[Prediction], bool]) -> list[tuple[int, int]]:
    """Return how many of the wrong pages are listed and how many there are, and the same for the right ones."""
    groups = ([one for one in pages if one.is_wrong == is_wrong] for is_wrong in (True, False))
    return [(sum(map(is_listed, group)), len(group)) for group in groups]


def _auc(pages: Sequence[Prediction]) -> str:
    """Return how often a wrong page has a lower confidence than a right one."""
    wrong, right = (
        [one.confidence for one in pages if one.is_wrong == is_wrong] for is_wrong in (True, False)
    )
    return f"{fmean((a < b) + (a == b) / 2 for a in wrong for b in right):.2f}" if wrong and right else ""


def listed_table(sets: Sets) -> str:
    rows = [
        [name, *(f"{some} of {count} ({some / max(count, 1):.0%})" for some, count in shares), _auc(pages)]
        for name, pages in sets.items()
        for shares in [_shares(pages, lambda one: one.is_listed)]
    ]
    return _table(["Set", "Wrong pages listed", "Right pages listed", "AUC"], rows)


def calibration_table(sets: Sets) -> str:
    """Each cell has the share of right pages, with their mean confidence and their number."""

    def cell(pages: Sequence[Prediction], low: float, high: float) -> str:
        if not (own := [one for one in pages if low < one.confidence <= high]):
            return ""
        right, mean = fmean(not one.is_wrong for one in own), fmean(one.confidence for one in own)
        return f"{right:.0%} of {len(own)} ({mean:.2f})"

    rows = [
        [f"{low} to {high}", *(cell(one, low, high) for one in sets.values())]
        for low, high in pairwise(_BINS)
    ]
    return _table(["Confidence", *sets], rows)


def curve_table(sets: Sets) -> str:
    """Each cell has the shares of the wrong pages and of the right pages that are below a confidence."""

    def cell(pages: Sequence[Prediction], cut: float) -> str:
        shares = _shares(pages, lambda one: one.confidence < cut)
        return ", ".join(f"{some / max(count, 1):.0%}" for some, count in shares)

    return _table(["Below", *sets], [[str(cut), *(cell(one, cut) for one in sets.values())] for cut in _CUTS])
