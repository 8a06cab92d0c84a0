"""Correct list items whose leading sign only looks like a bullet."""

from __future__ import annotations

import re

from pagelift.records.items import Candidate
from pagelift.records.state import PageState

_DASHES = ("-", "–", "—", "−")
_SIGNED = re.compile(
    r"[-–—−]\s*(?P<number>(?:[$€£¥₹]|[A-Z]{3})? ?[.,]?\d(?:[\d.,'’]| (?=\d{3}))*(?: ?[%$€£¥°])?)"
)
_STAR_AS_MARK = re.compile(r"[\w%)][*∗](?![\w*])")


def without_false_bullets(blocks: list[Candidate], _: PageState) -> list[Candidate]:
    """Make paragraphs of list items that start with a minus sign or a footnote's asterisk.

    A list item's marker is not part of its text, so the sign would otherwise be lost.
    """
    items = [block for block in blocks if block.kind == "list_item"]
    dashed = [one for one in items if one.text.startswith(_DASHES)]
    has_bullets = not all(_SIGNED.match(one.text) for one in dashed)
    for item in dashed:
        if signed := _SIGNED.match(item.text):
            stands_alone = len(item.text[signed.end() :].split()) <= 1
            is_in_a_list = has_bullets or (len(dashed) > 1 and signed["number"].isdecimal())
            if stands_alone or not is_in_a_list:
                item.kind = "paragraph"
    starred = [one for one in items if one.text.startswith("*")]
    lines = (line for one in blocks if one.kind != "code" and one not in starred for line in one.lines)
    if len(starred) == 1 or (starred and any(_STAR_AS_MARK.search(line.text) for line in lines)):
        for note in starred:
            note.kind = "paragraph"
    return blocks
