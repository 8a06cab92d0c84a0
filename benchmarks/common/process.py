"""Time a command, and watch the memory of all its processes."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import psutil

from pagelift.system.launch import NO_TELEMETRY

PAGELIFT = Path(sys.executable).with_name("pagelift")
_FIRST_LOOK = 0.01  # seconds before the first look at memory
_INTERVAL = 0.1  # seconds between the others


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    memory: int  # the peak of resident bytes summed over all processes, so shared libraries count in each

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s wall {self.cpu:7.2f} s CPU {self.memory / 1e6:6.0f} MB"


def resident(process: psutil.Process) -> int:
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total


def measure(command: Sequence[str | Path]) -> Cost:
    before, start, peak = os.times(), time.perf_counter(), 0
    with tempfile.TemporaryFile() as log, ThreadPoolExecutor(1) as waiter:
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=log, env={**os.environ, **NO_TELEMETRY}
        )
        # A thread waits for the end, since asking every moment would take time from the command.
        watched, ended = psutil.Process(process.pid), waiter.submit(process.wait)
        while not wait([ended], _INTERVAL if peak else _FIRST_LOOK).done:
            peak = max(peak, resident(watched))
        wall, after = time.perf_counter() - start, os.times()
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command[0]} failed:\n{log.read().decode(errors='replace')[-2000:]}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(wall, cpu, peak)
