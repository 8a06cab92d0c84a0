"""Decide which bracketed numbers are negative.

In financial statements brackets mean a minus. Elsewhere they hold percentages, years, standard errors or note
numbers.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import combinations

from pagelift.document.numbers.quantities import Quantity
from pagelift.tables.numerals import Number

Numbers = Mapping[Quantity, Number]  # with every bracket read as a minus

# Words for what is taken away, in English, German, French and Spanish.
_DEDUCTIONS = (
    r"loss(?:es)?|deficits?|expenses?|depreciation|amorti[sz]ation|impairments?|allowances?|eliminations?"
    r"|liabilit(?:y|ies)|decreases?|outflows?|treasury|write-?(?:offs?|downs?)|disposals?|repayments?|less:"
    r"|\w*verluste?|\w*aufwand|\w*aufwendungen|abschreibungen|pertes?|amortissements?|pérdidas?|gastos"
)
_DEDUCTION_WORD = re.compile(rf"\b(?:{_DEDUCTIONS})(?!\w)", re.IGNORECASE)
_ACCOUNT_WORD = re.compile(
    rf"\b(?:{_DEDUCTIONS}|net (?:income|sales|cash|change)|profits?|revenues?|earnings|ebitd?a?|cash flows?|assets"
    r"|operating (?:income|margin)|gross margin|equity|balance (?:at|as)"
    r"|dividends?|tax(?:es)?|costs? of|forfeited|\w*ergebnis|umsatz\w*|résultat|ingresos)(?!\w)",
    re.IGNORECASE,
)
# The name of a column of money, as on a card statement.
_MONEY_WORD = re.compile(
    r"\b(?:amounts?|balance|charges?|credits?|debits?|payments?|\w*betrag|saldo|montant|solde|importe)\b",
    re.IGNORECASE,
)
_CHANGE_WORD = re.compile(r"\b(?:change|variance|growth|adjustments?|veränderung|variation)\b", re.IGNORECASE)
# The name of a row or a column of remarks on other numbers.
_REMARK = re.compile(
    r"\b(?:(?:std|standard)\.? ?(?:err|dev)\w*|s\.?[ed]\.?m?|[tzp][- ](?:stat|val|ratio)\w*)(?!\w)"
    r"|^\W*(?:notes?|refs?|references?|rank|n|year|share|prior year|previous year|vorjahr)\W*$",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_LONGEST_SUM = 20  # rows or columns
_LEAST_TELLING = 100  # units of its last digit; smaller totals come out right by chance


def negative_ones(numbers: Numbers, quantities: Sequence[Quantity], wording: str) -> set[Quantity]:
    """The bracketed numbers that are certainly negative. `wording` is the table's caption, head and labels."""
    bracketed = [one for one in numbers if one.numeral.in_brackets and not _is_a_remark(one)]
    # A table that uses minus signs does not also use brackets for them.
    if not bracketed or any(one.numeral.has_minus for one in quantities):
        return set()
    rows, columns = _lines_of(numbers)
    remark_rows = _remark_rows(rows)
    bracketed = [one for one in bracketed if one.row not in remark_rows]
    bracketed_columns = {one.column for one in bracketed}
    is_account = (
        any(one.numeral.has_currency for column in bracketed_columns for one in columns[column])
        or _ACCOUNT_WORD.search(wording)
        or any(_has_a_difference(columns[column], numbers) for column in bracketed_columns)
    )
    signed_columns = {
        column
        for column in bracketed_columns
        if ((is_account or _is_money(columns[column], numbers)) and _may_be_signed(columns[column]))
        or _is_subtracted(columns[column], rows, numbers)
    }
    return {one for one in bracketed if one.column in signed_columns}


def _is_a_remark(one: Quantity) -> bool:
    numeral = one.numeral
    is_a_year = numeral.is_bare and _YEAR.fullmatch(numeral.digits)
    is_named_so = _REMARK.search(one.column_name) or _REMARK.search(one.row_name)
    return bool(one.column == 0 or is_a_year or is_named_so)


def _lines_of(numbers: Iterable[Quantity]) -> tuple[dict[int, list[Quantity]], dict[int, list[Quantity]]]:
    """The quantities of each row and of each column, in order."""
    rows, columns = defaultdict(list), defaultdict(list)
    for one in sorted(numbers, key=lambda one: (one.row, one.column)):
        rows[one.row].append(one)
        columns[one.column].append(one)
    return rows, columns


def _remark_rows(rows: Mapping[int, Sequence[Quantity]]) -> set[int]:
    """Return the unlabelled rows that are all in brackets, such as standard errors below estimates.

    A statement's totals may lack a label too, but they follow rows that are in brackets themselves.
    """

    def is_in_brackets(row: int) -> bool:
        return row in rows and all(one.numeral.in_brackets for one in rows[row])

    def has_brackets(row: int) -> bool:
        return any(one.numeral.in_brackets for one in rows.get(row, ()))

    unlabelled = {row for row in rows if is_in_brackets(row) and not rows[row][0].row_name}
    return {
        row
        for row in unlabelled
        if not any(
            has_brackets(above) and above not in unlabelled for above in range(row - _LONGEST_SUM, row)
        )
    }


def _is_money(column: Sequence[Quantity], numbers: Numbers) -> bool:
    """Whether all its numbers have cents, and its head names money or its bracketed rows start with a date."""
    is_dated = all(one.is_dated for one in column if one.numeral.in_brackets)
    has_cents = all(numbers[one].decimals == 2 and not one.numeral.is_percentage for one in column)
    return has_cents and (is_dated or bool(_MONEY_WORD.search(column[0].column_name)))


def _may_be_signed(column: Sequence[Quantity]) -> bool:
    """Return whether the brackets in a financial statement's column may mean a minus.

    A column that is all in brackets may instead hold percentages or last year's amounts.
    """
    first = column[0]
    if any(not one.numeral.in_brackets for one in column) or _DEDUCTION_WORD.search(first.column_name):
        return True
    if _CHANGE_WORD.search(first.column_name):
        return True
    is_of_amounts = not any(one.numeral.is_percentage for one in column)
    return (
        is_of_amounts and any(_DEDUCTION_WORD.search(one.row_name) for one in column) and _is_a_period(first)
    )


def _is_a_period(one: Quantity) -> bool:
    """Return whether the column's header names a year.

    A year in brackets does not count: it marks last year's amounts, given for comparison.
    """
    return bool(_YEAR.search(one.column_name)) and not re.search(rf"\({_YEAR.pattern}\)", one.column_name)


def _is_total(total: Number, parts: Sequence[Decimal]) -> bool:
    """Return whether `total` is the sum of parts of both signs, and too large to match by chance."""
    is_telling = abs(total.value).scaleb(total.decimals) >= _LEAST_TELLING
    return is_telling and min(parts) < 0 < max(parts) and sum(parts) == total.value


def _has_a_difference(line: Sequence[Quantity], numbers: Numbers) -> bool:
    """Whether one of the numbers is the sum of those just before it, if brackets are a minus."""
    values = [numbers[one].value for one in line]
    return any(
        _is_total(numbers[line[end]], values[start:end])
        for end in range(2, len(line))
        for start in range(max(0, end - _LONGEST_SUM), end - 1)
    )


def _is_subtracted(
    column: Sequence[Quantity], rows: Mapping[int, Sequence[Quantity]], numbers: Numbers
) -> bool:
    """Whether most of its rows add up across the table, as in "gross, (discount), net"."""
    bracketed = [one for one in column if one.numeral.in_brackets]
    adding_up = [one for one in bracketed if _is_subtracted_in_row(one, rows[one.row], numbers)]
    return 2 * len(adding_up) > len(bracketed)


def _is_subtracted_in_row(one: Quantity, row: Sequence[Quantity], numbers: Numbers) -> bool:
    values, at = [numbers[other].value for other in row], row.index(one)
    nearby = range(max(0, at - _LONGEST_SUM), min(len(row), at + _LONGEST_SUM))
    return any(
        _is_total(numbers[row[end]], values[start:end])
        for start, end in combinations(nearby, 2)
        if start <= at < end
    )
