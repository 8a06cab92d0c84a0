"""Correct for punctuation in vertical writing, whose half-empty em square looks like a gap or an indent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pagelift.geometry.boxes import union
from pagelift.records.items import TextLine

_OPENING = tuple("（「『【〈《")
_CLOSING = tuple("。、）」』】〉》")


def with_whole_squares(lines: Sequence[TextLine]) -> list[TextLine]:
    """Extend lines that start with an opening bracket, and rejoin lines split after closing punctuation.

    `lines` are rotated to horizontal, and in drawing order.
    """
    result: list[TextLine] = []
    for line in lines:
        box = (
            line.box._replace(x0=line.box.x0 - line.size / 2) if line.text.startswith(_OPENING) else line.box
        )
        last = result[-1] if result else None
        if last and last.text.endswith(_CLOSING) and _goes_on(last, line):
            words = [*last.words, line.words[0]._replace(spaced=False), *line.words[1:]]
            result[-1] = replace(last, words=words, box=union((last.box, box)), ink=None)
        else:
            result.append(replace(line, box=box))
    return result


def _goes_on(last: TextLine, line: TextLine) -> bool:
    return last.box.y0 < line.box.cy < last.box.y1 and 0 < line.box.x0 - last.box.x1 < line.size
