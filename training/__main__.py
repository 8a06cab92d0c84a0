"""Generate pages, train the networks on them, and write the weights with their manifest.

    python -m training WORK --real FOLDER

Run it again to resume, or after a change to the labels or the features. After a change to a generator, or to how
pages are read and their lines cut, use a new WORK folder.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from itertools import chain, repeat
from pathlib import Path
from typing import Literal

from pagelift.networks.running import WEIGHTS
from pagelift.networks.writing import SCRIPTS
from pagelift.system.files import sha256_of
from training import scripts
from training.examples import load_examples
from training.fingerprint import fingerprint
from training.layout import schedule, sources
from training.layout.sources import Item
from training.network import Recipe, save, train
from training.outline import schedule as outline
from training.real.tagged import as_pdfs, tagged_sources
from training.real.truth import real_pages
from training.real.validation import held_out
from training.table_pages import generate as table_pages
from training.tables import schedule as grid_schedule
from training.tables.real import marked_tables, split_by_maker
from training.whole_pages import generate as whole_pages

# The script network learns from stored examples. The others have their recipes in layout/ and tables/schedule.py.
RECIPES = {
    "script": Recipe(layers=2, epochs=14, state=64, hidden=96, groups=1, class_weights=(1.0,) * len(SCRIPTS)),
}
_NETWORKS = [*schedule.PHASES, *grid_schedule.PHASES, *outline.RECIPES, *RECIPES]
_HELD_OUT = 40  # every such file of stored examples is only validated on
_SCRIPT_BATCHES = 80
_LINES = 500  # in a batch
_DOCUMENTS = 110
# One document of each of these series is made for so many others.
_OTHER_SERIES: dict[Literal["sparse", "forms", "receipts", "grids", "textbook"], int] = {
    "sparse": 11,
    "forms": 7,
    "receipts": 22,
    "grids": 9,
    "textbook": 17,
}
_PAGES = 50  # in a document
_TABLE_DOCUMENTS = 80  # with nothing but tables, for the grid networks
_TABLE_DOCUMENTS_FOR_PAGES = 32  # with tables among prose, for the page model
_SECTIONS = 20  # in a document of tables, which makes about 40 pages
_PACKAGES = ("torch", "numpy", "pymupdf")


def _documents_of_tables(options: argparse.Namespace, count: int, pool: Executor) -> list[Path]:
    (folder := options.work / "tables").mkdir(exist_ok=True)
    seeds = range(options.first_seed, options.first_seed + min(count, options.table_documents))
    return list(pool.map(partial(table_pages.write_document, folder, options.sections), seeds))


def _layout_items(options: argparse.Namespace, pool: Executor) -> tuple[list[Item], list[Item]]:
    """Return the pages to train on, and those to validate on."""
    work, seeds = options.work, range(options.first_seed, options.first_seed + options.documents)
    (folder := work / "documents").mkdir(exist_ok=True)
    documents = list(pool.map(partial(whole_pages.write_document, folder, options.pages), seeds))
    tables = _documents_of_tables(options, _TABLE_DOCUMENTS_FOR_PAGES, pool)
    items = list(
        chain(
            *pool.map(partial(sources.generated_items, work), documents),
            *pool.map(partial(sources.table_items, work), tables),
        )
    )
    for series, step in _OTHER_SERIES.items():
        (folder := work / series).mkdir(exist_ok=True)
        written = pool.map(
            partial(whole_pages.write_document, folder, options.pages, series=series), seeds[::step]
        )
        items += chain(*pool.map(partial(sources.generated_items, work, kind=series), written))
    if not options.real:
        return items, []
    pages, excluded = real_pages(options.labels), held_out()
    needed = [*(page.source for page in pages), *tagged_sources()]
    if missing := [source for source in needed if not source.file_in(options.real).exists()]:
        raise SystemExit(
            f"{missing[0].file_in(options.real)} is missing; run: python -m training.real gather {options.real}"
        )
    training, validation = (
        [page for page in pages if ((page.source.repository, page.source.path) in excluded) == is_held_out]
        for is_held_out in (False, True)
    )
    if not options.start:  # the last phase has no tagged pages
        tagged = as_pdfs(work, [source.file_in(options.real) for source in tagged_sources()])
        items += chain(*pool.map(partial(sources.tagged_items, work), tagged))
    return items + sources.real_items(work, options.real, training, pool), sources.real_items(
        work, options.real, validation, pool
    )


def _stored_examples(name: str, options: argparse.Namespace, pool: Executor) -> list[Path]:
    (folder := options.work / "lines").mkdir(exist_ok=True)
    seeds = range(options.first_seed, options.first_seed + options.script_batches)
    list(pool.map(partial(scripts.write_examples, folder, options.lines), seeds))
    return sorted(options.work.glob(f"*/*.{name}.npz"))


def _trained_grids(
    names: list[str], options: argparse.Namespace, pool: Executor
) -> Iterator[tuple[str, Path, dict[str, object]]]:
    (folder := options.work / "table-grids").mkdir(exist_ok=True)
    seeds = range(options.first_seed, options.first_seed + options.table_documents)
    documents = pool.map(partial(table_pages.write_document, folder, options.sections, has_text=False), seeds)
    files, real, count = list(pool.map(grid_schedule.write_examples, documents)), None, 0
    if options.real:
        training, validation = (
            [table for _, table in marked_tables(options.work, options.real, some)]
            for some in split_by_maker()
        )
        real, count = grid_schedule.real_examples(training, validation), len(training)
    for name in names:
        weights = grid_schedule.trained(
            name, options.work, [one[name] for one in files], real, options.epochs
        )
        phases = [
            phase.recipe._replace(epochs=(phase.real and options.epochs) or phase.recipe.epochs)._asdict()
            | {"mix": {"generated": phase.generated, "real": phase.real}}
            for phase in grid_schedule.PHASES[name]
            if real or not phase.real
        ]
        yield name, weights, {"recipe": phases, "documents": len(files), "real_tables": count}


def _trained(options: argparse.Namespace, pool: Executor) -> Iterator[tuple[str, Path, dict[str, object]]]:
    """Yield each network's name, its weights, and what the manifest says of its recipe and data."""
    if names := [name for name in options.only if name in schedule.PHASES]:
        items, validation = _layout_items(options, pool)
        for name in names:
            start = options.start and options.start / f"{name}.npz"
            weights = schedule.trained(name, options.work, items, validation, pool, options.epochs, start)
            phases = [recipe._asdict() | {"mix": mix} for recipe, mix in schedule.PHASES[name]]
            for phase in phases[1:]:
                phase["epochs"] = options.epochs or phase["epochs"]
            entry: dict[str, object] = {"recipe": phases, "pages": Counter(item.kind for item in items)}
            yield name, weights, entry | ({"last_phase_from": sha256_of(start)} if start else {})
    # These two learn from real documents alone, as the page model that is in place parses them.
    if options.real and (names := [name for name in options.only if name in outline.RECIPES]):
        documents, held_back = outline.documents_of(options.work, options.real, pool)
        for name in names:
            entry = {"recipe": outline.RECIPES[name]._asdict(), "documents": len(documents)}
            yield name, outline.trained(name, options.work, documents, held_back), entry
    if names := [name for name in options.only if name in grid_schedule.PHASES]:
        yield from _trained_grids(names, options, pool)
    for name in (name for name in options.only if name in RECIPES):
        files, recipe = _stored_examples(name, options, pool), RECIPES[name]
        if not (weights := options.work / f"{name}.npz").exists():
            print(f"Training {name}", flush=True)
            examples = load_examples([file for at, file in enumerate(files) if at % _HELD_OUT])
            save(train(repeat(examples, recipe.epochs), load_examples(files[::_HELD_OUT]), recipe), weights)
        yield name, weights, {"recipe": recipe._asdict(), "documents": len(files)}


def build(options: argparse.Namespace) -> None:
    for folder in (options.work, options.into):
        folder.mkdir(parents=True, exist_ok=True)
    manifest_file = options.into / "manifest.json"
    manifest = json.loads(manifest_file.read_text()) if manifest_file.exists() else {}
    with ProcessPoolExecutor() as pool:
        for name, weights, entry in _trained(options, pool):
            shutil.copyfile(weights, options.into / f"{name}.npz")
            manifest[name] = entry | {
                "versions": _versions(),
                "sha256": {f"{name}.npz": sha256_of(weights)},
                "features": fingerprint()[name],
            }
            manifest_file.write_text(json.dumps(manifest, indent=2) + "\n")


def _versions() -> dict[str, str]:
    versions = {package: version(package) for package in _PACKAGES}
    for program in filter(shutil.which, table_pages.COMMANDS):
        answer = subprocess.run([program, "--version"], capture_output=True, text=True, check=True)
        versions[program] = answer.stdout.splitlines()[0]
    return versions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path, help="a folder for the pages, the examples and the weights")
    parser.add_argument(
        "--real", type=Path, help="the folder into which the labelled documents were gathered"
    )
    parser.add_argument("--labels", nargs="+", type=Path, help="rounds of labels; by default, all")
    parser.add_argument(
        "--start", type=Path, help="a folder of weights; page and order then run only their last phase"
    )
    parser.add_argument("--epochs", type=int, help="of each phase after pretraining")
    parser.add_argument(
        "--only", nargs="+", choices=_NETWORKS, default=_NETWORKS, help="the networks to train"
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
