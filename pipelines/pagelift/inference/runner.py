"""Open an engine on a backend, and keep every tensor inside its range."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pagelift.config.settings import Backend
from pagelift.config.values import show_shape
from pagelift.core.errors import InputError
from pagelift.core.page import StageRun
from pagelift.inference.backends.base import Array, Engine, Request, is_out_of_memory


def open_engine(backend: Backend, request: Request) -> Engine:
    if backend == "paddle":
        from pagelift.inference.backends.paddle import PaddleEngine

        return PaddleEngine(request)
    if backend == "openvino":
        from pagelift.inference.backends.openvino import OpenVinoEngine

        return OpenVinoEngine(request)
    from pagelift.inference.backends.ort import OrtEngine

    return OrtEngine(request, tensorrt=backend == "tensorrt")


class Runner:
    """The only way from a stage to an engine. It is called as PaddleX's predictors call theirs."""

    def __init__(self, engine: Engine, request: Request) -> None:
        self.engine = engine
        self.range = request.shape.on(engine.signature)
        self.on_gpu = engine.device != "cpu"
        self._model = request.model
        self._stage = request.shape.stage
        self._bounds = request.shape.for_every_input(engine.signature)
        self._batch_limit = self.range.max[0]

    @property
    def record(self) -> StageRun:
        engine = self.engine
        return StageRun(
            model=self._model, backend=engine.backend, device=engine.device, precision=engine.precision
        )

    def __call__(self, x: Sequence[Array]) -> list[Array]:
        """`x` holds the inputs in the order of their names."""
        feed = dict(zip(sorted(self._bounds), x, strict=True))
        for name, array in feed.items():
            low, _, high = self._bounds[name]
            if not all(a <= side <= b for a, side, b in zip(low, array.shape, high, strict=True)):
                raise InputError(
                    f"{self._stage}: {show_shape(array.shape)} is outside the range {self.range}"
                )
        return self._run(feed)

    def _run(self, feed: dict[str, Array]) -> list[Array]:
        """After running out of memory, halve the batch, and keep it so."""
        count = len(next(iter(feed.values())))
        if count <= self._batch_limit:
            try:
                return self.engine.run(feed)
            except Exception as error:
                if not is_out_of_memory(error):
                    raise
                if count <= self.range.min[0]:
                    raise InputError(
                        f"{self._stage} ran out of memory on {self.engine.device}; "
                        f"lower the maximum of --shape {self._stage}=, or allow more --gpu-memory"
                    ) from error
            self._batch_limit = count // 2
        step = self._batch_limit
        batches = (
            {name: array[at : at + step] for name, array in feed.items()} for at in range(0, count, step)
        )
        return [np.concatenate(parts) for parts in zip(*map(self._run, batches), strict=True)]

    def warm(self) -> None:
        """Run once at the optimal size, since some faults show only then."""
        self([np.ones(self._bounds[name][1], np.float32) for name in sorted(self._bounds)])
