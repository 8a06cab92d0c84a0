"""What is known of the document around a page."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+)(?:[.、]\s*|\s+)(?=[^\W\d_])")
_HAN = "[一二三四五六七八九十]+"
_CHINESE_DEPTHS = (f"第.{{1,3}}[章篇部]|{_HAN}、", f"第.{{1,3}}节|[（(]{_HAN}[）)]")


@dataclass(frozen=True)
class Outline:
    body_size: float | None = None
    heading_sizes: Sequence[float] = ()  # the largest first
    numbered: Sequence[tuple[float, int]] = ()  # heading sizes, with the usual depth of their numbers
    running: Sequence[tuple[str, int]] = ()  # repeated margin text: signature, per cent down the page
    bookmarks: Sequence[tuple[int, str, int]] = ()  # level, signature, page


def numbering_depth(text: str) -> int:
    """1 for "2 Methods", 2 for "2.1 Sites" and so on; 0 if a heading has no number."""
    if numbered := _NUMBERED.match(text):
        return numbered[1].count(".") + 1
    return next((depth for depth, pattern in enumerate(_CHINESE_DEPTHS, 1) if re.match(pattern, text)), 0)


def signature(text: str) -> str:
    """A text's letters alone, so that numbering and spacing don't matter in a comparison."""
    return re.sub(r"[\W\d_]+", "", text.casefold())
