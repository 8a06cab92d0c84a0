"""Pair the labels of a printed form with what was written: on a line, in a box, or after a colon."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pagelift.forms.boxes import box_around
from pagelift.forms.phrases import LONGEST_LABEL, ends_like_a_label, is_level_with, is_to_write_on
from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.rules import Rules, grids
from pagelift.records.items import TextLine
from pagelift.records.text.joining import is_bullet, is_cjk
from pagelift.records.text.patterns import CAPTION
from pagelift.records.text.rows import in_order, into_rows

# In ems:
_FARTHEST = 16  # from a label to its value
_FARTHEST_WITHOUT_COLON = 8
_HEAD_GAP = 1.8  # between the heads of two columns, at least
_RUN_IN = 1.0  # from a colon to a value in the same line of text, at most
_OVERLAP = 1.0  # by which a label may reach onto its line
_ALIGNED = 1.0  # between two edges that are in line
_TOUCHING = 0.4  # between two rules
_RULE_PITCH = 3.2  # from one line to write on to the next, at most
_LINE_PITCH = 1.7  # from one baseline of a label or a value to the next, at most
_LABEL_INSET = 1.5  # from a box's corner to its label
_SMALL_LABEL = 0.8  # the width of the letters of a label in a box, against those of its value
_LEVEL_WEIGHT = 4  # how much more a label's distance from a line counts upwards than sideways
_FEWEST_LETTERS = 2
_PROSE_WORDS = 7  # after a colon and in the line under its label, for them to be a paragraph
_LONGEST_RUN_IN = 4  # words in a label that its value follows in the same line


@dataclass(eq=False)
class Entry:
    label: list[TextLine]
    value: list[TextLine]
    place: Box  # where the value goes
    shown_by: Literal["line", "box", "colon", "run-in"]  # the last follows its colon after a mere space

    @property
    def lines(self) -> list[TextLine]:
        return self.label + self.value


def find_entries(phrases: Sequence[TextLine], rules: Rules, em: float) -> list[Entry]:
    form = _Form(list(phrases), rules, em)
    entries = []
    for find in (form.in_boxes, form.on_lines, form.after_colons):
        for entry in find():
            entries.append(entry)
            form.taken.update(entry.lines)
    return entries


def is_figures(text: str) -> bool:
    return sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))


class _Form:
    """Each way to find entries passes over the phrases that are `taken`."""

    def __init__(self, phrases: list[TextLine], rules: Rules, em: float) -> None:
        self.phrases, self.rules, self.em, self.taken = phrases, rules, em, set[TextLine]()
        self.written = _written_on(_writing_lines(rules, em), phrases, em)
        self.on_a_line = {phrase for own in self.written.values() for phrase in own}
        self.underlined = {
            own[0]
            for rule, own in self.written.items()
            if len(own) == 1 and not is_to_write_on(rule, own[0].words, em) and not is_figures(own[0].text)
        }

    def in_boxes(self) -> Iterator[Entry]:
        """A label at the left of a ruled box: in small print, or with a colon and its value below."""
        boxes: dict[Box, list[TextLine]] = defaultdict(list)
        for area in grids(self.rules):
            for phrase in self.phrases:
                if area.holds_centre_of(phrase.box):
                    boxes[box_around(phrase.box, area, self.rules)].append(phrase)
        for box, own in boxes.items():
            label = min(own, key=lambda one: one.box.x0 + one.box.y0)
            value = [one for one in in_order(own) if one is not label]
            if (
                not value
                or not self._may_be_a_label(label)
                or any(ends_like_a_label(one.text) for one in value)
            ):
                continue
            if len(into_rows(value)) < len(value):  # the box holds several things side by side
                continue
            is_small = _letter_width(label) < _SMALL_LABEL * min(map(_letter_width, value))
            is_above = value[0].box.cy > label.box.y1 and ends_like_a_label(label.text)
            if label.box.x0 - box.x0 < _LABEL_INSET * self.em and (is_small or is_above):
                yield Entry([label], value, box, "box")

    def on_lines(self) -> Iterator[Entry]:
        for rule, value in self.written.items():
            label = self._label_before(rule)
            if _starts_with_its_label(rule, value, self.em):
                label, *value = value
                if not value or ends_like_a_label(value[0].text):
                    continue
            if not label or not self._may_be_a_label(label) or self.taken.intersection(value):
                continue
            is_a_head = value and self._are_heads(label, value[0])
            if is_a_head or (
                value and not ends_like_a_label(label.text) and self._is_in_a_row_of_figures(value[-1])
            ):
                continue
            last, place = rule, rule._replace(x0=max(rule.x0, label.box.x1), y0=rule.cy - self.em)
            while value and (below := self._next_line(last)):
                last, value = below, value + self.written[below]
            yield Entry(self._whole(label), value, union([place, last, *(one.box for one in value)]), "line")

    def after_colons(self) -> Iterator[Entry]:
        for label in self.phrases:
            if not (ends_like_a_label(label.text) and self._may_be_a_label(label)):
                continue
            first = self._right_of(label)
            if (
                not first
                or first in self.taken
                or ends_like_a_label(first.text)
                or self._are_heads(label, first)
            ):
                continue
            is_run_in = first.box.x0 - label.box.x1 < _RUN_IN * self.em and first.baseline == label.baseline
            if self._is_in_prose(label, first) if is_run_in else self._is_in_another_column(first):
                continue
            value = [first]
            while (below := self._under(value[-1])) and self._goes_on(below, label):
                value.append(below)
            yield Entry(
                self._whole(label), value, union(one.box for one in value), "run-in" if is_run_in else "colon"
            )

    def _is_in_prose(self, label: TextLine, value: TextLine) -> bool:
        """The label is a sentence's start, or the line under it goes on with one."""
        under = self._under(label)
        goes_on = (
            under
            and not ends_like_a_label(under.text)
            and len(under.words) + len(value.words) >= _PROSE_WORDS
        )
        is_a_clause = len(label.words) > _LONGEST_RUN_IN or (label.text[0].islower() and len(label.words) > 1)
        is_a_reference = not (
            value.words[0].spaced or is_cjk(label.text[0]) or label.text[0].isupper()
        )  # as arXiv:2101
        return bool(
            goes_on or is_a_clause or is_a_reference or is_bullet(label.text[0]) or label.text[0].isdigit()
        )

    def _is_in_another_column(self, value: TextLine) -> bool:
        """The line above it is prose, with no label of its own."""
        above = self._under(value, direction=-1)
        is_labelled = any(
            ends_like_a_label(one.text) and self._right_of(one) is above for one in self.phrases
        )
        return bool(
            above and len(above.words) > _LONGEST_RUN_IN and not is_labelled and above not in self.taken
        )

    def _may_be_a_label(self, phrase: TextLine) -> bool:
        return (
            phrase not in self.taken
            and len(phrase.words) <= LONGEST_LABEL
            and sum(map(str.isalpha, phrase.text)) >= _FEWEST_LETTERS
            and not (is_figures(phrase.text) or CAPTION.match(phrase.text))
        )

    def _are_heads(self, first: TextLine, second: TextLine) -> bool:
        """Underlined words that stand apart in a row are the heads of columns."""
        is_apart = second.box.x0 - first.box.x1 > _HEAD_GAP * self.em
        return (
            second in self.underlined
            and is_apart
            and (first in self.underlined or not ends_like_a_label(first.text))
        )

    def _label_before(self, rule: Box) -> TextLine | None:
        before = [
            phrase
            for phrase in self.phrases
            if is_level_with(phrase, rule, self.em)
            and phrase.box.cx < rule.x0
            and phrase not in self.written[rule]
        ]
        if not before:
            return None
        nearest = max(
            before, key=lambda phrase: phrase.box.x1 - _LEVEL_WEIGHT * abs(rule.cy - phrase.baseline)
        )
        stack = [phrase for phrase in before if phrase.box.x_overlap(nearest.box) > 0]
        label = min(stack, key=lambda phrase: abs(rule.cy - phrase.baseline))
        if ends_like_a_label(label.text):
            farthest = _FARTHEST
        elif label in self.on_a_line and label not in self.underlined:  # it is a value itself
            return None
        else:
            farthest = _FARTHEST_WITHOUT_COLON
        return label if -_OVERLAP < (rule.x0 - label.box.x1) / self.em < farthest else None

    def _next_line(self, rule: Box) -> Box | None:
        """The line below on which the value goes on, since it has no label of its own."""
        below = next((one for one in self.written if one.cy > rule.cy and one.x_overlap(rule) > 0), None)
        if not below or not (own := self.written[below]) or below.cy - rule.cy > _RULE_PITCH * self.em:
            return None
        is_in_line = abs(below.x1 - rule.x1) < _ALIGNED * self.em and below.x0 < rule.x0 + _ALIGNED * self.em
        is_labelled = self._label_before(below) or _starts_with_its_label(below, own, self.em)
        return below if is_in_line and not is_labelled and self.taken.isdisjoint(own) else None

    def _is_in_a_row_of_figures(self, value: TextLine) -> bool:
        following = self._right_of(value)
        return bool(following and is_figures(following.text))

    def _right_of(self, phrase: TextLine) -> TextLine | None:
        row = (
            other
            for other in self.phrases
            if _share_a_row(other, phrase)
            and phrase.box.cx < other.box.x0 < phrase.box.x1 + _FARTHEST * self.em
        )
        return min(row, key=lambda other: other.box.x0, default=None)

    def _under(self, phrase: TextLine, direction: int = 1) -> TextLine | None:
        """The phrase on the next line that starts where this one does."""
        return next(
            (
                other
                for other in self.phrases
                if self.em / 2 < direction * (other.baseline - phrase.baseline) < _LINE_PITCH * self.em
                and abs(other.box.x0 - phrase.box.x0) < _ALIGNED * self.em
            ),
            None,
        )

    def _goes_on(self, phrase: TextLine, label: TextLine) -> bool:
        """It has no label of its own, and is none."""
        has_label = any(
            _share_a_row(other, phrase) and label.box.x0 < other.box.x1 and other.box.cx < phrase.box.x0
            for other in self.phrases
        )
        return not (has_label or phrase in self.taken or ends_like_a_label(phrase.text))

    def _whole(self, label: TextLine) -> list[TextLine]:
        """With the line above, if that has no value of its own."""
        above = self._under(label, direction=-1)
        if (
            not above
            or not self._may_be_a_label(above)
            or ends_like_a_label(above.text)
            or above.bold != label.bold
        ):
            return [label]
        is_alone = not self._right_of(above) and not self._under(above, direction=-1)
        return [above, label] if is_alone and above.text.isupper() == label.text.isupper() else [label]


def _writing_lines(rules: Rules, em: float) -> list[Box]:
    """The level rules from top to bottom, but for the borders of boxes. A scan's rules come in pieces."""
    reach = _TOUCHING * em
    groups = components(rules.across, touching([rule.grow(reach, reach / 2) for rule in rules.across]))
    wholes = (union(pieces)._replace(y0=pieces[0].cy, y1=pieces[0].cy) for pieces in groups)
    lines = [one for one in wholes if not any(map(one._replace(x1=one.x0).grow(reach).touches, rules.down))]
    return sorted(lines, key=lambda line: line.cy)


def _written_on(rules: Sequence[Box], phrases: Sequence[TextLine], em: float) -> dict[Box, list[TextLine]]:
    """A phrase is written on the nearest rule under it, unless another phrase stands between."""
    written: dict[Box, list[TextLine]] = {rule: [] for rule in rules}
    for phrase in phrases:
        under = (
            rule
            for rule in rules
            if is_level_with(phrase, rule, em)
            and rule.x_overlap(phrase.box) > min(rule.width, phrase.box.width) / 2
        )
        if rule := next(under, None):
            written[rule].append(phrase)
    return {rule: into_rows(own)[-1].lines if own else [] for rule, own in written.items()}


def _starts_with_its_label(rule: Box, written: Sequence[TextLine], em: float) -> bool:
    """The label's underline goes on as the line to write on."""
    if not written:
        return False
    first, *rest = written
    has_one_figure = len(rest) == 1 and is_figures(rest[0].text) and not is_figures(first.text)
    return ends_like_a_label(first.text) or (has_one_figure and first.box.x0 - rule.x0 < _TOUCHING * em)


def _letter_width(phrase: TextLine) -> float:
    return phrase.box.width / len(phrase.text)


def _share_a_row(a: TextLine, b: TextLine) -> bool:
    return a.box.y_overlap(b.box) > min(a.box.height, b.box.height) / 3
