"""document.md: all pages as one text, with paragraphs and tables joined across page breaks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pagelift.config.settings import Output
from pagelift.core.page import Block, Cell, Page
from pagelift.writers import joining
from pagelift.writers.escape import inline
from pagelift.writers.markdown import MarkdownWriter, pipe_rows, shown_blocks
from pagelift.writers.tables import as_rows, column_count, has_spans, html_rows, row_count

_ASIDES = ("footnote", "header", "footer")
_TABLE_END = "\n</table>"


@dataclass(frozen=True)
class Missing:
    """A page that could not be parsed."""

    number: int
    reason: str


def document_markdown(pages: Iterable[Page | Missing], settings: Output) -> Iterator[str]:
    """In pieces. Only the end of the last page is held, so a document may be of any length."""
    joiner, started = _Joiner(settings), False
    for piece in joiner.pieces(pages):
        yield piece if started else piece.lstrip("\n")
        started = True
    yield "\n"


class _Joiner:
    def __init__(self, settings: Output) -> None:
        self._settings, self._writer = settings, MarkdownWriter()
        self._held: list[Block] = []  # a page's last block of text, and the notes under it
        self._table: Block | None = None  # the first part of a table that is written but not yet closed

    def pieces(self, pages: Iterable[Page | Missing]) -> Iterator[str]:
        last = 0
        for page in pages:
            if isinstance(page, Missing):
                yield from self._flush()
                self._writer = MarkdownWriter()
                yield f"\n\n> **Page {page.number} is missing:** {inline(page.reason)}"
                continue
            if page.page != last + 1 or not self._settings.join_pages:
                yield from self._flush()
            yield from self._page(shown_blocks(page, self._settings.keep_headers))
            last = page.page
        yield from self._flush()

    def _page(self, blocks: list[Block]) -> Iterator[str]:
        body = [index for index, block in enumerate(blocks) if block.type not in _ASIDES]
        if not body:
            yield from self._flush()
            yield from self._writer.write(blocks)
            return
        first, joined = blocks[body[0]], False
        if self._table and (rows := _further_rows(self._table, first)) is not None:
            yield "".join(f"\n{row}" for row in rows)
            joined = True
        elif self._held and not self._table and joining.reads_on(self._held[0], first):
            self._held[0], joined = joining.joined(self._held[0], first), True
        if joined and len(body) == 1 and len(self._held) < 100:
            self._held += [block for block in blocks if block is not first]
            return
        yield from self._flush()
        end = body[-1]
        yield from self._writer.write(block for block in blocks[:end] if not (joined and block is first))
        self._held = [block for block in blocks[end:] if not (joined and block is first)]
        if self._held and self._held[0].cells:
            self._table = self._held.pop(0)
            yield "".join(self._writer.write([self._table])).removesuffix(_TABLE_END)

    def _flush(self) -> Iterator[str]:
        if self._table and has_spans(self._table.cells or ()):
            yield _TABLE_END
        yield from self._writer.write(self._held)
        self._held, self._table = [], None


def _further_rows(table: Block, block: Block) -> list[str] | None:
    """The rows by which a block continues a table, less a repeated header; None if it does not."""
    if not (table.cells and block.cells) or column_count(table.cells) != column_count(block.cells):
        return None
    head, rows = as_rows(table.cells), as_rows(block.cells)
    repeated = next(
        (i for i, (a, b) in enumerate(zip(head[:-1], rows, strict=False)) if a != b), min(1, len(head) - 1)
    )
    if not repeated and not _same_columns(table, block):
        return None
    rest = [
        cell.model_copy(update={"row": cell.row - repeated}) for cell in block.cells if cell.row >= repeated
    ]
    if any(cell.row < repeated < cell.row + cell.row_span for cell in block.cells):
        rest = block.cells
    if not rest or not row_count(rest):
        return []
    if has_spans(table.cells):
        return html_rows(rest)
    return None if has_spans(rest) else pipe_rows(rest)


def _same_columns(a: Block, b: Block) -> bool:
    def starts(block: Block, cells: Sequence[Cell]) -> dict[int, float]:
        return {cell.column: cell.bbox[0] - block.bbox[0] for cell in cells}

    first, second = starts(a, a.cells or ()), starts(b, b.cells or ())
    slack = 0.06 * (a.bbox[2] - a.bbox[0])
    return all(abs(first[column] - second[column]) <= slack for column in first.keys() & second.keys())
