"""Add warnings for unmapped characters, weak or missing OCR, unparsed formulas and crowded table cells."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.config.alphabets import letters_lacking
from pagelift.geometry.boxes import Box
from pagelift.inference.context import Context
from pagelift.inputs.pdf.glyphs.fonts import MEANINGLESS
from pagelift.records.items import LEGIBLE_LABEL, Candidate, GridCell
from pagelift.records.state import PageState
from pagelift.records.text.joining import counted
from pagelift.records.text.rows import into_rows

_WEAK_LINE = 0.8  # a score
_WEAK_SHARE = 0.05  # of the text
_FEWEST_WEAK = 10  # characters
_UNREAD_SHARE = 0.03  # of the lines' whole length
_FEWEST_UNREAD = 20  # ems of length
_SHORTEST_ROW = 8  # ems, of unread print in a figure
_PRINT_SHARE = 0.2  # of a figure's area that such rows cover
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
    unmapped = [
        line.box
        for block in page.blocks
        if block.kind != "figure"
        for line in block.lines
        for _ in MEANINGLESS.findall(line.text)
    ]
    if unmapped:
        warning = f"{counted(len(unmapped), 'sign')} could not be identified, and will show as \ufffd"
        page.warn(warning, dict.fromkeys(unmapped))
    unwritten = [
        block.box
        for block in page.blocks
        if block.kind == "formula" and not block.latex and upright.from_text_layer
    ]
    if count := len(unwritten) + page.unexplained_formulas:
        page.warn(
            f"{counted(count, 'formula')} could not be written as LaTeX, so the raw text is given", unwritten
        )
    weak = [line for line in text if line.score < _WEAK_LINE]
    weak_length, whole_length = (sum(len(line.text) for line in some) for some in (weak, text))
    if weak and weak_length >= max(min(_FEWEST_WEAK, whole_length), _WEAK_SHARE * whole_length):
        page.warn(
            f"OCR is unsure of {counted(len(weak), 'line')}, such as {weak[0].text[:40]!r}",
            [line.box for line in weak],
        )
    unread = _unread_print(page)
    length = sum(map(_length, unread))
    if length >= max(
        _FEWEST_UNREAD if text else 1, _UNREAD_SHARE * sum(line.box.width / line.size for line in text)
    ):
        page.warn(f"{counted(len(unread), 'line')} of print could not be read", unread)
    if crowded := _crowded_cells(page.blocks):
        texts, boxes = zip(*crowded, strict=True)
        page.warn(f"several numbers share one cell of a table, such as {texts[0][:40]!r}", boxes)
    if "rec" in context.ran and (
        lacking := letters_lacking(context.settings.lang, context.loader.get("rec").folder.alphabet)
    ):
        page.notices.append(
            f"the recogniser {context.ran['rec'].model} lacks {counted(len(lacking), 'letter')} of language "
            f"{context.settings.lang} ({' '.join(lacking[:_LETTERS_SHOWN])}), and drops or replaces them"
        )


def _unread_print(page: PageState) -> list[Box]:
    """Return the lines that OCR could not read, except for those in photographs, drawings and logos.

    A figure that is largely made of long unread rows is print that was taken for a picture.
    """
    unread = list(page.upright.unread)
    for block in (block for block in page.blocks if block.kind in _PICTURES):
        inside = [box for box in unread if block.box.holds_centre_of(box)]
        unread = [box for box in unread if box not in inside]
        if block.kind == "figure":
            inside += [line.box for line in block.lines if line.score < LEGIBLE_LABEL]
            rows = [box for box in inside if _length(box) > _SHORTEST_ROW]
            unread += rows if sum(box.area for box in rows) > _PRINT_SHARE * block.box.area else []
    return unread


def _length(line: Box) -> float:
    """Return a line's length as a multiple of its thickness."""
    return max(line.width, line.height) / max(min(line.width, line.height), 1)


def _crowded_cells(blocks: Sequence[Candidate]) -> list[tuple[str, Box]]:
    return [
        (text, cell.box) for block in blocks for cell in block.cells or () if (text := _crowded_text(cell))
    ]


def _crowded_text(cell: GridCell) -> str | None:
    """Return a cell's text if it holds several numbers, or None.

    A number with another in brackets is one entry, and so is "12 500".
    """
    if sum(len(line.words) for line in cell.lines) < 2:
        return None
    rows = into_rows(cell.lines)
    text = " ".join(row.text for row in rows)
    stacked = len(rows) > 1 and all(_BARE_AMOUNT.fullmatch(row.text) for row in rows)
    return text if stacked or _CROWDED.fullmatch(text) else None
