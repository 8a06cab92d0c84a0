"""Find the candidates for a field: the values that stand after or below its labels."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from decimal import Decimal
from itertools import permutations

from pagelift.document.numbers.dates import dates_in
from pagelift.fields.free_text import free_text, heads_a_column, is_crowded
from pagelift.fields.label_index import Label, LabelIndex, has_no_more, value_starts
from pagelift.fields.labels import NAME_LABEL, PERCENTAGE, Labels, key_of
from pagelift.fields.pieces import Piece
from pagelift.fields.spec import Field
from pagelift.fields.values import Candidate, Printed, Text, Way

_ROUNDING = Decimal("0.02")
_NO_LABEL = re.compile(r"\d$|:|\d[.,]\d\d\b(?! ?%|[.,]\d)")  # a * stands for no value
_WORDS_BEFORE = re.compile(r"[^\W\d]+[., ]+$|^[^\d:]+/ ?$")  # as in "Order no. / Date"
_COUNT = re.compile(r"\d+(?:[.,]\d+)? ?[^\W\d]{1,6}\.?")  # such as "3 pcs"
_SLASH = re.compile(" / ")
_LONGEST_UNIT = 3  # characters
_MOST_DETAILS = 3  # labelled lines between a heading and the value below it


class Finder:
    def __init__(self, text: Text, index: LabelIndex, in_items: Container[Piece]) -> None:
        """`in_items` has the pieces of the line items. A document's amounts are not taken from those."""
        self.text, self._index, self._in_items = text, index, in_items

    def candidates(self, field: Field, labels: Labels) -> list[Candidate]:
        """Return the values of the field's type that stand at these labels, in reading order."""
        found = []
        for sheet in self.text.sheets if labels.group_count else ():
            for piece in (*sheet.pieces, *sheet.other_labels):
                end = 0
                for label in self._index.labels_in(piece).get(labels, ()):
                    if label.start >= end and (values := self._values_at(field, labels, label)):
                        found += values
                        end = label.end
        return found

    def _values_at(self, field: Field, labels: Labels, label: Label) -> list[Candidate]:
        piece, values, way = label.piece, list[Printed](), Way.BESIDE
        if _is_excluded(field, label):
            return []
        if piece.is_overruled:
            values = self._linked(field, piece)
        elif field.type == "text" and not field.pattern:
            value, way = free_text(field, label, self._index)
            values = [value] if value else []
        elif value := self._paired(field, label):
            values = [value]
        elif values := self._beside(field, label):
            way = Way.BESIDE if len(values) == 1 else Way.IN_A_ROW
        elif has_no_more(field, piece, label.end):
            values, way = self._below(field, labels, piece)
            if not values:
                values, way = self._linked(field, piece), Way.BELOW
        if values and way < Way.CROWDED and field.type == "text" and is_crowded(piece, values[0]):
            way = Way.CROWDED
        if field.is_numeric:
            values = [value for value in values if value.pieces[0] not in self._in_items]
        return [Candidate(value, label, label.match.rank, way) for value in values]

    def _first(self, field: Field, piece: Piece, start: int = 0) -> Printed | None:
        if field.type == "text" and (name := NAME_LABEL.match(piece.plain, start)):
            start = name.end()
        values = (self.text.read(field, piece, at) for at in value_starts(field, piece, start))
        return next(filter(None, values), None)

    def _paired(self, field: Field, label: Label) -> Printed | None:
        """Return a label's value in a combined field, such as "17 / 4 May 2026" under "Number / Date"."""
        piece = label.piece
        head = piece.plain.partition(":")[0]
        names, at = head.split("/"), head.count("/", 0, label.start)
        if len(names) < 2 or key_of(names[at]) != key_of(piece.plain[label.start : label.end]):
            return None
        for other, start in ((piece, len(head) + 1), (piece.right, 0), (piece.below, 0)):
            starts = [start, *(mark.end() for mark in _SLASH.finditer(other.plain, start))] if other else []
            if other and len(starts) == len(names):
                return self._first(field, other, starts[at])
        return None

    def _beside(self, field: Field, label: Label) -> list[Printed]:
        """Return the values to the right of a label. Only amounts can have several."""
        piece: Piece | None = label.piece
        start, values, passed = label.end, list[Printed](), label.piece.plain[label.start : label.end]
        while piece:
            if value := self._first(field, piece, start):
                passed += piece.plain[start : value.end].removesuffix(value.text)
                if not field.is_numeric:
                    return [value] if self._belongs_to(field, label, value, ":" in passed) else []
                if field.type == "money" and not value.looks_like_money and _COUNT.fullmatch(piece.plain):
                    piece, start = piece.right, 0
                elif field.type == "money" and piece.right and piece.right.plain == "%":
                    piece, start = piece.right.right, 0
                elif field.excluded.match_whole(piece.plain[value.end :]):  # as in "Total 100.00 net"
                    break
                else:
                    values.append(value)
                    start = value.end
            elif has_no_more(field, piece, start):
                passed += f" {piece.plain[start:]}"
                piece, start = piece.right, 0
            else:
                break
        if field.type == "number":
            return values[:1]
        # A whole number may be a count, as in "Total 3 $45.00" and "Total 3 items".
        has_words = piece and values and values[-1].pieces[0] is piece
        amounts = [value for value in values if value.looks_like_money] or ([] if has_words else values)
        return _at_the_rate(amounts, passed) or amounts

    def _belongs_to(self, field: Field, label: Label, value: Printed, has_colon: bool) -> bool:
        """Whether a date or a text beside the label is its value. Without a colon, words may be a longer label."""
        piece = value.pieces[0]
        if piece is label.piece:
            return has_colon or any(map(str.isdigit, value.text))
        if NAME_LABEL.match(piece.plain):
            return True
        if field.type == "text" and not any(map(str.isdigit, value.text)):
            is_a_head = self._index.is_a_label(piece) or field.excluded.occur_in(value.text)
            return not is_a_head and not heads_a_column(label.piece, piece, label.piece.below)
        return has_colon or self._stands_alone(field, value)

    def _stands_alone(self, field: Field, value: Printed) -> bool:
        """Return whether a value fills its piece, apart from a date's time or an amount's unit."""
        piece = value.pieces[0]
        rest = piece.plain[value.end :]
        if field.type == "date":
            return not any(dates_in(rest))
        if field.type == "text" and self._index.is_a_label(piece) and not NAME_LABEL.match(piece.plain):
            return False
        return len(rest.strip()) <= (_LONGEST_UNIT if field.is_numeric else 0) or rest.startswith(
            (" (", ", ")
        )

    def _below(self, field: Field, labels: Labels, head: Piece) -> tuple[list[Printed], Way]:
        """Return the values below a label, and their placement.

        In a column of several, those in a row that also has one of the labels are preferred.
        """
        values, piece = list[Printed](), self._past_details(head) if field.type == "text" else head.below
        is_a_column = head.is_in_head and field.is_numeric
        has_own_rows = piece is not None and piece.block is head.block
        while piece and not ((values or has_own_rows) and head.cell and piece.block is not head.block):
            if field.type == "text" and piece.linked and NAME_LABEL.fullmatch(piece.plain):
                piece = piece.linked[0]
            value = self._first(field, piece)
            if value and self._stands_alone(field, value):
                values.append(value)
            elif not (piece.cell and is_a_column) and (values or not has_no_more(field, piece)):
                break
            if values and not (piece.cell or field.is_numeric):
                break
            piece = piece.below
        if field.type == "money":
            # Among amounts with cents, a column of whole numbers holds counts.
            whole = values if len(values) == 1 and not self.text.has_cents else []
            values = [value for value in values if value.looks_like_money] or whole
        if len(values) < 2:
            return values, Way.BELOW
        named = [v for v in values if any(self._index.label_of(p, labels) for p in _row_before(v.pieces[0]))]
        if named and self._is_in_a_row_of_amounts(field, named[-1].pieces[0]):
            return named, Way.BELOW
        return values, Way.IN_A_COLUMN

    def _past_details(self, head: Piece) -> Piece | None:
        """Return the first line below a heading such as "Seller:" that is no detail such as "ID: 12"."""
        piece, is_a_heading = head.below, head.plain.endswith(":") or head.block.type == "heading"
        for _ in range(_MOST_DETAILS if is_a_heading and not head.right else 0):
            if piece and self._index.is_a_label(piece) and not NAME_LABEL.match(piece.plain):
                has_value = piece.linked or not piece.plain.endswith(":")
                piece = piece.below if has_value else None
        return piece

    def _is_in_a_row_of_amounts(self, field: Field, piece: Piece) -> bool:
        return any(self._first(field, other) for other in (piece.left, piece.right) if other)

    def _linked(self, field: Field, label: Piece) -> list[Printed]:
        piece = next((one for one in label.linked if not has_no_more(field, one)), None)
        value = self._first(field, piece) if piece else None
        return [value] if value and self._stands_alone(field, value) else []


def _is_excluded(field: Field, label: Label) -> bool:
    """Return whether a word under `except` comes just before the label, or is among those that its * matches."""
    text = label.piece.plain
    if (before := _WORDS_BEFORE.search(text, 0, label.start)) and field.excluded.occur_in(before[0]):
        return True
    if field.type == "money" and "%" in PERCENTAGE.sub("", text):
        return True  # the head of a column of rates
    printed = text[label.start : label.end]
    return not label.is_exact and (
        bool(_NO_LABEL.search(printed)) or field.excluded.exclude(printed, label.match)
    )


def _at_the_rate(amounts: Sequence[Printed], label: str) -> list[Printed]:
    """Return the amount that is the label's percentage of another, as in "VAT 20% 100.00 20.00"."""
    if rate := PERCENTAGE.search(label):
        share = Decimal(rate[1].replace(",", ".")) / 100
        for part, whole in permutations(amounts, 2):
            if (
                part.amount is not None
                and whole.amount
                and abs(whole.amount * share - part.amount) < _ROUNDING
            ):
                return [part]
    return []


def _row_before(piece: Piece) -> Iterator[Piece]:
    while piece.left:
        yield (piece := piece.left)
