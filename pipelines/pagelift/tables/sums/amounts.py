"""A table's amounts as arrays, and the relations between them that can be checked."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.tables.numerals import Mark, Numeral, number_of, numeral_in

Slot = tuple[int, int]  # a row and a column

_LEADING_ZEROS = re.compile(r"^0+(?=\d)")
# A unit or a note's mark after a number, as in "20 pcs" and "4.00 *".
_SUFFIX = re.compile(r"(?<=\d) (?!CR|DR)[^\W\d]{1,5}\.?$|(?<=[\d)%]) ?[*†‡§#@]+$")
TOTAL_WORD = re.compile(
    r"\b(?:sub-?)?total(?:s|e|es|i|t)?\b|\bsum\b|summe|gesamt|\btotaal|\brazem|\bитого|\bвсего|[合小总總][计計]",
    re.IGNORECASE,
)
_RESULT = re.compile(
    r"\b(?:net|gross|balance|due|end(?:ing)?|closing|saldo|solde|brutto|netto)", re.IGNORECASE
)
_WORD = re.compile(r"[^\W\d]")


class Check(NamedTuple):
    """One instance of a relation, such as one column's total."""

    kind: Literal["total", "balance", "product"]
    result: Slot
    terms: tuple[Slot, ...]
    holds: bool

    @property
    def slots(self) -> set[Slot]:
        return {self.result, *self.terms}


@dataclass(frozen=True)
class Amounts:
    values: Array  # 0 where a cell has none
    units: Array  # of each one's last digit; 0 where there is none
    digits: Array  # how many are significant
    total_rows: Array  # whether a row's label calls it a total
    total_columns: Array
    result_rows: Array  # whether its label is missing, or is one that a total may have

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]], header_rows: int) -> Amounts:
        (values, units, digits), numerals = np.zeros((3, len(rows), len(rows[0]))), dict[Slot, Numeral]()
        for row in range(header_rows, len(rows)):
            for column, text in enumerate(rows[row]):
                if numeral := numeral_in(text) or numeral_in(_SUFFIX.sub("", text)):
                    numerals[row, column] = replace(numeral, digits=_LEADING_ZEROS.sub("", numeral.digits))
        mark = _decimal_mark(list(numerals.values()))
        for slot, numeral in numerals.items():
            if number := number_of(numeral, mark):
                digits[slot] = len(number.value.normalize().as_tuple().digits) * bool(number.value)
                values[slot] = number.value
                units[slot] = 10.0 ** -(number.decimals + 2 * numeral.is_percentage)
        heads = [" ".join(row[column] for row in rows[:header_rows]) for column in range(len(rows[0]))]
        labels = [" ".join(row) for row in rows]
        total_rows, total_columns = (
            np.array([bool(TOTAL_WORD.search(one)) for one in some]) for some in (labels, heads)
        )
        result_rows = np.array([bool(_RESULT.search(one)) or not _WORD.search(one) for one in labels])
        return cls(values, units, digits, total_rows, total_columns, result_rows)

    @property
    def mirrored(self) -> Amounts:
        """The same amounts, transposed."""
        return Amounts(
            self.values.T,
            self.units.T,
            self.digits.T,
            self.total_columns,
            self.total_rows,
            self.total_columns,
        )


def _decimal_mark(numerals: Sequence[Numeral]) -> Mark:
    """Return the decimal mark that fits more numerals. In a tie, three digits after a mark are thousands."""
    lead = sum(("." in marks) - ("," in marks) for marks in (numeral.marks for numeral in numerals))
    lead = lead or sum(("," in one.digits) - ("." in one.digits) for one in numerals)
    return "." if lead >= 0 else ","


def differs_in_one_digit(printed: float, right: float, unit: float) -> bool:
    """Return whether one misread digit would make `right` into `printed`."""
    if not unit or printed * right < 0:
        return False
    digits, others = (str(round(abs(value) / unit)) for value in (printed, right))
    # OCR may drop a first digit, but does not add one.
    if abs(printed) >= 1 and len(others) - len(digits) not in (0, 1):
        return False
    width = max(len(digits), len(others))
    return sum(a != b for a, b in zip(digits.zfill(width), others.zfill(width), strict=True)) == 1
