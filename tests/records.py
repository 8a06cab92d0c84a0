"""Making page records by hand, writing them in a format, and opening office files."""

import shutil
import subprocess

import docx
import openpyxl
import pytest
from hypothesis import strategies as st

from pagelift.config.load import default_settings
from pagelift.records.page import Block, Cell, Page
from pagelift.writers.formats import FORMATS
from pagelift.writers.views import DocumentView

BOX = (50, 50, 250, 100)
PIECES = [*"ab1 *_`#>-+=|\\[]()!<>&;~$.:", "<b>", "&amp;", "http://x.y", "](", "---", "1. ", "<!--", "渡"]
hostile = (
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=9)
    .map(lambda parts: " ".join("".join(parts).split()))
    .filter(bool)
)
needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")


def page(*blocks, number=1):
    return Page(source="a", page=number, width=600, height=800, unit="pt", blocks=list(blocks))


def block(kind, text, **more):
    return Block(**{"type": kind, "bbox": BOX, "text": text, **more})


def table(rows, span=1, **more):
    """Each row is 10 points high."""
    cells = [
        Cell(
            row=r,
            column=c,
            column_span=span if c else 1,
            bbox=(50 + 100 * c, 10 * r, 150 + 100 * c, 10 * r + 10),
            text=text,
        )
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
    ]
    return block("table", "", cells=cells, **more)


def written(name, *pages, figures=None, **options):
    """A format's whole-document file."""
    output = default_settings().output.model_copy(update=options)
    view = DocumentView("a", pages, output, picture=None, figure=(figures or {}).get, make_searchable=None)
    return b"".join(FORMATS[name].document_file.write(view))


def through_libreoffice(path, to):
    """What LibreOffice makes of a file when it saves it in another format."""
    if converted := _converted(path, to):
        return converted
    # Calc and Writer can be installed apart. An empty file shows whether the fault is ours.
    empty = path.with_stem("empty")
    {".xlsx": openpyxl.Workbook, ".docx": docx.Document}[path.suffix]().save(str(empty))
    assert not _converted(empty, to), f"LibreOffice can't open {path.name}"
    pytest.skip(f"needs the part of LibreOffice that opens {path.suffix} files")


def _converted(path, to):
    folder = path.parent / "converted"
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", to, "--outdir", folder, path]
    subprocess.run(command, capture_output=True, timeout=200)
    return next(folder.glob(f"{path.stem}.*"), None)
