"""Find amounts in a line of text, and read them by the decimal mark of their document."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, cached_property

from pagelift.document.numbers.locales import currencies
from pagelift.document.numbers.marks import DocumentMarks
from pagelift.document.numbers.quantities import Quantity
from pagelift.records.page import Page
from pagelift.tables.numerals import Mark, Numeral, number_of

_CENTS = re.compile(r"\d[.,]\d\d$")


@cache
def currency_pattern() -> str:
    """A regular expression for a currency's sign, code or name."""
    names = "|".join(map(re.escape, sorted(currencies(), key=lambda name: (-len(name), name))))
    return rf"(?:(?:[A-Z]{{1,2}})?\$|[€£¥₹₩₽₪₺元円]|(?<![^\W\d])(?:{names}|(?i:euros?))\.?(?![^\W\d]))"


@cache
def _amount_pattern() -> re.Pattern[str]:
    currency = currency_pattern()
    return re.compile(
        rf"""(?P<outer>(?:{currency}[ ]*){{1,2}})?
        (?:(?P<sign>[-−–+▲△])[ ]?|(?P<bracket>\()[ ]?)?
        (?P<inner>{currency}[ ]?)?
        (?(outer)|(?(inner)|(?<![\d.,])))  # a currency may end in a full stop, as in Rs.500
        (?P<digits>\d+[.,][ ]\d\d(?=[ ]?{currency}|$)  # OCR may put a space after the mark
          |\d{{1,3}}(?:[ ]\d{{3}})+(?:[.,]\d+|(?=[ ]?{currency}|$))|\.?\d+(?:[.,'’]\d+)*)
        (?![.,:/'’-]?\d)
        (?P<no_cents>[.,][-–—]{{1,2}}|/-)?
        (?P<trailing>[-−–](?!\w))?
        (?P<unit>[ ]?(?:%|{currency}(?![ ]?\d)|{currency}(?=[ ]\d)(?(outer)(?!))))?
        (?(bracket)[ ]?\))
        (?P<credit>[ ]?CR\b)?""",
        re.VERBOSE,
    )


@dataclass(frozen=True)
class Amount:
    """A number as it is printed."""

    text: str
    end: int
    numeral: Numeral
    is_credit: bool  # followed by CR, whose sign depends on whose account it is

    @property
    def looks_like_money(self) -> bool:
        return self.numeral.has_currency or bool(_CENTS.search(self.numeral.digits))


def amount_at(text: str, start: int) -> Amount | None:
    """Return the amount that begins at `start`, if one does."""
    if not (match := _amount_pattern().match(text, start)):
        return None
    digits = re.sub("(?<=[.,]) ", "", match["digits"])
    # In "¥5,000-" the dash only closes the amount.
    trailing = match["trailing"] if _CENTS.search(digits) else None
    numeral = Numeral(
        digits=digits + (f"{match['no_cents'][0]}00" if (match["no_cents"] or "/")[0] != "/" else ""),
        sign=match["sign"] or trailing or "",
        prefix=match["outer"] or match["inner"] or "",
        suffix=match["unit"] or "",
        in_brackets=bool(match["bracket"]),
    )
    return Amount(match[0].strip(), match.end(), numeral, bool(match["credit"]))


class AmountReader:
    """Parses one document's amounts, using its decimal mark."""

    def __init__(self, pages: Sequence[Page], texts: Sequence[str], language: str | None) -> None:
        self._pages, self._texts, self._language = pages, texts, language

    def interpretations(self, amount: Amount, is_money: bool) -> list[Decimal]:
        """Return every possible value of an amount. More than one means that it is ambiguous."""
        numeral = amount.numeral
        marks = numeral.marks
        if len(marks) > 1 and not numeral.digits.isdigit() and (mark := self._mark_for(numeral)):
            marks = [mark]
        values = [number.value for mark in marks if (number := number_of(numeral, mark))]
        if amount.is_credit or (numeral.in_brackets and not is_money):
            values += [-value for value in values]
        return list(dict.fromkeys(value or abs(value) for value in values))

    def _mark_for(self, numeral: Numeral) -> Mark | None:
        if numeral.suffix.strip() in ("円", "元") or numeral.prefix.strip() == "¥":
            return "."
        quantities = [Quantity(0, 1, one, "", "", is_dated=False) for one in (numeral, *self.with_cents)]
        return self._marks.marks_for(quantities)[0]

    @cached_property
    def _marks(self) -> DocumentMarks:
        return DocumentMarks(self._pages, self._language)

    @cached_property
    def with_cents(self) -> list[Numeral]:
        """The standalone amounts with cents outside tables, which are more evidence of the decimal mark."""
        amounts = (
            amount for text in self._texts if (amount := amount_at(text, 0)) and amount.end == len(text)
        )
        with_cents = (amount.numeral for amount in amounts if _CENTS.search(amount.numeral.digits))
        return [replace(numeral, suffix="") for numeral in dict.fromkeys(with_cents)]
