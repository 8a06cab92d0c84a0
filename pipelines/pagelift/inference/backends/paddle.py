"""Paddle Inference: oneDNN on the CPU, CUDA on a GPU."""

from __future__ import annotations

import contextlib
import json
import logging
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from pagelift.config.catalog import dislikes_onednn, needed_outputs
from pagelift.geometry.arrays import Array
from pagelift.inference.backends import cache
from pagelift.inference.backends.base import CacheState, Session, SessionSpec, is_out_of_memory
from pagelift.inference.backends.installed import PADDLE_GPU_FIX
from pagelift.inference.head import Head
from pagelift.inference.shapes.sizes import Signature
from pagelift.records.errors import brief
from pagelift.system.files import write_json

log = logging.getLogger(__name__)

# oneDNN keeps kernels and buffers for each shape seen, without end unless it has a capacity.
_SHAPES_KEPT = 4
_FIRST_POOL_MB = 100
# Passes that PaddleX too leaves out on a GPU.
_BROKEN_ON_GPU = dict.fromkeys(("PP-DocLayoutV3", "PP-DocLayoutV4"), ("matmul_add_act_fuse_pass",))


@dataclass(frozen=True)
class Mode:
    """How much of Paddle's optimisation is on."""

    onednn: bool
    passes: bool = True
    deleted: tuple[str, ...] = ()

    def without_cause_of(self, error: Exception) -> tuple[Mode, str] | None:
        """The next mode to try, and the name of what it leaves out."""
        named = [name for name in re.findall(r"\b[a-z0-9_]+_pass\b", str(error)) if name not in self.deleted]
        if named and self.passes:
            return replace(self, deleted=(*self.deleted, named[0])), named[0]
        if self.onednn:
            return replace(self, onednn=False), "oneDNN"
        return (replace(self, passes=False), "its optimisation passes") if self.passes else None


class PaddleSession:
    backend = "paddle"
    takes_threads = False
    head: Head | None = None
    quick: Session | None = None
    takes_bytes = False
    state: CacheState = "loaded"

    def __init__(self, spec: SessionSpec) -> None:
        self._spec = spec
        self._paddle = _import_paddle(spec)
        if spec.gpu and spec.gpu.index >= self._paddle.device.cuda.device_count():
            raise RuntimeError(f"this build of Paddle sees no GPU; run: {PADDLE_GPU_FIX}")
        self._memo = cache.entry_for(spec, "paddle", self._paddle.__version__).with_suffix(".json")
        self._mode = self._remembered()
        self._predictor: Any = None
        self._attempt(None)
        self.signature: Signature = {
            name: tuple(side if side > 0 else None for side in shape)
            for name, shape in _inputs(self._paddle, spec.files[0]).items()
        }

    def run(self, feed: Mapping[str, Array]) -> list[Array]:
        return self._attempt(feed)

    def _attempt(self, feed: Mapping[str, Array] | None) -> list[Array]:
        """Create the predictor if need be and run it, giving up optimisations until that works."""
        mode, dropped, first_error = self._mode, list[str](), None
        while True:
            try:
                self._predictor = self._predictor or self._create(mode)
                outputs = [] if feed is None else self._infer(feed)
                break
            except Exception as error:
                if is_out_of_memory(error):
                    if self._predictor:
                        self._predictor.try_shrink_memory()
                    raise
                self._predictor, first_error = None, first_error or error
                if (step := mode.without_cause_of(error)) is None:
                    raise RuntimeError(brief(first_error)) from error
                mode = step[0]
                dropped.append(step[1])
        if first_error:
            cause = brief(first_error, 120)
            log.warning("Paddle runs %s without %s, after: %s", self._spec.model, ", ".join(dropped), cause)
            self._remember(mode)
        return outputs

    def _create(self, mode: Mode) -> Any:
        spec, inference = self._spec, self._paddle.inference
        config = inference.Config(*map(os.fspath, spec.files))
        config.disable_glog_info()
        if spec.gpu:
            kind = (
                inference.PrecisionType.Half if spec.precision == "fp16" else inference.PrecisionType.Float32
            )
            config.enable_use_gpu(_FIRST_POOL_MB, spec.gpu.index, kind)
            if spec.precision == "fp16":  # inputs and outputs stay in fp32
                config.exp_disable_mixed_precision_ops({"feed", "fetch"})
        else:
            config.disable_gpu()
            config.set_cpu_math_library_num_threads(spec.threads)
        if mode.onednn:
            config.enable_mkldnn()
            config.set_mkldnn_cache_capacity(_SHAPES_KEPT)
        else:
            config.disable_mkldnn()
        config.enable_new_ir(True)
        config.enable_new_executor()
        config.switch_ir_optim(mode.passes)
        broken = _BROKEN_ON_GPU.get(spec.model, ()) if spec.gpu else ()
        for name in (*spec.delete_passes, *broken, *mode.deleted):
            config.delete_pass(name)
        self.device = f"gpu:{config.gpu_device_id()}" if config.use_gpu() else "cpu"
        self.precision: str = spec.precision if config.use_gpu() else "fp32"
        if self.precision == "fp16" and not mode.passes:
            raise RuntimeError("fp16 needs Paddle's optimisation passes")
        return inference.create_predictor(config)

    def _infer(self, feed: Mapping[str, Array]) -> list[Array]:
        predictor = self._predictor
        for name, array in feed.items():
            handle = predictor.get_input_handle(name)
            handle.reshape(array.shape)
            handle.copy_from_cpu(np.ascontiguousarray(array))
        predictor.run()
        needed = predictor.get_output_names()[: needed_outputs(self._spec.model)]
        return [predictor.get_output_handle(name).copy_to_cpu() for name in needed]

    def _remembered(self) -> Mode:
        try:
            saved = json.loads(self._memo.read_bytes())
            return Mode(saved["onednn"], saved["passes"], tuple(saved["deleted"]))
        except (OSError, ValueError, KeyError, TypeError):
            return Mode(onednn=self._spec.gpu is None and not dislikes_onednn(self._spec.model))

    def _remember(self, mode: Mode) -> None:
        self._mode = mode
        with contextlib.suppress(OSError):  # without the note, the next start merely tries again
            self._memo.parent.mkdir(parents=True, exist_ok=True)
            write_json(self._memo, asdict(mode))


def _inputs(paddle: Any, graph: Path) -> dict[str, list[int]]:
    """Read the input shapes from a graph's file, since a predictor does not report them."""
    core = paddle.base.core
    if graph.suffix == ".json":
        program = paddle.pir.Program()
        core.deserialize_pir_program(os.fspath(graph), program)
        feeds = (op for op in program.global_block().ops if op.name() in ("pd_op.data", "pd_op.feed"))
        return {op.attrs()["name"]: op.result(0).shape for op in feeds}
    program = core.ProgramDesc(graph.read_bytes())
    return {
        name: program.block(0).find_var(name.encode()).shape() for name in program.get_feed_target_names()
    }


def _import_paddle(spec: SessionSpec) -> Any:
    # Paddle reads its allocator's flags from the environment, once.
    os.environ["FLAGS_allocator_strategy"] = "auto_growth"  # noqa: SIM112
    if spec.gpu and spec.memory:
        os.environ["FLAGS_gpu_memory_limit_mb"] = str(max(1, spec.memory >> 20))  # noqa: SIM112
    import paddle
    import paddle.inference

    return paddle
