"""Say where the page gives reason to doubt the result."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.config.alphabets import letters_lacking
from pagelift.inference.context import Context
from pagelift.inputs.pdf.glyphs.fonts import MEANINGLESS
from pagelift.records.items import Candidate, GridCell
from pagelift.records.state import PageState
from pagelift.records.text.joining import counted
from pagelift.records.text.rows import into_rows

_WEAK_LINE = 0.8  # a score
_WEAK_SHARE = 0.05  # of the text
_FEWEST_WEAK = 10  # characters
_UNREAD_SHARE = 0.03  # of the lines' whole length
_FEWEST_UNREAD = 20  # ems of length
_AMOUNT = r"\(?[-−–+]?[$€£¥]? ?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+|\d+%)%?\)?"
_BARE_AMOUNT = re.compile(r"[-−–+$€£¥]*\d[\d.,]*%?")
_CROWDED = re.compile(rf"{_AMOUNT}(?: (?!\(){_AMOUNT})+")
_LETTERS_SHOWN = 12
_PICTURES = ("figure", "formula", "seal")


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    upright.warnings += page.source.warnings
    text = [line for block in page.blocks if block.kind not in _PICTURES for line in block.lines]
    if (
        not context.settings.reads_pixels
        and not upright.lines
        and upright.preview.min() < upright.preview.max()
    ):
        upright.warnings.append("the page has no text layer, and OCR is off")
    if unmapped := sum(
        len(MEANINGLESS.findall(line.text))
        for block in page.blocks
        if block.kind != "figure"
        for line in block.lines
    ):
        upright.warnings.append(
            f"{counted(unmapped, 'sign')} could not be identified, and will show as \ufffd"
        )
    unwritten = sum(
        block.kind == "formula" and not block.latex and upright.from_text_layer for block in page.blocks
    )
    if count := unwritten + page.unexplained_formulas:
        upright.warnings.append(
            f"{counted(count, 'formula')} could not be written as LaTeX, so the raw text is given"
        )
    weak = [line for line in text if line.score < _WEAK_LINE]
    if sum(len(line.text) for line in weak) >= max(
        _FEWEST_WEAK, _WEAK_SHARE * sum(len(line.text) for line in text)
    ):
        upright.warnings.append(
            f"OCR is unsure of {counted(len(weak), 'line')}, such as {weak[0].text[:40]!r}"
        )
    figures = [block.box for block in page.blocks if block.kind in _PICTURES]
    unread = [box for box in upright.unread if not any(figure.holds_centre_of(box) for figure in figures)]
    length = sum(max(box.width, box.height) / max(min(box.width, box.height), 1) for box in unread)
    if length >= max(
        _FEWEST_UNREAD if text else 1, _UNREAD_SHARE * sum(line.box.width / line.size for line in text)
    ):
        upright.warnings.append(f"{counted(len(unread), 'line')} of print could not be read")
    if crowded := _crowded_cells(page.blocks):
        upright.warnings.append(f"several numbers share one cell of a table, such as {crowded[0][:40]!r}")
    if "rec" in context.ran and (
        lacking := letters_lacking(context.settings.lang, context.loader.get("rec").folder.alphabet)
    ):
        upright.warnings.append(
            f"the recogniser {context.ran['rec'].model} lacks {counted(len(lacking), 'letter')} of language "
            f"{context.settings.lang} ({' '.join(lacking[:_LETTERS_SHOWN])}), and drops or replaces them"
        )


def _crowded_cells(blocks: Sequence[Candidate]) -> list[str]:
    return [text for block in blocks for cell in block.cells or () if (text := _crowded_text(cell))]


def _crowded_text(cell: GridCell) -> str | None:
    """A number with another in brackets is one entry, and so is "12 500"."""
    if sum(len(line.words) for line in cell.lines) < 2:
        return None
    rows = into_rows(cell.lines)
    text = " ".join(row.text for row in rows)
    stacked = len(rows) > 1 and all(_BARE_AMOUNT.fullmatch(row.text) for row in rows)
    return text if stacked or _CROWDED.fullmatch(text) else None
