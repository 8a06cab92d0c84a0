"""Find logos and banners: pictures that repeat in the same place on other pages.

The first of them stays a figure, unless it has no words and stands in the margin of every page.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pagelift.geometry.boxes import Box
from pagelift.records.extracted import MARGIN, ExtractedPage, Thumbnail

_SAME_PLACE = 0.01  # of the page
# How much two scans of one picture may differ, in sixteenths of the contrast:
_MEAN_DIFFERENCE = 0.6
_LARGEST_DIFFERENCE = 4
_FEWEST_ELSEWHERE = 3  # other pages; slides show one diagram several times
_MOST_PAGES = 0.75  # of those compared


def thumbnails_of(page: ExtractedPage) -> list[Thumbnail]:
    return [evidence.picture for evidence in page.evidence or () if evidence.picture]


def find_furniture(page: ExtractedPage, neighbours: Mapping[int, Sequence[Thumbnail]]) -> dict[int, str]:
    """Return the indexes of the pictures that only repeat, each with the reason."""
    captioned, found = {block.caption_of for block in page.page.blocks}, {}
    for index, evidence in enumerate(page.evidence or ()):
        if (
            (picture := evidence.picture)
            and index not in captioned
            and _repeats(picture, page.number, neighbours)
        ):
            found[index] = "the same picture stands there on other pages"
    # If every block repeats, the pages may just be similar, so nothing is removed.
    return found if len(found) < len(page.page.blocks) else {}


def _repeats(picture: Thumbnail, number: int, neighbours: Mapping[int, Sequence[Thumbnail]]) -> bool:
    in_place = {
        page: here
        for page, others in neighbours.items()
        if (here := [o for o in others if _overlap(picture, o)])
    }
    alike = [page for page, here in in_place.items() if any(_are_alike(picture, other) for other in here)]
    box = Box(*picture.box)
    in_margin = min(box.x1, box.y1) < MARGIN or max(box.x0, box.y0) > 1 - MARGIN
    if in_margin and not picture.letters and len(alike) == len(neighbours) > 0:
        return True
    # A stamp that follows a different one is new, even if a page before that had it too.
    if max((page for page in in_place if page < number), default=None) not in alike:
        return False
    if in_margin:
        return True
    # A scan's thumbnail is too coarse to tell two charts on the same axes apart.
    return picture.checksum is not None and len(alike) >= max(
        _FEWEST_ELSEWHERE, _MOST_PAGES * len(neighbours)
    )


def _overlap(first: Thumbnail, second: Thumbnail) -> bool:
    return Box(*first.box).holds_centre_of(Box(*second.box))


def _are_alike(first: Thumbnail, second: Thumbnail) -> bool:
    if first.checksum is not None:
        return first.checksum == second.checksum
    if first.letters != second.letters or any(
        abs(a - b) > _SAME_PLACE for a, b in zip(first.box, second.box, strict=True)
    ):
        return False
    differences = [abs(int(a, 16) - int(b, 16)) for a, b in zip(first.shades, second.shades, strict=True)]
    return sum(differences) < _MEAN_DIFFERENCE * len(differences) and max(differences) <= _LARGEST_DIFFERENCE
