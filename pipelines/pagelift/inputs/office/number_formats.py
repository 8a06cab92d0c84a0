"""A spreadsheet's value as its number format displays it."""

from __future__ import annotations

import math
import re
from functools import lru_cache

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from xlfmt import format_value

_ISO_DATE = "yyyy-mm-dd"
# These formats depend on the computer's locale, so they are written in the unambiguous ISO form.
_REGIONAL = {
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], _ISO_DATE),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    22: f"{_ISO_DATE} h:mm",
}
_LITERAL = r'"[^"]*"|\\.|\[[^\]]*\]'
_DOT_IN_A_DATE = re.compile(rf"({_LITERAL}|\.0+)|\.")
_YEAR_OF_AN_ERA = re.compile(r"[geb]", re.IGNORECASE)


def builtin_format(number: int) -> str:
    return _REGIONAL.get(number) or str(BUILTIN_FORMATS.get(number, "General"))


def displayed(value: float | str, number_format: str, from_1904: bool = False) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    has_part_for_text = "@" in number_format or number_format.count(";") > 2
    if number_format.lower() not in ("general", "@", "") and (
        has_part_for_text or not isinstance(value, str)
    ):
        try:
            text = str(format_value(value, _prepared(number_format), date1904=from_1904))
        except (ValueError, ArithmeticError, LookupError):
            text = "#"
        if set(text) != {"#"}:  # as Excel shows a value that its format can't hold
            return text
    return value if isinstance(value, str) else in_full(value)


def in_full(number: float) -> str:
    """Format a number with all of the 15 digits that a spreadsheet keeps."""
    return f"{number:.15g}".upper() if math.isfinite(number) else "#NUM!"


@lru_cache(maxsize=1024)
def _prepared(number_format: str) -> str:
    """Adapt a date format for xlfmt, which drops the dots of dd.mm.yyyy and has no era calendars."""
    if not is_date_format(number_format):
        return number_format
    if _YEAR_OF_AN_ERA.search(re.sub(f"{_LITERAL}|General", "", number_format)):
        return _ISO_DATE
    return _DOT_IN_A_DATE.sub(lambda match: match[1] or r"\.", number_format)
