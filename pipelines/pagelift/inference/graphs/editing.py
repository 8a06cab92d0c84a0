"""Load an ONNX graph, and the small steps that edits are made of."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto, NodeProto, TensorProto

Edit = Callable[["ModelProto"], None]
# ONNX's codes for element types.
FLOAT = 1
UINT8 = 2
INT8 = 3
INT64 = 7
_FILE_VERSION = 7


def read_model(file: Path) -> ModelProto:
    return parsed(file.read_bytes())


def parsed(graph: bytes) -> ModelProto:
    model: ModelProto = _messages().ModelProto.FromString(graph)
    return model


def empty_model(version: int) -> ModelProto:
    """Return an empty ONNX model with this opset version."""
    model: ModelProto = _messages().ModelProto(ir_version=_FILE_VERSION)
    model.opset_import.add(version=version)
    return model


def edited(file: Path, edits: Sequence[Edit]) -> bytes:
    model = read_model(file)
    for edit in edits:
        edit(model)
    return bytes(model.SerializeToString())


def opset(model: ModelProto) -> int:
    return max(int(entry.version) for entry in model.opset_import if entry.domain in ("", "ai.onnx"))


def make_node(operator: str, inputs: Iterable[str], output: str, **attributes: int | list[int]) -> NodeProto:
    node: NodeProto = _messages().NodeProto(op_type=operator, input=inputs, output=[output], name=output)
    for name, value in attributes.items():
        if isinstance(value, int):
            node.attribute.add(name=name, type="INT", i=value)
        else:
            node.attribute.add(name=name, type="INTS", ints=value)
    return node


def add_weights(graph: GraphProto, name: str, values: np.ndarray[Any, Any]) -> str:
    graph.initializer.add(
        name=name, data_type=FLOAT, dims=values.shape, raw_data=values.astype("<f4").tobytes()
    )
    return name


def values_of(tensor: TensorProto) -> np.ndarray[Any, Any]:
    """The numbers in a tensor of floats."""
    flat = np.frombuffer(tensor.raw_data, "<f4") if tensor.raw_data else np.array(tensor.float_data, "<f4")
    return flat.reshape(tuple(tensor.dims))


def constants(graph: GraphProto) -> dict[str, TensorProto]:
    """The graph's constant tensors, by every name that they go by."""
    found = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            found[node.output[0]] = node.attribute[0].t
        elif node.op_type == "Identity" and node.input[0] in found:
            found[node.output[0]] = found[node.input[0]]
    return found


def set_outputs(graph: GraphProto, types: dict[str, int]) -> None:
    del graph.output[:]
    for name, element_type in types.items():
        graph.output.add(name=name).type.tensor_type.elem_type = element_type


def remove_unused_nodes(graph: GraphProto) -> None:
    """Remove the nodes and initialisers that no output needs. ONNX Runtime would still run such nodes."""
    needed = {output.name for output in graph.output}
    for index in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[index].output):
            del graph.node[index]
        else:
            needed.update(_names_read(graph.node[index]))
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in needed:
            del graph.initializer[index]


def _names_read(node: NodeProto) -> Iterator[str]:
    """Yield the names that a node reads, including those in the body of a loop or a branch."""
    yield from node.input
    for attribute in node.attribute:
        yield from (output.name for output in attribute.g.output)
        for inner in attribute.g.node:
            yield from _names_read(inner)


@cache
def _messages() -> ModuleType:
    """Load ONNX's protobuf classes without their package, whose import takes most of a second in each process.

    The file is not a public name, which is why pyproject.toml bounds the version of onnx.
    """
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
