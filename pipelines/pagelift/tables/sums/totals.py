"""Find the rows that add up the rows before them, with any subtotals among those."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.tables.sums.amounts import Amounts, Check, differs_in_one_digit

# The evidence for a sum is the number of significant digits that agree, over all columns.
_EVIDENCE_IF_NAMED = 1  # for a row that is called a total
_EVIDENCE_IF_LIKELY = 3  # for one that has no label, or one such as "Balance"
_EVIDENCE = 4
_ROUNDED_COST = 1  # digits, where a total is off by its rounding
_MISREAD_COST = 2  # digits, where it is off in one digit
_FAR_OFF_COST = 1  # digits, for each column that does not add up at all
_ROUNDING = 0.75  # units by which a total may be off, times the root of the number of its terms
_MOST_TERMS = 80
_MOST_SUBTRACTED = 4  # terms of a difference


class _Sum(NamedTuple):
    rows: list[int]
    signs: Array
    misses: Array  # for each column, the total less its terms
    holding: Array  # whether each column adds up
    nearly: Array  # whether it is off in one digit


def totals(amounts: Amounts, fewest_terms: int) -> Iterator[Check]:
    """Yield each column's check of each total row. A total then stands in for its terms in later sums."""
    open_rows: list[int] = []
    for row in np.flatnonzero(amounts.units.any(axis=1)).tolist():
        fewest = fewest_terms if amounts.total_rows[row] else 2
        if len(open_rows) >= fewest and (found := _best_sum(amounts, row, open_rows[-_MOST_TERMS:], fewest)):
            yield from _checks(amounts, row, found)
            del open_rows[-len(found.rows) :]
        open_rows.append(row)


def _best_sum(amounts: Amounts, row: int, open_rows: list[int], fewest: int) -> _Sum | None:
    """Return the run of preceding rows that best adds up to `row`, or None if the evidence is too weak.

    Each run of the last open rows is tried, both as a sum and as its first row minus the others.
    """
    terms, total = amounts.values[open_rows[::-1]], amounts.values[row]
    sums = terms.cumsum(axis=0)
    lengths = np.array([*range(fewest, len(terms) + 1), *range(2, min(len(terms), _MOST_SUBTRACTED) + 1)])
    misses = total - np.concatenate([sums[fewest - 1 :], (2 * terms - sums)[1:_MOST_SUBTRACTED]])
    counts = (terms != 0).cumsum(axis=0)[lengths - 1]
    unit = amounts.units[row]
    counted = (unit > 0) & (counts > 0)
    off = np.abs(misses) / np.where(counted, unit, np.inf)
    holding = counted & (off < np.floor(_ROUNDING * np.sqrt(counts)) + 0.01)
    nearly = counted & ~holding & (np.rint(off) % 10 ** np.floor(np.log10(np.maximum(off, 1) + 0.01)) == 0)
    costs = np.where(holding, _ROUNDED_COST * (off > 0.01), _MISREAD_COST)
    agreeing = np.maximum(amounts.digits[row] - costs, 0) * (holding | nearly) * (counts >= fewest)
    evidence = agreeing.sum(axis=1) - _FAR_OFF_COST * (counted & ~holding & ~nearly).sum(axis=1)
    evidence *= nearly.sum(axis=1) <= np.maximum(1, holding.sum(axis=1))
    best = int(evidence.argmax())
    needed = _EVIDENCE_IF_LIKELY if amounts.result_rows[row] else _EVIDENCE
    if evidence[best] < (_EVIDENCE_IF_NAMED if amounts.total_rows[row] else needed):
        return None
    signs = np.ones(lengths[best])
    signs[1:] = 1 if best <= len(terms) - fewest else -1
    is_plain = (amounts.digits[row] > 1) | amounts.total_rows[row]
    return _Sum(
        open_rows[-lengths[best] :], signs, misses[best], holding[best] & is_plain, nearly[best] & is_plain
    )


def _checks(amounts: Amounts, row: int, found: _Sum) -> Iterator[Check]:
    """Yield a check for each column whose total holds, or is off by one misread digit.

    A column that is far off is skipped, since it holds prices, shares or averages, which do not add up.
    """
    for column in np.flatnonzero(found.holding | found.nearly).tolist():
        values, units, miss = amounts.values[:, column], amounts.units[:, column], found.misses[column]
        changes = [(row, -miss), *zip(found.rows, miss * found.signs, strict=True)]
        # A total that equals one of several terms is rather a price times a quantity of one.
        is_a_term = values[row] in values[found.rows] and np.count_nonzero(values[found.rows]) > 1
        is_misread = (
            differs_in_one_digit(values[at], values[at] + change, units[at]) for at, change in changes
        )
        if found.holding[column] or (not is_a_term and any(is_misread)):
            terms = tuple((at, column) for at in found.rows if units[at])
            yield Check("total", (row, column), terms, bool(found.holding[column]))
