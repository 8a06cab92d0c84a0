"""From lines, marks and regions to drafts in reading order. Every line ends in exactly one draft."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.core.geometry import Box
from pagelift.structure.figures import find_figures, tie_captions
from pagelift.structure.headings import settle_headings
from pagelift.structure.items import Draft, Region, TextLine, usual_size
from pagelift.structure.lists import set_depths
from pagelift.structure.margins import settle_footnotes, settle_margins
from pagelift.structure.order import reading_order
from pagelift.structure.outline import Outline
from pagelift.structure.paragraphs import group_text, label_lines, rejoin, settle_code


def assemble(
    lines: Sequence[TextLine],
    regions: Sequence[Region],
    pictures: Sequence[Box],
    settled: Sequence[Draft],
    page: Box,
    outline: Outline,
    number: int,
) -> list[Draft]:
    """`settled` are the tables and seals, which have taken their lines already."""
    labels = label_lines(lines, regions)
    free = _without(lines, settled)
    figures = find_figures(free, pictures, regions, labels, [draft.box for draft in settled])
    free = _without(free, figures)
    texts = group_text(free, labels)
    # A formula that OCR could not read at all is still a picture worth keeping.
    unread = [r for r in regions if r.kind == "formula" and r.lines is None and r not in labels.values()]
    drafts = [*settled, *figures, *texts, *(Draft("formula", region.box, [], region) for region in unread)]
    running = [line for draft in texts if draft.kind in ("paragraph", "list_item") for line in draft.lines]
    body = usual_size(running or free or lines)
    settle_code(drafts)
    settle_margins(drafts, page, body, outline)
    settle_footnotes(drafts, page)
    tie_captions(drafts)
    drafts = reading_order(drafts, body)
    drafts = settle_headings(drafts, body, outline, number)
    drafts = rejoin(drafts)
    set_depths(drafts)
    return drafts


def _without(lines: Sequence[TextLine], drafts: Sequence[Draft]) -> list[TextLine]:
    taken = {line for draft in drafts for line in draft.lines}
    return [line for line in lines if line not in taken]
