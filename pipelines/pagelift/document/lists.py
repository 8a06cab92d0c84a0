"""Keep the depth of list items across the end of a column or a page."""

from __future__ import annotations

import re

from pagelift.records.extracted import Evidence
from pagelift.records.page import Block

_SAME_INDENT = 5  # points


class OpenList:
    """Corrects the depths of a list that continues in another column or on another page.

    Each column counts depths from 1, so markers and indents are matched to those of the earlier items.
    """

    def __init__(self) -> None:
        self._levels: list[tuple[str, float]] = []  # for each depth, the kind of marker and the left edge
        self._last: tuple[int, float] = (0, 0)  # the last item's page and top
        self._runs_on = False

    def add(self, block: Block, evidence: Evidence, page: int) -> None:
        if block.type in ("header", "footer", "footnote"):
            return
        after_break = page != self._last[0] or evidence.top < self._last[1]
        if block.type != "list_item":
            if not (after_break and block.text[:1].islower()):  # the rest of an item
                self._levels, self._runs_on = [], False
            return
        self._runs_on = bool(self._levels) and (self._runs_on or after_break)
        kind = re.sub(r"[a-z]+", "a", re.sub(r"\d+", "1", block.marker or ""))
        if self._runs_on:
            block.level = self._depth_of(kind, evidence.left) or block.level
        self._levels[(block.level or 1) - 1 :] = [(kind, evidence.left)]
        self._last = page, evidence.top

    def _depth_of(self, kind: str, left: float) -> int | None:
        alike = [depth for depth, (marker, _) in enumerate(self._levels, 1) if marker == kind]
        aligned = [depth for depth in alike if abs(self._levels[depth - 1][1] - left) < _SAME_INDENT]
        if aligned:
            return aligned[-1]
        return alike[0] if len(alike) == 1 and alike[0] > 1 else None
