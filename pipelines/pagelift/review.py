"""Say where the page gives reason to doubt the result."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.config.alphabets import letters_lacking
from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.fonts import MEANINGLESS
from pagelift.records.items import Candidate, GridCell
from pagelift.records.state import PageState
from pagelift.records.text.joining import counted
from pagelift.records.text.rows import into_rows

_WEAK_LINE = 0.8  # a score
_WEAK_SHARE, _FEWEST_WEAK = 0.05, 10  # of the text, and in characters
_UNREAD_SHARE, _FEWEST_UNREAD = 0.03, 20  # of the lines' whole length, and that length in ems
_FIGURE = r"\(?[-−–+]?[$€£¥]? ?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+|\d+%)%?\)?"
_BARE_FIGURE = re.compile(r"[-−–+$€£¥]*\d[\d.,]*%?")
_CROWDED = re.compile(rf"{_FIGURE}(?: (?!\(){_FIGURE})+")
_LETTERS_SHOWN = 12
_PICTURES = ("figure", "formula", "seal")


def run(page: PageState, context: Context) -> None:
    read = page.read
    read.warnings += page.source.warnings
    text = [line for block in page.blocks if block.kind not in _PICTURES for line in block.lines]
    if not context.settings.reads_pixels and not read.lines and read.preview.min() < read.preview.max():
        read.warnings.append("the page has no text layer, and OCR is off")
    if isinstance(canvas := page.source.canvas, PdfCanvas) and canvas.redactions:
        read.has_unseen_text = True
        read.warnings.append(
            f"the content of {counted(len(canvas.redactions), 'area')} marked for redaction is left out; "
            "the input still holds it"
        )
    if unmapped := sum(
        len(MEANINGLESS.findall(line.text))
        for block in page.blocks
        if block.kind != "figure"
        for line in block.lines
    ):
        read.warnings.append(f"{counted(unmapped, 'sign')} could not be identified, and will show as \ufffd")
    unwritten = sum(
        block.kind == "formula" and not block.latex and read.from_text_layer for block in page.blocks
    )
    if count := unwritten + page.unexplained_formulas:
        read.warnings.append(
            f"{counted(count, 'formula')} could not be written as LaTeX, so the raw text is given"
        )
    weak = [line for line in text if line.score < _WEAK_LINE]
    if sum(len(line.text) for line in weak) >= max(
        _FEWEST_WEAK, _WEAK_SHARE * sum(len(line.text) for line in text)
    ):
        read.warnings.append(f"OCR is unsure of {counted(len(weak), 'line')}, such as {weak[0].text[:40]!r}")
    figures = [block.box for block in page.blocks if block.kind in _PICTURES]
    unread = [box for box in read.unread if not any(figure.holds_centre_of(box) for figure in figures)]
    length = sum(max(box.width, box.height) / max(min(box.width, box.height), 1) for box in unread)
    if length >= max(
        _FEWEST_UNREAD if text else 1, _UNREAD_SHARE * sum(line.box.width / line.size for line in text)
    ):
        read.warnings.append(f"{counted(len(unread), 'line')} of print could not be read")
    if crowded := _crowded_cells(page.blocks):
        read.warnings.append(f"several numbers share one cell of a table, such as {crowded[0][:40]!r}")
    if "rec" in context.ran and (
        lacking := letters_lacking(context.settings.lang, context.loader.get("rec").folder.alphabet)
    ):
        read.warnings.append(
            f"the recogniser {context.ran['rec'].model} lacks {counted(len(lacking), 'letter')} of language "
            f"{context.settings.lang} ({' '.join(lacking[:_LETTERS_SHOWN])}), and drops or replaces them"
        )


def _crowded_cells(blocks: Sequence[Candidate]) -> list[str]:
    return [text for block in blocks for cell in block.cells or () if (text := _crowded_text(cell))]


def _crowded_text(cell: GridCell) -> str | None:
    """A figure with another in brackets is one entry, and so is "12 500"."""
    if sum(len(line.words) for line in cell.lines) < 2:
        return None
    rows = into_rows(cell.lines)
    text = " ".join(row.text for row in rows)
    stacked = len(rows) > 1 and all(_BARE_FIGURE.fullmatch(row.text) for row in rows)
    return text if stacked or _CROWDED.fullmatch(text) else None
