"""The heuristics that change blocks after the decoder, and how each is switched off."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

from pagelift.layout.heuristics import stage


def _nothing(*_: object) -> list[Any]:
    return []


def _unchanged(first: object, *_: object) -> object:
    return first


# The steps that are part of another stage: each one's function, and what stands in for it.
_ELSEWHERE: dict[str, tuple[str, Callable[..., object]]] = {
    "bookmarks": ("pagelift.layout.declared_headings._lines_named", _nothing),
    "tags": ("pagelift.layout.declared_headings.read_tags", lambda _: None),
    "table frames": ("pagelift.tables.find.whole_extents", _unchanged),
    "insets": ("pagelift.layout.order.find_insets", _nothing),
    "document model": ("pagelift.document.outline.window.Outline.types_on", lambda *_: {}),
}
HEURISTICS = [*stage.HEURISTICS, *_ELSEWHERE]


def switched_off(heuristic: str) -> AbstractContextManager[object]:
    return (
        patch(*_ELSEWHERE[heuristic])
        if heuristic in _ELSEWHERE
        else patch.dict(stage.HEURISTICS, {heuristic: _unchanged})
    )
