"""What is extracted from one document."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, PlainSerializer

from pagelift.records.page import BBox, optional


def as_written(value: str | Decimal | date | None) -> str:
    """Return a value as the CSV has it: 2026-03-04, -1234.50, or empty."""
    return f"{value:f}" if isinstance(value, Decimal) else str(value or "")


class Value(BaseModel):
    """A field's value. If it is None, `reason` says why."""

    value: Annotated[
        str | Decimal | date | None, PlainSerializer(as_written, when_used="json-unless-none")
    ] = None
    text: str | None = optional("As it is printed.")
    label: str | None = optional("The label that it was found by, as it is printed.")
    page: int | None = optional("The page's number, from 1.")
    bbox: BBox | None = optional("The box of its line or cell, unless the file gives no positions.")
    reason: str | None = optional("Why there is no value.")
    candidates: Sequence[Value] | None = optional("The values that it could have.")


class Record(BaseModel):
    """A document's fields and line items, by the names in the fields file."""

    source: str
    fields: dict[str, Value]
    items: list[dict[str, Value]] = []
    error: str | None = optional("Why the document, or a part of it, could not be read.")
    warning: str | None = optional("Set if only some of its pages were asked for.")

    @property
    def values(self) -> Mapping[str, str | Decimal | date | None]:
        """Each field's value alone."""
        return {name: field.value for name, field in self.fields.items()}
