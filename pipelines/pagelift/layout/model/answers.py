"""What the page model answers, and the regions that follow from that."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import union
from pagelift.layout.model.fields import part_field
from pagelift.layout.model.graph import ABOVE, BELOW, RIGHT
from pagelift.records.items import Region, TextLine
from pagelift.records.page import BlockType

# Each role, with the type of block that it makes.
ROLES: dict[str, BlockType] = {
    "paragraph": "paragraph",
    "lines": "paragraph",  # whose lines end on purpose, as in an address
    "entry": "paragraph",  # in a table of contents
    "heading": "heading",
    "title": "heading",
    "list_item": "list_item",
    "table": "table",
    "figure": "figure",
    "caption": "caption",
    "formula": "formula",
    "code": "code",
    "footnote": "footnote",
    "header": "header",
    "footer": "footer",
    # These four stand out as headings do:
    "byline": "paragraph",  # a document's authors, date or version
    "signature": "paragraph",
    "logo": "figure",
    "credit": "caption",  # a figure's or a table's source
    # A label and its value make one block.
    "label": "paragraph",
    "value": "paragraph",
}
LINKS = (RIGHT, ABOVE, BELOW)
_LABEL, _VALUE = map(list(ROLES).index, ("label", "value"))
_KINDS = np.array(list(ROLES.values()))
# Lines of two of these families are never in one block.
_APART = ("table", "figure", "heading", "code")
_FAMILIES = np.array([*(kind == _KINDS for kind in _APART), ~np.isin(_KINDS, _APART)], float)
_MOST_SURE = 7.0  # log odds that one answer can have, so that other evidence can outweigh it

Pair = tuple[int, int]


@dataclass
class Answers:
    """Log odds, with a row for each line."""

    roles: Array
    links: Array  # that each of `others` is in the line's block
    others: Array  # indexes of lines; -1 where there is none

    @classmethod
    def of(cls, odds: Array, neighbours: Array) -> Answers:
        roles, links = np.hsplit(odds, [len(ROLES)])
        roles = np.maximum(roles - roles.max(axis=1, keepdims=True), -_MOST_SURE)
        return cls(roles, links.clip(-_MOST_SURE, _MOST_SURE), neighbours[:, LINKS])

    def favour(self, lines: Sequence[int], kinds: Sequence[BlockType], odds: float) -> None:
        self.roles[list(lines)] += odds * np.isin(_KINDS, kinds)


def regions_of(lines: Sequence[TextLine], answers: Answers) -> list[Region]:
    chances = np.exp(answers.roles)
    chances /= chances.sum(axis=1, keepdims=True)
    links = _links(answers, chances @ _FAMILIES.T)
    groups = _grouped(len(lines), links)
    weights = np.sqrt([len(line.text) for line in lines])
    regions = []
    for group, certainty in zip(groups, _certainties(groups, links), strict=True):
        votes = weights[group] @ chances[group] / weights[group].sum()
        by_role = dict(zip(ROLES, votes.tolist(), strict=True))
        by_kind = dict.fromkeys(ROLES.values(), 0.0)
        for role, kind in ROLES.items():
            by_kind[kind] += by_role[role]
        kind, members = max(by_kind, key=by_kind.__getitem__), [lines[index] for index in group]
        region = Region(kind, union(line.box for line in members), by_kind[kind], lines=members)
        by_role["label"] += by_role.pop("value")  # a field has both
        region.role = max((role for role in by_role if ROLES[role] == kind), key=by_role.__getitem__)
        region.title, region.listed = region.role == "title", region.role == "entry"
        region.keeps_lines = region.role in ("lines", "byline", "signature")
        if region.role == "label":
            part_field(region, (chances[group, _VALUE] > chances[group, _LABEL]).tolist())
        region.chances, region.extent_score = by_kind, certainty
        regions.append(region)
    return regions


def _links(answers: Answers, families: Array) -> dict[Pair, float]:
    """The log odds that two neighbours are in one block. Where both were asked, it is the mean of their answers."""
    same_family = np.log((families[:, None, :] * families[answers.others]).sum(axis=2))
    found: dict[Pair, list[float]] = {}
    for line, (others, odds) in enumerate(
        zip(answers.others.tolist(), (answers.links + same_family).tolist(), strict=True)
    ):
        for other, answer in zip(others, odds, strict=True):
            if other not in (-1, line):  # a tiny line may count as its own neighbour
                found.setdefault((min(line, other), max(line, other)), []).append(answer)
    return {pair: sum(odds) / len(odds) for pair, odds in found.items()}


def _grouped(count: int, links: dict[Pair, float]) -> list[list[int]]:
    """Join the two groups whose links speak most for it, for as long as any do on balance.

    So one wrong link does not tie two tables together. This is greedy additive edge contraction.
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


def _certainties(groups: Sequence[list[int]], links: dict[Pair, float]) -> list[float]:
    """For each group, the chance that none of its lines belongs elsewhere, and no neighbour belongs to it."""
    group_of = {line: number for number, group in enumerate(groups) for line in group}
    holding: dict[int, float] = {}  # for each line, the odds that keep it in its group
    parting: dict[Pair, float] = {}  # for two groups, the odds that keep them apart
    for pair, odds in links.items():
        first, second = sorted(group_of[line] for line in pair)
        if first != second:
            parting[first, second] = parting.get((first, second), 0) - odds
        else:
            for line in pair:
                holding[line] = holding.get(line, 0) + odds
    weakest = np.full(len(groups), _MOST_SURE)
    for line, odds in holding.items():
        weakest[group_of[line]] = min(weakest[group_of[line]], odds)
    for pair, odds in parting.items():
        for group in pair:
            weakest[group] = min(weakest[group], odds)
    return [float(chance) for chance in 1 / (1 + np.exp(-weakest))]
