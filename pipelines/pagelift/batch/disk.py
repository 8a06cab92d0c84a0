"""An output folder as a whole: its lock, its atomic writes, and who owns which name in it."""

from __future__ import annotations

import contextlib
import filecmp
import hashlib
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Self

from filelock import FileLock, Timeout

from pagelift.batch.names import REPORT
from pagelift.core.errors import OutputError
from pagelift.sources.find import STATE_FOLDER, Input, identity

log = logging.getLogger(__name__)


@contextlib.contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"can't write to {path}: {error.strerror or error}") from error


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root, self._state = root, root / STATE_FOLDER
        self._drafts = self._state / "drafts"
        self._lock = FileLock(self._state / "lock")
        self._claimed: set[str] = set()
        self._ignores_case = False

    def __enter__(self) -> Self:
        with writing_to(self.root):
            self._state.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(timeout=0)
            except Timeout:
                log.warning("another run is writing to %s; waiting for it to end", self.root)
                self._lock.acquire()
            shutil.rmtree(self._drafts, ignore_errors=True)
            self._drafts.mkdir()
            self._ignores_case = (self._state / "DRAFTS").exists()
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)
        self._lock.release()

    def write(self, path: Path, pieces: Iterable[bytes]) -> None:
        """Whole or not at all. A file that would not change keeps its date."""
        draft = self._drafts / "draft"  # one run holds the lock, and writes one file at a time
        with writing_to(path):
            with draft.open("wb") as file:
                file.writelines(pieces)
            filecmp.clear_cache()
            if not (path.is_file() and filecmp.cmp(draft, path, shallow=False)):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(path)

    def state_of(self, name: str) -> Path:
        """Where the receipts of the document with this name are kept."""
        return self._state / _short_hash(name.casefold() if self._ignores_case else name, 24)

    def owner_of(self, item: Input) -> bytes:
        return b"-" if item.piped else os.fsencode(identity(item.path))

    def claim(self, item: Input) -> str:
        """The input's own name, unless another input or a file has that; then one with a hash of its path."""
        owner, plain = self.owner_of(item), PurePosixPath(item.name)
        marked = f"{plain.stem[:60]}-{_short_hash(os.fsdecode(owner), 8)}{plain.suffix[:10]}"
        names = [item.name, str(plain.parent / marked), marked]
        # A name that an earlier run gave this input stays its own.
        names.sort(key=lambda name: self._recorded_owner(name) != owner)
        name = next((name for name in names if self._is_free(name, item)), marked)
        self._claimed.add(self.state_of(name).name)
        return name

    def _recorded_owner(self, name: str) -> bytes | None:
        try:
            return (self.state_of(name) / "owner").read_bytes()
        except OSError:
            return None

    def _is_free(self, name: str, item: Input) -> bool:
        parts = PurePosixPath(name).parts
        if (
            not parts
            or parts[0].lower() in (REPORT, STATE_FOLDER)
            or self.state_of(name).name in self._claimed
        ):
            return False
        places = (self.root.joinpath(*parts[: depth + 1]) for depth in range(len(parts)))
        if any(len(part.encode()) > 255 for part in parts) or any(os.path.isfile(place) for place in places):  # noqa: PTH113
            return False
        owner = self._recorded_owner(name)
        if owner in (None, self.owner_of(item)):
            return True
        try:  # the owner has moved away, or this is a copy of it
            return not os.path.isfile(owner) or filecmp.cmp(os.fsdecode(owner), item.path, shallow=False)  # noqa: PTH113
        except OSError:
            return False


def _short_hash(text: str, length: int) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:length]
