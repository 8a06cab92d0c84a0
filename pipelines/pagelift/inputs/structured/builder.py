"""Make figures and tables for a reader, within the limits, and keep the pictures that they show."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pagelift.config.settings import Limits
from pagelift.inputs.structured.text import Text
from pagelift.records.cells import table_text
from pagelift.records.errors import LimitError
from pagelift.records.page import NOWHERE, Block, Cell

_LARGEST_ORNAMENT = 14  # points; a picture of this size is a bullet, a rule or a spacer
# Office offers the address or the path of a pasted picture as its description.
_SOURCE = re.compile(r"https?://\S+|[A-Z]:\\.*|\S+\.(?:png|jpe?g|gif|bmp|emf|wmf)", re.IGNORECASE)
_MOST_HEAD_ROWS = 3
Size = tuple[float, float]
Crop = tuple[float, float, float, float]
UNCROPPED = (0, 0, 0, 0)


class Picture(NamedTuple):
    data: bytes
    size: Size | None  # as it is shown, in points
    crop: Crop  # the shares that are cut off at the left, top, right and bottom


@dataclass(slots=True)
class GridCell:
    """A cell as its file gives it. It takes the next free place in its row."""

    text: Text = field(default_factory=Text)
    column_span: int = 1
    row_span: int = 1
    image: str | None = None

    @classmethod
    def of(cls, blocks: Sequence[Block], further_pictures: list[Block]) -> GridCell:
        """Make a cell from blocks. It holds one picture; others are added to `further_pictures`."""
        pictures = [block for block in blocks if block.image]
        further_pictures += pictures[1:]
        text = Text.of([block for block in blocks if not block.image]) or Text.of(pictures[:1])
        inner = (cell.image for block in blocks for cell in block.cells or () if cell.image)
        further_pictures += (Block(type="figure", bbox=NOWHERE, text="", image=image) for image in inner)
        return cls(text, image=pictures[0].image if pictures else None)


class Builder:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.pictures: dict[str, Picture] = {}  # by the key that a block or a cell has as its `image`

    def figure(
        self, data: bytes | None, alt: str | None, size: Size | None = None, crop: Crop = UNCROPPED
    ) -> list[Block]:
        """Return the figure, unless there is nothing to show. `data` is None for a picture that is only linked."""
        alt = None if _SOURCE.fullmatch(alt or "") else str(Text(alt or "")) or None
        if not alt and (not data or (size and min(size) < _LARGEST_ORNAMENT / 3)):
            return []
        if not alt and size and max(size) < _LARGEST_ORNAMENT:
            return []
        key = None
        if data:
            key = f"{hashlib.sha256(data).hexdigest()} {size} {crop}"
            self.pictures.setdefault(key, Picture(data, size, crop))
        return [Block(type="figure", bbox=NOWHERE, text="", alt=alt, image=key)]

    def table(self, rows: Sequence[Sequence[GridCell]], header_rows: int | None = None) -> Block:
        """Place the cells, and fill short rows with empty ones."""
        placed: list[dict[int, GridCell]] = []
        free_from: list[int] = []  # for each column, the first row that no cell covers
        for number, row in enumerate(rows):
            placed.append({})
            column = 0
            for cell in row:
                while column < len(free_from) and free_from[column] > number:
                    column += 1
                self.check_cells(len(rows) * (column + cell.column_span))
                placed[-1][column] = cell
                free_from[column : column + cell.column_span] = [number + cell.row_span] * cell.column_span
                column += cell.column_span
        # A column in which no cell begins only serves the layout.
        starts = sorted({column for row in placed for column in row})
        cells, free_from = list[Cell](), [0] * len(starts)
        for number, by_column in enumerate(placed):
            for column, start in enumerate(starts):
                if free_from[column] > number and start not in by_column:
                    continue
                cell, end = by_column.get(start) or GridCell(), column + 1
                while (
                    end < len(starts) and starts[end] < start + cell.column_span and free_from[end] <= number
                ):
                    end += 1
                row_span = min(cell.row_span, len(rows) - number)
                free_from[column:end] = [number + row_span] * (end - column)
                text, spans = cell.text.with_spans()
                cells.append(
                    Cell(
                        row=number,
                        column=column,
                        row_span=row_span,
                        column_span=end - column,
                        bbox=NOWHERE,
                        text=text,
                        spans=spans,
                        image=cell.image,
                    )
                )
        if header_rows is None:
            header_rows = _head_of(cells, len(rows))
        return Block(type="table", bbox=NOWHERE, text=table_text(cells), cells=cells, header_rows=header_rows)

    def check_cells(self, count: int) -> None:
        if count > self.limits.cells:
            raise LimitError(
                f"a table has more than the limit of {self.limits.cells:,} cells; raise it with --set limits.cells="
            )


def has_content(rows: Sequence[Sequence[GridCell]]) -> bool:
    return any(cell.text or cell.image for row in rows for cell in row)


def _head_of(cells: Sequence[Cell], rows: int) -> int:
    """Guess the number of header rows: the first row, and those that its cells span."""
    count = max((cell.row_span for cell in cells if not cell.row), default=1)
    return count if count <= min(rows / 2, _MOST_HEAD_ROWS) else 0
