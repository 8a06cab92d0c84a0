"""The lines that a PDF's tags or bookmarks call headings. That beats the page model, unless they are prose."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal

from pagelift.geometry.boxes import union
from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.tags import TaggedHeading, read_tags
from pagelift.layout.labels import label_lines
from pagelift.records.items import Region, TextLine
from pagelift.records.state import PageState
from pagelift.records.text.numbering import (
    PAGE_NUMBER,
    comparable,
    numbering_of,
    same_title,
    without_numbering,
)
from pagelift.records.text.patterns import CAPTION

_LONGEST = 300  # characters; a longer heading is a paragraph that was given a heading's style
_LONG_SENTENCE = 100  # characters
_HARDLY_A_HEADING = 0.1  # a chance
_MOST_LINES = 4
# A bookmark can't spell symbols as the page does, so a long title need only be this much alike.
_LONG_TITLE = 30  # characters
_ALIKE = 0.92  # a ratio
_NEAR = 2.0  # ems between the lines of one heading


def run_tags(page: PageState, context: Context) -> None:
    upright = page.upright
    with context.timed("structure"):
        tags = read_tags(upright.canvas) if isinstance(upright.canvas, PdfCanvas) else None
        page.tagged = tags is not None
        page.tagged_tables = tags.tables if tags else []
        if tags:
            for tag in tags.headings:
                _declare(page, [line for line in upright.lines if _is_tagged(line, tag)], tag.level, "tag")


def run_bookmarks(page: PageState, context: Context) -> None:
    upright = page.upright
    with context.timed("structure"):
        for level, title in page.source.bookmarks:
            if len(comparable(title)) > 1 and not PAGE_NUMBER.fullmatch(title) and not CAPTION.match(title):
                labels = label_lines(upright.lines, page.regions)
                _declare(page, _lines_named(title, upright.lines, labels), level, "bookmark")
        if any(region.declared_by for region in page.regions):
            _reconcile(page)


def _reconcile(page: PageState) -> None:
    """Contracts give whole clauses a heading's style. And a heading's number may have been left undeclared."""
    labels = label_lines(page.upright.lines, [region for region in page.regions if not region.declared_by])
    for region in [region for region in page.regions if region.declared_by]:
        lines = region.lines or []
        if not (found := labels.get(lines[0])):
            continue
        text = " ".join(line.text for line in lines)
        if (
            len(text) > _LONG_SENTENCE
            and text.endswith(".")
            and found.chances.get("heading", 1) < _HARDLY_A_HEADING
        ):
            page.regions.remove(region)
        else:
            first = lines[0].box
            before = (
                one for one in found.lines or () if one.box.x1 < first.x0 and first.y0 < one.box.cy < first.y1
            )
            lines += [one for one in before if one not in lines and numbering_of(f"{one.text} x")]


def _declare(page: PageState, lines: list[TextLine], level: int, source: Literal["bookmark", "tag"]) -> None:
    taken = any(
        line in (region.lines or ()) for region in page.regions if region.declared_by for line in lines
    )
    if lines and not taken and sum(len(line.text) for line in lines) <= _LONGEST:
        box = union(line.box for line in lines)
        page.regions.append(Region("heading", box, lines=lines, declared_level=level, declared_by=source))


def _is_tagged(line: TextLine, tag: TaggedHeading) -> bool:
    inside = sum(
        len(word.text) for word in line.words if any(box.holds_centre_of(word.box) for box in tag.boxes)
    )
    return 2 * inside > sum(len(word.text) for word in line.words)


def _lines_named(title: str, lines: list[TextLine], labels: dict[TextLine, Region]) -> list[TextLine]:
    """The lines that spell a bookmark's title. Of several such, a running header is the smallest."""
    found = [run for run in _runs(lines, labels) if _spells(" ".join(line.text for line in run), title)]
    if not found:
        return _split_off_run_in(title, lines, labels)
    return max(
        found, key=lambda run: (round(run[-1].size), run[-1].bold, sum(len(line.text) for line in run))
    )


def _runs(lines: Sequence[TextLine], labels: Mapping[TextLine, Region]) -> Iterator[list[TextLine]]:
    """Each few lines that follow closely on each other, outside tables."""
    for start in range(len(lines)):
        run: list[TextLine] = []
        for line in lines[start : start + _MOST_LINES]:
            in_table = line in labels and labels[line].kind == "table"
            if in_table or (run and not line.box.grow(_NEAR * line.size).touches(run[-1].box)):
                break
            run = [*run, line]
            yield run


def _spells(text: str, title: str) -> bool:
    if abs(len(text) - len(title)) > _LONG_TITLE:
        return False
    if same_title(text, title):
        return True
    ours, theirs = comparable(without_numbering(text)), comparable(without_numbering(title))
    same_ends = (ours[:3], ours[-3:]) == (theirs[:3], theirs[-3:])
    return len(theirs) >= _LONG_TITLE and same_ends and SequenceMatcher(None, ours, theirs).ratio() >= _ALIKE


def _split_off_run_in(title: str, lines: list[TextLine], labels: dict[TextLine, Region]) -> list[TextLine]:
    """A heading may be the first, bold words of its paragraph. That line is then split in two."""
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
            if (region := labels.get(line)) and region.lines:
                region.lines.append(lines[index + 1])
            return [heading]
    return []
