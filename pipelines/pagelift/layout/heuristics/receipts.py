"""Lay out a till receipt as one column of rows, with a table only for its items.

An amount stays in the row of its label, however far apart they are.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from pagelift.geometry.boxes import union
from pagelift.geometry.rules import Rules
from pagelift.layout.loose import without_lines
from pagelift.records.items import Candidate, Field, TextLine, usual_size
from pagelift.records.page import BlockType
from pagelift.records.state import PageState
from pagelift.records.text.rows import Row, into_rows

_AMOUNT = re.compile(r"\d ?[.,]\d\d(?!\d)\D{0,5}$")
# Words without an amount among them, and then one amount, perhaps with its currency and a letter for its tax.
# A count with a label of its own may come first.
_LABELLED_AMOUNT = re.compile(
    r"(?:[^:]+: ?\d+ (?=[^\W\d]{3}))?((?:(?!\d[.,]\d\d\s).)+?)[\s:=]+"
    r"(-?(?:(?:RM|EUR|USD|CHF|GBP|Rs\.?|kr|[$€£¥₹]) ?)?-?[\d,.]*[.,]\d\d-?)\D{0,5}"
)
_SECOND_ITEM = re.compile(r"[^\W\d]{3}.*\d[.,]\d\d\D{0,3} [^\W\d]{3}.*\d[.,]\d\d")
_WIDEST = 58  # characters that would fit into a row
_FEWEST_ROWS = 10
_AMOUNT_ROWS = (0.08, 0.75)  # their share of all rows, at least and at most; with more, it is just a table
_FEWEST_AMOUNTS = 3
_FEWEST_CELLS = 3  # in an item's row
_FEWEST_ITEMS = 2
_RULED_SHARE = 0.4  # of the rows
_PARAGRAPH_GAP = 0.8  # ems


def with_receipt_in_rows(blocks: list[Candidate], page: PageState) -> list[Candidate]:
    """Rebuild the blocks row by row if the page is a scanned till receipt.

    Each row with one amount also becomes a field, in place of those that the page model linked there.
    """
    upright = page.upright
    rows = [] if upright.from_text_layer else into_rows([line for line in upright.lines if not line.rotation])
    if not _is_a_receipt(rows) or _has_ruled_columns(rows, upright.rules) or _has_two_lists(rows):
        return blocks
    headings = {line for block in blocks if block.kind == "heading" for line in block.lines}
    made = list(_blocks(rows, headings))
    in_text = [row for block in made if block.kind != "table" for row in into_rows(block.lines)]
    amounts = [
        Field(row.box, label=pair[0], value=pair[1]) for row in in_text if (pair := label_and_amount(row))
    ]
    page.entries = amounts + [one for one in page.entries if one.value and not _AMOUNT.search(one.value)]
    others = without_lines(blocks, (line for row in rows for line in row.lines))
    return made + [
        block
        for block in others
        if block.kind != "figure" or not any(one.box.touches(block.box) for one in made) or block.lines
    ]


def label_and_amount(row: Row) -> tuple[str, str] | None:
    match = _LABELLED_AMOUNT.fullmatch(row.text)
    return (match[1], match[2]) if match and sum(map(str.isalpha, match[1])) > 1 else None


def _is_a_receipt(rows: Sequence[Row]) -> bool:
    if len(rows) < _FEWEST_ROWS:
        return False
    lines = [line for row in rows for line in row.lines]
    character = sum(line.box.width for line in lines) / sum(len(line.text) for line in lines)
    amounts, extent = sum(bool(_AMOUNT.search(row.text)) for row in rows), union(row.box for row in rows)
    is_narrow = max(row.box.width for row in rows) < _WIDEST * character and extent.height > extent.width
    return (
        is_narrow and amounts >= _FEWEST_AMOUNTS and _AMOUNT_ROWS[0] < amounts / len(rows) < _AMOUNT_ROWS[1]
    )


def _has_two_lists(rows: Sequence[Row]) -> bool:
    """Return whether most priced rows have a second name and price, as on a menu in two columns."""
    priced = [row for row in rows if _AMOUNT.search(row.text)]
    return 2 * sum(bool(_SECOND_ITEM.search(row.text)) for row in priced) > len(priced)


def _has_ruled_columns(rows: Sequence[Row], rules: Rules) -> bool:
    """Return whether vertical rules cross many rows. Paper edges and barcode bars don't, since they split no text."""
    parted = [
        row
        for row in rows
        if any(
            row.box.x0 < rule.x0 < row.box.x1 and rule.y0 < row.box.y0 and row.box.y1 < rule.y1
            for rule in rules.down
        )
    ]
    return len(parted) > _RULED_SHARE * len(rows)


def _blocks(rows: Sequence[Row], headings: set[TextLine]) -> Iterator[Candidate]:
    kinds: list[BlockType] = [
        "heading"
        if row.lines[0] in headings and len(row.lines) == 1 and not any(map(str.isdigit, row.text))
        else "paragraph"
        for row in rows
    ]
    for start, end in _item_runs(rows):
        kinds[start:end] = ["table"] * (end - start)
    em = usual_size(line for row in rows for line in row.lines)
    for kind, group in groupby(zip(kinds, rows, strict=True), lambda pair: pair[0]):
        parts: list[list[Row]] = []
        for _, row in group:
            if not parts or (kind != "table" and row.box.y0 - parts[-1][-1].box.y1 > _PARAGRAPH_GAP * em):
                parts.append([])
            parts[-1].append(row)
        for part in parts:
            lines = [line for row in part for line in row.lines]
            yield Candidate(kind, union(line.box for line in lines), lines, keeps_lines=True)


def _item_runs(rows: Sequence[Row]) -> Iterator[tuple[int, int]]:
    """Yield the index range of each run of item rows, including a header row above it.

    Item rows are consecutive, and each has an amount and the same number of cells.
    """
    counts = [len(row.lines) if _AMOUNT.search(row.text) else 0 for row in rows]
    changes = [0, *(at for at, (a, b) in enumerate(pairwise(counts), 1) if a != b), len(rows)]
    for start, end in pairwise(changes):
        if counts[start] >= _FEWEST_CELLS and end - start >= _FEWEST_ITEMS:
            has_head = start > 0 and not counts[start - 1] and len(rows[start - 1].lines) >= _FEWEST_CELLS
            yield start - has_head, end
