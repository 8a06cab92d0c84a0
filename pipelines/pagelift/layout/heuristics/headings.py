"""Join a chapter's number and its title into one heading where they are set apart."""

from __future__ import annotations

import re

from pagelift.geometry.boxes import union
from pagelift.records.items import Candidate
from pagelift.records.state import PageState

_NUMBER = re.compile(r"\d{1,2}(\.\d{1,2})*\.?|[IVX]{1,4}\.?")
_NUMBER_GAP = 3  # ems from the number to the title


def with_numbers_joined(blocks: list[Candidate], _: PageState) -> list[Candidate]:
    headings = [block for block in blocks if block.kind == "heading"]
    for number in [one for one in headings if _NUMBER.fullmatch(one.text)]:
        near = (
            one
            for one in headings
            if one.box.y1 > number.box.cy
            and one.box.x1 > number.box.cx
            and one.box.grow(_NUMBER_GAP * one.size).touches(number.box)
            and not _NUMBER.fullmatch(one.text)
        )
        if title := min(near, key=lambda one: one.box.y0, default=None):
            title.lines, title.box = number.lines + title.lines, union((number.box, title.box))
            blocks = [block for block in blocks if block is not number]
    return blocks
