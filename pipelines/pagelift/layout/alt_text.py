"""Give each figure its author's alternative text."""

from __future__ import annotations

from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.tagged.alt_text import read_alt_texts
from pagelift.inputs.pdf.tagged.tags import is_tagged
from pagelift.records.state import PageState

_SHARED = 0.5  # of the figure, or of what the text describes


def run(page: PageState, context: Context) -> None:
    figures, canvas = [block for block in page.blocks if block.kind == "figure"], page.upright.canvas
    if not (figures and isinstance(canvas, PdfCanvas) and is_tagged(canvas)):
        return
    with context.timed("structure"):
        texts = read_alt_texts(canvas, page.upright.preview, page.upright.concealed)
        for figure in figures:
            own = (
                text
                for text, box in texts.items()
                if max(box.share_in(figure.box), figure.box.share_in(box)) > _SHARED
            )
            figure.alt = " ".join(own) or None
