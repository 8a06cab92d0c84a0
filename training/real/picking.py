"""Pick the pages to label next: mostly those where the page model is least sure, and few from each maker."""

from __future__ import annotations

import json
from collections import Counter
from concurrent.futures import Executor
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random
from typing import NamedTuple

import pymupdf

from pagelift.records.errors import InputError
from training.layout.loading import cache_lines, cached
from training.layout.sources import scanned_pages
from training.real.proposals import doubt_of
from training.real.sources import Source
from training.real.truth import real_pages
from training.real.validation import held_out, validation_pages

_AT_RANDOM = 0.25  # of the pages that are picked
_LINES = range(3, 320)  # on a page
_LONG_DOCUMENT = 30  # pages; twice as many are looked at in a longer one
_SCANS_SEEN = 0.2  # of the scanned pages, since OCR takes long
_MOST_OF_A_DOCUMENT = 2  # pages in one round
_MOST_OF_A_MAKER = 8  # pages in one round


class Picked(NamedTuple):
    source: Source
    number: int
    lines: Path  # the file in the cache
    doubt: float = 0
    maker: str = ""


def pick(
    work: Path, documents: Path, candidates: Path, count: int, depth: int, pool: Executor
) -> list[Picked]:
    """`candidates` has a line of JSON with each document's source and maker. `depth` pages of each are looked at."""
    excluded, done = held_out(), {(page.source, page.number) for page in real_pages() if page.is_ordered}
    entries = map(json.loads, candidates.read_text(encoding="utf-8").splitlines())
    makers = {
        Source.of(one): one["maker"] for one in entries if (one["repository"], one["path"]) not in excluded
    }
    seen = chain.from_iterable(pool.map(partial(_look_at, work, documents, depth), makers, makers.values()))
    pages = [page for page in seen if page[:2] not in done]
    at_random = Random(len(done)).sample(pages, min(len(pages), round(_AT_RANDOM * count)))
    picked, taken = list[Picked](), Counter[object]()
    for page in dict.fromkeys(at_random + sorted(pages, key=lambda page: -page.doubt)):
        if (
            taken[page.source] < _MOST_OF_A_DOCUMENT
            and taken[page.maker] < _MOST_OF_A_MAKER
            and len(picked) < count
        ):
            picked.append(page)
            taken.update([page.source, page.maker])
    return Random(0).sample(picked, len(picked))


def _look_at(work: Path, documents: Path, depth: int, source: Source, maker: str) -> list[Picked]:
    document, random = source.file_in(documents), Random(source.path)
    try:
        with pymupdf.open(document) as pages:
            order = random.sample(range(1, len(pages) + 1), len(pages))
        numbers = order[: depth * (1 + (len(order) > _LONG_DOCUMENT))]
        scans = scanned_pages(document, numbers)
        files = cache_lines(work, document, [number for number in numbers if number not in scans])
        if random.random() < _SCANS_SEEN:
            files |= cache_lines(work, document, scans, "always")
    except (InputError, pymupdf.FileDataError, ValueError) as error:  # damaged, or it needs a password
        print(f"Skipped {document}: {error}")
        return []
    read = {number: cached(file) for number, file in files.items()}
    return [
        Picked(source, n, files[n], doubt_of(page), maker)
        for n, page in read.items()
        if len(page.places) in _LINES
    ]


def pick_validation(work: Path, documents: Path) -> list[Picked]:
    """Return the validation pages. Their labels choose among a training's checkpoints."""
    return [
        Picked(page.source, number, file)
        for page in validation_pages()
        for number, file in cache_lines(work, page.source.file_in(documents), [page.number]).items()
        if len(cached(file).places) in _LINES
    ]
