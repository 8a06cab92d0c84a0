"""The GPUs, cores and memory that this process may use."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pagelift.records.errors import UnavailableError

_AVX2 = {"AVX2", "X86_V3"}  # as older and newer versions of NumPy name it


@dataclass(frozen=True)
class Gpu:
    index: int  # as CUDA counts the visible ones
    name: str
    driver: str
    capability: float | None = None  # CUDA's compute capability, if the driver tells it


@cache
def _ask_driver() -> tuple[dict[str, Gpu], str | None]:
    """Every usable card by its UUID, and the driver's complaint if there is none."""
    import pynvml

    cards: dict[str, Gpu] = {}
    refusal = None
    try:
        pynvml.nvmlInit()
        driver = pynvml.nvmlSystemGetDriverVersion()
        for index in range(pynvml.nvmlDeviceGetCount()):
            try:
                card = pynvml.nvmlDeviceGetHandleByIndex(index)
                gpu = Gpu(len(cards), pynvml.nvmlDeviceGetName(card), driver, _capability(card))
                cards[pynvml.nvmlDeviceGetUUID(card)] = gpu
            except pynvml.NVMLError as error:
                refusal = str(error)  # NVML counts cards that are lost or not permitted, and CUDA does not
        pynvml.nvmlShutdown()
    except pynvml.NVMLError as error:
        is_not_installed = error.value == pynvml.NVML_ERROR_LIBRARY_NOT_FOUND
        return {}, None if is_not_installed else str(error)
    return cards, None if cards else refusal


def _capability(card: object) -> float | None:
    import pynvml

    try:
        major, minor = pynvml.nvmlDeviceGetCudaComputeCapability(card)
    except pynvml.NVMLError:
        return None
    return float(f"{major}.{minor}")


def driver_problem() -> str | None:
    return _ask_driver()[1]


def find_gpus() -> list[Gpu]:
    cards = _ask_driver()[0]
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return list(cards.values())
    chosen = []
    for word in filter(None, visible.replace(" ", "").split(",")):
        # A MIG instance is not listed, but it is a device of its own.
        is_mig = word.startswith("MIG-")
        chosen += [
            gpu for uuid, gpu in cards.items() if is_mig or word == str(gpu.index) or uuid.startswith(word)
        ][:1]
    return [replace(gpu, index=index) for index, gpu in enumerate(chosen)]


def named_gpus(device: str) -> list[Gpu]:
    """The GPUs that `gpu` or `gpu:0,1` stands for."""
    gpus = find_gpus()
    if not gpus:
        cause = (
            driver_problem()
            or "NVIDIA's driver is not installed, lists none, or CUDA_VISIBLE_DEVICES hides them"
        )
        raise UnavailableError(
            f"device {device}: no NVIDIA GPU was found ({cause}). Run `pagelift doctor`, or use --device cpu"
        )
    indexes = dict.fromkeys(int(index) for index in (device.partition(":")[2] or "0").split(","))
    if max(indexes) >= len(gpus):
        here = ", ".join(f"gpu:{gpu.index} ({gpu.name})" for gpu in gpus)
        raise UnavailableError(f"device {device}: there is no gpu:{max(indexes)}; choose from {here}")
    return [gpus[index] for index in indexes]


def _cgroup_values(name: str, legacy: str, root: Path) -> list[list[str]]:
    """A limit's fields at each level from this process's cgroup up, for cgroup v2 and v1."""
    try:
        groups = [line.split(":", 2)[2] for line in (root / "proc/self/cgroup").read_text().splitlines()]
    except OSError:
        return []
    levels = {level.relative_to("/") for group in groups for level in (Path(group), *Path(group).parents)}
    base = root / "sys/fs/cgroup"
    controller, *legacy_files = legacy.split()
    values = []
    for level in levels:
        for files in ([base / level / name], [base / controller / level / file for file in legacy_files]):
            try:
                values.append([field for file in files for field in file.read_text().split()])
            except OSError:
                continue
    return [fields for fields in values if fields and fields[0].isdigit()]


def usable_cores(root: Path = Path("/")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = _cgroup_values("cpu.max", "cpu cpu.cfs_quota_us cpu.cfs_period_us", root)
    return min([cores, *(math.ceil(int(quota) / int(period)) for quota, period in quotas)])


def usable_memory(root: Path = Path("/")) -> int:
    import psutil  # a worker never asks

    limits = _cgroup_values("memory.max", "memory memory.limit_in_bytes", root)
    return min([psutil.virtual_memory().available, *(int(fields[0]) for fields in limits)])


@cache
def cpu_is_fast_in_int8() -> bool:
    """Return whether the CPU has AVX2. Other kinds of CPU have not been measured."""
    import numpy as np

    extensions = np.show_config(mode="dicts")["SIMD Extensions"]
    return not _AVX2.isdisjoint([*extensions["baseline"], *extensions.get("found", ())])
