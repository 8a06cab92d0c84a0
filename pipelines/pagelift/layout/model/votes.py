"""Add the evidence of Paddle's regions, PDF tags and bookmarks to the page model's logits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import deepcopy

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.layout.model.answers import KINDS, Answers
from pagelift.layout.model.decoder import decode
from pagelift.layout.model.features import PageLines
from pagelift.records.items import Candidate, Region, TextLine
from pagelift.records.page import BlockType

# In log odds:
_DECLARED = 30.0  # for a heading that a tag or a bookmark names
_PADDLE = 12.0  # for a region with a score of 1
_PADDLE_FIGURE = 5.0  # so that clear prose is never lost in a picture
_TAGGED_TABLE = 3.0  # tables are also used to lay a page out
# Paddle's models call all of these text, and may put several in one region.
_TEXT: tuple[BlockType, ...] = ("paragraph", "list_item", "code")
_MOSTLY_INSIDE = 0.6  # of a box's area
_LONG_SENTENCE = 100  # characters
_HARDLY_A_HEADING = 0.1  # a chance


def voted_blocks(
    page: PageLines,
    sources: Mapping[TextLine, TextLine],
    regions: Sequence[Region],
    tagged_tables: Sequence[Box],
) -> list[Candidate]:
    """Run the page model, add the other sources' votes, and decode the blocks.

    A block that Paddle's model has changed lists those that it replaces.
    """
    answers, boxes = Answers.of(page), [*(line.box for line in page.lines), *page.pictures]
    for table in tagged_tables:
        answers.favour(np.array([table.holds_centre_of(box) for box in boxes]), ["table"], _TAGGED_TABLE)
    declared: dict[TextLine, Region] = {}
    for region in (region for region in regions if region.declared_by):
        rows = [row for row, line in enumerate(page.lines) if sources[line] in region.lines]
        if rows and _is_credible(region, answers.chances()[rows].mean(axis=0)):
            _vote(answers, np.isin(np.arange(len(boxes)), rows), "heading", _DECLARED)
            declared |= {page.lines[row]: region for row in rows}
    blocks = decode(page, answers)
    if by_paddle := sorted((one for one in regions if not one.declared_by), key=lambda one: one.box.area):
        blocks = _with_paddles_votes(page, boxes, deepcopy(answers), by_paddle, blocks)
    for block in blocks:
        if block.kind == "heading" and (found := [declared[one] for one in block.lines if one in declared]):
            block.declared_level, block.declared_by = found[0].declared_level, found[0].declared_by
    return blocks


def _is_credible(heading: Region, chances: Array) -> bool:
    """Return whether a heading declared by a tag or a bookmark is plausible.

    Contracts give whole clauses a heading's style, and a bookmark's words may also appear in a table.
    """
    text = " ".join(line.text for line in heading.lines)
    is_a_sentence = len(text) > _LONG_SENTENCE and text.endswith(".")
    is_in_a_table = heading.declared_by == "bookmark" and KINDS[chances.argmax()] == "table"
    return not (is_a_sentence or is_in_a_table) or bool(chances[KINDS == "heading"].sum() > _HARDLY_A_HEADING)


def _with_paddles_votes(
    page: PageLines,
    boxes: Sequence[Box],
    answers: Answers,
    regions: Sequence[Region],
    before: list[Candidate],
) -> list[Candidate]:
    """Add the votes of Paddle's regions to the answers, and decode the blocks again.

    `regions` are sorted by size, and each line or picture belongs to the first that holds most of it.
    """
    owners = [next((one for one in regions if box.share_in(one.box) > _MOSTLY_INSIDE), None) for box in boxes]
    for region in regions:
        is_inside = np.array([owner is region for owner in owners])
        is_picture = region.kind in ("figure", "seal")
        _vote(answers, is_inside, region.kind, region.score * (_PADDLE_FIGURE if is_picture else _PADDLE))
        answers.is_decoration[is_inside] -= is_picture * region.score * _PADDLE
    blocks, places = decode(page, answers), dict(zip(boxes, owners, strict=True))
    former = {line: block for block in before for line in block.lines}
    for block in blocks:
        own = list(dict.fromkeys(former[line] for line in block.lines))
        if own and (own[0].kind, own[0].lines) != (block.kind, block.lines):
            block.overruled = own
        found = (places.get(box) for box in [line.box for line in block.lines] or [block.box])
        orders = Counter(region.order for region in found if region and region.order is not None)
        block.order = max(orders, key=orders.__getitem__, default=None)
    return blocks


def _vote(answers: Answers, is_inside: Array, kind: BlockType, odds: float) -> None:
    answers.favour(is_inside, _TEXT if kind == "paragraph" else [kind], odds)
    answers.links[is_inside[:, None] != is_inside[answers.others]] -= odds / 2
    if kind != "paragraph":
        answers.links[is_inside[:, None] & is_inside[answers.others]] += odds
