"""The least confident pages in an output folder. It is only read, and no model runs."""

from __future__ import annotations

import contextlib
import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from pathlib import Path

from pagelift.document.finish import LOOKAHEAD, finish
from pagelift.records.errors import InputError, InvalidEditError
from pagelift.records.extracted import ExtractedPage
from pagelift.records.page import Page
from pagelift.review.confidence import doubt_about
from pagelift.runtime.pool import Pool
from pagelift.store.corrections import Corrections
from pagelift.store.folder import OutputFolder, writing_to
from pagelift.store.original import Original, blank_picture
from pagelift.store.owners import Owners
from pagelift.store.stored import StoredDocument
from pagelift.system.permissions import UNRESTRICTED, create
from pagelift.writers.html import html_file, page_section

_WORTH_NAMING = 0.9  # a block's confidence
_MOST_BLOCKS_NAMED = 3
_WARNED = 0.5  # where a page ranks that an earlier release stored with a warning, and with no confidence


@dataclass(frozen=True)
class DoubtedPage:
    source: str
    number: int
    confidence: float | None  # None if it is missing, or an earlier release stored it
    reasons: list[str]
    is_missing: bool = False

    @property
    def rank(self) -> float:
        if self.is_missing:
            return -1
        return _WARNED if self.confidence is None else self.confidence


def least_confident(root: Path, count: int) -> list[DoubtedPage]:
    """Pages that give no reason for doubt are left out."""
    output = OutputFolder.existing(root)
    pages = (page for name in output.documents() for page in _pages_of(StoredDocument(output, name)))
    return heapq.nsmallest(count, (page for page in pages if page.reasons), key=lambda page: page.rank)


def _pages_of(document: StoredDocument) -> Iterator[DoubtedPage]:
    missing = document.gaps()
    for number in sorted(set(document.current()) - missing.keys()):
        try:
            if Corrections(document).is_checked(number):
                continue
            extracted = document.read(number)
        except InvalidEditError:
            raise
        except InputError as error:
            missing[number] = str(error)
        else:
            yield DoubtedPage(document.name, number, extracted.page.confidence, _reasons(extracted))
    for number, reason in sorted(missing.items()):
        yield DoubtedPage(document.name, number, None, [f"it is missing: {reason}"], is_missing=True)


def _reasons(extracted: ExtractedPage) -> list[str]:
    doubts = sorted(
        (block.confidence, doubt_about(block.type, block.text, evidence.doubt))
        for block, evidence in zip(extracted.page.blocks, extracted.evidence or (), strict=False)
        if block.confidence is not None and block.confidence < _WORTH_NAMING
    )
    warnings = extracted.page.warnings
    named = [doubt for _, doubt in doubts[:_MOST_BLOCKS_NAMED]]
    return warnings + [doubt for doubt in named if not any(doubt in warning for warning in warnings)]


def write_html(
    root: Path, pages: Sequence[DoubtedPage], target: Path, pool: Pool, password: str | None
) -> None:
    """The file is no more readable than the least readable of its documents."""
    output = OutputFolder.existing(root)
    owners = Owners(output)
    documents = {page.source: StoredDocument(output, page.source) for page in pages}
    originals = {
        name: Original(name, owners.input_of(name), password, pool, document.is_from, document.attachment())
        for name, document in documents.items()
    }

    def section(key: int, doubted: DoubtedPage) -> str:
        document = documents[doubted.source]
        page = _finished(document, doubted.number)
        picture = (
            document.picture(page.page) or originals[doubted.source].picture(page) or blank_picture(page)
        )
        confidence = "" if doubted.confidence is None else f": confidence {doubted.confidence:.2f}"
        return page_section(
            page, picture, f"{doubted.source}, page {page.page}{confidence}", doubted.reasons, str(key)
        )

    sections = (section(key, page) for key, page in enumerate(pages) if not page.is_missing)
    mode = reduce(and_, (document.mode for document in documents.values()), UNRESTRICTED)
    with writing_to(target), create(target, mode) as file:
        file.writelines(
            piece.encode(errors="replace") for piece in html_file(f"Pages to review in {root.name}", sections)
        )


def _finished(document: StoredDocument, number: int) -> Page:
    """With its types as the pages around it decide them."""
    around = []
    for other in document.current():
        if abs(other - number) <= LOOKAHEAD:
            with contextlib.suppress(InputError):  # such a page is listed as missing
                around.append(document.read(other))
    return next(page for page in finish(around, explain=False) if page.page == number)
