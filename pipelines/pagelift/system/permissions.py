"""File permissions: no output may be more readable than the input that it was made from."""

from __future__ import annotations

import contextlib
import os
import stat
from pathlib import Path
from typing import BinaryIO

UNRESTRICTED = 0o666  # the umask still applies
PRIVATE = 0o600
_READ_BITS = 0o444


def mode_after(source: str | Path | int) -> int:
    """Return the most permissive mode for a file that is made from `source`, a path or a descriptor."""
    try:
        status = os.stat(source)  # noqa: PTH116 (pathlib takes no descriptor)
    except (OSError, ValueError):
        return UNRESTRICTED
    if status.st_mode & stat.S_IROTH:
        return UNRESTRICTED
    # Our files belong to our own group, which may not be the one that can read the input.
    is_open_to_our_group = status.st_mode & stat.S_IRGRP and status.st_gid == os.getegid()
    return PRIVATE | stat.S_IRGRP | stat.S_IWGRP if is_open_to_our_group else PRIVATE


def create(path: Path, mode: int) -> BinaryIO:
    """Open a file for writing. It is never more readable than `mode`, even for a moment."""
    restrict(path, mode)
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode))


def make_folder(path: Path, mode: int) -> None:
    """Make a folder for files with this mode, unless it is there."""
    path.mkdir(_for_folder(mode), parents=True, exist_ok=True)


def restrict(path: Path, mode: int) -> None:
    """Remove the permissions that `mode` does not allow.

    Errors are ignored: some disks have no permissions, and some files are not ours.
    """
    if mode != UNRESTRICTED:
        with contextlib.suppress(OSError):
            path.chmod(path.stat().st_mode & (_for_folder(mode) if path.is_dir() else mode))


def _for_folder(mode: int) -> int:
    """Return the folder mode for a file mode: with execute permission wherever it allows reading."""
    return mode | (mode & _READ_BITS) >> 2
