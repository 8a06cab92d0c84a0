"""Finish a stored document and write its formats. `parse` and `export` both end here."""

from __future__ import annotations

import io
import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping, Set
from heapq import merge

from PIL import Image

from pagelift.batch.disk import writing_to
from pagelift.batch.stored import StoredDocument
from pagelift.config.settings import Output
from pagelift.core.errors import InputError, PageliftError
from pagelift.core.extracted import ExtractedPage, Missing
from pagelift.core.page import Page
from pagelift.document.finish import finish
from pagelift.writers.formats import FORMATS, page_files
from pagelift.writers.views import DocumentView, PageView

log = logging.getLogger(__name__)

# Draws a page of the input as a JPEG, with no model. Raises PageliftError if that can't be done.
Draw = Callable[[int], bytes]
_BLANK_LENGTH = 1400  # pixels


class Publisher:
    def __init__(self, document: StoredDocument, formats: Set[str], output: Output, draw: Draw) -> None:
        self._document, self._formats, self._output, self._draw = document, formats, output, draw
        self.has_blank_pictures = False
        self.damaged: dict[int, str] = {}  # stored pages that could not be read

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
            missing: list[Page | Missing] = [
                Missing(*failure) for failure in sorted({**failed, **self.damaged}.items())
            ]
            for name, writer in filter(None, (FORMATS[kind].document_file for kind in sorted(self._formats))):
                finished.seek(0)
                parsed: Iterator[Page | Missing] = map(Page.model_validate_json, finished)
                pages = merge(parsed, missing, key=_number_of)
                pieces = writer(DocumentView(document.name, pages, self._output, self._picture))
                document.publish_document(name, (piece.encode(errors="replace") for piece in pieces))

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
        try:
            if page.frame != "page":
                raise InputError("its flattened picture was not stored")
            jpeg = self._draw(page.page)
        except PageliftError as error:
            if not self.has_blank_pictures:
                log.warning(
                    "%s: page %d can't be drawn, so it is shown blank: %s",
                    self._document.name,
                    page.page,
                    error,
                )
            self.has_blank_pictures = True
            return _blank(page)
        self._document.store_picture(page.page, jpeg)
        return jpeg


def _number_of(page: Page | Missing) -> int:
    return page.number if isinstance(page, Missing) else page.page


def _blank(page: Page) -> bytes:
    scale, out = _BLANK_LENGTH / max(page.width, page.height), io.BytesIO()
    Image.new("RGB", (max(1, round(page.width * scale)), max(1, round(page.height * scale))), "white").save(
        out, "JPEG"
    )
    return out.getvalue()
