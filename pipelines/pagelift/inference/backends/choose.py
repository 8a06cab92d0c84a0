"""Which backends can run a model on a device."""

from __future__ import annotations

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pagelift.config.backends import BACKENDS, BackendName, Precision, WeightsFormat
from pagelift.config.settings import BackendChoice
from pagelift.inference.devices import Gpu

if TYPE_CHECKING:
    from pagelift.inference.backends.base import Session, SessionSpec


def open_session(name: BackendName, spec: SessionSpec) -> Session:
    session: Session = resolve_name(f"{__package__}.{BACKENDS[name].session}")(spec)
    return session


def obstacle(
    name: BackendName, gpu: Gpu | None, precision: Precision = "fp32", planned: bool = False
) -> str | None:
    """Why a backend can't run on a GPU, or with no `gpu` on the CPU; None if it should."""
    backend = BACKENDS[name]
    precisions = backend.gpu if gpu else backend.cpu
    if not precisions:
        return "it runs only on the CPU; use --device cpu" if gpu else "it needs an NVIDIA GPU"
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
    return runtime_obstacle(name, gpu)


def runtime_obstacle(name: BackendName, gpu: Gpu | None) -> str | None:
    """Why a backend's runtime can't be used here, with the fix."""
    reason: str | None = resolve_name(f"{__package__}.{BACKENDS[name].obstacle}")(gpu)
    return reason


def candidates(
    choice: BackendChoice, gpu: Gpu | None, precision: Precision, planned: bool
) -> list[BackendName]:
    """The backends to try for a choice, the best first."""
    names = [name for name in BACKENDS if BACKENDS[name].automatic] if choice == "auto" else [choice]
    return [name for name in names if obstacle(name, gpu, precision, planned) is None]


def formats_of(names: Iterable[BackendName]) -> list[WeightsFormat]:
    return list(dict.fromkeys(kind for name in names for kind in BACKENDS[name].formats))
