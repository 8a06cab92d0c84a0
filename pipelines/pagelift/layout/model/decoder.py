"""Turn the page model's answers into blocks, each with its type, its lines and its probabilities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.layout.model.answers import KINDS, MOST_SURE, ROLES, Answers
from pagelift.layout.model.features import PageLines
from pagelift.layout.model.fields import part_field
from pagelift.layout.model.grouping import Pair, certainties, grouped, link_odds
from pagelift.records.items import Candidate
from pagelift.records.text.rows import in_order

_LABEL, _VALUE = map(list(ROLES).index, ("label", "value"))
_ROLE_NAMES = list(ROLES)
_TYPES = list(dict.fromkeys(ROLES.values()))
_MAKES = KINDS[:, None] == _TYPES  # for each role and each type of block
_DECORATION = 0.5  # log odds; it takes more evidence to leave a picture out than to keep it
_LARGE_PICTURE = 60  # points
_PICTURE_WEIGHT = 100.0  # among the votes for a block's role, so that a block with a picture is a figure
_CAPTION_GAP = 5  # ems
_SIDE_WEIGHT = 0.5  # ems of that gap for each unit of log odds that the figure is on this side


def decode(page: PageLines, answers: Answers) -> list[Candidate]:
    """Group and classify lines and pictures into blocks.

    Every line is in exactly one block, and so is every picture that is not decoration.
    """
    count, chances = len(page.lines), answers.chances()
    chances[count:] = np.where(KINDS == "figure", chances[count:], 1e-9)
    chances[count:] /= chances[count:].sum(axis=1, keepdims=True)
    decorations = {
        row
        for row in range(count, len(chances))
        if answers.is_decoration[row] > _DECORATION and not _stands_free(page.pictures[row - count], page)
    }
    links = link_odds(answers, chances, decorations)
    links |= dict.fromkeys(_links_over_drop_caps(page, links), -MOST_SURE)
    groups = [group for group in grouped(len(chances), links) if group[0] not in decorations]
    weights = np.append(
        np.sqrt([len(line.text) for line in page.lines]), [_PICTURE_WEIGHT] * len(page.pictures)
    )
    blocks, sides = [], {}
    for group, certainty, (role, by_kind) in zip(
        groups, certainties(groups, links), _roles(groups, chances, weights), strict=True
    ):
        blocks.append(block := _block(page, group, role, chances))
        block.extent_score, block.chances = certainty, dict(zip(_TYPES, by_kind, strict=True))
        if block.kind == "caption":
            sides[block] = float(answers.describes_below[group].mean())
    for caption, odds in sides.items():
        caption.caption_of = subject_of(caption, blocks, odds)
    return blocks


def _links_over_drop_caps(page: PageLines, pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Yield the links from a line with a drop cap to lines above it. The model is not told about drop caps."""
    for row, line in enumerate(page.lines):
        if line.has_drop_cap:
            above = {other for other, own in enumerate(page.lines) if own.box.cy < line.box.y0}
            yield from (pair for pair in pairs if row in pair and above.intersection(pair))


def _stands_free(picture: Box, page: PageLines) -> bool:
    """Return whether a picture is large and has no text on it. It is then kept even if it looks like decoration."""
    is_large = min(picture.width, picture.height) >= _LARGE_PICTURE
    return is_large and not any(picture.holds_centre_of(line.box) for line in page.lines)


def _roles(groups: list[list[int]], chances: Array, weights: Array) -> list[tuple[str, list[float]]]:
    """Return for each group the likeliest role of its likeliest type, and the probability of each type."""
    rows = np.array([row for group in groups for row in group])
    starts = np.cumsum([0, *map(len, groups[:-1])])
    by_role = np.add.reduceat(chances[rows] * weights[rows, None], starts)
    by_role /= np.add.reduceat(weights[rows], starts)[:, None]
    by_kind = by_role @ _MAKES
    by_role[:, _LABEL] += by_role[:, _VALUE]  # a field has both
    by_role[:, _VALUE] = -1
    roles = np.where(_MAKES.T[by_kind.argmax(axis=1)], by_role, -1).argmax(axis=1)
    return list(zip([_ROLE_NAMES[role] for role in roles.tolist()], by_kind.tolist(), strict=True))


def _block(page: PageLines, group: list[int], role: str, chances: Array) -> Candidate:
    count, kind = len(page.lines), ROLES[role]
    lines = [page.lines[row] for row in group if row < count]
    pictures = [page.pictures[row - count] for row in group if row >= count]
    box = union([*pictures, *(line.box for line in lines)])
    block = Candidate(kind, box, lines if kind == "table" else in_order(lines), role=role)
    block.keeps_lines, block.listed = role in ("lines", "byline", "signature"), role == "entry"
    if role == "label":
        is_value = chances[group, _VALUE] > chances[group, _LABEL]
        part_field(block, {line for line, wanted in zip(lines, is_value, strict=False) if wanted})
    block.panel = panel_of(page, group[: len(lines)])
    return block


def panel_of(page: PageLines, rows: list[int]) -> Box | None:
    panels = page.surroundings.panel_boxes.take(rows, axis=0).tolist() if rows else []
    return Box(*panels[0]) if panels and panels.count(panels[0]) == len(panels) else None


def subject_of(caption: Candidate, blocks: Sequence[Candidate], odds_below: float = 0) -> Candidate | None:
    """Return the figure or table beside a caption: the nearest, with a preference for the side that the model gives."""
    costs = {}
    for block in (block for block in blocks if block.kind in ("figure", "table")):
        gap = max(0, -block.box.y_overlap(caption.box)) + 2 * max(0, -block.box.x_overlap(caption.box))
        if gap < _CAPTION_GAP * caption.size:
            side = 1 if block.box.cy > caption.box.cy else -1
            costs[block] = gap / caption.size - _SIDE_WEIGHT * side * odds_below
    return min(costs, key=costs.__getitem__, default=None)
