"""Generate pages and train the page model on them. The weights are WORK/page.npz.

    python -m training.layout WORK [--real INPUTS OUTPUT]...

Run it again to resume. After a change to the features, delete the .npz files in WORK.
"""

from __future__ import annotations

import argparse
import subprocess
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from training.documents.generate import true_blocks, write_document
from training.layout.examples import write_examples
from training.layout.model.answers import ROLES
from training.layout.reading import parsed_blocks
from training.network import Recipe, save, train

# A table has many lines that are all alike, and a heading few that matter much.
_ROLE_WEIGHTS = {"table": 0.4, "figure": 0.6, "heading": 2.0, "title": 2.0}
_RECIPE = Recipe(
    6, 14, state=64, hidden=96, class_weights=tuple(_ROLE_WEIGHTS.get(role, 1.0) for role in ROLES)
)
_DOCUMENTS = 80
_PAGES = 50  # in a document
_TRAINING_SEED = 0
_KEPT_OUT = 5  # one in so many real documents is never trained on


def is_kept_out(document: Path) -> bool:
    return zlib.crc32(document.name.encode()) % _KEPT_OUT == 0


def _generated_examples(work: Path, pages: int, seed: int) -> Path:
    file = work / f"{seed:05}.npz"
    if not file.exists():
        try:
            document = write_document(work, pages, seed)
        except subprocess.TimeoutExpired:  # Chromium never finishes a few layouts
            print(f"Seed {seed} is left out", flush=True)
        else:
            write_examples(document, true_blocks(document), file)
    return file


def _real_examples(work: Path, output: Path, document: Path) -> Path:
    file = work / f"real-{document.stem}.npz"
    if not file.exists() and any((output / document.name).glob("page-*.json")):
        write_examples(document, parsed_blocks(output / document.name), file)
    return file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path, help="a folder for the pages, the examples and the weights")
    parser.add_argument(
        "--seeds", type=int, nargs=2, default=(0, _DOCUMENTS), help="the first, and one past the last"
    )
    parser.add_argument("--pages", type=int, default=_PAGES, help="in each document")
    parser.add_argument(
        "--real",
        type=Path,
        nargs=2,
        action="append",
        default=[],
        help="a folder of PDFs, and pagelift's output for it",
    )
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        files = list(
            pool.map(partial(_generated_examples, options.work, options.pages), range(*options.seeds))
        )
        for inputs, output in options.real:
            documents = [one for one in sorted(inputs.glob("*.pdf")) if not is_kept_out(one)]
            files += pool.map(partial(_real_examples, options.work, output), documents)
    network = train([file for file in files if file.exists()], _RECIPE, _TRAINING_SEED)
    save(network, options.work / "page.npz")


if __name__ == "__main__":
    main()
