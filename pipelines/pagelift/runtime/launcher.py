"""Start the processes of a pool's workers, so that on Linux their libraries are imported only once."""

from __future__ import annotations

import os
import subprocess
import threading
from contextlib import suppress
from typing import IO

import psutil

from pagelift.system.forking import Template
from pagelift.system.launch import launch_worker
from pagelift.system.processes import Child, stop


class Launcher:
    """Forks all but the last of `count` workers from one process, which then becomes the last worker itself.

    So no process is left over to take memory. Further workers, which replace those, start afresh.
    """

    def __init__(self, verbose: bool, count: int = 1, first_may_do: bool = False) -> None:
        """With `first_may_do`, the first worker is not forked, since no second one is likely to be needed."""
        self._verbose, self._left, self._first_may_do = verbose, count, first_may_do
        self._spare: tuple[Child, Template | None] | None = None
        self._turn = threading.Lock()  # held while waiting for the template, which `close` must not do
        self._lock = threading.Lock()

    def launch(self) -> Child:
        with self._turn:
            with self._lock:
                if not self._spare:
                    process, channel = launch_worker(self._verbose)
                    self._spare = process, Template(channel) if channel else None
                self._left -= 1
                (spare, template), is_last = self._spare, self._left <= 0 or self._first_may_do
                self._first_may_do = False
            if template and not is_last and (copy := _forked(template)):
                return copy
            with self._lock:
                self._spare = None
            if template:
                template.close()
            return spare

    def close(self) -> None:
        with self._lock:
            spare, self._spare, self._left = self._spare, None, 0
        if spare:
            process, template = spare
            stop(process)
            if template:
                template.close()


def _forked(template: Template) -> Child | None:
    (its_input, to_it), (from_it, its_output) = os.pipe(), os.pipe()
    try:
        process_id = template.fork([its_input, its_output])
    finally:
        os.close(its_input)
        os.close(its_output)
    if process_id:
        return _ForkedProcess(process_id, os.fdopen(to_it, "wb"), os.fdopen(from_it, "rb"))
    os.close(to_it)
    os.close(from_it)
    return None


class _ForkedProcess:
    def __init__(self, pid: int, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self.pid, self.stdin, self.stdout, self._process = pid, stdin, stdout, psutil.Process(pid)

    def wait(self, timeout: float | None = None) -> int:
        try:
            return int(self._process.wait(timeout) or 0)
        except psutil.TimeoutExpired as error:
            raise subprocess.TimeoutExpired(str(self.pid), error.seconds) from None

    def poll(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)
        return None

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
