"""Decide where each stage's model runs, and refuse what can't run before any worker starts."""

from __future__ import annotations

import logging
import socket
from collections.abc import Iterable
from dataclasses import dataclass

from pagelift.config.backends import BACKENDS, BackendName, Precision, WeightsFormat
from pagelift.config.settings import BackendChoice, Settings
from pagelift.config.stages import STAGE_MODELS, StageName
from pagelift.inference.backends.choose import candidates, obstacle, runtime_obstacle
from pagelift.inference.devices import Gpu, driver_problem, find_gpus, named_gpus
from pagelift.records.errors import UnavailableError

log = logging.getLogger(__name__)

MOST_THREADS = 8  # for one model on the CPU; they are too small to keep more busy


@dataclass(frozen=True)
class Share:
    """One process's share of the machine."""

    gpu: Gpu | None = None
    gpu_users: int = 1  # processes with models on that GPU, which split `gpu_memory`
    engine_address: str | None = None  # the socket of the engine process, with shared engines
    run_id: str | None = None  # the same in all processes of one run


@dataclass(frozen=True)
class Placement:
    """One way to run a stage's model."""

    backend: BackendChoice
    precision: Precision
    gpu: Gpu | None = None
    planned: bool = False  # at a few fixed shapes, and with shared engines in the engine process
    instead_of: BackendName | None = None  # the run's backend, where that can't take this stage's model

    @property
    def backends(self) -> list[BackendName]:
        """The backends that can run this placement, the best first."""
        return candidates(self.backend, self.gpu, self.precision, self.planned)

    @property
    def obstacle(self) -> str:
        name = "onnxruntime" if self.backend == "auto" else self.backend
        cause = obstacle(name, self.gpu, self.precision, self.planned)
        return f"backend {name} can't run on {'the GPU' if self.gpu else 'the CPU'}: {cause}"

    def way_to_read(self, stage: StageName, formats: Iterable[WeightsFormat]) -> str | None:
        """The flags for another backend that reads one of these formats, and what it first needs installed."""
        readers = [
            name
            for name, backend in BACKENDS.items()
            if set(backend.formats) & set(formats) and backend.automatic and name not in self.backends
        ]
        if STAGE_MODELS[stage].fails_on_openvino and "openvino" in readers:
            readers.remove("openvino")
        if not readers:
            return None
        name = min(readers, key=lambda reader: obstacle(reader, self.gpu) is not None)
        backend, flags = BACKENDS[name], f"--backend {stage}={name}"
        gpu = self.gpu if backend.gpu else None
        if self.precision not in (backend.gpu if gpu else backend.cpu):
            flags += f" --precision {stage}=fp32"
        missing = runtime_obstacle(name, gpu)
        return f"{flags} (for which {missing})" if missing else flags


def choose_gpus(settings: Settings) -> list[Gpu]:
    """The GPUs for this run; none means the CPU. Raises if an explicit choice can't run."""
    stages = settings.stages_in_use()
    if settings.device == "auto":
        gpus = find_gpus()[:1]
        ways = [
            _on_gpu(settings.on_gpu(), stage, gpu)
            for gpu in gpus
            for stage in stages
            if not prefers_cpu(settings.on_gpu(), stage)
        ]
        if gpus and not any(way.backends for way in ways):
            if ways:
                log.warning(
                    "%s is present but not used, so this runs on the CPU. %s", gpus[0].name, ways[0].obstacle
                )
            gpus = []
        elif problem := driver_problem():
            log.warning("the GPU driver does not answer, so this runs on the CPU: %s", problem)
    else:
        gpus = [] if settings.device == "cpu" else named_gpus(settings.device)
    devices: list[Gpu | None] = [*gpus] or [None]
    for gpu in devices:
        for stage in stages:
            place(settings, stage, gpu)
    return gpus


def shares_engines(settings: Settings, has_gpu: bool) -> bool:
    has_sockets = hasattr(socket, "AF_UNIX")
    if settings.shared_engines and not has_sockets:
        raise UnavailableError("shared_engines needs Unix sockets, which this system lacks; set it to auto")
    return has_gpu and has_sockets if settings.shared_engines is None else settings.shared_engines


def place(settings: Settings, stage: StageName, gpu: Gpu | None) -> Placement:
    """Where a stage goes, given the run's GPU. Raises if it can run nowhere that the settings allow."""
    chosen = settings.on_gpu() if gpu else settings
    own, planned = chosen.stages[stage], bool(gpu or settings.shared_engines)
    if planned and prefers_cpu(chosen, stage):
        return _beside_the_engine(chosen, stage)
    wanted = (
        Placement(chosen.backend_of(stage), chosen.precision_of(stage), gpu, planned)
        if planned
        else on_cpu(settings, stage)
    )
    if wanted.backends:
        return wanted
    # A backend without a GPU mode, named for one stage, is a choice of the CPU for that stage.
    chose_cpu = own.backend != "auto" and not BACKENDS[own.backend].gpu
    if gpu and (settings.device == "auto" or chose_cpu) and on_cpu(settings, stage).backends:
        return on_cpu(settings, stage)
    raise UnavailableError(f"{stage}: {wanted.obstacle}")


def prefers_cpu(settings: Settings, stage: StageName) -> bool:
    """Whether a stage gains nothing from a GPU, and names no backend or precision of its own."""
    own = settings.stages[stage]
    return STAGE_MODELS[stage].stays_on_cpu and own.backend == "auto" and not own.precision


def on_cpu(settings: Settings, stage: StageName) -> Placement:
    return _off_openvino(settings, stage, Placement(settings.backend_of(stage), settings.precision_of(stage)))


def _off_openvino(settings: Settings, stage: StageName, wanted: Placement) -> Placement:
    """Move a stage that fails on OpenVINO to another backend, if OpenVINO was chosen only for the whole run."""
    own = settings.stages[stage]
    is_inherited = own.backend == "auto" and not own.precision
    if STAGE_MODELS[stage].fails_on_openvino and is_inherited and wanted.backends == ["openvino"]:
        return Placement("auto", "fp32", instead_of="openvino")
    return wanted


def _on_gpu(settings: Settings, stage: StageName, gpu: Gpu) -> Placement:
    return Placement(settings.backend_of(stage), settings.precision_of(stage), gpu, planned=True)


def _beside_the_engine(settings: Settings, stage: StageName) -> Placement:
    """Place a stage on the CPU in each worker, in fp32, and on the run's backend if that has a CPU mode."""
    wanted = Placement(settings.backend_of(stage), "fp32")
    return _off_openvino(settings, stage, wanted) if wanted.backends else Placement("auto", "fp32")
