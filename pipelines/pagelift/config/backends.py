"""The table of backends. Each is a module in inference/backends/, which is imported only when it is used."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

BackendName = str
Precision = Literal["fp32", "fp16", "bf16", "int8"]
WeightsFormat = Literal["onnx", "pir", "pdmodel"]


@dataclass(frozen=True)
class Backend:
    session: str  # its class, as module:name
    formats: tuple[WeightsFormat, ...]
    obstacle: str  # a function, as module:name, that says why it can't run here, or gives None
    cpu: tuple[Precision, ...] = ()
    gpu: tuple[Precision, ...] = ()
    automatic: bool = True  # `auto` may choose it


# In the order in which `auto` tries them; docs/performance.md has the measurements.
BACKENDS: dict[BackendName, Backend] = {
    "onnxruntime": Backend(
        "ort:OrtSession",
        ("onnx",),
        "installed:onnxruntime_obstacle",
        cpu=("fp32", "int8"),
        gpu=("fp32", "fp16"),
    ),
    "tensorrt": Backend(  # its builds take minutes
        "tensorrt:TensorRtSession",
        ("onnx",),
        "installed:tensorrt_obstacle",
        gpu=("fp32", "fp16"),
        automatic=False,
    ),
    "openvino": Backend(
        "openvino:OpenVinoSession",
        ("onnx", "pdmodel"),
        "installed:openvino_obstacle",
        cpu=("fp32", "fp16", "bf16"),
    ),
    "paddle": Backend(
        "paddle:PaddleSession",
        ("pir", "pdmodel"),
        "installed:paddle_obstacle",
        cpu=("fp32",),
        gpu=("fp32", "fp16"),
    ),
}
