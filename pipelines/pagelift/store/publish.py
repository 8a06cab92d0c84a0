"""Finish a stored document and write its formats. `parse` and `export` both end here."""

from __future__ import annotations

import logging
import pickle
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO

from pagelift.config.settings import Output
from pagelift.records.errors import BlockedFileError, OutputError, brief
from pagelift.records.extracted import ExtractedPage, Missing, with_missing
from pagelift.records.page import Page
from pagelift.records.text.joining import counted
from pagelift.store.corrections import Corrections
from pagelift.store.folder import writing_to
from pagelift.store.original import Original, blank_picture
from pagelift.store.reader import PageReader
from pagelift.store.stored import StoredDocument
from pagelift.writers.formats import FORMATS, DocumentFile
from pagelift.writers.views import DocumentView, PageView

log = logging.getLogger(__name__)

_MOST_REASONS = 5  # that are given for one document's unwritten files
_PAGES_IN_MEMORY = 16


class _Spool:
    """Finished pages that wait for the whole-document files. All but the latest are on disk, so memory stays flat."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._on_disk = 0
        self._latest: deque[ExtractedPage] = deque()

    def add(self, page: ExtractedPage) -> None:
        self._latest.append(page)
        if len(self._latest) > _PAGES_IN_MEMORY:
            with writing_to(tempfile.gettempdir()):
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
                pickle.dump(self._latest.popleft(), self._file)  # with what its JSON leaves out
                self._file.flush()
            self._on_disk += 1

    def __iter__(self) -> Iterator[ExtractedPage]:
        if self._file:
            self._file.seek(0)
            yield from (pickle.load(self._file) for _ in range(self._on_disk))
        yield from self._latest

    def close(self) -> None:
        if self._file:
            self._file.close()


@dataclass(frozen=True)
class _PagesAndGaps:
    spool: _Spool
    gaps: Mapping[int, str]

    def __iter__(self) -> Iterator[Page | Missing]:
        return with_missing((extracted.page for extracted in self.spool), self.gaps)


class Publisher:
    """Takes a document's pages in order, and writes each one's files once it is finished."""

    def __init__(
        self,
        document: StoredDocument,
        formats: Mapping[str, Output],
        original: Original,
        language: str | None,
        remove_others: bool,
    ) -> None:
        """`formats` has the options with which to write each. `remove_others` deletes a page's other files."""
        self._document, self._formats, self._original = document, dict(sorted(formats.items())), original
        self._language, self._remove_others = language, remove_others
        self._reader, self._spool = PageReader(document, stores_corrections=True), _Spool()
        self.damaged = self._reader.damaged  # stored pages that could not be read
        self.invalid = self._reader.invalid  # pages whose edits are not valid
        self.unwritten: list[str] = []  # why some files could not be made

    def add(self, number: int, extracted: ExtractedPage | None = None) -> list[int]:
        """Take the next page, from the folder unless it is given. Return the numbers of those that were written."""
        return self._write_finished(self._reader.add(number, extracted))

    def close(self) -> None:
        """Write the last pages, and then the whole-document files, with a marker for each missing page.

        While an edit is invalid, those files stay as they are.
        """
        self._write_finished(self._reader.close())
        pages = _PagesAndGaps(self._spool, self._document.gaps() | self.damaged)
        for kind, output in self._formats.items():
            if not self.invalid and (file := FORMATS[kind].document_file):
                view = DocumentView(
                    name=self._document.name,
                    pages=pages,
                    output=output,
                    picture=self._picture,
                    figure=self._document.figure,
                    make_searchable=partial(self._original.make_searchable, self._spool),
                    language=self._language,
                )
                self._write_document(file, view)
        self._spool.close()
        if others := self.unwritten[_MOST_REASONS:]:
            self.unwritten[_MOST_REASONS:] = [f"and {counted(len(others), 'more file')}"]

    def write_preview(self, page: Page) -> None:
        """Write a preview of an unfinished page.

        A blocked file is reported when the finished page is written.
        """
        if not Corrections(self._document).has_any(page.page):
            with suppress(BlockedFileError):
                self._write_page(page)

    def _write_page(self, page: Page) -> None:
        figures, files = self._document.figures(page), dict[str, bytes]()
        for kind, output in self._formats.items():
            if write := FORMATS[kind].page_files:
                files |= write(PageView(page, output, figures, self._picture))
        self._document.publish(page.page, files, self._remove_others)

    def _write_finished(self, pages: Iterable[ExtractedPage]) -> list[int]:
        numbers = []
        for extracted in pages:
            self._document.migrate(extracted)
            try:
                self._write_page(extracted.page)
            except BlockedFileError as error:
                self.unwritten.append(str(error))
            self._spool.add(extracted)
            numbers.append(extracted.number)
        return numbers

    def _write_document(self, file: DocumentFile, view: DocumentView) -> None:
        try:
            self._document.publish_document(file.name, file.write(view))
        except BlockedFileError as error:
            self.unwritten.append(str(error))
        except OutputError:
            raise
        except Exception as error:
            # An error in a format's library fails only this file, not the batch.
            log.debug("%s: %s", view.name, file.name, exc_info=True)
            self.unwritten.append(f"{file.name} can't be made: {brief(error)}")

    def _picture(self, page: Page) -> bytes:
        if stored := self._document.picture(page.page):
            return stored
        if not (jpeg := self._original.picture(page)):
            return blank_picture(page)
        self._document.store_picture(page.page, jpeg)
        return jpeg
