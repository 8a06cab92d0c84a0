"""Put a word into the line that it stands in, when the page draws it apart from that line."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pagelift.geometry.boxes import Box, union
from pagelift.records.items import TextLine, Word
from pagelift.records.text.joining import is_right_to_left

_SPACE = 0.15  # ems


def lines_beside(box: Box, lines: Sequence[TextLine], reach: float) -> list[TextLine]:
    """Return from left to right the horizontal lines that cross the box or come within `reach` ems of it."""
    middle = box.cy
    found = (
        line
        for line in lines
        if line.box.y0 < middle < line.box.y1
        and -line.box.x_overlap(box) < reach * line.size
        and not line.rotation
    )
    return sorted(found, key=lambda line: line.box.x0)


def with_word(lines: Sequence[TextLine], word: Word, beside: Sequence[TextLine]) -> list[TextLine]:
    """Merge `word` and the lines `beside` it into one line, and return the page's lines.

    The word's own `spaced` decides whether it has spaces around it.
    """
    main = max(beside, key=lambda line: len(line.text))
    direction = -1 if is_right_to_left(main.text) else 1
    words = [
        own for line in beside[::direction] for own in (line.words[0]._replace(spaced=True), *line.words[1:])
    ]
    at = sum(direction * (word.box.cx - own.box.cx) > 0 for own in words)
    if at < len(words):
        gap = -words[at].box.x_overlap(word.box)
        is_spaced = word.spaced and (gap > _SPACE * main.size or words[at].text[0].isalnum())
        words[at] = words[at]._replace(spaced=is_spaced)
    words.insert(at, word)
    extent = union([word.box, *(line.box for line in beside)])
    box = main.box._replace(x0=extent.x0, x1=extent.x1)
    ink = main.tight_box._replace(x0=extent.x0, x1=extent.x1)
    whole = replace(main, words=words, box=box, ink=ink, line_end=beside[::direction][-1].line_end)
    return [whole if line is main else line for line in lines if line is main or line not in beside]
