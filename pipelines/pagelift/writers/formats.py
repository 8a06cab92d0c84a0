"""The table of output formats."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import NamedTuple

from pagelift.writers import chunks, csv, doc, html, json, markdown, overlay, txt, word, xlsx
from pagelift.writers.files import through_file
from pagelift.writers.streams import NewStream, as_file
from pagelift.writers.views import DocumentView, PageView


class DocumentFile(NamedTuple):
    name: str  # in the document's folder
    media_type: str
    write: Callable[[DocumentView], Iterator[bytes]]


@dataclass(frozen=True)
class Format:
    page_files: Callable[[PageView], dict[str, bytes]] | None = None  # by path in the document's folder
    document_file: DocumentFile | None = None
    stream: NewStream | None = None  # for standard output
    between_documents: str = ""  # on standard output
    needs_picture: bool = False  # of each whole page


def _streamed(name: str, media_type: str, stream: NewStream, between_documents: str = "") -> Format:
    """A format whose file holds what it would write to standard output."""
    file = DocumentFile(name, media_type, as_file(stream))
    return Format(document_file=file, stream=stream, between_documents=between_documents)


_OFFICE = "application/vnd.openxmlformats-officedocument"
FORMATS = {
    "json": Format(json.page_files, stream=json.JsonLines),
    "md": replace(
        _streamed("document.md", "text/markdown", markdown.MarkdownStream, "\n"),
        page_files=markdown.page_files,
    ),
    "txt": _streamed("document.txt", "text/plain", txt.TextStream, "\n"),
    "doc": _streamed("document.json", "application/json", doc.DocumentStream),
    "chunks": _streamed("chunks.jsonl", "application/jsonl", chunks.ChunkStream),
    "html": Format(
        document_file=DocumentFile("document.html", "text/html", html.document_file), needs_picture=True
    ),
    "csv": Format(csv.page_files),
    "xlsx": Format(
        document_file=DocumentFile("tables.xlsx", f"{_OFFICE}.spreadsheetml.sheet", xlsx.document_file)
    ),
    "docx": Format(
        document_file=DocumentFile(
            "document.docx", f"{_OFFICE}.wordprocessingml.document", word.document_file
        )
    ),
    "pdf": Format(
        document_file=DocumentFile(
            "searchable.pdf", "application/pdf", lambda view: through_file(view.make_searchable)
        )
    ),
    "overlay": Format(overlay.page_files, needs_picture=True),
}
# The formats that make one file of a whole document.
FORMAT_BY_SUFFIX = {
    PurePath(entry.document_file.name).suffix: name for name, entry in FORMATS.items() if entry.document_file
}


def need_pictures(names: Iterable[str]) -> bool:
    return any(FORMATS[name].needs_picture for name in names)
