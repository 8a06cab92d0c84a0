"""Open a worker's inputs, and keep them open from one page to the next."""

from __future__ import annotations

import tempfile
import weakref
from collections import deque
from collections.abc import Hashable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import Any

from pagelift.inputs.base import InputFile
from pagelift.inputs.kinds import OLDER, kind_of, open_input
from pagelift.inputs.size import check_unchanged, stamp_of
from pagelift.inputs.structured.file import StructuredFile
from pagelift.records.errors import InputError
from pagelift.runtime.tasks import Open, PageTask, Setup
from pagelift.system.janitor import private_folder
from pagelift.system.processes import Pause

# An open PDF keeps every object that it has read, so it is opened afresh now and then.
_PAGES_PER_OPENING = 200
_MOST_WAITING = 3  # files that were read to count their pages, and whose pages are still to come


class Documents:
    def __init__(self, setup: Setup, clock_paused: Pause) -> None:
        self._setup, self._clock_paused = setup, clock_paused
        self._current: tuple[object, InputFile] | None = None
        self._waiting: deque[tuple[object, InputFile]] = deque(maxlen=_MOST_WAITING)
        self._pages_read = 0
        self.pictures_read: dict[Hashable, Any] = {}  # of the current document

    def open(self, file: Open) -> InputFile:
        path = Path(file.path)
        with ExitStack() as cleanup:
            if file.attachment:
                from pagelift.inputs.web.attachments import attachment_in

                content = attachment_in(path.read_bytes(), file.attachment)
                folder = tempfile.TemporaryDirectory(dir=private_folder(), ignore_cleanup_errors=True)
                (path := Path(cleanup.enter_context(folder), "attachment")).write_bytes(content)
            with self.libreoffice() if kind_of(path, file.name) is OLDER else nullcontext():
                document = open_input(path, self._setup.settings.limits, file.password, file.name)
            weakref.finalize(document, cleanup.pop_all().close)
        return document

    def libreoffice(self) -> AbstractContextManager[object]:
        """Return a context that pauses the page timeout while LibreOffice, which has its own, runs."""
        if not self._setup.runs_libreoffice:
            raise InputError(
                "this needs LibreOffice, which the server runs only if it is started with --office"
            )
        return self._clock_paused()

    def examine(self, file: Open) -> InputFile:
        """Open and close a file to read its properties. A structured file is cached for its pages."""
        key = file, stamp_of(Path(file.path)), None
        with self.open(file) as document:
            if isinstance(document, StructuredFile):
                self._waiting.append((key, document))
        return document

    def page_count(self, file: Open) -> int:
        """Return a file's page count, or 0 if it can't be opened.

        A file that would have to be read whole counts as one page until it is opened.
        """
        try:
            if file.attachment or kind_of(Path(file.path), file.name).is_structured:
                return 1
            with self.open(file) as document:
                return document.page_count
        except InputError:
            return 0

    def of(self, task: PageTask) -> InputFile:
        path = Path(task.file.path)
        check_unchanged(path, task.stamp)
        key = task.file, stamp_of(path), task.version
        if self._current:
            is_stale = self._pages_read >= _PAGES_PER_OPENING and not isinstance(
                self._current[1], StructuredFile
            )
            if self._current[0] != key or is_stale:
                self._current[1].close()
                self._current, self._pages_read, self.pictures_read = None, 0, {}
        if not self._current and (entry := next((entry for entry in self._waiting if entry[0] == key), None)):
            self._waiting.remove(entry)
            self._current = entry
        self._current = self._current or (key, self.open(task.file))
        self._pages_read += 1
        return self._current[1]
