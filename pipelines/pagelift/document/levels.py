"""One tree of headings for a document, built as its headings come in order.

Bookmarks and tags give a heading's level outright. Any other heading goes beside the nearest open one
that is numbered or set as it is, or else under the nearest that can hold it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pagelift.records.extracted import TITLE_LEVEL, Evidence
from pagelift.records.page import Block
from pagelift.records.text.numbering import Numbering, numbering_of, without_numbering

_DEEPEST = 6
_SAME_SIZE = 1.03  # a ratio
_SAME_SIZE_ON_SCANS = 1.15  # a ratio
# Numbering schemes that are seldom the top one.
_INNER_SCHEMES = ("letter", "letter in brackets", "number in brackets", "han in brackets")
_MUCH_LARGER = 1.3
_MOST_UNSEEN_LEVELS = 2
# These stand beside the top sections, though they have no number and may be set smaller.
_END_MATTER = re.compile(r"(references|bibliography|acknowledge?ments?|参考文献|致谢):?", re.IGNORECASE)


@dataclass(frozen=True)
class Heading:
    text: str
    page: int
    size: float
    bold: bool
    italic: bool
    capitals: bool
    scanned: bool
    numbering: Numbering | None
    declared_level: int | None
    listed_level: int | None = None  # by its indentation on a contents page
    on_cover: bool = False  # on the first page, in a style that the next pages don't use
    level: int = 0

    @classmethod
    def of(cls, block: Block, evidence: Evidence, page: int) -> Heading:
        text = f"{block.marker} {block.text}" if block.marker else block.text
        words = without_numbering(text).partition("(")[0]
        scanned = any(line.origin != "pdf" for line in block.lines)
        return cls(
            text=text,
            page=page,
            size=evidence.size,
            bold=evidence.bold and not scanned,  # OCR's guess at weight is too rough to rank by
            italic=evidence.italic,
            capitals=words.isupper() and sum(map(str.isalpha, words)) > 4,
            scanned=scanned,
            numbering=numbering_of(text),
            declared_level=evidence.declared_level,
        )

    def is_larger_than(self, other: Heading) -> bool:
        return self.size > other.size * (_SAME_SIZE_ON_SCANS if self.scanned or other.scanned else _SAME_SIZE)

    def has_size_of(self, other: Heading) -> bool:
        return not self.is_larger_than(other) and not other.is_larger_than(self)

    @property
    def emphasis(self) -> tuple[bool, bool, bool]:
        """Of two headings of one size, the one with more of this ranks higher."""
        return self.capitals, self.bold, not self.italic

    def is_set_like(self, other: Heading) -> bool:
        return self.has_size_of(other) and self.emphasis == other.emphasis


class HeadingTree:
    def __init__(
        self, has_title: bool, declared: Sequence[int], unseen_sizes: Sequence[float] | None
    ) -> None:
        """`declared` are the levels that the first pages declare, besides the title's.

        `unseen_sizes` are the document's heading sizes, or None if the pages at hand start at its beginning.
        """
        # Level 1 is the title's. So what the PDF declares moves down by one, if there is room for that.
        self._shift = int(has_title and 1 in declared and max(declared) < _DEEPEST)
        self._top = 1 if 1 in declared and not self._shift else 2
        self._starts_midway, self._unseen_sizes = unseen_sizes is not None, unseen_sizes or ()
        self._open: list[Heading] = []
        self._last_levels: dict[tuple[str, int], int] = {}  # by numbering scheme and depth

    def place(self, heading: Heading) -> int:
        """Add the next heading, and return its level."""
        if heading.declared_level == TITLE_LEVEL:
            self._open = []
            return 1
        heading = self._with_letter_settled(heading)
        level = min(self._level_of(heading), _DEEPEST)
        self._open = [*(one for one in self._open if one.level < level), replace(heading, level=level)]
        if heading.numbering:
            self._last_levels[heading.numbering.scheme, heading.numbering.depth] = level
        return level

    def _level_of(self, heading: Heading) -> int:
        if heading.declared_level is not None:
            return heading.declared_level + self._shift
        if _END_MATTER.fullmatch(heading.text) and (numbered := [one for one in self._open if one.numbering]):
            return numbered[0].level
        if sibling := next((one for one in reversed(self._open) if _are_siblings(one, heading)), None):
            return sibling.level
        parents = list(self._open)
        while parents and not _can_hold(parents[-1], heading):
            parents.pop()
        level = parents[-1].level + 1 if parents else self._top
        if heading.numbering and not any(parent.numbering for parent in parents):
            # A stray large heading does not push the rest of a numbered series down.
            by_number = self._top + heading.numbering.depth - 1
            if known := self._last_levels.get((heading.numbering.scheme, heading.numbering.depth)):
                return min(known, max(level, by_number))
            # Its number gives its depth. Unnumbered headings above it add one level at most.
            if self._starts_midway and heading.numbering.scheme in _INNER_SCHEMES:
                by_number += 1
            return min(max(level, by_number), by_number + 1)
        if not parents and not heading.numbering:
            larger = sum(size > heading.size * _SAME_SIZE for size in self._unseen_sizes)
            return level + (
                heading.listed_level - 1 if heading.listed_level else min(larger, _MOST_UNSEEN_LEVELS)
            )
        return level

    def _with_letter_settled(self, heading: Heading) -> Heading:
        """After "H.", "I." is a letter and no Roman numeral."""
        numbering = heading.numbering
        if not numbering or numbering.scheme != "roman" or numbering.text[1].isalpha():
            return heading
        letters = [
            one.numbering.text[0] for one in self._open if one.numbering and one.numbering.scheme == "letter"
        ]
        if chr(ord(numbering.text[0]) - 1) in letters:
            return replace(heading, numbering=numbering._replace(scheme="letter"))
        return heading


def _are_siblings(earlier: Heading, heading: Heading) -> bool:
    a, b = earlier.numbering, heading.numbering
    if a and b:
        # A list of "1.", "2." within a section is set smaller than the section's own "3.".
        restarts_lower = b.rank is None and earlier.is_larger_than(heading) and not heading.scanned
        return (a.scheme, a.depth) == (b.scheme, b.depth) and not restarts_lower
    if earlier.listed_level and heading.listed_level:
        return earlier.listed_level == heading.listed_level
    # In filings one type serves for Items, Notes and the headings within them.
    return not b and not (a and a.rank is not None) and earlier.is_set_like(heading)


def _can_hold(earlier: Heading, heading: Heading) -> bool:
    a, b = earlier.numbering, heading.numbering
    if earlier.on_cover and not a and heading.page > earlier.page:
        return False
    if earlier.listed_level and heading.listed_level and not (a and b):
        return earlier.listed_level < heading.listed_level
    if a and b:
        if a.rank is not None and b.rank is not None:
            return a.rank < b.rank
        if a.scheme == b.scheme and a.depth != b.depth:
            return a.depth < b.depth
        if a.scheme in _INNER_SCHEMES and b.scheme in ("roman", "han"):
            return False
        if b.rank is not None:
            return earlier.is_larger_than(heading)
        # Small capitals measure smaller than they look, so it takes much larger type to outrank a numbered heading.
        return a.rank is not None or heading.size < _MUCH_LARGER * earlier.size
    if b and b.scheme == "part":
        return False
    if b:  # nothing on a cover or a first page holds the numbered sections
        return earlier.is_larger_than(heading) and (earlier.page > 1 or earlier.declared_level is not None)
    if a:
        return not heading.is_larger_than(earlier)
    return earlier.is_larger_than(heading) or (
        earlier.has_size_of(heading) and earlier.emphasis > heading.emphasis
    )
