"""A document's table, for use in Python."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pagelift.document.numbers.marks import DocumentMarks
from pagelift.document.numbers.table import numbers_in
from pagelift.records.cells import body_rows, column_names, head_size
from pagelift.records.document import DocumentBlock
from pagelift.records.page import Cell
from pagelift.records.spans import plain_text

if TYPE_CHECKING:
    import pandas


class Table(DocumentBlock):
    """A table, joined across pages."""

    _marks: DocumentMarks

    @classmethod
    def of(cls, block: DocumentBlock, marks: DocumentMarks) -> Table:
        """Make a Table from a block. This is not public."""
        table = cls.model_construct(**dict(block))
        table._marks = marks
        return table

    def to_dataframe(self, numbers: bool = True) -> pandas.DataFrame:
        """Return the table as a pandas DataFrame, with its header as the column names.

        With `numbers`, numeric cells are converted as they are for a workbook.
        """
        import pandas

        assert self.cells
        head_rows = head_size(self)
        found = numbers_in(self, self._marks) if numbers else {}

        def value_of(cell: Cell) -> str | int | float:
            if not (number := found.get((cell.row, cell.column))):
                return plain_text(cell)
            is_whole = not (number.decimals or number.numeral.is_percentage)
            return int(number.value) if is_whole else float(number.value)

        names = column_names(self.cells, head_rows, plain_text) if head_rows else None
        return pandas.DataFrame(body_rows(self.cells, head_rows, value_of), columns=names)
