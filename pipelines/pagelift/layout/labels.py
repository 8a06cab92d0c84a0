"""Which region each line belongs to."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.records.items import Region, TextLine

_MOSTLY_INSIDE = 0.6  # of a line's area


def label_lines(lines: Sequence[TextLine], regions: Sequence[Region]) -> dict[TextLine, Region]:
    """Each line's region: the last that names it, or the smallest that holds most of it.

    What the PDF itself declares comes before all others.
    """
    labels = {}
    boxed = sorted((region for region in regions if region.lines is None), key=lambda region: region.box.area)
    for line in lines:
        if region := next((r for r in boxed if line.box.share_in(r.box) > _MOSTLY_INSIDE), None):
            labels[line] = region
    by_rank = sorted(regions, key=lambda region: bool(region.declared_by))
    return labels | {line: region for region in by_rank for line in region.lines or ()}
