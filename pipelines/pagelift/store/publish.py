"""Finish a stored document and write its formats. `parse` and `export` both end here."""

from __future__ import annotations

import logging
import pickle
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import IO

from pagelift.config.settings import Output
from pagelift.document.finish import finish
from pagelift.records.errors import BlockedFileError, InputError, OutputError, brief
from pagelift.records.extracted import ExtractedPage, Missing, with_missing
from pagelift.records.page import Page
from pagelift.records.text.joining import counted
from pagelift.store.folder import writing_to
from pagelift.store.original import Original, blank_picture
from pagelift.store.stored import StoredDocument
from pagelift.writers.formats import FORMATS, DocumentFile
from pagelift.writers.views import DocumentView, PageView

log = logging.getLogger(__name__)

_MOST_REASONS = 5  # that are given for one document's unwritten files


@dataclass(frozen=True)
class _FinishedPages:
    """Pages that wait on disk for the whole-document files, so that memory stays flat."""

    file: IO[bytes]
    count: int
    gaps: Mapping[int, str]

    def __iter__(self) -> Iterator[Page | Missing]:
        self.file.seek(0)
        return with_missing((pickle.load(self.file) for _ in range(self.count)), self.gaps)


class Publisher:
    def __init__(
        self,
        document: StoredDocument,
        formats: Mapping[str, Output],
        original: Original,
        language: str | None,
    ) -> None:
        """`formats` has the options with which to write each."""
        self._document, self._formats, self._original = document, dict(sorted(formats.items())), original
        self._language = language
        self.damaged: dict[int, str] = {}  # stored pages that could not be read
        self.unwritten: list[str] = []  # why some files could not be made

    def write_page(self, page: Page, remove_others: bool) -> None:
        figures, files = self._document.figures(page), dict[str, bytes]()
        for kind, output in self._formats.items():
            if write := FORMATS[kind].page_files:
                files |= write(PageView(page, output, figures, self._picture))
        try:
            self._document.publish(page.page, files, remove_others)
        except BlockedFileError as error:
            self.unwritten.append(str(error))

    def write_all(self, remove_others: bool) -> None:
        """Write every page that is there, and then the whole-document files, with a mark for each that is not."""
        document, gaps = self._document, self._document.gaps()
        self.unwritten.clear()
        with writing_to(tempfile.gettempdir()), tempfile.TemporaryFile() as finished:
            count = 0
            for page in finish(self._stored_pages(gaps)):
                self.write_page(page, remove_others)
                pickle.dump(page, finished)  # with what its JSON leaves out
                count += 1
            for kind, output in self._formats.items():
                if file := FORMATS[kind].document_file:
                    view = DocumentView(
                        name=document.name,
                        pages=_FinishedPages(finished, count, gaps | self.damaged),
                        output=output,
                        picture=self._picture,
                        figure=document.figure,
                        make_searchable=partial(self._original.make_searchable, self._stored_pages(gaps)),
                        language=self._language,
                    )
                    self._write_document(file, view)
        if others := self.unwritten[_MOST_REASONS:]:
            self.unwritten[_MOST_REASONS:] = [f"and {counted(len(others), 'more file')}"]

    def _write_document(self, file: DocumentFile, view: DocumentView) -> None:
        try:
            self._document.publish_document(file.name, file.write(view))
        except BlockedFileError as error:
            self.unwritten.append(str(error))
        except OutputError:
            raise
        except Exception as error:
            # Whatever a format's library makes of one document, the batch goes on.
            log.debug("%s: %s", view.name, file.name, exc_info=True)
            self.unwritten.append(f"{file.name} can't be made: {brief(error)}")

    def _stored_pages(self, gaps: Mapping[int, str]) -> Iterator[ExtractedPage]:
        for number in self._document.current():
            if number not in gaps:
                try:
                    yield self._document.load(number)
                except InputError as error:
                    self.damaged[number] = str(error)

    def _picture(self, page: Page) -> bytes:
        if stored := self._document.picture(page.page):
            return stored
        if not (jpeg := self._original.picture(page)):
            return blank_picture(page)
        self._document.store_picture(page.page, jpeg)
        return jpeg
