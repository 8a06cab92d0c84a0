"""Group lines and pictures by the odds that two neighbours are in one block."""

from __future__ import annotations

import heapq
from collections.abc import Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.layout.model.answers import KINDS, MOST_SURE, Answers

# Lines of two of these families are never in one block.
_APART = ("table", "figure", "heading", "code")
_FAMILIES = np.array([*(kind == KINDS for kind in _APART), ~np.isin(KINDS, _APART)], float)

Pair = tuple[int, int]


def link_odds(answers: Answers, chances: Array, left_out: set[int]) -> dict[Pair, float]:
    """Return the log odds that two neighbours are in one block, averaged if both directions were scored."""
    families = chances @ _FAMILIES.T
    same_family = np.log((families[:, None, :] * families[answers.others]).sum(axis=2))
    count = len(chances)
    lines, others = np.arange(count)[:, None], answers.others
    is_kept = np.ones(count + 1, bool)
    is_kept[[*left_out, -1]] = False
    # A tiny line may count as its own neighbour.
    is_asked = (others != lines) & is_kept[others] & is_kept[lines]
    keys = np.minimum(lines, others) * count + np.maximum(lines, others)
    pairs, numbers = np.unique(keys[is_asked], return_inverse=True)
    odds = np.bincount(numbers, (answers.links + same_family)[is_asked]) / np.bincount(numbers)
    return {divmod(pair, count): mean for pair, mean in zip(pairs.tolist(), odds.tolist(), strict=True)}


def grouped(count: int, links: dict[Pair, float]) -> list[list[int]]:
    """Merge lines into groups greedily, while the summed link scores between two groups are positive.

    This is greedy additive edge contraction. Summing keeps one wrong link from joining two tables.
    """
    groups = {line: [line] for line in range(count)}
    between: list[dict[int, float]] = [{} for _ in range(count)]
    for (first, second), odds in links.items():
        between[first][second] = between[second][first] = odds
    queue = sorted((-odds, *pair) for pair, odds in links.items() if odds > 0)
    while queue:
        odds, kept, gone = heapq.heappop(queue)
        if between[kept].get(gone) != -odds:  # one of the two has changed since
            continue
        if len(between[kept]) < len(between[gone]):
            kept, gone = gone, kept
        groups[kept] += groups.pop(gone)
        for other, more in between[gone].items():
            del between[other][gone]
            if other != kept:
                total = between[kept][other] = between[other][kept] = between[kept].get(other, 0) + more
                if total > 0:
                    heapq.heappush(queue, (-total, kept, other))
        between[gone] = {}
    return sorted(map(sorted, groups.values()))


def certainties(groups: Sequence[list[int]], links: dict[Pair, float]) -> list[float]:
    """Return for each group the probability that it has exactly the right lines, judged by its weakest link."""
    group_of = {line: number for number, group in enumerate(groups) for line in group}
    holding: dict[int, float] = {}  # for each line, the odds that keep it in its group
    parting: dict[Pair, float] = {}  # for two groups, the odds that keep them apart
    for pair, odds in links.items():
        first, second = group_of[pair[0]], group_of[pair[1]]
        if first != second:
            key = (first, second) if first < second else (second, first)
            parting[key] = parting.get(key, 0) - odds
        else:
            for line in pair:
                holding[line] = holding.get(line, 0) + odds
    weakest = [MOST_SURE] * len(groups)
    for line, odds in holding.items():
        weakest[group_of[line]] = min(weakest[group_of[line]], odds)
    for pair, odds in parting.items():
        for group in pair:
            weakest[group] = min(weakest[group], odds)
    return list((1 / (1 + np.exp(np.negative(weakest)))).tolist())
