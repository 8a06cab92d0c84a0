from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from pagelift.config.load import Layer, load_settings
from pagelift.records.errors import ConfigError
from tests import stand_ins
from tests.helpers import MODELS, SAMPLES, pages_of, run, text_of

STOCK = Path(find_spec("paddlex").origin).parent / "configs" / "pipelines"
SHAPES = {"x": [[1, 3, 64, 64], [1, 3, 512, 512], [1, 3, 960, 960]]}


def with_det(det, **top):
    return {
        "pipeline_name": "layout_parsing",
        "SubPipelines": {"GeneralOCR": {"SubModules": {"TextDetection": det}}},
        **top,
    }


@pytest.mark.parametrize("name", ["layout_parsing.yaml", "PP-StructureV3.yaml"])
def test_stock_files_are_translated_with_one_warning(name, tmp_path):
    done, stock = run("config", "-c", STOCK / name), yaml.safe_load((STOCK / name).read_text())
    assert done.stderr.count("warning:") == 1
    assert "TextDetection.limit_side_len" in done.stderr
    (tmp_path / "ours.yaml").write_text(done.stdout)
    stages, det = (
        load_settings(tmp_path / "ours.yaml").stages,
        stock["SubPipelines"]["GeneralOCR"]["SubModules"]["TextDetection"],
    )
    assert stages.layout.model == stock["SubModules"]["LayoutDetection"]["model_name"]
    assert (stages.det.model, stages.det.box_threshold) == (det["model_name"], det["box_thresh"])
    assert stages.seal.enabled == stock["use_seal_recognition"]


OLDER = {
    "selected_backends": {"cpu": "openvino", "gpu": "paddle_infer"},
    "backend_config": {
        "paddle_infer": {"enable_trt": True, "trt_precision": "FP16", "trt_dynamic_shapes": SHAPES}
    },
}
OLDEST = {
    "selected_backends": {"cpu": "onnx_runtime", "gpu": "paddle_tensorrt"},
    "backend_config": {"onnx_runtime": {"cpu_num_threads": 8}, "paddle_tensorrt": {"dynamic_shapes": SHAPES}},
}


@pytest.mark.parametrize(
    ("det", "device", "backend", "precision"),
    [
        ({"engine": "paddle_static", "engine_config": {"trt_dynamic_shapes": SHAPES}}, "cpu", "paddle", None),
        (
            {
                "hpi_config": {
                    "backend": "tensorrt",
                    "backend_config": {"precision": "fp16", "dynamic_shapes": SHAPES},
                }
            },
            "gpu",
            "tensorrt",
            "fp16",
        ),
        ({"hpi_params": {"config": OLDER}}, "cpu", "openvino", None),
        ({"hpi_params": {"config": OLDEST}}, "cpu", "onnxruntime", None),
        ({"hpi_params": {"config": OLDEST}}, "gpu", "tensorrt", None),
        (
            {"engine_config": {"run_mode": "paddle_fp16", "trt_dynamic_shapes": SHAPES}},
            "gpu",
            "paddle",
            "fp16",
        ),
        ({"hpi_params": {"config": OLDER}}, "gpu:0", "tensorrt", "fp16"),
    ],
)
def test_each_spelling_of_a_backend_and_its_shapes(det, device, backend, precision):
    stages = load_settings(with_det(det, device=device)).stages
    assert (stages.det.backend, stages.det.precision) == (backend, precision)
    assert str(stages.det.shape) == "1x3x64x64:1x3x512x512:1x3x960x960"
    assert stages.rec.backend == "auto"


def test_translating_never_probes_the_hardware(fake_gpus, tmp_path):
    (tmp_path / "p.yaml").write_text(yaml.safe_dump(with_det({"hpi_params": {"config": OLDER}})))
    done = run("config", "-c", tmp_path / "p.yaml", env={"NOTE_PROBING_IN": str(tmp_path / "probed")})
    assert not (tmp_path / "probed").exists()
    assert done.stderr == ""
    (tmp_path / "ours.yaml").write_text(done.stdout)
    det = load_settings(tmp_path / "ours.yaml").stages.det
    assert [(way.backend, way.precision) for way in (det, det.on_gpu())] == [
        ("openvino", None),
        ("tensorrt", "fp16"),
    ]


@pytest.mark.parametrize(
    ("key", "value", "on_cpu", "on_gpu"),
    [
        ("device", "gpu", "tensorrt", "tensorrt"),
        ("device", "cpu", "openvino", "openvino"),
        ("backend", "paddle", "paddle", "paddle"),
        ("stages.det.backend", "paddle", "paddle", "paddle"),
        ("stages.rec.backend", "paddle", "openvino", "tensorrt"),
    ],
)
def test_flags_beat_the_files_choice_for_either_device(key, value, on_cpu, on_gpu):
    settings = load_settings(with_det({"hpi_params": {"config": OLDER}}), [Layer.of("flag", key, value)])
    assert (settings.backend_of("det"), settings.on_gpu().backend_of("det")) == (on_cpu, on_gpu)


def test_a_choice_for_the_cpu_alone_leaves_the_gpu_to_auto():
    det = load_settings(
        with_det({"hpi_params": {"config": {"selected_backends": {"cpu": "openvino"}}}})
    ).stages.det
    assert (det.backend, det.on_gpu().backend) == ("openvino", "auto")


def test_modules_may_share_their_runtime_through_an_anchor(tmp_path):
    (tmp_path / "p.yaml").write_text(
        "SubPipelines:\n  GeneralOCR:\n    SubModules:\n"
        "      TextDetection: {hpi_config: &hpi {backend: openvino}}\n"
        "      TextRecognition: {hpi_config: *hpi}\n"
    )
    stages = load_settings(tmp_path / "p.yaml").stages
    assert (stages.det.backend, stages.rec.backend) == ("openvino", "openvino")


def test_an_older_file_with_latex_ocr_warms_up(tmp_path):
    config = {"Pipeline": {"formula_rec_model": stand_ins.latex_ocr(tmp_path)}}
    (tmp_path / "p.yaml").write_text(yaml.safe_dump(config))
    assert (
        "formula: LaTeX_OCR_rec on onnxruntime"
        in run("warmup", "-c", tmp_path / "p.yaml", "--ocr", "never").stdout
    )


def test_another_pipeline_or_engine_is_refused():
    with pytest.raises(ConfigError, match="'OCR' is not layout_parsing"):
        load_settings({"pipeline_name": "OCR"})
    with pytest.raises(ConfigError, match="'transformers' is not one of"):
        load_settings(with_det({"engine": "transformers"}))


def test_a_paddlex_file_parses_a_scan_on_the_backends_that_it_names(tmp_path):
    def model(name, **more):
        return {"model_name": name, "model_dir": str(MODELS / name), **more}

    config = with_det(model("PP-OCRv4_mobile_det", engine="paddle_static"), use_doc_preprocessor=False)
    config["SubModules"] = {
        "LayoutDetection": model("PicoDet_layout_1x", engine="onnxruntime", threshold={0: 0.3})
    }
    rec = model(
        "PP-OCRv6_small_rec", batch_size=6, hpi_params={"config": {"selected_backends": {"cpu": "openvino"}}}
    )
    config["SubPipelines"]["GeneralOCR"]["SubModules"]["TextRecognition"] = rec
    (tmp_path / "p.yaml").write_text(yaml.safe_dump({**config, "device": "cpu"}))
    (page,) = pages_of(SAMPLES / "scan.jpg", "-c", tmp_path / "p.yaml", env={"PAGELIFT_MODELS_DIR": None})
    ran = {stage: entry["backend"] for stage, entry in page["stages"].items()}
    assert ran == {"det": "paddle", "rec": "openvino", "layout": "onnxruntime"}
    assert "Mooring rope" in text_of(page)
