"""Put lines that share a baseline into rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pagelift.geometry.boxes import Box, union
from pagelift.records.items import Candidate, TextLine, usual_size
from pagelift.records.text.joining import is_right_to_left

_UPRIGHT_WEIGHT = 1.5
_DROP_CAP_SIZE = 20  # points
_FIRST_ROW = 0.2  # the share of a drop cap's height at which its first row stands


@dataclass
class Row:
    lines: list[TextLine]
    box: Box  # with the text upright

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @cached_property
    def size(self) -> float:
        return usual_size(self.lines)


def usual_rotation(lines: Iterable[TextLine]) -> int:
    """Return the dominant rotation of the lines.

    Each line is weighted by the root of its length, or a table's rotated headers would outweigh its numbers.
    """
    weights: dict[int, float] = defaultdict(float)
    for line in lines:
        weights[line.rotation] += len(line.text) ** 0.5 * (1 if line.rotation else _UPRIGHT_WEIGHT)
    return max(weights, key=weights.__getitem__, default=0)


def into_rows(lines: Sequence[TextLine]) -> list[Row]:
    """Group lines into rows from top to bottom, each in reading order."""
    return [Row([line for _, line in row], union([box for box, _ in row])) for row in _rows(lines)]


def in_order(lines: Sequence[TextLine]) -> list[TextLine]:
    return [line for row in _rows(lines) for _, line in row] if len(lines) > 1 else list(lines)


def _rows(lines: Sequence[TextLine]) -> list[list[tuple[Box, TextLine]]]:
    """Return each row's lines, each with its box turned upright."""
    rotation = usual_rotation(lines) if any(line.rotation for line in lines) else 0
    rows: list[list[tuple[Box, TextLine]]] = []
    widest = None
    for entry in sorted([(line.box.rotated_back(rotation), line) for line in lines], key=_height_on_page):
        box = entry[0]
        if widest and _same_row(widest, box):
            rows[-1].append(entry)
            widest = box if box.width > widest.width else widest
        else:
            rows.append([entry])
            widest = box
    for row in rows:
        if len(row) > 1:
            backwards = is_right_to_left("".join([line.text for _, line in row]))
            row.sort(key=lambda entry: entry[0].x0, reverse=backwards)
    return rows


def lines_as_read(candidate: Candidate) -> list[TextLine]:
    """Return a block's lines in reading order. Only a table's need sorting, since it stores them as found."""
    return in_order(candidate.lines) if candidate.cells else candidate.lines


def _height_on_page(entry: tuple[Box, TextLine]) -> float:
    # A drop cap belongs to the first of the rows that it stands beside.
    box, line = entry
    return box.y0 + _FIRST_ROW * box.height if len(line.text) == 1 and line.size > _DROP_CAP_SIZE else box.cy


def _same_row(a: Box, b: Box) -> bool:
    shared = a.y_overlap(b)
    if shared <= 0:
        return False
    stacked = a.x_overlap(b) > 2 * max(a.height, b.height)
    return shared > 0.5 * min(a.height, b.height) and not stacked
