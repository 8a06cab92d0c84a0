"""List markers, and the depth of items."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.records.items import Candidate

_BULLETS = "•·●▪■□◦○‣⁃∙►▶➢➤✓✔❖◆◇-–—*"
TICKED, UNTICKED = CHECK_BOXES = "[x]", "[ ]"
_NESTING_INDENT = 0.8  # ems
_UNUSUAL_BULLET = re.compile(r"[o›»→⇒▸▹▷❑❒◊♦★]\s+(?=\S)")
_DASHES = ("-", "–", "—", "−")
_SIGNED = re.compile(
    r"[-–—−]\s*(?P<number>(?:[$€£¥₹]|[A-Z]{3})? ?[.,]?\d(?:[\d.,'’]| (?=\d{3}))*(?: ?[%$€£¥°])?)"
)
_STAR_AS_MARK = re.compile(r"[\w%)][*∗](?![\w*])")
_MARKER = re.compile(
    rf"[{re.escape(_BULLETS[:-4])}\ue000-\uf8ff]\s*"
    r"|(?:[-–—*](?! [-–—*])|(?!\(\d{3}\) \d)\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})\)|(?:\d{1,3}|[a-z]|[ivx]{2,4})\."
    r"|\[(?:\d{1,3}|x| )\])\s+"
    r"|（\d{1,2}）\s*|\d{1,2}[、）]\s*|[①-⑳]\s*"
)


def marker_of(text: str) -> str:
    """The bullet or number that starts a text, with the space after it; empty if there is none."""
    match = _MARKER.match(text)
    return match[0] if match and match.end() < len(text) else ""


def unusual_bullet_of(item: str) -> str:
    """Of a text that is known to be a list's item: a sign that would be no bullet anywhere else."""
    match = _UNUSUAL_BULLET.match(item)
    return match[0] if match else ""


def set_depths(candidates: Sequence[Candidate]) -> None:
    """An item is nested in the nearest one before it that starts further left."""
    indents: list[float] = []
    previous: Candidate | None = None
    for candidate in candidates:
        if candidate.kind != "list_item":
            previous = None
            continue
        # A new list, a new column, or a form's next item in the same row.
        if previous is None or candidate.box.y0 < previous.lines[0].box.cy:
            indents = []
        x, slack = candidate.box.x0, _NESTING_INDENT * candidate.size
        while indents and indents[-1] > x - slack:
            indents.pop()
        indents.append(x)
        candidate.level, previous = len(indents), candidate


def unmark_signs(candidates: Sequence[Candidate]) -> None:
    """Keep a dash before a number as text, since it may be a minus, unless the page shows that it is a bullet."""
    dashed = [one for one in candidates if one.kind == "list_item" and one.text.startswith(_DASHES)]
    has_bullets = not all(_SIGNED.match(one.text) for one in dashed)
    for item in dashed:
        if signed := _SIGNED.match(item.text):
            stands_alone = len(item.text[signed.end() :].split()) <= 1
            is_in_a_list = has_bullets or (len(dashed) > 1 and signed["number"].isdecimal())
            if stands_alone or not is_in_a_list:
                item.label = "paragraph"


def unmark_notes(candidates: Sequence[Candidate]) -> None:
    """A star opens a note, not a list, if it is the only one or if the page's words carry that mark."""
    starred = [one for one in candidates if one.kind == "list_item" and one.text.startswith("*")]
    lines = (line for one in candidates if one.kind != "code" and one not in starred for line in one.lines)
    if len(starred) == 1 or (starred and any(_STAR_AS_MARK.search(line.text) for line in lines)):
        for note in starred:
            note.label = "paragraph"
