"""Let a recognition graph take lines of less than its usual height.

PP-OCR's recognisers are trained on lines 32, 48 and 64 pixels high, and average over whatever rows
remain. The export fixes that pooling to the rows of one height. With it set free again, plain print
is read as well at 32 pixels as at 48, in 28% less time.
"""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

from filelock import FileLock


def suits(model: str) -> bool:
    """Only the family on which this was measured."""
    return bool(re.match(r"PP-OCRv6_", model))


def with_free_height(graph: Path, cache: Path) -> Path:
    """An edited copy in the cache, or the graph itself if no copy can be kept there."""
    with graph.open("rb") as stream:
        key = hashlib.file_digest(stream, "sha256").hexdigest()[:20]
    copy = cache / "graphs" / f"free-height-{key}.onnx"
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(copy.with_suffix(".lock")):
            if not _is_whole(copy):
                data, draft = _edited(graph), copy.with_suffix(".partial")
                draft.write_bytes(data)
                draft.replace(copy)
                copy.with_suffix(".sha256").write_text(hashlib.sha256(data).hexdigest())
    except (OSError, ValueError):
        return graph
    return copy


def _is_whole(copy: Path) -> bool:
    try:
        return hashlib.sha256(copy.read_bytes()).hexdigest() == copy.with_suffix(".sha256").read_text()
    except OSError:
        return False


def _edited(path: Path) -> bytes:
    """Raises ValueError for a graph that is not built as expected."""
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load(os.fspath(path))
    except DecodeError as error:
        raise ValueError("not ONNX") from error
    graph = model.graph
    ((index, pool),) = ((at, node) for at, node in enumerate(graph.node) if node.op_type == "AveragePool")
    windows = [field.ints for field in pool.attribute if field.name in ("kernel_shape", "strides")]
    if [list(window) for window in windows] != [[3, 2]] * 2 or model.opset_import[0].version >= 18:
        raise ValueError("another kind of pooling, or of ReduceMean")
    for window in windows:
        window[0] = 1
    mean = onnx.helper.make_node("ReduceMean", [pool.input[0]], ["mean_of_rows"], axes=[2])
    pool.input[0] = mean.output[0]
    graph.node.insert(index, mean)
    graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    del graph.value_info[:]
    return bytes(model.SerializeToString())
