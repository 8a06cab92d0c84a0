"""The entries of a table of contents, each of which is read across to its page number."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from pagelift.geometry.boxes import runs
from pagelift.records.items import TextLine

_PAGE_NUMBER = re.compile(r"[ .·…]*(\d{1,4}|[ivx]{1,5})")
_LEADER = re.compile(r"(?:[.·…] ?){4,}\s*(\d{1,4}|[ivx]{1,5})$")
_FEWEST = 3
_RISING_SHARE = 0.8  # of the steps from one page number to the next
_WIDEST_GAP_IN_TITLE, _ROOM_AFTER_NUMBER = 4, 2  # ems


def _is_entry(text: str) -> bool:
    return bool(_LEADER.search(text[-60:]))


def find_entries(lines: Sequence[TextLine]) -> list[list[TextLine]]:
    """Rows that end in a leader and a number, or in one of a column of rising numbers."""
    level = [line for line in lines if not line.rotation]
    ends = [line for line in level if _is_entry(line.text)]
    if len(ends) >= _FEWEST:  # a long title leaves no room for its leader
        margin = median(line.box.x1 for line in ends)
        flush = (line for line in level if abs(line.box.x1 - margin) < line.size and line not in ends)
        ends += [line for line in flush if re.search(r"\w.*[ .]\d{1,4}$", line.text)]
    bare = [line for line in level if _PAGE_NUMBER.fullmatch(line.text) and line not in ends]
    for column in runs(bare, lambda line: (line.box.x1 - line.size, line.box.x1)):
        titled = [line for line in sorted(column, key=lambda line: line.box.y0) if _has_title(line, level)]
        pages = [int(digits) for line in titled if (digits := line.text.lstrip(" .·…")).isdigit()]
        rising = sum(a <= b for a, b in pairwise(pages)) >= _RISING_SHARE * (len(pages) - 1)
        # Lines of verse and the items of a list count up in even steps, and pages don't.
        if len(pages) >= _FEWEST and rising and len({b - a for a, b in pairwise(pages)}) > 1:
            ends += titled
    entries, taken = [], set(ends)
    for end in ends:
        entry = [end]
        for line in _left_of(end, level):
            started = any(re.search(r"[^\W\d_]{2}", part.text) for part in entry)
            if line in taken or (started and entry[0].box.x0 - line.box.x1 > _WIDEST_GAP_IN_TITLE * end.size):
                break
            entry.insert(0, line)
            taken.add(line)
        entries.append(entry)
    return entries


def _left_of(end: TextLine, lines: Sequence[TextLine]) -> list[TextLine]:
    """The lines to the left of this one in its row, the nearest first."""
    beside = (
        line for line in lines if line.box.y_overlap(end.box) > 0.5 * min(line.box.height, end.box.height)
    )
    return sorted((line for line in beside if line.box.cx < end.box.x0), key=lambda line: -line.box.x1)


def _has_title(number: TextLine, lines: Sequence[TextLine]) -> bool:
    """Words stand before it, and none close after it, as they would after a list's or a note's number."""
    near = number.box.grow(_ROOM_AFTER_NUMBER * number.size, -0.3 * number.box.height)
    if any(line.box.x0 > number.box.cx and line.box.touches(near) for line in lines):
        return False
    before = [line for line in _left_of(number, lines) if line.text.strip(" .·…")]
    return bool(before) and bool(re.search(r"[^\W\d_]{2}", before[0].text))
