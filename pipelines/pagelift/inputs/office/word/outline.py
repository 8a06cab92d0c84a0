"""Decide what needs the whole Word document: heading levels, list depths and code listings."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from pagelift.inputs.office.word.paragraph import Break, Entry, Paragraph
from pagelift.inputs.structured.file import Item
from pagelift.inputs.structured.text import Text
from pagelift.records.page import Block
from pagelift.records.text.numbering import numbering_of

_DEEPEST = 6
# Legal documents number their paragraphs with heading styles. In characters:
_LONGEST_HEADING = 300
_LONGEST_USUAL_HEADING = 120  # the median for a style
_LONGEST_UNSTYLED_HEADING = 100
_FEWEST_STYLED = 3  # with this many styled headings, the author is taken to have styled them all
_LARGER = 1.15  # against the body's size
_SAME_INDENT = 100  # twentieths of a point
_MOST_CODE = 0.7  # of the text; with more, the font is the body's
_LABEL_OR_SENTENCE = re.compile(r"[.,;。]$|: +\S|\n")


def settled(entries: Sequence[Entry]) -> Iterator[Item | Break]:
    paragraphs = [entry for entry in entries if isinstance(entry, Paragraph)]
    _drop_long_headings(paragraphs)
    _drop_code_font_of_body(paragraphs)
    _shift_below_title(paragraphs)
    if sum(bool(one.heading_level) for one in paragraphs) < _FEWEST_STYLED:
        _find_unstyled_headings([entry for entry in entries if _is_content(entry)], paragraphs)
    _set_list_depths(paragraphs)
    for is_code, group in groupby(entries, _is_code):
        if is_code:
            listing = Text()
            for entry in group:
                assert isinstance(entry, Paragraph)
                listing.extend(entry.text, "\n")
            yield listing.block("code")
        else:
            yield from (entry.block() if isinstance(entry, Paragraph) else entry for entry in group)


def _is_content(entry: Entry) -> bool:
    return isinstance(entry, Paragraph) or (isinstance(entry, Block) and entry.type != "footnote")


def _is_code(entry: Entry) -> bool:
    if not isinstance(entry, Paragraph) or entry.marker or entry.heading_level:
        return False
    return entry.text.is_all("code") and not any(look.note for _, look in entry.text.pieces)


def _drop_long_headings(paragraphs: Sequence[Paragraph]) -> None:
    by_style = defaultdict(list)
    for paragraph in paragraphs:
        if paragraph.heading_level is not None:
            by_style[paragraph.style.key].append(paragraph)
    for group in by_style.values():
        is_body = median(one.sizes.total() for one in group) > _LONGEST_USUAL_HEADING
        for paragraph in group:
            length = paragraph.sizes.total()
            if length > _LONGEST_HEADING or (is_body and not paragraph.text.is_all("bold")):
                paragraph.heading_level = None


def _drop_code_font_of_body(paragraphs: Sequence[Paragraph]) -> None:
    code = sum(one.sizes.total() for one in paragraphs if one.text.is_all("code"))
    if code > _MOST_CODE * sum(one.sizes.total() for one in paragraphs):
        for paragraph in paragraphs:
            paragraph.text.remove("code")


def _shift_below_title(paragraphs: Sequence[Paragraph]) -> None:
    """Move the headings down one level if there is a title, which takes level 1 as it does in a PDF."""
    levels = {one.heading_level for one in paragraphs}
    for paragraph in paragraphs:
        if paragraph.heading_level is not None:
            paragraph.heading_level = min(max(1, paragraph.heading_level + ({0, 1} <= levels)), _DEEPEST)


def _find_unstyled_headings(content: Sequence[Entry], paragraphs: Sequence[Paragraph]) -> None:
    """Mark bold or large lines as headings if ordinary text soon follows. Many authors use no styles."""
    sizes = Counter[int]()
    for paragraph in paragraphs:
        sizes.update(paragraph.sizes)
    body = max(sizes, key=sizes.__getitem__, default=0)
    ranks = [_rank(entry, body) if isinstance(entry, Paragraph) else None for entry in content]
    is_plain = [
        not isinstance(one, Paragraph) or not (one.heading_level or _stands_out(one, body)) for one in content
    ]
    top, above = 2, list[tuple[int, ...]]()
    for at, (entry, rank) in enumerate(zip(content, ranks, strict=True)):
        if not isinstance(entry, Paragraph):
            continue
        lower = next(iter(ranks[at + 1 : at + 2]), None)
        has_text = any(is_plain[at + 1 : at + (3 if rank and lower and lower != rank else 2)])
        if entry.heading_level:
            top, above = entry.heading_level + 1, []
        elif rank and not at and entry.size == max(sizes) > body:
            entry.heading_level = 1
        elif rank and has_text:
            above = [*(other for other in above if other > rank), rank]
            entry.heading_level = min(top + len(above) - 1, _DEEPEST)


def _stands_out(paragraph: Paragraph, body: int) -> bool:
    return paragraph.text.is_all("bold") or paragraph.is_underlined or paragraph.size >= _LARGER * body


def _rank(paragraph: Paragraph, body: int) -> tuple[int, ...] | None:
    """Return a paragraph's rank as a heading (greater is outer), or None if it does not look like one."""
    if not 1 < paragraph.sizes.total() <= _LONGEST_UNSTYLED_HEADING or not _stands_out(paragraph, body):
        return None
    text, marker = paragraph.text.with_spans()[0], paragraph.marker.text if paragraph.marker else ""
    is_bulleted = marker and not any(map(str.isalnum, marker))
    if is_bulleted or paragraph.has_tabs or paragraph.style.name.startswith(("caption", "toc", "subtitle")):
        return None
    numbering = numbering_of(f"{marker} {text}".strip())
    words = text.removesuffix(".") if numbering else text
    if _LABEL_OR_SENTENCE.search(words) or sum(map(str.isalpha, text)) < len(text) / 2:
        return None
    return (
        paragraph.size,
        -(numbering.depth if numbering else 1),
        text.isupper(),
        paragraph.text.is_all("bold"),
    )


def _set_list_depths(paragraphs: Sequence[Paragraph]) -> None:
    """Set each list item's depth from its list level.

    A separate list that is indented further is nested in the open one.
    """
    above: list[Paragraph] = []
    for paragraph in paragraphs:
        if paragraph.heading_level or not (marker := paragraph.marker):
            above = []
            continue
        while above and (other := above[-1].marker):
            is_alike = other.list_id == marker.list_id
            if other.level < marker.level if is_alike else other.indent < marker.indent - _SAME_INDENT:
                break
            above.pop()
        paragraph.list_depth = max(marker.level, above[-1].list_depth if above else 0) + 1
        above.append(paragraph)
