"""Which backends can run here, judged from package metadata so that nothing is imported."""

from __future__ import annotations

from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagelift.config.settings import Backend, BackendChoice, Precision
    from pagelift.inference.models.folder import Format

# In the order in which `auto` tries them; docs/performance.md has the measurements.
FORMATS: dict[Backend, tuple[Format, ...]] = {
    "onnxruntime": ("onnx",),
    "tensorrt": ("onnx",),
    "openvino": ("onnx", "pdmodel"),
    "paddle": ("pir", "pdmodel"),
}
ORT_GPU_MEND = "pip uninstall -y onnxruntime onnxruntime-gpu && pip install 'onnxruntime-gpu[cuda,cudnn]'"
PADDLE_GPU_MEND = (
    "pip uninstall -y paddlepaddle paddlepaddle-gpu, then install paddlepaddle-gpu 3.x "
    "from Paddle's own index, as docs/backends.md shows"
)
OPENCV_MEND = (
    "apt-get install libgl1 libglib2.0-0, or without root: "
    "pip install --force-reinstall --no-deps opencv-contrib-python-headless==4.10.0.84"
)
PADDLE_MEND = "pip install 'paddlepaddle>=3.0,!=3.3.0,!=3.3.1' setuptools"
_PRECISIONS = {
    ("onnxruntime", False): ("fp32",),
    ("onnxruntime", True): ("fp32",),
    ("tensorrt", True): ("fp32", "fp16"),
    ("openvino", False): ("fp32", "fp16", "bf16"),
    ("paddle", False): ("fp32",),
    ("paddle", True): ("fp32", "fp16"),
}


@cache
def version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def tensorrt_version() -> str | None:
    return next(filter(None, map(version, ("tensorrt-cu13", "tensorrt-cu12", "tensorrt"))), None)


def obstacle(backend: Backend, on_gpu: bool, precision: Precision = "fp32") -> str | None:
    """Why a backend can't run on a kind of device, with the mend; None if it should."""
    if (backend, on_gpu) not in _PRECISIONS:
        return (
            "it runs only on the CPU; use --device cpu"
            if on_gpu
            else "it needs an NVIDIA GPU; see `pagelift doctor`"
        )
    if precision not in _PRECISIONS[backend, on_gpu]:
        able = [
            f"{name} on {'a GPU' if gpu else 'the CPU'}"
            for (name, gpu), p in _PRECISIONS.items()
            if precision in p
        ]
        return f"it has no {precision} on this device; use --precision fp32, or {' or '.join(able)}"
    if backend == "openvino":
        return None if version("openvino") else "it is not installed; run: pip install openvino"
    if backend == "paddle":
        found = version("paddlepaddle-gpu") or (None if on_gpu else version("paddlepaddle"))
        mend = PADDLE_GPU_MEND if on_gpu else PADDLE_MEND
        if not found:
            return f"paddlepaddle{'-gpu' if on_gpu else ''} is not installed; run: {mend}"
        return (
            f"Paddle {found} is too old for official models; run: {mend}" if found.startswith("2.") else None
        )
    if on_gpu and not version("onnxruntime-gpu"):
        return f"onnxruntime-gpu is not installed; run: {ORT_GPU_MEND}"
    return None


def candidates(choice: BackendChoice, on_gpu: bool, precision: Precision) -> list[Backend]:
    """The backends to try for a choice, the best first."""
    names = list(FORMATS) if choice == "auto" else [choice]
    if choice == "auto" and (precision == "fp32" or not tensorrt_version()):
        names.remove("tensorrt")  # its builds take minutes, which only half precision repays
    return [name for name in names if obstacle(name, on_gpu, precision) is None]


def formats_of(backends: list[Backend]) -> list[Format]:
    return list(dict.fromkeys(kind for backend in backends for kind in FORMATS[backend]))
