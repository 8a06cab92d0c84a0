"""Take the numbers that count a page's lines, as in pleadings, transcripts and drafts, out of its text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from pagelift.geometry.boxes import Box, runs, union
from pagelift.records.items import TextLine, Word

_FEWEST = {1: 8, 5: 4, 10: 3}  # numbers, by the step between them
_MOST_DIGITS = 4
_IN_STEP = 0.85  # of the steps
_LEAST_HEIGHT = 0.25  # of the page that the numbers cover
_CROSSING_SHARE = 0.1  # of the other lines at their height, which may reach into their margin
_RUNS_ON_SHARE = 0.25  # of the numbered lines, that go on with a sentence or are empty
_LEAST_GAP = 0.45  # ems between a line's number and its text
_UNEVEN = 1.5  # times the shortest distance between two numbers
_UNEVEN_SHARE = 0.25  # of the numbers
_CELL_GAP = 1.5  # ems between cells
_TABLE_SHARE = 0.5  # of the rows, which have such a gap in a table
_FEWEST_LINES = 3  # on a short page, or in a listing
_WIDEST_PITCH = 3.0  # ems from line to line
_WORDS_IN_PROSE = 6  # in a line
_CODE_SHARE = 0.7  # of a listing's words; its comments may be in another font
_SYNTAX = re.compile(r"[{}=]|\w\(|</?\w")

Numbered = tuple[TextLine, Word]


def without_line_numbers(lines: Sequence[TextLine], page: Box) -> tuple[list[TextLine], list[TextLine]]:
    """Split off the line numbers. Return the remaining lines, and the numbers as lines of their own."""
    ends = ((line, word) for line in lines if not line.rotation for word in (line.words[0], line.words[-1]))
    candidates = {
        (line, word)
        for line, word in ends
        if word.text.isdecimal() and len(word.text) <= _MOST_DIGITS and _stands_apart(word, line)
    }
    numbers: list[Numbered] = []
    for column in runs(candidates, lambda entry: (entry[1].box.x0, entry[1].box.x1)):
        column.sort(key=lambda entry: entry[1].box.cy)
        if _counts_lines([word for _, word in column], lines, page):
            numbers += column
            continue
        for stretch in _stretches(column):
            numbers += stretch if _counts_a_few_lines([word for _, word in stretch], lines) else []
    taken, owners = {word for _, word in numbers}, {line for line, _ in numbers}
    kept = [
        rest
        for line in lines
        for rest in (line.keeping([w for w in line.words if w not in taken]) if line in owners else [line])
    ]
    return kept, [own for line, word in numbers for own in line.keeping([word])]


def _stands_apart(number: Word, line: TextLine) -> bool:
    """Return whether more than a space separates the number from the line's other words, unlike in "2 years"."""
    return all(
        word is number or word.box.x_overlap(number.box) < -_LEAST_GAP * line.size for word in line.words
    )


def _counts_lines(numbers: Sequence[Word], lines: Sequence[TextLine], page: Box) -> bool:
    steps = Counter(int(after.text) - int(before.text) for before, after in pairwise(numbers))
    step, count = steps.most_common(1)[0] if steps else (0, 0)
    if step not in _FEWEST or len(numbers) < _FEWEST[step] or count < _IN_STEP * steps.total() - 1:
        return False
    if union(word.box for word in numbers).height < _LEAST_HEIGHT * page.height:
        return False
    rows, level = _numbered_rows(numbers, lines)
    # Footnotes and a table's rows leave their later lines without a number. A pleading's numbers are evenly spaced.
    pitches = [after.box.cy - before.box.cy for before, after in pairwise(numbers)]
    long_steps = sum(pitch > _UNEVEN * min(pitches) for pitch in pitches)
    if step == 1 and long_steps > _UNEVEN_SHARE * len(pitches) and _skips_lines(numbers, lines):
        return False
    return bool(rows) and _is_running_text(rows, len(numbers), level if step > 1 else 0)


def _skips_lines(numbers: Sequence[Word], lines: Sequence[TextLine]) -> bool:
    """Return whether many lines that start beside the numbers have none."""
    margin = union(word.box for word in numbers)
    beside = [
        line
        for line in lines
        if margin.y_overlap(line.box) > 0 and margin.x_overlap(line.box) > -_WIDEST_PITCH * line.size
    ]
    skipped = sum(not any(line.box.y0 < word.box.cy < line.box.y1 for word in numbers) for line in beside)
    return skipped > _UNEVEN_SHARE * len(numbers)


def _stretches(column: Sequence[Numbered]) -> list[list[Numbered]]:
    """Split a column of numbers into closely spaced, evenly rising runs, such as those of one listing."""
    stretches: list[list[Numbered]] = []
    for entry in column:
        word, last = entry[1], stretches[-1][-1][1] if stretches else entry[1]
        step = int(word.text) - int(last.text)
        if step in _FEWEST and word.box.cy - last.box.cy < _WIDEST_PITCH * step * entry[0].size:
            stretches[-1].append(entry)
        else:
            stretches.append([entry])
    return stretches


def _counts_a_few_lines(numbers: Sequence[Word], lines: Sequence[TextLine]) -> bool:
    """Return whether a short run of numbers is line numbering.

    It must stand beside a code listing, or beside sentences that clearly continue from line to line.
    """
    span = int(numbers[-1].text) - int(numbers[0].text) + 1
    if span < _FEWEST_LINES:
        return False
    rows, level = _numbered_rows(numbers, lines)
    if not rows or not _is_running_text(rows, len(numbers), level if span > len(numbers) else 0):
        return False
    if span > len(numbers):  # only every fifth or tenth line has its number
        return level == span
    runs_on = sum(row[0].text[0].islower() for row in rows) >= len(rows) / 2
    return _is_code(rows) or (runs_on and median(map(len, rows)) >= _WORDS_IN_PROSE)


def _numbered_rows(numbers: Sequence[Word], lines: Sequence[TextLine]) -> tuple[list[list[Word]], int]:
    """Return the words beside each number, and the count of text lines within the numbers' vertical range.

    Both are empty unless the numbers are in a margin.
    """
    margin, own = union(word.box for word in numbers), set(numbers)
    level = [line for line in lines if not line.rotation and margin.y_overlap(line.box) > 0]
    others = [word for line in level for word in line.words if word not in own]
    beyond = min(sum(w.box.x0 < margin.x1 for w in others), sum(w.box.x1 > margin.x0 for w in others))
    if not others or beyond > _CROSSING_SHARE * len(level):
        return [], 0
    rows = [
        sorted(
            (w for w in others if w.box.y0 < n.box.cy < w.box.y1 or n.box.y0 < w.box.cy < n.box.y1),
            key=lambda w: w.box.x0,
        )
        for n in numbers
    ]
    return [row for row in rows if row], sum(not own.issuperset(line.words) for line in level)


def _is_code(rows: Sequence[Sequence[Word]]) -> bool:
    words = [word for row in rows for word in row]
    in_code_font = sum(word.style.code for word in words) > _CODE_SHARE * len(words)
    return in_code_font and any(_SYNTAX.search(word.text) for word in words)


def _is_running_text(rows: Sequence[Sequence[Word]], numbered: int, unnumbered: int) -> bool:
    """Whether the numbered rows are running text or code, and not a list's items or a table's rows."""
    heights = [max(word.box.height for word in row) for row in rows]
    with_cells = sum(
        sum(after.box.x0 - before.box.x1 > _CELL_GAP * height for before, after in pairwise(row)) > 1
        for row, height in zip(rows, heights, strict=True)
    )
    if with_cells > _TABLE_SHARE * len(rows):
        return False
    if _is_code(rows) or unnumbered > 2 * numbered:
        return True
    # A schedule's rows begin alike, or have their value in a second column.
    alike = max(Counter(row[0].text.rstrip("s") for row in rows if row[0].text.islower()).values(), default=0)
    with_values = sum(
        len(row) > 1 and row[-1].box.x0 - row[-2].box.x1 > _CELL_GAP * height
        for row, height in zip(rows, heights, strict=True)
    )
    runs_on = numbered - len(rows) + sum(row[0].text[0].islower() for row in rows)
    return runs_on >= _RUNS_ON_SHARE * numbered and max(alike - 1, with_values) <= _TABLE_SHARE * len(rows)
