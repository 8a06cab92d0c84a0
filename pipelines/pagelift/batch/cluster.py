"""Workers on a Ray cluster.

Each actor runs an ordinary worker process, so time limits and crashes are handled as they are
locally. Documents reach the nodes through Ray's object store, and pages come back as answers.
"""

from __future__ import annotations

import contextlib
import logging
import os
import socket
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pagelift.batch.pool import Pool, seats
from pagelift.batch.process import ProcessWorker
from pagelift.batch.tasks import Notice, Open, Parse, Prepare, Setup, Task
from pagelift.config.settings import Settings
from pagelift.core.errors import InputError, PageliftError, UnavailableError, WorkerDiedError, brief
from pagelift.inference.placement import choose_gpus
from pagelift.sources.size import check_size

log = logging.getLogger(__name__)

_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENVINO_TELEMETRY_OPTOUT": "1",
}
_ATTEMPTS = 3  # a page that has taken down this many nodes is the cause
_PATIENCE = 120  # seconds to wait for a place on the cluster, when none is ours


class _Actor:
    """Runs on a node."""

    def __init__(self, settings: Settings, sharers: int, verbose: bool) -> None:
        self._settings, self._sharers, self._verbose = settings, sharers, verbose
        self._notices: list[Notice] = []
        self._worker: ProcessWorker | None = None
        self._folder = tempfile.TemporaryDirectory(prefix="pagelift-")
        self._key: str | None = None

    def ready(self) -> None:
        """Answers once Ray has found the actor a place."""

    def call(
        self, task: Task, timeout: float | None, key: str | None, content: list[Any]
    ) -> tuple[object, list[Notice]]:
        import ray

        try:
            if self._worker is None:
                seat = replace(seats(choose_gpus(self._settings), 1)[0], sharers=self._sharers)
                self._worker = ProcessWorker(Setup(self._settings, seat, self._verbose), self._notices.append)
            copy = Path(self._folder.name, "input")
            if key and key != self._key:
                self._key = None
                copy.write_bytes(ray.get(content[0]))  # in a list, so that Ray sends it only when asked
                self._key = key
            if isinstance(task, Open):
                task = replace(task, path=str(copy))
            elif isinstance(task, Parse):
                task = replace(task, file=replace(task.file, path=str(copy)), stamp=None, version=key)
            answer = self._worker.call(task, timeout)
        except PageliftError as error:
            answer = error
        notices, self._notices[:] = list(self._notices), []
        return answer, notices

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._folder.cleanup()


class _Cluster:
    """Hands each task to an actor that has a place. Serves as every one of the pool's workers."""

    def __init__(
        self, ray: Any, settings: Settings, count: int, options: dict[str, float], verbose: bool
    ) -> None:
        sharers = round(1 / options["num_gpus"]) if options["num_gpus"] else 1
        self._ray, self._settings, self._closed = ray, settings, False
        self._create: Callable[[], Any] = lambda: (
            ray.remote(_Actor).options(**options).remote(settings, sharers, verbose)
        )
        self._lock, self._changed = threading.Lock(), threading.Condition()
        self._contents: OrderedDict[str, Any] = OrderedDict()
        self._actors, self._idle, self._busy = set[Any](), list[Any](), 0
        self._count = count
        for _ in range(count):
            self._add_actor()

    def _add_actor(self) -> None:
        """An actor that finds no place, as after the loss of a node, waits for one and holds up no page."""
        actor = self._create()
        self._actors.add(actor)

        def placed(future: Any) -> None:
            with self._changed:
                if future.exception() is None:
                    self._idle.append(actor)
                    self._changed.notify()

        actor.ready.remote().future().add_done_callback(placed)

    def call(self, task: Task, timeout: float | None) -> object:
        key, content = self._content(task)
        for _ in range(_ATTEMPTS):
            actor, lost = self._take(), False
            try:
                answer, notices = self._ray.get(actor.call.remote(task, timeout, key, [content]))
            except self._ray.exceptions.RayError as error:
                lost, cause = True, brief(error, 100)
                continue
            finally:
                self._give_back(actor, lost)
            for notice in notices:
                notice.log()
            if isinstance(answer, PageliftError):
                raise answer
            return answer
        raise WorkerDiedError(f"lost on {_ATTEMPTS} of the cluster's workers: {cause}")

    def _take(self) -> Any:
        with self._changed:
            while not (self._idle or self._closed):
                if not self._changed.wait(_PATIENCE) and not self._busy and not self._idle:
                    self._closed = True
                    self._changed.notify_all()
            if self._closed:
                raise UnavailableError("the Ray cluster has no place for a worker, or can't import pagelift")
            self._busy += 1
            return self._idle.pop()

    def _give_back(self, actor: Any, lost: bool) -> None:
        with self._changed:
            self._busy -= 1
            if not lost:
                self._idle.append(actor)
                self._changed.notify()
            elif not self._closed:
                log.warning("a worker on the cluster was lost; its page goes to another")
                self._actors.discard(actor)
                self._ray.kill(actor)
                self._add_actor()

    def _content(self, task: Task) -> tuple[str | None, Any]:
        if isinstance(task, Prepare):
            return None, None
        path = Path(task.path if isinstance(task, Open) else task.file.path)
        check_size(path, self._settings.limits)
        try:
            key = f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}"
            with self._lock:
                if key not in self._contents:
                    self._contents[key] = self._ray.put(path.read_bytes())
                self._contents.move_to_end(key)
                if len(self._contents) > 2 * self._count + 2:
                    self._contents.popitem(last=False)
                return key, self._contents[key]
        except OSError as error:
            raise InputError(f"can't be read: {error.strerror}") from error

    def close(self) -> None:
        with self._changed:
            self._closed, actors, idle = True, list(self._actors), list(self._idle)
            self._actors, self._idle = set(), []
            self._changed.notify_all()
        self._ray.wait([actor.close.remote() for actor in idle], num_returns=len(idle), timeout=0.5)
        for actor in actors:
            self._ray.kill(actor)


@contextlib.contextmanager
def cluster_pool(
    address: str, settings: Settings, workers: int | None, timeout: float | None, verbose: bool
) -> Iterator[Pool]:
    ray = _connect(address, verbose)
    try:
        resources = ray.cluster_resources()
        cores, gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0)) * (settings.device != "cpu")
        if not cores or (settings.device.startswith("gpu") and not gpus):
            raise UnavailableError(f"the Ray cluster at {address} has no {'GPU' if cores else 'CPU'}")
        count = workers or (min(cores, 2 * gpus) if gpus else cores)
        options = {"num_cpus": 1, "num_gpus": 1 / -(-count // gpus) if gpus else 0}
        # Ray shows each actor its own GPU, as number 0.
        settings = settings.model_copy(
            update={"device": settings.device.partition(":")[0] if gpus else "cpu"}
        )
        with Pool([_Cluster(ray, settings, count, options, verbose)] * count, count, timeout) as pool:
            yield pool
    finally:
        ray.shutdown()


def _connect(address: str, verbose: bool) -> Any:
    os.environ.update(_ENVIRONMENT)
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if address == "local" or host in ("127.0.0.1", "localhost"):
        # Despite its name, this keeps Ray on loopback. Otherwise it swaps that for the machine's outer address.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray
    except ImportError as error:
        raise UnavailableError("--cluster needs Ray; run: pip install ray") from error
    options: dict[str, Any] = {"include_dashboard": False} if address == "local" else {}
    try:
        if port.isdigit():  # Ray itself would try for many minutes
            socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
        level = logging.INFO if verbose else logging.ERROR
        ray.init(
            address,
            logging_level=level,
            log_to_driver=verbose,
            runtime_env={"env_vars": _ENVIRONMENT},
            **options,
        )
    except Exception as error:
        raise UnavailableError(
            f"the Ray cluster at {address} can't be reached: {brief(error, 150)}"
        ) from error
    return ray
