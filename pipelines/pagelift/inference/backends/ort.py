"""ONNX Runtime: the CPU, CUDA and TensorRT providers."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from pagelift.config.values import show_shape
from pagelift.inference.backends import cache, runtimes
from pagelift.inference.backends.base import Array, CacheState, Request
from pagelift.inference.graphs import with_free_height
from pagelift.inference.shapes import Signature

_CPU, _CUDA, _TENSORRT = "CPUExecutionProvider", "CUDAExecutionProvider", "TensorrtExecutionProvider"
_ERRORS_ONLY = 3


def cpu_session(graph: Path | bytes, threads: int) -> Any:
    return _session(graph, threads, [(_CPU, {})])


class OrtEngine:
    state: CacheState = "loaded"
    lanes = 1

    def __init__(self, request: Request, tensorrt: bool = False) -> None:
        file = request.files[0]
        if request.gpu is None:
            # A line is too small to keep several threads busy, so each thread takes lines of its own.
            self.lanes = request.threads if request.shape.stage == "rec" else 1
            graph = with_free_height(file) if request.free_height else file
            self._session = cpu_session(graph, request.threads // self.lanes)
        elif tensorrt:
            with contextlib.suppress(ImportError):  # the wheel's libraries are found once it is imported
                import tensorrt as _  # noqa: F401
            versions = f"{onnxruntime.__version__} {runtimes.tensorrt_version()}"
            entry = cache.entry_for(request, "tensorrt", versions)
            self._session, self.state = cache.load_or_build(
                entry, lambda folder: _build_tensorrt(request, folder)
            )
        else:
            self._session = _gpu_session(request, [(_CUDA, _cuda_options(request))])
        provider = self._session.get_providers()[0]
        options = self._session.get_provider_options().get(provider, {})
        self.backend = "tensorrt" if provider == _TENSORRT else "onnxruntime"
        self.device = "cpu" if provider == _CPU else f"gpu:{options['device_id']}"
        self.precision = "fp16" if str(options.get("trt_fp16_enable")).lower() in ("1", "true") else "fp32"
        self.signature = _signature(self._session)
        self._run_options = onnxruntime.RunOptions()
        if request.gpu and request.gpu_memory:
            # The limit holds for each session's arena. Sessions run one at a time, so if each gives
            # its memory back after a run, it holds for all of them.
            self._run_options.add_run_config_entry("memory.enable_memory_arena_shrinkage", self.device)

    def run(self, feed: Mapping[str, Array]) -> list[Array]:
        return list(self._session.run(None, feed, self._run_options))


def _session(graph: Path | bytes, threads: int, providers: list[tuple[str, dict[str, Any]]]) -> Any:
    onnxruntime.set_default_logger_severity(_ERRORS_ONLY)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _ERRORS_ONLY
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    # A memory plan is kept for every shape seen, and an arena for every session: both only grow.
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=providers, enable_fallback=False)


def _signature(session: Any) -> Signature:
    return {
        node.name: tuple(side if isinstance(side, int) and side > 0 else None for side in node.shape)
        for node in session.get_inputs()
    }


def _gpu_session(request: Request, providers: list[tuple[str, dict[str, Any]]]) -> Any:
    wanted = providers[0][0]
    if wanted not in onnxruntime.get_available_providers():
        raise RuntimeError(f"this onnxruntime has no {wanted}; run: {runtimes.ORT_GPU_MEND}")
    onnxruntime.preload_dlls()
    session = _session(request.files[0], request.threads, providers)
    if session.get_providers()[0] != wanted:  # it only logs a provider that fails to start
        mend = "pip install 'tensorrt-cu13<11'" if wanted == _TENSORRT else runtimes.ORT_GPU_MEND
        raise RuntimeError(f"{wanted} did not start, most likely for a missing library; run: {mend}")
    return session


def _cuda_options(request: Request) -> dict[str, Any]:
    assert request.gpu
    options: dict[str, Any] = {
        "device_id": request.gpu.index,
        "arena_extend_strategy": "kSameAsRequested",
        "cudnn_conv_algo_search": request.cudnn_search.upper(),
        "cudnn_conv_use_max_workspace": "0",
    }
    return options | ({"gpu_mem_limit": request.gpu_memory} if request.gpu_memory else {})


def _build_tensorrt(request: Request, folder: Path) -> Any:
    assert request.gpu
    signature = _signature(cpu_session(request.files[0], threads=1))
    bounds = request.shape.for_every_input(signature)
    options: dict[str, Any] = {
        "device_id": request.gpu.index,
        "trt_fp16_enable": request.precision == "fp16",
        "trt_engine_cache_enable": True,
        "trt_engine_cache_path": os.fspath(folder),
    }
    if request.gpu_memory:
        options["trt_max_workspace_size"] = request.gpu_memory // 2
        options["trt_context_memory_sharing_enable"] = True
    # All three profiles must name every dynamic input, or they are dropped with only a log line.
    if dynamic := [name for name, dims in signature.items() if None in dims]:
        for index, which in enumerate(("min", "opt", "max")):
            shapes = (f"{name}:{show_shape(bounds[name][index])}" for name in dynamic)
            options[f"trt_profile_{which}_shapes"] = ",".join(shapes)
    session = _gpu_session(request, [(_TENSORRT, options), (_CUDA, _cuda_options(request))])
    # Parts of a graph may be built only at the first run, and they belong in the cache too.
    session.run(None, {name: np.ones(shapes[1], np.float32) for name, shapes in bounds.items()})
    return session
