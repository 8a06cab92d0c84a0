"""Start an engine process when it is needed, watch it, and start another when it dies or hangs."""

from __future__ import annotations

import contextlib
import copy
import logging
import pickle
import select
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from pagelift.config.settings import Settings
from pagelift.config.stages import StageName
from pagelift.inference.devices import Gpu, usable_cores
from pagelift.inference.placement import MOST_THREADS, place
from pagelift.inference.shared.messages import HEARTBEAT, EngineSetup, Failed, Ran, Ready
from pagelift.inference.shared.usage import Usage
from pagelift.records.errors import UnavailableError
from pagelift.system.launch import launch
from pagelift.system.processes import Clock, Notice, how_it_died, stop

# Seconds of silence after which the process counts as hung: in a batch, and while it starts,
# downloads a model or builds a TensorRT engine.
_LONGEST_BATCH = 60.0  # seconds
_LONGEST_LOAD = 3600.0  # seconds
_BACKLOG = 1024
_OCR: tuple[StageName, ...] = ("det", "rec")


class EngineSupervisor:
    """Starts, watches and restarts one engine process.

    It holds the listening socket, so a worker's connection waits there while a process is started.
    """

    def __init__(
        self,
        settings: Settings,
        gpu: Gpu | None,
        page_timeout: float | None,
        verbose: bool,
        run_id: str,
        notify: Callable[[Notice], None] = Notice.log,
    ) -> None:
        self.gpu, self._run_id = gpu, run_id
        self._settings, self._verbose, self._notify = settings, verbose, notify
        self._batch_limit = min(_LONGEST_BATCH, page_timeout or _LONGEST_BATCH)
        # Only this user may enter the folder, so nobody else can reach the socket.
        # It is no TemporaryDirectory, which a forked child would remove as it exits.
        self._folder = tempfile.mkdtemp(prefix="pagelift-")
        self.address = str(Path(self._folder, "engine"))
        self._listener = socket.socket(socket.AF_UNIX)
        try:
            self._listener.bind(self.address)
        except OSError as error:
            shutil.rmtree(self._folder)
            raise UnavailableError(
                f"can't open the engine's socket at {self.address} ({error}); set TMPDIR to a short, local path"
            ) from error
        self._listener.listen(_BACKLOG)
        self._wake_signal, self._waker = socket.socketpair()  # wakes the thread without a request
        self._lock, self._closed = threading.Lock(), False
        self._process: subprocess.Popen[bytes] | None = None
        self._preload: tuple[StageName, ...] = ()
        self._usage: dict[str, Usage] = {}
        # On Linux a child dies with the thread that started it, so this one lives until the end.
        self._thread = threading.Thread(target=self._supervise, name="pagelift-engine", daemon=True)
        self._thread.start()

    def expect_scans(self) -> None:
        """Start the process and load the OCR models now, rather than at the first request."""
        if self._settings.reads_pixels and not self._preload and not self._process:
            self._preload = tuple(stage for stage in _OCR if place(self._settings, stage, self.gpu).planned)
            if self._preload:
                self._waker.send(b"!")

    def usage(self) -> list[dict[str, Usage]]:
        with self._lock:
            return [copy.deepcopy(self._usage)]

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process:
                self._process.kill()
        self._waker.close()
        self._thread.join()
        self._wake_signal.close()
        self._listener.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _supervise(self) -> None:
        while True:
            if self._wake_signal in select.select([self._listener, self._wake_signal], [], [])[0]:
                self._wake_signal.recv(1)
            try:
                with self._lock:
                    if self._closed:
                        return
                    self._process = launch(
                        "pagelift.inference.shared", self._verbose, [self._listener.fileno()]
                    )
                cause, had_started = self._follow(self._process)
            except OSError as error:
                cause, had_started = f"could not be started ({error.strerror})", False
            if self._closed:
                return
            device = f"gpu:{self.gpu.index}" if self.gpu else "the CPU"
            self._notify(Notice(logging.WARNING, f"the engine process on {device} is restarted: it {cause}"))
            if not had_started:
                self._turn_away_waiting(cause)

    def _turn_away_waiting(self, cause: str) -> None:
        """Fail all waiting connections. Otherwise they would restart for ever a process that can't start."""
        waiting = []
        while select.select([self._listener], [], [], 0)[0]:
            waiting.append(self._listener.accept()[0])
        for connection in waiting:
            with contextlib.suppress(OSError), connection:
                connection.sendall(pickle.dumps(Failed(cause)))

    def _follow(self, process: subprocess.Popen[bytes]) -> tuple[str, bool]:
        """Handle the process's messages until it ends. Return the cause, and whether it ever took requests."""
        assert process.stdin and process.stdout
        preload, self._preload = self._preload, ()
        threads = min(usable_cores(), MOST_THREADS)
        setup = EngineSetup(
            self._settings, self.gpu, self._listener.fileno(), threads, self._verbose, preload, self._run_id
        )
        start, watchdog = time.perf_counter(), _Watchdog(process)
        cause, had_started, loading = None, False, False
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            process.stdin.write(pickle.dumps(setup))
            process.stdin.flush()
            while True:
                message, had_started = pickle.load(process.stdout), True
                if isinstance(message, Clock):
                    loading = not message.running
                elif isinstance(message, Notice):
                    self._notify(message)
                elif isinstance(message, Failed):
                    cause = message.cause
                elif isinstance(message, Ready | Ran):
                    self._count(message, time.perf_counter() - start)
                watchdog.allow(_LONGEST_LOAD if loading else self._batch_limit)
        watchdog.cancel()
        status = stop(process, grace=1)
        if watchdog.fired:
            cause = f"hung for {watchdog.limit:g} s"
        return cause or how_it_died(status), had_started

    def _count(self, message: Ready | Ran, age: float) -> None:
        with self._lock:
            usage = self._usage.setdefault(message.stage, Usage(ready_seconds=age))
            if isinstance(message, Ready):
                usage.shapes.update(message.shapes)
            else:
                usage.add(message)


class _Watchdog:
    """Kills a process that stays silent. It counts its own ticks, so a suspended run is not taken for a hang."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.fired, self.limit = False, _LONGEST_LOAD
        self._process, self._silence, self._cancelled = process, 0.0, threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def allow(self, seconds: float) -> None:
        """Reset the timer, and allow this many seconds of silence from now."""
        self._silence, self.limit = 0.0, seconds

    def cancel(self) -> None:
        self._cancelled.set()

    def _watch(self) -> None:
        while not self._cancelled.wait(HEARTBEAT):
            self._silence += HEARTBEAT
            if self._silence > self.limit + 2 * HEARTBEAT:  # its heartbeat and our tick are not in step
                self.fired = True
                self._process.kill()
                return
