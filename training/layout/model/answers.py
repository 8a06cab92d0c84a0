"""What the page model answers, and the regions that follow from that."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import components, union
from pagelift.records.items import Region, TextLine
from pagelift.records.page import BlockType
from pagelift.tables.extent.page_graph import ABOVE, BELOW, RIGHT

# A line's answers are the log odds of each role, and then that each of these neighbours is in its block.
ROLES: dict[str, BlockType] = {
    "paragraph": "paragraph",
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
}
LINKS = (RIGHT, ABOVE, BELOW)


def regions_of(lines: Sequence[TextLine], neighbours: Array, odds: Array) -> list[Region]:
    role_odds, link_odds = np.hsplit(odds, [len(ROLES)])
    chances = np.exp(role_odds - role_odds.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    weights = np.sqrt([len(line.text) for line in lines])
    regions = []
    for group in components(range(len(lines)), _links(neighbours, link_odds)):
        votes = dict(
            zip(ROLES, (weights[group] @ chances[group] / weights[group].sum()).tolist(), strict=True)
        )
        is_title = votes["title"] > votes["heading"]
        votes["heading"] += votes.pop("title")
        role = max(votes, key=votes.__getitem__)
        members = [lines[index] for index in group]
        box = union(line.box for line in members)
        regions.append(
            Region(ROLES[role], box, votes[role], title=is_title and role == "heading", lines=members)
        )
    return regions


def _links(neighbours: Array, odds: Array) -> list[tuple[int, int]]:
    """Where two lines are each other's neighbours, their two answers are added."""
    totals: dict[tuple[int, int], float] = {}
    for line, (others, answers) in enumerate(zip(neighbours[:, LINKS].tolist(), odds.tolist(), strict=True)):
        for other, answer in zip(others, answers, strict=True):
            if other >= 0:
                pair = min(line, other), max(line, other)
                totals[pair] = totals.get(pair, 0) + answer
    return [pair for pair, total in totals.items() if total > 0]
