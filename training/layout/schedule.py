"""Train the page model and the order network: first mostly on generated pages, then mostly on real ones."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pagelift.layout.model.answers import ROLES
from pagelift.networks.running import load_weights
from training.fingerprint import fingerprint
from training.layout import sources
from training.layout.sources import Item, Mix
from training.network import Recipe, save, train

_GENERATED_HELD_OUT = 40  # without real pages to validate on, every such page is used


class Phase(NamedTuple):
    recipe: Recipe
    mix: Mix


# A table has many lines that are all alike, and a heading few that matter much.
_ROLE_WEIGHTS = {"table": 0.4, "figure": 0.6, "heading": 2.0, "title": 2.0}
_PAGE = Recipe(
    layers=7,
    epochs=3,
    state=160,
    hidden=256,
    message=28,
    groups=5,
    class_weights=tuple(_ROLE_WEIGHTS.get(role, 1.0) for role in ROLES),
    batch=2400,
    passes=2,
    uses_muon=True,
    in_bfloat16=True,
)
_ORDER = Recipe(
    layers=2, epochs=1, state=96, hidden=128, batch=1200, passes=4, uses_muon=True, in_bfloat16=True
)
_OTHER_SERIES: Mix = {"sparse": 0.6, "forms": 0.8, "receipts": 0.8}
PHASES = {
    "page": (
        Phase(_PAGE, {"generated": 0.8, "tables": 0.5, "partial": 0.7, "tagged": 0.7, **_OTHER_SERIES}),
        Phase(
            _PAGE._replace(epochs=8, rate=2e-3),
            {
                "generated": 0.3,
                "tables": 0.5,
                "partial": 0.25,
                "tagged": 0.2,
                "real": 1,
                "scan": 1,
                **_OTHER_SERIES,
            },
        ),
        # The best checkpoint above comes before the learning rate has fallen, so a short last phase lowers it.
        Phase(
            _PAGE._replace(epochs=3, passes=2, rate=5e-4, keeps_last=True),
            {
                "generated": 0.25,
                "tables": 0.7,
                "grids": 1.5,
                "textbook": 2,
                "real": 1,
                "scan": 1,
                **_OTHER_SERIES,
                "sparse": 1.2,
            },
        ),
    ),
    "order": (
        Phase(_ORDER, {"generated": 0.8}),
        Phase(
            _ORDER._replace(epochs=3, passes=4, rate=2e-3),
            {"generated": 0.45, "grids": 2, "real": 1, "scan": 1, **_OTHER_SERIES},
        ),
    ),
}


def trained(
    name: str,
    work: Path,
    items: Sequence[Item],
    validation: Sequence[Item],
    pool: Executor,
    epochs: int | None = None,
    start: Path | None = None,
) -> Path:
    """Run each phase whose weights are not in `work` yet, or only the last one from the weights in `start`.

    A change of labels does not repeat the pretraining.
    """
    make = sources.page_examples if name == "page" else sources.cut_examples
    if not (held_out := [item for item in validation if name == "page" or item.kind != "partial"]):
        held_out = [item for item in items[::_GENERATED_HELD_OUT] if item.kind == "generated"]
        items = [item for item in items if item not in held_out]
    checks = list(chain.from_iterable(pool.map(make, held_out, [None] * len(held_out))))
    key = hashlib.sha256(repr(fingerprint()[name]).encode() + (start.read_bytes() if start else b""))
    for recipe, mix in PHASES[name][-1:] if start else PHASES[name]:
        recipe = recipe._replace(epochs=epochs or recipe.epochs) if start else recipe
        truths = [item.blocks for item in items if item.kind in mix and (start or item.kind == "generated")]
        key.update(repr((recipe, mix, truths)).encode())
        file = work / f"{name}-{key.hexdigest()[:12]}.npz"
        if not file.exists():
            print(f"Training {file.stem}", flush=True)
            vocabulary = sources.vocabulary_of(items) if name == "page" else None
            examples = sources.epochs(make, items, mix, recipe.epochs, pool)
            save(train(examples, checks, recipe, vocabulary, load_weights(start) if start else None), file)
        start = file
    return file
