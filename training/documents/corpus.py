"""Write generated pages with their blocks as truth, as a corpus for benchmarks.blocks."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path

import pymupdf

from benchmarks.blocks import LabelledBlock, role_of
from pagelift.geometry.boxes import Box
from training.documents.generate import TrueBlock, true_blocks, write_document


def write_corpus(folder: Path, seed: int, pages: int) -> None:
    """A PDF and its truth for each page."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        source = write_document(Path(work), pages, seed)
        with pymupdf.open(source) as document:
            for page, blocks in zip(document, true_blocks(source), strict=True):
                name = folder / f"{seed}-{page.number + 1:02}.json"
                labelled = [_labelled(block, page) for block in blocks]
                name.write_text(json.dumps({"blocks": [block for block in labelled if block["words"]]}))
                with pymupdf.open() as single:
                    single.insert_pdf(document, from_page=page.number, to_page=page.number)
                    single.save(name.with_suffix(".pdf"))


def _labelled(block: TrueBlock, page: pymupdf.Page) -> LabelledBlock:
    words = (Box(*word[:4]) for word in page.get_text("words"))
    own = [word for word in words if any(box.holds_centre_of(word) for box in block.boxes)]
    places = [(word.cx / page.rect.width, word.cy / page.rect.height) for word in own]
    return {"role": role_of(block.role), "words": places}
