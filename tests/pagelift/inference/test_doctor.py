"""What `pagelift doctor` says is true."""

import json

import pytest

from pagelift.config.load import load_settings
from pagelift.inference import doctor
from pagelift.inference.backends import installed
from pagelift.inference.devices import Gpu
from tests.helpers import run


def examine(*flags, **options):
    return json.loads(run("doctor", "--json", *flags, **options).stdout)


def test_it_says_which_backend_can_run_which_model():
    models = {model["name"]: model["backends"] for model in examine()["models"]}
    assert {"onnxruntime", "openvino", "paddle"} <= set(models["PP-OCRv4_mobile_det"])
    assert "paddle" not in models["PP-OCRv6_small_det"]
    assert "PP-OCRv6_small_det" in run("doctor").stdout


@pytest.mark.parametrize(
    ("versions", "problem"),
    [
        ({"onnxruntime": "1.32", "onnxruntime-gpu": "1.32"}, "share one folder"),
        ({"paddlepaddle-gpu": "2.6.2"}, "can't load official models"),
        ({"nvidia-cudnn-cu12": "9.5", "nvidia-cudnn-cu13": "9.29"}, "overwritten each other's libraries"),
        ({"paddlepaddle": "3.3.1"}, "fails with oneDNN"),
    ],
)
def test_it_knows_the_clashes(versions, problem, monkeypatch):
    monkeypatch.setattr(installed, "version", versions.get)
    assert any(problem in found.problem and " install " in found.fix for found in doctor.find_problems([]))


@pytest.mark.parametrize(
    ("driver", "tensorrt", "usable"),
    [
        ("580.1", "10.13", {"onnxruntime", "tensorrt"}),
        ("580.1", None, {"onnxruntime"}),
        ("550.5", "10.13", set()),
    ],
)
def test_a_backend_is_listed_for_the_gpu_only_if_it_can_run(driver, tensorrt, usable, monkeypatch):
    monkeypatch.setattr(installed, "version", {"onnxruntime-gpu": "1.32"}.get)
    monkeypatch.setattr(installed, "tensorrt_version", lambda: tensorrt)
    monkeypatch.setattr(installed, "cuda_of_onnxruntime", lambda: 13)
    monkeypatch.setattr(doctor, "onnxruntime_has_cuda", lambda: True)
    monkeypatch.setattr(doctor, "find_gpus", lambda: [Gpu(0, "H100", driver, 9.0)])
    found = doctor.examine(load_settings())
    assert {name for name, states in found["backends"].items() if states["gpu"]["usable"]} == usable
    assert all(("tensorrt" in model["backends"]) == ("tensorrt" in usable) for model in found["models"])
    assert any("needs driver 580" in entry["problem"] for entry in found["problems"]) == (driver == "550.5")


def test_libgl_is_a_problem_only_if_opencv_does_not_load(tmp_path):
    assert not any("OpenCV" in entry["problem"] for entry in examine()["problems"])
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file')")
    problems = examine(env={"PYTHONPATH": str(tmp_path)})["problems"]
    assert any("libGL is missing" in entry["problem"] and "libgl1" in entry["fix"] for entry in problems)


def test_it_names_a_missing_default_model(models_with):
    problems = " ".join(
        e["problem"] for e in examine("--models-dir", models_with("PP-OCRv6_small_det"))["problems"]
    )
    assert "the rec model, PP-OCRv6_small_rec, is not in" in problems
    assert "PP-DocLayoutV3" in problems
    assert "the det model" not in problems
