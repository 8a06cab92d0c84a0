"""Small file utilities."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

_LARGEST_IN_MEMORY = 256 << 20  # bytes


def file_lock(path: Path | str) -> BaseFileLock:
    """Return a lock that holds between processes."""
    from filelock import FileLock  # most processes never need one

    return FileLock(path)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_json(path: Path, value: object) -> None:
    """Write a JSON file atomically, so that another process may read it at any time."""
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(value))
    draft.replace(path)


def must_not_stay_open(path: Path) -> bool:
    """Return whether to read a file into memory instead of keeping it open.

    On Windows nobody can move or delete a file that a worker has open. Huge files stay open anyway.
    """
    return os.name == "nt" and path.stat().st_size < _LARGEST_IN_MEMORY
