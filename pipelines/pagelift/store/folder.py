"""An output folder as a whole: its lock, its atomic writes, and the documents in it."""

from __future__ import annotations

import contextlib
import errno
import filecmp
import itertools
import logging
import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

from pagelift.inputs.outputs import STATE_FOLDER, state_name
from pagelift.records.errors import BlockedFileError, ConfigError, OutputError
from pagelift.system.files import file_lock
from pagelift.system.permissions import UNRESTRICTED, create, make_folder

log = logging.getLogger(__name__)

REPORT = "report.json"
SPARE_REPORT = "report.pagelift.json"  # where the user has a report.json of their own
_PIECE = 1 << 16  # bytes
_OPEN_ELSEWHERE = "; if it is open in another program, close it there and run this again"
_OF_THE_WHOLE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG, errno.EIO)


def checksum(path: Path) -> int | None:
    """A file's CRC-32, or None if it can't be read."""
    crc = 0
    try:
        with path.open("rb", buffering=0) as file:
            while piece := file.read(_PIECE):
                crc = zlib.crc32(piece, crc)
        return crc
    except OSError:
        return None


@contextlib.contextmanager
def writing_to(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = OutputError if error.errno in _OF_THE_WHOLE_DISK else BlockedFileError
        advice = _OPEN_ELSEWHERE if os.name == "nt" and isinstance(error, PermissionError) else ""
        raise kind(f"can't write to {path}: {error.strerror or error}{advice}") from error


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root, self._state = root, root / STATE_FOLDER
        self._drafts = self._state / "drafts"
        self._draft_numbers = itertools.count()

    @classmethod
    def existing(cls, root: Path) -> Self:
        if not (root / STATE_FOLDER).is_dir():
            outer = next((parent for parent in root.parents if (parent / STATE_FOLDER).is_dir()), None)
            advice = f"give the whole output folder, {outer}" if outer else f"it has no {STATE_FOLDER} in it"
            raise ConfigError(f"{root} is not a folder that `pagelift parse -o` wrote: {advice}")
        return cls(root)

    def __enter__(self) -> Self:
        self._lock = file_lock(self._state / "lock")
        with writing_to(self.root):
            self._state.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(timeout=0)
            except TimeoutError:
                log.warning("another run is writing to %s; waiting for it to end", self.root)
                self._lock.acquire()
            shutil.rmtree(self._drafts, ignore_errors=True)
            self._drafts.mkdir()
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)
        self._lock.release()

    @cached_property
    def _ignores_case(self) -> bool:
        return (self.root / STATE_FOLDER.upper()).exists()

    def write(
        self,
        path: Path,
        pieces: Iterable[bytes],
        mode: int = UNRESTRICTED,
        before: Callable[[int], None] | None = None,
    ) -> None:
        """Write a file atomically. A file whose content would not change keeps its date.

        `before` is given the new content's checksum, once that is safely on the disk.
        """
        draft = self._drafts / str(next(self._draft_numbers))
        with writing_to(path):
            with create(draft, mode) as file:
                file.writelines(pieces)
            if before:
                before(checksum(draft) or 0)
            filecmp.clear_cache()
            if path.is_file() and filecmp.cmp(draft, path, shallow=False):
                draft.unlink()
                return
            try:
                draft.replace(path)
            except FileNotFoundError:
                make_folder(path.parent, mode)
                draft.replace(path)

    def state_of(self, name: str) -> Path:
        """Return the folder that holds a document's manifests and stored pages."""
        return Path(self.state_path(name))

    def state_path(self, name: str) -> str:
        """Return `state_of` as a string, which is much faster to build than a Path."""
        return f"{self._state}{os.sep}{state_name(name.casefold() if self._ignores_case else name)}"

    def search_index(self, scope: str) -> Path:
        """Return the search index file for the subfolder `scope`, or for the whole folder if it is ""."""
        return self._state / (f"search-{state_name(scope)}.sqlite" if scope else "search.sqlite")

    def search_indexes(self) -> list[Path]:
        return list(self._state.glob("search*.sqlite"))

    def documents(self) -> list[str]:
        """The names of the documents that have stored pages here."""
        names = []
        for folder, inner, _ in os.walk(self.root):
            inner[:] = sorted(name for name in inner if name != STATE_FOLDER)
            name = Path(folder).relative_to(self.root).as_posix()
            if (self.state_of(name) / "0.receipt").is_file():
                names.append(name)
        return names

    def states(self) -> list[Path]:
        """The folders of stored pages, whether or not their documents' own folders are still there."""
        return [folder for folder in self._state.iterdir() if folder.is_dir() and folder != self._drafts]
