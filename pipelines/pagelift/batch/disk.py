"""An output folder as a whole: its lock, its atomic writes, and who owns which name in it."""

from __future__ import annotations

import contextlib
import filecmp
import hashlib
import itertools
import json
import logging
import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Self

from filelock import FileLock, Timeout

from pagelift.core.errors import OutputError
from pagelift.core.files import sha256_of
from pagelift.sources.find import STATE_FOLDER, Input, identity

log = logging.getLogger(__name__)

REPORT = "report.json"
_LONGEST_NAME = 255  # bytes
_PIECE = 1 << 16  # bytes
_PIPED = b"-"  # the owner of what came through a pipe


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
        raise OutputError(f"can't write to {path}: {error.strerror or error}") from error


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root, self._state = root, root / STATE_FOLDER
        self._drafts = self._state / "drafts"
        self._lock = FileLock(self._state / "lock")
        self._claimed: set[str] = set()
        self._draft_numbers = itertools.count()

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
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)
        self._lock.release()

    @cached_property
    def _ignores_case(self) -> bool:
        return (self.root / STATE_FOLDER.upper()).exists()

    def write(self, path: Path, pieces: Iterable[bytes], before: Callable[[int], None] | None = None) -> None:
        """Whole or not at all. A file that would not change keeps its date.

        `before` is given the new content's checksum, once that is safely on the disk.
        """
        draft = self._drafts / str(next(self._draft_numbers))
        with writing_to(path):
            with draft.open("wb") as file:
                file.writelines(pieces)
            if before:
                before(checksum(draft) or 0)
            filecmp.clear_cache()
            if not path.is_file():
                path.parent.mkdir(parents=True, exist_ok=True)
            elif filecmp.cmp(draft, path, shallow=False):
                draft.unlink()
                return
            draft.replace(path)

    def state_of(self, name: str) -> Path:
        """Where the receipts of the document with this name are kept."""
        return self._state / _short_hash(name.casefold() if self._ignores_case else name, 24)

    def owner_of(self, item: Input) -> bytes:
        return _PIPED if item.piped else os.fsencode(identity(item.path))

    def record_owner(self, name: str, item: Input) -> None:
        if (owner := self.owner_of(item)) != self._recorded_owner(name):
            self.write(self.state_of(name) / "owner", [owner])

    def input_of(self, name: str) -> str | None:
        """The path of the input that a document was parsed from, unless it was piped."""
        owner = self._recorded_owner(name)
        return os.fsdecode(owner) if owner and owner != _PIPED else None

    def documents(self) -> list[str]:
        """The names of the documents that have stored pages here."""
        names = []
        for folder, inner, _ in os.walk(self.root):
            inner[:] = sorted(name for name in inner if name != STATE_FOLDER)
            name = Path(folder).relative_to(self.root).as_posix()
            if (self.state_of(name) / "0.receipt").is_file():
                names.append(name)
        return names

    def claim(self, item: Input) -> str:
        """The input's own name, unless another input or a file has that; then one with a hash of its path."""
        owner, plain = self.owner_of(item), PurePosixPath(item.name)
        if self._recorded_owner(item.name) == owner and self._is_available(item.name):
            self._claimed.add(self.state_of(item.name).name)
            return item.name
        marked = f"{plain.stem[:60]}-{_short_hash(os.fsdecode(owner), 8)}{plain.suffix[:10]}"
        names = [item.name, str(plain.parent / marked), marked]
        # A name that an earlier run gave this input stays its own.
        names.sort(key=lambda name: self._recorded_owner(name) != owner)
        name = next((name for name in names if self._is_free(name, item)), marked)
        if name != item.name and self._recorded_owner(name) is None and self._recorded_owner(item.name):
            log.warning(
                "%s holds the output of another file, so %s goes to %s",
                self.root / item.name,
                item.label,
                name,
            )
        self._claimed.add(self.state_of(name).name)
        return name

    def _recorded_owner(self, name: str) -> bytes | None:
        try:
            return (self.state_of(name) / "owner").read_bytes()
        except OSError:
            return None

    def _is_available(self, name: str) -> bool:
        """Whether a folder can have this name, and no other input of this run has it."""
        parts = PurePosixPath(name).parts
        if (
            not parts
            or parts[0].lower() in (REPORT, STATE_FOLDER)
            or self.state_of(name).name in self._claimed
        ):
            return False
        places = (self.root.joinpath(*parts[: depth + 1]) for depth in range(len(parts)))
        return all(len(part.encode()) <= _LONGEST_NAME for part in parts) and not any(
            map(os.path.isfile, places)
        )

    def _is_free(self, name: str, item: Input) -> bool:
        if not self._is_available(name):
            return False
        owner = self._recorded_owner(name)
        if owner in (None, self.owner_of(item)):
            return True
        try:  # it is the same file, moved or copied
            recorded = json.loads((self.state_of(name) / "0.receipt").read_bytes())["content"]
            return bool(sha256_of(Path(item.path)) == recorded)
        except (OSError, ValueError, KeyError):
            return False


def _short_hash(text: str, length: int) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:length]
