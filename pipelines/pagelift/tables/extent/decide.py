"""Decide where the tables are. A network judges each phrase, and the other sources add their votes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, components, runs, touching, union
from pagelift.geometry.rules import Rules
from pagelift.records.items import TextLine, usual_size
from pagelift.records.page import BlockType
from pagelift.tables.extent.charts import is_in_a_chart
from pagelift.tables.extent.frames import to_whole_grid
from pagelift.tables.extent.page_graph import ABOVE, BELOW, LEFT, RIGHT, page_graph
from pagelift.tables.extent.stacked import split_at_captions
from pagelift.tables.network import predict
from pagelift.tables.phrases import is_number
from pagelift.tables.wording import Phrases

# Log odds that a phrase is in a table. The network's own are limited, since it never saw a real page.
_MOST_SURE = 9.0
_LABEL_VOTES = {
    "table": 4.0,
    "figure": -10.0,
    "formula": -7.0,
    "header": -7.0,
    "footer": -7.0,
    "list_item": -5.0,
}
_OTHER_LABEL = -5.0  # log odds
_IN_FRAME = 8.0  # log odds
_TAGGED = 4.0  # log odds
_ALL_IN_ROWS = 15.0  # log odds
_EDGE_SHARE = 0.5  # the votes say whether there is a table; at its edges the network knows better
_IN_A_PICTURE = -6.0  # for what OCR read among a PDF's own text, such as a screenshot's labels
_CLOSING_RULE = 1.2  # ems from the text
_CLOSING_SHARE = 0.8  # of the text's width
_BELIEVED_IN_FRAME = 0.7  # of a frame's phrases
_ROWS_SHARE = 0.9  # of the phrases, which stand beside others
_RUNNING_GAP = 1.8  # ems between a table and the page's header or footer
_MOST_RUNNING_NUMBERS = 2  # such as the page's and a date
_FEWEST_PHRASES = 3  # in a table
_PROSE_WORDS = 5  # in a phrase of prose
_MOST_PROSE = 0.3  # of the characters


def find_extents(
    phrases: Sequence[TextLine],
    kinds: Sequence[BlockType | None],
    rules: Rules,
    frames: Sequence[Box],
    tagged: Sequence[Box],
) -> list[Box]:
    """`phrases` are sorted from top to bottom, and `kinds` are the layout model's labels for them."""
    graph = page_graph(Phrases.of(phrases), rules)
    odds = predict("extent", graph).clip(-_MOST_SURE, _MOST_SURE)
    is_alone = (graph.neighbours[:, LEFT] < 0) & (graph.neighbours[:, RIGHT] < 0)
    votes = np.array(
        [_vote(phrase, kind, frames, tagged) for phrase, kind in zip(phrases, kinds, strict=True)]
    )
    if _is_one_table(phrases, is_alone):
        votes += _ALL_IN_ROWS
    is_read = np.array([phrase.origin == "ocr" for phrase in phrases])
    votes += _IN_A_PICTURE * (is_read & ~is_read.all() & (np.array(kinds) != "table"))
    belief, is_inside = odds[:, 0] + votes, odds[:, 0] + votes * _EDGE_SHARE > 0
    links = [
        (own, other, odds[own, answer])
        for answer, others in enumerate(graph.neighbours[:, [RIGHT, ABOVE, BELOW]].T, 1)
        for own, other in enumerate(others.tolist())
        if other >= 0 and is_inside[own] and is_inside[other]
    ]
    boxes = [frame for frame in frames if _is_believed(frame, phrases, belief)]
    for group in components(range(len(phrases)), ((own, other) for own, other, link in links if link > 0)):
        if len(group) < _FEWEST_PHRASES:
            continue
        stacks = _parts(group, phrases, links)
        for part in (part for stack in stacks for part in split_at_captions(stack, phrases, kinds, rules)):
            part = _without_running_lines(sorted(part), phrases, kinds)
            part = _without_title_and_notes(part, phrases, kinds, rules)
            part = _within_its_frame(part, phrases, is_alone, frames)
            if len(part) >= _FEWEST_PHRASES and belief[part].mean() > 0:
                boxes.append(union(phrases[index].box for index in part))
    boxes = [
        box
        for box in _merged(boxes, usual_size(phrases) / 2)
        if not is_in_a_chart(box, phrases, kinds, rules)
    ]
    return sorted((to_whole_grid(box, boxes, phrases, rules) for box in boxes), key=lambda box: box.y0)


def _vote(phrase: TextLine, kind: BlockType | None, frames: Sequence[Box], tagged: Sequence[Box]) -> float:
    vote = _LABEL_VOTES.get(kind, _OTHER_LABEL) if kind else 0.0
    if any(frame.holds_centre_of(phrase.box) for frame in frames):
        vote += _IN_FRAME
    if any(box.holds_centre_of(phrase.box) for box in tagged):
        vote += _TAGGED
    return vote


def _is_one_table(phrases: Sequence[TextLine], is_alone: Array) -> bool:
    """A picture of a table has nothing but short phrases in rows, and gives the layout model little to go by."""
    prose = sum(len(phrase.text) for phrase in phrases if len(phrase.words) >= _PROSE_WORDS)
    is_scan = all(phrase.origin == "ocr" for phrase in phrases)
    return (
        is_scan
        and is_alone.mean() < 1 - _ROWS_SHARE
        and prose < _MOST_PROSE * sum(len(phrase.text) for phrase in phrases)
    )


def _is_believed(frame: Box, phrases: Sequence[TextLine], belief: Array) -> bool:
    inside = [index for index, phrase in enumerate(phrases) if frame.holds_centre_of(phrase.box)]
    return bool((belief[inside] > 0).mean() > _BELIEVED_IN_FRAME)


def _within_its_frame(
    part: list[int], phrases: Sequence[TextLine], is_alone: Array, frames: Sequence[Box]
) -> list[int]:
    """If frames hold every row of several cells, the lone phrases outside them are titles, units or notes."""
    framed = [index for index in part if any(frame.holds_centre_of(phrases[index].box) for frame in frames)]
    return framed if framed and is_alone[list(set(part) - set(framed))].all() else part


def _without_running_lines(
    part: list[int], phrases: Sequence[TextLine], kinds: Sequence[BlockType | None]
) -> list[int]:
    """Drop the page's header and footer where they stand well apart, or are all there is.

    A label alone is not enough: a table's own first and last row get it too, near the edge of a page.
    """
    gap = _RUNNING_GAP * usual_size(phrases)
    bands = runs(part, lambda index: (phrases[index].box.y0, phrases[index].box.y1), gap)
    for end in (0, -1):
        band = bands[end] if bands else []
        has_numbers = sum(is_number(phrases[index].text) for index in band) > _MOST_RUNNING_NUMBERS
        if band and not has_numbers and all(kinds[index] in ("header", "footer") for index in band):
            del bands[end]
    return sorted(index for band in bands for index in band)


def _without_title_and_notes(
    part: list[int], phrases: Sequence[TextLine], kinds: Sequence[BlockType | None], rules: Rules
) -> list[int]:
    """Drop the lone phrases at a table's top and foot that the layout model, if it sees the table, leaves out."""
    if 2 * sum(kinds[index] == "table" for index in part) <= len(part):
        return part
    rows = runs(part, lambda index: (phrases[index].box.cy, phrases[index].box.cy), usual_size(phrases) / 2)
    own = [at for at, row in enumerate(rows) if len(row) > 1 or kinds[row[0]] in ("table", None)]
    box = union(phrases[index].box for index in part)
    while own[0] and _heads_columns(phrases[rows[own[0] - 1][0]], rules, box.x0):
        own.insert(0, own[0] - 1)
    # Unless one of the table's own rules closes it in.
    reach = _CLOSING_RULE * usual_size(phrases)
    levels = [
        rule.y0 for rule in rules.across if rule.x_overlap(box) > _CLOSING_SHARE * max(rule.width, box.width)
    ]
    first = 0 if any(0 < box.y0 - y < reach for y in levels) else own[0]
    end = len(rows) if any(0 < y - box.y1 < reach for y in levels) else own[-1] + 1
    return [index for row in rows[first:end] for index in row]


def _heads_columns(phrase: TextLine, rules: Rules, table_left: float) -> bool:
    """It stands on a rule of its own, which is wider than it is and leaves out the column of labels."""
    box, em = phrase.box, phrase.size
    below = (
        rule for rule in rules.across if 0 < rule.y0 - box.cy < _CLOSING_RULE * em and rule.x_overlap(box) > 0
    )
    return any(rule.x0 > table_left + 2 * em and rule.width > box.width + em for rule in below)


def _parts(
    group: list[int], phrases: Sequence[TextLine], links: Sequence[tuple[int, int, float]]
) -> list[list[int]]:
    """A few wrong links may tie two tables together. They part where the links across a gap are against it on balance."""
    members = set(group)
    own = np.array([link for link in links if link[0] in members and link[1] in members]).reshape(-1, 3)
    if (own[:, 2] > 0).all():
        return [group]
    for axis in (0, 1):
        bands = runs(group, lambda index: (phrases[index].box[axis] + 1, phrases[index].box[axis + 2] - 1))  # noqa: B023
        band_of = np.zeros(len(phrases), int)
        for number, band in enumerate(bands):
            band_of[band] = number
        low, high = np.sort(band_of[own[:, :2].astype(int)], axis=1).T
        for cut in range(1, len(bands)):
            if own[(low < cut) & (cut <= high), 2].sum() < 0:
                sides = ([index for band in side for index in band] for side in (bands[:cut], bands[cut:]))
                return [part for side in sides for part in _parts(side, phrases, links)]
    return [group]


def _merged(boxes: list[Box], slack: float) -> list[Box]:
    """Boxes that overlap are one table."""
    groups = components(
        boxes, touching([box.grow(-min(slack, box.width / 3), -min(slack, box.height / 3)) for box in boxes])
    )
    return boxes if len(groups) == len(boxes) else _merged([union(group) for group in groups], slack)
