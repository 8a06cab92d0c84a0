"""The limit on a file's size, and copies of documents that arrive through a pipe."""

from __future__ import annotations

from pathlib import Path
from typing import BinaryIO

from pagelift.config.settings import Limits
from pagelift.config.values import show_size
from pagelift.core.errors import InputError, LimitError


def check_size(path: Path, limits: Limits) -> None:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}") from error
    if size > limits.file_size:
        raise LimitError(
            f"the file is larger than the limit of {show_size(limits.file_size)}; "
            "raise it with --set limits.file_size="
        )


def spool(stream: BinaryIO, path: Path, limit: int) -> None:
    """Copy a stream to a file, stopping just past the limit, where a check of its size will refuse it."""
    with path.open("wb") as file:
        while file.tell() <= limit and (chunk := stream.read(1 << 20)):
            file.write(chunk)
