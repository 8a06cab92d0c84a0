"""Write documents with known tables, set by Chromium, LibreOffice and LaTeX.

python -m training.tables.generate FOLDER --seeds 0 200
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from training.tables.html_pages import HtmlDocument
from training.tables.model import Table
from training.tables.tex_pages import TexDocument

PRODUCERS = ("chromium", "pdflatex", "chromium", "chromium", "pdflatex", "chromium", "soffice", "chromium")
_SECTIONS = 20  # about 40 pages
_COMMANDS = {
    "chromium": (
        *("--headless", "--no-sandbox", "--disable-background-networking", "--user-data-dir=profile"),
        *("--no-pdf-header-footer", "--disable-pdf-tagging", "--print-to-pdf=a.pdf", "a.html"),
    ),
    "soffice": ("--headless", "--infilter=HTML (StarWriter)", "--convert-to", "pdf", "a.html"),
    "pdflatex": ("-interaction=batchmode", "-halt-on-error", "a.tex"),
}


def set_document(target: Path, seed: int, sections: int) -> list[Table]:
    """Write a PDF, and give the tables in it."""
    random, producer = Random(seed), PRODUCERS[seed % len(PRODUCERS)]
    document = TexDocument(random) if producer == "pdflatex" else HtmlDocument(random, producer == "chromium")
    with tempfile.TemporaryDirectory() as work:
        Path(work, _COMMANDS[producer][-1]).write_text(document.source(sections), encoding="utf-8")
        profile = [f"-env:UserInstallation={Path(work, 'profile').as_uri()}"] if producer == "soffice" else []
        subprocess.run(
            [producer, *profile, *_COMMANDS[producer]], cwd=work, check=True, capture_output=True, timeout=300
        )
        shutil.move(Path(work, "a.pdf"), target)
    return document.tables


def write_document(folder: Path, seed: int) -> None:
    """NAME.pdf, and NAME.json with each cell's table, row, column, spans and whether it is in the head."""
    target = folder / f"{seed:05}.pdf"
    cells = {
        cell.number: [index, cell.row, cell.column, cell.rows, cell.columns, cell.row < table.header_rows]
        for index, table in enumerate(set_document(target, seed, _SECTIONS))
        for cell in table.cells
    }
    target.with_suffix(".json").write_text(json.dumps(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, help="the first, and one past the last")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(write_document, arguments.folder), range(*arguments.seeds)))


if __name__ == "__main__":
    main()
