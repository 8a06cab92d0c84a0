"""The client through which a worker calls the engine process."""

from __future__ import annotations

import pickle
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pagelift.config.stages import StageName
from pagelift.geometry.arrays import Array
from pagelift.inference.engine import EngineInfo, Frames, Model
from pagelift.inference.local import as_probabilities
from pagelift.inference.models.folder import ModelFolder
from pagelift.inference.shared.messages import Failed, Load, Loaded, Request, RunPictures, RunTensors, send
from pagelift.records.errors import PageliftError, UnavailableError, WorkerDiedError
from pagelift.system.files import file_lock
from pagelift.system.processes import Pause


@dataclass(frozen=True)
class EngineClient:
    address: str
    clock_paused: Pause  # the engine process has a time limit of its own

    def load(self, stage: StageName, download: bool) -> Model:
        try:
            loaded: Loaded = self.ask(Load(stage, download))
        except WorkerDiedError as error:
            raise UnavailableError(
                f"{error}. Choose another --backend {stage}=NAME, or --device cpu"
            ) from error
        return Model(ModelFolder(loaded.folder), SharedEngine(self, stage, loaded.info))

    def ask(self, request: Request) -> Any:
        """Send a request to the engine process and return its answer. If the process dies, retry once on the next."""
        with self.clock_paused():
            answer = self._exchange(request)
            if isinstance(answer, Failed):
                # Retries go one at a time, so that a page that kills the engine does not make another page's
                # retry fail.
                with file_lock(f"{self.address}.retry"):
                    answer = self._exchange(request)
        if isinstance(answer, Failed):
            raise WorkerDiedError(f"{request.stage}: the engine process failed twice: it {answer.cause}")
        if isinstance(answer, PageliftError):
            raise answer
        return answer

    def _exchange(self, request: Request) -> object:
        answer: object = Failed("crashed, hung or was killed")
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect(self.address)
                with open(connection.fileno(), "wb", closefd=False) as outgoing:
                    send(outgoing, request)
                with open(connection.fileno(), "rb", closefd=False) as incoming:
                    answer = pickle.load(incoming)
                    if isinstance(answer, Failed):
                        incoming.read()  # wait until it is gone, or it might take the second try too
        except (OSError, EOFError, pickle.UnpicklingError):
            pass
        return answer


@dataclass
class SharedEngine:
    client: EngineClient
    stage: StageName
    info: EngineInfo

    def __call__(self, x: Sequence[Array]) -> list[Array]:
        return list(self.client.ask(RunTensors(self.stage, list(x))))

    def text_maps(self, tiles: Sequence[Array]) -> list[Array]:
        return [as_probabilities(found) for found in self._run_pictures(tiles)]

    def frames(self, lines: Sequence[Array]) -> list[Frames]:
        return self._run_pictures(lines)

    def _run_pictures(self, pictures: Sequence[Array]) -> list[Any]:
        shaped = [(self.info.shape_for(picture), picture) for picture in pictures]
        return list(self.client.ask(RunPictures(self.stage, shaped))) if shaped else []
