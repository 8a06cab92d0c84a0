"""Have Chromium set a document twice: as it looks, and with each block's text in a colour that gives its number."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple

import pymupdf

from pagelift.geometry.boxes import Box
from pagelift.system.files import write_json
from training.documents.pages import document
from training.pages.generate import COMMANDS
from training.pages.model import number_of

_LONGEST_RUN = 40  # seconds


class TrueBlock(NamedTuple):
    role: str
    boxes: list[Box]  # of its pieces of text


def write_document(folder: Path, pages: int, seed: int) -> Path:
    """NAME.pdf, and NAME.json with each page's blocks in reading order."""
    target = folder / f"{seed:05}.pdf"
    if target.with_suffix(".json").exists():  # an earlier run got this far
        return target
    html, roles = document(Random(seed), pages)
    # After a timeout, Chromium's helpers may still be writing there.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        shutil.move(_set(html, Path(work)), target)
        with pymupdf.open(
            _set(html.replace('<body class="">', '<body class="marked">'), Path(work))
        ) as marked:
            write_json(target.with_suffix(".json"), [_blocks_of(page, roles) for page in marked])
    return target


def true_blocks(document: Path) -> list[list[TrueBlock]]:
    """For each page."""
    pages = json.loads(document.with_suffix(".json").read_text())
    return [[TrueBlock(role, [Box(*box) for box in boxes]) for role, boxes in page] for page in pages]


def _set(html: str, work: Path) -> Path:
    (work / "a.html").write_text(html, encoding="utf-8")
    subprocess.run(
        ["chromium", *COMMANDS["chromium"]], cwd=work, check=True, capture_output=True, timeout=_LONGEST_RUN
    )
    return work / "a.pdf"


def _blocks_of(page: pymupdf.Page, roles: list[str]) -> list[TrueBlock]:
    boxes: dict[int, list[Box]] = {}
    for block in page.get_text("dict", flags=pymupdf.TEXT_CLIP)["blocks"]:
        for span in (span for line in block["lines"] for span in line["spans"] if span["text"].strip()):
            # Large type has a box that reaches far into the lines around it.
            (x0, _, x1, _), baseline = span["bbox"], span["origin"][1]
            box = Box(
                *(
                    round(side, 1)
                    for side in (x0, baseline - 0.75 * span["size"], x1, baseline + 0.1 * span["size"])
                )
            )
            boxes.setdefault(number_of(span["color"]), []).append(box)
    return [
        TrueBlock(roles[number - 1], boxes[number]) for number in sorted(boxes) if 0 < number <= len(roles)
    ]
