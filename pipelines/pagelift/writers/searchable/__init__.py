"""The searchable PDF. It is a copy of the input, so a worker makes it, with the other modules here."""

from __future__ import annotations

from collections.abc import Iterator

from pagelift.writers.files import through_file
from pagelift.writers.views import DocumentView


def document_file(view: DocumentView) -> Iterator[bytes]:
    return through_file(view.make_searchable)
