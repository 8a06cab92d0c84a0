"""A fixed number of workers behind futures."""

from __future__ import annotations

import queue
import uuid
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import cycle, islice
from tempfile import TemporaryDirectory
from typing import Any, Protocol, Self

from pagelift.config.settings import Settings
from pagelift.inference.devices import Gpu, usable_cores, usable_memory
from pagelift.inference.placement import MOST_THREADS, Share, choose_gpus, shares_engines
from pagelift.inference.shared.supervisor import EngineSupervisor
from pagelift.inference.shared.usage import EngineReport, Usage, summarise
from pagelift.runtime import DEFAULT_TIMEOUT
from pagelift.runtime.process import ProcessWorker
from pagelift.runtime.sizing import memory_needs
from pagelift.runtime.tasks import Setup, Task

# Without shared engines each worker has a CUDA context. While one has the GPU, the other renders and writes.
WORKERS_PER_UNSHARED_GPU = 2


class Worker(Protocol):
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
        # Last in, first out: a worker starts only when all that have started are busy.
        self._idle = queue.LifoQueue[Worker]()
        for worker in reversed(workers):
            self._idle.put(worker)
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
        """Inference threads for each worker: one, unless there are cores without a page."""
        return min(MOST_THREADS, max(1, self._cores // min(self.size, pages or self.size)))

    def cores_for_each(self) -> int:
        """For each worker that has a task now. It is more than one when the pages are running out."""
        return max(1, self._cores // max(1, self.size - self._idle.qsize()))

    def submit(self, task: Task) -> Future[Any]:
        return self._threads.submit(self._call, task)

    def on_every_worker(self, task: Task) -> list[Any]:
        """For a pool with nothing else to do."""
        futures = [self._threads.submit(worker.call, task, None) for worker in self.workers]
        errors = [future.exception() for future in futures]
        if error := next(filter(None, errors), None):
            raise error
        return [future.result() for future in futures]

    def _call(self, task: Task) -> object:
        worker = self._idle.get()
        try:
            return worker.call(task, self._timeout)
        finally:
            self._idle.put(worker)


def local_pool(
    settings: Settings,
    workers: int | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    verbose: bool = False,
    runs_libreoffice: bool = True,
) -> Pool:
    """Raises UnavailableError if the settings ask for a backend or device that can't run here."""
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
    processes = [
        ProcessWorker(
            Setup(settings, share, verbose, scratch.name, runs_libreoffice),
            cores=lambda: pool.cores_for_each(),
        )
        for share in shares
    ]
    pool: Pool = Pool(processes, cores, timeout, engines, scratch)
    return pool
