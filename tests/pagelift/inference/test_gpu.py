"""What each runtime is told for a GPU, with a stand-in for the GPU; and real runs where there is one."""

import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
from pagelift.inference.runner import Runner

from pagelift.batch.pool import seats
from pagelift.config.values import ShapeRange
from pagelift.core.errors import InputError
from pagelift.inference import devices, doctor
from pagelift.inference.backends import cache, ort, paddle, runtimes
from pagelift.inference.backends.base import Request
from pagelift.inference.devices import Gpu
from pagelift.inference.shapes import Wanted
from tests.helpers import MODELS, SAMPLES, pages_of, run, text_of

T4 = Gpu(1, "Tesla T4", "580.1")


def wanted(text):
    return Wanted("det", ShapeRange.model_validate(text), chosen=True)


@pytest.fixture
def asked(tmp_path):
    graph = MODELS / "PP-OCRv4_mobile_det" / "inference.onnx"
    return Request(
        "det", (graph,), wanted("1x3x32x32:1x3x64x96:1x3x640x960"), tmp_path, T4, gpu_memory=2 << 30
    )


@pytest.fixture
def sessions(monkeypatch):
    """Real sessions on the CPU, which claim the providers that they were given."""
    real, made = ort.onnxruntime.InferenceSession, []

    def session(graph, options, providers, enable_fallback):
        assert enable_fallback is False
        inner = real(graph, options, providers=["CPUExecutionProvider"])
        if engines := providers[0][1].get("trt_engine_cache_path"):
            (Path(engines) / "model.engine").write_text("built")
        made.append(dict(providers))
        return SimpleNamespace(
            get_inputs=inner.get_inputs,
            run=lambda _, feed, *__: inner.run(None, feed),
            get_providers=lambda: [name for name, _ in providers],
            get_provider_options=lambda: dict(providers),
        )

    monkeypatch.setattr(ort.onnxruntime, "InferenceSession", session)
    monkeypatch.setattr(ort.onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(
        ort.onnxruntime, "get_available_providers", lambda: [ort._TENSORRT, ort._CUDA, ort._CPU]
    )
    return made


def test_cuda_options(asked, sessions):
    engine = ort.OrtEngine(replace(asked, cudnn_search="exhaustive"))
    assert sessions[-1] == {
        "CUDAExecutionProvider": {
            "device_id": 1,
            "arena_extend_strategy": "kSameAsRequested",
            "cudnn_conv_algo_search": "EXHAUSTIVE",
            "cudnn_conv_use_max_workspace": "0",
            "gpu_mem_limit": 2 << 30,
        }
    }
    assert (engine.backend, engine.device, engine.precision) == ("onnxruntime", "gpu:1", "fp32")


def test_tensorrt_options_and_cache(asked, sessions):
    asked = replace(asked, precision="fp16")
    engine = ort.OrtEngine(asked, tensorrt=True)
    options = sessions[-1]["TensorrtExecutionProvider"]
    assert options.pop("trt_engine_cache_path").startswith(str(asked.cache / "engines"))
    assert options == {
        "device_id": 1,
        "trt_fp16_enable": True,
        "trt_engine_cache_enable": True,
        "trt_max_workspace_size": 1 << 30,
        "trt_context_memory_sharing_enable": True,
        "trt_profile_min_shapes": "x:1x3x32x32",
        "trt_profile_opt_shapes": "x:1x3x64x96",
        "trt_profile_max_shapes": "x:1x3x640x960",
    }
    assert (engine.backend, engine.device, engine.precision, engine.state) == (
        "tensorrt",
        "gpu:1",
        "fp16",
        "built",
    )
    assert ort.OrtEngine(asked, tensorrt=True).state == "reused"


def test_a_profile_names_every_input():
    signature = {"image": (None, 3, 800, 800), "im_shape": (None, 2), "scale_factor": (None, 2)}
    bounds = wanted("1x3x800x800:2x3x800x800:4x3x800x800").for_every_input(signature)
    assert bounds["im_shape"] == bounds["scale_factor"] == ((1, 2), (2, 2), (4, 2))


def test_an_engine_is_keyed_by_all_that_it_depends_on(asked):
    variants = [
        asked,
        replace(asked, files=(MODELS / "PP-OCRv6_small_det" / "inference.onnx",)),
        replace(asked, shape=wanted("1x3x32x32:1x3x64x96:1x3x640x992")),
        replace(asked, precision="fp16"),
        replace(asked, gpu=Gpu(1, "A100", "580.1")),
    ]
    assert (
        len({cache.entry_for(variant, "tensorrt", version) for variant in variants for version in "12"}) == 10
    )


def test_a_provider_that_does_not_start_is_an_error(asked, sessions, monkeypatch):
    on_the_cpu = ort.cpu_session(asked.files[0], 1)
    monkeypatch.setattr(ort, "_session", lambda *_: on_the_cpu)
    with pytest.raises(RuntimeError, match="CUDAExecutionProvider did not start"):
        ort.OrtEngine(asked)


def test_paddle_options(asked, monkeypatch):
    fake = MagicMock(__version__="3.2.2")
    fake.device.cuda.device_count.return_value = 2
    monkeypatch.setitem(sys.modules, "paddle", fake)
    monkeypatch.setitem(sys.modules, "paddle.inference", fake.inference)
    monkeypatch.setattr(paddle.os, "environ", {})
    monkeypatch.setattr(paddle, "_inputs", lambda *_: {})
    paddle.PaddleEngine(replace(asked, precision="fp16", delete_passes=("conv_pass",)))
    config = fake.inference.Config.return_value
    config.enable_use_gpu.assert_called_once_with(100, 1, fake.inference.PrecisionType.Half)
    config.delete_pass.assert_called_once_with("conv_pass")
    config.enable_mkldnn.assert_not_called()
    assert paddle.os.environ == {
        "FLAGS_allocator_strategy": "auto_growth",
        "FLAGS_gpu_memory_limit_mb": "2048",
    }


def test_out_of_memory_halves_the_batch_before_it_fails_the_page(asked):
    batches, room = [], 2

    def infer(feed):
        batches.append(len(feed["x"]))
        if len(feed["x"]) > room:
            raise RuntimeError("CUDA failure 2: out of memory")
        return [feed["x"][:, 0, 0, 0]]

    engine = SimpleNamespace(run=infer, signature={"x": (None, 3, None, None)}, device="gpu:0")
    runner = Runner(engine, replace(asked, shape=wanted("1x3x1x1:8x3x1x1:8x3x1x1")))
    pictures = np.arange(8).reshape(8, 1, 1, 1).repeat(3, axis=1)
    assert runner([pictures])[0].tolist() == list(range(8))
    assert batches == [8, 4, 2, 2, 2, 2]
    room = 0
    with pytest.raises(InputError, match="ran out of memory on gpu:0"):
        runner([pictures])


def test_workers_take_the_gpus_in_turn():
    first = replace(T4, index=0)
    assert [(share.gpu.index, share.sharers) for share in seats([first, T4], 3)] == [(0, 2), (1, 1), (0, 2)]


@pytest.mark.parametrize(
    ("installed", "problem"),
    [
        ({"onnxruntime": "1.32", "onnxruntime-gpu": "1.32"}, "share one folder"),
        ({"paddlepaddle-gpu": "2.6.2"}, "can't load official models"),
        ({"paddlepaddle": "3.3.1"}, "fails with oneDNN"),
        ({}, "libGL is missing"),
    ],
)
def test_doctor_knows_the_clashes(installed, problem, monkeypatch):
    monkeypatch.setattr(runtimes, "version", installed.get)
    monkeypatch.setattr(doctor, "has_libgl", lambda: False)
    assert any(
        problem in found.problem and "pip" in found.mend for found in doctor.find_problems(has_gpu=False)
    )


@pytest.mark.skipif(not devices.find_gpus(), reason="needs an NVIDIA GPU")
@pytest.mark.parametrize("backend", ["onnxruntime", "tensorrt", "paddle"])
def test_a_real_gpu_reads_as_the_cpu_does(backend, tmp_path):
    if cause := runtimes.obstacle(backend, on_gpu=True):
        pytest.skip(cause)
    flags = [
        "--model",
        "det=PP-OCRv4_mobile_det",
        "--model",
        "rec=PP-OCRv4_mobile_rec",
        "--cache-dir",
        tmp_path,
    ]
    flags += ["--set", "stages.orientation.enabled=false", "--set", "stages.table.enabled=false"]
    on_gpu = [*flags, "--device", "gpu", "--backend", backend, "--gpu-memory", "4GB"]
    (page,) = pages_of(SAMPLES / "chinese.jpg", *on_gpu)
    assert {(page["stages"][s]["backend"], page["stages"][s]["device"]) for s in ("det", "rec")} == {
        (backend, "gpu:0")
    }
    assert text_of(page) == text_of(*pages_of(SAMPLES / "chinese.jpg", *flags, "--device", "cpu"))
    assert ": built" not in run("warmup", *on_gpu).stdout
