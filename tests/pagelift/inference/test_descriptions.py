"""A model's description must fit its graph."""

import onnx
import pytest
import yaml

from pagelift.config.load import load_settings
from pagelift.inference.loader import Loader
from pagelift.records.errors import UnavailableError
from pagelift.sample_check import check_on_sample
from tests.helpers import MODELS, SAMPLES, parse_here, run, text_of, text_png
from tools.test_models.descriptions import official

V6, V4 = "PP-OCRv6_small_rec", "PP-OCRv4_mobile_rec"


def description(folder):
    return yaml.load((folder / "inference.yml").read_bytes(), yaml.CSafeLoader)


def rewrite(folder, change):
    config = description(folder)
    change(config["PostProcess"])
    (folder / "inference.yml").write_text(yaml.dump(config, Dumper=yaml.CSafeDumper))
    return str(folder)


@pytest.mark.parametrize("name", ["SLANet_plus", "PP-LCNet_x1_0_doc_ori", V6])
def test_the_test_models_have_the_official_descriptions(name):
    ours, theirs = description(MODELS / name), official(name)
    if name == V6:  # PaddleX's wheel has no dictionaries
        assert len(ours["PostProcess"].pop("character_dict")) == 18708
    assert ours == {"Global": {"model_name": name}, **theirs}


def test_another_models_dictionary_is_exit_3(models_with):
    other = description(MODELS / V6)["PostProcess"]
    folder = models_with(V4) / V4
    rewrite(folder, lambda post: post.update(other))
    done = run("parse", SAMPLES / "scan.jpg", "--model", f"rec={folder}", status=3)
    assert (
        f"{folder / 'inference.yml'}: character_dict makes 18710 classes, but the model's graph has 6625"
        in done.stderr
    )
    assert done.stdout == ""


CHANGES = {
    "a line short": lambda post: post["character_dict"].pop(0),
    "a line more at the start": lambda post: post["character_dict"].insert(0, "blank"),
    "a line more after the digits": lambda post: post["character_dict"].insert(9000, "§"),
    "none": lambda post: post.pop("character_dict"),
}


@pytest.mark.parametrize(
    ("name", "change", "config"),
    [
        *((V6, change, {}) for change in CHANGES),
        (V6, "a line short", {"shared_engines": True}),
        (V4, "a line short", {"backend": "openvino"}),
        (V4, "a line short", {"backend": "paddle"}),
    ],
    ids=str,
)
def test_a_dictionary_that_does_not_fit_is_refused_on_each_backend(
    name, change, config, models_with, tmp_path
):
    stages = {
        "rec": {
            "model": rewrite(models_with(name) / name, CHANGES[change]),
            "shape": "1x3x32x32:1x3x48x320:1x3x48x640",
        }
    }
    settings = load_settings({"device": "cpu", "cache_dir": tmp_path, "stages": stages, **config})
    with pytest.raises(UnavailableError, match="character_dict makes"):
        Loader(settings, check=check_on_sample).get("rec")


def test_a_dictionary_that_lists_the_space_itself_fits(models_with, tmp_path):
    folder = rewrite(models_with(V6) / V6, lambda post: post["character_dict"].append(" "))
    page = parse_here(text_png(tmp_path / "a.png", "Berth number 7"), stages={"rec": {"model": folder}})
    assert text_of(page) == "Berth number 7"


@pytest.mark.parametrize(
    ("stage", "name", "change", "cause"),
    [
        ("table", "SLANet_plus", CHANGES["a line short"], "character_dict makes 49 classes"),
        (
            "orientation",
            "PP-LCNet_x1_0_doc_ori",
            lambda post: post["Topk"]["label_list"].pop(1),
            "label_list makes 3",
        ),
    ],
)
def test_other_lists_of_classes_must_fit_too(stage, name, change, cause, models_with):
    with pytest.raises(UnavailableError, match=cause):
        parse_here(SAMPLES / "scan.jpg", stages={stage: {"model": rewrite(models_with(name) / name, change)}})


@pytest.mark.parametrize("backend", ["openvino", "onnxruntime"])
@pytest.mark.parametrize("named", [V4, V6])
def test_a_free_height_gets_no_low_lines_unless_the_graph_was_edited(backend, named, models_with, tmp_path):
    """Under v6's name too, with an opset at which the edit does not apply."""
    folder = models_with(named) / named
    model = onnx.load(folder / "inference.onnx")
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    if named == V6:
        model = onnx.version_converter.convert_version(model, 18)
    onnx.save(model, folder / "inference.onnx")
    (folder / "inference.pdmodel").unlink(missing_ok=True)
    stages = {"rec": {"model": str(folder), "backend": backend}}
    page = parse_here(text_png(tmp_path / "a.png", "Harbour2759"), stages=stages, cache_dir=str(tmp_path))
    assert (text_of(page), page.stages["rec"].backend) == ("Harbour2759", backend)


def test_a_graph_that_was_edited_gets_low_lines():
    assert Loader(load_settings({"device": "cpu"})).get("rec").info.range.min[2] == 32
