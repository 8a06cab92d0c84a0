"""The labels of real pages: each block's role and box. They are model-labelled; docs/training.md says how."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pagelift.geometry.boxes import Box
from training.layout.examples import EITHER
from training.real.sources import Source
from training.whole_pages.generate import Picture, TrueBlock

TRUTH = Path(__file__).with_name("labels")  # a file for each round of labelling
# Pages that were labelled without their order also lack these roles, so they may stand wherever the wider one does.
_FINER_ROLES = {"caption": "credit", "figure": "logo", "header": "logo"}
_FINER_IF_SHORT = "byline|signature|label|value"
_SHORT = 45  # points down a paragraph


class RealPage(NamedTuple):
    source: Source
    number: int
    blocks: Sequence[TrueBlock]
    is_ordered: bool = True  # its blocks are in reading order, and its pictures and links are labelled
    pictures: Sequence[Picture] = ()


def real_pages(files: Iterable[Path] | None = None) -> list[RealPage]:
    """Return the labelled pages of these rounds, or of all. A later round's labels replace an earlier one's."""
    pages = (page for file in sorted(files or TRUTH.glob("*.jsonl")) for page in _read(file))
    return list({(page.source, page.number): page for page in pages}.values())


def _read(file: Path) -> Iterator[RealPage]:
    for entry in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        for number, stored in entry["blocks"].items():
            blocks = [TrueBlock(role, Box(*rest[:4]), *rest[4:]) for role, *rest in stored]
            if "pictures" in entry:
                pictures = [Picture(Box(*box), block) for *box, block in entry["pictures"].get(number, ())]
                yield RealPage(Source.of(entry["source"]), int(number), blocks, True, pictures)
            else:
                yield RealPage(
                    Source.of(entry["source"]), int(number), list(map(_with_finer_roles, blocks)), False
                )


def _with_finer_roles(block: TrueBlock) -> TrueBlock:
    roles = block.role.split(EITHER)
    finer = [_FINER_ROLES[role] for role in roles if role in _FINER_ROLES]
    if block.role.startswith("lines") or (block.box.height < _SHORT and {"paragraph", "lines"} & set(roles)):
        finer.append(_FINER_IF_SHORT)
    return block._replace(role=EITHER.join(roles + finer))


def write_round(file: Path, pages: Iterable[RealPage]) -> None:
    """Write a line for each document."""
    entries: dict[Source, dict[str, dict[int, list[list[object]]]]] = {}
    for page in sorted(pages, key=lambda page: (page.source, page.number)):
        entry = entries.setdefault(page.source, {"blocks": {}, "pictures": {}})
        entry["blocks"][page.number] = [
            [block.role, *_in_whole_points(block.box), *([] if block.link is None else [block.link])]
            for block in page.blocks
        ]
        if page.pictures:
            entry["pictures"][page.number] = [[*_in_whole_points(box), block] for box, block in page.pictures]
    lines = (
        json.dumps({"source": source.record, **entry}, ensure_ascii=False, separators=(",", ":")) + "\n"
        for source, entry in entries.items()
    )
    file.write_text("".join(lines), encoding="utf-8")


def _in_whole_points(box: Box) -> list[int]:
    return [math.floor(box.x0), math.floor(box.y0), math.ceil(box.x1), math.ceil(box.y1)]
