"""ONNX Runtime, on the CPU and on CUDA."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import onnxruntime
from onnxruntime import InferenceSession as InferenceSession

from pagelift.config.catalog import needed_outputs
from pagelift.geometry.arrays import Array
from pagelift.inference.backends.base import CacheState, Session, SessionSpec
from pagelift.inference.backends.installed import ORT_GPU_FIX, TENSORRT_FIX
from pagelift.inference.graphs import cpu, gpu, int8
from pagelift.inference.graphs.editing import Edit, edited, parsed
from pagelift.inference.graphs.warp import give_warp
from pagelift.inference.head import Head, Layer
from pagelift.inference.shapes.sizes import Signature
from pagelift.records.errors import brief

if TYPE_CHECKING:
    from onnx import ModelProto

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
TENSORRT = "TensorrtExecutionProvider"
Providers = list[tuple[str, dict[str, object]]]
_ERRORS_ONLY = 3
_GROW_AS_REQUESTED = 1  # an arena's strategy; the other doubles it each time


class OrtSession:
    backend = "onnxruntime"
    state: CacheState = "loaded"
    takes_threads = False
    head: Head | None = None
    quick: Session | None = None

    def __init__(self, spec: SessionSpec) -> None:
        edits = [*_arithmetic_edits(spec), *interface_edits(spec)]
        if spec.alphabet:
            edits.append(partial(self._take_off_head, alphabet=spec.alphabet))
        graph = edited(spec.files[0], edits) if edits else spec.files[0]
        if spec.gpu:
            self._session = gpu_session(graph, spec, [])
        elif spec.planned:
            _share_arena(CPU, 0, spec.memory)
            self._session = _session(graph, spec.threads, [(CPU, {})], shared_arena=True)
        else:
            # A line is too small to keep several threads busy, so each thread takes lines of its own.
            self.takes_threads = spec.kind.answer == "frames"
            self._session = cpu_session(graph, 1 if self.takes_threads else spec.threads)
        self.device = device_of(self._session)
        self.precision: str = spec.precision
        self.signature = signature_of(self._session)
        self.takes_bytes = takes_bytes(self._session)
        if spec.int8_first and isinstance(graph, bytes):
            self._add_quick(graph)

    def _add_quick(self, graph: bytes) -> None:
        """Set `quick` to an int8 copy of the graph, if it can be quantised. The copy shares this session's last layer."""
        model = parsed(graph)
        if int8.applies_to(model):
            int8.quantise(model)
            quick = copy.copy(self)
            quick._session, quick.precision = cpu_session(model.SerializeToString(), 1), "int8"
            self.quick, self.precision = quick, "int8+fp32"

    def _take_off_head(self, model: ModelProto, alphabet: Sequence[str]) -> None:
        if layer := cpu.take_off_head(model, len(alphabet)):
            self.head = Head(*layer, alphabet, as_layer)

    def run(self, feed: Mapping[str, Array]) -> list[Array]:
        return list(self._session.run(None, feed))


def as_layer(weights: Array, bias: Array) -> Layer:
    """Return a function that runs a linear layer and a softmax in ONNX Runtime.

    That is twice as fast as NumPy, which would rearrange the weights for each line.
    """
    session = cpu_session(cpu.head_alone(weights, bias), 1)
    return lambda features: session.run(None, {"features": features})[0]


def _arithmetic_edits(spec: SessionSpec) -> list[Edit]:
    edits: list[Edit] = [] if spec.gpu else [cpu.zero_tiny_weights]
    if spec.free_height:
        edits.append(cpu.free_height)
    if spec.planned:
        edits.append(gpu.regroup_depthwise)
    if spec.precision == "fp16":
        edits.append(gpu.half_precision)
    if spec.precision == "int8":
        edits.append(int8.quantise)
    return edits


def interface_edits(spec: SessionSpec) -> list[Edit]:
    """The edits that change what goes into a graph and what comes out."""
    kind = spec.kind
    if kind.may_give_warp:
        return [give_warp]
    if count := needed_outputs(spec.model):
        return [partial(gpu.keep_outputs, count=count)]
    if not spec.planned or kind.answer == "tensors":
        return []
    return [
        partial(gpu.take_bytes, scale=spec.normalisation.scale, shift=spec.normalisation.shift),
        gpu.give_map_as_bytes if kind.answer == "map" else gpu.give_best_class,
    ]


def cpu_session(graph: Path | bytes, threads: int) -> InferenceSession:
    return _session(graph, threads, [(CPU, {})])


def gpu_session(graph: Path | bytes, spec: SessionSpec, before_cuda: Providers) -> InferenceSession:
    assert spec.gpu
    cuda: dict[str, object] = {
        "device_id": spec.gpu.index,
        "arena_extend_strategy": "kSameAsRequested",
        "cudnn_conv_algo_search": spec.cudnn_search.upper(),
        "cudnn_conv_use_max_workspace": "0",
    }
    providers = [*before_cuda, (CUDA, cuda)]
    wanted = providers[0][0]
    if wanted not in onnxruntime.get_available_providers():
        raise RuntimeError(f"this onnxruntime has no {wanted}; run: {ORT_GPU_FIX}")
    _load_cuda_libraries()
    _share_arena(CUDA, spec.gpu.index, spec.memory)
    session = _session(graph, 1, providers, shared_arena=True)
    if session.get_providers()[0] != wanted:  # it only logs a provider that fails to start
        fix = TENSORRT_FIX if wanted == TENSORRT else ORT_GPU_FIX
        raise RuntimeError(f"{wanted} did not start, most likely for a missing library; run: {fix}")
    return session


def signature_of(session: InferenceSession) -> Signature:
    return {
        node.name: tuple(side if isinstance(side, int) and side > 0 else None for side in node.shape)
        for node in session.get_inputs()
    }


def takes_bytes(session: InferenceSession) -> bool:
    return bool(session.get_inputs()[0].type == "tensor(uint8)")


def device_of(session: InferenceSession) -> str:
    provider = session.get_providers()[0]
    return "cpu" if provider == CPU else f"gpu:{session.get_provider_options()[provider]['device_id']}"


def _session(
    graph: Path | bytes, threads: int, providers: Providers, shared_arena: bool = False
) -> InferenceSession:
    onnxruntime.set_default_logger_severity(_ERRORS_ONLY)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _ERRORS_ONLY
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    # A memory plan is kept for every shape seen, and an arena for every session: both only grow.
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.use_env_allocators", str(int(shared_arena)))
    session = onnxruntime.InferenceSession(graph, options, providers=providers, enable_fallback=False)
    session._model_bytes = None  # a second copy of the weights, kept only to change providers later
    return session


@cache
def _load_cuda_libraries() -> None:
    """Preload the CUDA libraries, since those that came as wheels are on no search path."""
    onnxruntime.preload_dlls()


@cache
def _share_arena(provider: str, device: int, ceiling: int | None) -> None:
    """Create the one pool that all planned sessions take memory from, so that one ceiling holds for all."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cuda" if provider == CUDA else "Cpu",
        onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR,
        device,
        onnxruntime.OrtMemType.DEFAULT,
    )
    limits = {"arena_extend_strategy": _GROW_AS_REQUESTED} | ({"max_mem": ceiling} if ceiling else {})
    options = {"device_id": str(device)} if provider == CUDA else {}
    try:
        onnxruntime.create_and_register_allocator_v2(
            provider, memory, options, onnxruntime.OrtArenaCfg(limits)
        )
    except Exception as error:  # this is the first call into CUDA
        raise RuntimeError(f"{provider} did not start ({brief(error, 150)}); run: {ORT_GPU_FIX}") from error
