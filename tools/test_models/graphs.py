"""Edits that give the copied graphs the inputs and outputs of the official ones."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import ModelProto, TensorProto, helper, numpy_helper

from tools.test_models.descriptions import LAYOUT_HW, LAYOUT_STRIDES, NMS


def add_picodet_head(model: ModelProto) -> ModelProto:
    """Append box decoding and NMS: (image, scale_factor) -> ([N, 6] class/score/xyxy, [1] count).

    The source graph has its batch size fixed at 1, and so has the result.
    """
    graph, serial = model.graph, iter(range(10**6))

    def const(value: Any, dtype: Any = np.int64) -> str:
        name = f"head.const{next(serial)}"
        graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def op(kind: str, *inputs: str, out: str | None = None, n_out: int = 1, **attrs: Any) -> Any:
        names = [out] if out else [f"head.{kind}{next(serial)}" for _ in range(n_out)]
        graph.node.append(helper.make_node(kind, inputs, names, name=names[0], **attrs))
        return names[0] if n_out == 1 else names

    centres, steps = [], []
    for stride in LAYOUT_STRIDES:
        ys, xs = (np.mgrid[: -(-LAYOUT_HW[0] // stride), : -(-LAYOUT_HW[1] // stride)] + 0.5) * stride
        centres.append(np.stack([xs, ys, xs, ys], -1).reshape(-1, 4))
        steps.append(np.tile(np.array([-1, -1, 1, 1]) * stride, (xs.size, 1)))

    heads, f32 = [o.name for o in graph.output], np.float32
    scores = op("Transpose", op("Concat", *heads[:4], axis=1), perm=[0, 2, 1])
    # Each box side is a distribution over 8 distances, in strides; take its expectation.
    bins = op("Softmax", op("Reshape", op("Concat", *heads[4:], axis=1), const([-1, 8])), axis=1)
    sides = op("Reshape", op("MatMul", bins, const(np.arange(8)[:, None], f32)), const([1, -1, 4]))
    boxes = op(
        "Add", const(np.concatenate(centres), f32), op("Mul", sides, const(np.concatenate(steps), f32))
    )
    boxes = op("Div", boxes, op("Gather", "scale_factor", const([1, 0, 1, 0]), axis=1))  # given as (y, x)

    limits = (
        const([NMS["keep_top_k"]]),
        const([NMS["nms_threshold"]], f32),
        const([NMS["score_threshold"]], f32),
    )
    kept = op("NonMaxSuppression", boxes, scores, *limits)  # rows of (batch, class, anchor)
    kept_scores = op("GatherND", scores, kept)
    count = op("Min", op("Shape", kept_scores), const([NMS["keep_top_k"]]))
    top_scores, order = op("TopK", kept_scores, count, n_out=2)
    kept = op("Gather", kept, order, axis=0)
    classes = op("Cast", op("Gather", kept, const([1]), axis=1), to=TensorProto.FLOAT)
    corners = op("GatherND", boxes, op("Gather", kept, const([0, 2]), axis=1))
    op("Concat", classes, op("Unsqueeze", top_scores, const([1])), corners, axis=1, out="fetch_name_0")
    op("Cast", count, to=TensorProto.INT32, out="fetch_name_1")

    graph.input.append(helper.make_tensor_value_info("scale_factor", TensorProto.FLOAT, [1, 2]))
    del graph.output[:]
    graph.output.append(helper.make_tensor_value_info("fetch_name_0", TensorProto.FLOAT, ["N", 6]))
    graph.output.append(helper.make_tensor_value_info("fetch_name_1", TensorProto.INT32, [1]))
    onnx.checker.check_model(model)
    return model


def forget_loop_ranks(model: ModelProto) -> ModelProto:
    """SLANet's Loop declares its flags as scalars but yields [1]; onnxruntime warns at every step."""
    for loop in (node for node in model.graph.node if node.op_type == "Loop"):
        for value in [*loop.attribute[0].g.output, *loop.attribute[0].g.value_info]:
            if not value.type.tensor_type.shape.dim:
                value.type.tensor_type.ClearField("shape")
    return model


def paddle_to_onnx(folder: Path) -> ModelProto:
    """Needs paddle2onnx 1.x: 2.0.1 fails on the detector, and writes a SLANet_plus that does not load."""
    import paddle2onnx

    files = [str(folder / name) for name in ("inference.pdmodel", "inference.pdiparams")]
    return forget_loop_ranks(
        onnx.load_from_string(paddle2onnx.export(*files, opset_version=14, verbose=False))
    )
