"""Find the line items: the rows of the tables whose heads have the items' labels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, groupby

from pagelift.fields.label_index import LabelIndex
from pagelift.fields.labels import key_of
from pagelift.fields.pieces import Piece, Sheet
from pagelift.fields.spec import Field, Spec
from pagelift.fields.values import Printed, Text, as_text
from pagelift.records.cells import column_count
from pagelift.tables.sums.amounts import TOTAL_WORD

Row = list[list[Piece]]  # the lines of each cell that has text
Item = dict[str, Printed]  # a cell that is not of its column's type has no interpretations

_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LONGEST_HEAD = 8  # words


def items_in(spec: Spec, text: Text, index: LabelIndex) -> list[Item]:
    reader = _ItemReader(spec, text, index)
    for sheet in text.sheets if spec.columns else ():
        for row in _rows_of(sheet):
            reader.add(row)
    # Beside a table with prices, one without lists something else, such as the parts of a set.
    money = {column.name for column in spec.columns if column.type == "money"}
    priced = [items for names, items in reader.tables if items and money & names]
    return [item for items in priced or [items for _, items in reader.tables] for item in items]


def _rows_of(sheet: Sheet) -> Iterator[Row]:
    """Yield the tables' rows, and the other lines grouped into rows by height, from the top down."""
    in_cells = (piece for piece in sheet.pieces if piece.cell)
    cells = (list(lines) for _, lines in groupby(in_cells, key=lambda piece: id(piece.cell)))
    rows = [
        list(row) for _, row in groupby(cells, key=lambda lines: (id(lines[0].block), _row_number(lines[0])))
    ]
    loose, used = sorted((p for p in sheet.pieces if not p.cell), key=lambda p: p.box.x0), set[Piece]()
    for first in loose:
        row, piece = list[list[Piece]](), first
        while piece not in used and not piece.cell:
            row.append([piece])
            used.add(piece)
            piece = piece.right or piece
        if row:
            rows.append(row)
    # Tables that stand side by side are read one after the other.
    tops = {id(row[0][0].block): row[0][0].box.y0 for row in reversed(rows) if row[0][0].cell}
    yield from sorted(rows, key=lambda row: tops.get(id(row[0][0].block), row[0][0].box.y0))


def _row_number(piece: Piece) -> int:
    return piece.cell.row if piece.cell else -1


def _text(lines: Sequence[Piece]) -> str:
    return " ".join(piece.text for piece in lines)


class _ItemReader:
    """Collects line items row by row.

    It keeps the last header row, since a table may continue in another block or on another page.
    """

    def __init__(self, spec: Spec, text: Text, index: LabelIndex) -> None:
        self._spec, self._text, self._index = spec, text, index
        self.tables: list[tuple[set[str], list[Item]]] = []  # the columns that each head names, and its items
        self._counts = {column.name for column in spec.columns if column.type == "number"}
        self._heads: dict[str, Piece] = {}
        self._width = 0  # how many cells the last item fills
        self._pending: Item = {}
        self._open: set[str] = set()  # the last item's text columns that may go on in the next line
        self._is_closed = False  # by a total

    def add(self, row: Row) -> None:
        if heads := self._heads_in(row):
            self._heads, self._width, self._pending, self._is_closed = heads, 0, {}, False
            self._open = set()
            self.tables.append((set(heads), []))
        elif self._heads and self._is_another_head(row):
            self._heads = {}
        if heads or not self._heads:
            return
        in_grid = self._is_in_the_grid(row[0][0])
        if self._is_closed and not in_grid:
            return
        item = self._item(row, in_grid)
        is_trusted = in_grid and (not self._is_closed or row[0][0].block is self._head.block)
        if self._is_summary(row, item):
            self._is_closed, self._pending = True, {}
        elif self._has_values(row, item) if is_trusted else self._is_complete(row, self._pending | item):
            self.tables[-1][1].append(self._pending | item)
            self._width, self._is_closed, self._pending = len(row), False, {}
            self._open = set(item) - set(self._typed)
        elif not self._is_closed and not self._continue_text(row):
            # A till receipt has the description in a row of its own.
            self._pending = {name: value for name, value in item.items() if name not in self._typed}

    def _continue_text(self, row: Row) -> bool:
        """Add a lone line to the item's text that stands just above it, and return whether there is one."""
        piece, typed = row[0][0], [self._heads[name].box for name in self._typed]
        is_prose = bool(typed) and max(typed, key=lambda box: box.x0).x_overlap(piece.box) > 0
        if len(row) > 1 or piece.cell or is_prose:
            return False
        for column in self._spec.columns:
            if column.name in self._open:
                item = self.tables[-1][1][-1]
                *_, last = lines = item[column.name].pieces
                is_next = last.below is piece and piece.box.y0 - last.ink.y1 < piece.box.height
                if is_next and (value := self._value(column, [*lines, piece])):
                    item[column.name] = value
                    return True
        return False

    @property
    def _head(self) -> Piece:
        return next(iter(self._heads.values()))

    @property
    def _typed(self) -> list[str]:
        return [c.name for c in self._spec.columns if c.type != "text" and c.name in self._heads]

    def _is_in_the_grid(self, piece: Piece) -> bool:
        """Return whether it is in the head's table, or in one on a later page with as many columns."""
        head = self._head
        if not piece.block.cells or not head.block.cells:
            return False
        is_alike = column_count(piece.block.cells) == column_count(head.block.cells)
        return piece.block is head.block or (is_alike and piece.sheet is not head.sheet)

    def _is_another_head(self, row: Row) -> bool:
        first = row[0][0]
        has_digits = any(map(str.isdigit, "".join(map(_text, row))))
        has_years = all(_YEAR.fullmatch(_text(lines)) for lines in row[1:])
        is_first = _row_number(first) == 0 and first.block is not self._head.block
        return is_first and len(row) > 2 and (has_years or not has_digits)

    def _heads_in(self, row: Row) -> dict[str, Piece]:
        """Return the header cell for each item column, or nothing if the row is not a header.

        A header must name at least two columns, including a numeric one if the fields file has any.
        """
        columns, first = self._spec.columns, row[0][0]
        if len(row) < (min(2, len(columns)) if first.cell else 2):
            return {}
        matches = sorted(
            (*rank, -at if column.is_numeric else at, index, at)
            for index, column in enumerate(columns)
            for at, lines in enumerate(row)
            if (rank := _rank(column, lines))
        )
        chosen: dict[int, int] = {}
        for *_, index, at in matches:
            if index not in chosen and at not in chosen.values():
                chosen[index] = at
        numeric = [column for column in columns if column.is_numeric]
        if len(chosen) < min(2 if first.cell or len(row) == 2 else 3, len(columns)):
            return {}
        words = (lines[0] for lines in row if " " not in lines[0].text)
        words = (word for word in words if not (word.is_in_head and _YEAR.fullmatch(word.text)))
        if numeric and (
            not any(columns[index].is_numeric for index in chosen)
            or any(self._text.last_amount(numeric[0], word) for word in words)
        ):
            return {}
        return {columns[index].name: row[at][0] for index, at in chosen.items()}

    def _item(self, row: Row, in_grid: bool) -> Item:
        item = {}
        for column in self._spec.columns:
            if head := self._heads.get(column.name):
                cells = [lines for lines in row if _is_under(lines[0], head, column, in_grid)]
                if not in_grid:
                    cells = sorted(cells, key=lambda lines: head.box.x_overlap(lines[0].ink))[-1:]
                if cells and (value := self._value(column, [piece for lines in cells for piece in lines])):
                    item[column.name] = value
        return item

    def _value(self, column: Field, lines: Sequence[Piece]) -> Printed | None:
        if column.type == "text":
            return as_text(column, _text(lines), lines)
        values = [value for piece in lines if (value := self._text.read(column, piece))]
        if len(values) == 1 and (
            column.type == "date" or not re.search(r"\d", values[0].pieces[0].text[values[0].end :])
        ):
            return values[0]
        return Printed(_text(lines), [], lines) if key_of(_text(lines)) else None

    def _has_values(self, row: Row, item: Item) -> bool:
        """Return whether a row has values. One with no number or date is a note, or the title of a group."""
        values = [item[name] for name in self._typed if name in item]
        if len(item) == 1 and item.keys() <= self._counts and len(self._heads) > 2:
            return False  # the second line of the item above
        return (
            any(value.interpretations for value in values)
            or (bool(item) and not self._typed)
            or (len(values) > 1 and len(row) >= self._width > 0)
        )

    def _is_complete(self, row: Row, item: Item) -> bool:
        """Return whether a row outside the header's table is an item.

        It needs words, and a value in the last typed column.

        If the head names more than these two columns, it needs digits in another typed one too.
        """
        typed = sorted(self._typed, key=lambda name: self._heads[name].box.x0)
        filled = [name for name in typed if name in item and any(map(str.isdigit, item[name].text))]
        texts = [item[name].text if name in item else "" for name in self._heads if name not in self._typed]
        has_words = not texts or row[0][0].block is self._head.block or any(map(str.isalpha, "".join(texts)))
        if not (has_words and filled and filled[-1] == typed[-1] and item[typed[-1]].interpretations):
            return False
        is_a_pair = len(row) == len(self._heads) == 2 and item[typed[-1]].looks_like_money
        return len(filled) > 1 or (is_a_pair and not self._is_closed)

    def _is_summary(self, row: Row, item: Item) -> bool:
        """Whether the row has a total, a tax or an amount carried forward. An item may be called "Total Care" too."""
        is_short = len(row) < self._width
        if len(row) == 1 and not any(map(str.isdigit, row[0][0].text)):
            return False
        is_dated = any(
            item[c.name].interpretations for c in self._spec.columns if c.type == "date" and c.name in item
        )
        if self._is_closed and is_short and not is_dated:
            return True
        worded = [lines[0] for lines in row if any(map(str.isalpha, lines[0].text))]
        # In a full row, a word such as "VAT" after the description only says how the item is taxed.
        labels = worded[:1] + [piece for piece in worded[1:2] if is_short or TOTAL_WORD.search(piece.text)]
        if any(self._is_a_total(piece, is_short or self._is_closed) for piece in labels):
            return True
        if not is_dated and self._is_their_sum(row, item):
            return True
        return len(row) == 1 < self._width and any(v.looks_like_money for v in item.values())

    def _is_their_sum(self, row: Row, item: Item) -> bool:
        """Whether the row adds up the items above it, though its label is unknown or could be an item's."""
        names = [name for name in self._typed if name in item and item[name].amount]
        if not names:
            return False
        sums, amount = self._sums_upwards(names[-1]), item[names[-1]].amount
        if TOTAL_WORD.match(row[0][0].text):
            return amount in sums[1:]
        # After one item, a second of the same price is as likely, unless the row is much shorter.
        is_short = len(row) < (self._width if sums[1:] else self._width - 2)
        return is_short and all(item[name].amount in self._sums_upwards(name)[-1:] for name in names)

    def _sums_upwards(self, name: str) -> list[Decimal]:
        """Return a column's sum over the table's last item, its last two, and so on."""
        above = (one[name].amount or Decimal(0) for one in reversed(self.tables[-1][1]) if name in one)
        return list(accumulate(above))

    def _is_a_total(self, piece: Piece, is_likely: bool) -> bool:
        labels = (self._index.label_of(piece, f.labels) for f in self._spec.fields if f.type == "money")
        return (
            bool(self._index.label_of(piece, self._spec.not_items))
            or any(label and (label.is_exact or is_likely) for label in labels)
            or (bool(TOTAL_WORD.search(piece.text)) and (is_likely or " " not in piece.text))
        )


def _rank(column: Field, lines: Sequence[Piece]) -> tuple[bool, int] | None:
    """Return how well a header cell matches a column's labels (lower is better), or None.

    A cell that is a label ranks before one that only contains it.
    """
    text = _text(lines)
    if match := column.labels.match(key_of(text)) or column.labels.match(key_of(_BRACKETED.sub("", text))):
        return None if column.excluded.exclude(text, match) else (False, match.rank)
    if not lines[0].is_in_head or len(text.split()) > _LONGEST_HEAD or column.excluded.occur_in(text):
        return None
    rank = column.labels.rank_within(text)
    return None if rank is None else (True, rank)


def _is_under(piece: Piece, head: Piece, column: Field, in_grid: bool) -> bool:
    """Return whether a piece is in a header cell's column.

    In a grid, text that spans several columns belongs to the first, and a number to the last.
    """
    if in_grid and piece.cell and head.cell:
        at = piece.cell.column + (piece.cell.column_span - 1 if column.is_numeric else 0)
        return head.cell.column <= at < head.cell.column + head.cell.column_span
    return head.box.x_overlap(piece.ink) > min(head.box.width, piece.ink.width) / 2
