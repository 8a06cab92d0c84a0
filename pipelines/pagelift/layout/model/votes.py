"""What other sources say of a page, added to the page model's answers: Paddle's regions, and the PDF's tags."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy

import numpy as np

from pagelift.geometry.boxes import Box
from pagelift.layout.labels import label_lines
from pagelift.layout.model.answers import Answers, regions_of
from pagelift.records.items import Region, TextLine
from pagelift.records.page import BlockType

# In log odds:
_PADDLE = 12.0  # for a region with a score of 1
_PADDLE_FIGURE = 5.0  # so that clear prose is never lost in a picture
_TAGGED_TABLE = 3.0  # tables are also used to lay a page out
# Paddle's models call all of these text, and may put several in one region.
_TEXT: tuple[BlockType, ...] = ("paragraph", "list_item", "code")


def voted_regions(
    answers: Answers, lines: Sequence[TextLine], evidence: Sequence[Region], tagged_tables: Sequence[Box]
) -> list[Region]:
    """The page model's regions after the votes. One that Paddle's model changed lists those that it replaces."""

    def decode(voters: Sequence[Region]) -> list[Region]:
        _add_votes(voted := deepcopy(answers), lines, voters, tagged_tables)
        return regions_of(lines, voted)

    regions, declared = decode(evidence), [region for region in evidence if region.declared_by]
    if len(declared) < len(evidence):
        without_paddle = label_lines((), decode(declared))
        for region in regions:
            own = list(dict.fromkeys(without_paddle[line] for line in region.lines or ()))
            if (own[0].kind, own[0].lines) != (region.kind, region.lines):
                region.overruled = own
    return regions


def _add_votes(
    answers: Answers, lines: Sequence[TextLine], regions: Sequence[Region], tagged_tables: Sequence[Box]
) -> None:
    for table in tagged_tables:
        inside = [index for index, line in enumerate(lines) if table.holds_centre_of(line.box)]
        answers.favour(inside, ["table"], _TAGGED_TABLE)
    labels = label_lines(lines, regions)
    for region in dict.fromkeys(labels.values()):
        is_inside = np.array([labels.get(line) is region for line in lines])
        is_text = region.kind == "paragraph"
        odds = region.score * (_PADDLE_FIGURE if region.kind in ("figure", "seal") else _PADDLE)
        answers.favour(np.flatnonzero(is_inside).tolist(), _TEXT if is_text else [region.kind], odds)
        answers.links[is_inside[:, None] != is_inside[answers.others]] -= odds / 2
        if not is_text:
            answers.links[is_inside[:, None] & is_inside[answers.others]] += odds
