"""Choose which running headers and footers the text formats show, so that what repeats is not lost altogether."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from pagelift.document.margins.running import MarginBlock, Neighbours, with_facing_pages
from pagelift.records.extracted import ExtractedPage, MarginLine
from pagelift.records.text.joining import mostly_cjk
from pagelift.records.text.numbering import PAGE_NUMBER, comparable, numbering_of, without_numbering

_LARGEST_RUNNING_TITLE = 1.1  # against the body size
_FEWEST_WORDS = 3  # fewer may be a stamp, such as "DUPLICATE COPY"
_FEWEST_IDEOGRAPHS = 5  # the same, for text without spaces
_PARAGRAPH_LENGTH = 100  # characters
_PROSE_SHARE = 0.5  # of a page's characters
_VALUE = re.compile(r"\d|[:：]|@|www\.")


def shown_repeats(
    page: ExtractedPage,
    running: Iterable[int],
    neighbours: Neighbours,
    parsed_before: Collection[int],
    headings: Iterable[str],
) -> set[int]:
    """Return the indexes of the running blocks that are new or have changed, except page numbers and running titles.

    `parsed_before` has the numbers of the earlier pages that are in the output.
    """
    titles = {comparable(without_numbering(heading)) for heading in headings}
    shown = set()
    for margin in (MarginBlock.of(page, index) for index in running):
        around = with_facing_pages(page, margin.evidence.leaf, neighbours)
        if not (margin.is_page_number or margin.counts_up(around)) and any(
            not _was_shown(margin, line, around, parsed_before)
            and not _is_running_title(margin, line, around, titles)
            for line in margin.lines
        ):
            shown.add(margin.index)
    return shown


def _was_shown(
    margin: MarginBlock, line: MarginLine, neighbours: Neighbours, parsed_before: Collection[int]
) -> bool:
    """Return whether an earlier page has this line, and nothing else has stood in its place since."""
    number, pages = margin.page.number, set(margin.pages_with(line, neighbours))
    if number in pages and margin.evidence.leaf:  # an earlier page on the same sheet has it
        return True
    if not (earlier := pages.intersection(parsed_before)):
        return False
    alternates = len(pages) > 1 and all((number - other) % 2 == 0 for other in pages)  # left and right pages
    between = range(max(earlier) + 1, number)
    return alternates or not any(margin.level_with(line, neighbours.get(other, ())) for other in between)


def _is_running_title(
    margin: MarginBlock, line: MarginLine, neighbours: Neighbours, titles: Collection[str]
) -> bool:
    """Return whether a line only repeats a heading, or is small wording without a value on a page of prose."""
    text = margin.without_page_number(line, neighbours)
    if not comparable(text) or PAGE_NUMBER.fullmatch(text):
        return True
    is_prominent = margin.evidence.size > _LARGEST_RUNNING_TITLE * margin.page.body_size
    if is_prominent or len(margin.block.text) >= _PARAGRAPH_LENGTH:
        return False
    words = without_numbering(text)
    if comparable(words) in titles or ((numbering := numbering_of(text)) and numbering.scheme == "chapter"):
        return True
    is_long = len(words) >= _FEWEST_IDEOGRAPHS if mostly_cjk(words) else len(words.split()) >= _FEWEST_WORDS
    return (is_long or text != line.text) and not _VALUE.search(words) and _is_prose(margin.page)


def _is_prose(page: ExtractedPage) -> bool:
    blocks = page.page.blocks
    in_paragraphs = sum(
        len(block.text)
        for block in blocks
        if block.type in ("paragraph", "list_item", "footnote") and len(block.text) >= _PARAGRAPH_LENGTH
    )
    return in_paragraphs > _PROSE_SHARE * sum(len(block.text) for block in blocks)
