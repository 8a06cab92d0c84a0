"""Find where a fields file's labels are printed, and where their values may begin."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from pagelift.document.numbers.amounts import currency_pattern
from pagelift.document.numbers.dates import date_at
from pagelift.fields.labels import WORD, Labels, Match, key_of
from pagelift.fields.pieces import Piece
from pagelift.fields.spec import Field, Spec
from pagelift.records.text.joining import is_cjk

_LONGEST_LABEL = 12  # words
# A label begins a piece, or follows a number, a separator, a sentence, or a label with a value of one word.
_BEFORE_A_LABEL = re.compile(r"(?:^\W*|\d[^\s%]* |[/|•·,;(]\s*| [-–] |[^\W\d]{5}\. |: ?\S+ )\W*$")
_LOOK_BACK = 60  # characters
_PUNCTUATION = re.compile(r"[\s:#°=*_…|]*(?:\.+(?!\d)[\s:#°=*_…|]*)*")
_PREPOSITION = re.compile(r"(?:[^\W\d]{2,6} )?")
_ANY_LABEL = re.compile(r"[^\W\d][^:]{0,30}:(?: |$)")


@dataclass(frozen=True)
class Label:
    """An occurrence of a label in a piece."""

    piece: Piece
    start: int
    end: int
    match: Match

    @property
    def is_exact(self) -> bool:
        return self.match.literal is None


class LabelIndex:
    def __init__(self, spec: Spec) -> None:
        every = (labels for field in spec.fields for labels in (field.labels, field.plus, field.minus))
        self._all = [labels for labels in (*every, spec.not_items) if labels.group_count]
        self._found: dict[Piece, dict[Labels, list[Label]]] = {}

    def labels_in(self, piece: Piece) -> dict[Labels, list[Label]]:
        """Return the piece's labels from left to right, and the longest first."""
        if piece not in self._found:
            self._found[piece] = self._find(piece)
        return self._found[piece]

    def label_of(self, piece: Piece, labels: Labels) -> Label | None:
        """Return the label with which the piece begins, if only a remark or a number follows that."""
        for label in self.labels_in(piece).get(labels, ()):
            rest = _remark().sub("", piece.plain[label.end :])
            if not WORD.search(piece.plain, 0, label.start) and not any(map(str.isalpha, rest)):
                return label
        return None

    def is_a_label(self, piece: Piece) -> bool:
        """Return whether it is or begins with a label, which need not be one in the fields file."""
        if piece.linked or _ANY_LABEL.match(piece.plain):
            return True
        return any((label := self.label_of(piece, labels)) and label.is_exact for labels in self._all)

    def _find(self, piece: Piece) -> dict[Labels, list[Label]]:
        text, found = piece.plain, dict[Labels, list[Label]]()
        words = list(WORD.finditer(text))
        for at, first in enumerate(words):
            if not _may_begin_a_label(text, first.start()):
                continue
            for last in reversed(words[at : at + _LONGEST_LABEL]):
                key = key_of(text[first.start() : last.end() + text.startswith("%", last.end())])
                matches = [(labels, match) for labels in self._all if (match := labels.match(key))]
                # A label with a * gives way to another field's that is written out.
                exact = [(labels, match) for labels, match in matches if match.literal is None]
                loose = [(labels, match) for labels, match in matches if match.lead in ("", key_of(first[0]))]
                for labels, match in exact or loose:
                    found.setdefault(labels, []).append(Label(piece, first.start(), last.end(), match))
        return {
            labels: [one for one in same if not any(_only_adds_a_currency(one, other) for other in same)]
            for labels, same in found.items()
        }


def _only_adds_a_currency(label: Label, shorter: Label) -> bool:
    """Return whether its * matches only a currency. "Total NZD" is then the label `Total`, and not `Total *`."""
    if label.is_exact or not shorter.is_exact or shorter.start != label.start or shorter.end >= label.end:
        return False
    unit = re.compile(rf"[ (]*(?:in |en )?(?:{currency_pattern()})?").match(label.piece.plain, shorter.end)
    return unit is not None and unit.end() >= label.end


def value_starts(field: Field, piece: Piece, start: int = 0) -> Iterator[int]:
    """Give each place from `start` on where a value may begin, past punctuation and remarks."""
    text = piece.plain
    while True:
        yield (start := _end_of(_PUNCTUATION, text, start))
        if remark := _remark().match(text, start):
            if field.excluded.occur_in(remark[0]):
                return
            start = remark.end()
        elif field.is_numeric and start and (day := date_at(text, _end_of(_PREPOSITION, text, start))):
            if field.excluded.occur_in(text[start : day.start]):
                return
            start = day.end  # as in "Amount due by May 4, 2026"
        else:
            return


def has_no_more(field: Field, piece: Piece, start: int = 0) -> bool:
    """Return whether only punctuation and remarks follow `start`."""
    return len(piece.text) in value_starts(field, piece, start)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    return match.end() if (match := pattern.match(text, start)) else start


@cache
def _remark() -> re.Pattern[str]:
    """Return the pattern of what may come between a label and its value.

    That is a rate, a currency, a weekday, or words in brackets.
    """
    currency = currency_pattern()
    return re.compile(
        rf"\([^()]*[^\W\d][^()]*\)|[(\[@ ]*\d+(?:[.,]\d+)? ?%[)\]]?(?: [a-z]{{2,5}}(?= (?:{currency} ?)?-?\d))?|\)"
        rf"|(?:in |en )?{currency}|[-–] (?:[^\W\d]+ (?=\()|(?=\D|$))|[^\W\d]{{3,10}}\.?,(?= \w+\.? \w+,? \d{{4}})"
    )


def _may_begin_a_label(text: str, start: int) -> bool:
    if not start:
        return True
    before = text[:start].rstrip()
    changes_script = bool(before) and is_cjk(before[-1]) != is_cjk(text[start])
    return (
        changes_script
        or (text[start - 1] == " " and is_cjk(text[start]))
        or bool(_BEFORE_A_LABEL.search(text, max(start - _LOOK_BACK, 0), start))
    )
