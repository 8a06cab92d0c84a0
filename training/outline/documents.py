"""Parse the first pages of a document with the shipped page model, and find its labels among their blocks."""

from __future__ import annotations

import hashlib
import json
import pickle
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pagelift.config.load import load_settings
from pagelift.document.outline.contents import Contents
from pagelift.document.outline.headings import Heading, possible_headings
from pagelift.geometry.boxes import Box
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.kinds import open_input
from pagelift.networks.running import WEIGHTS
from pagelift.pipeline import extract_page
from pagelift.records.errors import PageliftError
from pagelift.records.extracted import ExtractedPage
from pagelift.system.files import sha256_of
from training.real.sources import Source

TRUTH = Path(__file__).with_name("labels.jsonl")
# A label is a heading's level, from 1, or one of these:
TITLE, TEXT, RUNNING, EITHER = 0, -1, -2, -3
_PAGES = 16  # of each document
_SAME_BLOCK = 0.6  # of the area of each


class Outlined(NamedTuple):
    source: Source
    # For each page, boxes with their labels. Without any, the document's own bookmarks or tags are its labels.
    labels: dict[int, list[tuple[Box, int]]]


def outlined_documents() -> list[Outlined]:
    return [
        Outlined(
            Source.of(entry["source"]),
            {
                int(number): [(Box(*box), label) for *box, label in own]
                for number, own in entry["labels"].items()
            },
        )
        for entry in map(json.loads, TRUTH.read_text(encoding="utf-8").splitlines())
    ]


def write_truth(documents: Iterable[Outlined]) -> None:
    entries = (
        {
            "source": source.record,
            "labels": {n: [[*map(round, box), label] for box, label in labels[n]] for n in labels},
        }
        for source, labels in sorted(documents, key=lambda document: document.source)
    )
    lines = (json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n" for entry in entries)
    TRUTH.write_text("".join(lines), encoding="utf-8")


@cache
def _setup() -> tuple[Context, str]:
    settings = load_settings({"ocr": "never", "device": "cpu"})
    return Context(Loader(settings), settings), sha256_of(WEIGHTS / "page.npz")[:12]


def parsed(work: Path, document: Path) -> list[ExtractedPage]:
    """The pages are cached until the page model changes. A document ends at the first page that can't be read."""
    context, model = _setup()
    file = work / f"parsed-{model}" / hashlib.sha256(bytes(document.resolve())).hexdigest()[:20]
    if not file.exists():
        pages: list[ExtractedPage] = []
        try:
            with open_input(document, context.settings.limits) as source:
                for number in range(1, min(source.page_count, _PAGES) + 1):
                    pages.append(extract_page(source, number, "", context)[0])
        except PageliftError as error:
            print(f"{document}: {error}")
        file.parent.mkdir(exist_ok=True)
        (draft := file.with_suffix(".draft")).write_bytes(pickle.dumps(pages))
        draft.replace(file)
    cached: list[ExtractedPage] = pickle.loads(file.read_bytes())
    return cached


def headings_of(pages: Sequence[ExtractedPage]) -> list[Heading]:
    contents, found = Contents(), []
    for page in pages:
        found += possible_headings(page, contents)
        contents.read(page)
    return found


def true_level(heading: Heading, document: Outlined) -> int:
    if not document.labels:
        return EITHER if heading.evidence.declared_level is None else heading.evidence.declared_level
    own = Box(*heading.block.bbox).grow(1)
    near = document.labels.get(heading.page.number, ())
    return next(
        (label for box, label in near if min(own.share_in(box.grow(1)), box.share_in(own)) > _SAME_BLOCK),
        EITHER,
    )
