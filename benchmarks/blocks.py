"""Score the blocks of page JSON against labelled boxes: their roles, their extents and their order.

A corpus holds one-page inputs with their truth beside them, as NAME.pdf or NAME.jpg and NAME.json. The truth lists
blocks in reading order, each with a role and the centres of its words, as shares of the page.

    role   the F1 of the words for each of five roles, over the whole set, and then the mean of the five
    block  the F1 of the blocks; two match where they share most of the words that either holds
    order  the share of the truth's blocks that are followed by the right one

One page can't show whether a header runs on. So the truth's margins count in no measure, unless they are
given as a heading, a list, a table or a figure.

    python -m benchmarks.blocks CORPUS [--worst N] [-- FLAGS OF PARSE]
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from typing import TypedDict

from benchmarks.common.process import PAGELIFT, measure
from pagelift import Page
from pagelift.geometry.boxes import Box

ROLES = ("heading", "text", "list", "table", "figure")
_ROLE_OF_TYPE = {
    "heading": "heading",
    "list_item": "list",
    "table": "table",
    "figure": "figure",
    "seal": "figure",
    "header": "margin",
    "footer": "margin",
}
_SAME_BLOCK = 0.8  # of the words that either block holds


class TrueBox(TypedDict):
    role: str
    words: list[tuple[float, float]]


@dataclass
class Counts:
    """By role, or by "block" or "order": how many there are, how many were given, and how many of those are right."""

    true: Counter[str] = field(default_factory=Counter)
    given: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.true + other.true, self.given + other.given, self.right + other.right)

    def scores(self) -> dict[str, float]:
        roles = {role: self._f1(role) for role in ROLES if self.true[role] or self.given[role]}
        main = {"role": fmean(roles.values() or [1]), "block": self._f1("block")}
        if self.true["order"]:
            main["order"] = self._f1("order")
        return {"overall": fmean(main.values()), **main, **roles}

    def _f1(self, key: str) -> float:
        return 2 * self.right[key] / (self.true[key] + self.given[key] or 1)


def role_of(block_type: str) -> str:
    return _ROLE_OF_TYPE.get(block_type, "text")


def count_page(truth: Sequence[TrueBox], page: Page) -> Counts:
    counts = Counts()
    owners = [[_owner(page, *word) for word in block["words"]] for block in truth]
    for block, found in zip(truth, owners, strict=True):
        for owner in found:
            given = "none" if owner is None else role_of(page.blocks[owner].type)
            if (block["role"], given) != ("margin", "text"):
                counts.true[block["role"]] += 1
                counts.given[given] += 1
                counts.right[given] += given == block["role"]
    sizes = Counter(owner for found in owners for owner in found)
    body = [found for block, found in zip(truth, owners, strict=True) if block["role"] != "margin"]
    places = []
    for index, found in enumerate(body):
        if held := [owner for owner in found if owner is not None]:
            best, shared = Counter(held).most_common(1)[0]
            counts.right["block"] += shared >= _SAME_BLOCK * (len(found) + sizes[best] - shared)
            places.append((median(held), index))
    counts.true["block"] = len(body)
    counts.given["block"] = len({owner for found in body for owner in found} - {None})
    counts.true["order"] = counts.given["order"] = max(len(body) - 1, 0)
    counts.right["order"] = sum(second == first + 1 for (_, first), (_, second) in pairwise(sorted(places)))
    return counts


def _owner(page: Page, across: float, down: float) -> int | None:
    """The index of the block that has a line on a word, or else of the smallest block around it."""
    x, y = across * page.width, down * page.height
    lines = [(Box(*line.bbox), index) for index, block in enumerate(page.blocks) for line in block.lines]
    blocks = [(Box(*block.bbox), index) for index, block in enumerate(page.blocks)]
    for boxes in (lines, blocks):
        if around := [
            (box.area, index) for box, index in boxes if box.x0 <= x <= box.x1 and box.y0 <= y <= box.y1
        ]:
            return min(around)[1]
    return None


def _sources(corpus: Path) -> list[Path]:
    return sorted(path for path in corpus.iterdir() if path.suffix in (".pdf", ".jpg"))


def count_set(corpus: Path, output: Path) -> dict[str, Counts]:
    pages = {}
    for source in _sources(corpus):
        result = output / source.name / "page-0001.json"
        page = Page(source=source.name, page=1, width=1, height=1, unit="pt", blocks=[])
        if result.exists():
            page = Page.model_validate_json(result.read_bytes())
        pages[source.stem] = count_page(json.loads(source.with_suffix(".json").read_bytes())["blocks"], page)
    return pages


def summary(pages: Sequence[Counts]) -> str:
    return "  ".join(f"{name} {score:.3f}" for name, score in sum(pages, Counts()).scores().items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("flags", nargs="*")
    parser.add_argument("--worst", type=int, default=0, help="list the N lowest pages of the open half")
    parser.add_argument(
        "--blind", action="store_true", help="also score every second page, on which nothing is tuned"
    )
    parser.add_argument("--halves-of", type=Path, help="for scans of another corpus's pages: that corpus")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as out:
        measure([PAGELIFT, "parse", options.corpus, "-o", out, *options.flags])
        pages = count_set(options.corpus, Path(out))
    names = list(pages)
    open_half = {source.stem for source in _sources(options.halves_of or options.corpus)[::2]}
    parts = {"open": [name for name in names if name in open_half]}
    if options.blind:
        parts |= {"blind": [name for name in names if name not in open_half], "all": names}
    for part, some in parts.items():
        print(f"{part} ({len(some)}): {summary([pages[name] for name in some])}")
    for name in sorted(parts["open"], key=lambda name: pages[name].scores()["overall"])[: options.worst]:
        print(f"  {name}: {summary([pages[name]])}")


if __name__ == "__main__":
    main()
