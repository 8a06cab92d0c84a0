"""A model in reduced precision must first read the built-in sample."""

import json
from pkgutil import resolve_name

import numpy as np
import onnx
import pytest

from pagelift import sample_check
from pagelift.config.load import load_settings
from pagelift.config.stages import STAGE_MODELS
from pagelift.inference.loader import Loader
from tests.helpers import SAMPLES, SHARED, run, text_of, text_png
from tests.platforms import needs_engine_process

SCAN = SAMPLES / "scan.jpg"


def answering_zeros(run):
    return lambda feed: [np.zeros_like(output) for output in run(feed)]


@pytest.mark.parametrize(
    ("stage", "model"),
    [
        ("det", "PP-OCRv6_small_det"),
        ("det", "PP-OCRv4_mobile_det"),
        ("rec", "PP-OCRv6_small_rec"),
        ("rec", "PP-OCRv4_mobile_rec"),
        ("layout", "PicoDet_layout_1x"),
        ("orientation", "PP-LCNet_x1_0_doc_ori"),
        ("table", "SLANet_plus"),
        ("seal", "PP-OCRv4_mobile_seal_det"),
    ],
)
def test_a_sound_model_passes_and_one_that_answers_zeros_does_not(stage, model, monkeypatch):
    loaded = Loader(load_settings({"device": "cpu", "stages": {stage: {"model": model}}})).get(stage)
    assert sample_check.sample_fault(stage, loaded) is None
    for engine in filter(None, [loaded.engine, loaded.quick]):
        monkeypatch.setattr(engine._session, "run", answering_zeros(engine._session.run))
    assert sample_check.sample_fault(stage, loaded)


@pytest.mark.parametrize("stage", STAGE_MODELS)
def test_every_stage_names_a_module_that_has_its_check(stage):
    assert callable(resolve_name(f"pagelift.{STAGE_MODELS[stage].module}:sample_fault"))


@needs_engine_process
def test_fp16_applies_where_it_is_sound_and_the_json_says_so():
    done = run("parse", SCAN, "-f", "json", *SHARED, "--precision", "fp16")
    assert "det stays in fp32" in done.stderr
    page = json.loads(done.stdout)
    assert [page["stages"][stage]["precision"] for stage in ("det", "rec", "orientation")] == [
        "fp32",
        "fp16",
        "fp32",
    ]
    assert "Mooring rope\t12\t38.50\t462.00" in text_of(page)


@needs_engine_process
def test_a_detector_that_fails_in_fp16_is_refused_with_the_cause(models_with, tmp_path):
    """Its input passes through a number too small for fp16, as happens within the real one on a GPU."""
    models = models_with("PP-OCRv6_small_det", "PP-OCRv6_small_rec")
    file = models / "PP-OCRv6_small_det" / "inference.onnx"
    model = onnx.load(file)
    graph, name = model.graph, model.graph.input[0].name
    graph.input[0].name = "given"
    graph.initializer.append(onnx.numpy_helper.from_array(np.float32(1e-12), "tiny"))
    graph.initializer.append(onnx.numpy_helper.from_array(np.float32(1e12), "huge"))
    graph.node.insert(0, onnx.helper.make_node("Mul", ["given", "tiny"], ["shrunk"]))
    graph.node.insert(1, onnx.helper.make_node("Mul", ["shrunk", "huge"], [name]))
    onnx.save(model, file)
    arguments = "parse", text_png(tmp_path / "a.png", "Mooring rope"), *SHARED, "--models-dir", models
    assert "Mooring rope" in run(*arguments).stdout
    done = run(*arguments, "--precision", "det=fp16", status=3)
    assert "in fp16 does not find the lines in a built-in sample" in done.stderr
    assert "--precision det=fp32" in done.stderr
    assert done.stdout == ""
