"""Run a recogniser's heaviest layers on 8-bit integers.

The activations are scaled anew for each line. That needs no calibration, which would favour the script of its samples.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.inference.graphs.editing import (
    INT8,
    add_weights,
    constants,
    make_node,
    remove_unused_nodes,
    values_of,
)
from pagelift.records.errors import UnavailableError

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto, NodeProto, TensorProto

# Most of PP-OCRv6's time goes into such blocks: two pointwise convolutions, each with its bias, and a GELU between them.
_BLOCK = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
_LARGEST_WEIGHT = 127
# A CPU without VNNI adds the products of two neighbouring weights in 16 bits. All get the same weights, to read alike.
_LARGEST_PAIR = 126
_RUNTIME_DOMAIN = "com.microsoft"  # of ONNX Runtime's own operators
_CHANNELS_LAST = [0, 2, 3, 1]
_CHANNELS_FIRST = [0, 3, 1, 2]


def applies_to(model: ModelProto) -> bool:
    return any(_blocks(model.graph, constants(model.graph)))


def quantise(model: ModelProto) -> None:
    graph, weights = model.graph, constants(model.graph)
    blocks = list(_blocks(graph, weights))
    if not blocks:
        raise UnavailableError("rec: int8 needs a PP-OCRv6 recogniser; use --precision rec=fp32")
    for block in blocks:
        steps = _in_integers(graph, weights, block)
        at = list(graph.node).index(block[-1])
        del graph.node[at]
        for node in reversed(steps):
            graph.node.insert(at, node)
    model.opset_import.add(domain=_RUNTIME_DOMAIN, version=1)
    remove_unused_nodes(graph)


def _in_integers(
    graph: GraphProto, weights: Mapping[str, TensorProto], block: Sequence[NodeProto]
) -> list[NodeProto]:
    """Return the int8 nodes that replace a block. They work with the channels last."""
    widen, widen_bias, *_, narrow, narrow_bias = block[: len(_BLOCK)]
    name = block[-1].output[0]
    turn = make_node("Transpose", widen.input[:1], f"{name}.turned", perm=_CHANNELS_LAST)
    first = _linear(graph, weights, turn, widen, widen_bias)
    # It differs from the exact GELU by far less than a step of the integers.
    gelu = make_node("FastGelu", first.output, f"{name}.gelu")
    gelu.domain = _RUNTIME_DOMAIN
    steps = [turn, first, gelu, _linear(graph, weights, gelu, narrow, narrow_bias)]
    if len(block) > len(_BLOCK):
        steps.append(make_node("Add", [turn.output[0], steps[-1].output[0]], f"{name}.sum"))
    return [*steps, make_node("Transpose", steps[-1].output, name, perm=_CHANNELS_FIRST)]


def _blocks(graph: GraphProto, weights: Mapping[str, TensorProto]) -> Iterator[list[NodeProto]]:
    """Yield the nodes of each block that can be quantised, with its residual Add if it has one."""
    nodes = [node for node in graph.node if node.op_type not in ("Constant", "Identity")]
    for start in range(len(nodes) - len(_BLOCK)):
        *block, following = nodes[start : start + len(_BLOCK) + 1]
        if [node.op_type for node in block] == _BLOCK and all(
            _is_pointwise(convolution, bias, weights) for convolution, bias in (block[:2], block[-2:])
        ):
            adds_input = following.op_type == "Add" and block[0].input[0] in following.input
            yield [*block, following] if adds_input else block


def _is_pointwise(convolution: NodeProto, bias: NodeProto, weights: Mapping[str, TensorProto]) -> bool:
    kernel = weights.get(convolution.input[1])
    return kernel is not None and list(kernel.dims[2:]) == [1, 1] and bias.input[1] in weights


def _linear(
    graph: GraphProto,
    weights: Mapping[str, TensorProto],
    source: NodeProto,
    convolution: NodeProto,
    bias: NodeProto,
) -> NodeProto:
    """A pointwise convolution and its bias as a matrix product, with a scale for each output channel."""
    name = f"{convolution.output[0]}.int8"
    matrix = values_of(weights[convolution.input[1]])[:, :, 0, 0].T
    scales = _scales(matrix)
    exact = matrix / scales
    rounded = _rounded_with_the_same_sums(exact) if source.op_type == "FastGelu" else exact.round()
    steps = rounded.clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT).astype(np.int8)
    graph.initializer.add(name=f"{name}.weights", data_type=INT8, dims=steps.shape, raw_data=steps.tobytes())
    inputs = [
        source.output[0],
        f"{name}.weights",
        add_weights(graph, f"{name}.scales", scales),
        "",  # the weights have no zero point
        add_weights(graph, f"{name}.bias", values_of(weights[bias.input[1]]).ravel()),
    ]
    node = make_node("DynamicQuantizeMatMul", inputs, name)
    node.domain = _RUNTIME_DOMAIN
    return node


def _scales(matrix: Array) -> Array:
    """For each column, the finest step with which no weight and no pair of them is too large."""
    pairs = np.add.reduceat(matrix, range(0, len(matrix), 2))
    steps = np.maximum(
        np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT, np.abs(pairs).max(axis=0) / _LARGEST_PAIR
    )
    result: Array = np.maximum(steps, 1e-12)
    return result


def _rounded_with_the_same_sums(matrix: Array) -> Array:
    """Round each column by the largest remainders, so that its errors cancel.

    What comes out of a GELU is far from zero on average, so errors that lean one way would shift every answer.
    """
    floors = np.floor(matrix)
    remainders = matrix - floors
    staying = len(matrix) - remainders.sum(axis=0).round().astype(int)
    in_order = np.vstack([np.sort(remainders, axis=0), np.ones_like(remainders[:1])])
    least_to_go_up = np.take_along_axis(in_order, staying[None], axis=0)
    result: Array = floors + (remainders >= least_to_go_up)
    return result
