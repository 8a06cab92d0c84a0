"""The pages that the page model and the order network learn from, and the examples of one epoch."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

import numpy as np
import pymupdf

from pagelift.geometry.arrays import Array
from pagelift.geometry.rules import Rules
from pagelift.networks.wording import hashed_words
from training.examples import Example, packed
from training.layout.cards import card_page
from training.layout.columns import EM, column_page
from training.layout.examples import example_of
from training.layout.loading import Ocr, cache_lines, cached, with_truth
from training.layout.order_examples import cuts_of, order_examples
from training.layout.table_pages import in_black
from training.layout.wear import as_a_picture_of_a_table, worn
from training.real.tagged import tagged_blocks
from training.real.truth import RealPage
from training.whole_pages.generate import Picture, TrueBlock, true_blocks

# "tagged" pages are labelled by their own tags.
# "partial" pages are real ones whose order is not labelled, and "scan" is a real page as OCR reads it.
Kind = Literal[
    "generated",
    "sparse",
    "forms",
    "receipts",
    "grids",
    "textbook",
    "tables",
    "tagged",
    "real",
    "partial",
    "scan",
]
Mix = dict[Kind, float]  # how often each page of a kind is shown in an epoch
Truth = dict[int, Sequence[TrueBlock]]  # by page

_AS_SCANS = 2, 9  # two real pages in nine are also rendered and read by OCR
_MOST_BLOCKS_TO_SCAN = 35  # on a page; OCR takes long
_FEWEST_CHARACTERS = 30  # of visible text, for a page not to be a scan
_INVISIBLE = 3  # a text rendering mode
_FEWEST_DOCUMENTS = 10  # that a word is in, for it to be in the vocabulary
_TABLE_PICTURES = 0.3  # of the pages of tables
# The chance that a page of bare boxes comes with a generated page.
_BARE_PAGES = {column_page: 0.5, card_page: 0.5}
# The chance that a page's words are hidden. A generated page's are mostly drawn at random.
_WITHOUT_WORDS = {
    "generated": 0.7,
    "sparse": 0.7,
    "forms": 0.4,
    "receipts": 0.4,
    "grids": 0.7,
    "textbook": 0.4,
    "tables": 0.9,
}
_USUALLY_WITHOUT_WORDS = 0.12
_WORD_DROPOUT = 0.15
_CHUNK = 50  # pages in one task


class Item(NamedTuple):
    kind: Kind
    lines: Path  # the file in the cache
    blocks: Sequence[TrueBlock]
    pictures: Sequence[Picture] = ()


def generated_items(work: Path, document: Path, kind: Kind = "generated") -> list[Item]:
    return _items(kind, work, document, dict(enumerate(true_blocks(document), 1)))


def table_items(work: Path, document: Path) -> list[Item]:
    return _items("tables", work, *in_black(document))


def tagged_items(work: Path, document: Path) -> list[Item]:
    return _items("tagged", work, document, tagged_blocks(document))


def real_items(work: Path, documents: Path, pages: Iterable[RealPage], pool: Executor) -> list[Item]:
    by_source = groupby(sorted(pages, key=lambda page: page.source), lambda page: page.source)
    found = pool.map(partial(_real_items, work, documents), [list(own) for _, own in by_source])
    return list(chain.from_iterable(found))


def _real_items(work: Path, documents: Path, pages: Sequence[RealPage]) -> list[Item]:
    document, truths = pages[0].source.file_in(documents), defaultdict[tuple[Kind, Ocr], Truth](dict)
    scans = scanned_pages(document, [page.number for page in pages])
    for page in pages:
        if page.number not in scans:
            # The product reads the words in a logo or a chart by OCR, and the model must know those too.
            has_pictures = any(picture.block is not None for picture in page.pictures)
            truths["real" if page.is_ordered else "partial", "auto" if has_pictures else "never"][
                page.number
            ] = page.blocks
        is_drawn = Random(str(page[:2])).randrange(_AS_SCANS[1]) < _AS_SCANS[0]
        is_rendered = is_drawn and len(page.blocks) <= _MOST_BLOCKS_TO_SCAN
        if page.is_ordered and (page.number in scans or is_rendered):
            truths["scan", "always"][page.number] = page.blocks
    pictures = {page.number: page.pictures for page in pages}
    return [
        Item(kind, file, truth[number], pictures[number])
        for (kind, ocr), truth in truths.items()
        for number, file in cache_lines(
            work, document, (number for number in truth if truth[number]), ocr
        ).items()
    ]


def scanned_pages(document: Path, numbers: Iterable[int]) -> set[int]:
    """Return the pages that show next to no text of their own."""
    with pymupdf.open(document) as pages:
        return {
            number
            for number in numbers
            if sum(
                len(run["chars"]) for run in pages[number - 1].get_texttrace() if run["type"] != _INVISIBLE
            )
            < _FEWEST_CHARACTERS
        }


def _items(kind: Kind, work: Path, document: Path, truth: Truth) -> list[Item]:
    files = cache_lines(work, document, (number for number in truth if truth[number]))
    return [Item(kind, file, truth[number]) for number, file in files.items()]


def vocabulary_of(items: Iterable[Item]) -> Array:
    """Return the sorted hashes of the words that many real documents have."""
    by_document: dict[Path, set[int]] = {}
    for item in items:
        if item.kind in ("real", "partial"):
            words = (word for line in cached(item.lines).page.lines for word in hashed_words(line.text))
            by_document.setdefault(item.lines.parent, set()).update(words)
    counts = Counter(chain.from_iterable(by_document.values()))
    return np.array(
        sorted({*hashed_words(""), *(word for word in counts if counts[word] >= _FEWEST_DOCUMENTS)})
    )


def page_examples(item: Item, seed: int | None) -> list[Example]:
    """Without a seed, the page is not augmented."""
    page = with_truth(cached(item.lines), item.blocks, item.pictures)
    if seed is None:
        return [packed(*example_of(page))]
    random = Random(seed)
    if item.kind == "tables" and random.random() < _TABLE_PICTURES:
        page = as_a_picture_of_a_table(page, random) or page
    elif item.kind != "scan":
        page = worn(
            page, random, item.kind in ("forms", "receipts") or (item.kind == "grids" and seed % 3 == 0)
        )
    graph, answers = example_of(page)
    assert graph.words is not None
    hidden = 1 if random.random() < _WITHOUT_WORDS.get(item.kind, _USUALLY_WITHOUT_WORDS) else _WORD_DROPOUT
    graph.words[np.random.default_rng(seed).random(graph.words.shape) < hidden] = -1
    return [packed(graph, answers)]


def cut_examples(item: Item, seed: int | None) -> list[Example]:
    if item.kind in ("tables", "partial", "tagged"):
        return []
    page, random = with_truth(cached(item.lines), item.blocks, item.pictures), Random(seed or 0)
    examples = list(
        order_examples(page if seed is None or item.kind == "scan" else worn(page, random), random)
    )
    for bare_page, chance in _BARE_PAGES.items():
        if item.kind == "generated" and random.random() < chance:
            examples += cuts_of(bare_page(random), Rules(), EM, random)
    return [packed(*example) for example in examples]


def epochs(
    make: Callable[[Item, int | None], list[Example]],
    items: Sequence[Item],
    mix: Mix,
    count: int,
    pool: Executor,
) -> Iterator[list[Example]]:
    """Yield each epoch's examples, augmented afresh. The pool makes the next epoch's while one is trained on."""
    random = Random(0)

    def start() -> Iterator[list[Example]]:
        drawn = [item for item in items for _ in range(int(mix.get(item.kind, 0) + random.random()))]
        return pool.map(make, drawn, [random.getrandbits(32) for _ in drawn], chunksize=_CHUNK)

    coming = start()
    for left in reversed(range(count)):
        ready, coming = coming, start() if left else iter(())
        yield list(chain.from_iterable(ready))
