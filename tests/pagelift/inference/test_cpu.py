"""The three CPU backends, on real weights."""

import json
import os
import shutil

import pytest

from pagelift.inference import devices
from tests.helpers import MODELS, SAMPLES, pages_of, run, start, text_of

SCAN, V4 = SAMPLES / "scan.jpg", ("--model", "det=PP-OCRv4_mobile_det")
NO_GPU = pytest.mark.skipif(bool(devices.find_gpus()), reason="this machine has a GPU")


def test_backends_agree_and_the_json_names_them():
    texts = set()
    for backend in ("onnxruntime", "openvino", "paddle"):
        (page,) = pages_of(SCAN, *V4, "--backend", f"det={backend}", "--device", "cpu")
        assert page["stages"]["det"] == {
            "model": "PP-OCRv4_mobile_det",
            "backend": backend,
            "device": "cpu",
            "precision": "fp32",
        }
        texts.add(text_of(page))
    assert len(texts) == 1
    assert "Signal lamps" in texts.pop()


def test_paddle_recognises_too():
    (page,) = pages_of(
        SAMPLES / "chinese.jpg", *V4, "--model", "rec=PP-OCRv4_mobile_rec", "--backend", "rec=paddle"
    )
    assert page["stages"]["rec"]["backend"] == "paddle"
    assert "董事会计划在周末增加一班夜航" in text_of(page)


@pytest.mark.parametrize("name", ["scan.jpg", "chinese.jpg"])
def test_int8_reads_clean_print_as_fp32_does(name):
    (exact,), (fast,) = (pages_of(SAMPLES / name, "--precision", f"rec={kind}") for kind in ("fp32", "int8"))
    assert fast["stages"]["rec"]["precision"] == "int8"
    assert text_of(fast) == text_of(exact)


def test_int8_comes_first_only_where_no_precision_is_named():
    (usual,), (named,) = pages_of(SCAN), pages_of(SCAN, "--precision", "fp32")
    assert usual["stages"]["rec"]["precision"] == ("int8+fp32" if devices.cpu_is_fast_in_int8() else "fp32")
    assert named["stages"]["rec"]["precision"] == "fp32"
    assert text_of(usual) == text_of(named)


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--precision", "det=int8"], 2, "only the recogniser runs in int8"),
        (["--model", "rec=PP-OCRv4_mobile_rec"], 3, "int8 needs a PP-OCRv6 recogniser"),
        (["--backend", "rec=openvino"], 3, "it has no int8"),
        (["--set", "shared_engines=true"], 3, "with shared engines"),
    ],
)
def test_int8_is_refused_where_it_would_not_run(flags, status, cause):
    assert cause in run("parse", SCAN, "--precision", "rec=int8", *flags, status=status).stderr


def test_a_backend_in_the_yaml_is_obeyed_for_that_stage_alone(tmp_path):
    (tmp_path / "p.yaml").write_text("device: cpu\nstages:\n  rec:\n    backend: openvino\n")
    (page,) = pages_of(SCAN, "-c", tmp_path / "p.yaml")
    assert [page["stages"][stage]["backend"] for stage in ("det", "rec")] == ["onnxruntime", "openvino"]


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        pytest.param(["--device", "gpu"], 3, "no NVIDIA GPU was found", marks=NO_GPU),
        pytest.param(["--backend", "tensorrt"], 3, "needs an NVIDIA GPU", marks=NO_GPU),
        (["--device", "cpu", "--backend", "onnxruntime", "--precision", "fp16"], 3, "has no fp16"),
        (["--backend", "det=paddle"], 3, "Add those, or choose another backend: --backend det=onnxruntime"),
        (
            ["--model", "det=PP-OCRv6_small_rec", "--backend", "det=onnxruntime"],
            3,
            "not a model for the det stage",
        ),
        (["--shape", "det=1x3x900x900:1x3x640x640:1x3x640x640"], 2, "min ≤ opt ≤ max"),
        (["--shape", "det=1x1x32x32:1x1x640x640:1x1x640x640"], 2, "outside the range"),
        (["--shape", "layout=1x3x32x32:1x3x64x64:1x3x64x64"], 2, "takes 1x3x800x608"),
    ],
)
def test_a_choice_that_cannot_run_is_refused_before_any_page(flags, status, message):
    done = run("parse", SCAN, "--model", "det=PP-OCRv6_small_det", *flags, status=status)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_graph_that_the_runtime_rejects_is_exit_3(models_with):
    models = models_with("SLANet_plus")
    (models / "SLANet_plus" / "inference.pdmodel").unlink()
    done = run("parse", SCAN, "--models-dir", models, "--backend", "table=openvino", status=3)
    assert "openvino can't load" in done.stderr
    assert "Use --backend table=onnxruntime" in done.stderr


def test_openvino_for_the_whole_run_leaves_slanet_on_onnxruntime_and_says_so(models_with, tmp_path):
    models = models_with("PP-OCRv6_small_det", "PP-OCRv6_small_rec", "SLANet_plus")
    (models / "SLANet_plus" / "inference.pdmodel").unlink()  # as the hub's is
    flags = "--backend", "openvino", "--set", "stages.table.always=true", "--cache-dir", tmp_path
    done = run("parse", SCAN, "--models-dir", models, *flags, "-f", "json")
    ran = {stage: json.loads(done.stdout)["stages"][stage]["backend"] for stage in ("det", "rec", "table")}
    assert ran == {"det": "openvino", "rec": "openvino", "table": "onnxruntime"}
    assert "warning: table stays on onnxruntime, because openvino rejects" in done.stderr


@NO_GPU
def test_a_gpu_that_cannot_be_used_is_never_skipped_in_silence(fake_gpus):
    assert "warning: Tesla T4 is present but not used" in run("parse", SCAN, "-q").stderr
    assert "onnxruntime-gpu is not installed" in run("parse", SCAN, "--device", "gpu", status=3).stderr
    assert "there is no gpu:2" in run("parse", SCAN, "--device", "gpu:0,2", status=3).stderr
    problems = json.loads(run("doctor", "--json").stdout)["problems"]
    assert any(
        "CPU build of Paddle" in entry["problem"]
        and "install paddle-gpu" in entry["fix"]
        and entry["mend"] == entry["fix"]
        for entry in problems
    )


@NO_GPU
def test_a_gpu_whose_runtime_does_not_start_is_a_warning_under_auto_and_otherwise_an_error(
    fake_gpus, tmp_path
):
    """The package is said to be installed, so the engine process is started, and finds no CUDA."""
    (package := tmp_path / "onnxruntime_gpu-1.32.0.dist-info").mkdir()
    (package / "METADATA").write_text(
        "Name: onnxruntime-gpu\nVersion: 1.32.0\nRequires-Dist: nvidia-cuda-runtime~=13.0; extra == 'cuda'\n"
    )
    env = {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ["PYTHONPATH"]])}
    done = run("parse", SCAN, env=env)
    assert "the GPU is present but unusable, so det runs on the CPU" in done.stderr
    assert "Mooring rope" in done.stdout
    refused = run("parse", SCAN, "--device", "gpu", env=env, status=3).stderr
    assert "has no CUDAExecutionProvider; run: " in refused
    assert (
        "TensorRT is not installed; run: "
        in run("parse", SCAN, "--device", "gpu", "--backend", "tensorrt", env=env, status=3).stderr
    )


def test_an_engine_is_built_once_and_again_only_when_it_must_be(tmp_path, models_with):
    models = models_with("PP-OCRv4_mobile_det", "PP-OCRv6_small_rec")
    flags = ["--models-dir", models, "--cache-dir", tmp_path / "cache", "--backend", "det=openvino"]

    def state(*more):
        (det,) = [
            line for line in run("warmup", *flags, *more).stdout.splitlines() if line.startswith("det:")
        ]
        return det.rpartition(": ")[2].split()[0]

    assert [state(), state()] == ["built", "reused"]
    (blob,) = tmp_path.glob("cache/engines/*/*.blob")
    built_at = blob.stat().st_mtime_ns
    run("parse", SCAN, SAMPLES / "chinese.jpg", *flags)
    assert blob.stat().st_mtime_ns == built_at  # pages of any size fit the one engine
    assert state("--shape", "det=1x3x32x32:1x3x320x320:1x3x640x640") == "built"
    blob.chmod(0o644)
    blob.write_bytes(blob.read_bytes()[:1000])
    assert state() == "built"
    shutil.copy(MODELS / "PP-OCRv6_small_det" / "inference.onnx", models / "PP-OCRv4_mobile_det")
    assert state() == "built"


def test_processes_share_one_build(tmp_path):
    processes = [
        start("warmup", "--cache-dir", tmp_path, "--backend", "det=openvino", stdout=-1) for _ in range(2)
    ]
    lines = [line for process in processes for line in process.communicate()[0].decode().splitlines()]
    assert sorted(line.split()[-4] for line in lines if line.startswith("det:")) == ["built", "reused"]


def test_cgroup_limits_bound_the_pool(tmp_path):
    files = {
        "proc/self/cgroup": "0::/a/b",
        "sys/fs/cgroup/a/cpu.max": "50000 100000",
        "sys/fs/cgroup/a/b/cpu.max": "max 100000",
    }
    for name, text in {**files, "sys/fs/cgroup/a/b/memory.max": "123456"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (devices.usable_cores(tmp_path), devices.usable_memory(tmp_path)) == (1, 123456)
