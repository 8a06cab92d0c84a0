"""Parse one document at a time into a Document."""

from __future__ import annotations

import io
import logging
import os
import tempfile
import threading
import weakref
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Self

from pagelift.api.document import Document, Origin
from pagelift.config.load import Config, load_settings
from pagelift.config.settings import Settings
from pagelift.config.values import Pages, PageSelection
from pagelift.document.finish import finished_pages
from pagelift.inputs.find import Input, find_inputs, printable
from pagelift.inputs.size import spool
from pagelift.records.errors import ConfigError, InputError, UnavailableError
from pagelift.runtime.pool import Pool, local_pool
from pagelift.runtime.prepare import check_choices
from pagelift.runtime.schedule import Job, RunOptions, Step, run_jobs
from pagelift.runtime.tasks import Done
from pagelift.system.permissions import PRIVATE, UNRESTRICTED, mode_after

log = logging.getLogger(__name__)

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO
_UNNAMED = "document"


class Parser:
    """Parses documents, keeping its workers and models loaded between them. Threads may share one."""

    def __init__(self, config: Config = None, *, workers: int | None = None) -> None:
        """`config` is a preset's name, a YAML file, or a mapping laid out like one."""
        self._settings, self._workers, self._restarting = load_settings(config), workers, threading.Lock()
        self._start()

    def _start(self) -> None:
        with ExitStack() as stack:
            self._pool = stack.enter_context(local_pool(self._settings, self._workers))
            check_choices(self._settings, self._pool)
            self._stop = weakref.finalize(self, _close_in, os.getpid(), stack.pop_all())
        self._process_id = os.getpid()

    def _own_pool(self) -> Pool:
        """Return this process's pool.

        A forked child can't reach its parent's workers, so it starts its own.
        """
        if self._process_id != os.getpid():
            with self._restarting:
                if self._process_id != os.getpid():
                    self._start()
        return self._pool

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the workers. Documents that were converted stay usable."""
        self._stop()

    def convert(
        self,
        source: Source,
        pages: Pages = None,
        password: str | None = None,
        *,
        name: str | None = None,
    ) -> Document:
        """Parse a file, given as a path, as bytes or as a binary stream. `name` becomes the document's `source`.

        Raises InputError if no page can be parsed, and UnavailableError if a model is unavailable.
        Other pages that fail are logged, and listed in the document's `errors`.
        """
        if not self._stop.alive:
            raise ConfigError("this Parser is closed")
        options = RunOptions(PageSelection.of(pages), password)
        with tempfile.TemporaryDirectory(prefix="pagelift-") as scratch:
            found = find_inputs([self._as_input(source, name, Path(scratch, "input"))], self._settings.limits)
            found.name_skipped_documents()
            item, *attached = found.inputs
            content = Path(item.path).read_bytes() if item.piped else Path(item.path)
            document = self._converted(item, name or item.name, content, options)
            for other in attached:
                try:
                    document.attachments.append(
                        self._converted(other, other.name, content, replace(options, pages=None))
                    )
                except InputError as error:
                    log.warning("%s", error)
        return document

    def _converted(self, item: Input, name: str, content: Path | bytes, options: RunOptions) -> Document:
        job = Job(item, name, figures=True)
        with closing(run_jobs([job], self._own_pool(), options)) as steps:
            done, errors = _sorted_out(steps)
        mode = PRIVATE if job.opened and job.opened.needs_password else mode_after(item.path)
        origin = Origin(content, options.password, mode=mode, attachment=item.attachment)
        return document_of(job, done, origin, self._settings, errors)

    def _as_input(self, source: Source, name: str | None, copy: Path) -> str | Input:
        if isinstance(source, str | os.PathLike):
            if Path(source).is_dir():
                raise InputError(f"{source}: it is a folder; convert each file in it, or use pagelift.parse")
            return os.fspath(source)
        if isinstance(source, io.TextIOBase):
            raise ConfigError("a stream must be opened in binary mode, as with open(path, 'rb')")
        stream = io.BytesIO(source) if isinstance(source, bytes | bytearray | memoryview) else source
        own_name = getattr(source, "name", None)
        mode = mode_after(own_name) if isinstance(own_name, str | int) else UNRESTRICTED
        spool(stream, copy, self._settings.limits.file_size, mode)
        name = name or (printable(Path(own_name).name) if isinstance(own_name, str) else _UNNAMED)
        return Input(str(copy), name, piped=True)


def _close_in(process_id: int, workers: ExitStack) -> None:
    """Stop the workers, but only in the process that started them."""
    if os.getpid() == process_id:
        workers.close()


def convert(
    source: Source,
    config: Config = None,
    pages: Pages = None,
    password: str | None = None,
    *,
    name: str | None = None,
) -> Document:
    """Parse one file with a Parser of its own. See `Parser.convert`."""
    with Parser(config) as parser:
        return parser.convert(source, pages, password, name=name)


def document_of(
    job: Job, done: Sequence[Done], origin: Origin, settings: Settings, errors: dict[int, str]
) -> Document:
    assert job.opened
    figures = {path: png for page in done for path, png in page.figures.items()}
    origin = replace(origin, digests={page.page.page: job.opened.digest for page in done})
    pages = finished_pages([page.extracted for page in done])
    return Document(job.name, pages, errors=errors, figure=figures.get, origin=origin, settings=settings)


def _sorted_out(steps: Iterable[Step]) -> tuple[list[Done], dict[int, str]]:
    """Return the parsed pages, and the reason for each failed one.

    Raises an error if the whole input fails, no page is parsed, or a model is unavailable.
    """
    done, failures = [], []
    for step in steps:
        if step.done:
            done.append(step.done)
        elif step.error and (not step.number or isinstance(step.error, UnavailableError)):
            raise type(step.error)(f"{step.place}: {step.error}")
        else:
            failures.append(step)
    if not done:
        raise InputError(f"{failures[0].place}: {failures[0].error}")
    for step in failures:
        log.warning("%s: %s", step.place, step.error)
    return done, {step.number: str(step.error) for step in failures if step.number}
