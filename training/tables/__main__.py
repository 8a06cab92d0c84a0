"""Generate pages, train the three table networks on them, and write the weights with their manifest.

    python -m training.tables WORK

Run it again to resume. After a change to the generator or the features, use a new WORK folder.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path

from pagelift.system.files import sha256_of
from pagelift.tables.network import WEIGHTS
from training.network import Recipe, save, train
from training.pages.generate import producer_of, write_document
from training.tables.examples import write_examples
from training.tables.fingerprint import fingerprint

RECIPES = {"extent": Recipe(8, 12), "borders": Recipe(5, 8), "spans": Recipe(6, 10)}
_DOCUMENTS = 300
_SECTIONS = 20  # in a document, which makes about 40 pages
_TRAINING_SEED = 0
_PACKAGES = ("torch", "numpy", "pymupdf")


def build(work: Path, target: Path, seeds: Sequence[int], sections: int) -> None:
    work.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        documents = list(pool.map(partial(write_document, work, sections), seeds))
        list(pool.map(write_examples, documents))
    networks = {}
    for name, recipe in RECIPES.items():
        examples = [file for one in documents if (file := one.with_suffix(f".{name}.npz")).exists()]
        weights = work / f"{name}.npz"
        if not weights.exists():
            print(f"Training {name}", flush=True)
            save(train(examples, recipe, _TRAINING_SEED), weights)
        networks[name] = {**recipe._asdict(), "sha256": sha256_of(weights), "features": fingerprint()[name]}
    manifest = {
        "document_seeds": [min(seeds), max(seeds)],
        "training_seed": _TRAINING_SEED,
        "data": {"documents": len(documents), "sections": sections, "sha256": _hash_of_truth(documents)},
        "versions": _versions(seeds),
        "networks": networks,
    }
    target.mkdir(parents=True, exist_ok=True)
    for name in RECIPES:
        shutil.copyfile(work / f"{name}.npz", target / f"{name}.npz")
    (target / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")


def _hash_of_truth(documents: Sequence[Path]) -> str:
    """The PDFs themselves hold the date on which they were made."""
    truth = b"".join(document.with_suffix(".json").read_bytes() for document in documents)
    return hashlib.sha256(truth).hexdigest()


def _versions(seeds: Sequence[int]) -> dict[str, str]:
    versions = {package: version(package) for package in _PACKAGES}
    for program in sorted(set(map(producer_of, seeds))):
        answer = subprocess.run([program, "--version"], capture_output=True, text=True, check=True)
        versions[program] = answer.stdout.splitlines()[0]
    return versions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path, help="a folder for the pages and the examples")
    parser.add_argument(
        "--into", type=Path, default=WEIGHTS, help="by default, the shipped weights are replaced"
    )
    parser.add_argument(
        "--seeds", type=int, nargs=2, default=(0, _DOCUMENTS), help="the first, and one past the last"
    )
    parser.add_argument("--sections", type=int, default=_SECTIONS)
    arguments = parser.parse_args()
    build(arguments.work, arguments.into, range(*arguments.seeds), arguments.sections)


if __name__ == "__main__":
    main()
