"""Mark the ruled blanks within a sentence, which would otherwise read as if it were complete."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from pagelift.geometry.arrays import matrix
from pagelift.geometry.boxes import Box
from pagelift.geometry.rules import Rules
from pagelift.records.items import Field, TextLine, Word, usual_size
from pagelift.records.text.inserting import lines_beside, with_word
from pagelift.records.text.joining import starts_in_lower_case

BLANK = "___"
# In ems:
_SHORTEST = 0.8
_REACH = 1.0  # from a blank to the words beside it
_FROM_BASELINE = (-0.15, 0.45)  # downwards, at least and at most
_OVERLAP = 0.5  # by which a word may reach onto a blank
_TOUCHING = 0.3
_FEWEST_WORDS = 4  # in the sentence's line, if the blank is at one of its ends
_MOST_RULES = 300  # more are a table or a drawing


def with_blanks(
    lines: Sequence[TextLine], rules: Rules, fields: Sequence[Field]
) -> tuple[list[TextLine], Rules]:
    """Return the lines with a placeholder word for each blank, and the rules without the blanks."""
    lines, blanks = list(lines), []
    if not (0 < len(rules.across) <= _MOST_RULES and (level := _under_text(rules.across, lines))):
        return lines, rules
    em = usual_size(lines)
    for rule in level:
        place = rule._replace(y0=rule.cy - em, y1=rule.cy)
        beside = [line for line in lines_beside(place, lines, _REACH) if _rests_on(line, rule)]
        if not beside or rule.width < _SHORTEST * em or not _is_in_a_sentence(rule, beside):
            continue
        inside = place.grow(-_OVERLAP * em, -_TOUCHING * em)
        is_filled = any(
            word.box.touches(inside) for line in lines if line.box.touches(inside) for word in line.words
        )
        has_value = any(field.value and field.box.touches(inside) for field in fields)
        is_a_border = any(other.touches(rule.grow(_TOUCHING * em)) for other in rules.down)
        if not (is_filled or has_value or is_a_border):
            lines = with_word(lines, Word(BLANK, place), beside)
            blanks.append(rule)
    return lines, Rules(
        [rule for rule in rules.across if rule not in blanks], rules.down
    ) if blanks else rules


def _under_text(rules: Sequence[Box], lines: Sequence[TextLine]) -> list[Box]:
    """Return the rules that are at the height of some line's baseline."""
    baselines, sizes = matrix([(line.baseline, line.size) for line in lines], 2).T
    drops = (np.array([rule.cy for rule in rules])[:, None] - baselines) / sizes
    return list(compress(rules, ((_FROM_BASELINE[0] < drops) & (drops < _FROM_BASELINE[1])).any(axis=1)))


def _rests_on(line: TextLine, rule: Box) -> bool:
    return _FROM_BASELINE[0] < (rule.cy - line.baseline) / line.size < _FROM_BASELINE[1]


def _is_in_a_sentence(rule: Box, beside: Sequence[TextLine]) -> bool:
    """Return whether a rule is a blank within a sentence. One after a heading or a label's colon is not."""
    words = [word for line in beside for word in line.words]
    before, after = [w for w in words if w.box.cx < rule.x0], [w for w in words if w.box.cx > rule.x1]
    if not any(sum(map(str.isalpha, word.text)) > 1 for word in words):  # as the labels of a diagram
        return False
    if before and after:
        return True
    if after:
        return starts_in_lower_case(after[0].text) or after[0].text[0] in ".,;"
    return (
        len(before) >= _FEWEST_WORDS
        and before[-1].text.islower()
        and before[-1].text.isalpha()
        and not beside[0].bold
    )
