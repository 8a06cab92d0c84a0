"""Divide a sheet's cells into tables, and the titles and remarks between them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from pagelift.geometry.boxes import runs
from pagelift.inputs.structured.builder import Builder, GridCell
from pagelift.inputs.structured.file import ContentPage, Item
from pagelift.inputs.structured.text import Text
from pagelift.records.page import Block
from pagelift.records.text.joining import counted

Place = tuple[int, int]  # a row and a column


@dataclass
class Sheet:
    name: str
    cells: dict[Place, Text] = field(default_factory=dict)  # those that show something
    merged: dict[Place, Place] = field(default_factory=dict)  # each area's last cell, by its first
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)

    def is_hidden(self, place: Place) -> bool:
        return place[0] in self.hidden_rows or place[1] in self.hidden_columns

    def page(self, builder: Builder) -> ContentPage:
        shown = sorted(place for place in self.cells if not self.is_hidden(place))
        page = ContentPage(label=self.name).add([Text(self.name).block("heading", level=1)])
        for band in self._bands(shown):
            for region in self._side_by_side(band):
                page.add(self._blocks(region, builder))
        if hidden := len(self.cells) - len(shown):
            page.add([f"hidden rows or columns were left out, with {counted(hidden, 'cell')}"])
        return page

    def _extent(self, place: Place, axis: int) -> tuple[int, int]:
        return place[axis], self.merged.get(place, place)[axis]

    def _parted(self, places: Sequence[Place], axis: int) -> list[list[Place]]:
        """Split cells at empty rows (axis 0) or columns (axis 1). Hidden ones leave no gap."""
        hidden = sorted(self.hidden_columns if axis else self.hidden_rows)

        def as_shown(place: Place) -> tuple[int, int]:
            first, last = self._extent(place, axis)
            return first - bisect_left(hidden, first), last - bisect_left(hidden, last)

        return [sorted(group) for group in runs(places, as_shown, gap=1)]

    def _bands(self, places: Sequence[Place]) -> list[list[Place]]:
        """Split cells into horizontal bands at empty rows.

        A table continues past one empty row, unless other columns, a new header or only remarks follow.
        """
        bands: list[list[Place]] = []
        columns: set[int] = set()
        for band in self._parted(places, 0):
            rows = runs(band, lambda place: (place[0], place[0]))
            head = [self.cells[place] for place in next((row for row in rows if row[1:]), ())]
            has_head = all(any(map(str.isalpha, str(text))) for text in head) or (
                len(rows) > 1 and all(text.is_all("bold") for text in head)
            )
            own = {column for _, column in band}
            if bands and not has_head and own <= columns and self._is_one_row_apart(bands[-1][-1], band[0]):
                bands[-1] += band
            else:
                bands.append(band)
                columns = own
        return bands

    def _is_one_row_apart(self, above: Place, below: Place) -> bool:
        between = (row for row in range(above[0] + 1, below[0]) if row not in self.hidden_rows)
        return len(list(islice(between, 2))) < 2

    def _side_by_side(self, band: list[Place]) -> list[list[Place]]:
        """Split a band into side-by-side tables at empty columns.

        Each must have several columns, with labels in the first, and their rows must differ.
        """
        parts = self._parted(band, 1)
        are_tables = all(len({column for _, column in part}) > 1 for part in parts)
        have_labels = all(
            any(map(str.isalpha, str(self.cells[min(part, key=_last_label)]))) for part in parts
        )
        are_level = len({(part[0][0], part[-1][0]) for part in parts}) == 1
        return parts if are_tables and have_labels and not are_level else [band]

    def _blocks(self, places: list[Place], builder: Builder) -> Iterator[Item]:
        """Yield a region's table, after the single-cell rows above it, which are its titles."""
        rows = runs(places, lambda place: (place[0], place[0]))
        is_a_column = len({column for _, column in places}) == 1 and len(rows) > 2
        start = 0 if is_a_column else next((at for at, row in enumerate(rows) if row[1:]), len(rows))
        # One that stands further right than the table's first column is a head over some of its columns.
        while 0 < start < len(rows) and rows[start - 1][0][1] > min(row[0][1] for row in rows[start:]):
            start -= 1
        yield from (self.cells[row[0]].block() for row in rows[:start])
        if rows[start:]:
            yield self._table([place for row in rows[start:] for place in row], builder)

    def _table(self, places: list[Place], builder: Builder) -> Block:
        rows, columns = (sorted({place[axis] for place in places}) for axis in (0, 1))
        builder.check_cells(len(rows) * len(columns))
        grid, covered = list[list[GridCell]](), set[Place]()
        for top, row in enumerate(rows):
            grid.append([])
            for left, column in enumerate(columns):
                if (top, left) in covered:
                    continue
                cell = GridCell(self.cells.get((row, column)) or Text())
                if last := self.merged.get((row, column)):
                    bottom, right = bisect_left(rows, last[0] + 1), bisect_left(columns, last[1] + 1)
                    area = [(down, across) for down in range(top, bottom) for across in range(left, right)]
                    cell.row_span, cell.column_span = max(1, bottom - top), max(1, right - left)
                    covered.update(area)
                grid[-1].append(cell)
        return builder.table(grid)


def _last_label(place: Place) -> tuple[int, int]:
    """A key by which the lowest cell of the first column comes first."""
    return place[1], -place[0]


def hidden_sheets(names: Sequence[str]) -> list[str]:
    return [f"the sheet {name!r} is hidden, and was left out" for name in names]
