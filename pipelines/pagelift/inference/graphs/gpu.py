"""Edits that save planning time on a GPU, and copying to and from it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from pagelift.inference.graphs.editing import (
    FLOAT,
    INT64,
    UINT8,
    add_weights,
    constants,
    make_node,
    opset,
    remove_unused_nodes,
    set_outputs,
    values_of,
)

if TYPE_CHECKING:
    from onnx import ModelProto, ValueInfoProto

_GROUP = 8  # channels in each group of a regrouped convolution


def regroup_depthwise(model: ModelProto) -> None:
    """Compute each depthwise convolution as groups of a few channels with diagonal weights.

    The sums are the same. cuDNN takes a quarter of a second to plan a depthwise convolution for a new
    shape, and a few milliseconds for a grouped one.
    """
    graph, weights = model.graph, constants(model.graph)
    for node in graph.node:
        groups = next((attribute for attribute in node.attribute if attribute.name == "group"), None)
        if node.op_type != "Conv" or groups is None or node.input[1] not in weights:
            continue
        tensor, channels = weights[node.input[1]], groups.i
        size = max(size for size in range(1, _GROUP + 1) if channels % size == 0)
        if size == 1 or tensor.data_type != FLOAT or list(tensor.dims[:2]) != [channels, 1]:
            continue
        grouped = np.zeros((channels, size, *tensor.dims[2:]), np.float32)
        grouped[np.arange(channels), np.arange(channels) % size] = values_of(tensor)[:, 0]
        node.input[1] = add_weights(graph, f"{node.output[0]}.grouped", grouped)
        groups.i = channels // size


def take_bytes(model: ModelProto, scale: Sequence[float], shift: Sequence[float]) -> None:
    """Take 8-bit pixels and normalise them in the graph, so that a quarter as much is copied in."""
    graph = model.graph
    if len(graph.input) != 1 or not _is_float_of_rank(graph.input[0], 4):
        return
    normalised, graph.input[0].name = graph.input[0].name, "pixels"
    graph.input[0].type.tensor_type.elem_type = UINT8
    factor = add_weights(graph, "pixels.scale", np.reshape(scale, (1, -1, 1, 1)))
    offset = add_weights(graph, "pixels.shift", np.reshape(shift, (1, -1, 1, 1)))
    steps = [
        make_node("Cast", ["pixels"], "pixels.float", to=FLOAT),
        make_node("Mul", ["pixels.float", factor], "pixels.scaled"),
        make_node("Add", ["pixels.scaled", offset], normalised),
    ]
    for index, node in enumerate(steps):
        graph.node.insert(index, node)


def give_best_class(model: ModelProto) -> None:
    """Give each frame's best class and its score, in place of the scores of thousands of classes."""
    graph = model.graph
    has_gather = opset(model) >= 11
    if len(graph.output) != 1 or not _is_float_of_rank(graph.output[0], 3) or not has_gather:
        return
    scores = graph.output[0].name
    graph.node.append(make_node("ArgMax", [scores], "best.class", axis=2, keepdims=1))
    graph.node.append(make_node("GatherElements", [scores, "best.class"], "best.score", axis=2))
    set_outputs(graph, {"best.class": INT64, "best.score": FLOAT})


def give_map_as_bytes(model: ModelProto) -> None:
    """Give a detector's probabilities as whole numbers from 0 to 255."""
    graph = model.graph
    if len(graph.output) != 1 or not _is_float_of_rank(graph.output[0], 4):
        return
    factor = add_weights(graph, "map.scale", np.array(255))
    half = add_weights(graph, "map.half", np.array(0.5))
    graph.node.append(make_node("Mul", [graph.output[0].name, factor], "map.scaled"))
    graph.node.append(make_node("Add", ["map.scaled", half], "map.rounded"))
    graph.node.append(make_node("Cast", ["map.rounded"], "map.bytes", to=UINT8))
    set_outputs(graph, {"map.bytes": UINT8})


def keep_outputs(model: ModelProto, count: int) -> None:
    """Neither compute nor fetch any output after the first `count`."""
    if len(model.graph.output) > count:
        del model.graph.output[count:]
        remove_unused_nodes(model.graph)


def fix_input_shapes(model: ModelProto, shapes: Mapping[str, Sequence[int]]) -> None:
    for value in model.graph.input:
        for dimension, side in zip(
            value.type.tensor_type.shape.dim, shapes.get(value.name, ()), strict=False
        ):
            dimension.dim_value = side


def half_precision(model: ModelProto) -> None:
    """Compute in fp16. Inputs and outputs keep their types."""
    import onnx
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from onnxruntime.transformers.onnx_model import OnnxModel

    # The converter wants the onnx package's own classes, and leaves its casts out of order.
    converted = convert_float_to_float16(onnx.load_from_string(model.SerializeToString()), keep_io_types=True)
    OnnxModel.graph_topological_sort(converted.graph)
    del converted.graph.value_info[:]
    model.ParseFromString(converted.SerializeToString())


def _is_float_of_rank(value: ValueInfoProto, rank: int) -> bool:
    tensor = value.type.tensor_type
    return tensor.elem_type == FLOAT and len(tensor.shape.dim) == rank
