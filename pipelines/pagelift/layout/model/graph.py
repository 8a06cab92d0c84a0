"""A page as a graph of phrases, each with its nearest neighbours and the rules around it."""

from __future__ import annotations

import numpy as np

from pagelift.geometry.arrays import Array, interleaved, matrix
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
    """Build the graph of a page's phrases, which must be sorted from top to bottom."""
    boxes = phrases.boxes
    nearest = np.vstack([_nearest(boxes, start) for start in range(0, len(boxes), _BATCH)])
    across, down = matrix(rules.across) / phrases.em, matrix(rules.down) / phrases.em
    over, under = level = _nearest_rules(boxes, across)
    upright = _nearest_rules(boxes[:, [1, 0, 3, 2]], down[:, [1, 0, 3, 2]])
    columns = [squashed(boxes[:, 2] - boxes[:, 0]), squashed(phrases.first_word)]
    around = np.concatenate([level, upright]).transpose(2, 0, 1)
    columns += list(interleaved([around[0] < _FAR, *squashed(around)]))
    columns.append(closeness(np.abs(over - under)[:, 1:].sum(axis=1)) * (over[:, 0] < _FAR))
    columns += _relations(boxes, nearest.T, around[0, [2, 3, 0, 1, 0, 1]])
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
    """Return the indexes of six neighbours, or -1, for each phrase in the batch at `start`.

    They are the nearest to the left, right, above and below, and the rightmost ones above and below.
    """
    first = max(0, start - _WINDOW)
    x0, y0, x1, y1 = boxes[start : start + _BATCH].T[:, :, None].astype(np.float32, "C")
    u0, v0, u1, v1 = boxes[first : start + _BATCH + _WINDOW].T[:, None, :].astype(np.float32, "C")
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
    nearest, rows = np.empty((len(x0), len(choices)), int), np.arange(len(x0))
    for place, (allowed, cost) in enumerate(choices):
        best = np.where(allowed, cost, np.inf).argmin(axis=1)
        nearest[:, place] = np.where(allowed[rows, best], best + first, -1)
    return nearest


def _nearest_rules(boxes: Array, rules: Array) -> Array:
    """Return the distance to the nearest horizontal rule above and below each box, and its overhang at each end."""
    result = np.zeros((2, len(boxes), 3))
    result[..., 0] = _FAR
    if not len(rules):
        return result
    for start in range(0, len(boxes), _BATCH):
        x0, y0, x1, y1 = boxes[start : start + _BATCH].T
        middle = (x0 + x1)[:, None] / 2
        distances = np.multiply.outer([-1, 1], rules[:, 1] - (y0 + y1)[:, None] / 2)
        distances = np.where(
            (rules[:, 0] < middle) & (middle < rules[:, 2]) & (distances > 0), distances, np.inf
        )
        best, distance = rules[distances.argmin(axis=2)], distances.min(axis=2) - (y1 - y0) / 2
        found = np.stack([distance, x0 - best[..., 0], best[..., 2] - x1], axis=2)
        np.copyto(result[:, start : start + _BATCH], found, where=(distance < _FAR)[..., None])
    return result


def _relations(boxes: Array, nearest: Array, rule_distances: Array) -> list[Array]:
    """Describe how each phrase lies against its neighbours. The last two arguments have a row for each direction."""
    (x0, y0, x1, y1), (u0, v0, u1, v1) = boxes.T, boxes.T[:, nearest]
    gaps = np.array([x0 - u1[0], u0[1] - x1, y0 - v1[2], v0[3] - y1, y0 - v1[4], v0[5] - y1])
    common = np.array([np.ones(gaps.shape), squashed(gaps), rule_distances < gaps + _RULE_SLACK])
    rise, left, right = v1[:ABOVE] - y1, u0[ABOVE:] - x0, u1[ABOVE:] - x1
    shifts, exists = np.array([left, right, (left + right) / 2]), nearest >= 0
    beside = [*common[:, :ABOVE], closeness(_BASELINE_GAIN * rise), squashed(rise)]
    stacked = [*common[:, ABOVE:], *squashed(shifts[:2]), *closeness(shifts)]
    return [*interleaved(np.array(beside) * exists[:ABOVE]), *interleaved(np.array(stacked) * exists[ABOVE:])]


def _followed(links: Array, times: int) -> Array:
    """Return the node reached from each node by following `links` 2 ** `times` times, or -1."""
    links = np.concatenate([links, [-1]])  # so that -1 leads to itself
    for _ in range(times):
        links = links[links]
    return links[:-1]


def _groups(boxes: Array, nearest: Array) -> Array:
    """Return a row group and a column group for each phrase.

    Phrases share a row if their left neighbours lead to the same phrase, and a column if their aligned upper
    neighbours do.
    """
    own, above = np.arange(len(boxes)), nearest[:, ABOVE]
    x0, _, x1, _ = (boxes[above] - boxes).T
    is_in_line = np.abs([x0, x1, (x0 + x1) / 2]).min(axis=0) < _ALIGNED
    is_in_line &= (above >= 0) & (boxes[:, 1] - boxes[above, 3] < _COLUMN_BREAK)
    links = np.where(nearest[:, LEFT] >= 0, nearest[:, LEFT], own), np.where(is_in_line, above, own)
    return np.column_stack([_followed(some, times=_GROUP_STEPS) for some in links])
