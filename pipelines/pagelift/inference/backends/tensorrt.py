"""TensorRT, through ONNX Runtime's provider.

Each planned shape gets an engine of its own, built from a graph whose inputs are fixed to that shape.
So no optimisation profile is needed. With explicit profiles, a graph that the provider has to split
fails for want of profiles for the parts' inputs; with implicit ones, a new shape means a new build.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime import InferenceSession

from pagelift.config.values import Shape, show_shape
from pagelift.geometry.arrays import Array
from pagelift.inference.backends import cache, ort
from pagelift.inference.backends.base import Session, SessionSpec
from pagelift.inference.backends.installed import tensorrt_version
from pagelift.inference.graphs.editing import edited
from pagelift.inference.graphs.gpu import fix_input_shapes
from pagelift.inference.head import Head
from pagelift.inference.shapes.sizes import input_shapes

_WORKSPACE_SHARE = 0.25  # of the memory ceiling, for one engine's scratch space


class TensorRtSession:
    backend = "tensorrt"
    takes_threads = False
    head: Head | None = None
    quick: Session | None = None

    def __init__(self, spec: SessionSpec) -> None:
        with contextlib.suppress(ImportError):  # the wheel's libraries are found once it is imported
            import_module("tensorrt")
        self._spec, self._edits = spec, ort.interface_edits(spec)
        on_cpu = ort.cpu_session(edited(spec.files[0], self._edits), threads=1)
        self.signature, self.takes_bytes = ort.signature_of(on_cpu), ort.takes_bytes(on_cpu)
        shapes = spec.shapes_in(spec.shape.on(self.signature))
        versions = f"{onnxruntime.__version__} {tensorrt_version()} {shapes}"
        self._sessions, self.state = cache.load_or_build(
            cache.entry_for(spec, self.backend, versions),
            lambda folder: {shape: self._build(shape, folder / show_shape(shape)) for shape in shapes},
        )
        first = self._sessions[shapes[0]]
        options = first.get_provider_options()[ort.TENSORRT]
        in_fp16 = str(options.get("trt_fp16_enable")).lower() in ("1", "true")
        self.device, self.precision = ort.device_of(first), "fp16" if in_fp16 else "fp32"

    def run(self, feed: Mapping[str, Array]) -> list[Array]:
        shape = next(array.shape for array in feed.values() if array.ndim == 4)
        return list(self._sessions[shape].run(None, feed))

    def _build(self, shape: Shape, folder: Path) -> InferenceSession:
        spec, inputs = self._spec, input_shapes(self.signature, shape)
        assert spec.gpu
        folder.mkdir(exist_ok=True)
        options: dict[str, object] = {
            "device_id": spec.gpu.index,
            "trt_fp16_enable": spec.precision == "fp16",
            "trt_engine_cache_enable": True,
            "trt_engine_cache_path": os.fspath(folder),
            # Each run then borrows its memory from the arena, which has the ceiling.
            "trt_context_memory_sharing_enable": True,
        }
        if spec.memory:
            options["trt_max_workspace_size"] = int(spec.memory * _WORKSPACE_SHARE)
        graph = edited(spec.files[0], [*self._edits, partial(fix_input_shapes, shapes=inputs)])
        session = ort.gpu_session(graph, spec, [(ort.TENSORRT, options)])
        # Parts of a graph may be built only at the first run, and they belong in the cache too.
        kind = np.uint8 if self.takes_bytes else np.float32
        session.run(None, {name: np.ones(sides, kind) for name, sides in inputs.items()})
        return session
