"""The downloads that have failed in one run, kept where all of its processes on this machine can read them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

from pagelift.system.files import file_lock, write_json

_MOST_KEPT = 200  # failures, of all runs that use this cache


class FailedDownload(NamedTuple):
    cause: str
    unreachable: bool  # the hub did not answer at all


class RunFailures:
    """The failed downloads of one run, stored in a file.

    Without a `run_id`, nothing is remembered. Another run always tries again.
    """

    def __init__(self, folder: Path, run_id: str | None) -> None:
        self._file, self._run_id = folder / ".failed.json", run_id

    def read(self) -> dict[str, FailedDownload]:
        """This run's failures, by the model's name."""
        own = (entry for entry in self._entries() if entry["run"] == self._run_id)
        return {entry["model"]: FailedDownload(entry["cause"], entry["unreachable"]) for entry in own}

    def add(self, model: str, failure: FailedDownload) -> None:
        if self._run_id is None:
            return
        with file_lock(self._file.with_suffix(".lock")):
            entries = [*self._entries(), {"run": self._run_id, "model": model, **failure._asdict()}]
            write_json(self._file, entries[-_MOST_KEPT:])

    def _entries(self) -> list[dict[str, Any]]:
        try:
            return list(json.loads(self._file.read_bytes()))
        except (OSError, ValueError):
            return []
