"""A small process that outlives a worker, to end its program and remove its copies of documents after `kill -9`."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

from pagelift.system.processes import kill_with_descendants


@cache
def _pipe() -> IO[bytes]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    if os.name == "posix":
        process.wait()  # for it to fork
    assert process.stdin
    return process.stdin


def _tell(order: str | int | None) -> None:
    with suppress(OSError):
        _pipe().write(json.dumps(order).encode() + b"\n")
        _pipe().flush()


@cache
def private_folder(parent: Path | None = None) -> Path:
    """A folder that is removed when this process ends, however it ends."""
    _pipe()
    folder = tempfile.mkdtemp(prefix="pagelift-", dir=parent)
    _tell(folder)
    return Path(folder)


def watch(process_id: int | None) -> None:
    """Name the process that must not outlive this one, or None once it has ended."""
    _tell(process_id)


def _main() -> None:
    # A worker that hangs is killed with its descendants, so this must not be one.
    if sys.platform != "win32" and os.fork():
        return
    folders, process_id = [], None
    for order in map(json.loads, sys.stdin.buffer):
        if isinstance(order, str):
            folders.append(order)
        else:
            process_id = order
    if process_id:
        kill_with_descendants(process_id)
    for folder in folders * 2:  # the process may have written once more as it ended
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _main()
