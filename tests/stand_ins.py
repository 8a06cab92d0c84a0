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
    return _save(
        folder, helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 16)]), config
    )


def _save(folder, model, config):
    folder.mkdir()
    onnx.save(model, folder / "inference.onnx")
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


def doc_layout_v4(parent, regions, score=0.9):
    """The same with quadrilaterals, and the order as odds for each pair. PaddleX ships no description, so it has V3's."""
    config = official("PP-DocLayoutV3")
    rows = [
        [config["label_list"].index(label), score, x0, y0, x1, y0, x1, y1, x0, y1]
        for label, (x0, y0, x1, y1), _ in regions
    ]
    ranks = np.argsort(np.argsort([order for *_, order in regions]))
    steps = ranks[None, None, :] - ranks[None, :, None]
    inputs = {"im_shape": ["n", 2], "image": ["n", 3, 800, 800], "scale_factor": ["n", 2]}
    outputs = (
        np.array(rows, np.float32),
        np.array([len(rows)], np.int32),
        np.arange(len(rows))[None],  # each row's query
        np.where(steps > 0, 9, -9).astype(np.float32),  # one comes before another
        np.where(steps == 1, 9, -9).astype(np.float32),  # and directly before it
        np.zeros((1, 5), np.float32),  # the page's deformation
    )
    return write_model(parent / "PP-DocLayoutV4", config, inputs, outputs)


# Each patch of ink is a region. On a grid of 200 x 200, the largest x, y, -x, -y and cell number spread through it.
_INK_PATCHES = """
<ir_version: 8, opset_import: ["": 16]>
patches (float[n, 2] im_shape, float[n, 3, 800, 800] image, float[n, 2] scale_factor)
    => (float[m, 7] fetch_name_0, int32[n] fetch_name_1, int32[m, 200, 200] fetch_name_2)
<float paper = {0.3}, int64 rounds = {100}, int64[1] second = {1}, int64[2] flat = {5, -1}, int64[4] xy = {1, 0, 1, 0},
 float[4] cell = {-4, -4, 4, 4}, float[4] origin = {800, 800, 0, 0}, int64[2] side = {200, 200},
 int64[1] top = {1}, int64[1] last = {4}, int64[4] sides = {0, 1, 2, 3}>
{
    shade = ReduceMean<axes = [1]>(image)
    usual = ReduceMean(shade)
    change = Sub(shade, usual)
    contrast = Abs(change)
    near = MaxPool<kernel_shape = [10, 20], strides = [4, 4], pads = [3, 8, 3, 8]>(contrast)
    inked = Greater(near, paper)
    ink = Cast<to = 1>(inked)
    seeds = Mul(places, ink)
    spread = Loop(rounds, , seeds) <body = step (int64 i, bool go, float[1, 5, 200, 200] old)
        => (bool on, float[1, 5, 200, 200] new) {
        on = Identity(go)
        wide = MaxPool<kernel_shape = [3, 7], pads = [1, 3, 1, 3]>(old)
        new = Mul(wide, ink)
    }>
    own = Equal(spread, places)
    own_flat = Reshape(own, flat)
    is_last = Gather(own_flat, last)
    chosen = Squeeze(is_last)
    columns = Reshape(spread, flat)
    found = Compress<axis = 1>(columns, chosen)
    rows = Transpose(found)
    edges = Gather<axis = 1>(rows, sides)
    moved = Mul(edges, cell)
    shown = Add(moved, origin)
    scale = Gather<axis = 1>(scale_factor, xy)
    boxes = Div(shown, scale)
    order = Gather<axis = 1>(boxes, top)
    count = Shape<end = 1>(boxes)
    per_row = Concat<axis = 0>(count, second)
    heads = Expand(label_and_score, per_row)
    fetch_name_0 = Concat<axis = 1>(heads, boxes, order)
    fetch_name_1 = Cast<to = 6>(count)
    mask_shape = Concat<axis = 0>(count, side)
    fetch_name_2 = ConstantOfShape<value = int32[1] {1}>(mask_shape)
}
"""


def doc_layout_v3_from_ink(parent, score):
    """It looks at the picture: it calls each patch of ink text, and orders the patches from the top down."""
    config, (ys, xs) = official("PP-DocLayoutV3"), np.mgrid[:200, :200]
    arrays = {
        "places": [[200 - xs, 200 - ys, xs + 1, ys + 1, 200 * ys + xs + 1]],
        "label_and_score": [[config["label_list"].index("text"), score]],
    }
    model = onnx.parser.parse_model(_INK_PATCHES)
    model.graph.initializer.extend(
        numpy_helper.from_array(np.array(values, np.float32), name) for name, values in arrays.items()
    )
    return _save(parent / "PP-DocLayoutV3", model, config)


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
