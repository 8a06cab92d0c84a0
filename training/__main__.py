"""Generate pages, train the networks on them, and write the weights with their manifest.

    python -m training WORK --real FOLDER

Run it again to resume. After a change to a generator or to the features, use a new WORK folder.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path

from pagelift.layout.model.answers import ROLES
from pagelift.networks.running import WEIGHTS
from pagelift.networks.writing import SCRIPTS
from pagelift.system.files import sha256_of
from training import scripts
from training.documents import generate as whole_pages
from training.fingerprint import fingerprint
from training.layout import sources
from training.layout.real import real_documents
from training.network import Recipe, save, train
from training.pages import generate as table_pages
from training.tables.examples import write_examples

# A table has many lines that are all alike, and a heading few that matter much.
_ROLE_WEIGHTS = {"table": 0.4, "figure": 0.6, "heading": 2.0, "title": 2.0}
RECIPES = {
    "page": Recipe(
        layers=7,
        epochs=13,
        state=96,
        hidden=160,
        message=24,
        groups=4,
        class_weights=tuple(_ROLE_WEIGHTS.get(role, 1.0) for role in ROLES),
        seeds=(0, 3),  # the best pair of the first four, on the development sets
    ),
    "order": Recipe(layers=2, epochs=30, batch=600),
    "borders": Recipe(layers=5, epochs=8),
    "spans": Recipe(layers=6, epochs=10),
    "script": Recipe(layers=2, epochs=14, state=64, hidden=96, groups=1, class_weights=(1.0,) * len(SCRIPTS)),
}
_GRID_NETWORKS = {"borders", "spans"}
_PAGE_NETWORKS = {"page", "order"}
_SCRIPT_BATCHES = 80
_LINES = 500  # in a batch
_DOCUMENTS = 110
_PAGES = 50  # in a document
_TABLE_DOCUMENTS = 300
_TABLE_DOCUMENTS_FOR_PAGES = 30  # the first of those, from which the page model learns too
_SECTIONS = 20  # in a document of tables, which makes about 40 pages
_PACKAGES = ("torch", "numpy", "pymupdf")


def write_all_examples(options: argparse.Namespace, pool: Executor) -> None:
    whole, tables, real = folders = [options.work / name for name in ("documents", "tables", "real")]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    names, first = set(options.only), options.first_seed
    if "script" in names:
        (lines := options.work / "lines").mkdir(exist_ok=True)
        list(
            pool.map(
                partial(scripts.write_examples, lines, options.lines),
                range(first, first + options.script_batches),
            )
        )
    if names == {"script"}:
        return
    if names & _PAGE_NETWORKS:
        seeds = range(first, first + options.documents)
        documents = list(pool.map(partial(whole_pages.write_document, whole, options.pages), seeds))
        list(pool.map(sources.from_generated, documents))
        list(pool.map(partial(sources.from_columns, whole), seeds))
    count = (
        options.table_documents
        if names & _GRID_NETWORKS
        else min(options.table_documents, _TABLE_DOCUMENTS_FOR_PAGES)
    )
    documents = list(
        pool.map(partial(table_pages.write_document, tables, options.sections), range(first, first + count))
    )
    if names & _GRID_NETWORKS:
        list(pool.map(write_examples, documents))
    if names & _PAGE_NETWORKS:
        list(pool.map(sources.from_tables, documents[:_TABLE_DOCUMENTS_FOR_PAGES]))
        labelled = real_documents(options.real) if options.real else {}
        print(f"{len(labelled)} real documents", flush=True)
        list(pool.map(partial(sources.from_real, real), labelled, labelled.values()))


def _examples(work: Path, name: str) -> list[Path]:
    return sorted(work.glob(f"*/*.{name}.npz"))


def _trained(work: Path, name: str, seed: int) -> Path:
    weights = work / (f"{name}-{seed}.npz" if len(RECIPES[name].seeds) > 1 else f"{name}.npz")
    if not weights.exists():
        print(f"Training {weights.stem}", flush=True)
        save(train(_examples(work, name), RECIPES[name], seed), weights)
    return weights


def build(options: argparse.Namespace) -> None:
    runs = [(name, seed) for name in options.only for seed in RECIPES[name].seeds]
    with ProcessPoolExecutor() as pool:
        write_all_examples(options, pool)
        files = list(pool.map(partial(_trained, options.work), *zip(*runs, strict=True)))
    options.into.mkdir(parents=True, exist_ok=True)
    manifest_file = options.into / "manifest.json"
    manifest = json.loads(manifest_file.read_text()) if manifest_file.exists() else {}
    for name in options.only:
        own = [file for (network, _), file in zip(runs, files, strict=True) if network == name]
        for file in options.into.glob(f"{name}*.npz"):  # of other seeds
            file.unlink()
        for file in own:
            shutil.copyfile(file, options.into / file.name)
        manifest[name] = {
            "recipe": RECIPES[name]._asdict(),
            "data": _described(_examples(options.work, name)),
            "sha256": {file.name: sha256_of(file) for file in own},
            "features": fingerprint()[name],
        }
    manifest_file.write_text(json.dumps(manifest, indent=2) + "\n")


def _described(examples: Sequence[Path]) -> dict[str, object]:
    """The PDFs hold the date on which they were made, so the hash is of their truth."""
    truths = (file.with_name(file.name.partition(".")[0] + ".json") for file in examples)
    generated = [truth for truth in truths if truth.exists()]
    programs = {
        table_pages.producer_of(int(one.stem)) if one.parent.name == "tables" else "chromium"
        for one in generated
    }
    versions = {package: version(package) for package in _PACKAGES}
    for program in sorted(programs):
        answer = subprocess.run([program, "--version"], capture_output=True, text=True, check=True)
        versions[program] = answer.stdout.splitlines()[0]
    return {
        "documents": dict(Counter(file.parent.name for file in examples)),
        "sha256": hashlib.sha256(b"".join(truth.read_bytes() for truth in generated)).hexdigest(),
        "versions": versions,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path, help="a folder for the pages, the examples and the weights")
    parser.add_argument("--real", type=Path, help="a folder with the documents that labels.jsonl names")
    parser.add_argument(
        "--only", nargs="+", choices=list(RECIPES), default=list(RECIPES), help="the networks to train"
    )
    parser.add_argument(
        "--into", type=Path, default=WEIGHTS, help="by default, the shipped weights are replaced"
    )
    parser.add_argument("--documents", type=int, default=_DOCUMENTS, help="of whole pages")
    parser.add_argument("--pages", type=int, default=_PAGES, help="in each of those")
    parser.add_argument("--table-documents", type=int, default=_TABLE_DOCUMENTS)
    parser.add_argument("--sections", type=int, default=_SECTIONS, help="in each of those")
    parser.add_argument("--script-batches", type=int, default=_SCRIPT_BATCHES)
    parser.add_argument("--lines", type=int, default=_LINES, help="in each of those")
    parser.add_argument("--first-seed", type=int, default=0, help="each document has the next one")
    build(parser.parse_args())


if __name__ == "__main__":
    main()
