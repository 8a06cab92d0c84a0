"""The pages that the grid networks learn from, as truth for the page model. Only their tables are known."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import pymupdf

from pagelift.geometry.boxes import Box, union
from training.layout.examples import NOT_A_TABLE
from training.table_pages.model import number_of
from training.tables.examples import TrueCell, true_cells
from training.whole_pages.generate import TrueBlock

_FILL_COLOUR = re.compile(rb"(?<![\d.])([\d.]+) ([\d.]+) ([\d.]+) rg")
_NEAR_BLACK = 0.25  # in each channel


def in_black(document: Path) -> tuple[Path, dict[int, Sequence[TrueBlock]]]:
    """A copy without the colours that mark the cells, which would give the tables away; and each page's blocks."""
    target, cells = document.with_suffix(".black.pdf"), true_cells(document)
    with pymupdf.open(document) as pages:
        truth: dict[int, Sequence[TrueBlock]] = {page.number + 1: _blocks_of(page, cells) for page in pages}
        if target.exists():
            return target, truth
        for stream in (stream for page in pages for stream in page.get_contents()):
            pages.update_stream(stream, _FILL_COLOUR.sub(_blackened, pages.xref_stream(stream)))
        pages.save(target)
    return target, truth


def _blackened(colour: re.Match[bytes]) -> bytes:
    return b"0 0 0 rg" if max(map(float, colour.groups())) < _NEAR_BLACK else colour[0]


def _blocks_of(page: pymupdf.Page, cells: dict[int, TrueCell]) -> list[TrueBlock]:
    tables: dict[int, list[Box]] = {}
    for block in page.get_text("dict", flags=pymupdf.TEXT_CLIP)["blocks"]:
        for span in (span for line in block["lines"] for span in line["spans"] if span["text"].strip()):
            if cell := cells.get(number_of(span["color"])):
                tables.setdefault(cell.table, []).append(Box(*span["bbox"]))
    return [
        TrueBlock(NOT_A_TABLE, Box(*page.rect)),
        *(TrueBlock("table", union(boxes)) for boxes in tables.values()),
    ]
