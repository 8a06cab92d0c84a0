"""Group the page's remaining lines into blocks, and put all blocks in reading order."""

from __future__ import annotations

from pagelift.core.state import PageState
from pagelift.stages.context import Context
from pagelift.structure.assemble import assemble


def run(page: PageState, context: Context) -> None:
    read = page.read
    if not context.settings.reads_pixels and not read.lines and read.preview.min() < read.preview.max():
        read.warnings.append("the page has no text layer, and OCR is off")
    with context.timed("structure"):
        page.blocks = assemble(read.lines, page.regions, read.pictures, page.blocks, read.canvas.bounds)
