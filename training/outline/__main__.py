"""List the possible headings of documents for a labeller, and store the answers. LABELLING.md describes both."""

from __future__ import annotations

import argparse
import json
import re
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from pagelift.document.outline.headings import Heading
from pagelift.geometry.boxes import Box
from training.outline.documents import (
    EITHER,
    RUNNING,
    TEXT,
    TITLE,
    TRUTH,
    Outlined,
    headings_of,
    outlined_documents,
    parsed,
    write_truth,
)
from training.real.sources import Source

_FEWEST_DECLARED = 6  # headings on two levels or more, for a document to be its own label
_LISTED = range(5, 170)  # possible headings in a document
_QUOTED, _QUOTED_AFTER = 70, 28  # characters
_SHEET_START = re.compile(r"^== *(\w+) *$", re.MULTILINE)
_ANSWERS = {"title": TITLE, "running": RUNNING, "either": EITHER} | {
    str(level): level for level in range(1, 7)
}


def _row(number: int, heading: Heading, faces: list[str]) -> str:
    evidence, blocks = heading.evidence, heading.page.page.blocks
    marks = {"b": evidence.bold, "i": evidence.italic, "c": heading.is_centred, "L": heading.is_listed}
    style = f"{heading.size:.1f}F{faces.index(evidence.face)}" + "".join(
        mark for mark in marks if marks[mark]
    )
    after = blocks[heading.index + 1] if heading.index + 1 < len(blocks) else None
    following = (
        ""
        if not after
        else f"[{after.type}]"
        if after.cells or not after.text
        else after.text[:_QUOTED_AFTER]
    )
    place = f"p{heading.page.number} x{evidence.left:.0f} y{100 * evidence.top:.0f}"
    guess = "H" if heading.block.type == "heading" else "-"
    return " ".join(f"{number} {guess} {place} {style} {heading.text[:_QUOTED]} » {following}".split())


def write_sheet(work: Path, documents: Path, sheets: Path, name: str, source: Source) -> None:
    """Write NAME.json with the boxes, and NAME.txt for the labeller. A document that is its own label gets no boxes."""
    pages = parsed(work, source.file_in(documents))
    headings = headings_of(pages)
    declared = [one.evidence.declared_level for one in headings if one.evidence.declared_level]
    if len(declared) >= _FEWEST_DECLARED and len(set(declared)) > 1:
        headings = []
    elif declared or len(headings) not in _LISTED:
        return
    else:
        faces = list(dict.fromkeys(one.evidence.face for one in headings))
        rows = [_row(number, one, faces) for number, one in enumerate(headings, 1)]
        head = f"== {name}\nbody {pages[len(pages) // 2].body_size:.1f}, width {pages[0].page.width:.0f}"
        (sheets / f"{name}.txt").write_text("\n".join([head, *rows, ""]), encoding="utf-8")
    boxes = [[one.page.number, *one.block.bbox] for one in headings]
    (sheets / f"{name}.json").write_text(
        json.dumps({"source": source.record, "boxes": boxes}), encoding="utf-8"
    )


def _list(options: argparse.Namespace) -> None:
    options.sheets.mkdir(parents=True, exist_ok=True)
    sources = [
        Source.of(json.loads(line)) for line in options.candidates.read_text(encoding="utf-8").splitlines()
    ]
    names = [f"{number:04}" for number in range(1, len(sources) + 1)]
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(write_sheet, options.work, options.documents, options.sheets), names, sources))


def with_truth(sheet: Path, answers: str) -> Outlined:
    """Raise ValueError for an answer that can't be applied."""
    stored = json.loads(sheet.read_text(encoding="utf-8"))
    labels = dict.fromkeys(range(1, len(stored["boxes"]) + 1), TEXT)
    for line in filter(str.strip, answers.splitlines()):
        answer, _, numbers = line.strip().partition(":")
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", numbers):
            named = range(int(first), int(last or first) + 1)
            if answer not in _ANSWERS or not labels.keys() >= set(named):
                raise ValueError(f"{sheet.stem}: {line!r} has an unknown answer or number")
            labels |= dict.fromkeys(named, _ANSWERS[answer])
    by_page: dict[int, list[tuple[Box, int]]] = {}
    for (number, *box), label in zip(stored["boxes"], labels.values(), strict=True):
        by_page.setdefault(number, []).append((Box(*box), label))
    return Outlined(Source.of(stored["source"]), by_page)


def _store(options: argparse.Namespace) -> None:
    answers = {
        sheet.stem: "" for sheet in options.sheets.glob("*.json") if not sheet.with_suffix(".txt").exists()
    }
    for file in options.sheets.glob("*.fix"):
        _, *parts = _SHEET_START.split(file.read_text(encoding="utf-8"))
        answers |= dict(zip(parts[::2], parts[1::2], strict=True))
    new = [
        with_truth(options.sheets / f"{name}.json", own) for name, own in answers.items() if "skip" not in own
    ]
    write_truth(
        {one.source: one for one in (*(outlined_documents() if TRUTH.exists() else ()), *new)}.values()
    )
    print(f"{len(new)} documents are labelled")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("list", help="write a sheet for each document")
    command.set_defaults(run=_list)
    for name in ("work", "documents", "sheets"):
        command.add_argument(name, type=Path)
    command.add_argument(
        "--candidates", type=Path, required=True, help="a line of JSON with each document's source"
    )
    command = commands.add_parser("store", help="add the answers in the folder's .fix files to the labels")
    command.set_defaults(run=_store)
    command.add_argument("sheets", type=Path)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
