"""Find the line items: the rows of the tables whose heads have the items' labels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby

from pagelift.fields.finding import Finder
from pagelift.fields.labels import key_of
from pagelift.fields.pieces import Piece
from pagelift.fields.spec import Field, Spec
from pagelift.fields.values import Printed, as_text
from pagelift.records.cells import column_count
from pagelift.records.page import Cell
from pagelift.tables.sums.amounts import TOTAL_WORD

Row = list[list[Piece]]  # the lines of each cell that has text
Item = dict[str, Printed]  # a cell that is not of its column's type has no readings

_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_LONGEST_HEAD = 8  # words


def items_in(spec: Spec, finder: Finder) -> Iterator[Item]:
    table = _ItemTable(spec, finder)
    for sheet in finder.text.sheets if spec.columns else ():
        cells = (list(lines) for _, lines in groupby(sheet.pieces, key=lambda piece: id(piece.cell)))
        in_tables = (lines for lines in cells if lines[0].cell)
        for _, block in groupby(in_tables, key=lambda lines: id(lines[0].block)):
            yield from table.read(
                [list(row) for _, row in groupby(block, key=lambda lines: _cell(lines).row)]
            )


def _cell(lines: Sequence[Piece]) -> Cell:
    assert lines[0].cell
    return lines[0].cell


def _text(lines: Sequence[Piece]) -> str:
    return " ".join(piece.text for piece in lines)


class _ItemTable:
    """Reads tables in turn, and keeps the last head for a table that goes on without one."""

    def __init__(self, spec: Spec, finder: Finder) -> None:
        self._spec, self._finder = spec, finder
        self._heads: dict[str, list[Piece]] = {}
        self._last: Row = []  # the last item's
        self._is_closed = False  # by a total

    def read(self, rows: Sequence[Row]) -> Iterator[Item]:
        if not self._continues(rows[0][0][0]):
            self._heads = {}
        pending: Item = {}
        for row in rows:
            if heads := self._heads_in(row):
                self._heads, self._last, self._is_closed, pending = heads, [], False, {}
                continue
            item = self._item(row)
            if self._is_summary(row, item):
                self._is_closed, pending = True, {}
            elif self._has_values(row, item):
                yield pending | item
                self._last, self._is_closed, pending = row, False, {}
            elif not self._is_closed:
                pending = item  # a till receipt has the description in a row of its own

    def _continues(self, first: Piece) -> bool:
        if not self._heads:
            return False
        head = next(iter(self._heads.values()))[0]
        is_alike = column_count(first.block.cells or ()) == column_count(head.block.cells or ())
        return is_alike and first.sheet is not head.sheet and not self._is_closed

    def _heads_in(self, row: Row) -> dict[str, list[Piece]]:
        """Give each column the cell that names it best. A head names two, and one of them has numbers if any has."""
        matches = sorted(
            (*rank, -at if column.is_numeric else at, index, at)
            for index, column in enumerate(self._spec.columns)
            for at, lines in enumerate(row)
            if (rank := _rank(column, lines))
        )
        chosen: dict[int, int] = {}
        for *_, index, at in matches:
            if index not in chosen and at not in chosen.values():
                chosen[index] = at
        columns = self._spec.columns
        has_numbers = any(columns[index].is_numeric for index in chosen) or not any(
            c.is_numeric for c in columns
        )
        has_values = any(
            self._finder.last_amount(c, lines[0])
            for c in columns
            if c.is_numeric
            for lines in row
            if len(lines[0].text.split()) == 1
        )
        if len(chosen) < min(2, len(columns)) or not has_numbers or has_values:
            return {}
        return {columns[index].name: row[at] for index, at in chosen.items()}

    def _item(self, row: Row) -> Item:
        item = {}
        for column in self._spec.columns:
            if head := self._heads.get(column.name):
                cells = [lines for lines in row if _is_under(_cell(lines), _cell(head), column)]
                if cells and (value := self._value(column, cells)):
                    item[column.name] = value
        return item

    def _value(self, column: Field, cells: Row) -> Printed | None:
        lines = [piece for cell in cells for piece in cell]
        if column.type == "text":
            return as_text(column, _text(lines), lines)
        values = [value for piece in lines if (value := self._finder.text.read(column, piece))]
        if len(values) == 1 and (
            column.type == "date" or not re.search(r"\d", values[0].pieces[0].text[values[0].end :])
        ):
            return values[0]
        return Printed(_text(lines), [], lines) if key_of(_text(lines)) else None

    def _has_values(self, row: Row, item: Item) -> bool:
        """A row with no number or date is a note, or the title of a group."""
        typed = [c.name for c in self._spec.columns if c.type != "text" and c.name in self._heads]
        values = [item[name] for name in typed if name in item]
        return (
            any(value.readings for value in values)
            or (bool(item) and not typed)
            or (bool(values) and len(row) >= len(self._last) > 0)
        )

    def _is_summary(self, row: Row, item: Item) -> bool:
        """Whether the row has a total, a tax or an amount carried forward. An item may be called "Total Care" too."""
        worded = [lines[0] for lines in row if any(map(str.isalpha, lines[0].text))]
        is_sparse = len(row) < len(self._last) or self._is_closed
        if (
            self._is_closed
            and len(row) < len(self._last)
            and not any(item.get(c.name) for c in self._spec.columns if c.type == "date")
        ):
            return True
        for piece in worded[:2]:
            if self._finder.label_of(piece, self._spec.not_items):
                return True
            labels = [self._finder.label_of(piece, f.labels) for f in self._spec.fields if f.type == "money"]
            if any(label and (label.is_exact or is_sparse) for label in labels):
                return True
            if TOTAL_WORD.search(piece.text) and (is_sparse or len(piece.text.split()) == 1):
                return True
        return (
            len(row) == 1
            and any(isinstance(one, Decimal) for value in item.values() for one in value.readings)
            and len(self._last) > 1
        )


def _rank(column: Field, lines: Sequence[Piece]) -> tuple[bool, int] | None:
    """A head that is a label comes before one that only contains it."""
    text = _text(lines)
    if match := column.labels.match(key_of(text)) or column.labels.match(key_of(_BRACKETED.sub("", text))):
        return None if column.excluded.rule_out(text, match) else (False, match.rank)
    if not lines[0].is_in_head or len(text.split()) > _LONGEST_HEAD or column.excluded.occur_in(text):
        return None
    rank = column.labels.rank_within(text)
    return None if rank is None else (True, rank)


def _is_under(cell: Cell, head: Cell, column: Field) -> bool:
    """Text that spans several columns belongs to the first, and a number to the last."""
    at = cell.column + (cell.column_span - 1 if column.is_numeric else 0)
    return head.column <= at < head.column + head.column_span
