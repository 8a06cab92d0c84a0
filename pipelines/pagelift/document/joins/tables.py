"""Join a table that the end of a page or a column has cut in two."""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence

from pagelift.document.joins.rows import with_rest_of_row
from pagelift.geometry.boxes import Box, union
from pagelift.records.cells import as_rows, column_count, row_count, table_text
from pagelift.records.document import DocumentBlock
from pagelift.records.page import Block, Cell
from pagelift.records.text.patterns import is_number
from pagelift.records.text.spelling import Spelling
from pagelift.tables.numerals import numeral_in

_COLUMN_SLACK = 0.06  # of the table's width
_MOST_CELLS = 20_000  # joining stops here, so that memory stays bounded
_MOST_LINES = 300  # of a table, by which its columns are placed
_AMOUNT = re.compile(r"[-−(+$€£ ]*\d[\d., ]*[%)]*")
_LONGEST_CAPTION = 250  # characters
_CONTINUED = re.compile(
    r"(?:^|[(（\[,:.—–-] ?)(?:(?:table )?(?:is )?(?:continued|continues|continuation|cont['’]?d|cont\.|concluded|"
    r"fortsetzung|forts\.|suite|continuaci[oó]n|continuação|continua|segue|vervolg|продолжение|окончание)"
    r"(?: (?:on|from|auf|von) [\w ]{1,25})?|[续續]表?|続き|つづき|계속)[.)）\]]*$|^[续續]表",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(19|20)\d\d")


def joined_table(before: DocumentBlock, after: DocumentBlock, spelling: Spelling) -> DocumentBlock | None:
    """Return the two parts as one table without a repeated header, or None if they are separate tables.

    Only the ends of `before` are read, so that a join takes no longer as the table grows.
    """
    if not (before.cells and after.cells) or len(before.cells) > _MOST_CELLS:
        return None
    if not (cells := _in_the_columns_of(before, after)):
        return None
    was_aligned, after = cells is not after.cells, after.model_copy(update={"cells": cells})
    repeated = _repeated_head(before.first_cells, cells)
    fits = repeated or was_aligned or says_continued(after.caption) or _same_columns(before, after)
    if not fits or (not repeated and _has_another_head(before, after)):
        return None
    if whole := with_rest_of_row(before, [cell for cell in cells if cell.row == repeated], spelling):
        before = whole
    skipped = repeated + bool(whole)
    shift = row_count(before.last_cells) - skipped
    rest = [cell.model_copy(update={"row": cell.row + shift}) for cell in cells if cell.row >= skipped]
    # The head is not repeated, so the second part begins with the next row.
    boxes = [part.moved(shift if part.start else shift + skipped) for part in after.boxes]
    captions = [caption for caption in after.captions if not repeats_caption(before, caption)]
    for caption in captions:
        caption.describes = before.id
    return before.model_copy(
        update={
            "cells": [*(before.cells or ()), *rest],
            "text": f"{before.text}\n{table_text(rest)}".rstrip("\n"),
            "boxes": before.boxes + boxes,
            "captions": before.captions + captions,
        }
    ).no_surer_than(after)


def says_continued(text: str) -> bool:
    return bool(_CONTINUED.search(text))


def repeats_caption(table: DocumentBlock, block: Block) -> bool:
    """Return whether a block only repeats the table's caption or says that the table continues."""
    if (
        block.cells
        or block.type in ("figure", "header", "footer", "footnote")
        or len(block.text) > _LONGEST_CAPTION
    ):
        return False
    return says_continued(block.text) or any(block.text == caption.text for caption in table.captions)


def _in_the_columns_of(before: DocumentBlock, after: DocumentBlock) -> list[Cell] | None:
    """Return the second part's cells in the first part's columns, or None if they don't fit.

    A column that is empty on the second page was not detected there, and is added.
    """
    assert after.cells
    count, own_count = column_count(before.first_cells), column_count(after.cells)
    if own_count >= count:
        return after.cells if own_count == count else None
    places = _places_among(before, after)
    return _spread(after.cells, places, count) if places else None


def _places_among(before: DocumentBlock, after: DocumentBlock) -> list[int] | None:
    """Map each column of the second table to the first's column that holds its text, or return None.

    The borders themselves can't be compared, since those beside an empty column lie anywhere in its space.
    """
    starts, texts = _column_starts(before.first_cells), _text_extents(after)
    if len(starts) < column_count(before.first_cells) or len(texts) < max(2, column_count(after.cells or ())):
        return None
    extent = union(cell.bbox for cell in before.first_cells)
    ends, slack = [*starts[1:], extent.x1], _COLUMN_SLACK * extent.width
    for shift in (0, extent.x1 - after.bbox[2]):  # left and right pages may have different margins
        moved = [box.shift(shift, 0) for box in texts]
        places = [max(0, bisect(starts, box.cx) - 1) for box in moved]
        fits = (
            starts[at] - slack < box.x0 and box.x1 < ends[at] + slack
            for at, box in zip(places, moved, strict=True)
        )
        if all(fits) and len(set(places)) == len(places) and _has_numbers_alike(before, after, places):
            return places
    return None


def _text_extents(table: DocumentBlock) -> list[Box]:
    """Return the box around each column's text in the first rows."""
    lines, boxes = [Box(*line.bbox) for line in table.lines[:_MOST_LINES]], defaultdict[int, list[Box]](list)
    cells = [cell for cell in table.first_cells if cell.text and cell.column_span == 1]
    for cell in cells[:_MOST_LINES]:
        own = Box(*cell.bbox)
        inside = (line for line in lines if line.x_overlap(own) > 0 and own.y0 <= line.cy <= own.y1)
        boxes[cell.column] += [line.clip(own) for line in inside]
    return [union(own) for _, own in sorted(boxes.items()) if own]


def _has_numbers_alike(before: DocumentBlock, after: DocumentBlock, places: Sequence[int]) -> bool:
    """Return whether the matched columns agree on holding numbers or words."""

    def kinds(cells: Sequence[Cell], head_rows: int, column: int) -> set[bool]:
        own = (cell for cell in cells if cell.column == column and cell.row >= head_rows and cell.text)
        return {is_number(cell.text) or bool(numeral_in(cell.text)) for cell in own if cell.column_span == 1}

    return all(
        not (above := kinds(before.first_cells, before.header_rows or 0, place))
        or not (below := kinds(after.first_cells, after.header_rows or 0, column))
        or above & below
        for column, place in enumerate(places)
    )


def _column_starts(cells: Sequence[Cell]) -> list[float]:
    starts = {cell.column: cell.bbox[0] for cell in reversed(cells)}
    return [start for _, start in sorted(starts.items())]


def _spread(cells: Sequence[Cell], places: Sequence[int], count: int) -> list[Cell]:
    """Move each column to its place, and fill the others with empty cells."""
    moved = []
    for cell in cells:
        first, last = places[cell.column], places[cell.column + cell.column_span - 1]
        moved.append(cell.model_copy(update={"column": first, "column_span": last + 1 - first}))
    taken = {
        (row, column)
        for cell in moved
        for row in range(cell.row, cell.row + cell.row_span)
        for column in range(cell.column, cell.column + cell.column_span)
    }
    boxes = {cell.row: cell.bbox for cell in reversed(cells)}
    moved += [
        Cell(row=row, column=column, bbox=(x0, y0, x0, y1), text="")
        for row, (x0, y0, _, y1) in boxes.items()
        for column in range(count)
        if (row, column) not in taken
    ]
    return sorted(moved, key=lambda cell: (cell.row, cell.column))


def _is_data(text: str) -> bool:
    """Whether a cell's text is a number other than a year, which may head a column."""
    return bool(_AMOUNT.fullmatch(text)) and not _YEAR.fullmatch(text)


def _repeated_head(first: Sequence[Cell], second: Sequence[Cell]) -> int:
    """Count the second part's rows that repeat the first part's header. A row of data never counts."""
    count = 0
    for index, (head, row) in enumerate(zip(as_rows(first), as_rows(second), strict=False)):
        has_numbers = any(map(_is_data, row))
        # A head goes on below a cell that spans, or where the label's column is empty.
        under_a_span = any(cell.row == index - 1 and cell.row_span * cell.column_span > 1 for cell in second)
        if head != row or has_numbers or (index and row[0] and not under_a_span):
            break
        count += 1
    return 0 if any(cell.row < count < cell.row + cell.row_span for cell in second) else count


def _has_another_head(before: DocumentBlock, after: Block) -> bool:
    """Return whether the second table has its own header: words where the first has a column of numbers."""
    assert after.cells
    last_row = row_count(before.last_cells) - 1
    numbers = {
        cell.column for cell in before.last_cells if cell.row == last_row and _AMOUNT.fullmatch(cell.text)
    }
    head = [cell for cell in after.cells if cell.row < (after.header_rows or 0) and cell.column in numbers]
    has_words = any(re.search(r"[^\W\d]{2}", cell.text) for cell in head)
    return has_words and not any(_is_data(cell.text) for cell in head)


def _same_columns(a: DocumentBlock, b: DocumentBlock) -> bool:
    """Return whether two tables' columns line up.

    Page margins may differ, so the tables are also compared with their left or their right edges aligned.
    """
    first, second = ({cell.column: cell.bbox[0] for cell in reversed(block.first_cells)} for block in (a, b))
    slack = _COLUMN_SLACK * (a.bbox[2] - a.bbox[0])
    return any(
        all(abs(first[column] - second[column] - shift) <= slack for column in first.keys() & second.keys())
        for shift in (0, a.bbox[0] - b.bbox[0], a.bbox[2] - b.bbox[2])
    )


def repeats_head(before: DocumentBlock, after: Block) -> bool:
    return bool(before.cells and after.cells and _repeated_head(before.first_cells, after.cells))
