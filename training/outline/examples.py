"""Turn documents with their outlines into the examples of the headings network and the levels network."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random

import numpy as np

from pagelift.document.outline.headings import Heading
from pagelift.document.outline.relations import ABOVE, BELOW, BESIDE, Habits, relations_graph
from pagelift.document.outline.types import TYPES, describe, headings_graph
from pagelift.geometry.arrays import Array
from pagelift.networks.wording import hashed_words
from pagelift.records.extracted import ExtractedPage
from training.examples import Example, packed
from training.outline.documents import EITHER, RUNNING, TEXT, TITLE, Outlined, headings_of, true_level
from training.outline.wear import restyled, worn

Document = tuple[Outlined, list[ExtractedPage]]
_FEWEST_DOCUMENTS = 8  # that a word is in, for it to be in the vocabulary
_CUTS = (1, 2, 3, 6)  # pages in a shorter view
_WORD_DROPOUT = 0.25
_FALSE_KEPT = 0.5
_NO_LEVEL = 99
_MOST_HEADINGS = 60  # of one document in an epoch
_ALLOWED = {TITLE: ["title"], TEXT: ["paragraph"], RUNNING: ["header"], EITHER: TYPES}


def vocabulary_of(documents: Sequence[Document]) -> Array:
    words = (
        {word for one in headings_of(pages) for word in hashed_words(one.text)} for _, pages in documents
    )
    counts = Counter(chain.from_iterable(words))
    return np.array(sorted(word for word in counts if counts[word] >= _FEWEST_DOCUMENTS))


def heading_examples(document: Document, random: Random | None) -> Iterator[Example]:
    """Show all the pages, and a few of them alone. Without `random`, nothing is augmented."""
    outlined, pages = document
    views = [pages] if outlined.labels else []
    if random and views:
        start = random.choice([0, random.randrange(len(pages))])
        views = [
            worn(view, outlined, random) for view in (pages, pages[start : start + random.choice(_CUTS)])
        ]
    for window in filter(None, map(headings_of, views)):
        allowed = [_ALLOWED.get(true_level(heading, outlined), ["heading"]) for heading in window]
        answers = np.array([[kind in own for kind in TYPES] for own in allowed])
        yield _with_dropout(packed(headings_graph(window, list(map(describe, window))), answers), random)


def level_examples(document: Document, random: Random | None) -> Iterator[Example]:
    """Show all the pages, and a few of them alone, since a short document shows few of its habits."""
    outlined, pages = document
    yield from _level_examples(outlined, pages, random)
    if random:
        start = random.randrange(len(pages))
        yield from _level_examples(outlined, pages[start : start + random.choice(_CUTS)], random)


def _level_examples(
    outlined: Outlined, pages: list[ExtractedPage], random: Random | None
) -> Iterator[Example]:
    levels = {one: level for one in headings_of(pages) if (level := true_level(one, outlined)) >= TITLE}
    if random:
        pages = worn(restyled(pages, levels, random), outlined, random)
    window, open_headings = headings_of(pages), dict[Heading, int]()
    habits = Habits([one for one in window if one.block.type == "heading"])
    for heading in window:
        if (level := true_level(heading, outlined)) < TITLE:
            # A false heading may get into the outline too, and must not hold the true ones after it.
            if (
                random
                and level != EITHER
                and heading.block.type == "heading"
                and random.random() < _FALSE_KEPT
            ):
                open_headings[heading] = _NO_LEVEL
            continue
        if (
            open_headings
            and level != TITLE
            and (not random or random.random() * len(levels) < _MOST_HEADINGS)
        ):
            relations = [
                BELOW if level > own else BESIDE if level == own else ABOVE for own in open_headings.values()
            ]
            graph = relations_graph(list(open_headings), heading, habits)
            yield _with_dropout(packed(graph, np.eye(3)[relations]), random)
        open_headings = {one: own for one, own in open_headings.items() if own < level}
        if level != TITLE or heading.page.number > 1:  # a title on a later page holds nothing
            open_headings[heading] = level or _NO_LEVEL


def _with_dropout(example: Example, random: Random | None) -> Example:
    if random:
        words = example["words"]
        words[np.random.default_rng(random.getrandbits(32)).random(words.shape) < _WORD_DROPOUT] = -1
    return example
