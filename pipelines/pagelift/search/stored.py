"""Read a stored document's pages one at a time, for its outline, its chunks or one of its parts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, dropwhile
from pathlib import Path

from pagelift.config.load import default_settings
from pagelift.config.values import show_pages
from pagelift.document.chunks import chunks_of
from pagelift.document.joins.blocks import joined_blocks
from pagelift.records.document import Chunk, DocumentBlock, OutlineEntry
from pagelift.records.errors import ConfigError, InputError
from pagelift.records.extracted import Missing
from pagelift.records.page import Page
from pagelift.search.parts import part_markdown
from pagelift.search.problems import Problem
from pagelift.search.snapshot import Snapshot
from pagelift.store.folder import OutputFolder
from pagelift.store.manifest import DOCUMENT
from pagelift.store.reader import StoredPages
from pagelift.store.stored import StoredDocument


class DocumentReader:
    """Reads a stored document's outline, chunks or parts, with the user's corrections.

    Each method reads the pages once. `problems` then says which were left out.
    """

    def __init__(self, output: OutputFolder, name: str, display_name: str | None = None) -> None:
        """`display_name` is what the user calls the document, if that is not its name in the output folder."""
        self._document, self._display_name = StoredDocument(output, name), display_name or name
        self._options = default_settings().output
        self.problems: list[Problem] = []

    @classmethod
    def at(cls, folder: Path, section: str | None) -> DocumentReader:
        """Return the reader for a document's folder.

        `folder` may be any folder above it if `section` is a chunk's id, which names its document.
        """
        output, scope, signatures = Snapshot.of(folder)
        for name in (scope, (section or "").rpartition("#")[0]):
            if name in signatures:
                return cls(output, name)
        example = folder / Path(min(signatures)).relative_to(scope)
        raise ConfigError(f"{folder} is not one document's folder; name one in it, such as {example}")

    def outline(self, depth: int | None) -> list[OutlineEntry]:
        """Return the document's headings, limited to the `depth` outermost levels."""
        blocks = joined_blocks(self._usable_pages(), self._options)
        entries = [OutlineEntry.of(b) for b in blocks if isinstance(b, DocumentBlock) and b.type == "heading"]
        levels = sorted({entry.level for entry in entries})[:depth]
        return [entry for entry in entries if entry.level in levels]

    def chunks(self) -> Iterator[Chunk]:
        pages = dropwhile(lambda page: isinstance(page, Missing), self._usable_pages())
        if isinstance(first := next(pages, None), Page):
            blocks = joined_blocks(chain([first], pages), self._options)
            yield from chunks_of(blocks, self._document.name, self._options.chunk_size, first.metadata.title)

    def part(self, section: str | None, pages: str | None, page_marks: bool) -> str:
        """Return a section or some pages as Markdown; see `part_markdown`.

        Raises InputError if an edit up to the part's end is not valid.
        """
        options = self._options.model_copy(update={"page_marks": page_marks})
        return part_markdown(self._pages(strict=True), self._display_name, options, section, pages)

    def _pages(self, strict: bool = False) -> Iterator[Page | Missing]:
        if not self._document.manifest(DOCUMENT):
            raise InputError(f"{self._display_name}: its stored pages are damaged, or you may not read them")
        stored, last = StoredPages(self._document), 0
        for extracted in stored:
            if strict and stored.invalid:
                raise InputError("\n".join(stored.invalid.values()))
            gaps = (number for number in range(last + 1, extracted.number) if number in stored.errors)
            yield from (Missing(number, stored.errors[number]) for number in gaps)
            yield extracted.page
            last = extracted.number
        yield from (Missing(n, reason) for n, reason in sorted(stored.errors.items()) if n > last)

    def _usable_pages(self) -> Iterator[Page | Missing]:
        missing: dict[str, list[int]] = {}
        try:
            for page in self._pages():
                if isinstance(page, Missing):
                    missing.setdefault(page.reason, []).append(page.number)
                yield page
        except InputError as error:
            self.problems += [Problem(line, is_error=True) for line in str(error).split("\n")]
        for reason, numbers in missing.items():
            place = f"{'pages' if numbers[1:] else 'page'} {show_pages(numbers)}"
            self.problems.append(Problem(f"{self._display_name} lacks {place}: {reason}", is_error=False))
