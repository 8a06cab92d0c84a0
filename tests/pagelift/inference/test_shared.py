"""Shared engines on the CPU provider, with real weights and real processes."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import pagelift
from pagelift.config.load import load_settings
from pagelift.geometry.imaging import bgr_planes
from pagelift.inference.loader import Loader
from pagelift.inference.shared.batching import Batcher, Call
from pagelift.inference.shared.messages import RunPictures
from tests.helpers import FAULTS, SAMPLES, SHARED, pages_of, results, run, text_of, text_png
from tests.platforms import needs_engine_process

SCAN = SAMPLES / "scan.jpg"


def engines_of(out):
    return json.loads((out / "report.json").read_text()).get("engines")


@needs_engine_process
def test_it_reads_as_the_default_path_does_whatever_the_number_of_workers(tmp_path):
    for name in ("scan.jpg", "chinese.jpg"):
        shutil.copy(SAMPLES / name, tmp_path)
    inputs, graphs = sorted(tmp_path.glob("*.jpg")), tmp_path / "graphs"
    for workers in "12":
        flags = "-o", tmp_path / workers, "-j", workers, "--device", "cpu", "--set", "shared_engines=true"
        run("parse", *inputs, *flags, env={**FAULTS, "WORKER_GRAPHS": str(graphs)})
    assert results(tmp_path / "1") == results(tmp_path / "2")
    shared = [json.loads(file.read_text()) for file in sorted(tmp_path.glob("1/*/page-0001.json"))]
    assert list(map(text_of, shared)) == list(map(text_of, pages_of(*inputs, "--device", "cpu")))
    engines = engines_of(tmp_path / "2")
    assert {stage: engine["shapes"] for stage, engine in engines.items()} == {
        "det": ["1x3x512x384", "1x3x1024x768"],
        "rec": ["16x3x48x160", "16x3x48x320", "16x3x48x640", "10x3x48x960", "8x3x48x1280"],
    }
    assert engines["det"]["runs"] == 2
    assert 0 < engines["rec"]["fill"] < 1
    assert set(graphs.read_text().splitlines()) == {"orientation ''"}


def test_a_lines_result_does_not_depend_on_its_batch_mates():
    engine = Loader(load_settings({"device": "cpu", "shared_engines": True})).get("rec").engine
    line = bgr_planes(np.asarray(Image.open(SCAN).convert("RGB").resize((832, 576)).crop((60, 55, 300, 103))))
    noise = np.random.default_rng(0).integers(0, 255, (20, 3, 48, 300), np.uint8)
    (alone,), among = engine.frames([line]), engine.frames([*noise[:13], line, *noise[13:]])[13]
    assert np.count_nonzero(alone.classes) > 8
    assert np.array_equal(alone.classes, among.classes)
    assert np.array_equal(alone.scores, among.scores)


def test_lines_from_all_pages_fill_the_batches_and_none_waits_for_ever():
    def call(*shapes):
        return Call(RunPictures("rec", [(shape, None) for shape in shapes]), SimpleNamespace())

    narrow, wide, batcher = (4, 3, 48, 160), (2, 3, 48, 640), Batcher()
    first, second = call(narrow, wide), call(wide)
    batcher.add(first)
    batcher.add(second)
    assert [part.call for part in batcher.take(0).parts] == [first, second]
    taken = []
    for _ in range(30):
        batcher.add(call(wide, wide))
        taken.append(batcher.take(0).shape)
    assert taken[0] == wide
    assert narrow in taken


@needs_engine_process
def test_no_engine_starts_for_born_digital_pages_or_finished_ones(tmp_path):
    (tmp_path / "fault").write_text("stillborn")
    no_engine = {**FAULTS, "ENGINE_FAULT": str(tmp_path / "fault")}
    arguments = "-o", tmp_path / "out", "--device", "cpu", "--set", "shared_engines=true"
    assert "engine process" not in run("parse", SAMPLES / "report.pdf", *arguments, env=no_engine).stderr
    assert engines_of(tmp_path / "out") is None
    label = text_png(tmp_path / "label.png", "North quay")
    run("parse", label, *arguments)
    assert "engine process" not in run("parse", label, *arguments, env=no_engine).stderr


@needs_engine_process
def test_other_models_go_through_it_too_and_slanet_only_if_it_names_a_backend(tmp_path):
    flags = "--model", "layout=PicoDet_layout_1x", "--set", "stages.table.always=true"
    run("parse", SCAN, "-o", tmp_path / "a", *SHARED, *flags)
    assert engines_of(tmp_path / "a").keys() == {"det", "rec", "layout"}
    assert engines_of(tmp_path / "a")["layout"]["shapes"] == ["1x3x800x608"]
    run("parse", SCAN, "-o", tmp_path / "b", *SHARED, *flags, "--backend", "table=onnxruntime")
    assert engines_of(tmp_path / "b")["table"]["shapes"] == ["1x3x488x488"]
    assert results(tmp_path / "a") == results(tmp_path / "b")
    assert b"| Signal lamps | 6 | 87.90 | 527.40 |" in results(tmp_path / "a")["scan.jpg/page-0001.md"]


@needs_engine_process
def test_a_backend_without_graph_edits_works_in_it():
    models = "--model", "det=PP-OCRv4_mobile_det", "--model", "rec=PP-OCRv4_mobile_rec"
    (page,) = pages_of(
        SAMPLES / "chinese.jpg", *SHARED, *models, "--backend", "det=openvino", "--backend", "rec=paddle"
    )
    assert [page["stages"][stage]["backend"] for stage in ("det", "rec")] == ["openvino", "paddle"]
    assert "董事会计划在周末增加一班夜航" in text_of(page)


@needs_engine_process
def test_the_memory_ceiling_shrinks_the_shapes_and_then_holds(tmp_path):
    shared = "--device", "cpu", "--set", "shared_engines=true"
    arguments = "parse", SCAN, "-o", tmp_path, *shared, "--gpu-memory"
    assert "leaves too little of 8 MB to run it; allow more" in run(*arguments, "8MB", status=3).stderr
    only_large = "--shape", "det=1x3x1024x768:1x3x1024x768:1x3x1024x768"
    assert (
        "ran out of memory; allow more --gpu-memory" in run(*arguments, "96MB", *only_large, status=3).stderr
    )
    assert "restarted" not in run(*arguments, "256MB").stderr
    assert engines_of(tmp_path)["det"]["shapes"][-1] == "1x3x544x384"
    assert "Mooring rope" in (tmp_path / "scan.jpg" / "document.md").read_text()


@needs_engine_process
def test_the_python_api_uses_it(tmp_path, monkeypatch):
    (tmp_path / "fault").write_text("stillborn")
    monkeypatch.setenv("PYTHONPATH", FAULTS["PYTHONPATH"])
    monkeypatch.setenv("ENGINE_FAULT", str(tmp_path / "fault"))
    with pytest.raises(
        pagelift.UnavailableError, match="engine process failed twice: it crashed with exit status 7"
    ):
        list(pagelift.parse(SCAN, {"device": "cpu", "shared_engines": True}))
