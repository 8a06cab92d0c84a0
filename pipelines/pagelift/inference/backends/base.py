"""What a backend is asked for, and what it gives back."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np

from pagelift.config.settings import Precision
from pagelift.inference.devices import Gpu
from pagelift.inference.shapes import Signature, Wanted

Array: TypeAlias = np.ndarray[Any, Any]
# "loaded" is for runtimes that compile nothing worth keeping.
CacheState = Literal["built", "reused", "loaded"]


@dataclass(frozen=True)
class Request:
    model: str
    files: tuple[Path, ...]
    shape: Wanted
    cache: Path
    gpu: Gpu | None = None
    precision: Precision = "fp32"
    threads: int = 1
    gpu_memory: int | None = None
    cudnn_search: str = "heuristic"
    delete_passes: tuple[str, ...] = ()
    free_height: bool = False  # for an ONNX recogniser on the CPU: see graphs.with_free_height


class Engine(Protocol):
    """A loaded graph. `backend`, `device` and `precision` are read back from the runtime."""

    backend: str
    device: str
    precision: str
    state: CacheState
    signature: Signature
    lanes: int  # how many threads should call `run` at once

    def run(self, feed: Mapping[str, Array]) -> list[Array]: ...


def is_out_of_memory(error: BaseException) -> bool:
    """No runtime has an exception class for this, so their messages are matched."""
    words = r"out of memory|failed to allocate|available memory of|ResourceExhausted|bad_?alloc|ALLOC_FAILED"
    return isinstance(error, MemoryError) or bool(re.search(words, str(error), re.IGNORECASE))
