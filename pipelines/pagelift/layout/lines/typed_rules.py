"""Rules that are typed as a row of dashes, as above the footnotes of a court's opinion."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.geometry.boxes import Box
from pagelift.records.items import TextLine

_RULE = re.compile(r"[—―─]{4,}|[-–_]{8,}")
_NOTE_MARK = re.compile(r"[\d*†‡¹²³⁰-⁹]")
_NOTE_REACH = 2.5  # ems down to the first note
_SMALLER = 0.95  # a note's size against that of the text above


def without_typed_rules(lines: Sequence[TextLine]) -> tuple[list[TextLine], list[Box]]:
    """Return the lines that are not typed rules, and those rules as boxes of no height."""
    typed = [
        line for line in lines if _RULE.fullmatch(line.text) and not line.rotation and _is_a_rule(line, lines)
    ]
    rules = [line.box._replace(y0=line.tight_box.cy, y1=line.tight_box.cy) for line in typed]
    return [line for line in lines if line not in typed], rules


def _is_a_rule(typed: TextLine, lines: Sequence[TextLine]) -> bool:
    """Return whether a row of dashes or underscores is a horizontal rule.

    Underscores may be a blank to fill in, and hyphens part of a listing, so those count only above a
    footnote.
    """
    box, em = typed.box, typed.size
    if any(
        line is not typed and line.box.y0 < box.cy < line.box.y1 and -line.box.x_overlap(box) < em
        for line in lines
    ):
        return False
    if typed.text[0] != "_" and not typed.words[0].style.code:
        return True
    column = [line for line in lines if line.box.x_overlap(box) > 0]
    above = max((line for line in column if line.box.cy < box.y0), key=lambda line: line.box.cy, default=None)
    below = min((line for line in column if line.box.cy > box.y1), key=lambda line: line.box.cy, default=None)
    if not (above and below) or below.box.y0 - box.y1 > _NOTE_REACH * em or below.box.width < box.width:
        return False
    return bool(_NOTE_MARK.match(below.text)) or below.size < _SMALLER * above.size
