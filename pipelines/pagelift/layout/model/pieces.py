"""Cut lines wherever two blocks may meet within them. What the page model leaves together is mended afterwards."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

from pagelift.layout.columns import cut_at_gutters, find_gutters
from pagelift.records.items import Region, TextLine
from pagelift.records.upright import UprightPage

_WIDE_GAP = 1.3  # ems; more than two spaces of a typewriter


def pieces_of(upright: UprightPage) -> dict[TextLine, TextLine]:
    """Each piece of a level line, with that line."""
    gutters = find_gutters(upright.lines, upright.rules.down, upright.pictures)
    return {
        piece: line
        for line in upright.lines
        if not line.rotation
        for part in cut_at_gutters(line, gutters)
        for piece in _cut_at_wide_gaps(part)
    }


def _cut_at_wide_gaps(line: TextLine) -> list[TextLine]:
    groups = [[line.words[0]]]
    for before, word in pairwise(line.words):
        if -before.box.x_overlap(word.box) > _WIDE_GAP * line.size:
            groups.append([])
        groups[-1].append(word)
    return [piece for words in groups for piece in line.keeping(words)]


def mend(
    lines: Sequence[TextLine], regions: Sequence[Region], sources: Mapping[TextLine, TextLine]
) -> list[TextLine]:
    """Give each region the whole lines of which it has all pieces. Returns the page's lines, as they now are cut."""
    owners = {piece: region for region in regions for piece in region.lines or ()}
    parts: dict[TextLine, list[TextLine]] = {}
    for piece, line in sources.items():
        parts.setdefault(line, []).append(piece)
    for line, own in parts.items():
        if len({owners[piece] for piece in own}) == 1:
            parts[line] = [line]
    for region in regions:
        kept = (piece if piece in parts[sources[piece]] else sources[piece] for piece in region.lines or ())
        region.lines = list(dict.fromkeys(kept))
    return [part for line in lines for part in parts.get(line, [line])]
