"""Cut a printed form's lines wherever a label may end and its value begin."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from pagelift.geometry.boxes import Box
from pagelift.layout.model.pieces import unglued
from pagelift.records.items import TextLine, Word

LONGEST_LABEL = 8  # words
_LABEL_END = re.compile(r"[^\W\d][.)'’#]* ?[:：]$|[^\W\d]{2} ?#$")
_SPECKS = ".,_"  # what OCR makes of the start of a line to write on
# In ems:
_WIDE_GAP = 1.8
_SPARE_RULE = 1.5  # by which a line to write on is longer than what is written; an underline is not
_ABOVE_RULE = (-0.45, 1.9)  # from a rule up to the baseline of what is written on it, at least and at most


def ends_like_a_label(text: str) -> bool:
    return bool(_LABEL_END.search(text.rstrip(" " + _SPECKS)))


def is_level_with(line: TextLine, rule: Box, em: float) -> bool:
    return _ABOVE_RULE[0] < (rule.cy - line.baseline) / em < _ABOVE_RULE[1]


def phrases_of(line: TextLine, rules: Sequence[Box], em: float) -> list[TextLine]:
    """Cut at wide gaps, after a label's colon, and where a line to write on begins."""
    words = [part for word in line.words for part in unglued(word)]
    starts = [rule.x0 for rule in rules if is_level_with(line, rule, em) and is_to_write_on(rule, words, em)]
    groups, has_label = [[words[0]]], False
    for before, word in pairwise(words):
        is_apart = word.box.x0 - before.box.x1 > _WIDE_GAP * em
        is_labelled = (
            not has_label
            and len(groups[-1]) <= LONGEST_LABEL
            and ends_like_a_label(" ".join(one.text for one in groups[-1][-2:]))
        )
        starts_a_line = any(before.box.cx < start < word.box.cx for start in starts)
        if is_apart or ((is_labelled or starts_a_line) and word.text.strip(_SPECKS)):
            has_label = is_labelled and not is_apart  # a value may have a colon of its own
            groups.append([])
        groups[-1].append(word)
    return [phrase for group in groups for phrase in line.keeping(group)]


def is_to_write_on(rule: Box, words: Sequence[Word], em: float) -> bool:
    written = [word.box for word in words if rule.x0 < word.box.cx < rule.x1]
    return bool(written) and rule.width - (written[-1].x1 - written[0].x0) > _SPARE_RULE * em
