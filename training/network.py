"""Train a graph network, of the kind that pagelift.networks runs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pagelift.geometry.arrays import Array
from pagelift.networks.running import EPSILON, Graph, word_numbers
from training.examples import Example, packed, stacked

_WARM_UP = 0.08  # the share of the steps over which the learning rate rises
_DECAY = 0.05  # of the weights
_DROPOUT = 0.03  # of the input features
_LARGEST_GRADIENT = 10  # its norm
_AVERAGING = (
    0.995  # the decay, for each step, of the moving average of the weights that is validated and kept
)
_EMBEDDING = 12  # numbers for each word
_EMBEDDING_SPREAD = 0.05  # their standard deviation at the start


class Recipe(NamedTuple):
    layers: int
    epochs: int
    state: int = 48  # numbers that a node holds
    hidden: int = 64  # numbers within a layer
    message: int = 16  # numbers that a node tells the others
    groups: int = 2  # that each node is in
    # If the first answers are classes, of which a node has one: how much a node of each counts.
    # Where the truth allows several classes, any of them is right.
    class_weights: tuple[float, ...] = ()
    batch: int = 1500  # nodes
    rate: float = 3e-3  # the highest learning rate
    keeps_last: bool = False  # rather than the checkpoint that does best on validation
    passes: int = 1  # over each epoch's examples
    uses_muon: bool = False  # for the weight matrices, in place of AdamW
    in_bfloat16: bool = False  # more than twice as fast on a CPU that has instructions for it


def _normalised(state: Tensor) -> Tensor:
    return state * torch.rsqrt(state.square().mean(1, keepdim=True) + EPSILON)


class _Layer(nn.Module):  # type: ignore[misc]
    """The same as a layer of `run_network`."""

    def __init__(self, recipe: Recipe, neighbours: int) -> None:
        super().__init__()
        self.say = nn.Linear(recipe.state, recipe.message)
        self.mix = nn.Linear(recipe.state + (neighbours + recipe.groups) * recipe.message, recipe.hidden)
        self.update = nn.Linear(recipe.hidden, recipe.state)

    def forward(self, state: Tensor, sources: Tensor, groups: Tensor, sizes: Tensor) -> Tensor:
        own = _normalised(state)
        said = self.say(own).relu().float()  # sums over a group need the precision
        to_groups = said.repeat(groups.shape[1], 1)
        sums = said.new_zeros(len(sizes), said.shape[1]).index_add(0, groups.T.flatten(), to_groups)
        heard = (
            torch.cat([said, sums / sizes, torch.zeros_like(said[:1])])
            .index_select(0, sources)
            .view(len(state), -1)
        )
        return state + self.update(self.mix(torch.cat([own, heard], 1)).relu())


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, example: Example, recipe: Recipe, vocabulary: Array | None = None) -> None:
        super().__init__()
        inputs, self.vocabulary = example["features"].shape[1], vocabulary
        if vocabulary is not None:
            self.words = nn.Embedding(len(vocabulary) + 1, _EMBEDDING, padding_idx=0)
            self.words.weight.data *= _EMBEDDING_SPREAD
            inputs += _EMBEDDING * example["words"].shape[1]
        self.read, self.embed = nn.Linear(inputs, 2 * recipe.state), nn.Linear(2 * recipe.state, recipe.state)
        self.layers = nn.ModuleList(
            _Layer(recipe, example["neighbours"].shape[1]) for _ in range(recipe.layers)
        )
        self.answer = nn.Linear(recipe.state, example["answers"].shape[1])

    def start_from(self, weights: Mapping[str, Array]) -> None:
        """Take over another network's weights. A word that it did not know starts at zero."""
        weights = dict(weights)
        if self.vocabulary is not None:
            known = word_numbers(weights.pop("vocabulary"), self.vocabulary)
            weights["words.weight"] = weights["words.weight"][[0, *known]]
        self.load_state_dict({key: torch.from_numpy(value) for key, value in weights.items()})

    def forward(self, features: Tensor, neighbours: Tensor, groups: Tensor) -> Tensor:
        state, sizes = self.embed(self.read(features).relu()).float(), groups.flatten().bincount()[:, None]
        # A node hears from its neighbours, then from its groups. The last source is silence.
        sources = torch.cat(
            [neighbours.where(neighbours >= 0, len(state) + len(sizes)), groups + len(state)], 1
        )
        for layer in self.layers:
            state = layer(state, sources.flatten(), groups, sizes)
        return self.answer(_normalised(state))


def _batches(examples: Sequence[Example], size: int) -> Iterator[list[Example]]:
    batch, nodes = [], 0
    for example in examples:
        batch.append(example)
        if (nodes := nodes + len(example["features"])) >= size:
            yield batch
            batch, nodes = [], 0
    if batch:
        yield batch


def _run(network: Network, batch: list[Example]) -> tuple[Tensor, Tensor, Tensor]:
    """The log odds, the answers, and the number of each node's example."""
    sizes = np.array([len(example["features"]) for example in batch])
    whole = stacked(batch)
    features, neighbours, groups, answers = (
        whole[part] for part in ("features", "neighbours", "groups", "answers")
    )
    starts = np.repeat(sizes.cumsum() - sizes, sizes)[:, None]
    kinds = groups.shape[1]
    groups = np.unique(kinds * (groups + starts) + np.arange(kinds), return_inverse=True)[1].reshape(
        -1, kinds
    )
    inputs = torch.from_numpy(features).float()
    owners = torch.from_numpy(np.repeat(np.arange(len(batch)), sizes))
    if network.training:  # a feature is lost for a whole example, so that no single one is relied on
        inputs *= (torch.rand(len(batch), inputs.shape[1]) > _DROPOUT)[owners]
    if network.vocabulary is not None:
        numbers = torch.from_numpy(word_numbers(network.vocabulary, whole["words"]))
        inputs = torch.cat([inputs, network.words(numbers).flatten(1)], 1)
    odds = network(
        inputs, torch.from_numpy(np.where(neighbours >= 0, neighbours + starts, -1)), torch.from_numpy(groups)
    )
    return odds, torch.from_numpy(answers).float(), owners


def _loss(odds: Tensor, answers: Tensor, owners: Tensor, class_weights: Sequence[float]) -> Tensor:
    # A small table or page counts for nearly as much as a large one.
    weights, count, loss = owners.bincount()[owners] ** -0.5, len(class_weights), odds.new_zeros(())
    if count:
        is_allowed = answers[:, :count] != 0
        weights = weights * (is_allowed * torch.tensor(class_weights)).sum(1) / is_allowed.sum(1)
        log_chances = odds[:, :count].log_softmax(1)
        loss -= weights @ log_chances.masked_fill(~is_allowed, -torch.inf).logsumexp(1)
    odds, answers = odds[:, count:], answers[:, count:]
    return loss + nn.functional.binary_cross_entropy_with_logits(
        odds, answers.clamp(min=0), (answers >= 0) * weights[:, None], reduction="sum"
    )


def error_rates(network: Network, examples: Sequence[Example], recipe: Recipe) -> list[float]:
    """Return the share of wrong answers of each kind, with the classes as one kind. Examples count as in the loss."""
    wrong, known, classes = 0, 0, len(recipe.class_weights)
    with torch.no_grad():
        for batch in _batches(examples, recipe.batch):
            odds, answers, owners = _run(network, batch)
            if classes:  # one answer for them all: whether the likeliest class is allowed
                is_allowed = answers.gather(1, odds[:, :classes].argmax(1, keepdim=True)) != 0
                odds = torch.cat([is_allowed.float(), odds[:, classes:]], 1)
                answers = torch.cat([torch.ones(len(odds), 1), answers[:, classes:]], 1)
            weights = (answers >= 0) * owners.bincount()[owners, None] ** -0.5
            wrong, known = wrong + (weights * ((odds > 0) != answers)).sum(0), known + weights.sum(0)
    return [round(rate, 4) for rate in torch.nan_to_num(torch.as_tensor(wrong) / known).tolist()]


def _optimisers(network: Network, recipe: Recipe) -> list[torch.optim.Optimizer]:
    matrices, others = list[nn.Parameter](), list[nn.Parameter]()
    for name, parameter in network.named_parameters():
        is_inner = parameter.ndim == 2 and not name.startswith(("words", "answer"))
        (matrices if recipe.uses_muon and is_inner else others).append(parameter)
    adam = torch.optim.AdamW(others, weight_decay=_DECAY, fused=True)
    return (
        [adam, torch.optim.Muon(matrices, weight_decay=_DECAY, adjust_lr_fn="match_rms_adamw")]
        if matrices
        else [adam]
    )


def train(
    epochs: Iterable[list[Example]],
    validation: Sequence[Example],
    recipe: Recipe,
    vocabulary: Array | None = None,
    start: Mapping[str, Array] | None = None,
) -> Network:
    """Train on each epoch's examples, and return the checkpoint with the fewest validation errors."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    random, network = Random(0), Network(validation[0], recipe, vocabulary)
    if start:
        network.start_from(start)
    optimisers = _optimisers(network, recipe)
    averaged, steps = deepcopy(network).eval(), 0
    best: Network = averaged
    fewest = float("inf")
    for epoch, examples in enumerate(epochs):
        shuffled = [one for _ in range(recipe.passes) for one in random.sample(examples, len(examples))]
        batches = list(_batches(shuffled, recipe.batch))
        for at, batch in enumerate(batches):
            progress, steps = (epoch + (at + 0.5) / len(batches)) / recipe.epochs, steps + 1
            network.zero_grad()
            with torch.autocast("cpu", enabled=recipe.in_bfloat16):
                odds, answers, owners = _run(network, batch)
            _loss(odds.float(), answers, owners, recipe.class_weights).backward()
            nn.utils.clip_grad_norm_(network.parameters(), _LARGEST_GRADIENT)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = recipe.rate * min(
                    progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP)
                )
                optimiser.step()
            for mean, latest in zip(averaged.parameters(), network.parameters(), strict=True):
                mean.data.lerp_(latest.data, 1 - min(_AVERAGING, steps / (steps + 9)))
        rates = error_rates(averaged, validation, recipe)
        print(f"Epoch {epoch + 1}, {len(examples)} examples: validation errors {rates}", flush=True)
        if recipe.keeps_last or sum(rates) <= fewest:
            best, fewest = deepcopy(averaged), sum(rates)
    return best


def save(network: Network, file: Path) -> None:
    """Write the file whole or not at all, in half precision."""
    draft = file.with_suffix(".draft.npz")
    arrays = {key: value.half().numpy() for key, value in network.state_dict().items()}
    if network.vocabulary is not None:
        arrays["vocabulary"] = network.vocabulary
    np.savez(draft, **arrays)  # compression saves a tenth, and every worker would wait to undo it
    draft.replace(file)


def log_odds(network: Network, graph: Graph) -> np.ndarray:
    """Return what PyTorch makes of one graph, for comparing with the product's own code."""
    with torch.no_grad():
        return np.asarray(_run(network, [packed(graph, np.zeros((len(graph.features), 1)))])[0].numpy())
