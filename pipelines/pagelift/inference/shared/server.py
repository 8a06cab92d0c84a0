"""The engine process. One thread for each connection moves data, and the main thread alone runs models."""

from __future__ import annotations

import contextlib
import logging
import os
import pickle
import socket
import sys
import threading
import time
from typing import NoReturn

from pagelift.config.stages import StageName
from pagelift.geometry.arrays import Array
from pagelift.inference.backends.base import is_out_of_memory
from pagelift.inference.local import LocalEngine
from pagelift.inference.models.folder import ModelFolder
from pagelift.inference.opening import Opener, out_of_memory_advice
from pagelift.inference.placement import Share, place
from pagelift.inference.shared import messages
from pagelift.inference.shared.batching import Batch, Batcher, Call
from pagelift.inference.shared.messages import EngineSetup, Failed, Load, RunPictures, RunTensors
from pagelift.records.errors import PageliftError, UnavailableError, brief
from pagelift.system.processes import Parent

log = logging.getLogger("pagelift")

# Seconds for which a connection's thread may keep the main one from starting the next batch.
_SWITCH_INTERVAL = 0.0005


class _Server:
    def __init__(self, setup: EngineSetup, parent: Parent) -> None:
        self._setup, self._parent, self._batcher = setup, parent, Batcher()
        self._models: dict[StageName, tuple[ModelFolder, LocalEngine]] = {}
        self._refused: dict[StageName, UnavailableError] = {}

    def run(self) -> NoReturn:
        threading.Thread(target=self._accept, daemon=True).start()
        self._parent.send(messages.Idle())
        for stage in self._setup.preload:
            with contextlib.suppress(PageliftError):  # the page that needs it will be told
                self._model(stage, download=False)
        while True:
            if (batch := self._batcher.take(messages.HEARTBEAT)) is None:
                self._parent.send(messages.Idle())
                continue
            try:
                self._run(batch)
            except PageliftError as error:
                for part in batch.parts:
                    part.call.refuse(error)
            except Exception as error:
                self._give_up(batch, error)

    def _accept(self) -> None:
        listener = socket.socket(fileno=self._setup.listener)
        while True:
            threading.Thread(target=self._talk, args=(listener.accept()[0],), daemon=True).start()

    def _talk(self, connection: socket.socket) -> None:
        # A worker may be killed at any point, which ends only its connection.
        with (
            contextlib.suppress(OSError, EOFError, pickle.UnpicklingError),
            connection,
            open(connection.fileno(), "rb", closefd=False) as incoming,
            open(connection.fileno(), "wb", closefd=False) as outgoing,
        ):
            call = Call(pickle.load(incoming), outgoing)
            self._batcher.add(call)
            messages.send(outgoing, call.wait())

    def _model(self, stage: StageName, download: bool = True) -> tuple[ModelFolder, LocalEngine]:
        if stage in self._refused:  # so that it is tried once, not once for each worker
            raise self._refused[stage].with_traceback(None)
        if stage not in self._models:
            setup = self._setup
            opener = Opener(setup.settings, Share(setup.gpu, run_id=setup.run_id), setup.threads)
            try:
                with self._parent.clock_paused():
                    self._models[stage] = opener.open(
                        stage, place(setup.settings, stage, setup.gpu), download
                    )
            except UnavailableError as error:
                if download:
                    self._refused[stage] = error
                raise
            self._parent.send(messages.Ready(stage, self._models[stage][1].info.shapes))
        return self._models[stage]

    def _run(self, batch: Batch) -> None:
        first = batch.parts[0].call
        if isinstance(first.request, Load):
            folder, engine = self._model(batch.stage, first.request.download)
            first.answer(0, messages.Loaded(folder.path, engine.info))
            return
        engine, start = self._model(batch.stage)[1], time.perf_counter()
        if isinstance(first.request, RunTensors):
            shape = next(tensor.shape for tensor in first.request.tensors if tensor.ndim == 4)
            answers: list[object] = [engine(first.request.tensors)]
            columns = shape[0] * shape[3]
        else:
            assert batch.shape
            shape, pictures = batch.shape, [_picture(part.call, part.position) for part in batch.parts]
            answers = list(engine.run_batch(shape, pictures))
            columns = sum(picture.shape[2] for picture in pictures)
        self._parent.send(messages.Ran(batch.stage, shape, columns, time.perf_counter() - start))
        for part, answer in zip(batch.parts, answers, strict=True):
            part.call.answer(part.position, answer)

    def _give_up(self, batch: Batch, error: Exception) -> NoReturn:
        """Report a runtime's error to the supervisor and the waiting workers, and exit.

        After such an error a CUDA context can't be trusted, and only a new process gets a new one.
        """
        log.debug("%s failed", batch.stage, exc_info=True)
        if is_out_of_memory(error):
            failed = Failed(f"ran out of memory in {batch.stage}; {out_of_memory_advice(batch.stage)}")
        else:
            failed = Failed(f"met an error in {batch.stage} ({brief(error)})")
        self._parent.send(failed)
        for call in {part.call for part in batch.parts}:
            with contextlib.suppress(OSError, ValueError):  # its worker has gone
                messages.send(call.stream, failed)
        os._exit(1)


def _picture(call: Call, position: int) -> Array:
    assert isinstance(call.request, RunPictures)
    return call.request.pictures[position][1]


def serve(parent: Parent) -> NoReturn:
    setup = parent.receive()
    assert isinstance(setup, EngineSetup)
    parent.forward_log(setup.verbose)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    _Server(setup, parent).run()
