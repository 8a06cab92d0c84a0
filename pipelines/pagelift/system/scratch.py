"""The private folder that the workers of one run share, and that goes when the run ends."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

_folder: Path | None = None


def share_scratch(folder: str | None) -> None:
    global _folder
    _folder = Path(folder) if folder else None
    tempfile.tempdir = folder  # so that a worker that is killed leaves nothing behind


def shared_scratch() -> Path | None:
    return _folder


def ensure_temporary_folder(cache: Path) -> None:
    """Use the cache for temporary files if the system has no writable temporary folder.

    Raises OSError if the cache can't be written either.
    """
    try:
        tempfile.gettempdir()
    except FileNotFoundError:
        (folder := cache / "temporary").mkdir(parents=True, exist_ok=True)
        tempfile.tempdir = os.environ["TMPDIR"] = str(folder)
