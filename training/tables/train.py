"""Train one of the table networks. It needs only PyTorch and NumPy.

python -m training.tables.train FOLDER extent|borders|spans
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

WEIGHTS = Path(__file__).parents[2] / "pipelines/pagelift/tables/weights"
LAYERS = {"extent": 8, "borders": 5, "spans": 6}
_STATE, _MESSAGE, _HIDDEN, _NEIGHBOURS = 48, 16, 64, 8
_BATCH, _RATE, _DECAY, _DROPOUT = 1500, 3e-3, 0.05, 0.03  # nodes in a batch; the dropout is of input features
_HELD_OUT = 25  # every such document is only scored
_PARTS = ("features", "neighbours", "groups", "answers")

Example = dict[str, np.ndarray]


def _normalised(state: Tensor) -> Tensor:
    return state * torch.rsqrt(state.square().mean(1, keepdim=True) + 1e-5)


class _Layer(nn.Module):  # type: ignore[misc]
    """The same as a layer of `predict` in tables/network.py."""

    def __init__(self) -> None:
        super().__init__()
        self.say = nn.Linear(_STATE, _MESSAGE)
        self.mix = nn.Linear(_STATE + (_NEIGHBOURS + 2) * _MESSAGE, _HIDDEN)
        self.update = nn.Linear(_HIDDEN, _STATE)

    def forward(self, state: Tensor, sources: Tensor, groups: Tensor, sizes: Tensor) -> Tensor:
        own = _normalised(state)
        said = self.say(own).relu()
        sums = said.new_zeros(len(sizes), _MESSAGE).index_add(0, groups.T.flatten(), said.repeat(2, 1))
        heard = (
            torch.cat([said, sums / sizes, said.new_zeros(1, _MESSAGE)])
            .index_select(0, sources)
            .view(len(state), -1)
        )
        return state + self.update(self.mix(torch.cat([own, heard], 1)).relu())


class _Network(nn.Module):  # type: ignore[misc]
    def __init__(self, features: int, layers: int, answers: int) -> None:
        super().__init__()
        self.read, self.embed = nn.Linear(features, 2 * _STATE), nn.Linear(2 * _STATE, _STATE)
        self.layers, self.answer = nn.ModuleList(_Layer() for _ in range(layers)), nn.Linear(_STATE, answers)

    def forward(self, features: Tensor, neighbours: Tensor, groups: Tensor) -> Tensor:
        state, sizes = self.embed(self.read(features).relu()), groups.flatten().bincount()[:, None]
        # A node hears from its neighbours, then from its two groups. The last source is silence.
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


def _batches(examples: Sequence[Example]) -> Iterator[list[Example]]:
    batch, nodes = [], 0
    for example in examples:
        batch.append(example)
        if (nodes := nodes + len(example["features"])) >= _BATCH:
            yield batch
            batch, nodes = [], 0


def _run(network: _Network, batch: list[Example]) -> tuple[Tensor, Tensor, Tensor]:
    """The log odds, the answers, and the number of each node's example."""
    sizes = np.array([len(example["features"]) for example in batch])
    features, neighbours, groups, answers = (
        np.vstack([example[part] for example in batch]) for part in _PARTS
    )
    starts = np.repeat(sizes.cumsum() - sizes, sizes)[:, None]
    groups = np.unique(2 * (groups + starts) + (0, 1), return_inverse=True)[1].reshape(-1, 2)
    inputs = torch.from_numpy(features).float()
    owners = torch.from_numpy(np.repeat(np.arange(len(batch)), sizes))
    if network.training:  # a feature is lost for a whole example, so that no single one is relied on
        inputs *= (torch.rand(len(batch), inputs.shape[1]) > _DROPOUT)[owners]
    odds = network(
        inputs, torch.from_numpy(np.where(neighbours >= 0, neighbours + starts, -1)), torch.from_numpy(groups)
    )
    return odds, torch.from_numpy(answers).float(), owners


def _share_right(network: _Network, examples: Sequence[Example]) -> list[float]:
    """For each kind of answer, the share of examples in which every node has it right."""
    network.eval()
    faults = []
    with torch.no_grad():
        for batch in _batches(examples):
            odds, answers, owners = _run(network, batch)
            wrong = (((odds > 0) != answers) & (answers >= 0)).float()
            faults.append(torch.zeros(len(batch), wrong.shape[1]).index_add(0, owners, wrong))
    network.train()
    return [round(share, 3) for share in (torch.cat(faults) == 0).float().mean(0).tolist()]


def train(folder: Path, name: str, epochs: int) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    files, random = sorted(folder.glob(f"*.{name}.npz")), Random(0)
    held_out = _load(files[::_HELD_OUT])
    examples = _load([file for at, file in enumerate(files) if at % _HELD_OUT])
    network = _Network(examples[0]["features"].shape[1], LAYERS[name], examples[0]["answers"].shape[1])
    plans = [list(_batches(random.sample(examples, len(examples)))) for _ in range(epochs)]
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _RATE, total_steps=sum(map(len, plans)), pct_start=0.1
    )
    for epoch, batches in enumerate(plans, 1):
        for batch in batches:
            odds, answers, owners = _run(network, batch)
            # A small table counts for nearly as much as a large one.
            weights = (answers >= 0) * owners.bincount()[owners, None] ** -0.5
            loss = nn.functional.binary_cross_entropy_with_logits(
                odds, answers.clamp(min=0), weights, reduction="sum"
            )
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 10)
            optimiser.step()
            schedule.step()
        print(
            f"{name}, {len(examples)} examples, epoch {epoch}: wholly right {_share_right(network, held_out)}",
            flush=True,
        )
    WEIGHTS.mkdir(exist_ok=True)
    np.savez_compressed(
        WEIGHTS / f"{name}.npz", **{key: value.half().numpy() for key, value in network.state_dict().items()}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("network", choices=LAYERS)
    parser.add_argument("--epochs", type=int, default=12)
    arguments = parser.parse_args()
    train(arguments.folder, arguments.network, arguments.epochs)


if __name__ == "__main__":
    main()
