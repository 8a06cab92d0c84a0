"""Sentences that run on from the foot of one column to the head of the next. They show the reading order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pagelift.records.items import Candidate
from pagelift.records.text.joining import starts_in_lower_case

_BESIDE_THE_TEXT = ("figure", "table", "caption", "footnote")
_FEWEST_LINES = 2  # of a paragraph of running text
_LIKE_WIDTH = 0.85  # the narrower of two columns, against the wider
_LIKE_SIZE = 0.9  # the smaller of two sizes of type, against the larger
_WIDEST_GUTTER = 0.5  # of a column's width
_FULL_LINE = 0.85  # of a paragraph's width


def with_sentences_whole(ordered: list[Candidate]) -> list[Candidate]:
    """A gap may run through two columns by chance. Then the rest of the first one is moved up before the second."""
    for foot, head in _run_ons(ordered):
        start, stop = ordered.index(head), ordered.index(foot) + 1
        between = ordered[start:stop]
        # A title or a wide formula starts new columns.
        if any(one.kind not in _BESIDE_THE_TEXT and _spans(one, foot, head) for one in between):
            continue
        moved = [one for one in between if one.box.x_overlap(foot.box) > 0 and not _spans(one, foot, head)]
        if moved:
            stay = [one for one in between if one not in moved]
            ordered = [*ordered[:start], *moved, *stay, *ordered[stop:]]
    return ordered


def _spans(block: Candidate, first: Candidate, second: Candidate) -> bool:
    return block.box.x_overlap(first.box) > 0 and block.box.x_overlap(second.box) > 0


def _run_ons(blocks: Sequence[Candidate]) -> Iterator[tuple[Candidate, Candidate]]:
    """Each paragraph that breaks off at the foot of a column, with the one that takes its sentence up."""
    text = sorted((one for one in blocks if one.kind not in _BESIDE_THE_TEXT), key=lambda one: one.box.y0)
    prose = [one for one in text if one.kind == "paragraph" and len(one.lines) >= _FEWEST_LINES]
    heads = [
        one for one in prose if starts_in_lower_case(one.lines[0].text) and _column_of(one, text)[0] is one
    ]
    for head in heads:
        for foot in prose:
            if _is_in_column_before(foot, head) and _breaks_off(foot) and _column_of(foot, text)[-1] is foot:
                yield foot, head


def _column_of(paragraph: Candidate, text: Sequence[Candidate]) -> list[Candidate]:
    """It leaves out what spans several columns, such as a title."""
    widest = (1 + _WIDEST_GUTTER) * paragraph.box.width
    return [
        one
        for one in text
        if one is paragraph or (one.box.x_overlap(paragraph.box) > 0 and one.box.width < widest)
    ]


def _breaks_off(paragraph: Candidate) -> bool:
    last = paragraph.lines[-1]
    is_full = last.box.width > _FULL_LINE * paragraph.box.width
    return is_full and (last.text[-1].isalpha() or last.text[-1] in ",-")


def _is_in_column_before(first: Candidate, second: Candidate) -> bool:
    narrower, wider = sorted((first.box.width, second.box.width))
    smaller, larger = sorted((first.lines[-1].size, second.lines[0].size))
    is_next_to_it = 0 < second.box.x0 - first.box.x1 < _WIDEST_GUTTER * wider
    return is_next_to_it and narrower > _LIKE_WIDTH * wider and smaller > _LIKE_SIZE * larger
