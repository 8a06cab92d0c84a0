"""Reading order: cut the page into columns and bands, again and again."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

from pagelift.geometry.boxes import Box, runs, union
from pagelift.records.items import Candidate
from pagelift.records.text.joining import is_right_to_left

_SLACK_DOWN = 2.0  # points by which each of two neighbours may reach into the other
_SLACK_ACROSS = 5.0  # points
_NARROWEST_COLUMN = 6  # ems
_WIDEST_BREAK = 4  # ems of white space down a column
_WIDEST_BREAK_BESIDE_GUTTER = 12
_MARGIN_WIDTH = 0.5  # of a margin that holds headings, against the text's
_MARGIN_FILLED = 0.7  # the share of its height that they take
_LEVEL = 0.6  # ems by which they may be out of level
_LONGEST_SIDE_HEADING = 5  # lines
_MOST_TO_UNTANGLE = 200  # blocks; more are simply sorted


class _Page(NamedTuple):
    em: float
    backwards: bool
    gutters: Sequence[Box]


def reading_order(candidates: Sequence[Candidate], em: float, gutters: Sequence[Box]) -> list[Candidate]:
    backwards = is_right_to_left("".join(candidate.text[:80] for candidate in candidates))
    heads, feet = ([one for one in candidates if one.kind == kind] for kind in ("header", "footer"))
    body = [candidate for candidate in candidates if candidate.kind not in ("header", "footer")]
    ordered = _box_by_box(_by_model(_cut(body, _Page(em, backwards, gutters))))
    notes = [
        candidate
        for candidate in ordered
        if candidate.kind == "footnote" and _ends_its_column(candidate, body)
    ]
    ordered = [candidate for candidate in ordered if candidate not in notes] + notes
    return _by_rows(heads, backwards) + ordered + _by_rows(feet, backwards)


def _ends_its_column(note: Candidate, body: Sequence[Candidate]) -> bool:
    return not any(
        one.kind != "footnote" and one.box.y0 > note.box.cy and one.box.x_overlap(note.box) > 0
        for one in body
    )


def _by_model(candidates: list[Candidate]) -> list[Candidate]:
    """Where the model gave an order it rules. A block that it missed follows the one before it."""
    keys, last = {}, -1
    for candidate in candidates:
        last = candidate.region.order if candidate.region and candidate.region.order is not None else last
        keys[candidate] = last
    return sorted(candidates, key=keys.__getitem__)


def _box_by_box(candidates: list[Candidate]) -> list[Candidate]:
    """All that a form's box holds follows its first block, so that a value stays with the label above it."""
    groups: dict[object, list[Candidate]] = {}
    for candidate in candidates:
        groups.setdefault(candidate.region if candidate.is_in_form_box else candidate, []).append(candidate)
    return [candidate for group in groups.values() for candidate in group]


def _by_rows(candidates: Sequence[Candidate], backwards: bool) -> list[Candidate]:
    return [
        one
        for band in _bands(candidates)
        for one in sorted(band, key=lambda one: one.box.x0, reverse=backwards)
    ]


def _bands(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    return runs(candidates, lambda candidate: _shrunk(candidate.box.y0, candidate.box.y1, _SLACK_DOWN))


def _columns(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    return runs(candidates, lambda candidate: _shrunk(candidate.box.x0, candidate.box.x1, _SLACK_ACROSS))


def _shrunk(low: float, high: float, most: float) -> tuple[float, float]:
    slack = min(most, (high - low) / 3)
    return low + slack, high - slack


def _extent(candidates: Sequence[Candidate]) -> Box:
    return union(candidate.box for candidate in candidates)


def _cut(candidates: Sequence[Candidate], page: _Page) -> list[Candidate]:
    if len(candidates) < 2:
        return list(candidates)
    parts = _sections(_bands(candidates), page)
    if len(parts) == 1:
        parts = _columns(candidates)[:: -1 if page.backwards else 1]
        parts = _under_side_headings(parts, page.em) or parts
    if len(parts) == 1:
        parts = _bands(candidates)
    if len(parts) == 1:
        return _untangle(candidates, page)
    return [candidate for part in parts for candidate in _cut(part, page)]


def _under_side_headings(columns: list[list[Candidate]], em: float) -> list[list[Candidate]] | None:
    """Where headings stand in a narrow margin, each starts a section of the text beside it."""
    margin, text = columns[0], [candidate for column in columns[1:] for candidate in column]
    if not text or _extent(margin).width > _MARGIN_WIDTH * _extent(columns[1]).width:
        return None
    tops = sorted(
        one.box.y0
        for one in margin
        if len(one.lines) <= _LONGEST_SIDE_HEADING
        and any(abs(one.box.y0 - other.box.y0) < _LEVEL * em for other in text)
    )
    is_sparse = sum(one.box.height for one in margin) < _MARGIN_FILLED * _extent(text).height
    if not is_sparse or 2 * len(tops) <= len(margin):
        return None
    sections: dict[int, list[Candidate]] = {}
    for candidate in sorted(margin + text, key=lambda one: one.box.y0):
        sections.setdefault(bisect(tops, candidate.box.y0 + _LEVEL * em), []).append(candidate)
    return list(sections.values()) if len(sections) > 1 else None


def _sections(bands: list[list[Candidate]], page: _Page) -> list[list[Candidate]]:
    """Join the bands that the same columns run through: white space may line up across them by chance."""
    sections = [bands[0]]
    for band in bands[1:]:
        if _columns_go_on(sections[-1], band, page):
            sections[-1] = sections[-1] + band
            # The columns may have begun with one of them alone.
            while len(sections) > 1 and _columns_go_on(sections[-2], sections[-1], page):
                sections[-2:] = [sections[-2] + sections[-1]]
        else:
            sections.append(band)
    # A heading or a caption over something wide is short enough to pass for the end of a column.
    for index in range(len(sections) - 1):
        *above, last = _bands(sections[index])
        if above and all(one.kind == "heading" or one.caption_of in sections[index + 1] for one in last):
            sections[index : index + 2] = [
                [one for band in above for one in band],
                last + sections[index + 1],
            ]
    return sections


def _columns_go_on(above: list[Candidate], below: list[Candidate], page: _Page) -> bool:
    columns = _columns(above + below)
    if len(columns) < 2 or max(len(_columns(above)), len(_columns(below))) < 2:
        return False
    if all(any(map(_is_of_a_form, part)) for part in (above, below)):
        return False  # a form is read row by row
    # Short entries side by side are rows of a form or of a contents page, not columns.
    if sum(_extent(column).width > _NARROWEST_COLUMN * page.em for column in columns) < 2:
        return False
    upper, lower, both = _extent(above), _extent(below), _extent(above + below)
    has_gutter = any(g.y0 < upper.y1 and lower.y0 < g.y1 and both.x0 < g.x0 < both.x1 for g in page.gutters)
    return lower.y0 - upper.y1 < (_WIDEST_BREAK_BESIDE_GUTTER if has_gutter else _WIDEST_BREAK) * page.em


def _is_of_a_form(candidate: Candidate) -> bool:
    return candidate.is_in_form_box or any(line.is_field for line in candidate.lines)


def _untangle(candidates: Sequence[Candidate], page: _Page) -> list[Candidate]:
    """No straight cut exists, as when text flows round a figure. Order the rest, and put that one back."""
    if len(candidates) >= _MOST_TO_UNTANGLE:
        return sorted(candidates, key=lambda candidate: (candidate.box.y0, candidate.box.x0))
    obstacle = max(candidates, key=lambda one: (one.kind == "figure", one.box.width))
    rest = _cut([candidate for candidate in candidates if candidate is not obstacle], page)
    below = (
        i
        for i, one in enumerate(rest)
        if one.box.y0 > obstacle.box.y0 and one.box.x_overlap(obstacle.box) > 0
    )
    at = next(below, len(rest))
    return [*rest[:at], obstacle, *rest[at:]]
