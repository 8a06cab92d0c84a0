"""Features that tell a gutter between a page's columns from a gap between a table's columns."""

from __future__ import annotations

import numpy as np

from pagelift.geometry.arrays import Array, matrix
from pagelift.geometry.rules import Rules
from pagelift.networks.wording import Phrases

_LONG = 12.0  # ems; a shorter line or rule may be a cell's
_SLACK = 0.5  # ems


def gutter_features(phrases: Phrases, right: Array, rules: Rules) -> list[Array]:
    """Count the page's long lines, and its long rules, that end in, start in and cross the gap to each phrase's right.

    `right` has the index of each phrase's right neighbour, or -1.
    """
    start, stop = phrases.boxes[:, 2] - _SLACK, phrases.boxes[right, 0] + _SLACK
    counts = []
    for boxes in (phrases.boxes, matrix(rules.across) / phrases.em):
        long = boxes[boxes[:, 2] - boxes[:, 0] > _LONG]
        starts, ends = (np.sort(long[:, side]).searchsorted([start, stop]) for side in (0, 2))
        counts += [ends[1] - ends[0], starts[1] - starts[0], starts[0] - ends[1]]
    return list(np.log1p(np.maximum(counts, 0)) * (right >= 0))
