"""Take lines out of the regions that the page model made, to group them anew."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set

from pagelift.geometry.boxes import union
from pagelift.records.items import Region, TextLine
from pagelift.records.state import PageState


def take_out(page: PageState, cut: Mapping[TextLine, Sequence[TextLine]], taken: Set[TextLine]) -> None:
    """`cut` gives the parts that replace some lines, and `taken` the parts that leave their regions."""
    page.upright.lines = [part for line in page.upright.lines for part in cut.get(line, [line])]
    regions: list[Region] = []
    for region in page.regions:
        if region.lines:
            region.lines = [one for line in region.lines for one in cut.get(line, [line]) if one not in taken]
            if not region.lines:
                continue
            region.box = union(line.box for line in region.lines)
        regions.append(region)
    page.regions = regions
