"""Cut a table's lines into phrases, each of which belongs to one cell."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pagelift.core.geometry import Box, union
from pagelift.core.items import TextLine, Word
from pagelift.core.rows import into_rows
from pagelift.structure.lists import BULLETS

# Gaps in ems from which two words may be in different cells. A space is about 0.35 from ink to ink.
_GAP, _GAP_BETWEEN_NUMBERS, _GAP_IN_MONOSPACE = 0.75, 0.55, 1.1
_SPACE, _WALL_SLACK = 0.15, 0.3  # ems
_LETTER_TO_DOT = 1.6  # widths
_NUMBER = re.compile(
    r"[(\[<>≤≥~+\-–−$€£¥ ]*[.,]?\d[\d.,:/ \-–]*[%)\]*†‡a-zA-Z]{0,3}[ *]*|[-–—†‡#*.…]+|n[./]?a\.?", re.I
)
_FIGURE, _THOUSANDS = re.compile(r"[-−$]?\d([\d.,]*\d)?%?"), re.compile(r"[-−$]?\d{1,3} \d{3}([.,]\d+)?%?")
_LEADER = re.compile(r"[.·…_]{4,}$|^[-=_]{8,}$")
_LEANS_RIGHT = frozenset(BULLETS + "$€£¥") - frozenset("-–—*")


def is_number(text: str) -> bool:
    """Also the signs that stand for a missing one."""
    return bool(_NUMBER.fullmatch(text))


def phrases(lines: Sequence[TextLine], down: Sequence[Box]) -> list[TextLine]:
    found: list[TextLine] = []
    for row in into_rows(lines):
        walls = [rule.x0 for rule in down if rule.y0 < row.box.cy < rule.y1]
        last: TextLine | None = None
        for line in sorted(row.lines, key=lambda line: line.box.x0):
            for index, word in enumerate(_cut_at(walls, _without_leaders(line.words), line)):
                box = Box(word.box.x0, line.box.y0, word.box.x1, line.box.y1)
                level = last and last.box.y_overlap(box) > 0.5 * min(box.height, last.box.height)
                if last and level and not _parted(last.words[-1], word, line.size, walls):
                    spaced = word.spaced if index else word.box.x0 - last.box.x1 > _SPACE * line.size
                    last.words.append(word._replace(spaced=spaced))
                    last.box = union((last.box, box))
                else:
                    found.append(last := replace(line, words=[word], box=box))
    return found


def _cut_at(walls: Sequence[float], words: list[Word], line: TextLine) -> list[Word]:
    """OCR may read two cells as one word, across the rule between them."""
    for x in walls if line.origin == "ocr" else ():
        for index, word in enumerate(words):
            at = round((x - word.box.x0) / max(word.box.width, 0.1) * len(word.text))
            if 0 < at < len(word.text):
                left = word._replace(text=word.text[:at], box=word.box._replace(x1=x))
                right = word._replace(text=word.text[at:], box=word.box._replace(x0=x))
                words = [*words[:index], left, right, *words[index + 1 :]]
                break
    return words


def _without_leaders(words: Sequence[Word]) -> list[Word]:
    """Rows of dots or dashes guide the eye, as rules do, and would bridge the gaps between columns."""
    dots = sum(word.text == "." for word in words) >= 4
    kept = []
    for word in words:
        text = "" if dots and word.text == "." else _LEADER.sub("", word.text)
        if text:
            right = word.box.x0 + word.box.width * min(1, _LETTER_TO_DOT * len(text) / len(word.text))
            kept.append(word._replace(text=text, box=word.box._replace(x1=right)))
    return kept


def _parted(left: Word, right: Word, size: float, walls: Sequence[float]) -> bool:
    low, high = sorted((left.box, right.box))
    if any(low.x1 - _WALL_SLACK * size <= x <= high.x0 + _WALL_SLACK * size for x in walls):
        return True
    if left.text in _LEANS_RIGHT:
        return False
    # Wide figures may leave a mere space between columns. If they share a cell after all, they meet again.
    figures = right.spaced and _FIGURE.fullmatch(left.text) and _FIGURE.fullmatch(right.text)
    if figures and not _THOUSANDS.fullmatch(f"{left.text} {right.text}"):
        return True
    limit = _GAP_BETWEEN_NUMBERS if is_number(left.text) and is_number(right.text) else _GAP
    return high.x0 - low.x1 > size * (_GAP_IN_MONOSPACE if left.style.code else limit)
