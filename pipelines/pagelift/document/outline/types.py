"""Decide which blocks are headings. The network sees the page model's answers on all the pages nearby,
with the blocks that share a style, a wording or a numbering."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from math import log, log1p

import numpy as np

from pagelift.document.outline.headings import Heading
from pagelift.geometry.arrays import Array
from pagelift.networks.running import Graph, predict
from pagelift.networks.wording import hashed_words, wording_of
from pagelift.records.page import Block

TYPES = ("title", "heading", "paragraph", "header")  # the network's answers
_OWN_TYPES = ("heading", "header", "list_item")
_AROUND = ("heading", "paragraph", "list_item", "table", "figure")  # the types of the blocks before and after
_LEAST_CHANCE = 0.002
_HEIGHTS = 40  # steps down a page, at which a text may recur
_GAP_GAIN = 30  # it makes the small gaps between blocks count


def chances_of(window: Sequence[Heading], described: Sequence[Array]) -> dict[Heading, dict[str, float]]:
    """Return the probability of each of TYPES. `described` has the result of `describe` for each block."""
    odds = predict("headings", headings_graph(window, described))
    chances = np.exp(odds - odds.max(axis=1, keepdims=True))
    rows = (chances / chances.sum(axis=1, keepdims=True)).tolist()
    return {heading: dict(zip(TYPES, row, strict=True)) for heading, row in zip(window, rows, strict=True)}


def describe(heading: Heading) -> Array:
    """Return the features that don't depend on other pages, and then the hashes of its words."""
    block, evidence, page, numbering = heading.block, heading.evidence, heading.page, heading.numbering
    chance = (block.type == "heading") if evidence.heading_chance is None else evidence.heading_chance
    chance = min(max(chance, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
    features = [
        chance,
        log(chance / (1 - chance)) / 3,
        *(block.type == kind for kind in _OWN_TYPES),
        evidence.labelled_title,
        bool(evidence.declared_by),
        np.arcsinh(4 * log(heading.size / page.body_size)),
        evidence.bold,
        evidence.italic,
        heading.capitals,
        heading.scanned,
        heading.is_centred,
        heading.is_listed,
        evidence.top,
        np.exp(-10 * evidence.top),
        (block.bbox[2] - block.bbox[0]) / page.page.width,
        log(max(len(block.lines), 1)),
        page.number == 1,
        1 / page.number,
        page.page.width > page.page.height,
        bool(numbering),
        log(numbering.depth) if numbering else 0,
        bool(numbering and numbering.rank is not None),
        heading.text[-1:].isdigit(),
        *wording_of(heading.text or " "),
        *_beside(heading, -1),
        *_beside(heading, 1),
    ]
    return np.array([*features, *hashed_words(heading.text)], float)


def _beside(heading: Heading, step: int) -> list[float]:
    blocks, at = heading.page.page.blocks, heading.index + step
    if not 0 <= at < len(blocks):
        return [0] * (len(_AROUND) + 4)
    other: Block = blocks[at]
    own, theirs = heading.evidence, (heading.page.evidence or ())[at]
    return [
        *(other.type == kind for kind in _AROUND),
        1,
        log1p(len(other.text)) / 4,
        np.arcsinh(_GAP_GAIN * (theirs.top - own.bottom if step > 0 else own.top - theirs.bottom)) / 2,
        (theirs.face, theirs.size, theirs.bold) == (own.face, own.size, own.bold),
    ]


def headings_graph(window: Sequence[Heading], described: Sequence[Array]) -> Graph:
    """Build the input graph of the headings network.

    Each block is linked to the previous and the next one in the document, and among those with the same
    style, wording or numbering.
    """
    own, words = np.hsplit(np.array(described), [-len(hashed_words(""))])
    series: list[list[Hashable]] = [
        [0] * len(window),
        [heading.style for heading in window],
        [heading.wording for heading in window],
        [(one.numbering.scheme, one.numbering.depth) if one.numbering else one for one in window],
        [heading.page.number for heading in window],
        [(heading.wording, round(_HEIGHTS * heading.evidence.top)) for heading in window],
    ]
    groups = np.column_stack([_numbered(keys) for keys in series])
    sizes = np.log([heading.size for heading in window])
    pages, counts = groups[:, 4], np.array([np.bincount(numbers)[numbers] for numbers in groups.T])
    neighbours = np.column_stack([_adjacent(numbers) for numbers in groups.T[:4]])
    columns = [
        *np.log(counts) / 2,
        counts[-1] / (pages.max() + 1),  # on what share of the pages it recurs in this place
        np.full(len(window), log1p(pages.max()) / 2),
        sizes - sizes.max(),
        *(
            np.bincount(numbers, own[:, 0])[numbers] / count
            for numbers, count in zip(groups.T, counts, strict=True)
        ),
        *((others >= 0) * np.arcsinh(4 * (sizes - sizes[others])) for others in neighbours.T),
        *((others >= 0) * (pages == pages[others]) for others in neighbours.T),
    ]
    features = np.hstack([own, np.array(columns).T]).astype(np.float32)
    return Graph(features, neighbours, groups[:, 1:5], words.astype(np.int64))


def _numbered(keys: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _adjacent(groups: Array) -> Array:
    """Return the previous and the next member of each one's group, or -1."""
    order, result = np.argsort(groups, kind="stable"), np.full((len(groups), 2), -1)
    is_same = groups[order[1:]] == groups[order[:-1]]
    result[order[1:], 0], result[order[:-1], 1] = (
        np.where(is_same, order[:-1], -1),
        np.where(is_same, order[1:], -1),
    )
    return result
