"""A whole parsed document, in memory."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from urllib.parse import quote
from weakref import WeakKeyDictionary

from pagelift.api.figure import Figure
from pagelift.api.table import Table
from pagelift.config.settings import SMALLEST_CHUNK, Settings
from pagelift.config.values import Pages
from pagelift.document.chunks import chunks_of
from pagelift.document.joins.blocks import joined_blocks
from pagelift.document.numbers.locales import DateOrder
from pagelift.document.numbers.marks import DocumentMarks
from pagelift.fields.extract import extract_record
from pagelift.fields.record import Record
from pagelift.fields.spec import FieldsSource, load_spec
from pagelift.records.cells import with_images
from pagelift.records.document import Chunk, DocumentBlock, OutlineEntry
from pagelift.records.errors import ConfigError, InputError
from pagelift.records.extracted import ExtractedPage, Missing, with_missing
from pagelift.records.page import Metadata, Page
from pagelift.runtime.pool import Pool
from pagelift.search.parts import part_markdown
from pagelift.search.ranking import MemoryIndex, Passage, Query
from pagelift.store.folder import writing_to
from pagelift.store.original import Original, blank_picture, file_pool
from pagelift.system.permissions import UNRESTRICTED, create, make_folder
from pagelift.writers.formats import FORMAT_BY_SUFFIX, FORMATS
from pagelift.writers.views import DocumentView

# Kept apart from the documents, which can then still be pickled and copied.
_INDEXES: WeakKeyDictionary[Document, MemoryIndex] = WeakKeyDictionary()


@dataclass(frozen=True)
class Origin:
    """What a document was parsed from."""

    content: Path | bytes | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    digests: Mapping[int, str] = field(default_factory=dict)  # by page: the hash that the input had then
    mode: int = UNRESTRICTED  # for the files that are made from it
    attachment: tuple[int, ...] = ()  # see `Input`

    def has_page(self, number: int, digest: str) -> bool:
        return self.digests.get(number) == digest


class Document:
    """A parsed document, as returned by `convert` and `load`."""

    def __init__(
        self,
        source: str,
        finished: Iterable[ExtractedPage],
        *,
        errors: Mapping[int, str],
        figure: Callable[[str], bytes | None],
        origin: Origin,
        settings: Settings,
    ) -> None:
        self.source = source
        self._extracted, self._figure, self._origin, self._settings = list(finished), figure, origin, settings
        self.pages: list[Page] = [extracted.page for extracted in self._extracted]
        self.errors = dict(sorted(errors.items()))  # by number: why a page is not among `pages`
        self.attachments: list[Document] = []  # of an e-mail message that `convert` parsed

    def __repr__(self) -> str:
        return f"Document(source={self.source!r}, pages={len(self.pages)}, errors={len(self.errors)})"

    @cached_property
    def blocks(self) -> list[DocumentBlock]:
        """The blocks in reading order, joined across columns and pages."""
        return [block for block in self._joined() if isinstance(block, DocumentBlock)]

    @cached_property
    def tables(self) -> list[Table]:
        marks = DocumentMarks(self.pages, self._settings.lang)
        return [Table.of(block, marks) for block in self.blocks if block.cells]

    @property
    def metadata(self) -> Metadata:
        """Its title, authors, date and language, as far as they are known."""
        return self.pages[0].metadata if self.pages else Metadata()

    @property
    def outline(self) -> list[OutlineEntry]:
        return [OutlineEntry.of(block) for block in self.blocks if block.type == "heading"]

    @property
    def figures(self) -> list[Figure]:
        return [Figure.of(block, self._figure) for block in self.blocks if block.type == "figure"]

    @property
    def review(self) -> dict[int, list[str]]:
        """The pages that need a look, by number, each with its warnings."""
        return {page.page: page.warnings for page in self.pages if page.warnings and not page.checked}

    def chunks(self, size: int | None = None) -> list[Chunk]:
        """Split the document into chunks of at most `size` characters. None crosses a section.

        The default size is 2000, unless the settings say otherwise.
        """
        size = self._settings.output.chunk_size if size is None else size
        if size < SMALLEST_CHUNK:
            raise ConfigError(f"a chunk's size must be at least {SMALLEST_CHUNK} characters, not {size}")
        return list(chunks_of(self._joined(), self.source, size, self.metadata.title))

    def search(self, query: str, count: int = 10) -> list[Chunk]:
        """Return the chunks that best match some plain words, the best first. The first call builds an index."""
        request = Query(query, count)
        if self not in _INDEXES:
            _INDEXES[self] = MemoryIndex(map(Passage.of, self.chunks()))
        return [Chunk.model_validate_json(hit) for hit in _INDEXES[self].search(request)]

    def section(self, id: str | None = None, *, pages: Pages = None) -> str:
        """Return a section, or some pages, as Markdown under the headings above it.

        `id` is a heading's id, number or text, or the id of a block or a chunk in the section.
        """
        document = with_missing(self.pages, self.errors)
        return part_markdown(document, self.source, self._settings.output, id, pages)

    def extract(self, fields: FieldsSource, *, date_order: DateOrder | None = None) -> Record:
        """Return named values and line items. `fields` is "invoice", a fields file's path, or its content as a dict."""
        spec, language = load_spec(fields), self._settings.lang
        return extract_record(self.source, self.pages, self.errors, spec, language, date_order)

    def to_markdown(self) -> str:
        return b"".join(self.written_as("md")).decode()

    def to_text(self) -> str:
        return b"".join(self.written_as("txt")).decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, in the format that its suffix names. Markdown's figures go into a folder beside it."""
        target = Path(path)
        if not (name := FORMAT_BY_SUFFIX.get(target.suffix.lower())):
            raise ConfigError(f"{target}: the name must end in one of {', '.join(FORMAT_BY_SUFFIX)}")
        if isinstance(self._origin.content, Path) and target.resolve() == self._origin.content.resolve():
            raise ConfigError(f"{target} is the input; save under another name")
        with writing_to(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            pages = self._with_figures_beside(target) if name == "md" else self.pages
            # The file is put in place only once it is whole.
            with tempfile.TemporaryDirectory(prefix=".pagelift-", dir=target.parent) as folder:
                draft = Path(folder, "draft")
                try:
                    with create(draft, self._origin.mode) as file:
                        file.writelines(self.written_as(name, pages=pages))
                except InputError as error:
                    raise InputError(f"{target} can't be made from {self.source}: {error}") from error
                draft.replace(target)

    def written_as(
        self,
        name: str,
        *,
        pool: Pool | None = None,
        chunk_size: int | None = None,
        pages: list[Page] | None = None,
    ) -> Iterator[bytes]:
        """Yield the whole-document file of a format, in pieces.

        This is not public: it serves `save`, and the server with its own `pool`.
        """
        output = self._settings.output
        file = FORMATS[name].document_file
        assert file
        with self._original(pool) as original:
            view = DocumentView(
                name=self.source,
                pages=list(with_missing(pages or self.pages, self.errors)),
                output=output.model_copy(update={"chunk_size": chunk_size or output.chunk_size}),
                picture=lambda page: original().picture(page) or blank_picture(page),
                figure=self._figure,
                make_searchable=lambda path: original().make_searchable(self._extracted, path),
                language=self._settings.lang,
            )
            yield from file.write(view)

    def _joined(self) -> Iterator[DocumentBlock | Missing]:
        return joined_blocks(with_missing(self.pages, self.errors), self._settings.output)

    @contextmanager
    def _original(self, pool: Pool | None) -> Iterator[Callable[[], Original]]:
        """Yield a function that returns the input as a file, with a worker to open it.

        Both are created on the first call, which most formats never make.
        """
        with ExitStack() as stack:

            @cache
            def original() -> Original:
                path = self._origin.content
                if isinstance(content := path, bytes):
                    path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pagelift-")), "input")
                    path.write_bytes(content)
                workers = pool or stack.enter_context(file_pool(self._settings.limits))
                return Original(
                    self.source,
                    str(path) if path else None,
                    self._origin.password,
                    workers,
                    self._origin.has_page,
                    self._origin.attachment,
                )

            yield original

    def _with_figures_beside(self, target: Path) -> list[Page]:
        """Write the figures into `NAME-figures/`, and give the pages with links that lead there."""
        folder, pages = target.with_name(f"{target.stem}-figures"), []
        for page in self.pages:
            blocks = [block.model_copy(deep=bool(block.cells)) for block in page.blocks]
            for owner in with_images(blocks):
                if owner.image and (png := self._figure(owner.image)):
                    make_folder(folder, self._origin.mode)
                    with create(folder / Path(owner.image).name, self._origin.mode) as file:
                        file.write(png)
                    owner.image = quote(f"{folder.name}/{Path(owner.image).name}")
            pages.append(page.model_copy(update={"blocks": blocks}))
        return pages
