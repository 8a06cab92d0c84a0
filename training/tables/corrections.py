"""Apply a labeller's corrections to a proposed grid. LABELLING.md describes them."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Callable
from copy import deepcopy
from itertools import accumulate, pairwise

import numpy as np

from training.tables.drafts import LETTERS, Draft, middle_of

_RANGE = re.compile(r"([A-Z]*)(\d*)(?:-([A-Z]*)(\d*))?")


def corrected(proposed: Draft, corrections: str) -> Draft:
    """Raise ValueError, with the correction that is at fault."""
    editor, commands = _Editor(proposed), [line.strip() for line in corrections.splitlines() if line.strip()]
    # Columns are settled before the cells in them, and lines keep their numbers until the end.
    steps: dict[str, Callable[[str], None]] = {
        "merge": editor.merge,
        "cut": editor.cut,
        "join": editor.join,
        "split": editor.split,
        "plain": editor.plain,
        "loose": editor.loose,
        "span": editor.span,
        "head": editor.head,
        "keep": editor.keep,
        "ok": lambda _: None,
    }
    if unknown := [command for command in commands if command.split()[0] not in steps]:
        raise ValueError(f"{unknown[0]}: unknown correction")
    for command in sorted(commands, key=lambda command: list(steps).index(command.split()[0])):
        name, _, arguments = command.partition(" ")
        try:
            for argument in [arguments] if name == "cut" else arguments.split():
                steps[name](argument)
        except (ValueError, IndexError) as error:
            raise ValueError(f"{command}: {error}") from error
    return editor.draft


class _Editor:
    def __init__(self, proposed: Draft) -> None:
        self.draft, self._edges = deepcopy(proposed), [-np.inf, *proposed.xs, np.inf]

    def _area(self, text: str) -> tuple[slice, slice]:
        """Return the lines and the present columns of a range such as 3-5, B-C or B3-C5."""
        if not (match := _RANGE.fullmatch(text)):
            raise ValueError(f"{text} is not a range")
        left, top, right, bottom = match.groups()
        lines, columns = slice(0, len(self.draft.lines)), slice(0, len(self.draft.xs) + 1)
        if top:
            lines = slice(int(top) - 1, int(bottom or top))
        if left:
            low, high = self._edges[LETTERS.index(left)], self._edges[LETTERS.index(right or left) + 1]
            columns = slice(bisect(self.draft.xs, low), int(np.searchsorted(self.draft.xs, high)) + 1)
        if not 0 <= lines.start < lines.stop <= len(self.draft.lines) or columns.start >= columns.stop:
            raise ValueError(f"{text} is not in the table")
        return lines, columns

    def merge(self, text: str) -> None:
        draft, (_, columns) = self.draft, self._area(text)
        if not text[0].isalpha():
            raise ValueError("merge takes columns")
        gone = range(columns.start + 1, columns.stop)
        draft.joins_above[:, columns.start] = draft.joins_above[:, columns].all(axis=1)
        draft.joins_left, draft.joins_above = (
            np.delete(joins, gone, 1) for joins in (draft.joins_left, draft.joins_above)
        )
        del draft.xs[columns.start : columns.stop - 1]

    def cut(self, text: str) -> None:
        number, _, quote = text.partition(":")
        words = self.draft.lines[self._area(number.strip())[0].start]
        parts = ["".join(part.split()) for part in quote.split("|")]
        starts, whole = [0, *accumulate(len(word.text) for word in words)], "".join(w.text for w in words)
        if len(parts) < 2 or (found := whole.find("".join(parts))) < 0:
            raise ValueError("the line does not have these words with a bar between them")
        for offset in accumulate(map(len, parts[:-1])):
            if found + offset not in starts[1:-1]:
                raise ValueError("a bar stands inside a word")
            at = starts.index(found + offset)
            self._add_border(*sorted((words[at - 1].box.x1, words[at].box.x0)))

    def _add_border(self, low: float, high: float) -> None:
        """Put it into the widest stretch between `low` and `high` that cuts the fewest words."""
        draft = self.draft
        if any(low <= x <= high for x in draft.xs):
            return
        boxes = [word.box for line in draft.lines for word in line]
        marks = sorted([low, high, *(x for box in boxes for x in (box.x0, box.x1) if low < x < high)])
        a, b = min(
            pairwise(marks),
            key=lambda gap: (sum(box.x0 < sum(gap) / 2 < box.x1 for box in boxes), gap[0] - gap[1]),
        )
        column = bisect(draft.xs, (a + b) / 2)
        draft.xs.insert(column, (a + b) / 2)
        crossed = np.array(
            [
                draft.crossed(at, [word.box for word in line])[column + 1]
                for at, line in enumerate(draft.lines)
            ]
        )
        rows = draft.starts_row.cumsum()
        is_joined = draft.joins_left[:, column : column + 2].any(axis=1) | np.isin(rows, rows[crossed])
        draft.joins_left = np.insert(draft.joins_left, column + 1, is_joined, 1)
        draft.joins_above = np.insert(draft.joins_above, column + 1, draft.joins_above[:, column], 1)

    def join(self, text: str) -> None:
        if not text[0].isdigit():
            raise ValueError("join takes lines")
        lines, _ = self._area(text)
        self.split(str(lines.start + 1))
        if lines.stop < len(self.draft.lines):
            self.split(str(lines.stop + 1))
        self.draft.starts_row[lines.start + 1 : lines.stop] = False

    def split(self, text: str) -> None:
        lines, _ = self._area(text)
        self.draft.joins_above[lines] &= self.draft.starts_row[lines, None]
        self.draft.starts_row[lines] = True

    def _whole_rows(self, lines: slice) -> slice:
        rows = self.draft.starts_row.cumsum()
        return slice(
            int(np.searchsorted(rows, rows[lines.start])), bisect(rows.tolist(), rows[lines.stop - 1])
        )

    def plain(self, text: str) -> None:
        lines, columns = self._area(text)
        lines = self._whole_rows(lines)
        self.draft.joins_left[lines, columns.start : columns.stop + 1] = False
        self.draft.joins_above[lines.start : lines.stop + 1, columns] = False

    def loose(self, text: str) -> None:
        self.plain(text)
        lines, _ = self._area(text)
        for line in range(lines.start, lines.stop):
            crossed = self.draft.crossed(line, self.draft.phrase_boxes(line))
            self.draft.joins_left[self._whole_rows(slice(line, line + 1))] |= crossed

    def span(self, text: str) -> None:
        self.plain(text)
        lines, columns = self._area(text)
        lines = self._whole_rows(lines)
        self.draft.joins_left[lines, columns.start + 1 : columns.stop] = True
        self.draft.joins_above[lines.start + 1 : lines.stop, columns] = True

    def head(self, text: str) -> None:
        self.draft.header_lines = 0 if text == "0" else self._area(text)[0].stop

    def keep(self, text: str) -> None:
        draft, (lines, _) = self.draft, self._area(text)
        between = [sum(pair) / 2 for pair in pairwise(map(middle_of, draft.lines))]
        ys = [draft.box.y0, *between, draft.box.y1]
        draft.box = draft.box._replace(y0=ys[lines.start], y1=ys[lines.stop])
        draft.lines, draft.header_lines = draft.lines[lines], max(0, draft.header_lines - lines.start)
        draft.starts_row, draft.joins_left, draft.joins_above = (
            array[lines] for array in (draft.starts_row, draft.joins_left, draft.joins_above)
        )
        draft.starts_row[0] = True
