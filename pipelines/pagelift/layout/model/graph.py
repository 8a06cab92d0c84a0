"""A page as a graph of phrases, each with its nearest neighbours and the rules around it."""

from __future__ import annotations

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.rules import Rules
from pagelift.networks.running import Graph
from pagelift.networks.wording import Phrases, closeness, squashed

LEFT, RIGHT, ABOVE, BELOW = range(4)  # places among a node's neighbours
_BATCH = 200  # phrases that are looked at together
_WINDOW = 300  # phrases before and after a batch, among which its neighbours are sought
_FAR = 60.0  # ems; it stands for "none"
_LEVEL = 0.2  # ems of height that two phrases of one row share
_ALIGNED = 0.5  # ems between the edges of a column's phrases
_COLUMN_BREAK = 3.0  # ems down a column
_LONGEST_COUNTER = 4  # digits of a number that may count the rows
_TIE_BREAK = 500  # ems across that weigh as much as one em down
_RULE_SLACK = 0.3  # ems by which a rule between two phrases may lie inside the further one
_BASELINE_GAIN = 3  # it makes small differences in height count
_FAR_STEPS = 2  # doublings, so the far neighbours are four phrases up and down
_GROUP_STEPS = 8  # doublings, which reach the start of any row or column


def page_graph(phrases: Phrases, rules: Rules) -> Graph:
    """The phrases must be sorted from top to bottom."""
    boxes = phrases.boxes
    nearest = np.vstack([_nearest(boxes, start) for start in range(0, len(boxes), _BATCH)])
    across, down = (np.array(some).reshape(-1, 4) / phrases.em for some in (rules.across, rules.down))
    over, under = (_nearest_rule(boxes, across, side) for side in (-1, 1))
    left, right = (_nearest_rule(boxes[:, [1, 0, 3, 2]], down[:, [1, 0, 3, 2]], side) for side in (-1, 1))
    columns = [squashed(boxes[:, 2] - boxes[:, 0]), squashed(phrases.first_word)]
    for rule in (over, under, left, right):
        columns += [rule[:, 0] < _FAR, *squashed(rule.T)]
    columns.append(closeness(np.abs(over - under)[:, 1:].sum(axis=1)) * (over[:, 0] < _FAR))
    for place, others in enumerate(nearest.T):
        rule = (left, right, over, under, over, under)[place]
        columns += [values * (others >= 0) for values in _relation(boxes, boxes[others], place, rule[:, 0])]
    for others, reach in ((nearest[:, LEFT], 1), (nearest[:, RIGHT], 2)):
        # Whether one rule runs over both phrases, and one under both.
        away = np.abs(boxes[others, 0] + boxes[others, 2] - 2 * boxes[:, 2 * reach - 2]) / 2
        columns += [(rule[:, reach] > away) & (others >= 0) for rule in (over, under)]
    values = np.array(
        [
            int(line.text) if line.text.isdecimal() and len(line.text) <= _LONGEST_COUNTER else -1
            for line in phrases.lines
        ]
    )
    steps = np.where((values >= 0) & (values[nearest[:, ABOVE]] >= 0), values - values[nearest[:, ABOVE]], -1)
    columns += [steps >= 0, steps == 1]
    features = np.hstack([phrases.wording, np.array(columns, np.float32).T])
    far = [_followed(nearest[:, place], times=_FAR_STEPS) for place in (ABOVE, BELOW)]
    return Graph(features, np.column_stack([nearest, *far]), _groups(boxes, nearest))


def _nearest(boxes: Array, start: int) -> Array:
    """For a batch: the phrase to the left, right, above and below, and the rightmost ones above and below."""
    first = max(0, start - _WINDOW)
    x0, y0, x1, y1 = boxes[start : start + _BATCH].T[:, :, None].astype(np.float32)
    u0, v0, u1, v1 = boxes[first : start + _BATCH + _WINDOW].T[:, None, :].astype(np.float32)
    shared_height = np.minimum(y1, v1) - np.maximum(y0, v0)
    is_level, is_stacked = shared_height > _LEVEL, (np.minimum(x1, u1) > np.maximum(x0, u0))
    above, below = is_stacked & (v0 + v1 < 2 * y0 + _LEVEL), is_stacked & (v0 + v1 > 2 * y1 - _LEVEL)
    leftwards = u0 / _TIE_BREAK  # decides among the phrases of one line
    choices = (
        (is_level & (u0 + u1 < 2 * x0), x0 - u1 - shared_height),
        (is_level & (u0 + u1 > 2 * x1), u0 - x1 - shared_height),
        (above, leftwards - v1),
        (below, leftwards + v1),
        (above, -leftwards - v1),
        (below, v1 - leftwards),
    )
    return np.column_stack(
        [
            np.where(allowed.any(axis=1), np.where(allowed, cost, np.inf).argmin(axis=1) + first, -1)
            for allowed, cost in choices
        ]
    )


def _nearest_rule(boxes: Array, rules: Array, side: int) -> Array:
    """For the nearest level rule above (-1) or below (1): its distance, and how far it passes each end."""
    result = np.zeros((len(boxes), 3))
    result[:, 0] = _FAR
    if not len(rules):
        return result
    for start in range(0, len(boxes), _BATCH):
        x0, y0, x1, y1 = boxes[start : start + _BATCH].T
        middle = (x0 + x1)[:, None] / 2
        distances = side * (rules[:, 1] - (y0 + y1)[:, None] / 2)
        distances = np.where(
            (rules[:, 0] < middle) & (middle < rules[:, 2]) & (distances > 0), distances, np.inf
        )
        best, distance = rules[distances.argmin(axis=1)], distances.min(axis=1) - (y1 - y0) / 2
        found = np.column_stack([distance, x0 - best[:, 0], best[:, 2] - x1])
        np.copyto(result[start : start + _BATCH], found, where=(distance < _FAR)[:, None])
    return result


def _relation(own: Array, other: Array, place: int, rule_distance: Array) -> list[Array]:
    x0, _, x1, y1 = (other - own).T
    gaps = own[:, 0] - other[:, 2], other[:, 0] - own[:, 2], own[:, 1] - other[:, 3], other[:, 1] - own[:, 3]
    gap = gaps[place if place < 4 else place - 2]
    common = [np.ones(len(own)), squashed(gap), rule_distance < gap + _RULE_SLACK]
    if place in (LEFT, RIGHT):
        return [*common, closeness(_BASELINE_GAIN * y1), squashed(y1)]
    return [*common, squashed(x0), squashed(x1), closeness(x0), closeness(x1), closeness((x0 + x1) / 2)]


def _followed(links: Array, times: int) -> Array:
    """Where each node's links lead after 2 ** `times` steps, or -1."""
    for _ in range(times):
        links = np.where(links >= 0, links[links], -1)
    return links


def _groups(boxes: Array, nearest: Array) -> Array:
    """A row is all that leads left to one phrase, and a column all that leads up to one in line with it."""
    own, above = np.arange(len(boxes)), nearest[:, ABOVE]
    x0, _, x1, _ = (boxes[above] - boxes).T
    is_in_line = np.abs([x0, x1, (x0 + x1) / 2]).min(axis=0) < _ALIGNED
    is_in_line &= (above >= 0) & (boxes[:, 1] - boxes[above, 3] < _COLUMN_BREAK)
    links = np.where(nearest[:, LEFT] >= 0, nearest[:, LEFT], own), np.where(is_in_line, above, own)
    return np.column_stack([_followed(some, times=_GROUP_STEPS) for some in links])
