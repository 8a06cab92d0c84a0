"""Run the arithmetic checks that apply to a table, and write a warning for each that fails."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pagelift.tables.sums.amounts import Amounts, Check, Slot
from pagelift.tables.sums.rows import balances, products
from pagelift.tables.sums.totals import totals

Rows = Sequence[Sequence[str]]

_FEWEST_AMOUNTS = 2
_QUOTED = 40  # characters of a label
_FAULTS = {
    "total": "is not the sum of its terms",
    "balance": "does not follow from the balance before it",
    "product": "is not the product of the amounts before it",
}


def checks_of(rows: Rows, header_rows: int) -> list[Check]:
    amounts = Amounts.of(rows, header_rows)
    if (amounts.units > 0).sum() < _FEWEST_AMOUNTS:
        return []
    across = (
        Check(check.kind, check.result[::-1], tuple(slot[::-1] for slot in check.terms), check.holds)
        for check in totals(amounts.mirrored, fewest_terms=2)
    )
    return [*totals(amounts, fewest_terms=1), *across, *products(amounts), *balances(amounts)]


def warnings_for(checks: Sequence[Check], rows: Rows, header_rows: int) -> dict[str, Slot]:
    """Name the cell that several failed checks share, or else each failed check's result."""
    broken, warnings = [check for check in checks if not check.holds], {}
    while broken:
        check = broken.pop(0)
        crossing = next((other for other in broken if len(other.slots & check.slots) == 1), None)
        slot, fault = check.result, _FAULTS[check.kind]
        if crossing:
            (slot,), fault = crossing.slots & check.slots, "does not fit the amounts around it"
            broken = [other for other in broken if slot not in other.slots]
        warnings[f"in a table, {_name_of(slot, rows, header_rows)} {fault}"] = slot
    return warnings


def _name_of(slot: Slot, rows: Rows, header_rows: int) -> str:
    row, column = slot
    label = next((text for text in rows[row] if sum(map(str.isalpha, text)) > 3), "")
    head = " ".join(text for text, _ in groupby(one[column] for one in rows[:header_rows]) if text)
    places = (
        f"{axis} {number + 1}" + (f", {text[:_QUOTED]!r}" if text else "")
        for axis, number, text in (("row", row, label), ("column", column, head))
    )
    return f"{rows[row][column]!r} ({'; '.join(places)})"
