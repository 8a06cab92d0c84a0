"""Write generated pages with their blocks as truth, as a corpus for benchmarks.blocks."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pymupdf

from benchmarks.blocks import TrueBox, role_of
from pagelift.geometry.boxes import Box
from pagelift.layout.model.answers import ROLES
from training.layout.loading import NO_BLOCK, owners_of
from training.whole_pages.generate import TrueBlock, true_blocks, write_document


def write_corpus(folder: Path, seed: int, pages: int) -> None:
    """A PDF and its truth for each page."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        source = write_document(Path(work), pages, seed)
        with pymupdf.open(source) as document:
            for page, blocks in zip(document, true_blocks(source), strict=True):
                name = folder / f"{seed}-{page.number + 1:02}.json"
                name.write_text(json.dumps({"blocks": true_boxes(blocks, page)}))
                with pymupdf.open() as single:
                    single.insert_pdf(document, from_page=page.number, to_page=page.number)
                    single.save(name.with_suffix(".pdf"))


def true_boxes(blocks: Sequence[TrueBlock], page: pymupdf.Page) -> list[TrueBox]:
    """Those that have words."""
    words = [Box(*word[:4]) for word in page.get_text("words")]
    places: list[list[tuple[float, float]]] = [[] for _ in blocks]
    for word, owner in zip(words, owners_of(words, blocks) if words else (), strict=True):
        if owner != NO_BLOCK:
            places[owner].append((word.cx / page.rect.width, word.cy / page.rect.height))
    return [
        {"role": role_of(ROLES[block.role]), "words": own}
        for block, own in zip(blocks, places, strict=True)
        if own
    ]
