"""Choose what is worth a second reading. A PDF's own text never is."""

from __future__ import annotations

import re
from typing import NamedTuple

from pagelift.config.dialects import Task
from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.records.items import Candidate, TextLine
from pagelift.records.state import PageState

_WEAK_LINE = 0.85  # a score
_WEAK_AMONG_FORMULAS = (
    0.985  # on a page with displayed formulas, where a lower one suggests an inline formula
)
_DOUBTFUL_GRID = 0.5  # the chance that a table's rows and columns are right
_FEWEST_CHARACTERS = 3  # in a weak line; fewer are a speck or a bullet
_SHORTEST_UNREAD = 2.5  # times as long as high; a shorter box is a speck or a sign
_NOT_READ = ("figure", "seal", "code")
_MATHEMATICS = re.compile(r"[=≡≈≠≤≥<>∈⊂⊆∑∏∫√∂∇→↦±×⊗∞^_α-ωΑ-Ω]|\w ?\+ ?\w|\b[a-zA-Z]\(\w")


class Doubt(NamedTuple):
    task: Task
    box: Box
    block: Candidate | None  # None for print that was not read at all

    @property
    def lines(self) -> list[TextLine]:
        return self.block.lines if self.block else []


def find_doubts(page: PageState, everything: bool) -> list[Doubt]:
    """With `everything`, each block that came from OCR is one."""
    has_formulas = any(block.kind == "formula" for block in page.blocks)
    doubts = []
    for block in page.blocks:
        if block.kind == "formula":
            doubts += [] if block.latex else [Doubt("formula", block.box, block)]
        elif _came_from_ocr(block, page) and (everything or _is_doubtful(block, page, has_formulas)):
            doubts.append(Doubt("table" if block.cells else "text", block.box, block))
    unread = [box for box in page.upright.unread if not any(block.box.touches(box) for block in page.blocks)]
    groups = components(unread, touching([box.grow(box.height / 2) for box in unread]))
    return doubts + [
        Doubt("text", union(group), None)
        for group in groups
        if any(box.width > _SHORTEST_UNREAD * box.height for box in group)
    ]


def has_mathematics(text: str) -> bool:
    return bool(_MATHEMATICS.search(text))


def _came_from_ocr(block: Candidate, page: PageState) -> bool:
    """A check box is better read from its pixels."""
    is_level_ocr = all(line.origin == "ocr" and not (line.rotation or line.is_field) for line in block.lines)
    return bool(block.lines) and is_level_ocr and block.kind not in _NOT_READ and not page.upright.vertical


def _is_doubtful(block: Candidate, page: PageState, has_formulas: bool) -> bool:
    lines = [line for line in block.lines if len(line.text) >= _FEWEST_CHARACTERS]
    has_unread = any(block.box.holds_centre_of(box) for box in page.upright.unread)
    if has_unread or any(line.score < _WEAK_LINE for line in lines):
        return True
    if block.cells:
        return block.grid_score < _DOUBTFUL_GRID
    return has_formulas and any(
        line.score < _WEAK_AMONG_FORMULAS or has_mathematics(line.text) for line in lines
    )
