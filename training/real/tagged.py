"""Labels that documents have of their own: a PDF's tags, and an Office file's styles once it is printed with tags."""

from __future__ import annotations

import hashlib
import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagelift.geometry.boxes import Box, union
from pagelift.inputs.pdf.tagged.tags import ignore_looping_tags
from training.layout.examples import NOT_A_TABLE
from training.real.sources import Source
from training.whole_pages.generate import TrueBlock

_SOURCES = Path(__file__).with_name("tagged.jsonl")
_WITH_TAGS = 'pdf:writer_pdf_Export:{"UseTaggedPDF":{"type":"boolean","value":"true"}}'
_PAGES = 3  # of each document
_LONG_PARAGRAPH = (
    200  # characters; authors also use a plain paragraph for a heading, or for a line of an address
)
_LONGEST_HEADING = 120  # characters
_OVERLAP = 0.3  # of a block's area
_ROLES = {
    **dict.fromkeys(("H", "H1", "H2", "H3", "H4", "H5", "H6", "Title"), "heading|title"),
    "P": "paragraph|list_item|footnote|caption|credit|lines|code|footer",
    "LI": "list_item",
    "TOCI": "entry",
    "Caption": "caption",
    "Note": "footnote",
    "Table": "table",
}
_FEWEST_ROWS = 4  # smaller tables often only lay text out
_TEXT, _ELEMENT = 0, 2  # MuPDF's types of block


def tagged_sources() -> list[Source]:
    return [Source.of(json.loads(line)) for line in _SOURCES.read_text(encoding="utf-8").splitlines()]


def as_pdfs(work: Path, files: Sequence[Path]) -> list[Path]:
    """Have LibreOffice print the Office files that are not printed yet. Leave out those that it can't open."""
    (folder := work / "printed").mkdir(exist_ok=True)
    names = {
        file: hashlib.sha256(bytes(file)).hexdigest()[:20] for file in files if file.suffix.lower() != ".pdf"
    }
    with tempfile.TemporaryDirectory() as scratch:
        for file, name in names.items():
            if not (folder / f"{name}.pdf").exists():
                Path(scratch, name + file.suffix).symlink_to(file.resolve())
        if waiting := sorted(Path(scratch).iterdir()):
            profile = f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}"
            command = ["soffice", profile, "--headless", "--convert-to", _WITH_TAGS, "--outdir", str(folder)]
            subprocess.run([*command, *waiting], check=True, capture_output=True)
    printed = (folder / f"{names[file]}.pdf" if file in names else file for file in files)
    return [file for file in printed if file.exists()]


def tagged_blocks(pdf: Path) -> dict[int, Sequence[TrueBlock]]:
    """Return the blocks of a few pages whose tags look sound: they tell kinds of block apart, and don't overlap."""
    found: dict[int, Sequence[TrueBlock]] = {}
    with pymupdf.open(pdf) as document:
        ignore_looping_tags(document)
        for index in Random(len(document)).sample(range(len(document)), min(len(document), _PAGES)):
            text = document[index].get_textpage(flags=mupdf.FZ_STEXT_COLLECT_STRUCTURE).extractDICT()
            blocks = list(_blocks(text["blocks"]))
            overlaps = any(
                max(a.box.share_in(b.box), b.box.share_in(a.box)) > _OVERLAP
                for a, b in combinations(blocks, 2)
            )
            if {block.role for block in blocks} - {NOT_A_TABLE, _ROLES["P"]} and not (
                overlaps or document[index].rotation
            ):
                found[index + 1] = blocks
    return found


def _blocks(elements: list[dict[str, Any]]) -> Iterator[TrueBlock]:
    for element in (element for element in elements if element["type"] == _ELEMENT):
        tag, inner = element["std"], list(_inside(element))
        tags = [one["std"] for one in inner if one["type"] == _ELEMENT]
        if tag not in _ROLES or (tag == "LI" and "L" in tags):
            yield from _blocks(element.get("blocks", []))
            continue
        lines = [line for one in inner if one["type"] == _TEXT for line in one["lines"]]
        spans = [span for line in lines for span in line["spans"] if span["text"].strip()]
        length = sum(len(span["text"]) for span in spans)
        if not spans or (tag == "Table" and min(tags.count("TR"), tags.count("TD") / 2) < _FEWEST_ROWS):
            continue
        is_doubtful = length > _LONGEST_HEADING if tag.startswith(("H", "Title")) else False
        is_doubtful |= tag == "P" and length < _LONG_PARAGRAPH
        role = (
            "list_item|heading"
            if tag == "LI" and len(lines) < 3 and length < _LONGEST_HEADING
            else _ROLES[tag]
        )
        yield TrueBlock(NOT_A_TABLE if is_doubtful else role, union(Box(*span["bbox"]) for span in spans))


def _inside(element: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for inner in element.get("blocks", []):
        yield inner
        yield from _inside(inner)
