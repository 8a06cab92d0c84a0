"""An editable Word file."""

from __future__ import annotations

from collections.abc import Iterator

from pagelift.writers.files import through_file
from pagelift.writers.views import DocumentView


def document_file(view: DocumentView) -> Iterator[bytes]:
    from pagelift.writers.word.blocks import write_document  # python-docx is imported only when needed

    return through_file(lambda path: write_document(view, path))
