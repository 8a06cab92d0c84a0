"""The table of output formats. A writer is imported only when it is used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pagelift.writers.streams import NewStream
    from pagelift.writers.views import DocumentView, PageView


class DocumentFile(NamedTuple):
    name: str  # in the document's folder
    media_type: str
    write: Callable[[DocumentView], Iterator[bytes]]


@dataclass(frozen=True)
class Format:
    """An output format.

    Its module defines any of `page_files`, `document_file`, and a class `Stream` for standard output.
    """

    module: str  # in this package
    file: str = ""  # the name of the whole document's file; without `document_file`, it holds the stream
    media_type: str = ""
    between_documents: str = ""  # on standard output
    needs_picture: bool = False  # of each whole page

    @property
    def page_files(self) -> Callable[[PageView], dict[str, bytes]] | None:
        """The function that returns a page's files, by their paths in the document's folder, or None."""
        write: Callable[[PageView], dict[str, bytes]] | None = self._part("page_files")
        return write

    @property
    def stream(self) -> NewStream | None:
        new_stream: NewStream | None = self._part("Stream")
        return new_stream

    @property
    def document_file(self) -> DocumentFile | None:
        from pagelift.writers.streams import as_file

        if not self.file:
            return None
        write = self._part("document_file") or as_file(self._part("Stream"))
        return DocumentFile(self.file, self.media_type, write)

    def _part(self, name: str) -> Any:
        return getattr(resolve_name(f"{__package__}.{self.module}"), name, None)


_OFFICE = "application/vnd.openxmlformats-officedocument"
FORMATS = {
    "json": Format("json"),
    "md": Format("markdown", "document.md", "text/markdown", between_documents="\n"),
    "txt": Format("txt", "document.txt", "text/plain", between_documents="\n"),
    "doc": Format("doc", "document.json", "application/json"),
    "chunks": Format("chunks", "chunks.jsonl", "application/jsonl"),
    "html": Format("html", "document.html", "text/html", needs_picture=True),
    "csv": Format("csv"),
    "xlsx": Format("xlsx", "tables.xlsx", f"{_OFFICE}.spreadsheetml.sheet"),
    "docx": Format("word", "document.docx", f"{_OFFICE}.wordprocessingml.document"),
    "pdf": Format("searchable", "searchable.pdf", "application/pdf"),
    "overlay": Format("overlay", needs_picture=True),
}
# The formats that make one file of a whole document.
FORMAT_BY_SUFFIX = {PurePath(entry.file).suffix: name for name, entry in FORMATS.items() if entry.file}


def need_pictures(names: Iterable[str]) -> bool:
    return any(FORMATS[name].needs_picture for name in names)
