"""What this machine can run, and the known clashes, each with its fix."""

from __future__ import annotations

import platform
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

from pagelift import __version__
from pagelift.config.backends import BACKENDS, BackendName
from pagelift.config.catalog import PAGE_MODEL
from pagelift.config.settings import Settings
from pagelift.inference.backends import installed
from pagelift.inference.backends.choose import obstacle
from pagelift.inference.devices import Gpu, driver_problem, find_gpus, usable_cores, usable_memory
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
_PROVIDERS = "import pagelift.inference, onnxruntime; print(*onnxruntime.get_available_providers())"


@dataclass(frozen=True)
class Problem:
    problem: str
    fix: str


def examine(settings: Settings) -> dict[str, Any]:
    gpus, store = find_gpus(), ModelStore(settings)
    obstacles = {
        backend: {"cpu": obstacle(backend, None), "gpu": _gpu_obstacle(backend, gpus)} for backend in BACKENDS
    }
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
            **{name: installed.version(name) for name in _PACKAGES},
            "tensorrt": installed.tensorrt_version(),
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
        "problems": [
            {**asdict(problem), "mend": problem.fix}  # programs may read the fix under either key
            for problem in (*find_problems(gpus), *_missing_models(settings, store))
        ],
    }


def _reads(backend: BackendName, folder: ModelFolder) -> bool:
    formats = set(BACKENDS[backend].formats) & set(folder.formats)
    if backend == "openvino" and folder.path.name.startswith("SLANe"):
        formats.discard("onnx")  # it rejects the Loop in every ONNX export of these
    return bool(formats)


def _gpu_obstacle(backend: BackendName, gpus: Sequence[Gpu]) -> str | None:
    if not BACKENDS[backend].gpu:
        return "it runs only on the CPU"
    if not gpus:
        return "no GPU was found"
    cause = obstacle(backend, gpus[0])
    if not cause and backend in ("onnxruntime", "tensorrt") and not onnxruntime_has_cuda():
        return f"the installed onnxruntime has no CUDA provider; run: {installed.ORT_GPU_FIX}"
    return cause


def find_problems(gpus: Sequence[Gpu]) -> list[Problem]:
    return [*_gpu_problems(gpus), *_paddle_problems(bool(gpus)), *_opencv_problems()]


def _gpu_problems(gpus: Sequence[Gpu]) -> Iterator[Problem]:
    version = installed.version
    if cause := driver_problem():
        yield Problem(
            f"the NVIDIA driver does not answer: {cause}", "reinstall it, then check with: nvidia-smi"
        )
    if version("onnxruntime") and version("onnxruntime-gpu"):
        state = "so an upgrade breaks one" if onnxruntime_has_cuda() else "and the CPU build has won"
        yield Problem(f"onnxruntime and onnxruntime-gpu share one folder, {state}", installed.ORT_GPU_FIX)
    elif gpus and not version("onnxruntime-gpu") and not version("paddlepaddle-gpu"):
        yield Problem("a GPU is present, but no runtime for it is installed", installed.ORT_GPU_FIX)
    if len(wheels := sorted(installed.cudnn_wheels())) > 1:
        yield Problem(
            f"{' and '.join(wheels)} have overwritten each other's libraries",
            f"uninstall them, onnxruntime-gpu and paddlepaddle-gpu; then run only one of: {installed.ORT_GPU_FIX}; "
            f"{installed.PADDLE_GPU_FIX}",
        )
    if version("onnxruntime-gpu"):
        for cause in dict.fromkeys(filter(None, map(installed.cuda_obstacle, gpus))):
            yield Problem(*cause.split("; ", 1))
    if (tensorrt := installed.tensorrt_version()) and tensorrt.partition(".")[0] != "10":
        yield Problem(f"onnxruntime-gpu links TensorRT 10, not {tensorrt}", installed.TENSORRT_FIX)


def _paddle_problems(has_gpu: bool) -> Iterator[Problem]:
    gpu_build, cpu_build = installed.version("paddlepaddle-gpu"), installed.version("paddlepaddle")
    paddle = gpu_build or cpu_build or ""
    fix = installed.PADDLE_GPU_FIX if gpu_build else installed.PADDLE_FIX
    if paddle.startswith("2."):
        yield Problem(f"Paddle {paddle} can't load official models, which need 3.x", fix)
    if paddle in ("3.3.0", "3.3.1"):
        yield Problem(f"Paddle {paddle} fails with oneDNN, so it runs slowly on the CPU", fix)
    if cpu_build and (has_gpu or gpu_build):
        yield Problem("the CPU build of Paddle is installed, which can't use a GPU", installed.PADDLE_GPU_FIX)


def _opencv_problems() -> Iterator[Problem]:
    attempt = _in_another_process("import cv2")
    if attempt.returncode:
        cause = attempt.stderr.strip().rpartition("\n")[2]
        lacks_libgl = "libgl" in cause.lower()
        yield Problem(
            "libGL is missing, so OpenCV does not load" if lacks_libgl else f"OpenCV does not load: {cause}",
            installed.OPENCV_FIX,
        )


def _missing_models(settings: Settings, store: ModelStore) -> Iterator[Problem]:
    for stage in settings.stages_in_use():
        if settings.stages[stage].model == PAGE_MODEL or store.at_hand(stage):
            continue
        effect = (
            "scans are parsed without it" if settings.can_do_without(stage) else "pages that need it fail"
        )
        if settings.models_dir:
            where, fix = f"is not in {settings.models_dir}, so {effect}", "copy its folder there"
        else:
            where, fix = f"is not downloaded yet; without the hub, {effect}", "pagelift models pull"
        yield Problem(f"the {stage} model, {store.wanted(stage)[0]}, {where}", fix)


@cache
def onnxruntime_has_cuda() -> bool:
    return "CUDAExecutionProvider" in _in_another_process(_PROVIDERS).stdout.split()


def _in_another_process(code: str) -> subprocess.CompletedProcess[str]:
    """Run Python code in a subprocess, since a broken install may crash on import."""
    return subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
