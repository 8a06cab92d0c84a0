"""Make blocks of text from the page model's regions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from pagelift.geometry.boxes import components, touching, union
from pagelift.layout.roles.lists import marker_of
from pagelift.records.items import Candidate, Region, TextLine
from pagelift.records.page import BlockType
from pagelift.records.text.rows import Row, into_rows

_REACH_ACROSS = 0.35  # ems; loose lines this close are neighbours
_REACH_DOWN = 0.45  # ems
_TYPEWRITTEN_SHARE = 0.7  # of a page's words
_NOT_TEXT = ("table", "figure", "seal")


def group_text(lines: Sequence[TextLine], labels: Mapping[TextLine, Region]) -> list[Candidate]:
    """Lines with no region, or with one that proved to be no table or figure, are grouped by their neighbours."""
    groups: dict[Region, list[TextLine]] = {}
    loose = []
    for line in lines:
        if (region := labels.get(line)) and region.kind not in _NOT_TEXT:
            groups.setdefault(region, []).append(line)
        else:
            loose.append(line)
    candidates = [
        block for region, members in groups.items() for block in _blocks(members, region.kind, region)
    ]
    for members in _neighbourhoods(loose):
        candidates += _blocks(members, "paragraph", labels.get(members[0]))
    return candidates


def _neighbourhoods(lines: Sequence[TextLine]) -> list[list[TextLine]]:
    pairs = touching([line.box.grow(_REACH_ACROSS * line.size, _REACH_DOWN * line.size) for line in lines])
    return components(lines, ((a, b) for a, b in pairs if lines[a].rotation == lines[b].rotation))


def _blocks(lines: list[TextLine], kind: BlockType, region: Region | None) -> Iterator[Candidate]:
    if region and region.value is not None:  # the label comes first, wherever its value was written
        yield Candidate(
            kind,
            union(line.box for line in lines),
            [one for one in region.lines or () if one in lines],
            region,
        )
        return
    rows = into_rows(lines)
    is_running_text = kind in ("paragraph", "list_item")
    for part in _between_fields(rows) if is_running_text else [rows]:
        members = [line for row in part for line in row.lines]
        own_kind = "list_item" if is_running_text and marker_of(part[0].text) else kind
        yield Candidate(
            own_kind,
            union(line.box for line in members),
            members,
            region,
            listed=bool(region and region.listed),
        )


def _between_fields(rows: Sequence[Row]) -> list[list[Row]]:
    """A form's field is known to be one, so no other row runs into it."""
    parts = [[rows[0]]]
    for above, row in pairwise(rows):
        if row.lines[0].is_field or (above.lines[-1].is_field and not marker_of(above.text)):
            parts.append([])
        parts[-1].append(row)
    return parts


def unmark_typewriting(candidates: Sequence[Candidate]) -> None:
    """Where most of a page is monospaced, that does not make a word code."""
    words = [word for candidate in candidates for line in candidate.lines for word in line.words]
    if sum(word.style.code for word in words) > _TYPEWRITTEN_SHARE * len(words):
        for line in (line for one in candidates if one.label != "code" for line in one.lines):
            line.words = [word._replace(style=word.style._replace(code=False)) for word in line.words]
