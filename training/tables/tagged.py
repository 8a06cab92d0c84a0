"""Labels that cost nothing: the rows and columns that a tagged PDF declares.

MuPDF does not give a cell's spans, and few authors tag the head, so these tables teach the borders alone.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from random import Random
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagelift.geometry.boxes import Box, union
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.tagged.tags import ignore_looping_tags, is_tagged
from pagelift.tables.ruling import SlotSpan
from training.layout.loading import cache_lines, cached
from training.real.sources import Source
from training.real.truth import real_pages
from training.real.validation import held_out
from training.tables.picking import is_as_shown
from training.tables.truth import RealTable, real_tables

_Element = dict[str, Any]
_PAGES_SEEN = 12  # of a document
_MOST_OF_A_DOCUMENT = 4  # tables
_FEWEST_ROWS = 3
_NARROWEST = (
    12  # points; a narrower column holds colons, bullets or signs, which go with the text beside them
)
_MOST_OVERLAP = 2  # points, of the text of two rows


def tagged_tables(work: Path, documents: Path) -> Iterator[RealTable]:
    """Yield tables from the documents that have labelled pages, but for those of held-out makers."""
    excluded, done = held_out(), {(table.source, table.number) for table in real_tables()}
    for source in dict.fromkeys(page.source for page in real_pages()):
        if (source.repository, source.path) not in excluded:
            file = source.file_in(documents)
            found = (table for table in _declared_tables(source, file) if (source, table.number) not in done)
            for table in list(islice(found, _MOST_OF_A_DOCUMENT)):
                if any(is_as_shown(cached(one)) for one in cache_lines(work, file, [table.number]).values()):
                    yield table


def _declared_tables(source: Source, file: Path) -> Iterator[RealTable]:
    with pymupdf.open(file) as document:
        if (
            not document.is_pdf
            or document.xref_get_key(document.pdf_catalog(), "StructTreeRoot")[0] == "null"
        ):
            return
        ignore_looping_tags(document)
        for number in Random(source.path).sample(
            range(1, len(document) + 1), min(len(document), _PAGES_SEEN)
        ):
            if is_tagged(canvas := PdfCanvas.of(document, number)):
                page = canvas.text_page(mupdf.FZ_STEXT_COLLECT_STRUCTURE).extractDICT()
                for table in _elements(page, "Table"):
                    rows = [
                        [
                            union(boxes)
                            for cell in _elements(row, "TD", "TH")
                            if (boxes := list(_text_boxes(cell)))
                        ]
                        for row in _elements(table, "TR")
                    ]
                    if not any(_elements(table, "Table")) and (grid := grid_of([row for row in rows if row])):
                        yield RealTable(source, number, *grid, None)


def _elements(parent: _Element, *names: str) -> Iterator[_Element]:
    for child in parent.get("blocks", ()):
        if child.get("std") in names:
            yield child
        else:
            yield from _elements(child, *names)


def _text_boxes(element: _Element) -> Iterator[Box]:
    for line in element.get("lines", ()):
        yield from (Box(*span["bbox"]) for span in line["spans"] if span["text"].strip())
    for child in element.get("blocks", ()):
        yield from _text_boxes(child)


def grid_of(rows: list[list[Box]]) -> tuple[Box, list[float], list[float], list[SlotSpan]] | None:
    """Return the box, borders and spans, or None unless the rows lie apart and most have a text in every column."""
    count = max(map(len, rows), default=0)
    full = [row for row in rows if len(row) == count]
    if len(rows) < _FEWEST_ROWS or count < 2 or 2 * len(full) < len(rows):
        return None
    columns, bands = [union(column) for column in zip(*full, strict=True)], list(map(union, rows))
    if any(a.x1 > b.x0 for a, b in pairwise(columns)) or any(
        a.y1 > b.y0 + _MOST_OVERLAP for a, b in pairwise(bands)
    ):
        return None
    if min(column.width for column in columns) < _NARROWEST:
        return None
    xs, spans = [(a.x1 + b.x0) / 2 for a, b in pairwise(columns)], []
    for at, row in enumerate(rows):
        places = [(bisect(xs, box.x0), bisect(xs, box.x1)) for box in row]
        if any(before[1] >= after[0] for before, after in pairwise(places)):
            return None
        spans += [SlotSpan(at, first, at + 1, last + 1) for first, last in places if first < last]
    return union(bands), xs, [(a.y1 + b.y0) / 2 for a, b in pairwise(bands)], spans
