"""Turn a document's pages and a fields file into a record."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import get_args

from pagelift.config.values import show_pages
from pagelift.document.numbers.locales import DateOrder
from pagelift.fields.choosing import contenders
from pagelift.fields.finding import Finder
from pagelift.fields.items import items_in
from pagelift.fields.label_index import Label, LabelIndex
from pagelift.fields.record import Record, Value
from pagelift.fields.spec import Field, Spec
from pagelift.fields.unlabelled import unlabelled
from pagelift.fields.values import Candidate, Interpretation, Printed, Text, Way
from pagelift.geometry.boxes import union
from pagelift.records.errors import ConfigError
from pagelift.records.page import NOWHERE, Page

_MOST_CANDIDATES = 10
_AMBIGUOUS = {
    "date": "the date could be read in more than one order",
    "number": "the decimal mark or the sign is in doubt",
    "money": "the decimal mark or the sign is in doubt",
}


def extract_record(
    source: str,
    pages: Sequence[Page],
    errors: Mapping[int, str],
    spec: Spec,
    language: str | None = None,
    date_order: DateOrder | None = None,
) -> Record:
    """Extract a document's fields and line items.

    `errors` has the missing pages. Any value could be on one of those, so the other pages then give only
    candidates.
    """
    if date_order not in (None, *get_args(DateOrder)):
        raise ConfigError(f"date_order must be one of {', '.join(get_args(DateOrder))}, not {date_order!r}")
    text, index = Text(pages, language, date_order), LabelIndex(spec)
    rows = items_in(spec, text, index)
    finder = Finder(text, index, {piece for row in rows for value in row.values() for piece in value.pieces})
    found = {field.name: finder.candidates(field, field.labels) for field in spec.fields}
    taken = [candidate.printed for candidates in found.values() for candidate in candidates]
    fields = {}
    for field in spec.fields:
        candidates = found[field.name] or unlabelled(field, text, taken)
        fields[field.name] = _value(field, contenders(field, candidates, finder), is_whole=not errors)
    if errors:
        first = errors[min(errors)]
        error = f"{'pages' if len(errors) > 1 else 'page'} {show_pages(sorted(errors))}: {first}"
        return Record(source=source, fields=fields, error=error)
    items = [
        {column.name: _cell_value(column, item.get(column.name)) for column in spec.columns} for item in rows
    ]
    return Record(source=source, fields=fields, items=items)


def failed_record(source: str, spec: Spec, error: str) -> Record:
    fields = {field.name: Value(reason="the document could not be read") for field in spec.fields}
    return Record(source=source, fields=fields, error=error)


def _value(field: Field, chosen: Sequence[Candidate], is_whole: bool) -> Value:
    values = [
        _placed(one.printed, interpretation, one.label)
        for one in chosen
        for interpretation in one.printed.interpretations
    ]
    if not is_whole:
        reason = "some pages of the document are missing"
    elif len(values) == 1:
        return values[0]
    elif not values:
        reason = "not found"
    elif len(chosen) == 1:
        reason = _AMBIGUOUS[field.type]
    else:
        reason = "several different values were found"
    return Value(reason=reason, candidates=values[:_MOST_CANDIDATES] or None)


def _cell_value(column: Field, printed: Printed | None) -> Value:
    if printed and not printed.interpretations:
        return _placed(printed, None, None).model_copy(update={"reason": f"not of the type {column.type}"})
    return _value(column, [Candidate(printed, None, 0, Way.BELOW)] if printed else [], is_whole=True)


def _placed(printed: Printed, interpretation: Interpretation | None, label: Label | None) -> Value:
    box = union(piece.bbox for piece in printed.pieces)
    return Value(
        value=interpretation,
        text=printed.text,
        label=label.piece.text[label.start : label.end] if label else None,
        page=printed.pieces[0].sheet.page.page,
        bbox=None if box == NOWHERE else box,
    )
