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
def _network(name: NetworkName) -> Network:
    return Network(load_weights(WEIGHTS / f"{name}.npz"))


def predict(name: NetworkName, graph: Graph) -> Array:
    """Return a row of logits for each node."""
    return _network(name).run(graph)


class Network:
    """A message-passing network. Each layer updates a node from its neighbours and from its groups' means.

    Values have a column for each node, since BLAS multiplies few nodes fastest with the weights on the left.
    Each matrix has its bias as a last column, and its input has a last row of ones.
    """

    def __init__(self, weights: Mapping[str, Array]) -> None:
        def linear(name: str) -> Array:
            return np.column_stack([weights[f"{name}.weight"], weights[f"{name}.bias"]])

        self._vocabulary, self._words = weights.get("vocabulary"), weights.get("words.weight")
        self._read, self._embed, self._answer = map(linear, ("read", "embed", "answer"))
        self._layers = []
        for layer in range(sum(key.endswith("say.bias") for key in weights)):
            say, mix, update = (linear(f"layers.{layer}.{name}") for name in ("say", "mix", "update"))
            own, heard, bias = np.hsplit(mix, [len(self._embed), -1])
            # One product gives both a node's message and its own state's term in the mix.
            self._layers.append((np.vstack([say, np.hstack([own, bias])]), heard.copy(), update))

    def run(self, graph: Graph) -> Array:
        """Return a row of logits for each node."""
        count, parts = len(graph.features), [graph.features]
        if graph.words is not None and self._words is not None and self._vocabulary is not None:
            parts.append(self._words[word_numbers(self._vocabulary, graph.words)].reshape(count, -1))
        inputs = np.concatenate([*parts, np.ones((count, 1))], axis=1, dtype=np.float32)
        read, own, hidden = (
            np.ones((last.shape[1], count), np.float32)
            for last in (self._embed, self._answer, self._layers[0][2])
        )
        zeros = np.zeros((max(len(read), len(hidden)), count), np.float32)  # a scalar makes `maximum` slow
        np.maximum(self._read @ inputs.T, zeros[: len(read) - 1], out=read[:-1])
        state, messages = self._embed @ read, _Messages(graph, len(self._layers[0][0]) - len(hidden) + 1)
        for from_own, from_heard, update in self._layers:
            _normalise(state, out=own[:-1])
            products = from_own @ own
            mixed = from_heard @ messages.heard(products[: messages.size])
            mixed += products[messages.size :]
            np.maximum(mixed, zeros[: len(mixed)], out=hidden[:-1])
            state += update @ hidden
        _normalise(state, out=own[:-1])
        logits: Array = own.T @ self._answer.T
        return logits


def _normalise(state: Array, out: Array) -> None:
    squares = np.einsum("ij,ij->j", state, state)
    np.multiply(state, np.sqrt(len(state) / (squares + EPSILON * len(state))), out=out)


class _Messages:
    """A buffer with a row for each node's message, a row for each group's mean, and a last row of zeros."""

    def __init__(self, graph: Graph, size: int) -> None:
        self.size, self._count, kinds = size, len(graph.groups), graph.groups.shape[1]
        keys = (graph.groups * kinds + np.arange(kinds)).ravel()
        order = keys.argsort(kind="stable")
        is_first = np.ones(len(keys), bool)
        is_first[1:] = keys[order[1:]] != keys[order[:-1]]
        groups = np.empty(len(keys), int)
        groups[order] = is_first.cumsum() - 1
        self._members, self._starts = order // kinds, is_first.nonzero()[0]
        self._sizes = np.bincount(groups)[:, None].astype(np.float32)
        self._sources = np.concatenate([graph.neighbours, self._count + groups.reshape(-1, kinds)], axis=1)
        self._table = np.zeros((self._count + len(self._starts) + 1, size), np.float32)

    def heard(self, said: Array) -> Array:
        """Apply ReLU to the outgoing messages, and gather each node's incoming ones. Both have a column per node."""
        np.maximum(said.T, 0, out=self._table[: self._count])
        sums = np.add.reduceat(self._table.take(self._members, axis=0), self._starts)
        np.divide(sums, self._sizes, out=self._table[self._count : -1])
        gathered: Array = self._table.take(self._sources, axis=0)
        return gathered.reshape(self._count, -1).T
