"""What each tool does, apart from the protocol."""

from __future__ import annotations

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from pagelift.config.settings import Settings
from pagelift.document.numbers.locales import DateOrder
from pagelift.fields.spec import BUILT_IN, Spec, load_spec
from pagelift.fields.stored import stored_record
from pagelift.geometry.boxes import Box
from pagelift.inputs.find import Found, Input
from pagelift.mcp.cache import Cache, Parsed, Progress
from pagelift.mcp.replies import LONGEST_REPLY, reply
from pagelift.mcp.roots import Roots
from pagelift.records.errors import InputError
from pagelift.records.text.joining import counted
from pagelift.runtime.pool import Pool
from pagelift.runtime.tasks import DrawArea, Open, Opened
from pagelift.search import index
from pagelift.search.listing import hit_line, outline_lines
from pagelift.search.ranking import Query
from pagelift.search.snapshot import Snapshot
from pagelift.search.stored import DocumentReader
from pagelift.store.folder import OutputFolder
from pagelift.store.stored import StoredDocument

_HITS = 10


class Tools:
    """The implementations of the tools. Threads may share one instance.

    Each method raises a PageliftError with a message for the agent.
    """

    def __init__(
        self, roots: Roots, cache: Path, settings: Settings, pool: Pool, password: str | None
    ) -> None:
        self.roots, self._settings, self._pool, self._password = roots, settings, pool, password
        self._cache = Cache(cache, settings, pool, password)

    def outline(self, path: str, depth: int | None, start: int, progress: Progress) -> str:
        parsed = self._parsed(self.roots.resolve(path), progress)
        lines, notes = list[str](), parsed.failures
        for name, display_name in parsed.display_names.items():
            progress(f"Reading {display_name}", None)
            reader = DocumentReader(parsed.output, name, display_name)
            lines += outline_lines(display_name, reader.outline(depth))
            notes += [problem.message for problem in reader.problems]
        if len(text := "\n".join(lines)) > LONGEST_REPLY and not depth:
            notes.insert(0, "depth=2 gives a shorter outline")
        return reply(text, start, notes)

    def search(self, path: str, words: str, start: int, progress: Progress) -> str:
        query, place = Query(words, _HITS), self.roots.resolve(path)
        parsed = self._parsed(place, progress)
        # The cache may also hold documents whose inputs are gone. Each path gets an index of its own.
        signatures = Snapshot.of(parsed.output.root).signatures
        snapshot = Snapshot(
            parsed.output, str(place), {name: signatures[name] for name in parsed.display_names}
        )
        hits = index.search(snapshot, query, lambda done, total: progress("Indexing", None))
        chunks = map(json.loads, hits.chunks)
        text = "\n\n".join(
            f"=== {hit_line(parsed.display_names[c['source']], c)}\n{c['text']}" for c in chunks
        )
        notes = [*parsed.failures, *(problem.message for problem in hits.problems)]
        return reply(text or "No passage has any of those words.", start, notes)

    def read(self, path: str, section: str | None, pages: str | None, start: int, progress: Progress) -> str:
        root, item = self._one_input(path)
        parsed = self._cache.parse(root, [item], progress)
        folder = parsed.output.root / (name := next(iter(parsed.display_names)))
        signature = Snapshot.of(folder).signatures[name]
        pages = pages or (None if section else "1-")
        source, _, block = (section or "").rpartition("#")
        with suppress(InputError):  # a hit may name the file by a link to it
            if source and self.roots.resolve(source) == self.roots.resolve(path):
                section = f"{item.display_name}#{block}"
        return reply(
            _part(parsed.output.root, name, item.display_name, signature, section or None, pages), start
        )

    def extract(
        self, path: str, fields: str | dict[str, Any], order: DateOrder | None, start: int, progress: Progress
    ) -> str:
        """Return a line of JSON for each document."""
        place, spec = self.roots.resolve(path), self._spec(fields)
        parsed, lines = self._parsed(place, progress), []
        for name, display_name in parsed.display_names.items():
            progress(f"Reading {display_name}", None)
            record = stored_record(StoredDocument(parsed.output, name), spec, order).model_dump(mode="json")
            # With their boxes, the items would take most of a reply.
            items = [{column: cell["value"] for column, cell in item.items()} for item in record["items"]]
            record |= {"source": display_name, "items": items}
            lines.append(json.dumps(record, ensure_ascii=False, separators=(",", ":")))
        return reply("\n".join(lines), start, parsed.failures)

    def view(self, path: str, page: int, bbox: Box | None) -> tuple[str, bytes]:
        """Return a description and a JPEG. No model runs."""
        _, item = self._one_input(path)
        try:
            if item.problem:
                raise InputError(item.problem)
            opened: Opened = self._pool.submit(file := Open.of(item, self._password)).result()
            if opened.error:
                raise opened.error
            if not 1 <= page <= opened.page_count:
                raise InputError(f"it has {counted(opened.page_count, 'page')}, and no page {page}")
            jpeg, area = self._pool.submit(DrawArea(file, opened.stamp, page, area=bbox)).result()
        except InputError as error:
            raise InputError(f"{item.display_name}: {error}") from error
        box = [round(side, 1) for side in area]
        return f"{item.display_name}, page {page} of {opened.page_count}. The picture shows bbox {box}.", jpeg

    def _spec(self, fields: str | dict[str, Any]) -> Spec:
        if not isinstance(fields, str) or fields in BUILT_IN:
            return load_spec(fields)
        try:
            file = self.roots.resolve(fields)
        except InputError as error:
            raise InputError(f"fields: {error}. Built in: {', '.join(BUILT_IN)}") from error
        return load_spec(file)

    def _found(self, place: Path) -> tuple[Path, Found]:
        root, found = self.roots.inputs(place, self._settings.limits)
        if not found.inputs:
            raise InputError(f"{place}: no document or image is there")
        return root, found

    def _parsed(self, place: Path, progress: Progress) -> Parsed:
        root, found = self._found(place)
        parsed = self._cache.parse(root, found.inputs, progress)
        parsed.failures.extend(
            f"{file.path} was skipped: it is {file.reason}" for file in found.skipped_documents
        )
        return parsed

    def _one_input(self, path: str) -> tuple[Path, Input]:
        root, found = self._found(place := self.roots.resolve(path))
        if place.is_dir():
            raise InputError(
                f"{path} is a folder; name one of its files: {', '.join(i.display_name for i in found.inputs)}"
            )
        return root, found.inputs[0]


@lru_cache(maxsize=4)
def _part(
    root: Path, name: str, display_name: str, signature: int, section: str | None, pages: str | None
) -> str:
    """Return a part as Markdown, cached because a long one takes several calls to read.

    `signature` is only there for the cache's key.
    """
    return DocumentReader(OutputFolder(root), name, display_name).part(section, pages, page_marks=True)
