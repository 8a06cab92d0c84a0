"""Graphs with their answers, in the compact form that training takes."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.networks.running import Graph

UNKNOWN = -1  # an answer that is not learnt from
Example = dict[str, Array]  # the fields of a graph, and "answers"


def packed(graph: Graph, answers: Array) -> Example:
    example: Example = {
        "features": graph.features.astype(np.float16),
        "neighbours": graph.neighbours.astype(np.int32),
        "groups": graph.groups.astype(np.int32),
        "answers": answers.astype(np.int8),
    }
    return example if graph.words is None else {**example, "words": graph.words}


def stacked(examples: Sequence[Example]) -> Example:
    return {part: np.vstack([example[part] for example in examples]) for part in examples[0]}


def save_examples(file: Path, examples: Sequence[tuple[Graph, Array]]) -> None:
    """Write the file whole or not at all."""
    draft, sizes = file.with_suffix(".draft.npz"), np.array([len(graph.features) for graph, _ in examples])
    np.savez(draft, allow_pickle=False, sizes=sizes, **stacked([packed(*example) for example in examples]))
    draft.replace(file)


def load_examples(files: Sequence[Path]) -> list[Example]:
    examples = []
    for file in files:
        with np.load(file) as stored:
            parts = {
                part: np.split(stored[part], stored["sizes"].cumsum()[:-1])
                for part in stored
                if part != "sizes"
            }
            examples += [dict(zip(parts, one, strict=True)) for one in zip(*parts.values(), strict=True)]
    return examples
