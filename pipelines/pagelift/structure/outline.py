"""What is known of the document around a page."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Outline:
    body_size: float | None = None
    heading_sizes: Sequence[float] = ()  # the largest first
    running: Sequence[tuple[str, int]] = ()  # repeated margin text: signature, per cent down the page
    bookmarks: Sequence[tuple[int, str, int]] = ()  # level, signature, page


def signature(text: str) -> str:
    """A text's letters alone, so that numbering and spacing don't matter in a comparison."""
    return re.sub(r"[\W\d_]+", "", text.casefold())
