"""The table of output formats."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from pagelift.config.settings import Output
from pagelift.core.page import Page
from pagelift.writers import csv, html, json, markdown, overlay
from pagelift.writers.views import DocumentView, PageView


class Stream(Protocol):
    """Writes a document piece by piece, as its pages are finished."""

    def add(self, page: Page) -> str: ...

    def close(self) -> str: ...


@dataclass(frozen=True)
class Format:
    page_files: Callable[[PageView], dict[str, bytes]] | None = None  # by path in the document's folder
    document_file: tuple[str, Callable[[DocumentView], Iterator[str]]] | None = (
        None  # its name and its pieces
    )
    stream: Callable[[Output], Stream] | None = None  # for standard output
    between_documents: str = ""  # on standard output
    needs_picture: bool = False  # of each whole page


FORMATS = {
    "json": Format(json.page_files, stream=json.JsonLines),
    "md": Format(markdown.page_files, ("document.md", markdown.document_file), markdown.MarkdownStream, "\n"),
    "html": Format(document_file=("document.html", html.document_file), needs_picture=True),
    "csv": Format(csv.page_files),
    "overlay": Format(overlay.page_files, needs_picture=True),
}


def page_files(view: PageView, names: Iterable[str]) -> dict[str, bytes]:
    writers = filter(None, (FORMATS[name].page_files for name in sorted(names)))
    return {path: data for writer in writers for path, data in writer(view).items()}


def need_pictures(names: Iterable[str]) -> bool:
    return any(FORMATS[name].needs_picture for name in names)
