"""Graphs with their answers, as they are kept between reading the pages and training."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.networks.running import Graph

UNKNOWN = -1  # an answer that is not learnt from


def save_examples(file: Path, examples: Sequence[tuple[Graph, Array]]) -> None:
    """Whole or not at all."""
    graphs, draft = [graph for graph, _ in examples], file.with_suffix(".draft.npz")
    np.savez(
        draft,
        sizes=[len(graph.features) for graph in graphs],
        features=np.vstack([graph.features for graph in graphs]).astype(np.float16),
        neighbours=np.vstack([graph.neighbours for graph in graphs]).astype(np.int32),
        groups=np.vstack([graph.groups for graph in graphs]).astype(np.int32),
        answers=np.vstack([answers for _, answers in examples]).astype(np.int8),
    )
    draft.replace(file)
