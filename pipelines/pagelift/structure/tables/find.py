"""Decide where the tables are. A network judges each phrase, and the other sources add their votes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from pagelift.core import rules as ruling
from pagelift.core.arrays import Array
from pagelift.core.geometry import Box, components, runs, touching, union
from pagelift.core.items import Candidate, Region, Rules, TextLine, usual_size
from pagelift.structure.tables.frames import Frame, find_frames
from pagelift.structure.tables.grid import Grid, Places, build_grid
from pagelift.structure.tables.network import predict
from pagelift.structure.tables.page_graph import ABOVE, BELOW, RIGHT, page_graph
from pagelift.structure.tables.phrases import is_number, phrases
from pagelift.structure.tables.wording import Phrases

Labels = Mapping[TextLine, Region]

# Log odds that a phrase is in a table. The network's own are limited, since it never saw a real page.
_MOST_SURE = 9.0
_LABEL_VOTES = {
    "table": 4.0,
    "figure": -7.0,
    "formula": -7.0,
    "header": -7.0,
    "footer": -7.0,
    "list_item": -5.0,
}
_OTHER_LABEL, _IN_FRAME, _TAGGED = -3.0, 6.0, 3.0
_EDGE_SHARE = 0.5
_FRAME_INSIDE, _RISING, _FEWEST_ENTRIES = 0.5, 0.9, 4
_FEWEST_PHRASES, _FEWEST_TURNED = 3, 8
_RULE_REACH, _RULE_OVERLAP = (
    1.3,
    0.6,
)  # ems from a table to its outer rule, and the share of the width that they share
_TURNED_HEAD_GAP = 1.5  # ems


@dataclass
class Table:
    """One that was found, with all but `lines` and `rotation` as if it were upright."""

    lines: list[TextLine]
    rotation: int
    box: Box
    phrases: list[TextLine]
    rules: Rules
    grid: Grid

    def regrid(self, votes: Sequence[Places]) -> None:
        self.grid = build_grid(self.phrases, self.rules, self.box, votes)

    def candidate(self, labels: Labels) -> Candidate:
        cells = [replace(cell, box=cell.box.rotated_back(-self.rotation)) for cell in self.grid.cells]
        box = self.box.rotated_back(-self.rotation)
        return Candidate(
            "table",
            box,
            self.lines,
            labels.get(self.lines[0]),
            cells=cells,
            header_rows=self.grid.header_rows,
        )


def find_tables(
    lines: Sequence[TextLine], rules: Rules, labels: Labels, tagged: Sequence[Box] = ()
) -> list[Table]:
    """`tagged` are the tables that the PDF declares."""
    tables: list[Table] = []
    free = list(lines)
    for rotation in (0, 90, 270, 180):
        if sum(line.rotation == rotation for line in free) >= (_FEWEST_TURNED if rotation else 2):
            upright = {_rotated_back(line, rotation): line for line in free}
            own_labels = {line: labels[original] for line, original in upright.items() if original in labels}
            boxes = [box.rotated_back(rotation) for box in tagged]
            for table in _upright_tables(
                list(upright), ruling.rotated_back(rules, rotation), own_labels, boxes
            ):
                tables.append(
                    replace(table, lines=[upright[line] for line in table.lines], rotation=rotation)
                )
            taken = {line for table in tables for line in table.lines}
            free = [line for line in free if line not in taken]
    return tables


def _rotated_back(line: TextLine, rotation: int) -> TextLine:
    if not rotation:
        return line
    words = [word._replace(box=word.box.rotated_back(rotation)) for word in line.words]
    return replace(
        line, words=words, box=line.box.rotated_back(rotation), rotation=(line.rotation - rotation) % 360
    )


def _upright_tables(
    lines: Sequence[TextLine], rules: Rules, labels: Labels, tagged: Sequence[Box]
) -> Iterator[Table]:
    sources = phrases([line for line in lines if not line.rotation], rules.down)
    ordered = sorted(sources, key=lambda phrase: phrase.box.cy)
    if len(ordered) < 2:
        return
    em = usual_size(ordered)
    frames = find_frames(rules, ordered, em)
    votes = np.array([_vote(phrase, labels.get(sources[phrase][0]), frames, tagged) for phrase in ordered])
    free = list(lines)
    for box in _extents(ordered, rules, votes, frames):
        turned = [line.box for line in free if line.rotation and _heads_a_column(line.box, box, em)]
        box = _to_its_rules(union([box, *turned]), rules, em)
        inside = [line for line in free if box.holds_centre_of(line.box)]
        own = set(inside)
        pieces = [phrase for phrase in ordered if own.issuperset(sources[phrase])]
        if len(pieces) < 2 or len({line for phrase in pieces for line in sources[phrase]}) < 2:
            continue
        # A phrase that is made of lines from both sides of the table's edge is cut again.
        if any(0 < len(own.intersection(some)) < len(set(some)) for some in sources.values()):
            pieces = list(phrases([line for line in inside if not line.rotation], rules.down))
        pieces += [line for line in inside if line.rotation]
        box = union([box, *(line.box for line in inside)])
        own_rules = ruling.within(rules, box.grow(em))
        grid = build_grid(pieces, own_rules, box)
        if _is_table(grid, box, frames) and not _is_contents(inside, grid, own_rules):
            free = [line for line in free if line not in own]
            yield Table(inside, 0, box, pieces, own_rules, grid)


def _vote(phrase: TextLine, region: Region | None, frames: Sequence[Frame], tagged: Sequence[Box]) -> float:
    vote = _LABEL_VOTES.get(region.kind, _OTHER_LABEL) if region else 0.0
    vote += _IN_FRAME * any(frame.box.holds_centre_of(phrase.box) for frame in frames)
    return vote + _TAGGED * any(box.holds_centre_of(phrase.box) for box in tagged)


def _extents(ordered: Sequence[TextLine], rules: Rules, votes: Array, frames: Sequence[Frame]) -> list[Box]:
    graph = page_graph(Phrases.of(ordered), rules)
    odds = predict("extent", graph).clip(-_MOST_SURE, _MOST_SURE)
    # The votes say whether there is a table. At its edges the network knows better, and they count for less.
    is_inside = odds[:, 0] + votes * _EDGE_SHARE > 0
    links = [
        (own, other, odds[own, answer])
        for answer, others in enumerate(graph.neighbours[:, [RIGHT, ABOVE, BELOW]].T, 1)
        for own, other in enumerate(others.tolist())
        if other >= 0 and is_inside[own] and is_inside[other]
    ]
    boxes = [
        frame.box for frame in frames if _is_believed(_within(frame.box, ordered), odds[:, 0] + votes, 2)
    ]
    for group in components(range(len(ordered)), ((own, other) for own, other, link in links if link > 0)):
        for part in _parts(group, ordered, links) if len(group) >= _FEWEST_PHRASES else ():
            if _is_believed(part, odds[:, 0] + votes, _FEWEST_PHRASES):
                boxes.append(union(ordered[index].box for index in part))
    return sorted(_merged(boxes, usual_size(ordered) / 2), key=lambda box: box.y0)


def _within(box: Box, ordered: Sequence[TextLine]) -> list[int]:
    return [index for index, phrase in enumerate(ordered) if box.holds_centre_of(phrase.box)]


def _is_believed(members: Sequence[int], odds: Array, fewest: int) -> bool:
    return len(members) >= fewest and bool(odds[members].mean() > 0)


def _parts(
    group: list[int], ordered: Sequence[TextLine], links: Sequence[tuple[int, int, float]]
) -> list[list[int]]:
    """A few wrong links may tie two tables together. They part where the links across a gap are against it on balance."""
    members = set(group)
    own = np.array([link for link in links if link[0] in members and link[1] in members]).reshape(-1, 3)
    if (own[:, 2] > 0).all():
        return [group]
    for axis in (0, 1):
        bands = runs(group, lambda index: (ordered[index].box[axis] + 1, ordered[index].box[axis + 2] - 1))  # noqa: B023
        band_of = np.zeros(len(ordered), int)
        for number, band in enumerate(bands):
            band_of[band] = number
        low, high = np.sort(band_of[own[:, :2].astype(int)], axis=1).T
        for cut in range(1, len(bands)):
            if own[(low < cut) & (cut <= high), 2].sum() < 0:
                sides = ([index for band in side for index in band] for side in (bands[:cut], bands[cut:]))
                return [part for side in sides for part in _parts(side, ordered, links)]
    return [group]


def _merged(boxes: list[Box], slack: float) -> list[Box]:
    """Boxes that overlap are one table."""
    groups = components(
        boxes, touching([box.grow(-min(slack, box.width / 3), -min(slack, box.height / 3)) for box in boxes])
    )
    return boxes if len(groups) == len(boxes) else _merged([union(group) for group in groups], slack)


def _heads_a_column(turned: Box, table: Box, em: float) -> bool:
    return table.x0 < turned.cx < table.x1 and turned.y0 < table.y0 < turned.y1 + _TURNED_HEAD_GAP * em


def _to_its_rules(box: Box, rules: Rules, em: float) -> Box:
    near = (rule for rule in rules.across if box.y0 - _RULE_REACH * em < rule.y0 < box.y1 + _RULE_REACH * em)
    return union(
        [box, *(rule for rule in near if rule.x_overlap(box) > _RULE_OVERLAP * max(rule.width, box.width))]
    )


def _is_table(grid: Grid, box: Box, frames: Sequence[Frame]) -> bool:
    is_framed = any(frame.box.share_in(box) > _FRAME_INSIDE for frame in frames)
    return grid.rows >= 2 and (grid.columns >= 2 or is_framed)


def _is_contents(lines: Sequence[TextLine], grid: Grid, rules: Rules) -> bool:
    """Titles with rising page numbers after them, and with leaders or else neither a head nor rules."""
    last = [cell.lines[-1].text for cell in grid.cells if cell.lines and cell.column == grid.columns - 1]
    pages = [int(text) for text in last if text.isdecimal()]
    if grid.columns > 3 or len(pages) < max(_FEWEST_ENTRIES, len(last) / 2):
        return False
    titles = [cell for cell in grid.cells if cell.column == grid.columns - 2 and cell.lines]
    are_titles = 2 * sum(not is_number(cell.lines[0].text) for cell in titles) > len(titles)
    has_leaders = 2 * sum("...." in line.text.replace(" ", "") for line in lines) > len(pages)
    is_rising = sum(page <= following for page, following in pairwise(pages)) >= _RISING * (len(pages) - 1)
    return are_titles and is_rising and (has_leaders or not (grid.header_rows or rules.across))
