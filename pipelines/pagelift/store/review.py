"""List the pages of an output folder that need review. The folder is only read, and no model runs."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from pathlib import Path

from pagelift.document.finish import LOOKAHEAD, finish
from pagelift.records.errors import InputError, InvalidEditError
from pagelift.records.page import Page
from pagelift.runtime.pool import Pool
from pagelift.store.corrections import Corrections
from pagelift.store.folder import OutputFolder, writing_to
from pagelift.store.original import Original, blank_picture
from pagelift.store.owners import Owners
from pagelift.store.stored import StoredDocument
from pagelift.system.permissions import UNRESTRICTED, create
from pagelift.writers.html import Problems, html_file, page_section
from pagelift.writers.markup.escape import for_html

_WARNED = 0.5  # where a page ranks that an earlier release stored with a warning, and with no confidence


@dataclass(frozen=True)
class DoubtedPage:
    source: str
    number: int
    confidence: float | None  # None if it is missing, or an earlier release stored it
    reasons: Problems
    is_missing: bool = False

    @property
    def rank(self) -> float:
        if self.is_missing:
            return -1
        return _WARNED if self.confidence is None else self.confidence


def pages_to_review(root: Path) -> list[DoubtedPage]:
    """Return the missing pages, and then those with warnings that are not checked, the least confident first."""
    output = OutputFolder.existing(root)
    pages = (page for name in output.documents() for page in _pages_of(StoredDocument(output, name)))
    return sorted((page for page in pages if page.reasons), key=lambda page: page.rank)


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
            reasons = {warning: extracted.places.get(warning, ()) for warning in extracted.page.warnings}
            yield DoubtedPage(document.name, number, extracted.page.confidence, reasons)
    for number, reason in sorted(missing.items()):
        yield DoubtedPage(document.name, number, None, {f"it is missing: {reason}": ()}, is_missing=True)


def write_html(
    root: Path, pages: Sequence[DoubtedPage], target: Path, pool: Pool, password: str | None
) -> None:
    """Write the pages to review as one HTML file, with the strictest permissions of their documents."""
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
        title = f"{doubted.source}, page {page.page}{confidence}"
        advice = _advice(root, document, page.page)
        return page_section(page, picture, title, doubted.reasons, str(key), advice=advice)

    sections = (section(key, page) for key, page in enumerate(pages) if not page.is_missing)
    mode = reduce(and_, (document.mode for document in documents.values()), UNRESTRICTED)
    with writing_to(target), create(target, mode) as file:
        file.writelines(
            piece.encode(errors="replace") for piece in html_file(f"Pages to review in {root.name}", sections)
        )


def _advice(root: Path, document: StoredDocument, number: int) -> str:
    """Return HTML that says how to correct the page, and how to accept it."""

    def command(*arguments: str) -> str:
        return f"<code>{for_html(_as_typed(['pagelift', *arguments]))}</code>"

    file, folder = document.json_path(number).absolute(), str(root.absolute())
    first = "" if file.exists() else f"run {command('export', folder, '-f', 'json')} and "
    return (
        f'<p class="advice">To correct it, {first}edit <code>{for_html(str(file))}</code><br>'
        f"If it is right, run {command('review', folder, f'--accept={document.name}:{number}')}</p>"
    )


def _as_typed(arguments: Sequence[str]) -> str:
    """Quote a command for a POSIX shell, or on Windows for PowerShell."""
    if os.name != "nt":
        return shlex.join(arguments)
    return " ".join(
        one if shlex.quote(one) == one else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", one) + "'"
        for one in arguments
    )


def _finished(document: StoredDocument, number: int) -> Page:
    """Return a page finished together with the pages around it, which decide its block types."""
    around = []
    for other in document.current():
        if abs(other - number) <= LOOKAHEAD:
            with contextlib.suppress(InputError):  # such a page is listed as missing
                around.append(document.read(other))
    return next(page for page in finish(around, explain=False) if page.page == number)
