"""Decide the headings of one page at a time, with those of the pages before and after it in view."""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Iterator

from pagelift.document.outline.contents import Contents
from pagelift.document.outline.headings import Heading, possible_headings
from pagelift.document.outline.levels import HeadingTree
from pagelift.document.outline.relations import Habits
from pagelift.document.outline.types import chances_of, describe
from pagelift.geometry.arrays import Array
from pagelift.records.extracted import TITLE_LEVEL, ExtractedPage, Survey
from pagelift.records.page import BlockType

_TITLE_SIZE = 1.15  # against the body
_INERTIA = 0.4  # the surer the page model was, the higher a probability it takes to change its answer
_FEWEST_TAGS = 3  # with this many tagged headings, the author is taken to have tagged them all


class Outline:
    def __init__(self, pages_in_view: int) -> None:
        self._pages: deque[dict[Heading, Array]] = deque(maxlen=pages_in_view)
        self._chances: dict[Heading, dict[str, float]] | None = None  # until the view moves
        self._habits: Habits | None = None  # the same
        self._contents, self._tagged = Contents(), 0
        self._tree: HeadingTree | None = None

    def read(self, page: ExtractedPage) -> None:
        self._pages.append({one: describe(one) for one in possible_headings(page, self._contents)})
        self._tagged += sum(
            one.declared_by == "tag" and bool(one.declared_level) for one in page.evidence or ()
        )
        self._contents.read(page)
        self._chances = self._habits = None

    def types_on(self, page: ExtractedPage) -> dict[int, tuple[BlockType, str]]:
        """Return the blocks whose type the other pages change, by index, each with its new type and the reason."""
        changed: dict[int, tuple[BlockType, str]] = {}
        for heading in (one for one in self._on(page) if not one.evidence.declared_by):
            is_title = heading.evidence.labelled_title and page.number == 1
            kind, reason = heading.block.type, ""
            if page.tagged and self._tagged >= _FEWEST_TAGS and not (heading.numbering or is_title):
                kind, reason = "paragraph", "the document tags its headings, and this has no such tag"
            elif len(self._pages) > 1 and heading.evidence.heading_chance is not None:
                kind, reason = self._type_of(heading), "the document model says so"
            # Only the page model tells a list item or a running header from other text.
            if kind != heading.block.type and (kind != "paragraph" or heading.block.type == "heading"):
                changed[heading.index] = kind, reason
        return changed

    def levels_on(self, page: ExtractedPage, indexes: Container[int]) -> tuple[dict[int, int], int | None]:
        """Place these headings of the next page. Return their levels, and the index of the document's title if it is one."""
        own = [heading for heading in self._on(page) if heading.index in indexes]
        title = self._title(page, own) if page.number == 1 and own else None
        tree = self._tree = self._tree or self._plant_tree(page, title)
        if own and not self._habits:
            self._habits = Habits(self._in_view())
        levels = {
            one.index: tree.place(one, self._habits, self._after(one))
            if self._habits and not is_title
            else tree.place_title()
            for one in own
            for is_title in [one is title or one.evidence.declared_level == TITLE_LEVEL]
        }
        return levels, title.index if title else None

    def _on(self, page: ExtractedPage) -> list[Heading]:
        return next((list(own) for own in self._pages if own and next(iter(own)).page is page), [])

    def _in_view(self) -> list[Heading]:
        return [heading for own in self._pages for heading in own if heading.block.type == "heading"]

    def _after(self, heading: Heading) -> Iterator[Heading]:
        place = heading.page.number, heading.index
        return (one for one in self._in_view() if (one.page.number, one.index) > place)

    def _chances_of(self, heading: Heading) -> dict[str, float]:
        if self._chances is None:
            window = {one: row for own in self._pages for one, row in own.items()}
            self._chances = chances_of(list(window), list(window.values()))
        return self._chances[heading]

    def _type_of(self, heading: Heading) -> BlockType:
        chances = self._chances_of(heading)
        needed = 0.5 + _INERTIA * (0.5 - (heading.evidence.heading_chance or 0))
        if chances["title"] + chances["heading"] > needed:
            return "heading"
        return "header" if chances["header"] > chances["paragraph"] else "paragraph"

    def _title(self, page: ExtractedPage, own: list[Heading]) -> Heading | None:
        if tagged := [heading for heading in own if heading.evidence.declared_level == TITLE_LEVEL]:
            return tagged[0]
        # Beside a PDF's own text, large print that OCR read is a logo.
        title = max(own, key=lambda one: (not one.scanned, self._chances_of(one)["title"]))
        rivals = [one for one in self._in_view() if one.page is not page and one.text != title.text]
        rivals += [one for one in own if one.index > title.index + 1 and one.scanned == title.scanned]
        is_largest = all(map(title.is_larger_than, rivals)) and title.size > _TITLE_SIZE * page.body_size
        in_a_section = any(one.evidence.declared_level for one in own if one.index < title.index)
        is_eligible = not (in_a_section or title.numbering) and (title.evidence.declared_level or 1) == 1
        is_likely = is_largest or title.evidence.labelled_title or self._chances_of(title)["title"] > 0.5
        return title if is_eligible and is_likely else None

    def _plant_tree(self, first: ExtractedPage, title: Heading | None) -> HeadingTree:
        declared = [
            level for one in self._in_view() if one is not title and (level := one.evidence.declared_level)
        ]
        unseen_sizes = (first.survey or Survey()).heading_sizes if first.number > 1 else None
        return HeadingTree(bool(title and title.evidence.declared_level != 1), declared, unseen_sizes)
