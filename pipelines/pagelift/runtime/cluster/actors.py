"""What runs on a Ray cluster's nodes."""

from __future__ import annotations

import os
import tempfile
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pagelift.config.settings import Settings
from pagelift.inference.devices import Gpu
from pagelift.inference.placement import Share, choose_gpus
from pagelift.inference.shared.supervisor import EngineSupervisor
from pagelift.inference.shared.usage import Usage
from pagelift.records.errors import PageliftError
from pagelift.runtime.process import ProcessWorker
from pagelift.runtime.tasks import Open, PageTask, Setup, Task
from pagelift.system.processes import Notice


class Site(NamedTuple):
    """Where Ray has put a worker. Workers at one site share an engine process."""

    node: str
    gpu: str  # as CUDA_VISIBLE_DEVICES names it; empty on the CPU


class WorkerActor:
    """Holds one ordinary worker process, and a copy of the document that it is reading."""

    def __init__(self, settings: Settings, gpu_users: int, verbose: bool, run_id: str) -> None:
        self._run_id = run_id
        self._settings, self._gpu_users, self._verbose = settings, gpu_users, verbose
        self._notices: deque[Notice] = deque()
        self._worker: ProcessWorker | None = None
        self._engine_address: str | None = None
        self._folder = tempfile.TemporaryDirectory(prefix="pagelift-")
        self._key: str | None = None

    def site(self) -> Site:
        """Return the actor's node and GPU. The call completes once Ray has scheduled the actor."""
        import ray

        gpu = os.environ.get("CUDA_VISIBLE_DEVICES", "0") if self._gpu_users else ""
        return Site(ray.get_runtime_context().get_node_id(), gpu)

    def call(
        self,
        task: Task,
        timeout: float | None,
        engine_address: str | None,
        key: str | None,
        content: list[Any],
    ) -> tuple[object, list[Notice]]:
        import ray

        try:
            copy = Path(self._folder.name, "input")
            if key and key != self._key:
                self._key = None
                copy.write_bytes(ray.get(content[0]))  # in a list, so that Ray sends it only when asked
                self._key = key
            if isinstance(task, Open):
                task = replace(task, path=str(copy))
            elif isinstance(task, PageTask):
                task = replace(task, file=replace(task.file, path=str(copy)), stamp=None, version=key)
            answer = self._worker_for(engine_address).call(task, timeout)
        except PageliftError as error:
            answer = error
        return answer, _drained(self._notices)

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._folder.cleanup()

    def _worker_for(self, engine_address: str | None) -> ProcessWorker:
        if self._worker and engine_address != self._engine_address:  # the engine's actor was replaced
            self._worker.close()
            self._worker = None
        if self._worker is None:
            share = Share(_own_gpu(self._settings), max(1, self._gpu_users), engine_address, self._run_id)
            self._worker = ProcessWorker(
                Setup(self._settings, share, self._verbose, self._folder.name), self._notices.append
            )
            self._engine_address = engine_address
        return self._worker


class EngineActor:
    """Supervises the engine process of one site."""

    def __init__(
        self, site: Site, settings: Settings, timeout: float | None, verbose: bool, run_id: str
    ) -> None:
        os.environ["CUDA_VISIBLE_DEVICES"] = site.gpu
        self._notices: deque[Notice] = deque()
        self._supervisor: EngineSupervisor | PageliftError
        try:
            self._supervisor = EngineSupervisor(
                settings, _own_gpu(settings), timeout, verbose, run_id, self._notices.append
            )
        except PageliftError as error:  # Ray would report it as the loss of an actor
            self._supervisor = error

    def status(self) -> tuple[str, list[dict[str, Usage]], list[Notice]] | PageliftError:
        """The engine's address, what it has run, and what it has logged since the last call."""
        if isinstance(self._supervisor, PageliftError):
            return self._supervisor
        return self._supervisor.address, self._supervisor.usage(), _drained(self._notices)

    def close(self) -> None:
        if isinstance(self._supervisor, EngineSupervisor):
            self._supervisor.close()


def _own_gpu(settings: Settings) -> Gpu | None:
    return next(iter(choose_gpus(settings)), None)


def _drained(notices: deque[Notice]) -> list[Notice]:
    return [notices.popleft() for _ in range(len(notices))]
