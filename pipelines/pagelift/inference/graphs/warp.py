"""Make an unwarping model give its warp, so that it can be applied to a larger picture than the model saw."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pagelift.inference.graphs.editing import FLOAT, remove_unused_nodes, set_outputs

if TYPE_CHECKING:
    from onnx import ModelProto


def give_warp(model: ModelProto) -> None:
    """UVDoc ends by sampling its own input along a grid. Give that grid in place of the picture.

    It is batch x height x width x 2: where each pixel comes from, as x and y from -1 to 1.
    """
    graph = model.graph
    makers = {output: node for node in graph.node for output in node.output}

    def origin(name: str) -> str:
        while name in makers and makers[name].op_type in ("Identity", "Cast"):
            name = makers[name].input[0]
        return name

    last = makers.get(origin(graph.output[0].name))
    if last is None or last.op_type != "GridSample" or origin(last.input[0]) != graph.input[0].name:
        return
    if any(attribute.name == "align_corners" and attribute.i for attribute in last.attribute):
        set_outputs(graph, {last.input[1]: FLOAT})
        remove_unused_nodes(graph)
