"""The choices that all parts of one generated table share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from training.table_pages.model import Table


@dataclass
class Column:
    entry: Callable[[], str]
    align: str
    wraps_at: float = 0  # ems
    is_text: bool = False


class Design:
    def __init__(self, random: Random, genre: str, room: float) -> None:
        self.random, self.genre, self.room, self.table = random, genre, room, Table(genre)
        cases = ["sentence", "sentence", "title", "title"]
        self.case = random.choice([*cases, "lower", "upper"] if self.by(0.4) else cases)
        self.has_groups = self.by(
            statement=0, paper=0.3, journal=0.2, report=0.2, listing=0, statistics=0.05, schedule=0
        )
        self.is_lattice = self.by(
            statement=0.04, paper=0.16, journal=0.1, report=0.6, listing=0.3, statistics=0.2
        )
        self.valign = self.pick(
            statement=["bottom"] * 5 + ["top"],
            paper=["top", "middle"],
            journal=["top"] * 5 + ["middle"],
            report=["top", "top", "middle", "middle", "bottom"],
            listing=["top", "top", "middle", "bottom"],
            statistics=["bottom", "bottom", "top"],
            schedule=["top", "top", "middle"],
        )
        self.has_lists = self.is_lattice and self.by(0.1, report=0.35, statistics=0)
        self.has_middle_labels = self.by(0, report=0.1)
        self.stubs = 2 if self.has_groups else 1
        self.columns: list[Column] = []
        self.group_starts: list[int] = []  # columns under a new spanning head
        self.section_rows: list[int] = []
        self.total_rows: list[int] = []

    def by(self, usual: float = 0, **chances: float) -> bool:
        """True with the chance that is given for this genre."""
        return self.random.random() < chances.get(self.genre, usual)

    def pick(self, **choices: list[str]) -> str:
        return self.random.choice(choices[self.genre])
