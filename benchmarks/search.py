"""The time of `pagelift search` on 10,000 pages, which are copies of an output folder's documents."""

import argparse
import itertools
import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common.process import PAGELIFT, measure
from pagelift.store.folder import OutputFolder
from pagelift.store.stored import StoredDocument

_QUERIES = ("injunction", "what is the cost of a licence in the first year", "营业收入", "的")
_ROUNDS = 5  # of which the median counts


def multiply(original: OutputFolder, copy: OutputFolder, pages: int) -> str:
    """Copy the documents under new names until there are this many pages, and say what was made."""
    sizes = {name: len(StoredDocument(original, name).numbers()) for name in original.documents()}
    made, names = 0, enumerate(itertools.cycle(sizes), 1)
    while made < pages:
        number, name = next(names)
        new_name = f"{number}-{Path(name).name}"
        shutil.copytree(original.root / name, copy.root / new_name, copy_function=os.link)
        shutil.copytree(original.state_of(name), copy.state_of(new_name), copy_function=os.link)
        made += sizes[name]
    return f"{made} pages in {number} documents"


def report(folder: Path, queries: list[str]) -> None:
    print(f"first search: {measure([PAGELIFT, 'search', folder, queries[0]])}")
    print(f"index: {OutputFolder(folder).search_index('').stat().st_size / 1e6:.0f} MB")
    for query in queries:
        costs = [measure([PAGELIFT, "search", folder, query]) for _ in range(_ROUNDS)]
        wall, cpu = median(cost.wall for cost in costs), median(cost.cpu for cost in costs)
        print(f"{wall:.2f} s wall, {cpu:.2f} s CPU: {query}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder that `pagelift parse -o` wrote")
    parser.add_argument("queries", nargs="*", default=list(_QUERIES))
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument(
        "--keep", type=Path, help="a folder on the same disk that keeps the copies for later runs"
    )
    options = parser.parse_args()
    original = OutputFolder.existing(options.out)
    with tempfile.TemporaryDirectory(dir=options.out.parent) as work:  # on its disk, for the hard links
        folder = options.keep or Path(work)
        if not (options.keep and folder.exists()):
            print(multiply(original, OutputFolder(folder), options.pages))
        report(folder, options.queries)


if __name__ == "__main__":
    main()
