"""Finish a stored document and write its formats. `parse` and `export` both end here."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Iterator, Mapping, Set
from functools import partial

from pagelift.batch.disk import writing_to
from pagelift.batch.original import Original, blank_picture
from pagelift.batch.stored import StoredDocument
from pagelift.config.settings import Output
from pagelift.core.errors import InputError, OutputError, brief
from pagelift.core.extracted import ExtractedPage, with_missing
from pagelift.core.page import Page
from pagelift.document.finish import finish
from pagelift.writers.formats import FORMATS, page_files
from pagelift.writers.views import DocumentView, PageView

log = logging.getLogger(__name__)


class Publisher:
    def __init__(
        self, document: StoredDocument, formats: Set[str], output: Output, original: Original
    ) -> None:
        self._document, self._formats, self._output, self._original = document, formats, output, original
        self.damaged: dict[int, str] = {}  # stored pages that could not be read
        self.unwritten: list[str] = []  # whole-document files that could not be made, each with the reason

    def write_page(self, page: Page, remove_others: bool) -> None:
        view = PageView(page, self._output, self._document.figures(page), self._picture)
        self._document.publish(page.page, page_files(view, self._formats), remove_others)

    def write_all(self, failed: Mapping[int, str], remove_others: bool) -> None:
        """Write every stored page but the `failed` ones, and then the whole-document files."""
        document = self._document
        # Finished pages wait on disk for the whole-document files, so that memory stays flat.
        with writing_to(tempfile.gettempdir()), tempfile.TemporaryFile() as finished:
            for page in finish(self._stored_pages(failed)):
                self.write_page(page, remove_others)
                finished.write(page.model_dump_json().encode() + b"\n")
            for file in filter(None, (FORMATS[kind].document_file for kind in sorted(self._formats))):
                finished.seek(0)
                view = DocumentView(
                    name=document.name,
                    pages=with_missing(map(Page.model_validate_json, finished), {**failed, **self.damaged}),
                    output=self._output,
                    picture=self._picture,
                    figure=document.figure,
                    make_searchable=partial(self._original.make_searchable, self._stored_pages(failed)),
                )
                try:
                    document.publish_document(file.name, file.write(view))
                except OutputError:
                    raise
                except Exception as error:
                    # Whatever a format's library makes of one document, the batch goes on.
                    log.debug("%s: %s", document.name, file.name, exc_info=True)
                    self.unwritten.append(f"{file.name} can't be made: {brief(error)}")

    def _stored_pages(self, failed: Mapping[int, str]) -> Iterator[ExtractedPage]:
        for number in self._document.numbers():
            if number not in failed:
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
