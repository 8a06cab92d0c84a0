"""A page in the making. Every block is numbered as it is written, so that its words can be found in the PDF."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

from training.whole_pages.theme import Theme

_T = TypeVar("_T")
BLOCK_ADDRESS = "https://block.invalid/"  # each block links to this, with its number
_UNBROKEN = ("table", "figure", "code")


@dataclass
class Sheet:
    random: Random
    theme: Theme
    roles: list[str]  # of all the document's blocks so far; a block's number is its place here

    def block(self, role: str, content: str, style: str = "") -> str:
        """Its content is a link, so that the PDF gives the box of each line, or of the whole if that never breaks."""
        own = ""
        if "display: flex" in style:
            own = "display: inline-flex; width: 100%; align-items: inherit; vertical-align: top"
        elif role in _UNBROKEN:
            own = "display: inline-block; width: 100%; vertical-align: top"
        return div(self.inline(role, content, own), style)

    def inline(self, role: str, content: str, style: str = "") -> str:
        """Return a block that may share its line with another. A value must directly follow its label."""
        self.roles.append(role)
        return f'<a href="{BLOCK_ADDRESS}{len(self.roles) - 1}" style="{style}">{content}</a>'

    def field(self, label: str, value: str, gap: str = " ") -> str:
        return self.inline("label", label) + gap + self.inline("value", value)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, *choices: _T) -> _T:
        return self.random.choice(choices)

    def weighted(self, weights: Mapping[Any, float]) -> Any:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def between(self, low: float, high: float) -> float:
        return round(self.random.uniform(low, high), 2)

    def times(self, fewest: int, most: int) -> range:
        return range(self.random.randint(fewest, most))


def div(content: str, style: str) -> str:
    return f'<div style="{style}">{content}</div>'


def span(content: str, style: str) -> str:
    return f'<span style="{style}">{content}</span>'


def grid(parts: list[str], columns: str, style: str = "") -> str:
    cells = "".join(div(part, "min-width: 0") for part in parts)
    return div(cells, f"display: grid; grid-template-columns: {columns}; {style}")
