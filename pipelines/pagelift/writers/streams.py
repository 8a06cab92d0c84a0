"""Formats that are written piece by piece, as a document's pages are finished."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Protocol

from pagelift.config.settings import Output
from pagelift.records.extracted import Missing
from pagelift.records.page import Page
from pagelift.writers.views import DocumentView


class Stream(Protocol):
    """Converts pages to text incrementally.

    Only the end of the last page is held back, so a document may be of any length.
    """

    def add(self, page: Page | Missing) -> str: ...

    def close(self) -> str: ...


NewStream = Callable[[str, Output], Stream]  # from the document's name, and the options


def as_file(new_stream: NewStream) -> Callable[[DocumentView], Iterator[bytes]]:
    """Return a file writer that passes a document's pages through a stream."""

    def write(view: DocumentView) -> Iterator[bytes]:
        stream = new_stream(view.name, view.output)
        for page in view.pages:
            yield stream.add(page).encode(errors="replace")
        yield stream.close().encode(errors="replace")

    return write
