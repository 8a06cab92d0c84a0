"""Train the grid networks: first on generated tables, then on a mix of those and real ones."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from pagelift.networks.running import load_weights
from training.examples import Example, load_examples, packed, save_examples
from training.fingerprint import fingerprint
from training.network import Recipe, save, train
from training.tables.examples import MarkedTable, augmented, examples_of, generated_tables

_GENERATED_HELD_OUT = 40  # every such document is only validated on
_AUGMENTED_COPIES = 2  # of each table


class Phase(NamedTuple):
    recipe: Recipe
    generated: float  # how often each epoch shows each generated table
    real: float = 0  # the same for real tables


class RealExamples(NamedTuple):
    training: dict[str, list[Example]]  # by network
    validation: dict[str, list[Example]]
    key: str  # changes with the labels


_BORDERS = Recipe(layers=6, epochs=11, state=64, hidden=96, message=20)
_SPANS = _BORDERS._replace(epochs=12)
PHASES = {
    "borders": (
        Phase(_BORDERS, 1),
        Phase(_BORDERS._replace(epochs=6, rate=1.5e-3, keeps_last=True), 0.7, 1.5),
    ),
    "spans": (Phase(_SPANS, 1), Phase(_SPANS._replace(epochs=6, rate=1.5e-3, keeps_last=True), 0.7, 1.5)),
}


def _examples_file(document: Path, name: str) -> Path:
    features = hashlib.sha256(repr(fingerprint()[name]).encode()).hexdigest()[:12]
    return document.with_suffix(f".{features}.{name}.npz")


def write_examples(document: Path) -> dict[str, Path]:
    """Store the examples of a generated document beside it, and return each network's file."""
    files = {name: _examples_file(document, name) for name in PHASES}
    if not all(file.exists() for file in files.values()):
        random = Random(document.stem)
        examples = [
            one for table in _augmented(generated_tables(document), random) for one in examples_of(table)
        ]
        for name, file in files.items():
            save_examples(file, [(graph, answers) for own, graph, answers in examples if own == name])
    return files


def real_examples(training: Sequence[MarkedTable], validation: Sequence[MarkedTable]) -> RealExamples:
    copies = _augmented(training, Random(0))
    key = repr([list(table.cells.values()) for table in training])
    return RealExamples(_by_network([*training, *copies]), _by_network(validation), key)


def _augmented(tables: Iterable[MarkedTable], random: Random) -> Iterator[MarkedTable]:
    return (augmented(table, random) for table in tables for _ in range(_AUGMENTED_COPIES))


def _by_network(tables: Iterable[MarkedTable]) -> dict[str, list[Example]]:
    examples: dict[str, list[Example]] = {name: [] for name in PHASES}
    for name, graph, answers in (one for table in tables for one in examples_of(table)):
        examples[name].append(packed(graph, answers))
    return examples


def trained(
    name: str, work: Path, files: Sequence[Path], real: RealExamples | None, epochs: int | None = None
) -> Path:
    """Run each phase whose weights are not in `work` yet. A change of labels does not repeat the pretraining."""
    generated = load_examples([file for at, file in enumerate(files) if at % _GENERATED_HELD_OUT])
    checks = load_examples(files[::_GENERATED_HELD_OUT])
    key, start = hashlib.sha256(repr([file.name for file in files]).encode()), None
    for phase in PHASES[name]:
        own = []
        if phase.real:
            if not real:
                continue
            phase = phase._replace(recipe=phase.recipe._replace(epochs=epochs or phase.recipe.epochs))
            own, checks = real.training[name], real.validation[name] or checks
            key.update(real.key.encode())
        key.update(repr(phase).encode())
        file = work / f"{name}-{key.hexdigest()[:12]}.npz"
        if not file.exists():
            print(f"Training {file.stem}", flush=True)
            weights = load_weights(start) if start else None
            save(train(_epochs(phase, generated, own), checks, phase.recipe, start=weights), file)
        start = file
    return file


def _epochs(phase: Phase, generated: Sequence[Example], real: Sequence[Example]) -> Iterator[list[Example]]:
    random = Random(0)
    for _ in range(phase.recipe.epochs):
        yield [
            *random.sample(generated, round(phase.generated * len(generated) / _AUGMENTED_COPIES)),
            *random.sample(real, round(phase.real * len(real) / (1 + _AUGMENTED_COPIES))),
        ]
