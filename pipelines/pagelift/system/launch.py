"""Start child processes. This imports next to nothing, so that a command can call it first of all."""

from __future__ import annotations

import gc
import os
import socket
import subprocess
import sys
from collections.abc import Sequence

from pagelift.system.windows import end_with_this_process, python_without_launcher

# A worker, and on Linux the socket on which it forks others. It takes no task until that is closed.
Launched = tuple[subprocess.Popen[bytes], socket.socket | None]

_WORKER = "pagelift.runtime.worker"
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # for `gc`: pages make many that live on, and few cycles
NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "OPENVINO_TELEMETRY_OPTOUT": "1"}
_FOR_EVERY_PROCESS = {
    "PYDANTIC_DISABLE_PLUGINS": "1",  # looking for them reads every installed package's metadata
    "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin on the cores that the workers need
}
_ENVIRONMENT = {
    **_FOR_EVERY_PROCESS,
    **NO_TELEMETRY,
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # as nvidia-smi counts
    # Tensors are large and short-lived. By default glibc maps and unmaps each one, and the kernel
    # then spends a quarter of the time clearing pages. This keeps freed memory for the next tensor.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
    "MALLOC_ARENA_MAX": "1",
}
_started_ahead: dict[bool, Launched] = {}


def tune_this_process() -> None:
    """Set up a command's own process. Call it before NumPy or pydantic is imported."""
    os.environ.update(_FOR_EVERY_PROCESS)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def resume_collecting() -> None:
    """Turn the garbage collector on after imports, and exempt the objects that they made.

    Imports make many objects and drop none.
    """
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()


def launch(module: str, verbose: bool, pass_fds: Sequence[int] = ()) -> subprocess.Popen[bytes]:
    """Run one of our modules, with pipes to its standard input and output. `pass_fds` are its arguments."""
    python, its_variables = python_without_launcher()
    child = subprocess.Popen(
        # -P keeps the working folder, where documents lie, off the import path.
        [python, "-P", "-m", module, *map(str, pass_fds)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if verbose else subprocess.DEVNULL,
        env={**os.environ, **_ENVIRONMENT, **its_variables},
        pass_fds=pass_fds,
    )
    end_with_this_process(child.pid)
    return child


def launch_worker_ahead(verbose: bool) -> None:
    """Start the first worker early, so that it imports its libraries while this process imports its own."""
    _started_ahead[verbose] = launch_worker(verbose)


def launch_worker(verbose: bool) -> Launched:
    if started := _started_ahead.pop(verbose, None):
        return started
    if sys.platform != "linux":  # Windows can't fork, and the system libraries of macOS don't survive it
        return launch(_WORKER, verbose), None
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    ours.settimeout(None)  # whatever default the program has set, which also applies to the other end
    theirs.settimeout(None)
    with theirs:
        return launch(_WORKER, verbose, [theirs.fileno()]), ours
