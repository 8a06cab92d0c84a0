"""Edits that save work on the CPU."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pagelift.core.arrays import Array
from pagelift.inference.graphs.editing import (
    FLOAT,
    add_weights,
    constants,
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
_WINDOW = ("kernel_shape", "strides")


def zero_tiny_weights(model: ModelProto) -> None:
    """Intel's CPUs multiply denormal numbers very slowly, and a tenth of the detector's weights are or give such."""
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


def weigh_nodes_once(model: ModelProto) -> None:
    """In PyMuPDF's graph network, apply each convolution's first layer to the nodes, and not to their twenty links each.

    It is given a node and its difference to a neighbour: W[a, b - a] = (W1 - W2)a + W2 b.
    """
    graph, weights = model.graph, constants(model.graph)
    makers = {node.output[0]: node for node in graph.node}
    for layer in [node for node in graph.node if node.op_type == "Gemm"]:
        pair = makers[layer.input[0]]
        if pair.op_type != "Concat" or makers[pair.input[1]].op_type != "Sub":
            continue
        own, neighbour = makers[pair.input[0]], makers[makers[pair.input[1]].input[0]]
        for_own, for_difference = np.hsplit(values_of(weights[layer.input[1]]), 2)
        name = layer.output[0]
        steps = []
        for side, gather, matrix in (
            ("own", own, for_own - for_difference),
            ("other", neighbour, for_difference),
        ):
            inputs = [gather.input[0], add_weights(graph, f"{name}.{side}.weights", matrix)]
            bias = layer.input[2:] if side == "own" else []
            steps.append(make_node("Gemm", [*inputs, *bias], f"{name}.{side}.nodes", transB=1))
            steps.append(
                make_node("Gather", [steps[-1].output[0], gather.input[1]], f"{name}.{side}", axis=0)
            )
        at = list(graph.node).index(layer)
        del graph.node[at]
        for step in reversed([*steps, make_node("Add", [f"{name}.own", f"{name}.other"], name)]):
            graph.node.insert(at, step)
    remove_unused_nodes(graph)


def small_feature_maps(model: ModelProto) -> None:
    """Make PyMuPDF's picture network give its logits, and then its feature maps before they are enlarged.

    Enlarging whole maps and a PRelu that ONNX Runtime can't fuse took over half of its time.
    """
    graph, weights = model.graph, constants(model.graph)
    for node in graph.node:
        if node.op_type == "PRelu":  # each has one slope for all channels
            slope = values_of(weights[node.input.pop()]).item()
            node.op_type = "LeakyRelu"
            node.attribute.add(name="alpha", type="FLOAT", f=slope)
    makers = {node.output[0]: node for node in graph.node}
    joined = makers["combined"]
    resizes = [makers[name] for name in joined.input]
    set_outputs(graph, dict.fromkeys([graph.output[1].name, *(node.input[0] for node in resizes)], FLOAT))
    for node in (joined, *resizes):
        graph.node.remove(node)
