"""Edits that make two ONNX graphs cheaper to run. They are made in memory, as a graph is loaded."""

from __future__ import annotations

import importlib.util
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np


def can_take_lower_lines(model: str) -> bool:
    """Only the family of recognisers on which `with_free_height` was measured."""
    return bool(re.match(r"PP-OCRv6_", model))


def with_free_height(file: Path) -> bytes:
    """A recognition graph that takes lines of any height; unchanged if it is not built as expected.

    PP-OCR's recognisers are trained on lines 32, 48 and 64 pixels high, and average over whatever
    rows remain. The export fixes that pooling to the rows of one height, and this sets it free again.
    """
    model = _load(file)
    graph = model.graph
    pools = [(at, node) for at, node in enumerate(graph.node) if node.op_type == "AveragePool"]
    windows = [a.ints for _, node in pools for a in node.attribute if a.name in ("kernel_shape", "strides")]
    axes_are_attributes = all(opset.version < 18 for opset in model.opset_import if not opset.domain)
    if [list(window) for window in windows] == [[3, 2]] * 2 and axes_are_attributes:
        at, pool = pools[0]
        mean = _messages().NodeProto(op_type="ReduceMean", input=pool.input[:1], output=["mean_of_rows"])
        mean.attribute.add(name="axes", type="INTS", ints=[2])
        pool.input[0], windows[0][0], windows[1][0] = mean.output[0], 1, 1
        graph.node.insert(at, mean)
        graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
        del graph.value_info[:]
    return bytes(model.SerializeToString())


def with_small_feature_maps(file: Path) -> bytes:
    """PyMuPDF's picture network, giving its logits and then its feature maps before they are enlarged.

    Enlarging whole maps and a PRelu that ONNX Runtime can't fuse took over half of its time.
    """
    model = _load(file)
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "PRelu":  # each has one slope for all channels
            (slope,) = np.frombuffer(weights[node.input.pop()].raw_data, np.float32)
            node.op_type = "LeakyRelu"
            node.attribute.add(name="alpha", type="FLOAT", f=float(slope))
    makers = {node.output[0]: node for node in graph.node}
    joined = makers["combined"]
    resizes = [makers[name] for name in joined.input]
    del graph.output[0]
    for resize in resizes:
        graph.output.add(name=resize.input[0]).type.tensor_type.elem_type = 1
    for node in (joined, *resizes):
        graph.node.remove(node)
    return bytes(model.SerializeToString())


def _load(file: Path) -> Any:
    return _messages().ModelProto.FromString(file.read_bytes())


@cache
def _messages() -> Any:
    """ONNX's message classes alone: importing their package takes most of a second in each worker."""
    package = importlib.util.find_spec("onnx")
    if not (package and package.origin):
        raise ImportError("No module named 'onnx'")
    spec = importlib.util.spec_from_file_location(
        "onnx_ml_pb2", Path(package.origin).with_name("onnx_ml_pb2.py")
    )
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
