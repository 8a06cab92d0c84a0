"""Mark the lines that a PDF's tags or bookmarks declare as headings, as evidence for the page model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from pagelift.geometry.boxes import union
from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.tagged.tags import TaggedHeading, read_tags
from pagelift.records.items import Region, TextLine
from pagelift.records.state import PageState
from pagelift.records.text.numbering import (
    PAGE_NUMBER,
    comparable,
    same_title,
    without_numbering,
)
from pagelift.records.text.patterns import CAPTION

_LONGEST = 300  # characters; a longer heading is a paragraph that was given a heading's style
_NUMBER_GAP = 6  # ems from a heading's number to its title
_MOST_LINES = 4
# A bookmark can't spell symbols as the page does, so a long title need only be this much alike.
_LONG_TITLE = 30  # characters
_ALIKE = 0.92  # a ratio
_END = 3  # letters at each end of it, which must be the same
_NEAR = 2.0  # ems between the lines of one heading


class _Run(NamedTuple):
    """A few lines that follow closely on each other."""

    lines: Sequence[TextLine]
    text: str
    letters: str  # the text, made comparable


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    with context.timed("structure"):
        tags = read_tags(upright.canvas) if isinstance(upright.canvas, PdfCanvas) else None
        page.tagged = tags is not None
        page.tagged_tables = tags.tables if tags else []
        for tag in tags.headings if tags else ():
            _declare(page, [line for line in upright.lines if _is_tagged(line, tag)], tag.level, "tag")
        if page.source.bookmarks:
            _declare_bookmarks(page)


def _declare_bookmarks(page: PageState) -> None:
    lines = page.upright.lines
    runs = list(_runs(lines))
    for level, title in page.source.bookmarks:
        if len(comparable(title)) < 2 or PAGE_NUMBER.fullmatch(title) or CAPTION.match(title):
            continue
        found = _lines_named(title, runs)
        if not found and (found := _split_off_run_in(title, lines)):
            runs = list(_runs(lines))
        _declare(page, found, level, "bookmark")


def _declare(page: PageState, lines: list[TextLine], level: int, source: Literal["bookmark", "tag"]) -> None:
    taken = any(line in region.lines for region in page.regions for line in lines)
    if lines and not taken and sum(len(line.text) for line in lines) <= _LONGEST:
        lines += [line for line in page.upright.lines if line not in lines and _is_number_of(lines[0], line)]
        box = union(line.box for line in lines)
        page.regions.append(Region("heading", box, lines=lines, declared_level=level, declared_by=source))


def _is_number_of(heading: TextLine, line: TextLine) -> bool:
    """Return whether `line` is the section number left of a heading. Tags and bookmarks may omit it."""
    is_before = 0 < heading.box.x0 - line.box.x1 < _NUMBER_GAP * heading.size
    if not (is_before and heading.box.y0 < line.box.cy < heading.box.y1):
        return False
    return without_numbering(f"{line.text} x").strip(" .:") == "x"


def _is_tagged(line: TextLine, tag: TaggedHeading) -> bool:
    inside = sum(
        len(word.text) for word in line.words if any(box.holds_centre_of(word.box) for box in tag.boxes)
    )
    return 2 * inside > sum(len(word.text) for word in line.words)


def _lines_named(title: str, runs: Sequence[_Run]) -> list[TextLine]:
    """Return the lines that match a bookmark's title.

    Of several matches, the one in the largest type is chosen, since a running header is smaller.
    """
    end = comparable(without_numbering(title))[-_END:]
    found = [list(run.lines) for run in runs if run.letters.endswith(end) and _spells(run.text, title)]
    return max(
        found,
        key=lambda lines: (round(lines[-1].size), lines[-1].bold, sum(len(line.text) for line in lines)),
        default=[],
    )


def _runs(lines: Sequence[TextLine]) -> Iterator[_Run]:
    letters = [comparable(line.text) for line in lines]
    follows = [line.box.grow(_NEAR * line.size).touches(before.box) for before, line in pairwise(lines)]
    for start in range(len(lines)):
        more = len(list(takewhile(bool, follows[start : start + _MOST_LINES - 1])))
        for end in range(start + 1, start + more + 2):
            own = lines[start:end]
            yield _Run(own, " ".join([line.text for line in own]), "".join(letters[start:end]))


def _spells(text: str, title: str) -> bool:
    if abs(len(text) - len(title)) > _LONG_TITLE:
        return False
    if same_title(text, title):
        return True
    ours, theirs = comparable(without_numbering(text)), comparable(without_numbering(title))
    same_ends = (ours[:_END], ours[-_END:]) == (theirs[:_END], theirs[-_END:])
    return len(theirs) >= _LONG_TITLE and same_ends and SequenceMatcher(None, ours, theirs).ratio() >= _ALIKE


def _split_off_run_in(title: str, lines: list[TextLine]) -> list[TextLine]:
    """Find a bold run-in heading that matches `title`, split its line in place, and return the heading."""
    for index, line in enumerate(lines):
        bold = list(takewhile(lambda word: word.style.bold, line.words))
        rest = line.words[len(bold) :]
        if bold and rest and same_title(" ".join(word.text for word in bold), title):
            cut = rest[0].box.x0
            heading = replace(line, words=bold, box=line.box._replace(x1=bold[-1].box.x1), ink=None)
            lines[index : index + 1] = (
                heading,
                replace(line, words=rest, box=line.box._replace(x0=cut), ink=None),
            )
            return [heading]
    return []
