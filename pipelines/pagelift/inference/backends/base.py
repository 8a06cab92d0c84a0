"""The interface of a backend: the specification of a session, and the Session protocol."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from pagelift.config.backends import Precision
from pagelift.config.stages import STAGE_MODELS, StageModel
from pagelift.config.values import Shape, ShapeRange
from pagelift.geometry.arrays import Array
from pagelift.inference.devices import Gpu
from pagelift.inference.head import Head
from pagelift.inference.shapes.planning import plan_shapes
from pagelift.inference.shapes.sizes import Signature, WantedRange

# "loaded" is for runtimes that compile nothing worth keeping.
CacheState = Literal["built", "reused", "loaded"]


@dataclass(frozen=True)
class Normalisation:
    """A model's input is each 8-bit value times `scale` plus `shift`, with one of each for a channel."""

    scale: tuple[float, ...] = (1 / 127.5,) * 3
    shift: tuple[float, ...] = (-1.0,) * 3


@dataclass(frozen=True)
class SessionSpec:
    """One model's files, and how to run them."""

    model: str
    files: tuple[Path, ...]
    shape: WantedRange
    cache: Path
    gpu: Gpu | None = None
    precision: Precision = "fp32"
    threads: int = 1
    planned: bool = False  # it runs at a few fixed shapes, as on a GPU
    memory: int | None = None  # for planned models: this runtime's ceiling for all of them, in bytes
    batch_pixels: int = 1_000_000
    normalisation: Normalisation = Normalisation()
    cudnn_search: str = "heuristic"
    revision: str | None = None  # the hub's commit, for a model that pagelift downloaded
    delete_passes: tuple[str, ...] = ()
    free_height: bool = False  # for an ONNX recogniser on the CPU: see graphs/cpu.py
    alphabet: tuple[str, ...] = ()  # such a recogniser's, for head.py
    int8_first: bool = False  # such a recogniser also has a graph in int8, for first readings

    @property
    def kind(self) -> StageModel:
        return STAGE_MODELS[self.shape.stage]

    def shapes_in(self, bounds: ShapeRange) -> tuple[Shape, ...]:
        """The planned shapes, or none where any size in the range will do."""
        return plan_shapes(self.kind, bounds, self.memory, self.batch_pixels) if self.planned else ()


class Session(Protocol):
    """A loaded graph. `backend`, `device` and `precision` are read back from the runtime."""

    backend: str
    device: str
    precision: str
    state: CacheState
    signature: Signature
    takes_threads: bool  # it runs on its caller's thread alone, and several threads may call it at once
    head: Head | None  # a recogniser's last layer, if the graph was cut off before it
    takes_bytes: bool  # the graph normalises 8-bit pixels itself

    quick: Session | None  # the same graph in int8, if `int8_first` asked for that and it could be had

    def run(self, feed: Mapping[str, Array]) -> list[Array]: ...


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether an error means that memory ran out. No runtime has a class for it, so messages are matched."""
    words = r"out of memory|failed to allocate|available memory of|ResourceExhausted|bad_?alloc|ALLOC_FAILED"
    return isinstance(error, MemoryError) or bool(re.search(words, str(error), re.IGNORECASE))
