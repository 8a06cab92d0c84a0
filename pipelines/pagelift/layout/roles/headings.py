"""A chapter's number and its title, which are set apart but make one heading."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.geometry.boxes import union
from pagelift.records.items import Candidate

_NUMBER = re.compile(r"\d{1,2}(\.\d{1,2})*\.?|[IVX]{1,4}\.?")
_NUMBER_GAP = 3  # ems below the number


def join_heading_parts(candidates: Sequence[Candidate]) -> list[Candidate]:
    """`candidates` are in reading order."""
    joined: list[Candidate] = []
    for candidate in candidates:
        last = joined[-1] if joined else None
        if last and last.kind == candidate.kind == "heading" and _is_one_heading(last, candidate):
            last.lines, last.box = last.lines + candidate.lines, union((last.box, candidate.box))
            last.region = candidate.region if candidate.declared_by else last.region
        else:
            joined.append(candidate)
    return joined


def _is_one_heading(above: Candidate, below: Candidate) -> bool:
    return bool(_NUMBER.fullmatch(above.text)) and below.box.y0 - above.box.y1 < _NUMBER_GAP * below.size
