"""Running text has colons too, and may stand beside a table's rules. It holds no labels and values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from itertools import pairwise

from pagelift.forms.entries import Entry
from pagelift.records.items import Region, TextLine
from pagelift.records.text.joining import starts_in_lower_case
from pagelift.records.text.rows import into_rows

_KINDS = ("paragraph", "list_item", "footnote", "caption")
_FEWEST_WRAPS = 2  # lines whose sentence goes on in the next
_FEWEST_WORDS = 4  # in such a line
_FULL_LINE = 0.7  # of its block's width


def without_torn_prose(
    entries: Sequence[Entry], regions: Sequence[Region], phrases: Mapping[TextLine, list[TextLine]]
) -> list[Entry]:
    paragraphs = [
        {phrase for line in region.lines or () for phrase in phrases.get(line, ())}
        for region in regions
        if _is_running_text(region)
    ]
    return [entry for entry in entries if not any(_tears(entry, own) for own in paragraphs)]


def _tears(entry: Entry, paragraph: Set[TextLine]) -> bool:
    """An entry may take in a whole paragraph, or be a blank in one of its sentences."""
    own = set(entry.lines)
    is_a_blank = entry.shown_by == "line" and own <= paragraph
    return not (own.isdisjoint(paragraph) or own >= paragraph or is_a_blank)


def _is_running_text(region: Region) -> bool:
    if region.kind not in _KINDS:
        return False
    wraps = sum(
        row.box.width > _FULL_LINE * region.box.width
        and sum(len(line.words) for line in row.lines) >= _FEWEST_WORDS
        and starts_in_lower_case(following.lines[0].text)
        for row, following in pairwise(into_rows(region.lines or []))
    )
    return wraps >= _FEWEST_WRAPS
