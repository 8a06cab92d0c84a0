"""Models without test weights: tiny graphs with the official signatures, through PaddleX's predictors."""

import json

import numpy as np
import onnx
import pymupdf
import pytest
import yaml
from onnx import TensorProto, helper, numpy_helper
from PIL import Image, ImageOps

import pagelift
from pagelift.config.load import load_settings
from pagelift.inference.loader import Loader
from pagelift.stages import layout
from pagelift.writers.markdown import page_markdown
from tests.helpers import SAMPLES, parse_here, text_of

LABELS = """abstract algorithm aside_text chart content display_formula doc_title figure_title footer footer_image
footnote formula_number header header_image image inline_formula number paragraph_title reference reference_content
seal table text vertical_text vision_footnote""".split()  # noqa: SIM905


def write_model(folder, config, inputs, constants=(), nodes=()):
    values = [numpy_helper.from_array(value) for value in constants]
    nodes = [
        *nodes,
        *(helper.make_node("Constant", [], [f"fetch_name_{i}"], value=v) for i, v in enumerate(values)),
    ]
    kinds = [value.data_type for value in values] or [TensorProto.FLOAT]
    outputs = [helper.make_tensor_value_info(f"fetch_name_{i}", kind, None) for i, kind in enumerate(kinds)]
    inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs.items()]
    graph = helper.make_graph(nodes, folder.name, inputs, outputs)
    folder.mkdir()
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)]),
        folder / "inference.onnx",
    )
    (folder / "inference.yml").write_text(yaml.safe_dump({"Global": {"model_name": folder.name}, **config}))
    return str(folder)


def doc_layout_v3(parent, regions):
    """`regions` are a label, a box in the pixels of the picture that the model is shown, and a place in the order."""
    rows = np.array([[LABELS.index(label), 0.9, *box, order] for label, box, order in regions], np.float32)
    steps = [
        {"type": "Resize", "interp": 2, "keep_ratio": False, "target_size": [800, 800]},
        {"type": "NormalizeImage", "mean": [0.0] * 3, "std": [1.0] * 3, "norm_type": "none"},
        {"type": "Permute"},
    ]
    inputs = {"im_shape": ["n", 2], "image": ["n", 3, 800, 800], "scale_factor": ["n", 2]}
    outputs = rows, np.array([len(rows)], np.int32), np.ones((len(rows), 200, 200), np.int32)
    return write_model(
        parent / "PP-DocLayoutV3",
        {"arch": "DETR", "Preprocess": steps, "label_list": LABELS},
        inputs,
        outputs,
    )


@pytest.fixture
def sheet(tmp_path):
    """A page 1200 points high, so that its points are the pixels that a layout model is shown."""
    with pymupdf.open() as document:
        page = document.new_page(width=900, height=1200)
        for y, text in (
            (200, "Ferry report"),
            (400, "Read this last."),
            (600, "Read this first."),
            (800, "E = mc2"),
            (900, "No region has this."),
        ):
            page.insert_text((100, y), text, fontsize=14)
        document.save(tmp_path / "sheet.pdf")
    regions = [("text", 400, 30), ("doc_title", 200, 5), ("text", 600, 10), ("display_formula", 800, 40)]
    return tmp_path / "sheet.pdf", doc_layout_v3(
        tmp_path, [(label, (90, y - 20, 400, y + 10), order) for label, y, order in regions]
    )


def test_every_official_label_is_mapped():
    assert set(LABELS) | {"formula", "table_title", "chart_title"} <= {*layout.KINDS, *layout.IGNORED}


@pytest.fixture(params=["in this process", "in the engine process"])
def parse(request):
    def shared(path, stages):
        return next(pagelift.parse(path, {"device": "cpu", "shared_engines": True, "stages": stages}))

    return parse_here if request.param == "in this process" else shared


def test_doc_layout_v3s_masks_are_not_fetched(sheet):
    model = Loader(load_settings({"stages": {"layout": {"model": sheet[1]}}})).get("layout")
    size = np.ones((1, 2), np.float32)
    assert [output.ndim for output in model.engine([size, np.ones((1, 3, 800, 800), np.float32), size])] == [
        2,
        1,
    ]


def test_doc_layout_v3_gives_labels_and_order_and_loses_no_line(sheet, parse):
    page = parse(sheet[0], stages={"layout": {"model": sheet[1]}})
    assert [(block.type, block.text) for block in page.blocks] == [
        ("heading", "Ferry report"),
        ("paragraph", "Read this first."),
        ("paragraph", "Read this last."),
        ("formula", "E = mc2"),
        ("paragraph", "No region has this."),
    ]
    assert page.stages["layout"].model == "PP-DocLayoutV3"


@pytest.mark.parametrize("label", ["image", "table"])
def test_prose_that_a_model_calls_something_else_stays_prose(label, tmp_path):
    model = doc_layout_v3(tmp_path, [(label, (60, 100, 1150, 420), 1)])
    page = parse_here(SAMPLES / "chinese.jpg", stages={"layout": {"model": model}})
    assert "paragraph" in {block.type for block in page.blocks if "今年渡轮" in block.text}


def test_formulas_become_latex(sheet, tmp_path, parse):
    from tokenizers import Tokenizer, models

    words = ["<s>", "<pad>", "</s>", "<unk>", "E", "=", "mc^{2}"]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "<unk>"))
    tokenizer.add_special_tokens(words[:4])
    steps = [
        {"UniMERNetImgDecode": {"input_size": [384, 384]}},
        {"UniMERNetTestTransform": None},
        {"LatexImageFormat": None},
    ]
    decoder = {
        "name": "UniMERNetDecode",
        "character_dict": {"fast_tokenizer_file": json.loads(tokenizer.to_str())},
    }
    config = {"PreProcess": {"transform_ops": steps}, "PostProcess": decoder}
    model = write_model(
        tmp_path / "PP-FormulaNet_plus-S", config, {"x": ["n", 1, 384, 384]}, [np.array([[0, 4, 5, 6, 2]])]
    )
    page = parse(
        sheet[0], stages={"layout": {"model": sheet[1]}, "formula": {"enabled": True, "model": model}}
    )
    assert "$$\nE=mc^{2}\n$$" in page_markdown(page, False).replace(" ", "")


def test_unwarping_comes_before_reading_and_the_json_says_so(tmp_path, parse):
    """This UVDoc undoes a mirror."""
    numbers = {"from": -1, "to": -(10**9), "axis": 3, "step": -1}
    nodes = [helper.make_node("Constant", [], [name], value_ints=[value]) for name, value in numbers.items()]
    nodes.append(helper.make_node("Slice", ["image", *numbers], ["fetch_name_0"]))
    model = write_model(tmp_path / "UVDoc", {}, {"image": ["n", 3, "h", "w"]}, nodes=nodes)
    ImageOps.mirror(Image.open(SAMPLES / "scan.jpg")).save(tmp_path / "mirrored.png")
    page = parse(
        tmp_path / "mirrored.png",
        stages={"unwarp": {"enabled": True, "model": model}, "orientation": {"enabled": False}},
    )
    assert (page.frame, page.stages["unwarp"].model) == ("unwarped", "UVDoc")
    assert "Mooring rope" in text_of(page)
