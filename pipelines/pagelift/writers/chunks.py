"""Chunks for retrieval, as JSON Lines."""

from __future__ import annotations

from collections.abc import Iterable

from pagelift.config.settings import Output
from pagelift.document.chunks import Chunker
from pagelift.document.joins.blocks import Joiner
from pagelift.records.document import Chunk, DocumentBlock
from pagelift.records.extracted import Missing
from pagelift.records.page import Page
from pagelift.writers.views import PageView


def page_files(view: PageView) -> dict[str, bytes]:
    """Return the page's figures, which the chunks refer to."""
    return dict(view.figures)


class Stream:
    def __init__(self, name: str, output: Output) -> None:
        self._joiner, self._chunker = Joiner(output), Chunker(name, output.chunk_size)

    def add(self, page: Page | Missing) -> str:
        """Add a page, and return the chunks that it completes. A missing page ends the current chunk."""
        if isinstance(page, Missing):
            return self._completed_by(self._joiner.add(page)) + _lines(self._chunker.close())
        self._chunker.title = page.metadata.title
        return self._completed_by(self._joiner.add(page))

    def close(self) -> str:
        return self._completed_by(self._joiner.close()) + _lines(self._chunker.close())

    def _completed_by(self, blocks: Iterable[DocumentBlock]) -> str:
        return _lines(chunk for block in blocks for chunk in self._chunker.add(block))


def _lines(chunks: Iterable[Chunk]) -> str:
    return "".join(chunk.model_dump_json() + "\n" for chunk in chunks)
