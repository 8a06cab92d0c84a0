"""Find the relations that hold in most rows: a sum across, quantity × price = amount, or a running balance."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.tables.sums.amounts import Amounts, Check

_MOST_COLUMNS = 8  # of amounts, from the right, among which products and balances are sought
_MOST = 0.75  # of the rows
_FEWEST_HOLDING = 3  # rows
_TELLING = 100  # units of its last digit; a smaller result comes out right by chance


def products(amounts: Amounts) -> Iterator[Check]:
    values, units = amounts.values, amounts.units
    for first, second, result in combinations(_last_columns(amounts), 3):
        rows = np.flatnonzero((units[:, [first, second, result]] > 0).all(axis=1) & ~amounts.total_rows)
        if len(rows) < 2:
            continue
        a, b, product = (np.abs(values[rows, column]) for column in (first, second, result))
        holding = np.abs(a * b - product) < 1.01 * units[rows, result]
        is_telling = product >= _TELLING * units[rows, result]
        if (holding & is_telling & (a != 1) & (b != 1)).any() and _holds_mostly(holding, is_telling):
            for row, holds in zip(rows.tolist(), holding.tolist(), strict=True):
                yield Check("product", (row, result), ((row, first), (row, second)), holds)


def balances(amounts: Amounts) -> Iterator[Check]:
    """Yield the checks of a running balance.

    A balance changes by the amounts since the last one: those of one column, or of two with opposite signs.
    """
    columns, values = _last_columns(amounts), amounts.values
    for balance in columns[-2:]:
        rows = np.flatnonzero((amounts.units[:, balance] > 0) & ~amounts.total_rows)
        if len(rows) <= _FEWEST_HOLDING:
            continue
        others = [column for column in columns if column < balance][-3:]
        steps, unit = np.diff(values[rows, balance]), amounts.units[rows[1:], balance]
        moved = np.vstack([np.zeros(values.shape[1]), (values * ~amounts.total_rows[:, None]).cumsum(axis=0)])
        found = []
        for shift in (1, 0):  # the oldest row is the first, or the last
            between = np.diff(moved[rows + shift], axis=0)
            for terms in (*((column,) for column in others), *permutations(others, 2)):
                change = between[:, terms[0]] - between[:, terms[1:]].sum(axis=1)
                # One column may hold money in and money out alike, without a sign.
                miss = np.abs(steps) - np.abs(change) if len(terms) == 1 else steps - change
                found.append((np.abs(miss) < unit / 2, shift, terms))
        if not found:
            continue
        holding, shift, terms = max(found, key=lambda one: (one[0].sum(), len(one[2])))
        if _holds_mostly(holding, np.abs(steps) >= _TELLING * unit, spare=2):
            for start, end, holds in zip(
                rows[:-1].tolist(), rows[1:].tolist(), holding.tolist(), strict=True
            ):
                slots = [
                    (row, at)
                    for row in range(start + shift, end + shift)
                    for at in terms
                    if amounts.units[row, at]
                ]
                if slots:  # a row without any may open another account
                    result, other = (end, start) if shift else (start, end)
                    yield Check("balance", (result, balance), ((other, balance), *slots), holds)


def _last_columns(amounts: Amounts) -> list[int]:
    columns: list[int] = np.flatnonzero((amounts.units > 0).any(axis=0)).tolist()
    return columns[-_MOST_COLUMNS:]


def _holds_mostly(holding: Array, is_telling: Array, spare: int = 1) -> bool:
    """Return whether a relation holds in most rows, and in enough rows that it is not by chance.

    `spare` is the number of rows that one wrong cell breaks, which is allowed even in a short table.
    """
    broken, shown = int((~holding).sum()), int((holding & is_telling).sum())
    return shown >= min(_FEWEST_HOLDING, len(holding) - 1) and (
        holding.mean() >= _MOST or broken <= min(spare, shown)
    )
