"""Edits to the model's graphs that give the same answers sooner."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pagelift.inference.graphs.editing import (
    FLOAT,
    add_weights,
    constants,
    make_node,
    remove_unused_nodes,
    set_outputs,
    values_of,
)

if TYPE_CHECKING:
    from onnx import ModelProto


def weigh_nodes_once(model: ModelProto) -> None:
    """In a graph network, apply each convolution's first layer to the nodes, and not to their twenty links each.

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


def scatter_whole_rows(model: ModelProto) -> None:
    """In a graph network, take each node's maximum over its links a row at a time, and not a number at a time."""
    graph = model.graph
    makers = {node.output[0]: node for node in graph.node}
    for scatter in graph.node:
        if scatter.op_type != "ScatterElements" or not scatter.name.startswith("/gcn_conv"):
            continue
        # Its inputs come through a branch for tensors of no dimension, which is never taken.
        branches = {branch.name: branch.g for branch in makers[scatter.input[0]].attribute}
        start, widened, messages = (node.input[0] for node in branches["else_branch"].node)
        scatter.op_type = "ScatterND"
        scatter.input[:] = [start, makers[widened].input[0], messages]
        scatter.attribute.remove(next(one for one in scatter.attribute if one.name == "axis"))
    remove_unused_nodes(graph)


def small_feature_maps(model: ModelProto) -> None:
    """Make the picture network give its logits, and then its feature maps before they are enlarged.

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
