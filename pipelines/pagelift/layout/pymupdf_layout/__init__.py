"""The layout model inside PyMuPDF: a graph network that labels lines and links them into regions.

`page.get_layout()` would extract the text again and open sessions with a thread per core, so its parts
are called here instead.
"""

from __future__ import annotations

from pymupdf import mupdf

from pagelift.config.catalog import PYMUPDF
from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import TEXT_FLAGS, PdfCanvas
from pagelift.layout.pymupdf_layout.features import LinesOnPage
from pagelift.layout.pymupdf_layout.network import load
from pagelift.layout.pymupdf_layout.typeset import typeset
from pagelift.records.page import StageRun
from pagelift.records.state import PageState
from pagelift.records.upright import UprightPage

__all__ = ["RECORD", "load", "run"]
RECORD = StageRun(model=PYMUPDF, backend="onnxruntime", device="cpu", precision="fp32")
# What the model was trained with, but for COLLECT_STYLES, which changes no score and takes quadratic time.
# These cut lines into pieces, so our own text is read without them.
_FLAGS = (
    TEXT_FLAGS
    | mupdf.FZ_STEXT_COLLECT_VECTORS
    | mupdf.FZ_STEXT_PARAGRAPH_BREAK
    | mupdf.FZ_STEXT_TABLE_HUNT
    | mupdf.FZ_STEXT_LAZY_VECTORS
    | mupdf.FZ_STEXT_FUZZY_VECTORS
)
# The model's time grows with the square of the lines, and with lines times characters. Past either of these,
# geometry alone groups the lines.
_MOST_LINES, _MOST_CHARACTERS = 1200, 40_000
# MuPDF's segmenting helps a little with headings, but takes half a minute on 250 scattered strokes or 2,700 lines.
_MOST_LINES_TO_SEGMENT = 250
_FEWEST_SCATTERED = 45  # different left edges, and as many different top edges


def run(page: PageState, context: Context) -> None:
    """Runs wherever Paddle's layout model did not."""
    upright = page.upright
    if not context.settings.stages.layout.enabled or "layout" in context.ran or not upright.lines:
        return
    if len(upright.lines) > _MOST_LINES or sum(len(line.text) for line in upright.lines) > _MOST_CHARACTERS:
        upright.warnings.append(
            f"layout was skipped, since the page has more than {_MOST_LINES:,} lines or {_MOST_CHARACTERS:,} characters"
        )
        return
    with context.timed("load"):
        network = load(context.loader.threads)
    with context.timed("layout"):
        flags = _FLAGS | mupdf.FZ_STEXT_SEGMENT if _is_quick_to_segment(upright) else _FLAGS
        parts: list[LinesOnPage] = []
        if own := [line for line in upright.lines if line.origin == "pdf"]:
            assert isinstance(upright.canvas, PdfCanvas)
            parts.append((own, upright.canvas.text_page(flags)))
        if by_ocr := [line for line in upright.lines if line.origin == "ocr"]:
            parts.append((by_ocr, typeset(by_ocr, upright.rules, upright.canvas.bounds, flags)))
        page.regions = network.regions(parts, upright.preview)
    context.ran["layout"] = RECORD


def _is_quick_to_segment(upright: UprightPage) -> bool:
    """It has few lines, and its marks stand in rows or in columns, unlike those of a map."""
    boxes = [
        *(line.box for line in upright.lines),
        *upright.marks,
        *upright.rules.across,
        *upright.rules.down,
    ]
    is_scattered = all(len({round(box[axis]) for box in boxes}) > _FEWEST_SCATTERED for axis in (0, 1))
    return len(upright.lines) <= _MOST_LINES_TO_SEGMENT and not is_scattered
