"""Pick the tables to label next: mostly those whose grid is least sure, and few from each maker."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from pagelift.geometry.boxes import Box
from pagelift.records.items import Candidate
from pagelift.tables.find import FoundTable, find_tables
from training.layout.loading import ReadPage, cache_lines, cached
from training.real.sources import Source
from training.real.truth import real_pages
from training.real.validation import held_out
from training.tables.drafts import LETTERS, Draft
from training.tables.truth import real_tables

_AT_RANDOM = 0.25  # of the tables that are picked
_PHRASES = range(5, 450)  # in a table
_MOST_LINES = 70
_MOST_OF_A_DOCUMENT = 3  # tables in one round
_MOST_OF_A_MAKER = 30  # tables in one round
_SAME_PLACE = 1.0  # points


def pick(work: Path, documents: Path, candidates: Path, count: int, for_validation: bool) -> list[Draft]:
    """Pick among the tables of the labelled pages. `candidates` has a line of JSON for each document's maker."""
    entries = map(json.loads, candidates.read_text(encoding="utf-8").splitlines())
    makers = {(one["repository"], one["path"]): one["maker"] for one in entries}
    found = list(_without_truth(work, documents, for_validation))
    at_random = Random(len(found)).sample(found, min(len(found), round(_AT_RANDOM * count)))
    picked, taken = dict[int, Draft](), Counter[object]()
    for _, draft in at_random + sorted(found, key=lambda pair: pair[0]):
        maker = makers.get((draft.source.repository, draft.source.path), draft.source.path)
        has_room = taken[draft.source] < _MOST_OF_A_DOCUMENT and taken[maker] < _MOST_OF_A_MAKER
        if id(draft) not in picked and len(picked) < count and (has_room or for_validation):
            picked[id(draft)] = draft
            taken.update([draft.source, maker])
    return Random(0).sample(list(picked.values()), len(picked))


def _without_truth(work: Path, documents: Path, for_validation: bool) -> Iterator[tuple[float, Draft]]:
    """Yield each table's score and its proposed grid."""
    done = defaultdict[tuple[Source, int], list[Box]](list)
    for table in real_tables():
        done[table.source, table.number].append(table.box)
    for source, number, found in found_tables(work, documents, for_validation):
        if len(found.phrases) in _PHRASES and not any(
            found.box.share_in(box) for box in done[source, number]
        ):
            draft = Draft.of(source, number, found)
            if len(draft.lines) <= _MOST_LINES and len(draft.xs) < len(LETTERS):
                yield found.grid.score, draft


def found_tables(
    work: Path, documents: Path, for_validation: bool
) -> Iterator[tuple[Source, int, FoundTable]]:
    """Yield the product's table in each extent of the labelled pages, with its document and page."""
    excluded = held_out()
    for source, number, blocks, *_ in real_pages():
        boxes = [block.box for block in blocks if block.role == "table"]
        if boxes and ((source.repository, source.path) in excluded) == for_validation:
            for file in cache_lines(work, source.file_in(documents), [number]).values():
                yield from ((source, number, found) for found in _tables_in(cached(file), boxes))


def is_as_shown(read: ReadPage) -> bool:
    """Return whether the page was neither turned nor scaled when it was read."""
    return bool(np.allclose([line.box for line in read.page.lines], read.places, atol=_SAME_PLACE))


def _tables_in(read: ReadPage, boxes: Sequence[Box]) -> Iterator[FoundTable]:
    for box in boxes if is_as_shown(read) else ():
        lines = [line for line in read.page.lines if box.holds_centre_of(line.box)]
        yield from find_tables(lines, read.page.rules, [Candidate("table", box, lines)])
