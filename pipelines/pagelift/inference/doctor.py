"""What this machine can run, and the known clashes, each with its mend."""

from __future__ import annotations

import ctypes
import json
import platform
import subprocess
import sys
from dataclasses import asdict, dataclass
from typing import Any

from pagelift import __version__
from pagelift.config.settings import Backend, Settings
from pagelift.inference.backends import runtimes
from pagelift.inference.devices import driver_problem, find_gpus, usable_cores, usable_memory
from pagelift.inference.models.folder import ModelFolder
from pagelift.inference.models.store import ModelStore

_PACKAGES = (
    "onnxruntime",
    "onnxruntime-gpu",
    "openvino",
    "paddlepaddle",
    "paddlepaddle-gpu",
    "paddlex",
    "pymupdf",
)
_PROVIDERS = (
    "import pagelift.inference, json, onnxruntime; print(json.dumps(onnxruntime.get_available_providers()))"
)


@dataclass(frozen=True)
class Problem:
    problem: str
    mend: str


def examine(settings: Settings) -> dict[str, Any]:
    gpus, store = find_gpus(), ModelStore(settings)
    obstacles = {
        backend: {device: runtimes.obstacle(backend, device == "gpu") for device in ("cpu", "gpu")}
        for backend in runtimes.FORMATS
    }
    for backend in obstacles.values() if not gpus else ():
        backend["gpu"] = "no GPU was found"
    usable = [backend for backend, causes in obstacles.items() if None in causes.values()]
    return {
        "pagelift": __version__,
        "python": platform.python_version(),
        "devices": {
            "cores": usable_cores(),
            "memory": usable_memory(),
            "gpus": [asdict(gpu) for gpu in gpus],
        },
        "runtimes": {
            **{name: runtimes.version(name) for name in _PACKAGES},
            "tensorrt": runtimes.tensorrt_version(),
        },
        "backends": {
            backend: {device: {"usable": cause is None, "cause": cause} for device, cause in causes.items()}
            for backend, causes in obstacles.items()
        },
        "models": [
            {
                "name": folder.path.name,
                "path": str(folder.path),
                "backends": [b for b in usable if _reads(b, folder)],
            }
            for folder in store.everything()
        ],
        "problems": [asdict(problem) for problem in find_problems(bool(gpus))],
    }


def _reads(backend: Backend, folder: ModelFolder) -> bool:
    formats = set(runtimes.FORMATS[backend]) & set(folder.formats)
    if backend == "openvino" and folder.path.name.startswith("SLANe"):
        formats.discard("onnx")  # it rejects the Loop in every ONNX export of these
    return bool(formats)


def find_problems(has_gpu: bool) -> list[Problem]:
    version, found = runtimes.version, []
    if cause := driver_problem():
        found.append(
            Problem(
                f"the NVIDIA driver does not answer: {cause}", "reinstall it, then check with: nvidia-smi"
            )
        )
    if version("onnxruntime") and version("onnxruntime-gpu"):
        state = (
            "and the CPU build has won"
            if "CUDAExecutionProvider" not in _providers()
            else "so an upgrade breaks one"
        )
        found.append(
            Problem(f"onnxruntime and onnxruntime-gpu share one folder, {state}", runtimes.ORT_GPU_MEND)
        )
    elif has_gpu and not version("onnxruntime-gpu") and not version("paddlepaddle-gpu"):
        found.append(Problem("a GPU is present, but no runtime for it is installed", runtimes.ORT_GPU_MEND))
    paddle = version("paddlepaddle-gpu") or version("paddlepaddle") or ""
    paddle_mend = runtimes.PADDLE_GPU_MEND if version("paddlepaddle-gpu") else runtimes.PADDLE_MEND
    if paddle.startswith("2."):
        found.append(Problem(f"Paddle {paddle} can't load official models, which need 3.x", paddle_mend))
    if paddle in ("3.3.0", "3.3.1"):
        found.append(Problem(f"Paddle {paddle} fails with oneDNN, so it runs slowly on the CPU", paddle_mend))
    if version("paddlepaddle") and (has_gpu or version("paddlepaddle-gpu")):
        found.append(
            Problem("the CPU build of Paddle is installed, which can't use a GPU", runtimes.PADDLE_GPU_MEND)
        )
    if (tensorrt := runtimes.tensorrt_version()) and not tensorrt.startswith("10."):
        found.append(
            Problem(f"onnxruntime-gpu links TensorRT 10, not {tensorrt}", "pip install 'tensorrt-cu13<11'")
        )
    if not (has_libgl() or version("opencv-contrib-python-headless")):
        found.append(Problem("libGL is missing, so OpenCV does not load", runtimes.OPENCV_MEND))
    return found


def has_libgl() -> bool:
    try:
        return sys.platform != "linux" or bool(ctypes.CDLL("libGL.so.1"))
    except OSError:
        return False


def _providers() -> list[str]:
    """Asked in another process, since a broken install may crash on import."""
    answer = subprocess.run([sys.executable, "-P", "-c", _PROVIDERS], capture_output=True, text=True)
    return list(json.loads(answer.stdout.splitlines()[-1])) if answer.returncode == 0 else []
