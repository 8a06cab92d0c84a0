"""OpenVINO on the CPU."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import openvino

from pagelift.geometry.arrays import Array
from pagelift.inference.backends import cache
from pagelift.inference.backends.base import Session, SessionSpec
from pagelift.inference.graphs.cpu import free_height, zero_tiny_weights
from pagelift.inference.graphs.editing import Edit, edited
from pagelift.inference.graphs.warp import give_warp
from pagelift.inference.head import Head
from pagelift.inference.shapes.sizes import Signature

_TYPES = {"fp32": "f32", "fp16": "f16", "bf16": "bf16"}
# Kernels are kept for each shape seen, 5000 by default.
_KERNELS_KEPT = 256


class OpenVinoSession:
    backend = "openvino"
    takes_threads = False
    head: Head | None = None
    quick: Session | None = None
    takes_bytes = False

    def __init__(self, spec: SessionSpec) -> None:
        core = openvino.Core()
        if spec.precision.upper() not in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
            raise RuntimeError(f"this CPU has no {spec.precision}; use --precision fp32")
        config = {
            "INFERENCE_PRECISION_HINT": _TYPES[spec.precision],  # unasked, it takes bf16 where it can
            "INFERENCE_NUM_THREADS": spec.threads,
            "NUM_STREAMS": 1,
            "ENABLE_CPU_PINNING": False,  # or every worker is pinned to the first core
            "CPU_RUNTIME_CACHE_CAPACITY": str(_KERNELS_KEPT),
        }
        file = spec.files[0]
        edits: list[Edit] = [zero_tiny_weights] if file.suffix == ".onnx" else []
        if spec.free_height:
            edits.append(free_height)
        if spec.kind.may_give_warp and file.suffix == ".onnx":
            edits.append(give_warp)
        model = core.read_model(edited(file, edits) if edits else os.fspath(file))
        self.signature: Signature = {
            port.any_name: tuple(side.get_length() if side.is_static else None for side in port.partial_shape)
            for port in model.inputs
        }
        spec.shape.on(self.signature)  # refuse a wrong range before the build

        def compile_in(folder: Path) -> Any:
            return core.compile_model(model, "CPU", {**config, "CACHE_DIR": os.fspath(folder)})

        entry = cache.entry_for(spec, "openvino", openvino.__version__)
        compiled, self.state = cache.load_or_build(entry, compile_in)
        if not compiled.get_property("LOADED_FROM_CACHE"):
            self.state = "built"
        ran = compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()
        self.precision = next(name for name, kind in _TYPES.items() if kind == ran)
        self.device = "".join(compiled.get_property("EXECUTION_DEVICES")).lower()
        self._request = compiled.create_infer_request()

    def run(self, feed: Mapping[str, Array]) -> list[Array]:
        return list(self._request.infer(dict(feed)).to_tuple())
