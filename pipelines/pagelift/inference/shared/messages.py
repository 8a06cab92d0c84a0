"""What passes between workers, the engine process and its supervisor."""

from __future__ import annotations

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from pagelift.config.settings import Settings
from pagelift.config.stages import StageName
from pagelift.config.values import Shape
from pagelift.inference.devices import Gpu

if TYPE_CHECKING:
    from pagelift.geometry.arrays import Array
    from pagelift.inference.engine import EngineInfo

HEARTBEAT = 0.5  # seconds between an idle engine process's signs of life


def send(stream: BinaryIO, message: object) -> None:
    """Pickle a message to a stream. Protocol 5 writes arrays straight from their memory."""
    pickle.dump(message, stream, protocol=5)
    stream.flush()


# From a worker to the engine process.


@dataclass(frozen=True)
class Load:
    stage: StageName
    download: bool


@dataclass(frozen=True)
class RunTensors:
    stage: StageName
    tensors: list[Array]


@dataclass(frozen=True)
class RunPictures:
    stage: StageName
    pictures: list[tuple[Shape, Array]]  # each with the planned shape of its batch


Request = Load | RunTensors | RunPictures

# Answers, besides lists of results and our own exceptions.


@dataclass(frozen=True)
class Loaded:
    folder: Path
    info: EngineInfo


@dataclass(frozen=True)
class Failed:
    """The runtime failed, and the engine process is about to end. The supervisor is told too."""

    cause: str


# Between the supervisor and the engine process.


@dataclass(frozen=True)
class EngineSetup:
    settings: Settings
    gpu: Gpu | None
    listener: int  # the socket's file descriptor
    threads: int
    verbose: bool
    preload: tuple[StageName, ...]
    run_id: str


@dataclass(frozen=True)
class Ready:
    """A model is loaded, and has run each of these shapes once."""

    stage: StageName
    shapes: tuple[Shape, ...]


@dataclass(frozen=True)
class Ran:
    stage: StageName
    shape: Shape
    columns: int  # those of the batch that held input, not padding
    seconds: float


@dataclass(frozen=True)
class Idle:
    """A heartbeat from an engine process that has no work."""
