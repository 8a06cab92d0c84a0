"""Reading order: cut the page into columns and bands, again and again."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.core.geometry import Box, runs, union
from pagelift.structure.items import Draft
from pagelift.structure.text import is_right_to_left

_SLACK = 2.0  # points by which neighbours may overlap


def reading_order(drafts: Sequence[Draft], em: float) -> list[Draft]:
    backwards = is_right_to_left("".join(draft.text[:80] for draft in drafts))
    heads, feet = ([d for d in drafts if d.kind == kind] for kind in ("header", "footer"))
    body = [draft for draft in drafts if draft.kind not in ("header", "footer")]
    ordered = _by_model(_cut(body, em, backwards))
    notes = [draft for draft in ordered if draft.kind == "footnote" and _ends_its_column(draft, body)]
    ordered = [draft for draft in ordered if draft not in notes] + notes
    return _by_rows(heads, backwards) + ordered + _by_rows(feet, backwards)


def _ends_its_column(note: Draft, body: Sequence[Draft]) -> bool:
    return not any(
        d.kind != "footnote" and d.box.y0 > note.box.cy and d.box.x_overlap(note.box) > 0 for d in body
    )


def _by_model(drafts: list[Draft]) -> list[Draft]:
    """Where the model gave an order it rules. A block that it missed follows the one before it."""
    keys, last = {}, -1
    for draft in drafts:
        last = draft.region.order if draft.region and draft.region.order is not None else last
        keys[draft] = last
    return sorted(drafts, key=keys.__getitem__)


def _by_rows(drafts: Sequence[Draft], backwards: bool) -> list[Draft]:
    return [d for band in _bands(drafts) for d in sorted(band, key=lambda d: d.box.x0, reverse=backwards)]


def _bands(drafts: Sequence[Draft]) -> list[list[Draft]]:
    return runs(drafts, lambda draft: _shrunk(draft.box.y0, draft.box.y1))


def _columns(drafts: Sequence[Draft]) -> list[list[Draft]]:
    return runs(drafts, lambda draft: _shrunk(draft.box.x0, draft.box.x1))


def _shrunk(low: float, high: float) -> tuple[float, float]:
    slack = min(_SLACK, (high - low) / 3)
    return low + slack, high - slack


def _extent(drafts: Sequence[Draft]) -> Box:
    return union(draft.box for draft in drafts)


def _cut(drafts: Sequence[Draft], em: float, backwards: bool) -> list[Draft]:
    if len(drafts) < 2:
        return list(drafts)
    parts = _sections(_bands(drafts), em)
    if len(parts) == 1:
        parts = _columns(drafts)[:: -1 if backwards else 1]
    if len(parts) == 1:
        parts = _bands(drafts)
    if len(parts) == 1:
        return _untangle(drafts, em, backwards)
    return [draft for part in parts for draft in _cut(part, em, backwards)]


def _sections(bands: list[list[Draft]], em: float) -> list[list[Draft]]:
    """Join the bands that the same columns run through: white space may line up across them by chance."""
    sections = [bands[0]]
    for band in bands[1:]:
        if _columns_go_on(sections[-1], band, em):
            sections[-1] = sections[-1] + band
            # The columns may have begun with one of them alone.
            while len(sections) > 1 and _columns_go_on(sections[-2], sections[-1], em):
                sections[-2:] = [sections[-2] + sections[-1]]
        else:
            sections.append(band)
    # A heading or a caption over something wide is short enough to pass for the end of a column.
    for index in range(len(sections) - 1):
        *above, last = _bands(sections[index])
        if above and all(d.kind == "heading" or d.caption_of in sections[index + 1] for d in last):
            sections[index : index + 2] = [[d for band in above for d in band], last + sections[index + 1]]
    return sections


def _columns_go_on(above: list[Draft], below: list[Draft], em: float) -> bool:
    columns = _columns(above + below)
    if len(columns) < 2 or max(len(_columns(above)), len(_columns(below))) < 2:
        return False
    # Short entries side by side are rows of a form or of a contents page, not columns.
    if sum(_extent(column).width > 6 * em for column in columns) < 2:
        return False
    return _extent(below).y0 - _extent(above).y1 < 4 * em


def _untangle(drafts: Sequence[Draft], em: float, backwards: bool) -> list[Draft]:
    """No straight cut exists, as when text flows round a figure. Order the rest, and put that one back."""
    obstacle = max(drafts, key=lambda d: (d.kind == "figure", d.box.width))
    rest = (
        _cut([draft for draft in drafts if draft is not obstacle], em, backwards)
        if len(drafts) < 200
        else None
    )
    if rest is None:
        return sorted(drafts, key=lambda draft: (draft.box.y0, draft.box.x0))
    below = (
        i for i, d in enumerate(rest) if d.box.y0 > obstacle.box.y0 and d.box.x_overlap(obstacle.box) > 0
    )
    at = next(below, len(rest))
    return [*rest[:at], obstacle, *rest[at:]]
