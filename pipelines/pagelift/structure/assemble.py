"""From lines, marks and regions to candidates in reading order. Every line ends in exactly one candidate."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.core.geometry import Box
from pagelift.core.items import Candidate, Region, TextLine, usual_size
from pagelift.structure.figures import find_figures, tie_captions
from pagelift.structure.headings import settle_headings
from pagelift.structure.lists import set_depths
from pagelift.structure.margins import settle_footnotes, settle_margins
from pagelift.structure.order import reading_order
from pagelift.structure.outline import Outline
from pagelift.structure.paragraphs import group_text, label_lines, rejoin, settle_code


def assemble(
    lines: Sequence[TextLine],
    regions: Sequence[Region],
    pictures: Sequence[Box],
    settled: Sequence[Candidate],
    page: Box,
    outline: Outline,
    number: int,
) -> list[Candidate]:
    """`settled` are the tables and seals, which have taken their lines already."""
    labels = label_lines(lines, regions)
    free = _without(lines, settled)
    figures = find_figures(free, pictures, regions, labels, [candidate.box for candidate in settled])
    free = _without(free, figures)
    texts = group_text(free, labels)
    # A formula that OCR could not read at all is still a picture worth keeping.
    unread = [r for r in regions if r.kind == "formula" and r.lines is None and r not in labels.values()]
    candidates = [
        *settled,
        *figures,
        *texts,
        *(Candidate("formula", region.box, [], region) for region in unread),
    ]
    running = [
        line
        for candidate in texts
        if candidate.kind in ("paragraph", "list_item")
        for line in candidate.lines
    ]
    body = usual_size(running or free or lines)
    settle_code(candidates)
    settle_margins(candidates, page, body, outline)
    settle_footnotes(candidates, page)
    tie_captions(candidates)
    candidates = reading_order(candidates, body)
    candidates = settle_headings(candidates, body, outline, number)
    candidates = rejoin(candidates)
    set_depths(candidates)
    return candidates


def _without(lines: Sequence[TextLine], candidates: Sequence[Candidate]) -> list[TextLine]:
    taken = {line for candidate in candidates for line in candidate.lines}
    return [line for line in lines if line not in taken]
