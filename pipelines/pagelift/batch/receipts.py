"""One document's files in an output folder, and the receipts by which a run resumes.

A receipt is written before the files that it lists, so whatever a killed run left is on record. A
page counts as finished when its receipt is current and each file has the checksum that it gives.
Only files on a receipt are ever removed.
"""

from __future__ import annotations

import contextlib
import zlib
from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, ValidationError

from pagelift.batch.disk import OutputFolder, writing_to
from pagelift.batch.names import DOCUMENT_HTML, DOCUMENT_MD, JSON_COPY, PICTURE, page_stem
from pagelift.batch.schedule import Job
from pagelift.batch.tasks import Done, Format
from pagelift.config.settings import Output
from pagelift.core.page import Page
from pagelift.writers.document import Missing, document_markdown
from pagelift.writers.html import document_html

_WHOLE_DOCUMENT = 0  # the number of the receipt for document.md and document.html


class Receipt(BaseModel):
    version: int = 1
    content: str  # a hash of the input
    settings: str  # a hash of all else that the result depends on
    formats: list[Format]
    files: dict[str, int]  # by path in the document's folder: the CRC-32
    lacked: list[str] = []  # stages whose models the page did without


class DocumentFiles:
    def __init__(self, output: OutputFolder, job: Job, fingerprint: str, at_hand: Set[str]) -> None:
        """`at_hand` are the stages whose models are on this machine now."""
        assert job.opened
        self._output, self._job, self._fingerprint = output, job, fingerprint
        self._content, self._at_hand = job.opened.digest, at_hand
        self._folder, self._state = output.root / job.name, output.state_of(job.name)
        self._finished: set[int] = set()
        self._failed: dict[int, str] = {}

    def plan(self, selected: Sequence[int], force: bool) -> list[int]:
        """Remove what is stale, and say which of the selected pages are still to be parsed."""
        job, wanted = self._job, set(selected)
        earlier = self._receipt(_WHOLE_DOCUMENT)
        if earlier and self._is_current(earlier):
            job.formats |= set(earlier.formats)  # asking for another format does not lose the first
        for number in sorted(int(file.stem) for file in self._state.glob("[0-9]*.receipt")):
            receipt = self._receipt(number)
            # A file that does not open now, say for want of its password, keeps what it had.
            if receipt and not selected and receipt.content == self._content:
                continue
            if not receipt or not self._is_current(receipt):
                self._discard(number)
            elif number and self._is_whole(number, receipt) and not (force and number in wanted):
                self._finished.add(number)
        if selected:
            self._output.write(self._state / "owner", [self._output.owner_of(job.input)])
            self._record(_WHOLE_DOCUMENT, dict.fromkeys(self._documents(), 0))
        return [number for number in selected if number not in self._finished]

    def add(self, number: int, done: Done) -> None:
        files = done.files
        self._discard(number, keeping=files)
        self._record(number, {name: zlib.crc32(data) for name, data in files.items()}, done.lacked)
        for name, data in files.items():
            self._output.write(self._path(number, name), [data])
        self._finished.add(number)

    def fail(self, number: int, reason: str) -> None:
        self._discard(number)
        self._failed[number] = reason

    def finish(self, settings: Output) -> None:
        """Write the whole-document files, from every finished page in the folder."""
        for name in self._documents():
            if name == DOCUMENT_MD:
                pieces = document_markdown(self._pages(), settings)
            else:
                pictured = (
                    page if isinstance(page, Missing) else (page, self._path(page.page, PICTURE).read_bytes())
                    for page in self._pages()
                )
                pieces = document_html(self._job.name, pictured)
            self._output.write(self._folder / name, (piece.encode(errors="replace") for piece in pieces))

    def _documents(self) -> list[str]:
        return [
            name for kind, name in (("md", DOCUMENT_MD), ("html", DOCUMENT_HTML)) if kind in self._job.formats
        ]

    def _pages(self) -> Iterator[Page | Missing]:
        for number in sorted(self._finished | self._failed.keys()):
            name = f"{page_stem(number)}.json" if "json" in self._job.formats else JSON_COPY
            if number in self._failed:
                yield Missing(number, self._failed[number])
            else:
                yield Page.model_validate_json(self._path(number, name).read_bytes())

    def _path(self, number: int, name: str) -> Path:
        return self._state / f"{number}{name}" if name in (JSON_COPY, PICTURE) else self._folder / name

    def _receipt(self, number: int) -> Receipt | None:
        try:
            return Receipt.model_validate_json((self._state / f"{number}.receipt").read_bytes())
        except (OSError, ValidationError):
            return None

    def _record(self, number: int, files: dict[str, int], lacked: Iterable[str] = ()) -> None:
        formats = sorted(self._job.formats)
        receipt = Receipt(
            content=self._content,
            settings=self._fingerprint,
            formats=formats,
            files=files,
            lacked=sorted(lacked),
        )
        self._output.write(self._state / f"{number}.receipt", [receipt.model_dump_json().encode()])

    def _is_current(self, receipt: Receipt) -> bool:
        return (receipt.content, receipt.settings) == (self._content, self._fingerprint)

    def _is_whole(self, number: int, receipt: Receipt) -> bool:
        try:
            intact = all(
                zlib.crc32(self._path(number, n).read_bytes()) == crc for n, crc in receipt.files.items()
            )
        except OSError:
            return False
        return (
            intact and self._job.formats <= set(receipt.formats) and self._at_hand.isdisjoint(receipt.lacked)
        )

    def _discard(self, number: int, keeping: Iterable[str] = ()) -> None:
        receipt = self._receipt(number)
        with writing_to(self._folder):
            for name in (receipt.files.keys() if receipt else set[str]()) - set(keeping):
                if PurePosixPath(name).is_absolute() or ".." in name:
                    continue
                path = self._path(number, name)
                path.unlink(missing_ok=True)
                with contextlib.suppress(OSError):  # only if that has left them empty
                    path.parent.rmdir()
                    self._folder.rmdir()
            if not keeping:
                (self._state / f"{number}.receipt").unlink(missing_ok=True)
