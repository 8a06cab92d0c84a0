"""Write generated pages with their tables as truth, as a corpus for benchmarks.accuracy.

python -m training.table_pages.corpus FOLDER --seeds 1000 1008 [--scans]
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Sequence
from html import escape
from itertools import groupby
from pathlib import Path

import pymupdf

from training.table_pages.generate import set_document
from training.table_pages.model import Table, number_of

_SCAN_DPI = 200
_SCAN_QUALITY = 75


def write_corpus(folder: Path, seed: int, sections: int, as_scans: bool = False) -> None:
    """A file for each page that has tables, if all of them are whole."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "measures").write_text("table\n")
    with tempfile.TemporaryDirectory() as work:
        tables = set_document(Path(work, "a.pdf"), seed, sections)
        with pymupdf.open(Path(work, "a.pdf")) as document:
            for page in document:
                if whole := _whole_tables(page, tables):
                    name = folder / f"{seed}-{page.number + 1:02}.md"
                    name.write_text("\n\n".join(map(_html, whole)), encoding="utf-8")
                    _save(document, page, name, as_scans)


def _whole_tables(page: pymupdf.Page, tables: Sequence[Table]) -> list[Table]:
    lines = (line for block in page.get_text("dict")["blocks"] for line in block.get("lines", ()))
    shown = {number_of(span["color"]) for line in lines for span in line["spans"] if span["text"].strip()}
    written = [{cell.number for cell in table.cells if cell.text} for table in tables]
    if any(numbers & shown and numbers - shown for numbers in written):
        return []
    return [table for table, numbers in zip(tables, written, strict=True) if numbers & shown]


def _save(document: pymupdf.Document, page: pymupdf.Page, name: Path, as_scan: bool) -> None:
    if as_scan:
        page.get_pixmap(dpi=_SCAN_DPI, colorspace="gray").save(
            name.with_suffix(".jpg"), jpg_quality=_SCAN_QUALITY
        )
        return
    with pymupdf.open() as single:
        single.insert_pdf(document, from_page=page.number, to_page=page.number)
        single.save(name.with_suffix(".pdf"))


def _html(table: Table) -> str:
    rows = []
    for _, cells in groupby(table.cells, lambda cell: cell.row):
        texts = ((cell, escape(" ".join(f"{cell.currency} {cell.text}".split()))) for cell in cells)
        rows.append("".join(f'<td rowspan="{c.rows}" colspan="{c.columns}">{text}</td>' for c, text in texts))
    return "<table>\n" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, help="the first, and one past the last")
    parser.add_argument("--scans", action="store_true", help="write each page as a grey JPEG")
    arguments = parser.parse_args()
    for seed in range(*arguments.seeds):
        write_corpus(arguments.folder, seed, sections=8, as_scans=arguments.scans)


if __name__ == "__main__":
    main()
