"""Find dates in a line of text, and settle the order of day and month from their document."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from pagelift.document.numbers.languages import convention_of_text
from pagelift.document.numbers.locales import DateOrder, currencies, date_order, folded, month_numbers
from pagelift.records.text.joining import is_cjk

_NAME = r"(?P<m>[^\W\d_]{3,12})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|º|°|\.)?"
_YEAR = r"(?P<y>(?:19|20)\d\d|\d\d(?![:.]\d))"
_FORMS = [
    re.compile(rf"(?<![\d/])(?<!\d[.,-]){form}(?!\d|[.,]\d)", re.IGNORECASE)
    for form in (
        rf"(?P<a>\d\d?)(?P<mark>[./-]) ?(?P<b>\d\d?)(?P=mark) ?{_YEAR}",
        r"(?P<y>(?:19|20)\d\d)(?P<mark>[./-]) ?(?P<m>\d\d?)(?P=mark) ?(?P<d>\d\d?)",
        r"(?:(?P<era>令和) ?)?(?P<y>(?(era)\d\d?|\d{4})) ?[年년] ?(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日일]?",
        rf"{_DAY}[ /-]*(?:de |of )?{_NAME}[ ,/'-]*(?:del? )?{_YEAR}",
        rf"\b{_NAME}[ /-]?{_DAY}(?: ?, ?|[ /-]){_YEAR}",
        rf"(?P<y>(?:19|20)\d\d)\.?[ /-]{_NAME}[ /-](?P<d>\d\d?)",
    )
]
_COMPACT = re.compile(r"(?P<y>20\d\d)(?P<m>\d\d)(?P<d>\d\d)(?!\d)")  # a date only where one is expected
_HAS_A_DATES_DIGITS = re.compile(r"\d\D{1,20}\d\d|\d{4}\D")
_BEFORE_REIWA = 2018
_LAST_SHORT_YEAR = 68  # as in POSIX, 69 is 1969
# Sellers in any country bill in these, so they say nothing of where a document was written.
_WORLD_CURRENCIES = frozenset(("$", "€", "£", "USD", "EUR", "GBP", "ALL", "TOP", "CUP"))
_BESIDE_AN_AMOUNT = re.compile(
    r"(\b[^\W\d]{2,3}|₹)\.?\s?\d[\d,.]*[.,]\d\d\b|\d[.,]\d\d ?([^\W\d]{2,3})\b|\((\w{2,3})\)"
)
_US_STATES = (
    "AL|AK|AZ|AR|CA|CO|CT|DC|DE|FL|GA|HI|ID|IL|IN|IA|KS|KY|LA|ME|MD|MA|MI|MN|MS|MO|MT|NE|NV|NH|NJ|NM|NY|NC|ND|OH|OK|OR"
    "|PA|RI|SC|SD|TN|TX|UT|VT|VA|WA|WV|WI|WY"
)
_ENGLISH_COUNTRIES: tuple[tuple[DateOrder, str, re.Pattern[str]], ...] = (
    ("mdy", r"\$|USD", re.compile(rf"\w,? (?:{_US_STATES}),? (\d{{5}})\b")),
    ("dmy", "£|GBP", re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b")),
    ("dmy", r"\$|AUD", re.compile(r"\b(?:NSW|VIC|QLD|SA|WA|TAS|ACT|NT),? (\d{4})\b")),
)
_SAMPLE_LENGTH = 5000  # characters


@dataclass(frozen=True)
class PrintedDate:
    text: str
    start: int
    end: int
    days: dict[str, date]  # by order where day and month are both numbers
    mark: str  # between those numbers


def date_at(text: str, start: int) -> PrintedDate | None:
    """Return the date that begins at `start`, if one does."""
    matches = (form.match(text, start) for form in (*_FORMS, _COMPACT))
    return next(filter(None, map(_date_of, filter(None, matches))), None)


def dates_in(text: str) -> Iterator[PrintedDate]:
    if _HAS_A_DATES_DIGITS.search(text):
        yield from filter(None, (_date_of(match) for form in _FORMS for match in form.finditer(text)))


def _date_of(match: re.Match[str]) -> PrintedDate | None:
    parts = match.groupdict()
    year = parts["y"]
    if first := parts.get("a"):
        interpretations = {"dmy": (year, parts["b"], first), "mdy": (year, first, parts["b"])}
        if len(year) == len(first) == 2:
            interpretations["ymd"] = (first, parts["b"], year)
    else:
        months = [parts["m"]] if parts["m"].isdecimal() else month_numbers().get(folded(parts["m"]), ())
        interpretations = {f"month {month}": (year, month, parts["d"]) for month in sorted(months)}
    days = {}
    for order, numbers in interpretations.items():
        number, month, day = map(int, numbers)
        if parts.get("era"):
            number += _BEFORE_REIWA
        elif number < 100:
            number += 2000 if number <= _LAST_SHORT_YEAR else 1900
        with contextlib.suppress(ValueError):
            days[order] = date(number, month, day)
    return PrintedDate(match[0], *match.span(), days, parts["mark"] if first else "") if days else None


class DateReader:
    """Parses one document's dates, using its order of day and month."""

    def __init__(self, texts: Sequence[str], order: DateOrder | None) -> None:
        """`order` is the one that the user named."""
        self._texts, self._named = texts, order

    def interpretations(self, printed: PrintedDate) -> list[date]:
        """Return every possible value of a date. More than one means that it is ambiguous."""
        days = self._possible(printed)
        if len(set(days.values())) > 1 and printed.mark:
            orders = self._orders(printed.mark)
            days = {order: day for order, day in days.items() if order in orders} or days
        return sorted(set(days.values()))

    def _possible(self, printed: PrintedDate) -> dict[str, date]:
        """Return the possible dates by order.

        A two-digit year comes first only in CJK text, or if the user chose that order.
        """
        if self._named == "ymd" or self._has_cjk:
            return printed.days
        return {order: day for order, day in printed.days.items() if order != "ymd"}

    def _orders(self, mark: str) -> set[str | None]:
        """Return the document's likely date orders for a separator.

        Its unambiguous dates take priority. If they disagree, the order stays ambiguous.
        """
        shown: set[str | None] = {*self._shown.get(mark, ())}
        if shown or self._named:
            return shown or {self._named}
        if order := self._of_currency or self._of_addresses:
            return {order}
        has_dollars = "$" in self._text.replace("R$", "")
        if mark == ".":  # dots go with day and month, in that order, wherever the year comes last
            return {self._of_language if has_dollars or self._has_cjk else "dmy"}
        # Spanish is written in the United States too, and French in Canada.
        return {None if has_dollars and self._of_language == "dmy" else self._of_language}

    @cached_property
    def _text(self) -> str:
        return "\n".join(self._texts)

    @cached_property
    def _has_cjk(self) -> bool:
        return sum(map(is_cjk, set(self._text))) > 3

    @cached_property
    def _shown(self) -> dict[str, set[str]]:
        """For each separator, the orders of the dates that can be read in one order alone."""
        shown: dict[str, set[str]] = {}
        for printed in (printed for text in self._texts for printed in dates_in(text)):
            if printed.mark and len(days := self._possible(printed)) == 1:
                shown.setdefault(printed.mark, set()).update(days)
        return shown

    @cached_property
    def _of_currency(self) -> DateOrder | None:
        signs = {"".join(groups) for groups in _BESIDE_AN_AMOUNT.findall(self._text)} - _WORLD_CURRENCIES
        orders = {date_order(f"und_{country}") for sign in signs for country in currencies().get(sign, ())}
        return orders.pop() if len(orders) == 1 else None

    @cached_property
    def _of_addresses(self) -> DateOrder | None:
        """The date order of the country that has two addresses and its currency in the text.

        The language alone gives no order for English.
        """
        orders = {
            order
            for order, sign, postcode in _ENGLISH_COUNTRIES
            if len(set(postcode.findall(self._text))) > 1 and re.search(sign, self._text)
        }
        return orders.pop() if len(orders) == 1 else None

    @cached_property
    def _of_language(self) -> DateOrder | None:
        words = " ".join(re.findall(r"[^\W\d_]+", self._text[:_SAMPLE_LENGTH]))
        return convention_of_text(words, date_order)
