"""Choose the regions to send to the VLM. A PDF's own text is never sent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagelift.config.dialects import Task
from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.ocr.vlm.inline import inline_formulas
from pagelift.records.items import Candidate, TextLine
from pagelift.records.state import PageState

_WEAK_LINE = 0.85  # a score
_DOUBTFUL_GRID = 0.5  # the chance that a table's rows and columns are right
_FEWEST_CHARACTERS = 3  # in a weak line; fewer are a speck or a bullet
_SHORTEST_UNREAD = 2.5  # times as long as high; a shorter box is a speck or a sign
_NOT_READ = ("figure", "seal", "code")


class Doubt(NamedTuple):
    task: Task
    box: Box
    block: Candidate | None  # None for print that was not read at all
    lines: Sequence[TextLine] = ()  # our reading
    is_inline: bool = False  # it is a formula within a line, and `lines` hold only its words


def find_doubts(page: PageState, everything: bool) -> list[Doubt]:
    """Return the page's doubtful regions. With `everything`, each block that came from OCR is included."""
    has_formulas = any(block.kind == "formula" for block in page.blocks)
    doubts = []
    for block in page.blocks:
        if block.kind == "formula":
            doubts += [] if block.latex else [Doubt("formula", block.box, block, block.lines)]
        elif _came_from_ocr(block, page):
            inline = list(_inline_doubts(block)) if has_formulas and not block.cells else []
            doubts += inline or _doubts_about(block, page, everything)
    unread = [box for box in page.upright.unread if not any(block.box.touches(box) for block in page.blocks)]
    groups = components(unread, touching([box.grow(box.height / 2) for box in unread]))
    return doubts + [Doubt("text", union(group), None) for group in groups if any(map(_is_a_line, group))]


def _is_a_line(box: Box) -> bool:
    return box.width > _SHORTEST_UNREAD * box.height


def _came_from_ocr(block: Candidate, page: PageState) -> bool:
    """Return whether a block is horizontal OCR text that the VLM may read.

    Blocks with form fields are excluded, since a check box is better read from its pixels.
    """
    is_level_ocr = all(line.origin == "ocr" and not (line.rotation or line.is_field) for line in block.lines)
    return bool(block.lines) and is_level_ocr and block.kind not in _NOT_READ and not page.upright.vertical


def _inline_doubts(block: Candidate) -> Iterator[Doubt]:
    for words in inline_formulas(block.lines):
        lines = [
            part for line in block.lines for part in line.keeping([one for one in line.words if one in words])
        ]
        yield Doubt("formula", union(word.box for word in words), block, lines, is_inline=True)


def _doubts_about(block: Candidate, page: PageState, everything: bool) -> list[Doubt]:
    weak = [line for line in block.lines if line.score < _WEAK_LINE and len(line.text) >= _FEWEST_CHARACTERS]
    has_unread = any(block.box.holds_centre_of(box) and _is_a_line(box) for box in page.upright.unread)
    if everything or has_unread or (block.cells and (weak or block.grid_score < _DOUBTFUL_GRID)):
        return [Doubt("table" if block.cells else "text", block.box, block, block.lines)]
    return [Doubt("text", line.box, block, [line]) for line in weak]
