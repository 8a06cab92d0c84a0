"""Complete the figures with what the page model does not see: turned lines, and embedded photographs."""

from __future__ import annotations

import cv2
import numpy as np

from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.imaging import window
from pagelift.records.items import Candidate, usual_size
from pagelift.records.state import PageState
from pagelift.records.text.rows import in_order
from pagelift.records.upright import UprightPage

_TURNED_LABEL_GAP = 2  # ems from a figure to a turned line, such as an axis's name
_OVERLAP = 0.3  # of the smaller figure
_FEWEST_LABELS = 6  # for a figure of which no picture was found
_SMALLEST_PHOTOGRAPH = 60  # points
_TAKEN_SHARE = 0.25  # of a photograph's area in other blocks
_BACKDROP_SHARE = 0.06  # of a photograph's area under text
_LEAST_DETAIL = 0.025
_EDGE_SHADES = (40, 100)  # for an edge to go on, and to begin


def with_figures_whole(blocks: list[Candidate], page: PageState) -> list[Candidate]:
    """Join figures that overlap, and give each its turned labels. A few words without a picture are text."""
    upright = page.upright
    if not (figures := [block for block in blocks if block.kind == "figure"]):
        return blocks
    em, others = usual_size(upright.lines), [block for block in blocks if block.kind != "figure"]
    boxes = [figure.box for figure in figures]
    pairs = [
        (a, b)
        for a, b in touching(boxes)
        if max(boxes[a].share_in(boxes[b]), boxes[b].share_in(boxes[a])) > _OVERLAP
    ]
    for group in components(figures, pairs):
        main, box = max(group, key=lambda one: one.box.area), union(one.box for one in group)
        reach = box.grow(_TURNED_LABEL_GAP * em)
        turned = [one for one in others if _is_turned_text(one) and reach.holds_centre_of(one.box)]
        main.lines = in_order([line for one in group + turned for line in one.lines])
        main.box = union([box, *(one.box for one in turned)])
        others = [one for one in others if one not in turned] + [main]
        has_picture = not main.lines or main.box != union(line.box for line in main.lines)
        is_a_logo = main.role == "logo" and any(map(box.grow(em).touches, upright.pictures))
        if not (has_picture or is_a_logo or len(main.lines) >= _FEWEST_LABELS):
            is_a_heading = main.role != "logo" and main.chances["heading"] > main.chances["paragraph"]
            main.kind = "heading" if is_a_heading else "paragraph"
        for caption in (one for one in others if one.caption_of in group):
            caption.caption_of = main if main.kind == "figure" else None
    return others


def _is_turned_text(block: Candidate) -> bool:
    return block.kind == "paragraph" and bool(block.lines[0].rotation)


def with_lost_photographs(blocks: list[Candidate], page: PageState) -> list[Candidate]:
    """Add embedded pictures that no block has. On a designed page they touch tints, and are one picture with those."""
    upright = page.upright
    taken = [block.box for block in blocks if block.kind in ("figure", "table", "seal", "formula")]
    found = []
    for box in sorted(upright.images, key=lambda box: -box.area):
        if min(box.width, box.height) < _SMALLEST_PHOTOGRAPH:
            continue
        covered = sum(line.box.area for line in upright.lines if box.holds_centre_of(line.box))
        is_free = covered <= _BACKDROP_SHARE * box.area and sum(map(box.share_in, taken)) <= _TAKEN_SHARE
        if is_free and _detail(upright, box) > _LEAST_DETAIL:
            found.append(Candidate("figure", box, []))
            taken.append(box)
    return blocks + found


def _detail(upright: UprightPage, box: Box) -> float:
    """Return the share of its pixels that lie on an edge, leaving aside the text. A tint or a shadow has none."""
    edges = cv2.Canny(upright.preview[window(box)], *_EDGE_SHADES)
    for line in upright.lines:
        edges[window(line.box.grow(2).shift(-box.x0, -box.y0))] = 0
    return float(np.count_nonzero(edges) / edges.size)
