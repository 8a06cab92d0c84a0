"""A file's size and its limit, and copies of documents that arrive through a pipe."""

from __future__ import annotations

from pathlib import Path
from typing import BinaryIO

from pagelift.config.settings import Limits
from pagelift.config.values import show_size
from pagelift.records.errors import InputChangedError, InputError, LimitError
from pagelift.system.permissions import UNRESTRICTED, create


def check_size(path: Path, limits: Limits) -> None:
    size, _ = stamp_of(path)
    if size > limits.file_size:
        raise LimitError(
            f"the file is larger than the limit of {show_size(limits.file_size)}; "
            "raise it with --set limits.file_size="
        )


def stamp_of(path: Path) -> tuple[int, int]:
    """A file's size and time, by which a change during the run is noticed."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}") from error
    return status.st_size, status.st_mtime_ns


def check_unchanged(path: Path, stamp: tuple[int, int] | None) -> None:
    if stamp and not (path.is_file() and stamp_of(path) == stamp):
        raise InputChangedError("the file was changed or removed while it was being parsed")


def spool(stream: BinaryIO, path: Path, limit: int, mode: int = UNRESTRICTED) -> None:
    """Copy a stream to a file, stopping just past the limit, where a check of its size will refuse it."""
    with create(path, mode) as file:
        while file.tell() <= limit and (chunk := stream.read(1 << 20)):
            file.write(chunk)
