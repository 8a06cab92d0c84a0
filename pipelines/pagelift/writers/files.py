"""Helpers for formats that a library writes to a file instead of a stream."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

# Office files record when they were made. This stands in, so that the same input gives the same bytes.
FIXED_DATE = datetime(2000, 1, 1)
_PIECE = 1 << 20  # bytes


def through_file(write: Callable[[Path], None]) -> Iterator[bytes]:
    """Call `write` with a temporary path, and yield that file in pieces. It may put other files beside it."""
    with tempfile.TemporaryDirectory(prefix="pagelift-") as folder:
        path = Path(folder, "result")
        write(path)
        with path.open("rb") as file:
            yield from iter(lambda: file.read(_PIECE), b"")
