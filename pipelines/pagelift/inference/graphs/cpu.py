"""Edits that save work on the CPU."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from pagelift.inference.graphs.editing import (
    FLOAT,
    constants,
    make_node,
    opset,
    read_model,
    set_outputs,
    values_of,
)

if TYPE_CHECKING:
    from onnx import ModelProto

_WINDOW = ("kernel_shape", "strides")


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
