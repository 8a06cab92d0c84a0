"""Write documents with known tables, set by Chromium, LibreOffice and LaTeX."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from pathlib import Path
from random import Random

from pagelift.system.files import write_json
from training.table_pages.html_pages import HtmlDocument
from training.table_pages.model import Table
from training.table_pages.tex_pages import TexDocument

PRODUCERS = ("chromium", "pdflatex", "chromium", "chromium", "pdflatex", "chromium", "soffice", "chromium")
COMMANDS = {
    "chromium": (
        *("--headless", "--no-sandbox", "--disable-background-networking", "--user-data-dir=profile"),
        *("--no-pdf-header-footer", "--disable-pdf-tagging", "--print-to-pdf=a.pdf", "a.html"),
    ),
    "soffice": ("--headless", "--infilter=HTML (StarWriter)", "--convert-to", "pdf", "a.html"),
    "pdflatex": ("-interaction=batchmode", "-halt-on-error", "a.tex"),
}


def producer_of(seed: int) -> str:
    return PRODUCERS[seed % len(PRODUCERS)]


def set_document(target: Path, seed: int, sections: int, has_text: bool = True) -> list[Table]:
    """Write a PDF, and give the tables in it. Without text around them, tables are much quicker to set and read."""
    random, producer = Random(seed), producer_of(seed)
    document = TexDocument(random) if producer == "pdflatex" else HtmlDocument(random, producer == "chromium")
    with tempfile.TemporaryDirectory() as work:
        Path(work, COMMANDS[producer][-1]).write_text(document.source(sections, has_text), encoding="utf-8")
        profile = [f"-env:UserInstallation={Path(work, 'profile').as_uri()}"] if producer == "soffice" else []
        subprocess.run(
            [producer, *profile, *COMMANDS[producer]], cwd=work, check=True, capture_output=True, timeout=300
        )
        shutil.move(Path(work, "a.pdf"), target)
    return document.tables


def write_document(folder: Path, sections: int, seed: int, has_text: bool = True) -> Path:
    """NAME.pdf, and NAME.json with each cell's table, row, column, spans and whether it is in the head."""
    target = folder / f"{seed:05}.pdf"
    if target.with_suffix(".json").exists():  # an earlier run got this far
        return target
    cells = {
        cell.number: [index, cell.row, cell.column, cell.rows, cell.columns, cell.row < table.header_rows]
        for index, table in enumerate(set_document(target, seed, sections, has_text))
        for cell in table.cells
    }
    write_json(target.with_suffix(".json"), cells)
    return target
