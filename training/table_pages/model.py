"""What a generated table is: its cells, which are the truth, and how it is to be set."""

from __future__ import annotations

from dataclasses import dataclass, field

# Each cell's text has a near-black colour of its own, by which its words are known in any producer's PDF.
_SHADES = 32
TABLES_IN_A_SECTION = 6  # of a document that has nothing but tables


def colour_of(number: int) -> tuple[int, int, int]:
    red, green, blue = (2 * (number // _SHADES**place % _SHADES) for place in range(3))
    return red, green, blue


def number_of(colour: int) -> int:
    """The number of the cell whose text has this colour, or 0 for text outside any table."""
    channels = colour.to_bytes(3)
    if max(channels) >= 2 * _SHADES:
        return 0
    return sum((channel + 1) // 2 * _SHADES**place for place, channel in enumerate(channels))


@dataclass
class Cell:
    row: int
    column: int
    text: str = ""  # a line break in it is forced
    rows: int = 1
    columns: int = 1
    align: str = "left"
    valign: str = "top"
    bold: bool = False
    italic: bool = False
    indent: int = 0
    wraps: bool = False
    currency: str = ""  # set apart, at the cell's left edge
    leader: bool = False
    rule_above: bool = False  # this and the next are the cell's own, and stop short of its neighbours
    rules_below: int = 0
    number: int = 0


@dataclass
class Table:
    genre: str
    cells: list[Cell] = field(default_factory=list)
    header_rows: int = 0
    widths: list[float] = field(default_factory=list)  # ems, for each column
    rules: set[int] = field(default_factory=set)  # the rows that have a rule above them, across the table
    walls: set[int] = field(default_factory=set)  # the columns that have one on their left
    shaded: set[int] = field(default_factory=set)
    space_above: dict[int, float] = field(default_factory=dict)  # ems
    padding: tuple[float, float] = (0.5, 0.2)  # ems
    leading: float = 1.2
    hanging: float = 0  # ems by which a label's further lines are indented
    is_wide: bool = False
    is_justified: bool = False
    has_double_rules: bool = False
    is_tiled: bool = False  # its cells are shaded, with white gaps in place of rules

    @property
    def row_count(self) -> int:
        return max(cell.row + cell.rows for cell in self.cells)

    @property
    def width(self) -> float:
        return sum(self.widths) + 2 * self.padding[0] * len(self.widths)
