"""Turn the page model's answers into blocks, each with its type, its lines and its probabilities."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.layout.model.answers import KINDS, ROLES, Answers
from pagelift.layout.model.features import PageLines
from pagelift.layout.model.fields import part_field
from pagelift.layout.model.grouping import certainties, grouped, link_odds
from pagelift.records.items import Candidate
from pagelift.records.text.rows import in_order

_LABEL, _VALUE = map(list(ROLES).index, ("label", "value"))
_DECORATION = 0.5  # log odds; it takes more evidence to leave a picture out than to keep it
_LARGE_PICTURE = 60  # points
_PICTURE_WEIGHT = 100.0  # among the votes for a block's role, so that a block with a picture is a figure
_CAPTION_GAP = 5  # ems
_SIDE_WEIGHT = 0.5  # ems of that gap for each unit of log odds that the figure is on this side


def decode(page: PageLines, answers: Answers) -> list[Candidate]:
    """Every line is in exactly one block, and so is every picture that is no decoration."""
    count, chances = len(page.lines), answers.chances()
    chances[count:] = np.where(KINDS == "figure", chances[count:], 1e-9)
    chances[count:] /= chances[count:].sum(axis=1, keepdims=True)
    decorations = {
        row
        for row in range(count, len(chances))
        if answers.is_decoration[row] > _DECORATION and not _stands_free(page.pictures[row - count], page)
    }
    links = link_odds(answers, chances, decorations)
    groups = [group for group in grouped(len(chances), links) if group[0] not in decorations]
    weights = np.append(
        np.sqrt([len(line.text) for line in page.lines]), [_PICTURE_WEIGHT] * len(page.pictures)
    )
    blocks, sides = [], {}
    for group, certainty in zip(groups, certainties(groups, links), strict=True):
        blocks.append(block := _block(page, group, chances[group], weights[group]))
        block.extent_score = certainty
        if block.kind == "caption":
            sides[block] = float(answers.describes_below[group].mean())
    for caption, odds in sides.items():
        caption.caption_of = subject_of(caption, blocks, odds)
    return blocks


def _stands_free(picture: Box, page: PageLines) -> bool:
    """A large picture with no text on it is kept, even if it looks like decoration."""
    is_large = min(picture.width, picture.height) >= _LARGE_PICTURE
    return is_large and not any(picture.holds_centre_of(line.box) for line in page.lines)


def _block(page: PageLines, group: list[int], chances: Array, weights: Array) -> Candidate:
    by_role = dict(zip(ROLES, (weights @ chances / weights.sum()).tolist(), strict=True))
    by_kind = dict.fromkeys(ROLES.values(), 0.0)
    for role, kind in ROLES.items():
        by_kind[kind] += by_role[role]
    kind = max(by_kind, key=by_kind.__getitem__)
    by_role["label"] += by_role.pop("value")  # a field has both
    role = max((role for role in by_role if ROLES[role] == kind), key=by_role.__getitem__)
    count = len(page.lines)
    lines = [page.lines[row] for row in group if row < count]
    pictures = [page.pictures[row - count] for row in group if row >= count]
    box = union([*pictures, *(line.box for line in lines)])
    block = Candidate(kind, box, lines if kind == "table" else in_order(lines), role=role, chances=by_kind)
    block.keeps_lines, block.listed = role in ("lines", "byline", "signature"), role == "entry"
    if role == "label":
        is_value = chances[:, _VALUE] > chances[:, _LABEL]
        part_field(block, {line for line, wanted in zip(lines, is_value, strict=False) if wanted})
    block.panel = panel_of(page, group[: len(lines)])
    return block


def panel_of(page: PageLines, rows: list[int]) -> Box | None:
    panels = {Box(*box) for box in page.surroundings.panel_boxes[rows].tolist()}
    return panels.pop() if len(panels) == 1 else None


def subject_of(caption: Candidate, blocks: Sequence[Candidate], odds_below: float = 0) -> Candidate | None:
    """Return the figure or table beside a caption: the nearest, with a preference for the side that the model gives."""
    costs = {}
    for block in (block for block in blocks if block.kind in ("figure", "table")):
        gap = max(0, -block.box.y_overlap(caption.box)) + 2 * max(0, -block.box.x_overlap(caption.box))
        if gap < _CAPTION_GAP * caption.size:
            side = 1 if block.box.cy > caption.box.cy else -1
            costs[block] = gap / caption.size - _SIDE_WEIGHT * side * odds_below
    return min(costs, key=costs.__getitem__, default=None)
