"""Reasons why a result may lack some pages."""

from typing import NamedTuple


class Problem(NamedTuple):
    message: str
    is_error: bool  # True for stored files that can't be used; False for pages that a run did not parse
