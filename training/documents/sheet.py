"""A page in the making. Every block is numbered as it is written, so that its words can be found in the PDF."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

from training.documents.theme import Theme
from training.pages.model import colour_of

_T = TypeVar("_T")


@dataclass
class Sheet:
    random: Random
    theme: Theme
    roles: list[str]  # of all the document's blocks so far; a block's number is its place here, from 1

    def block(self, role: str, content: str, style: str = "") -> str:
        """In the document's marked copy, the text has the colour of `--mark`."""
        self.roles.append(role)
        mark = "#{:02x}{:02x}{:02x}".format(*colour_of(len(self.roles)))
        return f'<div class="block" style="--mark: {mark}; {style}">{content}</div>'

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


def grid(parts: list[str], columns: str, style: str = "") -> str:
    cells = "".join(f'<div style="min-width: 0">{part}</div>' for part in parts)
    return f'<div style="display: grid; grid-template-columns: {columns}; {style}">{cells}</div>'
