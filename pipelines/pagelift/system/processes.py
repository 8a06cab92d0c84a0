"""What page workers and engine processes have in common: their pipe to the parent, and how they end."""

from __future__ import annotations

import contextlib
import ctypes
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Protocol

_PR_SET_PDEATHSIG = 1
_FIRST_WINDOWS_FAULT = 0xC0000000  # such exit statuses are looked up in hexadecimal

Pause = Callable[[], contextlib.AbstractContextManager[object]]  # such as `Parent.clock_paused`


@dataclass(frozen=True)
class Notice:
    """A child's log record."""

    level: int
    text: str
    progress: tuple[int, int | None] | None = None

    def log(self) -> None:
        logging.getLogger("pagelift").log(self.level, "%s", self.text, extra={"progress": self.progress})


@dataclass(frozen=True)
class Clock:
    """Pauses or resumes the time limit that the parent keeps on a child."""

    running: bool


@dataclass(frozen=True)
class CoresQuestion:
    """Asks the parent how many cores a child may keep busy now."""


class Child(Protocol):
    """A child process, whether `subprocess` started it or it was forked."""

    @property
    def pid(self) -> int: ...

    @property
    def stdin(self) -> IO[bytes] | None: ...

    @property
    def stdout(self) -> IO[bytes] | None: ...

    def poll(self) -> int | None: ...

    def wait(self, timeout: float | None = None) -> int: ...

    def kill(self) -> None: ...


class Parent:
    """A child's end of the pipe. Create it first of all, before any native library can print."""

    def __init__(self) -> None:
        self._incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
        _die_with_parent()
        self._lock = threading.Lock()
        self._pauses = 0

    def reconnect(self, incoming: int, outgoing: int) -> None:
        """In a forked copy, exchange the original's pipes for the copy's own."""
        for own, file in ((incoming, self._incoming), (outgoing, self._outgoing)):
            os.dup2(own, file.fileno(), inheritable=False)
            os.close(own)
        self._incoming.peek()  # the parent writes only once it has adopted this process
        _die_with_parent()

    def receive(self) -> object:
        try:
            return pickle.load(self._incoming)
        except EOFError:
            os._exit(0)

    def send(self, message: object) -> None:
        try:
            with self._lock:
                self._outgoing.write(pickle.dumps(message))
                self._outgoing.flush()
        except BrokenPipeError:
            os._exit(0)

    def ask_for_cores(self) -> int:
        """Return how many cores this child may use now.

        Call it only during a task, on the thread that received the task.
        """
        self.send(CoresQuestion())
        cores = self.receive()
        assert isinstance(cores, int)
        return cores

    @contextlib.contextmanager
    def clock_paused(self) -> Iterator[None]:
        """Wrap work that the time limit must not count, such as a download. It may be nested."""
        self._pauses += 1
        self.send(Clock(running=False))
        try:
            yield
        finally:
            self._pauses -= 1
            self.send(Clock(running=not self._pauses))

    def forward_log(self, verbose: bool) -> None:
        send = self.send

        class Forward(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                send(Notice(record.levelno, self.format(record), getattr(record, "progress", None)))

        log = logging.getLogger("pagelift")
        log.addHandler(Forward())
        log.setLevel(logging.DEBUG if verbose else logging.INFO)
        log.propagate = False
        if not verbose:
            warnings.simplefilter("ignore")


def _die_with_parent() -> None:
    """Have Linux kill this process when its parent ends, even while it is stuck in native code."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def stop(process: Child, grace: float = 0) -> int:
    """Kill a child that has not ended after `grace` seconds, and return its exit status."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(grace)
    if process.poll() is None:
        kill_with_descendants(process.pid)
    for pipe in filter(None, (process.stdout, process.stdin)):
        with contextlib.suppress(OSError):
            pipe.close()
    return process.wait()


def kill_with_descendants(process_id: int) -> None:
    """Kill a process and all of its descendants.

    A worker may be waiting for LibreOffice, which starts processes of its own.
    """
    import psutil

    with contextlib.suppress(psutil.Error):
        first = psutil.Process(process_id)
        for process in (first, *first.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                process.kill()


def how_it_died(status: int | None) -> str:
    """Describe an exit status, in words that follow a process's name in a message."""
    if status and status >= _FIRST_WINDOWS_FAULT:
        return f"crashed (exception 0x{status:X})"
    if status is None or status >= 0:
        return f"crashed with exit status {status}"
    if -status == getattr(signal, "SIGKILL", None):
        return "was killed (SIGKILL), perhaps for lack of memory"
    return f"crashed ({signal.strsignal(-status)})"
