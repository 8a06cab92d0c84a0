"""A fixed number of workers behind futures."""

from __future__ import annotations

import queue
import threading
import uuid
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from tempfile import TemporaryDirectory
from typing import Any, Protocol, Self

from pagelift.config.settings import Settings
from pagelift.inference.devices import Gpu, usable_cores, usable_memory
from pagelift.inference.placement import MOST_THREADS, Share, choose_gpus, shares_engines
from pagelift.inference.shared.supervisor import EngineSupervisor
from pagelift.inference.shared.usage import EngineReport, Usage, summarise
from pagelift.inputs.find import Input
from pagelift.runtime import DEFAULT_TIMEOUT
from pagelift.runtime.launcher import Launcher
from pagelift.runtime.process import ProcessWorker
from pagelift.runtime.sizing import is_short_run, memory_needs
from pagelift.runtime.tasks import Setup, Task

# Without shared engines each worker has a CUDA context. While one has the GPU, the other renders and writes.
WORKERS_PER_UNSHARED_GPU = 2
# A worker takes memory, and loads its own models. So another starts only for a backlog, or behind a slow task.
_BACKLOG = 3  # tasks for each worker that has started
_PATIENCE = 0.25  # seconds that a task waits


class Worker(Protocol):
    def start(self) -> None:
        """Return once a task would begin without delay."""

    def call(self, task: Task, timeout: float | None) -> object: ...

    def close(self) -> None: ...


class Engines(Protocol):
    """One or more engine processes."""

    def expect_scans(self) -> None: ...

    def usage(self) -> list[dict[str, Usage]]: ...

    def close(self) -> None: ...


class Pool:
    def __init__(
        self,
        workers: Sequence[Worker],
        cores: int,
        timeout: float | None,
        engines: Sequence[Engines] = (),
        scratch: TemporaryDirectory[str] | None = None,
    ) -> None:
        self.size, self.workers, self._engines = len(workers), workers, engines
        self._cores, self._timeout, self._scratch = cores, timeout, scratch
        self._unstarted, self._idle = deque(workers), queue.LifoQueue[Worker]()
        self._lock, self._tasks = threading.Lock(), set[Future[Any]]()  # that are running or waiting
        # On Linux a worker ends with the thread that started it, and these last as long as the pool.
        self._starters = ThreadPoolExecutor(self.size, thread_name_prefix="pagelift-start")
        self._threads = ThreadPoolExecutor(self.size, thread_name_prefix="pagelift")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self.workers:
            worker.close()
        for engine in self._engines:
            engine.close()
        try:
            self._threads.shutdown()  # if a thread is stuck, a second signal ends this wait
            self._starters.shutdown()
        finally:
            if self._scratch:
                self._scratch.cleanup()

    def expect_scans(self) -> None:
        """Let engine processes start alongside the workers, when it is certain that they will be needed."""
        for engine in self._engines[: self.size]:
            engine.expect_scans()

    def engine_report(self) -> dict[str, EngineReport]:
        return summarise(usage for engine in self._engines for usage in engine.usage())

    def threads_for(self, pages: int | None = None) -> int:
        """Return the inference threads for each worker: one, unless there are more cores than pages."""
        return min(MOST_THREADS, max(1, self._cores // min(self.size, pages or self.size)))

    def cores_for_each(self) -> int:
        """Return the cores available to each busy worker. This grows as the pages run out."""
        return max(1, self._cores // max(1, min(self.size, len(self._tasks))))

    def submit(self, task: Task) -> Future[Any]:
        """Queue a task for the first free worker. It never waits for one to start while another is idle."""
        future = self._threads.submit(self._call, task)
        self._tasks.add(future)
        future.add_done_callback(self._tasks.discard)
        self._start_another(_BACKLOG)
        return future

    def on_every_worker(self, task: Task) -> list[Any]:
        """Run a task once on every worker, and return the results. The pool must be otherwise idle."""
        for _ in self.workers:
            self._start_another()
        workers = [self._take() for _ in self.workers]
        futures = [self._threads.submit(self._call, task, worker) for worker in workers]
        errors = [future.exception() for future in futures]
        if error := next(filter(None, errors), None):
            raise error
        return [future.result() for future in futures]

    def _start_another(self, tasks_for_each: int | None = None) -> None:
        """Start a worker; with `tasks_for_each`, only if those that have started have more tasks than that."""
        with self._lock, suppress(IndexError):
            started = self.size - len(self._unstarted)
            if tasks_for_each is None or len(self._tasks) > tasks_for_each * started:
                self._starters.submit(self._start, self._unstarted.popleft())

    def _start(self, worker: Worker) -> None:
        try:
            worker.start()
        finally:
            self._idle.put(worker)  # if it failed, it tries again for its first task, which gets the error

    def _take(self) -> Worker:
        while True:
            with suppress(queue.Empty):
                return self._idle.get(timeout=_PATIENCE)
            self._start_another(1)

    def _call(self, task: Task, taken: Worker | None = None) -> object:
        """Run a task on a free worker, or without a time limit on the worker `taken`."""
        worker = taken or self._take()
        try:
            return worker.call(task, None if taken else self._timeout)
        finally:
            self._idle.put(worker)


def local_pool(
    settings: Settings,
    workers: int | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    verbose: bool = False,
    runs_libreoffice: bool = True,
    inputs: Sequence[Input] = (),
) -> Pool:
    """Create a pool of local worker processes, sized for the cores, memory and GPUs.

    `inputs` are all that it will parse, if they are known.
    Raises UnavailableError if the settings ask for a backend or device that can't run here.
    """
    gpus, cores = choose_gpus(settings), usable_cores()
    devices: list[Gpu | None] = [*gpus] or [None]
    engines, run_id, shared = [], uuid.uuid4().hex, shares_engines(settings, bool(gpus))
    fitting = min(cores, memory_needs(settings, shared).workers_in(usable_memory(), len(devices)))
    if shared:
        engines = [EngineSupervisor(settings, gpu, timeout, verbose, run_id) for gpu in devices]
    elif gpus:
        fitting = min(fitting, WORKERS_PER_UNSHARED_GPU * len(gpus))
    addresses = {engine.gpu: engine.address for engine in engines}
    # Workers take the GPUs in turn.
    taken = list(islice(cycle(devices), workers or max(len(gpus), fitting)))
    shares = [Share(gpu, taken.count(gpu), addresses.get(gpu), run_id) for gpu in taken]
    scratch = TemporaryDirectory(prefix="pagelift-", ignore_cleanup_errors=True)
    launcher = Launcher(verbose, len(shares), first_may_do=is_short_run(inputs))
    processes = [
        ProcessWorker(
            Setup(settings, share, verbose, scratch.name, runs_libreoffice),
            cores=lambda: pool.cores_for_each(),
            launcher=launcher,
        )
        for share in shares
    ]
    pool: Pool = Pool(processes, cores, timeout, engines, scratch)
    return pool
