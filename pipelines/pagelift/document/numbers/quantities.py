"""Tell a table's quantities from what only looks like them: numbering, versions, dates, times and codes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pagelift.records.cells import column_names, head_size
from pagelift.records.page import Block, Cell
from pagelift.tables.numerals import Numeral, numeral_in

_DOTTED = re.compile(r"\d+(?:\.\d+)+")
_TWO_PARTS = re.compile(r"\d{1,2}\.(?:0|[1-9]\d?)")
# A third part that can't be thousands, or a leading v: 2.1.3, 24.12.2026, v3.1.
_NO_NUMBER = re.compile(r"\d+\.\d{1,2}(?:\.\d+)+\.?|[vV]\d+(?:\.\d+)+|\d+\.\d+\.x")
_NETWORK_ADDRESS = re.compile(r"(?:[12]\d\d\.){3}[0-2]\d\d")
_DAY = re.compile(
    r"\d\d?/\d\d?(?:/\d+)?|\d+([.-])\d\d?\1\d*|\d\d? \w{3}(?: \d+)?|[^\W\d]{3}\.? \d\d?(?:, \d+)?"
)
_ZERO_LED = re.compile(r"0\d+(?:\.\d+)?")
_CLOCK_TIME = re.compile(r"(?:[01]?\d|2[0-4])\.[0-5]\d")
_MONTH_AND_YEAR = re.compile(r"(?:0?[1-9]|1[0-2])\.(?:19|20)\d\d|(?:19|20)\d\d\.(?:0[1-9]|1[0-2])")
# The name of a row or a column in which digits with dots name something, in the commonest languages.
_NAMES_THINGS = re.compile(
    r"""(?:.*[ -])?
    (?:\w*versi(?:on|ón|one|e)|versão|wersja|версия|\w*版本|ver|release|revision|rev|firmware|build
      |section|chapter|clause|paragraph|§|abschnitt|kapitel|ziffer|pos|position|nr|code|id|ref
      |date|datum|fecha|дата|日期)
    s?[.:]?""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMES_TIMES = re.compile(
    r"(?:.*[ -])?(?:times?|\w*zeit|uhr|heures?|hora|ora|tijd|kl|starts?|ends?|beginn|ende"
    r"|departs?|departure|arrives?|arrival|abfahrt|ankunft|opens|closes)[.:]?",
    re.IGNORECASE,
)
_FEWEST_COUNTED = 3  # entries that count up, for a column other than the first to be numbering


@dataclass(frozen=True)
class Quantity:
    """A cell below the head that holds a number, though its value may yet be in doubt."""

    row: int
    column: int
    numeral: Numeral
    column_name: str
    row_name: str
    is_dated: bool  # its row starts with a day, as a transaction does


def quantities_in(table: Block) -> list[Quantity]:
    assert table.cells
    head_rows = head_size(table)
    column_name = column_names(table.cells, head_rows, lambda cell: cell.text)
    body = [cell for cell in table.cells if cell.row >= head_rows and cell.text]
    columns: dict[int, list[Cell]] = defaultdict(list)
    row_name: dict[int, str] = {}
    for cell in body:
        columns[cell.column].append(cell)
        if any(map(str.isalpha, cell.text)):
            row_name.setdefault(cell.row, cell.text)
    dated = {cell.row for cell in columns.get(0, ()) if _DAY.fullmatch(cell.text)}
    quantities = []
    for column, cells in columns.items():
        texts = [cell.text for cell in cells]
        has_codes = any(_ZERO_LED.fullmatch(text) for text in texts if text.isdigit())
        has_dotted_names = _are_dotted_names(texts, column_name[column], is_first=column == 0)
        for cell in cells:
            name = row_name.get(cell.row, "")
            if cell.text.isdigit():
                is_a_name = has_codes or (has_dotted_names and column == 0)
            else:
                is_a_name = bool(_DOTTED.fullmatch(cell.text)) and (
                    has_dotted_names
                    or bool(_NETWORK_ADDRESS.fullmatch(cell.text))
                    or _are_named([cell.text], name)
                )
            if not is_a_name and not _is_struck(cell) and (numeral := numeral_in(cell.text)):
                quantities.append(
                    Quantity(cell.row, column, numeral, column_name[column], name, cell.row in dated)
                )
    return quantities


def _is_struck(cell: Cell) -> bool:
    return any("strikethrough" in span.styles for span in cell.spans or ())


def _are_named(dotted: Sequence[str], name: str) -> bool:
    """Return whether the row's or column's name shows that these are identifiers, dates or times."""
    are_times = _NAMES_TIMES.fullmatch(name) and all(map(_CLOCK_TIME.fullmatch, dotted))
    return bool(are_times or _NAMES_THINGS.fullmatch(name))


def _are_dotted_names(texts: Sequence[str], name: str, is_first: bool) -> bool:
    """Whether a column's entries such as 3.10 are numbering, versions, dates or times."""
    dotted = [text for text in texts if _DOTTED.fullmatch(text)]
    if not dotted:
        return False
    if _are_named(dotted, name) or all(map(_MONTH_AND_YEAR.fullmatch, dotted)):
        return True
    # A table of properties may have a date among its measures, so the others must look alike.
    are_short = all(len(part) <= 2 for text in dotted for part in text.split(".")[:2])
    if are_short and any(_NO_NUMBER.fullmatch(text) or _ZERO_LED.fullmatch(text) for text in dotted):
        return True
    if not all(map(_TWO_PARTS.fullmatch, dotted)):
        return False
    if any(map(_NO_NUMBER.fullmatch, texts)):
        return True
    parts = [(int(major), int(minor)) for major, minor in (text.split(".") for text in dotted)]
    return _look_like_versions(parts) or (_count_up(parts) and (is_first or len(parts) >= _FEWEST_COUNTED))


def _look_like_versions(parts: Sequence[tuple[int, int]]) -> bool:
    """Return whether a column mixes entries such as 3.9 and 3.10, which marks them as versions.

    Measurements would be written 3.90 and 3.10, or 3.9 and 3.1.
    """
    with_one_digit = {major for major, minor in parts if minor < 10}
    return any(major in with_one_digit for major, minor in parts if minor >= 10 and minor % 10 == 0)


def _count_up(parts: Sequence[tuple[int, int]]) -> bool:
    """Return whether the entries count up like section numbers: 1.1, 1.2, 2.1."""
    steps_by_one = all(
        following in ((major, minor + 1), (major + 1, 0), (major + 1, 1))
        for (major, minor), following in pairwise(parts)
    )
    return steps_by_one and parts[0][0] > 0 and parts[0][1] == 1
