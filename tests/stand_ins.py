"""Models without test weights: tiny graphs with the official signatures and descriptions."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tools.test_models.descriptions import as_yaml, official

_WORDS = ["<s>", "<pad>", "</s>", "<unk>", "E", "=", "mc^{2}"]
_FORMULA = np.array([[0, 4, 5, 6, 2]])


def published_range(name):
    """The image's range in a model's official description."""
    shapes = official(name)["Hpi"]["backend_configs"]["tensorrt"]["dynamic_shapes"]
    (image,) = [sizes for sizes in shapes.values() if len(sizes[0]) == 4]
    return dict(zip(("min", "opt", "max"), image, strict=True))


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
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 16)]),
        folder / "inference.onnx",
    )
    (folder / "inference.yml").write_text(as_yaml(folder.name, config))
    return str(folder)


def doc_layout_v3(parent, regions, score=0.9):
    """`regions` are a label, a box in the pixels of the picture that the model is shown, and a place in the order."""
    config = official("PP-DocLayoutV3")
    rows = [[config["label_list"].index(label), score, *box, order] for label, box, order in regions]
    inputs = {"im_shape": ["n", 2], "image": ["n", 3, 800, 800], "scale_factor": ["n", 2]}
    outputs = (
        np.array(rows, np.float32),
        np.array([len(rows)], np.int32),
        np.ones((len(rows), 200, 200), np.int32),
    )
    return write_model(parent / "PP-DocLayoutV3", config, inputs, outputs)


def _constant(name, values, kind=np.int64):
    return helper.make_node("Constant", [], [name], value=numpy_helper.from_array(np.array(values, kind)))


def uvdoc(parent):
    """It undoes a mirror as UVDoc undoes a warp: by a small grid, enlarged, along which it samples its input."""
    xs, ys = np.meshgrid(np.linspace(1, -1, 31), np.linspace(-1, 1, 45))
    nodes = [
        _constant("small", np.stack([xs, ys])[None], np.float32),
        _constant("planes", [1, 2]),
        helper.make_node("Shape", ["img"], ["sides"], start=2),
        helper.make_node("Concat", ["planes", "sides"], ["size"], axis=0),
        helper.make_node(
            "Resize",
            ["small", "", "", "size"],
            ["large"],
            mode="linear",
            coordinate_transformation_mode="align_corners",
        ),
        helper.make_node("Transpose", ["large"], ["grid"], perm=[0, 2, 3, 1]),
        helper.make_node("GridSample", ["img", "grid"], ["flat"], align_corners=1),
        helper.make_node("Identity", ["flat"], ["fetch_name_0"]),
    ]
    return write_model(parent / "UVDoc", official("UVDoc"), {"img": ["n", 3, "h", "w"]}, nodes=nodes)


def uvdoc_without_a_grid(parent):
    """It undoes a mirror too, but its graph has no warp to take."""
    numbers = {"from": -1, "to": -(10**9), "axis": 3, "step": -1}
    nodes = [_constant(name, [value]) for name, value in numbers.items()]
    nodes.append(helper.make_node("Slice", ["img", *numbers], ["fetch_name_0"]))
    return write_model(parent / "UVDoc", official("UVDoc"), {"img": ["n", 3, "h", "w"]}, nodes=nodes)


def _tokenizer():
    from tokenizers import Tokenizer, models

    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(_WORDS)}, "<unk>"))
    tokenizer.add_special_tokens(_WORDS[:4])
    return json.loads(tokenizer.to_str())


def formula_net(parent):
    """It reads every formula as E = mc^{2}."""
    config = official("PP-FormulaNet_plus-L")
    config["PostProcess"]["character_dict"] = {"fast_tokenizer_file": _tokenizer()}
    return write_model(parent / "PP-FormulaNet_plus-L", config, {"x": ["n", 1, 768, 768]}, [_FORMULA])


def latex_ocr(parent):
    """So does this. PaddleX ships no description of it, so these are the steps that its predictor runs."""
    steps = [
        {"DecodeImage": {"channel_first": False}},
        {"MinMaxResize": {"min_dimensions": [32, 32], "max_dimensions": [672, 192]}},
        {"LatexTestTransform": None},
        {"NormalizeImage": {"mean": [0.7931] * 3, "std": [0.1738] * 3, "order": "hwc"}},
        {"LatexImageFormat": None},
        {"KeepKeys": {"keep_keys": ["image"]}},
    ]
    decoder = {"name": "LaTeXOCRDecode", "character_dict": _tokenizer()}
    config = {"PreProcess": {"transform_ops": steps}, "PostProcess": decoder}
    return write_model(parent / "LaTeX_OCR_rec", config, {"x": ["n", 1, "h", "w"]}, [_FORMULA])
