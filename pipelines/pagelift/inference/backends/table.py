"""The table of backends, and which of them can run a model on a device."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pagelift.inference.backends import installed
from pagelift.inference.devices import Gpu

if TYPE_CHECKING:
    from pagelift.config.settings import BackendChoice, BackendName, Precision
    from pagelift.inference.backends.base import Session, SessionSpec
    from pagelift.inference.models.folder import WeightsFormat


@dataclass(frozen=True)
class Backend:
    session: str  # its class, as module:name below this package; imported only when it is used
    formats: tuple[WeightsFormat, ...]
    obstacle: Callable[[Gpu | None], str | None]
    cpu: tuple[Precision, ...] = ()
    gpu: tuple[Precision, ...] = ()
    automatic: bool = True  # `auto` may choose it

    def open(self, spec: SessionSpec) -> Session:
        session: Session = resolve_name(f"{__package__}.{self.session}")(spec)
        return session


# In the order in which `auto` tries them; docs/performance.md has the measurements.
BACKENDS: dict[BackendName, Backend] = {
    "onnxruntime": Backend(
        "ort:OrtSession",
        ("onnx",),
        installed.onnxruntime_obstacle,
        cpu=("fp32", "int8"),
        gpu=("fp32", "fp16"),
    ),
    "tensorrt": Backend(  # its builds take minutes
        "tensorrt:TensorRtSession",
        ("onnx",),
        installed.tensorrt_obstacle,
        gpu=("fp32", "fp16"),
        automatic=False,
    ),
    "openvino": Backend(
        "openvino:OpenVinoSession",
        ("onnx", "pdmodel"),
        installed.openvino_obstacle,
        cpu=("fp32", "fp16", "bf16"),
    ),
    "paddle": Backend(
        "paddle:PaddleSession",
        ("pir", "pdmodel"),
        installed.paddle_obstacle,
        cpu=("fp32",),
        gpu=("fp32", "fp16"),
    ),
}


def obstacle(
    name: BackendName, gpu: Gpu | None, precision: Precision = "fp32", planned: bool = False
) -> str | None:
    """Why a backend can't run on a GPU, or with no `gpu` on the CPU; None if it should."""
    backend = BACKENDS[name]
    precisions = backend.gpu if gpu else backend.cpu
    if not precisions:
        return (
            "it runs only on the CPU; use --device cpu"
            if gpu
            else "it needs an NVIDIA GPU; see `pagelift doctor`"
        )
    if planned and name == "onnxruntime":  # the CPU provider runs the GPU's graphs too, though no faster
        if precision == "int8":
            return "it has no int8 on a GPU or with shared engines; use --precision rec=fp32"
        precisions = backend.gpu
    if precision not in precisions:
        able = [
            f"{other} on {device}"
            for other, entry in BACKENDS.items()
            for device, offered in (("the CPU", entry.cpu), ("a GPU", entry.gpu))
            if precision in offered
        ]
        return f"it has no {precision} on this device; use --precision fp32, or {' or '.join(able)}"
    return backend.obstacle(gpu)


def candidates(
    choice: BackendChoice, gpu: Gpu | None, precision: Precision, planned: bool
) -> list[BackendName]:
    """The backends to try for a choice, the best first."""
    names = [name for name in BACKENDS if BACKENDS[name].automatic] if choice == "auto" else [choice]
    return [name for name in names if obstacle(name, gpu, precision, planned) is None]


def formats_of(names: Iterable[BackendName]) -> list[WeightsFormat]:
    return list(dict.fromkeys(kind for name in names for kind in BACKENDS[name].formats))
