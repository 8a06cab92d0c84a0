"""Real pages. labels.jsonl names each document's source, and gives the blocks that are known on its pages.

They are model-labelled; docs/training.md says how. The documents themselves are not part of the project.
"""

from __future__ import annotations

import json
from pathlib import Path

from pagelift.geometry.boxes import Box
from training.documents.generate import TrueBlock

Truth = dict[int, list[TrueBlock]]  # by page

_LABELS = Path(__file__).with_name("labels.jsonl")
_MOST_BLOCKS_TO_SCAN = 30  # on a page; OCR takes long


def real_documents(folder: Path) -> dict[Path, Truth]:
    """The labelled documents that lie anywhere in this folder."""
    files = {file.name: file for file in folder.rglob("*.pdf")}
    entries = map(json.loads, _LABELS.read_text(encoding="utf-8").splitlines())
    return {
        files[entry["file"]]: {
            int(number): [TrueBlock(role, Box(*box)) for role, *box in blocks]
            for number, blocks in entry["blocks"].items()
        }
        for entry in entries
        if entry["file"] in files
    }


def page_to_scan(truth: Truth) -> Truth:
    """The page that has the most headings, since those suffer most from OCR; or none."""
    headings = {
        number: sum(block.role.startswith("heading") for block in blocks)
        for number, blocks in truth.items()
        if len(blocks) <= _MOST_BLOCKS_TO_SCAN
    }
    best = max(headings, key=headings.__getitem__, default=0)
    return {best: truth[best]} if headings.get(best) else {}
