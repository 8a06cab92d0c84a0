"""Figures with the text inside them, and the captions that belong to figures and tables."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.records.items import Candidate, Region, TextLine, usual_size
from pagelift.records.text.rows import in_order

_TABLE_WORDS = r"table|tab\.|tabelle|tableau|tabla|表"
CAPTION = re.compile(
    rf"(?:{_TABLE_WORDS}|figure|fig\.?|figura|abbildung|abb\.|chart|graph|diagram|exhibit|plate|图表?|圖|図)"
    r"(?:\s*[A-Z]?[-.]?\d[\d.\-]*|\s+[IVX]+\b|\s*:)",
    re.IGNORECASE,
)
_TABLE_CAPTION = re.compile(rf"(?={_TABLE_WORDS}){CAPTION.pattern}", re.IGNORECASE)
_PROSE_LINE = 45  # characters; labels in charts are shorter
_NEAR_TABLE_SHARE, _IN_TABLE_SHARE = 0.6, 0.25  # of a picture's area, for it to belong to a table
_BACKDROP_SHARE = 0.1  # of a picture's area under ordinary text
_PROSE_SHARE, _PROSE_SHARE_UNDRAWN = 0.2, 0.05  # of a region's area, for it to be text after all
_JOINING_GAP, _LARGEST_ICON, _PROSE_WIDTH, _CAPTION_GAP = 0.4, 3, 11, 5  # ems


def find_figures(
    lines: Sequence[TextLine],
    pictures: Sequence[Box],
    regions: Sequence[Region],
    labels: Mapping[TextLine, Region],
    taken: Sequence[Box],
) -> list[Candidate]:
    """Pictures seen in the pixels and the model's figures, joined where they touch."""
    em = usual_size(lines)
    called = [
        region
        for region in regions
        if region.kind == "figure" and not _is_text(region, lines, labels, pictures)
    ]
    boxes = [
        box
        for box in (*pictures, *(region.box for region in called))
        if not any(
            box.share_in(other.grow(em)) > _NEAR_TABLE_SHARE or box.share_in(other) > _IN_TABLE_SHARE
            for other in taken
        )
    ]
    candidates, free = [], list(lines)
    for group in components(boxes, touching([box.grow(_JOINING_GAP * em) for box in boxes])):
        box = union(group)
        if not any(part in pictures for part in group) and not any(
            r.lines is None and r.box in group for r in called
        ):
            continue  # only the model calls it a figure, and nothing is drawn there
        inside = [line for line in free if box.holds_centre_of(line.box)]
        own = [line for line in inside if _is_label(line, labels.get(line), called)]
        if sum(line.box.area for line in inside if line not in own) > _BACKDROP_SHARE * box.area:
            continue  # a tinted box or a banner behind ordinary text
        if not own and max(box.width, box.height) < _LARGEST_ICON * em:
            continue  # an icon
        region = next((region for region in called if region.box in group), None)
        candidates.append(
            Candidate("figure", union([box, *(line.box for line in own)]), in_order(own), region)
        )
        free = [line for line in free if line not in own]
    return candidates


def _is_text(
    region: Region, lines: Sequence[TextLine], labels: Mapping[TextLine, Region], pictures: Sequence[Box]
) -> bool:
    """Whether a figure region is really prose. If nothing is drawn there, less prose is enough."""
    inside = [line for line in lines if labels.get(line) is region]
    prose = sum(line.box.area for line in inside if line.box.width > _PROSE_WIDTH * line.size)
    drawn = any(picture.touches(region.box) for picture in pictures)
    return len(inside) > 2 and prose > (_PROSE_SHARE if drawn else _PROSE_SHARE_UNDRAWN) * region.box.area


def _is_label(line: TextLine, region: Region | None, figures: Sequence[Region]) -> bool:
    if CAPTION.match(line.text) or (region and region.declared_by):
        return False
    if region is None or region.kind in ("figure", "table"):
        return region in figures or len(line.text) < _PROSE_LINE
    return region.kind == "paragraph" and len(region.lines or ()) == 1 and len(line.text) < _PROSE_LINE / 2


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
        wanted = named and ("table" if _TABLE_CAPTION.match(candidate.text) else "figure")
        distances = {
            target: max(0, -target.box.y_overlap(candidate.box))
            + 2 * max(0, -target.box.x_overlap(candidate.box))
            for target in targets
        }
        near = [target for target in targets if distances[target] < _CAPTION_GAP * candidate.size]
        candidate.caption_of = min(near, key=lambda t: (t.kind != wanted, distances[t]), default=None)
        if named and (candidate.caption_of or candidate.kind == "heading"):
            candidate.decide("caption", "it starts with a figure's or a table's number")
