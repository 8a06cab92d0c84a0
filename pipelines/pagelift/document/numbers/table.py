"""The cells of a table that are certainly numbers."""

from __future__ import annotations

from pagelift.document.numbers.brackets import negative_ones
from pagelift.document.numbers.marks import DocumentMarks
from pagelift.document.numbers.quantities import quantities_in
from pagelift.records.document import DocumentBlock
from pagelift.tables.numerals import Number, number_of


def numbers_in(table: DocumentBlock, marks: DocumentMarks) -> dict[tuple[int, int], Number]:
    """Return the numbers in a table's cells, by row and column."""
    quantities = quantities_in(table)
    numbers = {
        quantity: number
        for quantity, mark in zip(quantities, marks.marks_for(quantities), strict=True)
        if mark and (number := number_of(quantity.numeral, mark))
    }
    wording = " ".join([table.caption, *(cell.text for cell in table.cells or ())])
    negative = negative_ones(numbers, quantities, wording)
    return {
        (quantity.row, quantity.column): number
        for quantity, number in numbers.items()
        if quantity in negative or not quantity.numeral.in_brackets
    }
