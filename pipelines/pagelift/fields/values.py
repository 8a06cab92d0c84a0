"""Read printed text as a value of a field's type."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from pagelift.document.numbers.amounts import AmountReader, amount_at
from pagelift.document.numbers.dates import DateReader, date_at
from pagelift.document.numbers.locales import DateOrder
from pagelift.fields.pieces import Piece, Sheet
from pagelift.fields.spec import Field
from pagelift.records.page import Page

Reading = str | Decimal | date


@dataclass(frozen=True)
class Printed:
    """A value on the page."""

    text: str
    readings: Sequence[Reading]  # more than one if it is in doubt
    pieces: Sequence[Piece]
    end: int = 0  # where it ends in its piece
    looks_like_money: bool = False

    @property
    def amount(self) -> Decimal | None:
        """Its value, if it is a number and is certain."""
        return self.readings[0] if len(self.readings) == 1 and isinstance(self.readings[0], Decimal) else None


class Text:
    """A document's pieces, and the conventions by which its numbers and dates are read."""

    def __init__(self, pages: Sequence[Page], language: str | None, date_order: DateOrder | None) -> None:
        self.sheets = [Sheet(page) for page in pages]
        self.pieces = [piece for sheet in self.sheets for piece in sheet.pieces]
        texts = [piece.plain for piece in self.pieces]
        self._amounts, self._dates = AmountReader(pages, texts, language), DateReader(texts, date_order)

    def read(self, field: Field, piece: Piece, start: int = 0) -> Printed | None:
        """Return the value of the field's type that begins at `start`, if one does."""
        if field.is_numeric:
            amount = amount_at(piece.plain, start)
            if not amount or (field.type == "money" and amount.numeral.is_percentage):
                return None
            readings = self._amounts.readings(amount, field.type == "money")
            text = piece.text[start : amount.end].strip()
            return (
                Printed(
                    text, readings, [piece], amount.end, field.type == "money" and amount.looks_like_money
                )
                if readings
                else None
            )
        if field.type == "date":
            day = date_at(piece.plain, start)
            return day and Printed(piece.text[start : day.end], self._dates.readings(day), [piece], day.end)
        end = len(piece.text)
        if field.pattern:
            end = match.end() if (match := field.pattern.match(piece.plain, start)) else start
        return as_text(field, piece.text[start:end], [piece], end)


def as_text(field: Field, text: str, pieces: Sequence[Piece], end: int = 0) -> Printed | None:
    text = text.strip()
    return Printed(text, [field.aliases.get(text, text)], pieces, end) if text.strip("_.…-–— ") else None
