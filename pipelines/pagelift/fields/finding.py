"""Find the candidates for each field: the values that stand after or below its labels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum, auto
from functools import cache
from itertools import permutations

from pagelift.document.numbers.amounts import currency_pattern
from pagelift.document.numbers.dates import dates_in
from pagelift.fields.labels import PERCENTAGE, WORD, Labels, Match, key_of
from pagelift.fields.pieces import Piece
from pagelift.fields.spec import Field, Spec
from pagelift.fields.values import Printed, Text, as_text
from pagelift.records.cells import column_count
from pagelift.records.text.joining import is_cjk

_LONGEST_LABEL = 12  # words
_LEAD_LENGTH = 12  # pieces
_ROUNDING = Decimal("0.02")
_NEAR = 1.5  # line heights
# A label begins a piece, or follows a number, a separator, a sentence, or a label with a value of one word.
_BEFORE_A_LABEL = re.compile(r"(?:^\W*|\d[^\s%]* |[/|•·,;(]\s*| [-–] |[^\W\d]{5}\. |: ?\S+ )\W*$")
_NO_LABEL = re.compile(r"\d$|:|\d[.,]\d\d\b(?! ?%|[.,]\d)")  # a * stands for no value
_PUNCTUATION = re.compile(r"[\s:#=*_…|]*(?:\.+(?!\d)[\s:#=*_…|]*)*")


class Way(IntEnum):
    """How a value stands to its label, from the surest way to the least sure."""

    BESIDE = auto()
    BELOW = auto()
    CROWDED = auto()  # see `_is_crowded`
    IN_A_ROW = auto()  # among several amounts
    IN_A_COLUMN = auto()
    UNLABELLED = auto()


@dataclass(frozen=True)
class Label:
    """A label where it is printed."""

    piece: Piece
    start: int
    end: int
    match: Match

    @property
    def is_exact(self) -> bool:
        return self.match.literal is None


@dataclass(frozen=True)
class Candidate:
    printed: Printed
    label: Label | None
    rank: int
    way: Way


@cache
def _remark() -> re.Pattern[str]:
    """What may stand between a label and its value: a rate, a currency, a weekday, or words in brackets."""
    return re.compile(
        rf"[(@ ]*\d+(?:[.,]\d+)? ?%\)?|\([^()]*[^\W\d][^()]*\)|\)|(?:in |en )?{currency_pattern()}|[-–] (?=\D|$)"
        r"|[^\W\d]{3,10}\.?,(?= \w+\.? \w+,? \d{4})"
    )


class Finder:
    def __init__(self, text: Text, spec: Spec) -> None:
        self.text = text
        every = (labels for field in spec.fields for labels in (field.labels, field.plus, field.minus))
        self._all = [labels for labels in (*every, spec.not_items) if labels.group_count]
        self._labels_in = cache(self._find_labels)

    def candidates(self, field: Field, labels: Labels) -> list[Candidate]:
        """Return the values of the field's type that stand at these labels, in reading order."""
        found = []
        for sheet in self.text.sheets:
            for piece in (*sheet.pieces, *sheet.other_labels):
                end = 0
                for label in self._labels_in(piece).get(labels, ()):
                    if label.start >= end and (values := self._values_at(field, labels, label)):
                        found += values
                        end = label.end
        return found

    def unlabelled(self, field: Field, taken: Sequence[Printed]) -> list[Candidate]:
        """Return the values that match the field's `unlabelled` patterns, but for those of other fields."""
        others = {(value.pieces[0], value.end) for value in taken}
        for pattern in field.unlabelled:
            values = [
                value
                for piece in self.text.pieces
                for start, value in self._matches(field, pattern, piece)
                if (piece, value.end) not in others and not field.excluded.occur_in(_lead(piece, start))
            ]
            if values:
                return [Candidate(value, None, field.labels.group_count, Way.UNLABELLED) for value in values]
        return []

    def label_of(self, piece: Piece, labels: Labels) -> Label | None:
        """Return the label with which the piece begins, if only a remark or a number follows that."""
        for label in self._labels_in(piece).get(labels, ()):
            rest = _remark().sub("", piece.plain[label.end :])
            if not WORD.search(piece.plain, 0, label.start) and not any(map(str.isalpha, rest)):
                return label
        return None

    def last_amount(self, field: Field, piece: Piece) -> Printed | None:
        """Return the amount with which the piece ends, if its value is certain."""
        values = (self.text.read(field, piece, word.start()) for word in re.finditer(r"\S+", piece.plain))
        value = next((value for value in values if value and value.end == len(piece.text)), None)
        return value if value and value.amount is not None else None

    def _matches(self, field: Field, pattern: re.Pattern[str], piece: Piece) -> Iterator[tuple[int, Printed]]:
        for match in pattern.finditer(piece.plain):
            if field.type == "text":
                values = [
                    (match.start(), as_text(field, piece.text[slice(*match.span())], [piece], match.end()))
                ]
            else:
                starts = [day.start for day in dates_in(match[0])] if field.type == "date" else [0]
                values = [
                    (match.start() + at, self.text.read(field, piece, match.start() + at)) for at in starts
                ]
            yield from ((start, value) for start, value in values if value)

    def _find_labels(self, piece: Piece) -> dict[Labels, list[Label]]:
        """The longest come first. A label with a * gives way to one that is written out."""
        text, found = piece.plain, dict[Labels, list[Label]]()
        words = list(WORD.finditer(text))
        for at, first in enumerate(words):
            if not _may_begin_a_label(text, first.start()):
                continue
            for last in reversed(words[at : at + _LONGEST_LABEL]):
                key = key_of(text[first.start() : last.end() + text.startswith("%", last.end())])
                matches = [(labels, match) for labels in self._all if (match := labels.match(key))]
                exact = [(labels, match) for labels, match in matches if match.literal is None]
                for labels, match in exact or matches:
                    label = Label(piece, first.start(), last.end(), match)
                    found.setdefault(labels, []).append(label)
        return found

    def _values_at(self, field: Field, labels: Labels, label: Label) -> list[Candidate]:
        piece, printed = label.piece, label.piece.plain[label.start : label.end]
        if not label.is_exact and (
            _NO_LABEL.search(printed) or field.excluded.rule_out(printed, label.match)
        ):
            return []
        if piece.is_overruled:
            values, way = self._linked(field, label), Way.BESIDE
        elif field.type == "text" and not field.pattern:
            values, way = self._free_text(field, label)
        elif values := self._beside(field, label):
            way = Way.BESIDE if len(values) == 1 else Way.IN_A_ROW
        elif self._ends_its_piece(field, label):
            values, way = self._below(field, labels, piece)
            if not values:
                values, way = self._linked(field, label), Way.BELOW
        if values and way < Way.CROWDED and field.type == "text" and _is_crowded(piece, values[0]):
            way = Way.CROWDED
        return [Candidate(value, label, label.match.rank, way) for value in values]

    def _ends_its_piece(self, field: Field, label: Label) -> bool:
        return len(label.piece.text) in self._starts(field, label.piece, label.end)

    def _starts(self, field: Field, piece: Piece, start: int) -> Iterator[int]:
        """Give each place where the value may begin, past punctuation and remarks."""
        while punctuation := _PUNCTUATION.match(piece.plain, start):
            yield (start := punctuation.end())
            remark = _remark().match(piece.plain, start)
            if not remark or field.excluded.occur_in(remark[0]):
                return
            start = remark.end()

    def _first(self, field: Field, piece: Piece, start: int = 0) -> Printed | None:
        return next(
            filter(None, (self.text.read(field, piece, at) for at in self._starts(field, piece, start))), None
        )

    def _beside(self, field: Field, label: Label) -> list[Printed]:
        """Read on from the label, through the pieces to its right. Only amounts can be several."""
        piece: Piece | None = label.piece
        start, values, passed = label.end, list[Printed](), label.piece.plain[label.start : label.end]
        while piece:
            if value := self._first(field, piece, start):
                passed += piece.plain[start : value.end].removesuffix(value.text)
                if not field.is_numeric:
                    return [value] if self._belongs_to(field, label, value, ":" in passed) else []
                values.append(value)
                start = value.end
            elif len(piece.text) in self._starts(field, piece, start):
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
        if field.type == "text" and not any(map(str.isdigit, value.text)):
            is_a_head = self._is_a_label(piece) or field.excluded.occur_in(value.text)
            return not is_a_head and not _heads_a_column(label.piece, piece, label.piece.below)
        return has_colon or self._stands_alone(field, value)

    def _stands_alone(self, field: Field, value: Printed) -> bool:
        """Whether it is all of its piece. A date may have a time after it, and an amount a unit."""
        rest = value.pieces[0].plain[value.end :]
        if field.type == "date":
            return not any(dates_in(rest))
        if field.type == "text" and self._is_a_label(value.pieces[0]):
            return False
        return len(rest.strip()) <= (3 if field.is_numeric else 0) or rest.startswith((" (", ", "))

    def _below(self, field: Field, labels: Labels, head: Piece) -> tuple[list[Printed], Way]:
        """Under a column's head, the value is the only one, or the one in a row that has a label too."""
        values, piece = list[Printed](), head.below
        while piece:
            value = self._first(field, piece)
            if value and self._stands_alone(field, value):
                values.append(value)
            elif not (piece.cell and head.is_in_head and field.is_numeric) and (
                values or len(piece.text) not in self._starts(field, piece, 0)
            ):
                break
            if values and not (piece.cell or field.is_numeric):
                break
            piece = piece.below
        if field.type == "money":
            values = [value for value in values if value.looks_like_money] or values[: len(values) == 1]
        if len(values) > 1:
            named = [value for value in values if any(self.label_of(p, labels) for p in _row_before(value))]
            return (
                (named, Way.BELOW)
                if named and self._is_in_a_row_of_amounts(field, named[-1])
                else (values, Way.IN_A_COLUMN)
            )
        return values, Way.BELOW

    def _is_in_a_row_of_amounts(self, field: Field, value: Printed) -> bool:
        piece = value.pieces[0]
        beside = (self._first(field, other) for other in (piece.left, piece.right) if other)
        return any(beside)

    def _linked(self, field: Field, label: Label) -> list[Printed]:
        value = self._first(field, label.piece.linked[0]) if label.piece.linked else None
        return [value] if value and self._stands_alone(field, value) else []

    def _free_text(self, field: Field, label: Label) -> tuple[list[Printed], Way]:
        """Any text could be the value, so the label must end at a colon or with its piece."""
        piece = label.piece
        start = next(self._starts(field, piece, label.end))
        if start < len(piece.text):
            has_colon = ":" in piece.plain[label.end : start] or "#" in piece.plain[label.end - 1 : start]
            return (self._text_from(field, [piece, *piece.linked], start) if has_colon else []), Way.BESIDE
        if piece.linked:
            return self._text_from(field, piece.linked), Way.BESIDE
        right, below = (None if p and self._is_a_label(p) else p for p in (piece.right, piece.below))
        has_colon = ":" in piece.plain[label.end :]
        if right and ((has_colon and piece.cell) or not _heads_a_column(piece, right, below)):
            return self._text_from(field, _phrase_at(right)), Way.BESIDE
        if below and (not piece.cell or piece.is_in_head or below.cell is piece.cell or not piece.right):
            return self._text_from(field, _phrase_at(below)), Way.BELOW
        return [], Way.BELOW

    def _text_from(self, field: Field, pieces: Sequence[Piece], start: int = 0) -> list[Printed]:
        """The text ends where another label begins."""
        first = pieces[0]
        following = (
            label.start
            for labels in self._labels_in(first).values()
            for label in labels
            if label.start > start and first.plain[label.end :].lstrip(". ").startswith(":")
        )
        if end := min(following, default=None):
            text, pieces = first.text[start:end].rstrip(" ,;|/("), [first]
        else:
            text = " ".join([first.text[start:], *(piece.text for piece in pieces[1:])])
        value = as_text(field, text.lstrip(":： "), pieces)
        return [value] if value else []

    def _is_a_label(self, piece: Piece) -> bool:
        if piece.linked or re.match(r"[^\W\d][^:]{0,30}:(?: |$)", piece.plain):
            return True
        return any((label := self.label_of(piece, labels)) and label.is_exact for labels in self._all)


def _may_begin_a_label(text: str, start: int) -> bool:
    if not start:
        return True
    before = text[:start].rstrip()
    changes_script = bool(before) and is_cjk(before[-1]) != is_cjk(text[start])
    return (
        changes_script
        or (text[start - 1] == " " and is_cjk(text[start]))
        or bool(_BEFORE_A_LABEL.search(text, 0, start))
    )


def _at_the_rate(amounts: Sequence[Printed], label: str) -> list[Printed]:
    """Return the amount that is the label's percentage of another, as in "VAT 20% 100.00 20.00"."""
    if not (rate := PERCENTAGE.search(label)):
        return []
    share = Decimal(rate[1].replace(",", ".")) / 100
    pairs = ((part, part.amount, whole.amount) for part, whole in permutations(amounts, 2))
    return [
        one
        for one, part, whole in pairs
        if part is not None and whole and abs(whole * share - part) < _ROUNDING
    ][:1]


def _heads_a_column(label: Piece, right: Piece, below: Piece | None) -> bool:
    """Whether its value is below it, though text stands to its right too."""
    if not below:
        return False
    if label.cell and label.block.cells:
        return below.cell is label.cell or (label.is_in_head and column_count(label.block.cells) > 2)
    return right.block is not label.block and (
        below.block is label.block or right.box.x0 > below.box.x1 > label.box.x1
    )


def _is_crowded(label: Piece, value: Printed) -> bool:
    """Whether another word stands so near that the label may be a longer one, as "Client" is in "Client  Code"."""
    if label.cell or value.pieces[0] is label or ":" in label.plain:
        return False
    others = (piece for piece in (label.left, label.right) if piece and piece not in value.pieces)
    return any(-label.box.x_overlap(piece.box) < _NEAR * label.box.height for piece in others)


def _phrase_at(piece: Piece) -> list[Piece]:
    """Return the piece with the rest of its cell, or with the pieces that follow it closely."""
    if piece.cell:
        return [p for p in piece.sheet.pieces if p.cell is piece.cell and p.box.y0 >= piece.box.y0]
    return [piece, piece.right] if piece.right and piece.text == ":" else [piece]


def _row_before(value: Printed) -> Iterator[Piece]:
    piece = value.pieces[0].left
    while piece:
        yield piece
        piece = piece.left


def _lead(piece: Piece, start: int) -> str:
    """Return the words that introduce a value: those before it in its line, and the label or heading over it."""
    pieces = piece.sheet.pieces
    at = first = pieces.index(piece)
    while first and pieces[first - 1].block is piece.block and not piece.cell:
        first -= 1
    if before := piece.plain[:start].strip():
        return before
    earlier = pieces[max(at - _LEAD_LENGTH, 0) : at]
    headings = [one for one in earlier if one.block.type == "heading"][-1:]
    heads = [one for one in earlier if one.below is piece or (one in headings and " " not in one.text)]
    return " ".join(other.plain for other in (*heads, *pieces[first:at][:1], piece.left) if other)
