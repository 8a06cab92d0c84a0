"""Find the reading order by recursive XY cuts, each chosen by the order network."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import runs, union
from pagelift.geometry.rules import Rules
from pagelift.inference.context import Context
from pagelift.layout.insets import find_insets, with_insets
from pagelift.layout.model.cuts import ACROSS, DOWN, Blocks, cut_graph
from pagelift.networks.running import predict
from pagelift.records.items import Candidate, body_size
from pagelift.records.state import PageState
from pagelift.records.text.joining import is_right_to_left

_SURE = 4.0  # log odds; all cuts along one axis that have them are made at once
_NESTING_INDENT = 0.8  # ems
_MOST_BLOCKS = 400  # more are cut without the network, whose time grows with their cube
_MOST_TO_UNTANGLE = 200  # blocks; more are simply sorted


def run(page: PageState, context: Context) -> None:
    with context.timed("structure"):
        em, upright = body_size(page.blocks), page.upright
        page.blocks = [
            block
            for _, own in upright.by_leaf(page.blocks)
            for block in reading_order(own, em, upright.rules)
        ]
        _set_depths(page.blocks)


def reading_order(candidates: Sequence[Candidate], em: float, rules: Rules) -> list[Candidate]:
    backwards = is_right_to_left("".join(candidate.text[:80] for candidate in candidates))
    heads, feet = ([one for one in candidates if one.kind == kind] for kind in ("header", "footer"))
    # A header below a heading is ordered with the body, since it may turn out not to be a running header.
    headings = [one.box for one in candidates if one.kind == "heading"]
    heads = [
        one
        for one in heads
        if not any(box.y1 < one.box.cy and box.x_overlap(one.box) > 0 for box in headings)
    ]
    body = [candidate for candidate in candidates if candidate not in heads and candidate not in feet]
    units = units_of(body)
    in_order = _cut(list(units), Blocks.of(list(units), rules, em, backwards)) if units else []
    for unit in in_order:
        units[unit][0].order_score = unit.order_score
    ordered = _by_model([candidate for unit in in_order for candidate in units[unit]])
    notes = [
        candidate
        for candidate in ordered
        if candidate.kind == "footnote" and _ends_its_column(candidate, body)
    ]
    ordered = [candidate for candidate in ordered if candidate not in notes] + notes
    return _by_rows(heads, backwards) + ordered + _by_rows(feet, backwards)


def _set_depths(candidates: Sequence[Candidate]) -> None:
    """Set each list item's nesting level. An item is nested in the nearest earlier one that starts further left."""
    indents: list[float] = []
    previous: Candidate | None = None
    for candidate in candidates:
        if candidate.kind != "list_item":
            previous = None
            continue
        # A new list, a new column, or a form's next item in the same row.
        if previous is None or candidate.box.y0 < previous.lines[0].box.cy:
            indents = []
        x, slack = candidate.box.x0, _NESTING_INDENT * candidate.size
        while indents and indents[-1] > x - slack:
            indents.pop()
        indents.append(x)
        candidate.level, previous = len(indents), candidate


def units_of(body: Sequence[Candidate]) -> dict[Candidate, list[Candidate]]:
    """Group the blocks that are read together, keyed by a block that covers the whole group.

    A group is a table or figure with its captions, or a paragraph with its run-in heading.
    """
    groups: dict[Candidate, list[Candidate]] = {}
    run_into = {
        one: paragraph
        for one in body
        if one.kind == "heading"
        for paragraph in body
        if _runs_into(one, paragraph)
    }
    for one in body:
        is_stacked = one.caption_of in body and one.caption_of and one.caption_of.box.x_overlap(one.box) > 0
        groups.setdefault((one.caption_of if is_stacked else None) or run_into.get(one, one), []).append(one)
    units = {}
    for main, members in groups.items():
        if members == [main]:
            units[main] = members
            continue
        units[replace(main, box=union(one.box for one in members))] = sorted(
            members, key=lambda one: (one not in run_into, round(one.box.y0), one.box.x0)
        )
    return units


def _runs_into(heading: Candidate, paragraph: Candidate) -> bool:
    """Return whether the paragraph begins in the heading's last row, and goes on below the heading."""
    if paragraph.kind != "paragraph" or not (heading.lines and paragraph.lines):
        return False
    last, first = heading.lines[-1].box, paragraph.lines[0].box
    return first.y0 < last.cy < first.y1 and last.cx < first.x0 and paragraph.box.holds_centre_of(last)


def _ends_its_column(note: Candidate, body: Sequence[Candidate]) -> bool:
    middle = note.box.cy
    return not any(
        one.kind != "footnote" and one.box.y0 > middle and one.box.x_overlap(note.box) > 0 for one in body
    )


def _by_model(candidates: list[Candidate]) -> list[Candidate]:
    """Sort the blocks into Paddle's reading order, if any. A block that it missed follows its predecessor."""
    keys, last = {}, -1
    for candidate in candidates:
        last = last if candidate.order is None else candidate.order
        keys[candidate] = last
    ordered, own_pairs = sorted(candidates, key=keys.__getitem__), set(pairwise([None, *candidates]))
    for previous, candidate in zip([None, *ordered], ordered, strict=False):
        candidate.reordered = (previous, candidate) not in own_pairs
    return ordered


def _by_rows(candidates: Sequence[Candidate], backwards: bool) -> list[Candidate]:
    bands = runs(candidates, lambda one: (one.box.y0 + one.box.height / 3, one.box.y1 - one.box.height / 3))
    return [one for band in bands for one in sorted(band, key=lambda one: one.box.x0, reverse=backwards)]


def _cut(candidates: Sequence[Candidate], blocks: Blocks) -> list[Candidate]:
    ordered: list[Candidate] = []
    waiting, corners = [np.arange(len(candidates))], blocks.boxes[:, :2].sum(axis=1)
    while waiting:
        members = waiting.pop()
        if len(members) == 1:
            ordered.append(candidates[members[0]])
            continue
        parts, chance = _parts(blocks[members])
        if not parts.any():
            ordered += _untangled([candidates[index] for index in members], blocks[members])
            continue
        waiting += [members[parts == part] for part in range(parts.max(), -1, -1)]
        opener = candidates[waiting[-2][corners[waiting[-2]].argmin()]]
        opener.order_score = min(opener.order_score, chance)
    return ordered


def _parts(blocks: Blocks) -> tuple[Array, float]:
    """Choose the next cuts. Return each block's part number, and the probability that this order is right."""
    bands = {axis: blocks.bands(axis) for axis in (DOWN, ACROSS)}
    count = len(blocks.boxes)
    if count > _MOST_BLOCKS or bands[DOWN].max() == count - 1 == 1 or _is_one_column(bands):
        return bands[DOWN] if bands[DOWN].any() else bands[ACROSS], 1.0
    if not bands[DOWN].any() and bands[ACROSS].max() in (0, count - 1):
        return bands[ACROSS], 1.0
    graph, befores = cut_graph(blocks, bands)
    odds = predict("order", graph)[:, 0]
    best = odds.argmax()
    is_down = np.arange(len(odds)) < bands[DOWN].max()
    chosen = (odds >= min(odds[best], _SURE)) & (is_down == is_down[best])
    return (~befores[chosen]).sum(axis=0), float(1 / (1 + np.exp(-odds[best])))


def _is_one_column(bands: dict[int, Array]) -> bool:
    return bool(bands[DOWN].max() == len(bands[DOWN]) - 1 and not bands[ACROSS].any())


def _untangled(candidates: Sequence[Candidate], blocks: Blocks) -> list[Candidate]:
    """Order blocks that no straight cut separates, as when text flows round a figure.

    The insets or the widest obstacle are removed, the rest is ordered, and they are inserted again.
    """
    if len(candidates) >= _MOST_TO_UNTANGLE:
        return sorted(candidates, key=lambda candidate: (candidate.box.y0, candidate.box.x0))
    if insets := find_insets(candidates):
        is_text = np.array([candidate not in insets for candidate in candidates])
        return with_insets(_cut([one for one in candidates if one not in insets], blocks[is_text]), insets)
    obstacle = max(candidates, key=lambda one: (one.kind == "figure", one.box.width))
    is_other = np.array([candidate is not obstacle for candidate in candidates])
    rest = _cut([candidate for candidate in candidates if candidate is not obstacle], blocks[is_other])
    below = (
        i
        for i, one in enumerate(rest)
        if one.box.y0 > obstacle.box.y0 and one.box.x_overlap(obstacle.box) > 0
    )
    at = next(below, len(rest))
    return [*rest[:at], obstacle, *rest[at:]]
