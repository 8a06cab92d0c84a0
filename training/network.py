"""Train a graph network, of the kind that pagelift.networks runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pagelift.networks.running import EPSILON, Graph

_NEIGHBOURS = 8  # of each node
_RATE = 3e-3  # the highest learning rate
_WARM_UP = 0.1  # the share of the steps over which the rate rises
_FEWEST_WARM_UP_STEPS = 2
_DECAY = 0.05  # of the weights
_DROPOUT = 0.03  # of the input features
_LARGEST_GRADIENT = 10  # its norm
_HELD_OUT = 40  # every such document is only scored
_PARTS = ("features", "neighbours", "groups", "answers")

Example = dict[str, np.ndarray]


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
    seeds: tuple[int, ...] = (0,)  # it is trained from each, and the product takes the mean of their answers


def _normalised(state: Tensor) -> Tensor:
    return state * torch.rsqrt(state.square().mean(1, keepdim=True) + EPSILON)


class _Layer(nn.Module):  # type: ignore[misc]
    """The same as a layer of `run_network`."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.say = nn.Linear(recipe.state, recipe.message)
        self.mix = nn.Linear(recipe.state + (_NEIGHBOURS + recipe.groups) * recipe.message, recipe.hidden)
        self.update = nn.Linear(recipe.hidden, recipe.state)

    def forward(self, state: Tensor, sources: Tensor, groups: Tensor, sizes: Tensor) -> Tensor:
        own = _normalised(state)
        said = self.say(own).relu()
        to_groups = said.repeat(groups.shape[1], 1)
        sums = said.new_zeros(len(sizes), said.shape[1]).index_add(0, groups.T.flatten(), to_groups)
        heard = (
            torch.cat([said, sums / sizes, torch.zeros_like(said[:1])])
            .index_select(0, sources)
            .view(len(state), -1)
        )
        return state + self.update(self.mix(torch.cat([own, heard], 1)).relu())


class _Network(nn.Module):  # type: ignore[misc]
    def __init__(self, features: int, recipe: Recipe, answers: int) -> None:
        super().__init__()
        self.read, self.embed = (
            nn.Linear(features, 2 * recipe.state),
            nn.Linear(2 * recipe.state, recipe.state),
        )
        self.layers = nn.ModuleList(_Layer(recipe) for _ in range(recipe.layers))
        self.answer = nn.Linear(recipe.state, answers)

    def forward(self, features: Tensor, neighbours: Tensor, groups: Tensor) -> Tensor:
        state, sizes = self.embed(self.read(features).relu()), groups.flatten().bincount()[:, None]
        # A node hears from its neighbours, then from its groups. The last source is silence.
        sources = torch.cat(
            [neighbours.where(neighbours >= 0, len(state) + len(sizes)), groups + len(state)], 1
        )
        for layer in self.layers:
            state = layer(state, sources.flatten(), groups, sizes)
        return self.answer(_normalised(state))


def _load(files: Sequence[Path]) -> list[Example]:
    examples = []
    for file in files:
        with np.load(file) as stored:
            parts = (np.split(stored[part], stored["sizes"].cumsum()[:-1]) for part in _PARTS)
            examples += [dict(zip(_PARTS, one, strict=True)) for one in zip(*parts, strict=True)]
    return examples


def _batches(examples: Sequence[Example], size: int) -> Iterator[list[Example]]:
    batch, nodes = [], 0
    for example in examples:
        batch.append(example)
        if (nodes := nodes + len(example["features"])) >= size:
            yield batch
            batch, nodes = [], 0
    if batch:
        yield batch


def _run(network: _Network, batch: list[Example]) -> tuple[Tensor, Tensor, Tensor]:
    """The log odds, the answers, and the number of each node's example."""
    sizes = np.array([len(example["features"]) for example in batch])
    features, neighbours, groups, answers = (
        np.vstack([example[part] for example in batch]) for part in _PARTS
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


def _share_right(network: _Network, examples: Sequence[Example], recipe: Recipe) -> list[float]:
    """For each kind of answer, the share of examples in which every node has it right."""
    network.eval()
    faults, classes = [], len(recipe.class_weights)
    with torch.no_grad():
        for batch in _batches(examples, recipe.batch):
            odds, answers, owners = _run(network, batch)
            if classes:  # one answer for them all: whether the likeliest class is allowed
                is_allowed = answers.gather(1, odds[:, :classes].argmax(1, keepdim=True)) != 0
                odds = torch.cat([is_allowed.float(), odds[:, classes:]], 1)
                answers = torch.cat([torch.ones(len(odds), 1), answers[:, classes:]], 1)
            wrong = (((odds > 0) != answers) & (answers >= 0)).float()
            faults.append(torch.zeros(len(batch), wrong.shape[1]).index_add(0, owners, wrong))
    network.train()
    return [round(share, 3) for share in (torch.cat(faults) == 0).float().mean(0).tolist()]


def train(files: Sequence[Path], recipe: Recipe, seed: int) -> _Network:
    """`files` hold one network's examples, a file for each document."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    random = Random(seed)
    held_out = _load(files[::_HELD_OUT])
    examples = _load([file for at, file in enumerate(files) if at % _HELD_OUT])
    network = _Network(examples[0]["features"].shape[1], recipe, examples[0]["answers"].shape[1])
    plans = [
        list(_batches(random.sample(examples, len(examples)), recipe.batch)) for _ in range(recipe.epochs)
    ]
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    steps = sum(map(len, plans))
    warm_up = max(_WARM_UP, _FEWEST_WARM_UP_STEPS / steps)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps, pct_start=warm_up)
    for epoch, batches in enumerate(plans, 1):
        for batch in batches:
            loss = _loss(*_run(network, batch), recipe.class_weights)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), _LARGEST_GRADIENT)
            optimiser.step()
            schedule.step()
        shares = _share_right(network, held_out, recipe)
        print(f"{len(examples)} examples, epoch {epoch}: wholly right {shares}", flush=True)
    network.eval()
    return network


def save(network: _Network, file: Path) -> None:
    """Whole or not at all, in half precision."""
    draft = file.with_suffix(".draft.npz")
    np.savez_compressed(draft, **{key: value.half().numpy() for key, value in network.state_dict().items()})
    draft.replace(file)


def log_odds(network: _Network, graph: Graph) -> np.ndarray:
    """What PyTorch makes of one graph, for comparing with the product's own code."""
    example = {**graph._asdict(), "answers": np.zeros((len(graph.features), 1))}
    with torch.no_grad():
        return np.asarray(_run(network, [example])[0].numpy())
