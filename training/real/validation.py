"""The validation pages: real pages with their truth, from makers whose documents are kept out of training.

The pages' text belongs to their authors. So validation.jsonl stores a truth as offsets into the text that MuPDF
gives for the page, with only the markup and what that text lacks written out.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pymupdf

from training.real.sources import Source, cut

_PAGES = Path(__file__).with_name("validation.jsonl")
BUSINESS_PAGES = _PAGES.with_name("business.jsonl")  # more orders and invoices, by the same makers
CALIBRATION_PAGES = _PAGES.with_name("calibration.jsonl")  # other random pages, to fit the confidence on
_HELD_OUT = Path(__file__).with_name("held_out.json")
_CONTEXT = 2  # pages on either side, by which running headers are found
_SHORTEST_QUOTE = 4  # characters
_SCAN_DPI = 150
_SCAN_QUALITY = 75
_SCANNED = 3  # every third page is also written as a scan

Piece = str | list[int]  # text, or the start and the length of a quote


class ValidationPage(NamedTuple):
    name: str
    source: Source
    number: int
    checksum: int  # of the text that is quoted
    truth: list[Piece]


def validation_pages(file: Path = _PAGES) -> Iterator[ValidationPage]:
    for entry in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        yield ValidationPage(**entry | {"source": Source.of(entry["source"])})


def held_out() -> set[tuple[str, str]]:
    """Return the repository and path of each document that shares its maker with a validation page."""
    paths = json.loads(_HELD_OUT.read_text(encoding="utf-8"))
    return {(repository, path) for repository, own in paths.items() for path in own}


def quotable_text(page: pymupdf.Page) -> str:
    return " ".join(page.get_text().split())


def packed(truth: str, text: str) -> list[Piece]:
    """Replace each stretch of the truth that the text has by a quote, longest first from the left."""
    pieces: list[Piece] = []
    at = 0
    while at < len(truth):
        length = 0
        while at + length < len(truth) and truth[at : at + length + 1] in text:
            length += 1
        if length >= _SHORTEST_QUOTE:
            pieces.append([text.index(truth[at : at + length]), length])
            at += length
            continue
        if pieces and isinstance(pieces[-1], str):
            pieces[-1] += truth[at]
        else:
            pieces.append(truth[at])
        at += 1
    return pieces


def unpacked(pieces: list[Piece], text: str) -> str:
    return "".join(piece if isinstance(piece, str) else text[piece[0] : sum(piece)] for piece in pieces)


def write_sets(documents: Path, digital: Path, scanned: Path, pages: Sequence[ValidationPage] = ()) -> None:
    """Write the pages with their truth as two sets for benchmarks.pages: all as PDF, and some as scans."""
    for folder in (digital, scanned):
        folder.mkdir(parents=True, exist_ok=True)
    for index, entry in enumerate(pages or validation_pages()):
        file = entry.source.file_in(documents)
        with pymupdf.open(file) as document:
            page = document[entry.number - 1]
            if zlib.crc32((text := quotable_text(page)).encode()) != entry.checksum:
                raise SystemExit(f"{file}, page {entry.number}: this version of MuPDF gives another text")
            truth = unpacked(entry.truth, text)
            if index % _SCANNED == 0:
                page.get_pixmap(dpi=_SCAN_DPI).save(scanned / f"{entry.name}.jpg", jpg_quality=_SCAN_QUALITY)
                (scanned / f"{entry.name}.txt").write_text(f"page 1\n{truth}", encoding="utf-8")
            numbers = range(max(1, entry.number - _CONTEXT), min(len(document), entry.number + _CONTEXT) + 1)
        (digital / f"{entry.name}.pdf").write_bytes(cut(file.read_bytes(), numbers))
        (digital / f"{entry.name}.txt").write_text(
            f"page {numbers.index(entry.number) + 1}\n{truth}", encoding="utf-8"
        )
