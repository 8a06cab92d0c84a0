"""The parent's end of a worker process: start it, time it, and replace it when it dies or grows."""

from __future__ import annotations

import logging
import pickle
import threading
import time
from collections.abc import Callable

import psutil

from pagelift.config.values import show_size
from pagelift.records.errors import PageliftError, PageTimeoutError, WorkerDiedError
from pagelift.runtime.launcher import Launcher
from pagelift.runtime.tasks import Count, Setup, Task
from pagelift.system.processes import Child, Clock, CoresQuestion, Notice, how_it_died, stop


class ProcessWorker:
    """A handle on one worker process. Used by one thread at a time, though any thread may close it."""

    def __init__(
        self,
        setup: Setup,
        notify: Callable[[Notice], None] = Notice.log,
        cores: Callable[[], int] = lambda: 1,
        launcher: Launcher | None = None,
    ) -> None:
        """`cores` returns the number of cores that the worker may use at that moment.

        A pool's workers share a `launcher`, and are closed together.
        """
        self._launcher = launcher or Launcher(setup.verbose)
        self._setup, self._notify, self._cores = setup, notify, cores
        self._process: Child | None = None
        self._lock, self._closed = threading.Lock(), False

    def start(self) -> None:
        self.call(Count([]), None)

    def call(self, task: Task, timeout: float | None) -> object:
        """Run a task and return its result. Raises the task's own error, or one for a crash or a timeout."""
        process, first = self._running()
        assert process.stdin and process.stdout
        alarm = _Alarm(timeout, process)
        try:
            process.stdin.write(b"".join(map(pickle.dumps, [self._setup, task] if first else [task])))
            process.stdin.flush()
            alarm.set(not first)
            while isinstance(answer := pickle.load(process.stdout), Clock | Notice | CoresQuestion):
                if isinstance(answer, Notice):
                    self._notify(answer)
                elif isinstance(answer, Clock):
                    alarm.set(answer.running)
                else:
                    process.stdin.write(pickle.dumps(self._cores()))
                    process.stdin.flush()
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            status = self._stop(grace=1)
            if alarm.rang:
                raise PageTimeoutError(
                    f"timed out after {timeout:g} s; allow more with --page-timeout"
                ) from None
            raise WorkerDiedError(f"the worker {how_it_died(status)}") from None
        finally:
            alarm.set(False)
        if alarm.rang or self._has_outgrown_limit(process):
            self._stop()
        if isinstance(answer, PageliftError):
            raise answer
        return answer

    def close(self) -> None:
        self._launcher.close()  # first, since a thread may hold the lock while it waits for a process
        with self._lock:
            self._closed = True
        self._stop()

    def _running(self) -> tuple[Child, bool]:
        if self._process and self._process.poll() is not None:
            self._stop()  # it died between tasks, which costs no page
        with self._lock:
            if self._closed:
                raise WorkerDiedError("the run was stopped")
            if self._process:
                return self._process, False
            self._process = self._launcher.launch()
            return self._process, True

    def _stop(self, grace: float = 0) -> int | None:
        with self._lock:
            process, self._process = self._process, None
        return stop(process, grace) if process else None

    def _has_outgrown_limit(self, process: Child) -> bool:
        try:
            memory = psutil.Process(process.pid).memory_info()
        except psutil.Error:
            return False
        # Mapped libraries, of which CUDA has gigabytes, are not growth.
        own = memory.rss - getattr(memory, "shared", 0)
        if outgrown := own > self._setup.settings.limits.worker_memory:
            self._notify(Notice(logging.DEBUG, f"a worker has grown to {show_size(own)}, and is replaced"))
        return bool(outgrown)


class _Alarm:
    """Kills the process once the clock has run for `seconds` in all."""

    def __init__(self, seconds: float | None, process: Child) -> None:
        self.rang = False
        self._left, self._process = seconds or None, process
        self._timer: threading.Timer | None = None
        self._since = 0.0

    def set(self, running: bool) -> None:
        if self._left is None:
            return
        if self._timer:
            self._timer.cancel()
            self._timer, self._left = None, self._left - (time.monotonic() - self._since)
        if running:
            self._since = time.monotonic()
            self._timer = threading.Timer(min(self._left, threading.TIMEOUT_MAX), self._ring)
            self._timer.daemon = True
            self._timer.start()

    def _ring(self) -> None:
        self.rang = True
        self._process.kill()
