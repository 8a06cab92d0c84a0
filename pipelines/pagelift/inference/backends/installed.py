"""Whether each runtime can run here, and the fix if not. No runtime is imported to find out."""

from __future__ import annotations

import ctypes
import re
from functools import cache
from importlib import metadata

from pagelift.inference.devices import Gpu
from pagelift.system.extras import install_command

ORT_GPU_FIX = install_command("gpu")
TENSORRT_FIX = install_command("tensorrt")
PADDLE_FIX = install_command("paddle")
PADDLE_GPU_FIX = (
    f"{install_command('paddle-gpu')} --index URL, with the index from Paddle's installation guide"
)
OPENCV_FIX = f"apt-get install libgl1 libglib2.0-0, or without root: {install_command('headless')}"
# For each major version of CUDA: the oldest driver, and the lowest compute capability, that it runs on.
_CUDA_NEEDS = {12: (525, 5.0), 13: (580, 7.5)}


@cache
def version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


@cache
def tensorrt_version() -> str | None:
    """The version of TensorRT's wheel, or "10" where the system has its library."""
    if wheel := next(filter(None, map(version, ("tensorrt-cu13", "tensorrt-cu12", "tensorrt"))), None):
        return wheel
    try:
        ctypes.CDLL("libnvinfer.so.10")
    except OSError:
        return None
    return "10"


def cudnn_wheels() -> set[str]:
    """The installed wheels of cuDNN. All of them write the same files, so only one can work."""
    return set(filter(version, (f"nvidia-cudnn-cu{cuda}" for cuda in (11, 12, 13))))


@cache
def cuda_of_onnxruntime() -> int | None:
    """The major version of CUDA that onnxruntime-gpu links, as its `cuda` extra says."""
    requirements = " ".join(metadata.requires("onnxruntime-gpu") or ())
    found = re.search(r"nvidia-cuda-runtime\D*(\d+)", requirements)
    return int(found[1]) if found else None


def cuda_obstacle(gpu: Gpu) -> str | None:
    """Why the installed onnxruntime-gpu can't use this card or its driver."""
    cuda = cuda_of_onnxruntime()
    if cuda is None or cuda not in _CUDA_NEEDS:
        return None
    oldest_driver, lowest_capability = _CUDA_NEEDS[cuda]
    older_build = f"install an onnxruntime-gpu built for CUDA {cuda - 1}"
    if gpu.capability and gpu.capability < lowest_capability:
        return (
            f"onnxruntime-gpu links CUDA {cuda}, which has dropped cards as old as {gpu.name}; {older_build}"
        )
    driver = gpu.driver.partition(".")[0]
    if driver.isdigit() and int(driver) < oldest_driver:
        return (
            f"onnxruntime-gpu links CUDA {cuda}, which needs driver {oldest_driver} or later, not {gpu.driver}; "
            f"update the NVIDIA driver, or {older_build}"
        )
    return None


def onnxruntime_obstacle(gpu: Gpu | None) -> str | None:
    if gpu is None:
        return None
    if not version("onnxruntime-gpu"):
        return f"onnxruntime-gpu is not installed; run: {ORT_GPU_FIX}"
    return cuda_obstacle(gpu)


def tensorrt_obstacle(gpu: Gpu | None) -> str | None:
    if cause := onnxruntime_obstacle(gpu):
        return cause
    if not (found := tensorrt_version()):
        return f"TensorRT is not installed; run: {TENSORRT_FIX}"
    if found.partition(".")[0] != "10":
        return f"onnxruntime-gpu links TensorRT 10, not {found}; run: {TENSORRT_FIX}"
    return None


def openvino_obstacle(_: Gpu | None) -> str | None:
    return None if version("openvino") else f"it is not installed; run: {install_command('openvino')}"


def paddle_obstacle(gpu: Gpu | None) -> str | None:
    found = version("paddlepaddle-gpu") or (None if gpu else version("paddlepaddle"))
    fix = PADDLE_GPU_FIX if gpu else PADDLE_FIX
    if not found:
        return f"paddlepaddle{'-gpu' if gpu else ''} is not installed; run: {fix}"
    if found.startswith("2."):
        return f"Paddle {found} is too old for official models; run: {fix}"
    return None
