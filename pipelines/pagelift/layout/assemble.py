"""From lines, marks and regions to blocks in reading order. Every line ends in exactly one block."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.geometry.boxes import Box
from pagelift.layout.labels import label_lines
from pagelift.layout.order import reading_order
from pagelift.layout.roles.figures import decide_captions, find_figures, lost_photographs
from pagelift.layout.roles.headings import join_heading_parts
from pagelift.layout.roles.lists import set_depths, unmark_notes, unmark_signs
from pagelift.layout.roles.notes import with_notes_parted
from pagelift.layout.roles.paragraphs import group_text, unmark_typewriting
from pagelift.layout.roles.scanned_formulas import with_scanned_formulas
from pagelift.records.items import Candidate, Region, TextLine, usual_size
from pagelift.records.upright import UprightPage


def assemble(
    upright: UprightPage, regions: Sequence[Region], settled: Sequence[Candidate]
) -> list[Candidate]:
    """`settled` are the tables and seals, which have taken their lines already."""
    candidates = _segment(upright.lines, regions, upright.pictures, settled)
    candidates += lost_photographs(upright, candidates)
    body = body_size(candidates)
    candidates = with_notes_parted(with_scanned_formulas(candidates, body))
    unmark_typewriting(candidates)
    unmark_notes(candidates)
    unmark_signs(candidates)
    decide_captions(candidates)
    candidates = [
        candidate
        for _, own in upright.by_leaf(candidates)
        for candidate in join_heading_parts(reading_order(own, body, upright.rules))
    ]
    set_depths(candidates)
    return candidates


def body_size(candidates: Sequence[Candidate]) -> float:
    """The size of running text, or failing that of any text outside figures and tables, or of any at all."""
    running = [line for one in candidates if one.label in ("paragraph", "list_item") for line in one.lines]
    text = [line for one in candidates if one.label not in ("figure", "table", "seal") for line in one.lines]
    return usual_size(running or text or [line for one in candidates for line in one.lines])


def _segment(
    lines: Sequence[TextLine],
    regions: Sequence[Region],
    pictures: Sequence[Box],
    settled: Sequence[Candidate],
) -> list[Candidate]:
    labels = label_lines(lines, regions)
    free = _without(lines, settled)
    figures = find_figures(free, pictures, regions, labels, [candidate.box for candidate in settled])
    free = _without(free, figures)
    texts = group_text(free, labels)
    # A formula that OCR could not read at all is still a picture worth keeping.
    boxed = (region for region in regions if region.kind == "formula" and region.lines is None)
    unread = [region for region in boxed if not any(region.box.holds_centre_of(line.box) for line in lines)]
    formulas = [Candidate("formula", region.box, [], region) for region in unread]
    return [*settled, *figures, *texts, *formulas]


def _without(lines: Sequence[TextLine], candidates: Sequence[Candidate]) -> list[TextLine]:
    taken = {line for candidate in candidates for line in candidate.lines}
    return [line for line in lines if line not in taken]
