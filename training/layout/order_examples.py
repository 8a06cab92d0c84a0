"""Turn pages whose blocks are in reading order into the cuts that the order network learns from."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.layout.model.answers import ROLES
from pagelift.layout.model.cuts import ACROSS, DOWN, Blocks, cut_graph
from pagelift.layout.model.decoder import panel_of, subject_of
from pagelift.layout.order import units_of
from pagelift.networks.running import Graph
from pagelift.records.items import Candidate, usual_size
from pagelift.records.page import BlockType
from pagelift.records.text.rows import in_order
from training.layout.examples import EITHER
from training.layout.loading import NO_BLOCK, TruePage, joined_owners

_SMALLEST_PICTURE = 3  # ems
_NEAR = 3  # ems from a picture to the text that it introduces
_MISTAKEN = 0.05  # of the blocks of text, which are given another type, as the page model may
_TEXT: tuple[BlockType, ...] = ("paragraph", "heading", "list_item", "caption")
_ALL_AT_ONCE = 0.5  # the chance that every right cut along an axis is made in one step


def order_examples(truth: TruePage, random: Random) -> Iterator[tuple[Graph, Array]]:
    page, candidates = truth.page, _candidates(truth, random)
    if len(candidates) < 2:
        return
    em = usual_size(line for one in candidates if one.kind not in ("table", "figure") for line in one.lines)
    for picture, owner in zip(page.pictures, truth.picture_owners, strict=True):
        if owner == NO_BLOCK and max(picture.width, picture.height) > _SMALLEST_PICTURE * em:
            _insert(picture, candidates, em)
    yield from cuts_of(candidates, page.rules, em, random)


def cuts_of(
    candidates: list[Candidate], rules: Rules, em: float, random: Random
) -> Iterator[tuple[Graph, Array]]:
    """Cut blocks as their order allows, with an example for each step."""
    for caption in (one for one in candidates if one.kind == "caption"):
        caption.caption_of = subject_of(caption, candidates)
    candidates = list(units_of(candidates))
    blocks, waiting = Blocks.of(candidates, rules, em), [np.arange(len(candidates))]
    while waiting:
        members = waiting.pop()
        bands = {axis: blocks[members].bands(axis) for axis in (DOWN, ACROSS)}
        is_one_column = bands[DOWN].max() == len(members) - 1 and not bands[ACROSS].any()
        if len(members) < 3 or is_one_column or not (bands[DOWN].any() or bands[ACROSS].any()):
            continue
        graph, befores = cut_graph(blocks[members], bands)
        # The members are in reading order, so a right cut has none before it that comes after one behind it.
        faults = (~befores[:, :-1] & befores[:, 1:]).sum(axis=1)
        yield graph, (faults == 0)[:, None]
        best = np.flatnonzero(faults == faults.min())
        chosen = [random.choice(best.tolist())]
        if random.random() < _ALL_AT_ONCE and not faults.min():
            chosen = best.tolist()
        parts = (~befores[chosen]).sum(axis=0)
        waiting += [members[parts == part] for part in np.unique(parts)]


def _candidates(truth: TruePage, random: Random) -> list[Candidate]:
    page, owners, candidates = truth.page, joined_owners(truth), []
    for number, roles in enumerate(truth.roles):
        kind, rows = ROLES[roles.split(EITHER)[0]], np.flatnonzero(owners == number).tolist()
        lines = [page.lines[row] for row in rows]
        boxes = [page.pictures[at] for at in np.flatnonzero(truth.picture_owners == number)]
        if (lines or boxes) and kind not in ("header", "footer"):
            kind = random.choice(_TEXT) if kind in _TEXT and random.random() < _MISTAKEN else kind
            box = union(boxes + [line.box for line in lines])
            candidates.append(Candidate(kind, box, in_order(lines), panel=panel_of(page, rows)))
    return candidates


def _insert(picture: Box, candidates: list[Candidate], em: float) -> None:
    """A picture that the truth lacks comes before the text below or beside it, or after that above."""
    if touched := [one for one in candidates if one.box.touches(picture)]:
        if all(one.kind == "figure" for one in touched):
            touched[0].box = union([touched[0].box, picture])
        return
    gaps = [max(-one.box.x_overlap(picture), -one.box.y_overlap(picture)) for one in candidates]
    is_later = [
        one.box.y0 > picture.y1 or (one.box.x0 > picture.x1 and one.box.y0 > picture.y0 - em)
        for one in candidates
    ]
    stacked = [at for at, one in enumerate(candidates) if one.box.x_overlap(picture) > 0]
    near = [at for at, gap in enumerate(gaps) if gap < _NEAR * em]
    is_in_a_column = any(
        at in stacked and not is_later[at] and candidates[at].box.width < 2 * picture.width for at in near
    )
    choices = [at for at in near if is_later[at] and (at in stacked or not is_in_a_column)]
    if choices:
        candidates.insert(min(choices), Candidate("figure", picture, []))
    elif above := [at for at in stacked if not is_later[at]]:
        candidates.insert(min(above, key=gaps.__getitem__) + 1, Candidate("figure", picture, []))
