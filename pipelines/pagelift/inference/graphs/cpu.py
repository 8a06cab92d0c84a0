"""Edits that save work on the CPU."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.inference.graphs.editing import (
    FLOAT,
    add_weights,
    constants,
    empty_model,
    make_node,
    opset,
    read_model,
    remove_unused_nodes,
    set_outputs,
    values_of,
)

if TYPE_CHECKING:
    from onnx import ModelProto, NodeProto

_NEGLIGIBLE = 1e-20
_SOFTMAX_ON_LAST_AXIS = 13  # the first version of the operators in which that is the default
_WINDOW = ("kernel_shape", "strides")


def zero_tiny_weights(model: ModelProto) -> None:
    """Set negligibly small weights to zero.

    Intel's CPUs multiply denormal numbers very slowly, and a tenth of the detector's weights are or produce
    such numbers.
    """
    for tensor in constants(model.graph).values():
        if tensor.data_type == FLOAT and tensor.raw_data:
            values = values_of(tensor)
            if (is_tiny := (np.abs(values) < _NEGLIGIBLE) & (values != 0)).any():
                tensor.raw_data = np.where(is_tiny, np.float32(0), values).tobytes()


def take_off_head(model: ModelProto, classes: int) -> tuple[Array, Array] | None:
    """Make a recogniser give each frame's features, and return the weights and bias of the layer that followed.

    None, with nothing changed, unless the graph ends in one linear layer of that many classes and a softmax.
    """
    graph, weights = model.graph, constants(model.graph)
    makers = {name: node for node in graph.node for name in node.output}
    steps: list[NodeProto] = []
    name = graph.output[0].name
    while name in makers and len(steps) < 3:
        if makers[name].op_type != "Identity":
            steps.append(makers[name])
        name = makers[name].input[0] if makers[name].input else ""
    if [node.op_type for node in steps] != ["Softmax", "Add", "MatMul"]:
        return None
    bias, matrix = (weights.get(node.input[1]) for node in steps[1:])
    if bias is None or matrix is None or list(bias.dims) != [classes]:
        return None
    head = values_of(matrix), values_of(bias)
    set_outputs(graph, {name: FLOAT})
    remove_unused_nodes(graph)
    return head


def head_alone(weights: Array, bias: Array) -> bytes:
    """The graph of a layer that `take_off_head` gave, from `features` to scores."""
    model = empty_model(_SOFTMAX_ON_LAST_AXIS)
    graph = model.graph
    graph.input.add(name="features").type.tensor_type.elem_type = FLOAT
    graph.node.extend(
        [
            make_node("MatMul", ["features", add_weights(graph, "weights", weights)], "products"),
            make_node("Add", ["products", add_weights(graph, "bias", bias)], "logits"),
            make_node("Softmax", ["logits"], "scores"),
        ]
    )
    set_outputs(graph, {"scores": FLOAT})
    return bytes(model.SerializeToString())


def can_take_lower_lines(model: str, file: Path) -> bool:
    """Whether `free_height` applies to this graph, and it is of the family on which that was measured."""
    return model.startswith("PP-OCRv6_") and _pool_over_rows(read_model(file)) is not None


def _pool_over_rows(model: ModelProto) -> int | None:
    """The index of the node that `free_height` edits, if the graph has its pattern."""
    pools = [(at, node) for at, node in enumerate(model.graph.node) if node.op_type == "AveragePool"]
    windows = [list(a.ints) for _, node in pools for a in node.attribute if a.name in _WINDOW]
    axes_are_attributes = opset(model) < 18
    return pools[0][0] if windows == [[3, 2]] * 2 and axes_are_attributes else None


def free_height(model: ModelProto) -> None:
    """Let a recogniser take lines of any height.

    PP-OCR's recognisers are trained on lines 32, 48 and 64 pixels high, and average over whatever
    rows remain. The export fixes that pooling to the rows of one height, and this sets it free again.
    """
    if (at := _pool_over_rows(model)) is None:
        return
    graph, pool = model.graph, model.graph.node[at]
    mean = make_node("ReduceMean", pool.input[:1], "mean_of_rows", axes=[2])
    pool.input[0] = mean.output[0]
    for attribute in pool.attribute:
        if attribute.name in _WINDOW:
            attribute.ints[0] = 1
    graph.node.insert(at, mean)
    graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    del graph.value_info[:]
