"""Parse numerals: numbers as they are written, with their digits, sign and unit."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

Mark = Literal[".", ","]

CURRENCY = r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₪₺]|EUR|USD|GBP|CHF"
# A currency may stand before or after a sign or a bracket: -$5, $-5, $ (265), ($265). A sign may also follow: 5.00-.
_NUMERAL = re.compile(
    rf"""(?P<outer_currency>(?:{CURRENCY})[ ]?)?
    (?:(?P<sign>[-−–+])[ ]?|(?P<bracket>\()[ ]?)?
    (?P<inner_currency>(?:{CURRENCY})[ ]?)?
    (?P<digits>[.,]?[0-9](?:[0-9.,'’ \xa0\u202f]*[0-9])?)
    (?P<inner_unit>[ \xa0\u202f]?(?:%|{CURRENCY}))?
    (?(bracket)[ ]?\))
    (?P<trailing_sign>[ ]?[-−–+])?
    (?P<outer_unit>[ ]?(?:%|{CURRENCY}))?""",
    re.VERBOSE,
)
# The digits, under each decimal mark. Thousands are grouped in threes; in India, in twos above the first three.
_DIGITS: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(
        r"(?P<whole>0|[1-9]\d*|[1-9]\d{0,2}(?:[,'’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,2}(?:\s\d{3})+(?=\.)|)"
        r"(?:\.(?P<fraction>\d+))?"
    ),
    ",": re.compile(r"(?P<whole>0|[1-9]\d*|[1-9]\d{0,2}(?:[.\s]\d{3})+)(?:,(?P<fraction>\d+))?"),
}
_CENTS = re.compile(r".*\d[.,]\d\d")
_LONGEST_UNGROUPED = 9  # digits; more of them make an identifier
_MOST_DIGITS = 15  # that a spreadsheet keeps


@dataclass(frozen=True)
class Numeral:
    digits: str  # with their separators
    sign: str = ""
    prefix: str = ""  # a currency, with any space that follows it
    suffix: str = ""  # a currency or a percent sign, with any space before it
    in_brackets: bool = False
    sign_trails: bool = False

    @property
    def is_bare(self) -> bool:
        """Whether it has no sign or unit, and so could also be a date, a version or a section number."""
        return not (self.sign or self.prefix or self.suffix)

    @property
    def has_minus(self) -> bool:
        return self.sign not in ("", "+")

    @property
    def is_percentage(self) -> bool:
        return "%" in self.suffix

    @property
    def has_currency(self) -> bool:
        return bool(self.prefix or self.suffix) and not self.is_percentage

    @property
    def marks(self) -> list[Mark]:
        """The decimal marks under which its digits make sense."""
        return [mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(self.digits)]


@dataclass(frozen=True)
class Number:
    numeral: Numeral
    value: Decimal  # 0.12 for 12 %
    decimals: int
    is_grouped: bool


def numeral_in(text: str) -> Numeral | None:
    """Parse a text that is exactly one numeral. Return None for any other text."""
    if not (match := _NUMERAL.fullmatch(text)):
        return None
    # After anything but an amount of money, a sign may mean a range with an open end, as in "1990-" or "65+".
    trailing_sign = (match["trailing_sign"] or "").strip()
    if trailing_sign and (match["sign"] or match["bracket"] or not _CENTS.fullmatch(match["digits"])):
        return None
    return Numeral(
        digits=match["digits"],
        sign=match["sign"] or trailing_sign,
        prefix=match["outer_currency"] or match["inner_currency"] or "",
        suffix=match["inner_unit"] or match["outer_unit"] or "",
        in_brackets=bool(match["bracket"]),
        sign_trails=bool(trailing_sign),
    )


def number_of(numeral: Numeral, mark: Mark) -> Number | None:
    """Return a numeral's value under this decimal mark, with brackets as a minus.

    Return None if its digits don't fit the mark, or are so many that it is an identifier.
    """
    if not (parts := _DIGITS[mark].fullmatch(numeral.digits)):
        return None
    whole, fraction = re.sub(r"\D", "", parts["whole"]), parts["fraction"] or ""
    has_unit = numeral.prefix or numeral.suffix
    is_identifier = len(whole) > _LONGEST_UNGROUPED and numeral.digits.isdigit() and not has_unit
    if is_identifier or len(whole + fraction) > _MOST_DIGITS:
        return None
    value = Decimal(f"{whole or 0}.{fraction}")
    if numeral.in_brackets or numeral.has_minus:
        value = -value
    if numeral.is_percentage:
        value /= 100
    return Number(numeral, value, decimals=len(fraction), is_grouped=whole != parts["whole"])
