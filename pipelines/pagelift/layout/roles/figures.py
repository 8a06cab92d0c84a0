"""Figures with the text inside them, and the captions that belong to figures and tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.imaging import window
from pagelift.records.items import Candidate, Region, TextLine, usual_size
from pagelift.records.text.patterns import CAPTION, TABLE_CAPTION
from pagelift.records.text.rows import in_order
from pagelift.records.upright import UprightPage

_NEAR_TABLE_SHARE = 0.6  # of a picture's area, for it to belong to a table
_IN_TABLE_SHARE = 0.25  # the same, without a margin around the table
_BACKDROP_SHARE = 0.06  # of a picture's area under ordinary text
_JOINING_GAP = 0.4  # ems around each part of a figure
_LABEL_GAP = 1.0  # ems around its labels
_TURNED_LABEL_GAP = 2  # ems to a turned line, such as an axis's name, which the page model does not see
_FEWEST_LABELS = 6  # for a figure of which no picture was found
_LARGEST_ICON = 3  # ems
_SMALLEST_PHOTOGRAPH = 60  # points
_LEAST_DETAIL = 0.025
_EDGE_SHADES = (40, 100)  # for an edge to go on, and to begin
_CAPTION_GAP = 5  # ems


def find_figures(
    lines: Sequence[TextLine],
    pictures: Sequence[Box],
    regions: Sequence[Region],
    labels: Mapping[TextLine, Region],
    taken: Sequence[Box],
) -> list[Candidate]:
    """Pictures seen in the pixels or by Paddle's model, and the page model's labels, joined where they touch."""
    em = usual_size(lines)
    is_label = {line: labels[line].kind == "figure" for line in lines if line in labels}
    text = [line.box for line in is_label if not is_label[line]]
    called = [region for region in regions if region.kind == "figure"]
    drawn = [
        box
        for box in (*pictures, *(region.box for region in called if region.lines is None))
        if not _is_in_a_table(box, taken, em) and not _is_backdrop(box, text)
    ]
    parts = drawn + [region.box for region in called if region.lines]
    reaches = [box.grow((_JOINING_GAP if box in drawn else _LABEL_GAP) * em) for box in parts]
    candidates, free = [], [line for line in lines if is_label.get(line, True)]
    for group in components(parts, touching(reaches)):
        box = union(group)
        own = [
            line
            for line in free
            if (box if line in labels else box.grow(_TURNED_LABEL_GAP * em)).holds_centre_of(line.box)
        ]
        if len(own) < _FEWEST_LABELS and not any(
            box.grow(em).touches(picture) for picture in (*pictures, *drawn)
        ):
            continue  # nothing is drawn there, so its words stay text
        if not own and max(box.width, box.height) < _LARGEST_ICON * em:
            continue
        region = max((one for one in called if one.box in group), key=lambda one: one.box.area, default=None)
        candidates.append(
            Candidate("figure", union([box, *(line.box for line in own)]), in_order(own), region)
        )
        free = [line for line in free if line not in own]
    return candidates


def lost_photographs(upright: UprightPage, blocks: Sequence[Candidate]) -> list[Candidate]:
    """Embedded pictures that no block has. On a designed page they touch tints, and all that is taken for a backdrop."""
    taken = [block.box for block in blocks if block.kind in ("figure", "table", "seal", "formula")]
    text, found = [line.box for line in upright.lines], []
    for box in sorted(upright.images, key=lambda box: -box.area):
        if min(box.width, box.height) < _SMALLEST_PHOTOGRAPH or _is_backdrop(box, text):
            continue
        is_taken = sum(box.share_in(other) for other in taken) > _IN_TABLE_SHARE
        if not is_taken and _detail(upright, box) > _LEAST_DETAIL:
            found.append(Candidate("figure", box, []))
            taken.append(box)
    return found


def _detail(upright: UprightPage, box: Box) -> float:
    """The share of its pixels that lie on an edge, leaving aside the text. A tint or a shadow has none."""
    edges = cv2.Canny(upright.preview[window(box)], *_EDGE_SHADES)
    for line in upright.lines:
        edges[window(line.box.grow(2).shift(-box.x0, -box.y0))] = 0
    return float(np.count_nonzero(edges) / edges.size)


def _is_in_a_table(picture: Box, tables: Sequence[Box], em: float) -> bool:
    return any(
        picture.share_in(table.grow(em)) > _NEAR_TABLE_SHARE or picture.share_in(table) > _IN_TABLE_SHARE
        for table in tables
    )


def _is_backdrop(picture: Box, text: Sequence[Box]) -> bool:
    """A tinted box or a banner behind ordinary text."""
    return sum(line.area for line in text if picture.holds_centre_of(line)) > _BACKDROP_SHARE * picture.area


def decide_captions(candidates: Sequence[Candidate]) -> None:
    """Each caption goes to the nearest figure or table beside it, of the kind that it names if it does."""
    targets = [candidate for candidate in candidates if candidate.kind in ("figure", "table")]
    for candidate in candidates:
        if candidate.declared_by:
            continue
        named = (
            CAPTION.match(candidate.text) if candidate.kind in ("paragraph", "heading", "caption") else None
        )
        # "Table 2 shows" starts a sentence, not a caption.
        named = None if named and candidate.text[named.end() :].lstrip(" ,")[:1].islower() else named
        if not named and candidate.kind != "caption":
            continue
        wanted = named and ("table" if TABLE_CAPTION.match(candidate.text) else "figure")
        distances = {
            target: max(0, -target.box.y_overlap(candidate.box))
            + 2 * max(0, -target.box.x_overlap(candidate.box))
            for target in targets
        }
        near = [target for target in targets if distances[target] < _CAPTION_GAP * candidate.size]
        candidate.caption_of = min(near, key=lambda t: (t.kind != wanted, distances[t]), default=None)
        if named and (candidate.caption_of or candidate.kind == "heading"):
            candidate.decide("caption", "it starts with a figure's or a table's number")
