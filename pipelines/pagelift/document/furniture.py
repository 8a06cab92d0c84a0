"""Logos and banners: pictures that stand in the same place on other pages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pagelift.geometry.boxes import Box
from pagelift.records.extracted import MARGIN, ExtractedPage, Thumbnail

_SAME_PLACE = 0.01  # of the page
_SAME_SHADES = 0.6  # of sixteen, on average
_FEWEST_IN_MARGIN = 1  # other pages
_FEWEST_ELSEWHERE = 3  # slides show one diagram several times
_MOST_PAGES = 0.75  # of those compared


def thumbnails_of(page: ExtractedPage) -> list[Thumbnail]:
    return [evidence.picture for evidence in page.evidence or () if evidence.picture]


def find_furniture(page: ExtractedPage, neighbours: Mapping[int, Sequence[Thumbnail]]) -> dict[int, str]:
    """The indexes of the page's blocks that are such pictures, each with the reason."""
    captioned, found = {block.caption_of for block in page.page.blocks}, {}
    for index, evidence in enumerate(page.evidence or ()):
        if not (picture := evidence.picture) or index in captioned:
            continue
        box = Box(*picture.box)
        in_margin = min(box.x1, box.y1) < MARGIN or max(box.x0, box.y0) > 1 - MARGIN
        needed = _FEWEST_IN_MARGIN if in_margin else max(_FEWEST_ELSEWHERE, _MOST_PAGES * len(neighbours))
        if (
            sum(any(_are_alike(picture, other) for other in others) for others in neighbours.values())
            >= needed
        ):
            found[index] = "the same picture stands there on other pages"
    # Pages that hold nothing else may simply be alike.
    return found if len(found) < len(page.page.blocks) else {}


def _are_alike(first: Thumbnail, second: Thumbnail) -> bool:
    if first.letters != second.letters or any(
        abs(a - b) > _SAME_PLACE for a, b in zip(first.box, second.box, strict=True)
    ):
        return False
    difference = sum(abs(int(a, 16) - int(b, 16)) for a, b in zip(first.shades, second.shades, strict=True))
    return difference < _SAME_SHADES * len(first.shades)
