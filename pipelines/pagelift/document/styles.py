"""Blocks that are set alike have one role. Where a page was unsure of a heading, the other pages decide."""

from __future__ import annotations

from collections import deque
from statistics import fmean

from pagelift.records.extracted import Evidence, ExtractedPage
from pagelift.records.page import Block

_SURE = 0.9  # a chance, for or against, that the other pages don't overrule
_AGREED = 0.75  # the mean chance, for or against, among the blocks that are set alike
_FEWEST_ALIKE = 3
_MOST_LINES = 3
_BLOCKS_KEPT = 1000
_Style = tuple[str, float, bool, bool, bool]


class Styles:
    def __init__(self) -> None:
        self._seen: deque[tuple[_Style, float]] = deque(maxlen=_BLOCKS_KEPT)

    def read(self, page: ExtractedPage) -> None:
        for block, evidence in zip(page.page.blocks, page.evidence or (), strict=False):
            if style := _style(block, evidence):
                self._seen.append((style, 1.0 if evidence.declared_by else evidence.heading_chance or 0.0))

    def says_heading(self, block: Block, evidence: Evidence) -> bool | None:
        """None if the page was sure, or the blocks that are set like this one don't agree."""
        own, chance = _style(block, evidence), evidence.heading_chance
        if not own or chance is None or max(chance, 1 - chance) > _SURE:
            return None
        alike = [other for style, other in self._seen if style == own]
        if len(alike) < _FEWEST_ALIKE or max(mean := fmean(alike), 1 - mean) < _AGREED:
            return None
        return mean > _AGREED


def _style(block: Block, evidence: Evidence) -> _Style | None:
    """Only of a block that is short enough for a heading, and whose font is known."""
    if block.type not in ("heading", "paragraph", "list_item") or len(block.lines) > _MOST_LINES:
        return None
    if not evidence.face or evidence.listed:
        return None
    return evidence.face, round(evidence.size, 1), evidence.bold, evidence.italic, block.text.isupper()
