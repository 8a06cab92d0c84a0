"""Find the large words, such as DUPLICATE, that a PDF prints across its other lines."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.geometry.boxes import Box
from pagelift.records.items import TextLine, usual_size

_LARGER = 2.5  # times the size of the lines that it crosses
_CAPITAL_HEIGHT = 0.65  # ems
_FEWEST_LETTERS = 3  # a drop cap and an ornament have fewer
_FEWEST_CROSSED = 2  # words


def overprinted(lines: Sequence[TextLine]) -> list[TextLine]:
    least = _LARGER * usual_size(lines)
    return [line for line in lines if line.size > least and _crosses_words(line, lines)]


def _crosses_words(line: TextLine, lines: Sequence[TextLine]) -> bool:
    if line.origin != "pdf" or line.rotation or sum(map(str.isupper, line.text)) < _FEWEST_LETTERS:
        return False
    top = line.baseline - _CAPITAL_HEIGHT * line.size
    letters = [Box(word.box.x0, top, word.box.x1, line.baseline) for word in line.words]
    small = (word for other in lines if _LARGER * other.size < line.size for word in other.words)
    crossed = (word for word in small if any(box.holds_centre_of(word.box) for box in letters))
    return sum(sum(map(str.isalnum, word.text)) > 1 for word in crossed) >= _FEWEST_CROSSED
