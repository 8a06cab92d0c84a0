"""Running headers and footers: text that repeats across pages in the same place, and page numbers.

The text formats leave them out, except as repeats.py decides. Dropping content is worse than keeping a header, so
the layout model's label alone counts only where no other page of the document can be seen.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from pagelift.document.margins.footnotes import is_footnote
from pagelift.records.extracted import MARGIN, PAGE_EDGE, Evidence, ExtractedPage, MarginLine
from pagelift.records.page import Block
from pagelift.records.text.numbering import PAGE_NUMBER, comparable

REACH = 4  # pages on either side that a page is compared with
_SAME_HEIGHT = 0.012  # of the page's height
_SAME_HEIGHT_ON_SCANS = 0.03  # of the page's height
_ALIKE_ON_SCANS = 0.85  # OCR does not read a line the same way every time
_TITLE_SIZE = 1.25  # against the body
_SLIDE_TITLE_SIZE = 1.15  # against the body
_HIGHEST_BARE_NUMBER = 999  # on its own, a higher one may be a year or an invoice's number
_FEWEST_WORDS = 3  # in a line, for a number at its end to be taken for the page's
_LONG_LINE = 6  # words, for a number anywhere in it to be
_LONGEST_HEADER = 200  # characters
_MOST_DIGITS = 6
_MOST_PAGES = 0.4  # of those compared; left and right pages often have different headers
_LINES_CACHED = 1024  # each is compared with the lines of all the pages nearby
_SEPARATORS = tuple("|•·–—-/")
# With a chapter's or an appendix's mark, as in "5-15" and "ES-2", or between two ornaments.
_MARKED_NUMBER = re.compile(r"\w{1,2} ?[-–.] ?\d{1,3}|(\S) \d{1,3} \1")
_NUMBER = re.compile(r"\d+")
_AT_NUMBERS = re.compile(r"(\d+)")
_PAGE = r"(?:\b(?:page|pg?\.|seite|página|pagina)|第)\s*:?\s*"
_PAGE_WORD = re.compile(rf"{_PAGE}$", re.IGNORECASE)
_NAMED_NUMBER = re.compile(rf"{_PAGE}(?:\d*\s*(?:of|von|de|/|页)|\d+|$)\s*\d*", re.IGNORECASE)
_COUNTING_WORD = re.compile(
    r"(?:\b(?:no|nr|number|invoice|order|chapter|table|figure|slide)\.?:?|[#:])\s*$", re.I
)

Neighbours = Mapping[int, Sequence[MarginLine]]


def margin_lines(page: ExtractedPage) -> list[MarginLine]:
    return [line for evidence in page.evidence or () for line in evidence.margin_lines]


def find_running(page: ExtractedPage, neighbours: Neighbours) -> dict[int, str]:
    """Return the indexes of the page's running headers and footers, each with the reason."""
    blocks = [
        MarginBlock(index, block, evidence, page)
        for index, (block, evidence) in enumerate(zip(page.page.blocks, page.evidence or (), strict=True))
        if not evidence.watermark and not is_footnote(block, evidence, page.page)
    ]
    found: dict[int, str] = {}
    for leaf in range(page.leaf_count):
        own = [block for block in blocks if block.evidence.leaf == leaf and not block.is_slide_title]
        found |= _running_on_leaf(own, with_facing_pages(page, leaf, neighbours), page)
    return found


def with_facing_pages(page: ExtractedPage, leaf: int, neighbours: Neighbours) -> Neighbours:
    """Add the other pages on the same sheet to the neighbours, under the sheet's own number."""
    facing = [line for other in page.evidence or () if other.leaf != leaf for line in other.margin_lines]
    return {**neighbours, page.number: facing} if facing else neighbours


def _running_on_leaf(
    blocks: Sequence[MarginBlock], neighbours: Neighbours, page: ExtractedPage
) -> dict[int, str]:
    found: dict[int, str] = {}
    for block in blocks:
        if reason := block.why_it_runs(neighbours):
            found[block.index] = reason
    for block in blocks:
        heads = (b for b in blocks if block.is_beside(b) and len(b.block.text.split()) >= _LONG_LINE)
        if block.counts_up(neighbours) and any(head.repeats(neighbours) for head in heads):
            found.setdefault(block.index, "it counts the pages, beside a running header")
    if page.is_one_of_several:
        numbers = [
            block
            for block in blocks
            if block.index in found and (block.is_page_number or block.block.text.isdecimal())
        ]
        for block in blocks:
            if any(map(block.is_beside, numbers)) and (
                block.is_header_or_footer or block.repeats(neighbours)
            ):
                found.setdefault(block.index, "it shares its row with the page number")
    content = [block for block in blocks if block.index not in found and not block.is_header_or_footer]
    enclosed = {
        block.index
        for block in blocks
        if block.index in found and not block.is_page_number and any(map(block.lies_within, content))
    }
    found = {index: reason for index, reason in found.items() if index not in enclosed}
    # If every block repeats, the pages may just be similar, as copies of a form are.
    if blocks and len(found) == len(blocks):
        return {
            block.index: found[block.index]
            for block in blocks
            if block.is_header_or_footer or block.is_page_number
        }
    return found


def page_label(page: ExtractedPage, running: Iterable[int], neighbours: Neighbours) -> str | None:
    """Return the PDF's page label, or else the page number printed in a header or footer.

    A label that just counts from 1 is often a default, so the printed number takes priority over it.
    """
    if page.page.label not in (None, str(page.number)):
        return page.page.label
    by_leaf: dict[int, str] = {}
    margins = [MarginBlock.of(page, index) for index in running]
    for margin in sorted(margins, key=lambda margin: (margin.evidence.leaf, not margin.is_page_number)):
        if number := margin.printed_number(neighbours):
            by_leaf.setdefault(margin.evidence.leaf, number)
    numbers = list(by_leaf.values())
    return "–".join(numbers[:1] + numbers[1:][-1:]) or page.page.label


@dataclass(frozen=True)
class MarginBlock:
    """A block, seen as a possible header or footer."""

    index: int
    block: Block
    evidence: Evidence
    page: ExtractedPage

    @classmethod
    def of(cls, page: ExtractedPage, index: int) -> MarginBlock:
        return cls(index, page.page.blocks[index], (page.evidence or ())[index], page)

    @property
    def lines(self) -> list[MarginLine]:
        return self.evidence.margin_lines or [MarginLine(self.block.text, self.middle)]

    @property
    def is_large(self) -> bool:
        return self.evidence.size > _TITLE_SIZE * self.page.body_size

    @property
    def is_slide_title(self) -> bool:
        """Whether this is a slide's title. Titles often repeat across slides, but are not running headers."""
        page = self.page
        if page.page.width <= page.page.height or page.leaf_count > 1 or self.evidence.top > MARGIN:
            return False
        pairs = zip(page.page.blocks, page.evidence or (), strict=True)
        rivals = [other.size for block, other in pairs if block.type == "heading"]
        stands_out = self.evidence.size > _SLIDE_TITLE_SIZE * page.body_size and not self.is_page_number
        return (
            self.block.type == "heading" or (self.is_header_or_footer and stands_out)
        ) and self.evidence.size >= max(rivals, default=0)

    @property
    def is_header_or_footer(self) -> bool:
        return self.block.type in ("header", "footer")

    @property
    def middle(self) -> float:
        return (self.evidence.top + self.evidence.bottom) / 2

    @property
    def is_page_number(self) -> bool:
        return bool(PAGE_NUMBER.fullmatch(self.block.text) or _MARKED_NUMBER.fullmatch(self.block.text))

    def is_beside(self, other: MarginBlock) -> bool:
        return self.evidence.top < other.middle < self.evidence.bottom

    def lies_within(self, other: MarginBlock) -> bool:
        """Return whether the text block `other` lies between this block and its edge of the page."""
        if other.block.type == "figure":
            return False
        at_top = self.evidence.bottom < MARGIN
        return other.evidence.bottom < self.middle if at_top else other.evidence.top > self.middle

    def why_it_runs(self, neighbours: Neighbours) -> str | None:
        lines, number = self.evidence.margin_lines, PAGE_NUMBER.fullmatch(self.block.text)
        if (
            self.is_header_or_footer
            and number
            and not (self.block.text.isdigit() and int(number[1]) > _HIGHEST_BARE_NUMBER)
        ):
            return "it is a page number"
        if self.is_header_or_footer and self.page.is_one_of_several and set(neighbours) <= {self.page.number}:
            return "the layout model says so, and no other page can be seen"
        if not lines or self.evidence.declared_by or self.block.type == "footnote":
            return None
        if (
            not self.is_header_or_footer
            and self.evidence.top < MARGIN
            and len(self.block.text) > _LONGEST_HEADER
        ):
            return None  # pages of one form begin with the same paragraph
        if self.block.type == "heading" and self.is_large:
            # A title page's neighbours may repeat the title, but smaller. A letterhead is on all of them.
            needed = max(len(neighbours), REACH)
        elif (
            self.is_header_or_footer or self.evidence.label in ("header", "footer") or self._has_page_number()
        ):
            needed = 1
        else:  # a table's key may stand at the foot of a few pages in a row
            small_at_edge = (
                self.evidence.size < self.page.body_size and not PAGE_EDGE < self.middle < 1 - PAGE_EDGE
            )
            needed = max(1 if small_at_edge else 2, math.ceil(_MOST_PAGES * len(neighbours)))
        return "it repeats in the same place on other pages" if self.repeats(neighbours) >= needed else None

    def repeats(self, neighbours: Neighbours) -> int:
        """Return the number of other pages on which all of the block's lines repeat."""
        fewest = len(neighbours) if self.evidence.margin_lines else 0
        for line in self.evidence.margin_lines:
            fewest = min(fewest, len(list(self.pages_with(line, neighbours))))
            if not fewest:  # a paragraph's first line settles it
                break
        return fewest

    def printed_number(self, neighbours: Neighbours) -> str | None:
        for line in self.evidence.margin_lines:
            if plain := PAGE_NUMBER.fullmatch(line.text):
                return plain[1]
            if marked := _MARKED_NUMBER.fullmatch(line.text):
                return line.text[1:-1].strip() if marked[1] else line.text.replace(" ", "")
        counters = (self._page_counter(line, neighbours) for line in self.evidence.margin_lines)
        return next((counter[0] for counter in counters if counter), None)

    def without_page_number(self, line: MarginLine, neighbours: Neighbours) -> str:
        counter = self._page_counter(line, neighbours)
        text = line.text[: counter.start()] + line.text[counter.end() :] if counter else line.text
        return _NAMED_NUMBER.sub("", text).strip("".join(_SEPARATORS) + " ")

    def _page_counter(self, line: MarginLine, neighbours: Neighbours) -> re.Match[str] | None:
        """Find the number in a line that counts the pages."""
        for number, others in neighbours.items():
            for other in others:
                if self._counts_pages(line.text, other.text, number - self.page.number):
                    pairs = zip(_NUMBER.finditer(line.text), _NUMBER.findall(other.text), strict=True)
                    return next(ours for ours, theirs in pairs if ours[0] != theirs)
        return None

    def _has_page_number(self) -> bool:
        return any(PAGE_NUMBER.fullmatch(line.text) for line in self.evidence.margin_lines)

    def counts_up(self, neighbours: Neighbours) -> bool:
        """Whether it is a number of any size that rises by one with each page."""
        if not (self.block.text.isdecimal() and len(self.block.text) <= _MOST_DIGITS):
            return False
        offset = int(self.block.text) - self.page.number
        return any(
            line.text == str(number + offset) for number, lines in neighbours.items() for line in lines
        )

    @property
    def _is_scanned(self) -> bool:
        return any(line.origin != "pdf" for line in self.block.lines)

    def level_with(self, line: MarginLine, others: Iterable[MarginLine]) -> list[MarginLine]:
        slack = _SAME_HEIGHT_ON_SCANS if self._is_scanned else _SAME_HEIGHT
        return [other for other in others if abs(other.height - line.height) < slack]

    def pages_with(self, line: MarginLine, neighbours: Neighbours) -> Iterator[int]:
        scanned = self._is_scanned
        at_edge, has_number = not MARGIN < line.height < 1 - MARGIN, bool(_NUMBER.search(line.text))
        if not (at_edge or has_number):
            return
        for number, others in neighbours.items():
            step = number - self.page.number
            level = self.level_with(line, others)
            # A footer with a page number may follow the text up the page.
            last = (
                [max(others, key=lambda other: other.height)]
                if others and self.evidence.bottom >= MARGIN
                else []
            )
            repeats = at_edge and any(_same_text(line.text, other.text, scanned) for other in level)
            if repeats or (
                has_number and any(self._counts_pages(line.text, other.text, step) for other in level + last)
            ):
                yield number

    def _counts_pages(self, text: str, other: str, step: int) -> bool:
        """Whether two lines differ only in a page number, as they should on pages `step` apart."""
        (ours, our_words), (theirs, their_words) = _split_at_numbers(text), _split_at_numbers(other)
        if our_words != their_words:
            return False
        differing = [at for at in range(1, len(ours), 2) if ours[at] != theirs[at]]
        if len(differing) != 1:
            return False
        at = differing[0]
        if max(len(ours[at]), len(theirs[at])) > _MOST_DIGITS:
            return False
        leaves = self.page.leaf_count
        if abs(int(theirs[at]) - int(ours[at]) - step * leaves) >= leaves:
            return False
        before, after = "".join(ours[:at]), "".join(ours[at + 1 :])
        if _MARKED_NUMBER.fullmatch(text) and self.is_header_or_footer:
            return True
        if not (before + after).strip():
            return int(ours[at]) <= max(_HIGHEST_BARE_NUMBER, self.page.page_count)
        # "Invoice 1002" counts up too, so a page number must be named, or set apart from the words.
        parted = before.endswith(" ") and before.rstrip().endswith(_SEPARATORS)
        parted = parted or (not before.strip() and after.lstrip().startswith(_SEPARATORS))
        at_an_end = not (before.strip() and after.strip()) and len(text.split()) >= _FEWEST_WORDS
        placed_well = at_an_end or len(text.split()) >= _LONG_LINE
        is_in_margin = self.evidence.label in ("header", "footer") and not _COUNTING_WORD.search(before)
        return (
            bool(_PAGE_WORD.search(before))
            or parted
            or (is_in_margin and placed_well and int(ours[at]) <= _HIGHEST_BARE_NUMBER)
        )


_comparable = lru_cache(_LINES_CACHED)(comparable)


@lru_cache(_LINES_CACHED)
def _split_at_numbers(text: str) -> tuple[list[str], list[str]]:
    """Return a line's parts, of which every second is a number; and the letters of those that are not."""
    parts = _AT_NUMBERS.split(text)
    return parts, list(map(comparable, parts[::2]))


def _same_text(first: str, second: str, scanned: bool) -> bool:
    a, b = _comparable(first), _comparable(second)
    if a == b:
        return bool(a)
    if not scanned or _NUMBER.findall(a) != _NUMBER.findall(b):
        return False
    return SequenceMatcher(None, a, b).ratio() >= _ALIKE_ON_SCANS
