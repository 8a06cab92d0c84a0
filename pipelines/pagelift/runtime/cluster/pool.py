"""Workers on a Ray cluster.

Each actor runs an ordinary worker process, so time limits and crashes are handled as they are
locally. With shared engines, another actor supervises the engine process of each GPU. Documents reach
the nodes through Ray's object store, and pages come back as answers.
"""

from __future__ import annotations

import contextlib
import logging
import math
import os
import socket
import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pagelift.config.settings import Settings
from pagelift.inference.placement import shares_engines
from pagelift.inference.shared.usage import Usage
from pagelift.inputs.size import check_size, check_unchanged, stamp_of
from pagelift.records.errors import InputError, PageliftError, UnavailableError, WorkerDiedError, brief
from pagelift.runtime.cluster.actors import EngineActor, Site, WorkerActor
from pagelift.runtime.cluster.agreement import ModelAgreement
from pagelift.runtime.pool import WORKERS_PER_UNSHARED_GPU, Pool
from pagelift.runtime.sizing import MemoryNeeds, memory_needs
from pagelift.runtime.tasks import Done, Open, PageTask, Task
from pagelift.system.extras import install_command
from pagelift.system.launch import NO_TELEMETRY

log = logging.getLogger(__name__)

_ENVIRONMENT = {**NO_TELEMETRY, "RAY_USAGE_STATS_ENABLED": "0"}
_ATTEMPTS = 3  # a page that has taken down this many nodes is the cause
_LAST_ANSWER_SECONDS = 2
_PATIENCE = 120  # seconds to wait for a place on the cluster, when none is ours


class _Engines:
    """An engine actor for each GPU that has workers, started beside the first of them."""

    def __init__(
        self, ray: Any, settings: Settings, timeout: float | None, verbose: bool, run_id: str
    ) -> None:
        self._ray, self._arguments = ray, (settings, timeout, verbose, run_id)
        self._actors: dict[Site, Any] = {}
        self._usage: dict[str, list[dict[str, Usage]]] = {}  # by address, so that a lost node's is kept
        self._lock = threading.Lock()

    def address_at(self, site: Site) -> str:
        """Return the address of a site's engine, starting its actor if needed.

        Raises Ray's error if the actor is lost; the next call then starts another.
        """
        with self._lock:
            if site not in self._actors:
                on_its_node = self._ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(
                    site.node, False
                )
                # The workers hold the claim on the GPU.
                actor_class = self._ray.remote(EngineActor).options(
                    num_cpus=0, scheduling_strategy=on_its_node
                )
                self._actors[site] = actor_class.remote(site, *self._arguments)
            actor = self._actors[site]
        try:
            return self._ask(actor)
        except self._ray.exceptions.RayError:
            with self._lock:
                if self._actors.get(site) is actor:
                    del self._actors[site]
            raise

    def expect_scans(self) -> None:
        """Do nothing: the nodes that will get the pages are not known, so engines start on first use."""

    def usage(self) -> list[dict[str, Usage]]:
        for actor in list(self._actors.values()):
            with contextlib.suppress(self._ray.exceptions.RayError, PageliftError):
                self._ask(actor, _LAST_ANSWER_SECONDS)
        return [usage for engine in self._usage.values() for usage in engine]

    def close(self) -> None:
        closing = [actor.close.remote() for actor in list(self._actors.values())]
        self._ray.wait(closing, num_returns=len(closing), timeout=_LAST_ANSWER_SECONDS)

    def _ask(self, actor: Any, timeout: float | None = None) -> str:
        status = self._ray.get(actor.status.remote(), timeout=timeout)
        if isinstance(status, PageliftError):
            raise status
        address, usage, notices = status
        self._usage[address] = usage
        for notice in notices:
            notice.log()
        return str(address)


class _Cluster:
    """Sends each task to a scheduled, idle actor. One instance serves as all of the pool's workers."""

    def __init__(
        self,
        ray: Any,
        settings: Settings,
        count: int,
        gpu_users: int,
        engines: _Engines | None,
        verbose: bool,
        run_id: str,
    ) -> None:
        """`gpu_users` is the number of workers for each GPU, or 0 on the CPU."""
        self._ray, self._settings, self._engines, self._closed = ray, settings, engines, False
        needs = {"num_cpus": 1, "num_gpus": 1 / gpu_users if gpu_users else 0}
        self._create: Callable[[], Any] = lambda: (
            ray.remote(WorkerActor).options(**needs).remote(settings, gpu_users, verbose, run_id)
        )
        self._agreement = ModelAgreement(settings)
        self._lock, self._changed = threading.Lock(), threading.Condition()
        self._contents: OrderedDict[str, Any] = OrderedDict()
        self._actors, self._idle, self._busy = set[Any](), list[tuple[Any, Site]](), 0
        self._count = count
        self._stamps: dict[str, tuple[int, int]] = {}
        for _ in range(count):
            self._add_actor()

    def _add_actor(self) -> None:
        """Create an actor, which becomes available once Ray schedules it.

        One that can't be scheduled, as after the loss of a node, delays no page.
        """
        actor = self._create()
        self._actors.add(actor)

        def placed(future: Any) -> None:
            with self._changed:
                if future.exception() is None:
                    self._idle.append((actor, future.result()))
                    self._changed.notify()

        actor.site.remote().future().add_done_callback(placed)

    def start(self) -> None:
        """Do nothing: the constructor has already started the actors."""

    def call(self, task: Task, timeout: float | None) -> object:
        key, content = self._content(task)
        for _ in range(_ATTEMPTS):
            (actor, site), lost = self._take(), False
            try:
                address = self._engines.address_at(site) if self._engines else None
                answer, notices = self._ray.get(actor.call.remote(task, timeout, address, key, [content]))
            except self._ray.exceptions.RayError as error:
                lost, cause = True, brief(error, 100)
                continue
            finally:
                self._give_back(actor, site, lost)
            for notice in notices:
                notice.log()
            if isinstance(answer, PageliftError):
                raise answer
            if isinstance(answer, Done):
                self._agreement.check(answer)
            return answer
        raise WorkerDiedError(f"lost on {_ATTEMPTS} of the cluster's workers: {cause}")

    def _take(self) -> tuple[Any, Site]:
        with self._changed:
            while not (self._idle or self._closed):
                if not self._changed.wait(_PATIENCE) and not self._busy and not self._idle:
                    self._closed = True
                    self._changed.notify_all()
            if self._closed:
                raise UnavailableError("the Ray cluster has no place for a worker, or can't import pagelift")
            self._busy += 1
            return self._idle.pop()

    def _give_back(self, actor: Any, site: Site, lost: bool) -> None:
        with self._changed:
            self._busy -= 1
            if not lost:
                self._idle.append((actor, site))
                self._changed.notify()
            elif not self._closed:
                log.warning("a worker on the cluster was lost; its page goes to another")
                self._actors.discard(actor)
                self._ray.kill(actor)
                self._add_actor()

    def _content(self, task: Task) -> tuple[str | None, Any]:
        if not isinstance(task, Open | PageTask):
            return None, None
        path = Path(task.path if isinstance(task, Open) else task.file.path)
        if isinstance(task, PageTask):
            check_unchanged(path, self._stamps.get(str(path)))
        else:  # the node would give its own copy's stamp
            self._stamps[str(path)] = stamp_of(path)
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
        self._ray.wait([actor.close.remote() for actor, _ in idle], num_returns=len(idle), timeout=0.5)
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
        shared = shares_engines(settings, bool(gpus))
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        needs = memory_needs(settings, shared)
        cores = _workers_on([node for node in nodes if node.get("GPU") or not gpus], needs) or cores
        if gpus and not shared:
            cores = min(cores, WORKERS_PER_UNSHARED_GPU * gpus)
        count = workers or cores
        # Ray shows each actor its own GPU, as number 0.
        settings = settings.model_copy(
            update={"device": settings.device.partition(":")[0] if gpus else "cpu"}
        )
        run_id, gpu_users = uuid.uuid4().hex, math.ceil(count / gpus) if gpus else 0
        engines = _Engines(ray, settings, timeout, verbose, run_id) if shared else None
        cluster = _Cluster(ray, settings, count, gpu_users, engines, verbose, run_id)
        with Pool([cluster] * count, count, timeout, [engines] if engines else []) as pool:
            yield pool
    finally:
        ray.shutdown()


def _workers_on(nodes: list[dict[str, float]], needs: MemoryNeeds) -> int:
    """Return how many workers fit on the nodes: one for each CPU, or fewer where memory is short."""
    return sum(
        min(
            int(node.get("CPU", 0)),
            needs.workers_in(int(node.get("memory", 0)), max(1, int(node.get("GPU", 0)))),
        )
        for node in nodes
    )


def _connect(address: str, verbose: bool) -> Any:
    os.environ.update(_ENVIRONMENT)
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if address == "local" or host in ("127.0.0.1", "localhost"):
        # Despite its name, this keeps Ray on loopback. Otherwise it swaps that for the machine's outer address.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray
    except ImportError as error:
        raise UnavailableError(f"--cluster needs Ray; run: {install_command('ray')}") from error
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
