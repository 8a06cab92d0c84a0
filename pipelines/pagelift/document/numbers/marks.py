"""Decide whether the decimal mark is a point or a comma, for numerals such as 1,659.

A table's own unambiguous numerals come first, then those of the whole document, and then its language.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from pagelift.document.numbers.languages import convention_of_text, mark_of_language
from pagelift.document.numbers.quantities import Quantity, quantities_in
from pagelift.records.page import Page
from pagelift.tables.numerals import Mark, Numeral

# In prose, only a currency or a percent sign shows that digits are an amount.
_DIGITS = r"(?<![\w.,])(\d+(?:[.,'’]\d+)+)"
_AMOUNT = re.compile(
    rf"(?:[$€£¥₹]|\b(?:EUR|USD|GBP|CHF))\s?{_DIGITS}|{_DIGITS}\s?(?:[%€$£₽]|(?:EUR|USD|GBP|CHF)\b)"
)
_WORD = re.compile(r"[^\W\d_]+")
# Without a unit, these may be a section, a version, a day, a time, a month of a year, or an account's number.
_MAY_BE_A_NAME = re.compile(r"\d{1,2}\.\d\d?|\d\d?\.(?:19|20)\d\d|(?:19|20)\d\d\.\d+|\d{3}(?:\.\d{3}){2,}")
_MAY_BE_A_DAY_OR_TIME = re.compile(r"\d\d?\.[0-5]\d")
_MAY_BE_A_LIST = re.compile(r"[1-9]\d*,\d+")  # such as the notes "1,2"
_SPACED_DIGITS = re.compile(r"[\d\s]+")  # may be one number, two, or a telephone number
_CURRENCY_WITH_POINTS = re.compile(r"(?:US)?\$|[£¥₹₩]")

_VOTE = 2  # of an unambiguous numeral; one that may be a list has half of that
_OVERRULING_VOTES = 3 * _VOTE  # with fewer, a table or a document can't contradict what surrounds it
_MAJORITY = 3  # times the votes of the other mark
_SAMPLE_LENGTH = 5000  # characters of the document, from which its language is told


class _Votes:
    """Votes for each decimal mark, counted from numerals."""

    def __init__(self) -> None:
        self.sure = Counter[Mark]()
        # Numerals that fit one mark but may not be numbers. They can veto a mark, but not choose one.
        self.hints = Counter[Mark]()
        self.has_grouped_dollars = False  # as in $1,200

    def add_amount(self, digits: str) -> None:
        if len(marks := Numeral(digits).marks) == 1:
            self.sure[marks[0]] += _VOTE

    def add_table(self, quantities: Iterable[Quantity]) -> None:
        for quantity in quantities:
            numeral = quantity.numeral
            if _CURRENCY_WITH_POINTS.match(numeral.prefix) and "," in numeral.digits:
                self.has_grouped_dollars = True
            if len(marks := numeral.marks) != 1 or _SPACED_DIGITS.fullmatch(numeral.digits):
                continue
            is_a_label = quantity.column == 0 and "," not in numeral.digits
            if not numeral.is_bare:
                self.sure[marks[0]] += _VOTE
            elif is_a_label or _MAY_BE_A_NAME.fullmatch(numeral.digits):
                self.hints[marks[0]] += not (is_a_label or _MAY_BE_A_DAY_OR_TIME.fullmatch(numeral.digits))
            else:
                self.sure[marks[0]] += _VOTE // 2 if _MAY_BE_A_LIST.fullmatch(numeral.digits) else _VOTE

    @property
    def mark(self) -> Mark | None:
        """The decimal mark that the votes agree on, or None."""
        return next((mark for mark in self.sure if self.sure[mark] >= _VOTE and self.allow(mark)), None)

    @property
    def overrule(self) -> bool:
        return self.mark is not None and self.sure[self.mark] >= _OVERRULING_VOTES

    def allow(self, mark: Mark) -> bool:
        votes = self.sure + self.hints
        return votes[mark] >= _MAJORITY * (votes.total() - votes[mark])

    def within(self, wider_mark: Mark | None) -> Mark | None:
        """Return the decimal mark to use here, given that the wider context uses `wider_mark`."""
        if wider_mark is None or self.overrule:
            return self.mark
        return wider_mark if self.allow(wider_mark) else None


class DocumentMarks:
    """A whole document's evidence for its decimal mark."""

    def __init__(self, pages: Iterable[Page], language: str | None) -> None:
        """`language` is the one that the user named."""
        self._votes, self._language, self._sample = _Votes(), language, ""
        self._has_francs = False
        for block in (block for page in pages for block in page.blocks):
            texts = [cell.text for cell in block.cells] if block.cells else [block.text]
            if block.cells:
                self._votes.add_table(quantities_in(block))
            elif block.type not in ("code", "formula"):
                for digits in _amounts_in(block.text):
                    self._votes.add_amount(digits)
            self._has_francs = self._has_francs or any("CHF" in text for text in texts)
            if len(self._sample) < _SAMPLE_LENGTH:
                self._sample += " " + " ".join(_WORD.findall(" ".join(texts)))

    @cached_property
    def _of_language(self) -> Mark | None:
        # The Swiss write amounts with a point, in each of their languages.
        if self._has_francs:
            return None
        named = mark_of_language(self._language)
        found = convention_of_text(self._sample[:_SAMPLE_LENGTH], mark_of_language)
        # One --lang may have been given for a folder of several languages.
        return None if named and found and named != found else named or found

    def marks_for(self, quantities: Sequence[Quantity]) -> list[Mark | None]:
        """Return the decimal mark for each of a table's quantities, or None where it is ambiguous."""
        own = _Votes()
        own.add_table(quantities)
        return [self._mark_for(quantity, own) for quantity in quantities]

    def _mark_for(self, quantity: Quantity, table: _Votes) -> Mark | None:
        numeral, fitting = quantity.numeral, quantity.numeral.marks
        if not fitting:
            return None
        if numeral.digits.isdigit() or {".", ","} <= set(numeral.digits):
            return fitting[0]
        is_spaced = _SPACED_DIGITS.fullmatch(numeral.digits)
        if len(fitting) == 1 and not is_spaced and not numeral.is_bare:
            return fitting[0]
        if fitting == ["."] and table.allow(".") and self._votes.mark != ",":
            return "."  # nothing says that 3.50 is anything else
        mark = self._mark_of(table)
        if table.mark or self._votes.mark:
            return mark if mark in fitting else None
        return None if is_spaced else self._without_votes(quantity, mark, table)

    def _mark_of(self, table: _Votes) -> Mark | None:
        """Return a table's decimal mark, from its votes, the document's votes and the language.

        Detecting the language takes a second, so it is done only if it can change the answer.
        """
        if table.overrule:
            return table.mark
        in_document = self._votes.mark if self._votes.overrule else self._votes.within(self._of_language)
        if in_document is None and self._votes.mark:  # its few numerals contradict its language
            return None
        return table.within(in_document)

    def _without_votes(self, quantity: Quantity, mark: Mark | None, table: _Votes) -> Mark | None:
        """Return the decimal mark for a quantity when no numeral decides it.

        `mark` comes from the language alone, or is None.
        """
        numeral = quantity.numeral
        if (
            table.has_grouped_dollars
            and "," in numeral.digits
            and self._of_language is None
            and table.allow(".")
        ):
            return "."
        if mark != ".":
            return mark if mark in numeral.marks else None
        # Much English is written by people who use a decimal comma: 14.500 for thousands, 2,125 % and 1,659 €.
        if "." in numeral.digits:
            return "." if self._votes.hints["."] else None
        return None if numeral.suffix or "%" in quantity.column_name else "."


def _amounts_in(text: str) -> Iterator[str]:
    return (match[1] or match[2] for match in _AMOUNT.finditer(text))
