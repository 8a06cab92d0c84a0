"""Read the figures in a table's cells as numbers. Whatever is in doubt stays text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from pagelift.core.page import Cell

_CURRENCY = r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₪₺]"
# A currency may stand before or after a sign or a bracket: -$5, $-5, $ (265), ($265).
_FIGURE = re.compile(
    rf"""(?P<outer_currency>(?:{_CURRENCY})[ ]?)?
    (?:(?P<sign>[-−–+])[ ]?|(?P<bracket>\()[ ]?)?
    (?P<inner_currency>(?:{_CURRENCY})[ ]?)?
    (?P<digits>[.,]?[0-9](?:[0-9.,'’ \xa0\u202f]*[0-9])?)
    (?P<inner_unit>[ \xa0\u202f]?(?:%|{_CURRENCY}))?
    (?(bracket)[ ]?\))
    (?P<outer_unit>[ ]?%)?""",
    re.VERBOSE,
)
# The digits, under each decimal mark. Thousands are grouped in threes; in India, in twos above the first three.
_DIGITS = {
    ".": re.compile(
        r"(?P<whole>0|[1-9]\d*|[1-9]\d{0,2}(?:[,'’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,2}(?:\s\d{3})+(?=\.)|)"
        r"(?:\.(?P<fraction>\d+))?"
    ),
    ",": re.compile(r"(?P<whole>0|[1-9]\d*|[1-9]\d{0,2}(?:[.\s]\d{3})+)(?:,(?P<fraction>\d+))?"),
}
_SPACED_DIGITS = re.compile(r"[\d\s]+")  # may be one number, two, or a telephone number
_ADDRESS = re.compile(r"(?:[12]\d\d\.){3}[0-2]\d\d")  # of a computer
_ZERO_LED = re.compile(r"0\d+")
_LONGEST_UNGROUPED = 9  # digits; more of them make an identifier
_MOST_DIGITS = 15  # that a spreadsheet keeps
_MAJORITY = 3  # a decimal mark is the table's if this many times more figures show it than show the other


@dataclass(frozen=True)
class Number:
    """A figure's value, and how it was written."""

    value: Decimal  # 0.12 for 12 %
    decimals: int
    is_grouped: bool
    prefix: str  # a currency, with any space that follows it
    suffix: str  # a currency or a percent sign, with any space before it
    in_brackets: bool
    has_plus: bool


def is_figure(text: str) -> bool:
    """Whether a text is only digits, with their sign and unit."""
    return bool(_FIGURE.fullmatch(text))


def numbers_in(cells: Sequence[Cell], head_rows: int) -> dict[tuple[int, int], Number]:
    """The cells below the head that are certainly numbers, by row and column."""
    body = [cell for cell in cells if cell.row >= head_rows]
    figures = {
        (cell.row, cell.column): match
        for cell in body
        if (match := _FIGURE.fullmatch(cell.text))
        and not _is_struck(cell)
        and not _ADDRESS.fullmatch(cell.text)
    }
    mark = _decimal_mark(figures.values())
    code_columns = {column for (_, column), match in figures.items() if _ZERO_LED.fullmatch(match[0])}
    has_minus_signs = any(match["sign"] not in (None, "+") for match in figures.values())
    aside_rows = _rows_in_brackets(body)
    numbers = {}
    for (row, column), match in figures.items():
        is_code = column in code_columns and match[0].isdigit()
        # Brackets also hold standard errors, shares and the numbers of notes.
        is_aside = match["bracket"] and (has_minus_signs or row in aside_rows or column == 0)
        if not is_code and not is_aside and (number := _number(match, mark)):
            numbers[row, column] = number
    return numbers


def _is_struck(cell: Cell) -> bool:
    return any("strikethrough" in span.styles for span in cell.spans or ())


def _rows_in_brackets(cells: Sequence[Cell]) -> set[int]:
    """Rows with decimals in brackets and no label, as papers print standard errors below their estimates."""
    return {
        row
        for row, in_row in groupby(cells, key=lambda cell: cell.row)
        if all(re.fullmatch(r"\(\d*[.,]\d\d?\d?\d?\)|", cell.text) for cell in in_row)
    }


def _marks_that_fit(digits: str) -> list[str]:
    return [mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits)]


def _decimal_mark(figures: Iterable[re.Match[str]]) -> str | None:
    """The decimal mark that a table's figures show: "" if they show none, and None if they disagree."""
    votes = Counter[str]()
    for match in figures:
        marks, digits = _marks_that_fit(match["digits"]), match["digits"]
        if len(marks) == 1 and not _SPACED_DIGITS.fullmatch(digits):
            # A bare "1,2" may be a list, so it takes two such to show a decimal comma.
            may_be_list = re.fullmatch(r"[1-9]\d*,\d+", match[0])
            votes[marks[0]] += 1 if may_be_list else 2
    if not votes:
        return ""
    (mark, count), others = votes.most_common(1)[0], votes.total() - max(votes.values())
    return mark if count >= max(2, _MAJORITY * others) else None


def _mark_for(digits: str, tables_mark: str | None) -> str | None:
    """The decimal mark to read these digits by, if it is beyond doubt."""
    fitting = _marks_that_fit(digits)
    if tables_mark:
        return tables_mark if tables_mark in fitting else None
    if digits.isdigit() or ("." in digits and "," in digits):
        return next(iter(fitting), None)
    # With nothing to go by, 81,797 is thousands: a table with decimal commas seldom has only such figures.
    return "." if tables_mark == "" and "," in digits and "." in fitting else None


def _number(match: re.Match[str], tables_mark: str | None) -> Number | None:
    mark = _mark_for(match["digits"], tables_mark)
    if not mark or not (parts := _DIGITS[mark].fullmatch(match["digits"])):
        return None
    whole, fraction = re.sub(r"\D", "", parts["whole"]), parts["fraction"] or ""
    prefix = match["outer_currency"] or match["inner_currency"] or ""
    suffix = match["inner_unit"] or match["outer_unit"] or ""
    is_identifier = len(whole) > _LONGEST_UNGROUPED and match["digits"].isdigit() and not (prefix or suffix)
    if is_identifier or len(whole + fraction) > _MOST_DIGITS:
        return None
    value = Decimal(f"{whole or 0}.{fraction}")
    is_negative = match["bracket"] or match["sign"] not in (None, "+")
    return Number(
        value=(-value if is_negative else value) / (100 if "%" in suffix else 1),
        decimals=len(fraction),
        is_grouped=whole != parts["whole"],
        prefix=prefix,
        suffix=suffix,
        in_brackets=bool(match["bracket"]),
        has_plus=match["sign"] == "+",
    )
