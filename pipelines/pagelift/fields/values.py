"""Read printed text as a value of a field's type."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import IntEnum, auto

from pagelift.document.numbers.amounts import AmountReader, amount_at
from pagelift.document.numbers.dates import DateReader, date_at
from pagelift.document.numbers.locales import DateOrder
from pagelift.fields.label_index import Label
from pagelift.fields.pieces import Piece, Sheet
from pagelift.fields.spec import Field
from pagelift.records.page import Page

Interpretation = str | Decimal | date

_UNIT = re.compile(r"(?: [^\W\d]{1,3})?")


@dataclass(frozen=True)
class Printed:
    """A value on the page."""

    text: str
    interpretations: Sequence[Interpretation]  # more than one if it is in doubt
    pieces: Sequence[Piece]
    end: int = 0  # where it ends in its piece
    looks_like_money: bool = False

    @property
    def amount(self) -> Decimal | None:
        """The value, if it is an unambiguous number."""
        return (
            self.interpretations[0]
            if len(self.interpretations) == 1 and isinstance(self.interpretations[0], Decimal)
            else None
        )


class Way(IntEnum):
    """A value's position relative to its label, from the most reliable to the least."""

    BESIDE = auto()
    BELOW = auto()
    CROWDED = auto()  # see `is_crowded`
    IN_A_ROW = auto()  # among several amounts
    IN_A_COLUMN = auto()
    UNLABELLED = auto()


@dataclass(frozen=True)
class Candidate:
    printed: Printed
    label: Label | None
    rank: int  # of its label
    way: Way


class Text:
    """A document's pieces, and the conventions by which its numbers and dates are read."""

    def __init__(self, pages: Sequence[Page], language: str | None, date_order: DateOrder | None) -> None:
        self.sheets = [Sheet(page) for page in pages]
        self.pieces = [piece for sheet in self.sheets for piece in sheet.pieces]
        texts = [piece.plain for piece in self.pieces]
        self._amounts, self._dates = AmountReader(pages, texts, language), DateReader(texts, date_order)

    @property
    def has_cents(self) -> bool:
        return bool(self._amounts.with_cents)

    def read(self, field: Field, piece: Piece, start: int = 0) -> Printed | None:
        """Return the value of the field's type that begins at `start`, if one does."""
        if field.is_numeric:
            amount = amount_at(piece.plain, start)
            if not amount or (field.type == "money" and amount.numeral.is_percentage):
                return None
            interpretations = self._amounts.interpretations(amount, field.type == "money")
            text = piece.text[start : amount.end].strip()
            return (
                Printed(
                    text,
                    interpretations,
                    [piece],
                    amount.end,
                    field.type == "money" and amount.looks_like_money,
                )
                if interpretations
                else None
            )
        if field.type == "date":
            if not (day := date_at(piece.plain, start)):
                return None
            return Printed(piece.text[start : day.end], self._dates.interpretations(day), [piece], day.end)
        if field.pattern:
            match = field.pattern.match(piece.plain, start)
            return match and matched_text(field, piece, match)
        return as_text(field, piece.text[start:], [piece], len(piece.text))

    def last_amount(self, field: Field, piece: Piece) -> Printed | None:
        """Return the amount with which the piece ends, if its value is certain. A short unit may follow it."""
        values = (self.read(field, piece, word.start()) for word in re.finditer(r"\S+", piece.plain))
        value = next((one for one in values if one and _UNIT.fullmatch(piece.plain, one.end)), None)
        return value if value and value.amount is not None else None


def matched_text(field: Field, piece: Piece, match: re.Match[str]) -> Printed | None:
    """Return the match's group `value` if it has one, and otherwise all of it."""
    start, end = match.span(match.re.groupindex.get("value", 0))
    return as_text(field, piece.text[start:end], [piece], match.end())


def as_text(field: Field, text: str, pieces: Sequence[Piece], end: int = 0) -> Printed | None:
    text = text.strip()
    return Printed(text, [field.aliases.get(text, text)], pieces, end) if text.strip("_.…-–— ") else None
