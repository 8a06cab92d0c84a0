"""The GPUs, cores and memory that this process may use."""

from __future__ import annotations

import math
import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from pagelift.records.errors import UnavailableError


@dataclass(frozen=True)
class Gpu:
    index: int  # as CUDA counts the visible ones
    name: str
    driver: str
    capability: float | None = None  # CUDA's compute capability, if the driver tells it


@cache
def _ask_driver() -> tuple[list[list[str]], str | None]:
    """Rows of index, UUID, name, driver version and capability, and the driver's complaint if it has one."""
    if not shutil.which("nvidia-smi"):
        return [], None
    rows, complaint = _query("index,uuid,name,driver_version,compute_cap")
    if complaint:  # drivers before 510 don't know the last field
        rows, complaint = _query("index,uuid,name,driver_version")
    return [[*row, ""][:5] for row in rows if len(row) >= 4], complaint


def _query(fields: str) -> tuple[list[list[str]], str | None]:
    command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=20, stdin=subprocess.DEVNULL)
    except (OSError, subprocess.TimeoutExpired) as error:
        return [], str(error)
    if answer.returncode:
        return [], (answer.stdout + answer.stderr).strip().partition("\n")[0]
    return [[field.strip() for field in line.split(",")] for line in answer.stdout.splitlines()], None


def driver_problem() -> str | None:
    return _ask_driver()[1]


def find_gpus() -> list[Gpu]:
    rows = _ask_driver()[0]
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        chosen = []
        for word in filter(None, visible.replace(" ", "").split(",")):
            # A MIG instance is not listed, but it is a device of its own.
            is_mig = word.startswith("MIG-")
            chosen += [row for row in rows if is_mig or word == row[0] or row[1].startswith(word)][:1]
        rows = chosen
    return [
        Gpu(index, name, driver, float(capability) if capability[:1].isdigit() else None)
        for index, (_, _, name, driver, capability) in enumerate(rows)
    ]


def named_gpus(device: str) -> list[Gpu]:
    """The GPUs that `gpu` or `gpu:0,1` stands for."""
    gpus = find_gpus()
    if not gpus:
        cause = (
            driver_problem() or "nvidia-smi is not installed, lists none, or CUDA_VISIBLE_DEVICES hides them"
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
    limits = _cgroup_values("memory.max", "memory memory.limit_in_bytes", root)
    return min([psutil.virtual_memory().available, *(int(fields[0]) for fields in limits)])
