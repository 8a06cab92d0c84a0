"""Run a graph network in NumPy. The folder training/ trains them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from pagelift.geometry.arrays import Array

WEIGHTS = Path(__file__).with_name("weights")
NetworkName = Literal["page", "order", "headings", "levels", "borders", "spans", "script"]
EPSILON = 1e-5  # keeps a state of zeros from being divided by zero


class Graph(NamedTuple):
    features: Array  # a row for each node
    neighbours: Array  # for each node, the indexes of a few others; -1 where there is none
    groups: Array  # for each node, the number of each group that it is in, such as its row and its column
    words: Array | None = None  # for each node, the hashes of a few of its words


def load_weights(file: Path) -> dict[str, Array]:
    with np.load(file) as stored:
        return {key: stored[key].astype(np.int64 if key == "vocabulary" else np.float32) for key in stored}


def word_numbers(vocabulary: Array, words: Array) -> Array:
    """Return each hash's place in the sorted vocabulary, from 1; or 0 for a word that is not in it."""
    places = np.searchsorted(vocabulary, words).clip(max=len(vocabulary) - 1)
    return np.where(vocabulary[places] == words, places + 1, 0)


@cache
def _weights(name: NetworkName) -> dict[str, Array]:
    return load_weights(WEIGHTS / f"{name}.npz")


def predict(name: NetworkName, graph: Graph) -> Array:
    """Return a row of logits for each node."""
    return run_network(_weights(name), graph)


def run_network(weights: Mapping[str, Array], graph: Graph) -> Array:
    """In each layer, a node hears from each of its neighbours, and from each of its groups as a whole."""

    def linear(layer: str, values: Array) -> Array:
        result: Array = values @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]
        return result

    features = graph.features
    if graph.words is not None:
        embedded = weights["words.weight"][word_numbers(weights["vocabulary"], graph.words)]
        features = np.hstack([features, embedded.reshape(len(features), -1)])
    state = linear("embed", np.maximum(linear("read", features), 0))
    groups = [_Groups(numbers) for numbers in graph.groups.T]
    for layer in range(sum(key.endswith("say.bias") for key in weights)):
        own = _normalised(state)
        said = np.maximum(linear(f"layers.{layer}.say", own), 0)
        heard = np.vstack([said, np.zeros_like(said[:1])])[graph.neighbours].reshape(len(state), -1)
        inputs = np.hstack([own, heard, *(group.means(said) for group in groups)])
        state = state + linear(f"layers.{layer}.update", np.maximum(linear(f"layers.{layer}.mix", inputs), 0))
    return linear("answer", _normalised(state))


def _normalised(state: Array) -> Array:
    result: Array = state / np.sqrt(np.square(state).mean(axis=1, keepdims=True) + EPSILON)
    return result


class _Groups:
    def __init__(self, numbers: Array) -> None:
        _, self._members, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
        self._order, self._starts = np.argsort(self._members, kind="stable"), sizes.cumsum() - sizes
        self._sizes = sizes[:, None].astype(np.float32)

    def means(self, values: Array) -> Array:
        result: Array = (np.add.reduceat(values[self._order], self._starts) / self._sizes)[self._members]
        return result
