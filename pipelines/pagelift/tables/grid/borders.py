"""Choose a table's borders by one score for each: the network's logit, plus the votes of other sources."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.networks.running import predict
from pagelift.records.items import BorderDoubts
from pagelift.tables.grid.lattice import Lattice
from pagelift.tables.grid.slot_graph import slot_graph

_VOTE = 4.0  # log odds that another source adds to a border or takes from it
_BARELY = 0.5  # log odds
_AMOUNT = re.compile(r"\d+[.,·]\d[\d.,]*")
_DOUBT_ON_SCANS = (
    2.0  # taken from a border that cuts phrases, since OCR only estimates where their spaces are
)


def choose_borders(lattice: Lattice, others: Sequence[Array]) -> tuple[Lattice, float, BorderDoubts]:
    """Return the lattice with only the accepted borders, the probability of the least certain decision, and the doubts.

    Each of `others` gives a row and a column for each of the lattice's pieces, or -1.
    """
    logits = _logits(lattice)
    row_odds, column_odds = _by_border(logits)
    first, last = lattice.columns
    if lattice.phrases[0].origin != "pdf":
        column_odds -= _DOUBT_ON_SCANS * _cuts_phrases(lattice)
    for places in others:
        column_odds += _VOTE * _agreement(first, np.where(first == last, places[:, 1], -1), lattice.shape[1])
    _part_columns_of_amounts(lattice, column_odds)
    # Rows are judged better without the false borders that cut their phrases into pieces.
    with_columns = lattice.keeping(np.ones(len(row_odds), bool), column_odds > 0)
    if len(with_columns.sources) < len(lattice.sources):
        row_odds, _ = _by_border(_logits(with_columns))
    for places in others:
        row_odds += _VOTE * _agreement(lattice.lines, places[:, 0], lattice.shape[0])
    errors = _error_chances(np.concatenate([row_odds, column_odds]))
    chosen = with_columns.keeping(row_odds > 0, np.ones(len(with_columns.xs), bool))
    doubts = BorderDoubts(float(errors.sum()), float(_error_chances(logits).mean()))
    return chosen, 1 - float(errors.max(initial=0)), doubts


def _error_chances(odds: Array) -> Array:
    """Return the probability that each decision is wrong, from its log odds."""
    against = np.exp(-np.abs(odds))
    return np.asarray(against / (1 + against))


def _part_columns_of_amounts(lattice: Lattice, odds: Array) -> None:
    """Where most rows would have two amounts in one cell, keep the likeliest border between those."""
    if (odds > 0).all():
        return
    first = lattice.columns[0]
    is_amount = np.array([bool(_AMOUNT.fullmatch(piece.text)) for piece in lattice.pieces.lines])
    kept = np.append(0, np.cumsum(odds > 0))[first]
    pairs = is_amount[:-1] & is_amount[1:] & (np.diff(lattice.lines) == 0) & (np.diff(lattice.sources) > 0)
    pairs &= (np.diff(kept) == 0) & (np.diff(first) > 0)
    for column in np.flatnonzero(2 * np.bincount(kept[1:][pairs]) > lattice.shape[0]):
        own = pairs & (kept[1:] == column)
        start, end = int(np.median(first[:-1][own])), int(np.median(first[1:][own]))
        if start < end:
            odds[start + odds[start:end].argmax()] = _BARELY


def _logits(lattice: Lattice) -> Array:
    """Return the network's log odds that each slot has a border above it, and one to its left."""
    return predict("borders", slot_graph(lattice)).reshape(*lattice.shape, 2)


def _by_border(logits: Array) -> tuple[Array, Array]:
    """Return the log odds of each border between rows, and of each between columns."""
    return logits[1:, :, 0].mean(axis=1), logits[:, 1:, 1].mean(axis=0)


def _cuts_phrases(lattice: Lattice) -> Array:
    """Return for each border between columns whether most of the text after it is the rest of a phrase."""
    first, count = lattice.columns[0], lattice.shape[1]
    rests = np.bincount(first[1:][np.diff(lattice.sources) == 0], minlength=count)
    return np.asarray(2 * rests > np.bincount(first, minlength=count))[1:]


def _agreement(own: Array, theirs: Array, count: int) -> Array:
    """Return a vote for each border: 1 if another source has it, -1 if not, and 0 if that is unknown."""
    known = theirs >= 0
    places = np.array(
        [np.median(some) if len(some := theirs[known & (own == at)]) else np.nan for at in range(count)]
    )
    steps = np.diff(places)
    return np.where(np.isnan(steps), 0, np.where(steps >= 1, 1, -1))
