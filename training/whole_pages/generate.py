"""Have Chromium set a document. Each block is a link, from which its box is taken before the links are removed."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple

import pymupdf

from pagelift.geometry.boxes import Box, runs, union
from pagelift.system.files import write_json
from training.table_pages.generate import COMMANDS
from training.whole_pages.pages import Series, document
from training.whole_pages.sheet import BLOCK_ADDRESS

_LONGEST_RUN = 60  # seconds
# Of each series of seeds, the last ones make the rare kinds of page.
_SERIES = 110
_FIRST_RARE = 90


class TrueBlock(NamedTuple):
    role: str
    box: Box
    link: int | None = (
        None  # the index of the figure or table that a caption describes, or of the block that it continues
    )


class Picture(NamedTuple):
    box: Box
    block: int | None  # the index of the block that it is a part of; None for a decoration


def write_document(folder: Path, pages: int, seed: int, series: Series | None = None) -> Path:
    """NAME.pdf, and NAME.json with each page's blocks in reading order."""
    target = folder / f"{seed:05}.pdf"
    if target.with_suffix(".json").exists():  # an earlier run got this far
        return target
    html, roles = document(
        Random(seed), pages, series or ("rare" if seed % _SERIES >= _FIRST_RARE else "usual")
    )
    in_order = {int(number): roles[int(number)] for number in re.findall(BLOCK_ADDRESS + r"(\d+)", html)}
    # After a timeout, Chromium's helpers may still be writing there.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work,
        pymupdf.open(_set(html, Path(work))) as linked,
    ):
        truth = [_blocks_of(page, in_order) for page in linked]
        for page in linked:
            linked.xref_set_key(page.xref, "Annots", "null")
        linked.save(target, garbage=1)
    write_json(target.with_suffix(".json"), [[block[:2] for block in page] for page in truth])
    return target


def true_blocks(document: Path) -> list[list[TrueBlock]]:
    """For each page."""
    pages = json.loads(document.with_suffix(".json").read_text())
    return [[TrueBlock(role, Box(*box)) for role, box in page] for page in pages]


def _set(html: str, work: Path) -> Path:
    (work / "a.html").write_text(html, encoding="utf-8")
    subprocess.run(
        ["chromium", *COMMANDS["chromium"]], cwd=work, check=True, capture_output=True, timeout=_LONGEST_RUN
    )
    return work / "a.pdf"


def _blocks_of(page: pymupdf.Page, roles: dict[int, str]) -> list[TrueBlock]:
    """`roles` are by number, in reading order. A block that runs on into the next column is two blocks."""
    pieces: dict[int, list[Box]] = {}
    for link in page.get_links():
        box = Box(*(round(side, 1) for side in link["from"]))
        if box.x0 < page.rect.width:
            pieces.setdefault(int(link["uri"].removeprefix(BLOCK_ADDRESS)), []).append(box)
    return [
        TrueBlock(role, union(column))
        for number, role in roles.items()
        if number in pieces
        for column in _columns(pieces[number])
    ]


def _columns(lines: list[Box]) -> list[list[Box]]:
    """Chromium leaves two lines in each column. A mere indented line and a short one may not overlap either."""
    return runs(lines, lambda box: (box.x0, box.x1)) if len(lines) > 2 else [lines]
