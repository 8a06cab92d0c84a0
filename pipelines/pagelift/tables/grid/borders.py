"""Choose a table's borders by one score for each: a network's log odds, plus the votes of rules and other sources."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.networks.running import predict
from pagelift.records.items import TextLine
from pagelift.records.text.patterns import is_number
from pagelift.tables.grid.lattice import Lattice
from pagelift.tables.grid.slot_graph import slot_graph

_VOTE = 4.0  # log odds that another source adds to a border or takes from it
_RULE_VOTE = 8.0  # log odds that a rule does
_UPRIGHT_RULE_SHARE = 0.6  # of the table's height that an upright rule runs
_ON_RULE = 0.2  # ems from a rule to a border
_ON_LINE = 0.4  # ems from a rule to the middle of a line


def choose_borders(lattice: Lattice, others: Sequence[Array]) -> tuple[Lattice, float]:
    """The lattice with its true borders alone, and the chance that the most doubtful of them was judged rightly.

    Each of `others` gives a row and a column for each phrase, or -1.
    """
    odds = predict("borders", slot_graph(lattice)).reshape(*lattice.shape, 2)
    row_odds = odds[1:, :, 0].mean(axis=1) - _RULE_VOTE * _within_a_ruled_cell(lattice)
    row_odds += _VOTE * _below_a_bold_title(lattice)
    column_odds = odds[:, 1:, 1].mean(axis=0) + _RULE_VOTE * _by_upright_rules(lattice)
    first, last = lattice.columns()
    for rows, columns in (places.T for places in others):
        row_odds += _VOTE * _agreement(lattice.lines, rows, lattice.shape[0])
        column_odds += _VOTE * _agreement(first, np.where(first == last, columns, -1), lattice.shape[1])
    for borders in _ruled_off(lattice):
        if row_odds[borders].max() <= 0:
            row_odds[borders.start + row_odds[borders].argmax()] += 2 * _RULE_VOTE
    weakest = np.abs(np.concatenate([row_odds, column_odds])).min(initial=np.inf)
    return lattice.keeping(row_odds > 0, column_odds > 0), float(1 / (1 + np.exp(-weakest)))


def has_upright_rules(lattice: Lattice) -> bool:
    """Whether rules close it in on both sides and part its columns."""
    heights = (lattice.down[:, 3] - lattice.down[:, 1]) / np.ptp(lattice.phrases.boxes[:, [1, 3]])
    return bool(
        (heights > _UPRIGHT_RULE_SHARE).sum() >= 2 and heights.clip(0, 1).sum() > 2 + _UPRIGHT_RULE_SHARE
    )


def _by_upright_rules(lattice: Lattice) -> Array:
    """For each border between columns: 1 if a rule draws it between text, -1 if the rules speak against it, or 0."""
    rules, middles, (first, last) = lattice.down, lattice.middles, lattice.columns()
    shares = ((rules[:, 1:2] < middles) & (middles < rules[:, 3:])).mean(axis=1)
    drawn = shares @ (np.abs(rules[:, :1] - lattice.xs) < _ON_RULE)
    borders = np.arange(len(lattice.xs))
    parts_text = np.isin(borders, last) & np.isin(borders + 1, first)
    if not has_upright_rules(lattice):
        return np.asarray(parts_text & (drawn > _UPRIGHT_RULE_SHARE))
    is_stray = np.bincount(first, minlength=lattice.shape[1])[1:] <= 1
    return np.where(drawn > 0, parts_text, -1 * is_stray)


def _within_a_ruled_cell(lattice: Lattice) -> Array:
    """For each border between lines, whether it has no rule in a table that is ruled both ways, and parts no numbers."""
    middles, boxes, (first, _) = lattice.middles, lattice.phrases.boxes, lattice.columns()
    width = np.ptp(boxes[:, [0, 2]])
    rules = lattice.across[lattice.across[:, 2] - lattice.across[:, 0] > width / (2 * lattice.shape[1]), 1]
    bands = np.searchsorted(np.sort(rules), middles)
    if not has_upright_rules(lattice) or bands[0] == 0 or bands[-1] in (len(rules), bands[0]):
        return np.zeros(len(middles) - 1)
    is_amount = np.array([is_number(phrase.text) for phrase in lattice.phrases.lines]) & (first > 0)
    lines_with_numbers = np.bincount(bands[np.unique(lattice.lines[is_amount])], minlength=len(rules) + 1)
    # A label that is centred on two rows stands on the rule between them.
    is_clear = np.abs(middles[:, None] - rules).min(axis=1) > _ON_LINE
    is_inner = (np.diff(bands) == 0) & is_clear[:-1] & is_clear[1:]
    return np.asarray(is_inner & (lines_with_numbers[bands[1:]] < 2) & (bands[1:] > bands[0]))


def _below_a_bold_title(lattice: Lattice) -> Array:
    """For each border between lines, whether a bold text stands alone above it, and a plain label with numbers below."""
    lines: list[list[TextLine]] = [[] for _ in lattice.middles]
    for phrase, line in zip(lattice.phrases.lines, lattice.lines.tolist(), strict=True):
        lines[line].append(phrase)
    return np.array([_is_title_over_record(above, below) for above, below in pairwise(lines)], bool)


def _is_title_over_record(above: Sequence[TextLine], below: Sequence[TextLine]) -> bool:
    if len(above) != 1 or not (above[0].bold and above[0].origin == "pdf") or len(below) < 2:
        return False
    label, *others = sorted(below, key=lambda phrase: phrase.box.x0)
    return (
        label.box.x_overlap(above[0].box) > 0
        and not label.bold
        and any(is_number(one.text) for one in others)
    )


def _ruled_off(lattice: Lattice) -> Iterator[slice]:
    """In a table with upright rules, a rule parts the text just above it from that just below.

    Gives the borders between those.
    """
    if not has_upright_rules(lattice):
        return
    x0, y0, x1, y1 = lattice.phrases.boxes.T
    for left, y, right, _ in lattice.across:
        is_along, is_above = (left <= x0) & (x1 <= right), y0 + y1 < 2 * y
        above, below = lattice.lines[is_along & is_above], lattice.lines[is_along & ~is_above]
        from_upright_rule_to_upright_rule = all(
            np.abs(lattice.down[:, 0] - x).min() < _ON_LINE for x in (left, right)
        )
        if from_upright_rule_to_upright_rule and len(above) and len(below) and above.max() < below.min():
            yield slice(above.max(), below.min())


def _agreement(own: Array, theirs: Array, count: int) -> Array:
    """For each border of ours: 1 if another source has it, -1 if not, and 0 if that is not known."""
    known = theirs >= 0
    places = np.array(
        [np.median(some) if len(some := theirs[known & (own == at)]) else np.nan for at in range(count)]
    )
    steps = np.diff(places)
    return np.where(np.isnan(steps), 0, np.where(steps >= 1, 1, -1))
