"""Decide where a run's models go, and refuse what can't run, before any worker starts."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from pagelift.config.settings import Settings, StageName
from pagelift.core.errors import UnavailableError
from pagelift.inference.backends import runtimes
from pagelift.inference.devices import Gpu, driver_problem, find_gpus, named_gpus

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Seat:
    """One worker's share of the machine."""

    gpu: Gpu | None = None
    sharers: int = 1  # workers on that GPU, who split `gpu_memory`


def choose_gpus(settings: Settings) -> list[Gpu]:
    """The GPUs for this run; none means the CPU. Raises if an explicit choice can't run."""
    stages = settings.stages_in_use()
    if settings.device == "auto":
        gpus = find_gpus()[:1]
        if gpus and not any(_can_run(settings, stage, on_gpu=True) for stage in stages):
            if stages and (cause := _obstacle(settings, stages[0], on_gpu=True)):
                log.warning("%s is present but not used, so this runs on the CPU. %s", gpus[0].name, cause)
            gpus = []
        elif problem := driver_problem():
            log.warning("the GPU driver does not answer, so this runs on the CPU: %s", problem)
    else:
        gpus = [] if settings.device == "cpu" else named_gpus(settings.device)
    for stage in stages:
        runs_on_gpu(settings, stage, bool(gpus))
    return gpus


def runs_on_gpu(settings: Settings, stage: StageName, has_gpu: bool) -> bool:
    """Whether a stage goes to the run's GPU. Raises if it can run nowhere that the settings allow."""
    if has_gpu and _can_run(settings, stage, on_gpu=True):
        return True
    # OpenVINO named for one stage is a choice of the CPU for that stage.
    may_use_cpu = not has_gpu or settings.device == "auto" or settings.stages[stage].backend == "openvino"
    if may_use_cpu and _can_run(settings, stage, on_gpu=False):
        return False
    raise UnavailableError(f"{stage}: {_obstacle(settings, stage, has_gpu)}")


def _can_run(settings: Settings, stage: StageName, on_gpu: bool) -> bool:
    return bool(runtimes.candidates(settings.backend_of(stage), on_gpu, settings.precision_of(stage)))


def _obstacle(settings: Settings, stage: StageName, on_gpu: bool) -> str | None:
    choice = settings.backend_of(stage)
    backend = "onnxruntime" if choice == "auto" else choice
    cause = runtimes.obstacle(backend, on_gpu, settings.precision_of(stage))
    return cause and f"backend {backend} can't run on {'the GPU' if on_gpu else 'the CPU'}: {cause}"
