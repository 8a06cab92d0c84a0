"""A watermark that is one picture, laid many times over the page."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import grey, window

_FEWEST_TILES = 6
_SPREAD = 0.5  # of the page's area, over which they lie
_DARKEST = 150  # a shade; photographs of one size and icons have darker parts
_PALE_SHARE = 0.4  # of the tiles; text stands on the others


def find_tiles(images: Sequence[tuple[Box, int]], preview: Array) -> list[Box]:
    """Return the boxes of a tiled watermark.

    `images` have their number of pixels, by which they are grouped, since the page's edge cuts some tiles'
    boxes.
    """
    by_pixels: dict[int, list[Box]] = defaultdict(list)
    for box, pixels in images:
        by_pixels[pixels].append(box)
    page_area, tiles = preview.shape[0] * preview.shape[1], []
    for boxes in by_pixels.values():
        if len(boxes) >= _FEWEST_TILES and union(boxes).area > _SPREAD * page_area:
            parts = (preview[window(box)] for box in boxes)
            if sum(bool(part.size and grey(part).min() > _DARKEST) for part in parts) > _PALE_SHARE * len(
                boxes
            ):
                tiles += boxes
    return tiles
