"""Detect several pages (leaves) on one sheet: an open book, or two or four pages printed together."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from pagelift.geometry.arrays import Array, matrix
from pagelift.geometry.boxes import Box, union
from pagelift.records.items import TextLine, usual_size
from pagelift.records.text.numbering import PAGE_NUMBER
from pagelift.records.text.rows import into_rows
from pagelift.records.upright import UprightPage

_FEWEST_LINES = 8  # on the sheet
_OFF_CENTRE = 0.06  # the share of the sheet, or of its print, by which a fold may miss the middle
_NARROWEST_FOLD = 2.0  # ems
_MARGIN_ROWS = 0.12  # of a leaf's height: a number among words stands this near its top or bottom
_SAME_PLACE = 0.04  # of a leaf's height, for the numbers of two leaves
_SET_APART = 0.8  # ems of space between a page's number and its text
_NUMBER_AT_AN_END = re.compile(r"^\W{0,3}(\d{1,4})(?!\S*\w)|(?<![\w.,/-])(\d{1,4})\W{0,3}$")
_NAME_AND_NUMBER = re.compile(r"[^\W\d]+\.? \d+")
_LARGEST_HEADER = 1.2  # ems
_YEARS = range(1900, 2100)
# An open book whose pages show no numbers:
_BOOK_SHAPE = 1.15  # the width of its print against the height, at least
_FULL_LINE = 0.85  # of the width of a page's print
_FEWEST_FULL_LINES = 8
_USUAL_MARGIN = 0.08  # of the print's size; what else a picture of a book shows is no part of its pages


def find_leaves(upright: UprightPage) -> list[Box]:
    """Return the boxes of the sheet's pages in reading order, or an empty list if it is one page."""
    lines, sheet = [line for line in upright.lines if not line.rotation], upright.canvas.bounds
    if len(lines) < _FEWEST_LINES:
        return []
    em, boxes = usual_size(lines), matrix([line.box for line in lines])
    x = _fold(boxes, upright.rules.across, sheet, em)
    y = _fold(boxes[:, [1, 0, 3, 2]], [rule.mirrored for rule in upright.rules.down], sheet.mirrored, em)
    for leaves in _divisions(sheet, x, y):
        own = {leaf: [line for line in lines if leaf.holds_centre_of(line.box)] for leaf in leaves}
        if not all(own.values()):
            continue
        ordered = _by_their_numbers(own, em)
        if not ordered and not upright.from_text_layer and _is_an_open_book(own):
            ordered = leaves
        if ordered:
            return ordered if upright.from_text_layer else _around_their_print(ordered, own)
    return []


def _fold(boxes: Array, rules: Sequence[Box], sheet: Box, em: float) -> float | None:
    """Return the x of a fold near the middle that no text and no rule within the text crosses, or None."""
    printed = Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())
    starts, ends = np.sort(boxes.T[::2])
    is_gap = starts[1:] - ends[:-1] > _NARROWEST_FOLD * em
    gaps = zip(ends[:-1][is_gap].tolist(), starts[1:][is_gap].tolist(), strict=True)
    folds = {}
    for (left, right), whole in product(gaps, (sheet, printed)):
        x = min(max(whole.cx, left + em), right - em)
        ties = (
            rule.x0 < left - em and right + em < rule.x1 and printed.y0 < rule.y0 < printed.y1
            for rule in rules
        )
        if (miss := abs(x - whole.cx) / whole.width) < _OFF_CENTRE and not any(ties):
            folds[miss] = x
    return folds[min(folds)] if folds else None


def _divisions(sheet: Box, x: float | None, y: float | None) -> Iterator[list[Box]]:
    """Yield the ways to divide the sheet at its folds: into four, two side by side, or two stacked."""
    halves = [sheet._replace(x1=x), sheet._replace(x0=x)] if x is not None else []
    if halves and y is not None:
        yield [half._replace(y1=y) for half in halves] + [half._replace(y0=y) for half in halves]
    if halves and sheet.width > sheet.height:
        yield halves
    if y is not None and sheet.height > sheet.width:
        yield [sheet._replace(y1=y), sheet._replace(y0=y)]


def _by_their_numbers(own: dict[Box, list[TextLine]], em: float) -> list[Box]:
    """Sort the pages by their printed numbers. Return none unless those are consecutive and at the same height."""
    numbers = {leaf: _margin_numbers(leaf, lines, em) for leaf, lines in own.items()}
    for first, height in sorted(set().union(*numbers.values())):
        ordered = [
            leaf
            for wanted in range(first, first + len(own))
            for leaf in own
            if any(number == wanted and abs(at - height) < _SAME_PLACE for number, at in numbers[leaf])
        ]
        if len(ordered) == len(set(ordered)) == len(own):
            return ordered
    return []


def _margin_numbers(leaf: Box, lines: Sequence[TextLine], em: float) -> set[tuple[int, float]]:
    """Return the numbers at the ends of lines in the first and last rows, each with its relative height."""
    rows, found = into_rows(lines), set()
    for row in (rows[0], rows[-1]):
        height = (row.box.cy - leaf.y0) / leaf.height
        is_apart = all(other.box.y_overlap(row.box) < -_SET_APART * em for other in rows if other is not row)
        is_at_an_edge = not _MARGIN_ROWS < height < 1 - _MARGIN_ROWS
        if is_apart and (is_at_an_edge or PAGE_NUMBER.fullmatch(row.text)):
            lines = [line for line in row.lines if row is rows[-1] or not _is_a_column_head(line, em)]
            matches = (match for line in lines for match in _NUMBER_AT_AN_END.finditer(line.text))
            found |= {(int(match[1] or match[2]), height) for match in matches}
    return {(number, height) for number, height in found if number not in _YEARS}


def _is_a_column_head(line: TextLine, em: float) -> bool:
    """Return whether a line is a name with its number, such as "Option 2", or is too large for a running header."""
    return not PAGE_NUMBER.fullmatch(line.text) and (
        line.size > _LARGEST_HEADER * em or bool(_NAME_AND_NUMBER.fullmatch(line.text))
    )


def _is_an_open_book(own: dict[Box, list[TextLine]]) -> bool:
    prints = [union(line.box for line in lines) for lines in own.values()]
    whole = union(prints)
    return (
        len(own) == 2
        and whole.width > _BOOK_SHAPE * whole.height
        and all(
            sum(line.box.width > _FULL_LINE * printed.width for line in lines) >= _FEWEST_FULL_LINES
            for printed, lines in zip(prints, own.values(), strict=True)
        )
    )


def _around_their_print(leaves: Sequence[Box], own: dict[Box, list[TextLine]]) -> list[Box]:
    """Crop each page to the text in its row of pages, plus a margin."""
    clipped = []
    for leaf in leaves:
        row = union(line.box for other in leaves if other.y0 == leaf.y0 for line in own[other])
        clipped.append(leaf.clip(row.grow(_USUAL_MARGIN * row.width / 2, _USUAL_MARGIN * row.height)))
    return clipped
