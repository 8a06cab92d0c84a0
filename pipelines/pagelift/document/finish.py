"""Finish a document's pages in order, a window at a time, so that memory stays flat and output can stream."""

from __future__ import annotations

import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pagelift.document.contents import Contents
from pagelift.document.footnotes import is_footnote
from pagelift.document.furniture import find_furniture, thumbnails_of
from pagelift.document.hyphens import with_hyphens_settled
from pagelift.document.levels import Heading, HeadingTree
from pagelift.document.lists import OpenList
from pagelift.document.metadata import as_title, is_junk, opening_heading
from pagelift.document.note_links import NoteLinks
from pagelift.document.repeats import shown_repeats
from pagelift.document.running import REACH, MarginBlock, find_running, margin_lines, page_label
from pagelift.document.styles import Styles
from pagelift.records.extracted import (
    MARGIN,
    TITLE_LEVEL,
    Evidence,
    ExtractedPage,
    MarginLine,
    Survey,
    Thumbnail,
)
from pagelift.records.page import Block, BlockType, Metadata, Page
from pagelift.records.spans import shifted
from pagelift.records.text.spelling import PageWords, Spelling

log = logging.getLogger(__name__)

LOOKAHEAD = 12  # pages that are seen before a page is finished
_TITLE_SIZE = 1.15  # against the body
_FEWEST_TAGS = 3  # with this many tagged headings, the author is taken to have tagged them all
_MOST_LINES = 3  # in a heading that only a contents page or its type vouches for
_STYLES_KEPT = 200  # recent headings
_FEWEST_TO_COMPARE = 5  # later headings, for one on the first page to be told from them
_ABSTRACT = re.compile(r"abstract\b|摘\s*要", re.IGNORECASE)


class Finisher:
    """Takes extracted pages in order, and gives each back once enough of those after it have been seen."""

    def __init__(self, explain: bool = True) -> None:
        self._explain = explain
        self._waiting: deque[ExtractedPage] = deque()
        self._margins: dict[int, list[MarginLine]] = {}
        self._recent: deque[Heading] = deque(maxlen=_STYLES_KEPT)
        self._placed: deque[Heading] = deque(maxlen=_STYLES_KEPT)  # those that are in the output
        self._words: deque[PageWords] = deque(maxlen=2 * LOOKAHEAD + 1)
        self._tagged_headings = 0
        self._tree: HeadingTree | None = None
        self._pictures: dict[int, list[Thumbnail]] = {}
        self._notes = NoteLinks()
        self._metadata: Metadata | None = None
        self._contents, self._list, self._styles = Contents(), OpenList(), Styles()

    def add(self, page: ExtractedPage) -> list[Page]:
        self._waiting.append(page)
        self._words.append(PageWords.of(page.page))
        if page.evidence is not None:
            self._margins[page.number] = margin_lines(page)
            self._pictures[page.number] = thumbnails_of(page)
            self._tagged_headings += sum(
                e.declared_by == "tag" and bool(e.declared_level) for e in page.evidence
            )
            self._recent.extend(_headings(page))
            self._styles.read(page)
        return [self._finish_next()] if len(self._waiting) > LOOKAHEAD else []

    def close(self) -> list[Page]:
        return [self._finish_next() for _ in range(len(self._waiting))]

    def _finish_next(self) -> Page:
        extracted = self._waiting.popleft()
        if extracted.evidence is None:
            return self._with_metadata(extracted.page, extracted)
        number, neighbours = extracted.number, self._neighbours(extracted)
        running = find_running(extracted, neighbours)
        label = page_label(extracted, running, neighbours)
        headings = [heading.text for heading in self._placed]
        shown = shown_repeats(
            extracted, running, neighbours, [n for n in self._margins if n < number], headings
        )
        # A title or a picture that is printed on every page keeps its type where it first stands.
        for margin in (MarginBlock.of(extracted, index) for index in list(shown)):
            if margin.block.type == "figure" or (margin.block.type == "heading" and margin.is_large):
                shown.remove(margin.index)
                del running[margin.index]
        running |= find_furniture(
            extracted, {n: own for n, own in self._pictures.items() if 0 < abs(n - number) <= REACH}
        )
        spelling = Spelling(list(self._words))
        blocks = [with_hyphens_settled(block, spelling) for block in extracted.page.blocks]
        title = self._title(extracted, running) if number == 1 else None
        tree = self._tree = self._tree or self._plant_tree(extracted, title)
        authors = _between_title_and_abstract(blocks, title)
        for index, (block, evidence) in enumerate(zip(blocks, extracted.evidence, strict=True)):
            heading, is_listed, listed_level = Heading.of(block, evidence, number), False, None
            could_be_listed = (
                block.type != "table" and len(block.lines) <= _MOST_LINES and not evidence.listed
            )
            if could_be_listed and index not in running:
                is_listed, listed_level = self._contents.take(heading.text)
            kind: BlockType
            if index in running:
                kind, reason = _margin_type(evidence), running[index]
            elif index == title:
                kind, reason = "heading", "it is the largest heading, on the first page"
            elif block.type == "header" and MarginBlock.of(extracted, index).is_slide_title:
                kind, reason = "heading", "it is the largest text at the top of a slide"
            elif index in authors and not evidence.declared_by and not heading.numbering:
                kind, reason = "paragraph", "it stands between the title and the abstract"
            else:
                kind, reason = self._type_of(block, evidence, heading, extracted, is_listed)
            _set_type(block, kind)
            block.shown = True if index in shown else None
            if kind == "heading":
                heading = replace(heading, listed_level=listed_level, on_cover=self._is_on_cover(heading))
                if index == title:
                    heading = replace(heading, declared_level=TITLE_LEVEL)
                block.level = tree.place(heading)
                self._placed.append(heading)
            self._list.add(block, evidence, number)
            if reason and self._explain:
                log.debug(
                    "%s, page %d: %r is a %s: %s",
                    extracted.page.source,
                    number,
                    block.text[:40],
                    kind,
                    reason,
                )
        self._contents.read(extracted)
        self._margins = {other: lines for other, lines in self._margins.items() if other > number - REACH}
        self._pictures = {other: own for other, own in self._pictures.items() if other > number - REACH}
        self._notes.link(blocks)
        return self._with_metadata(
            extracted.page.model_copy(update={"blocks": blocks, "label": label}), extracted, title
        )

    def _with_metadata(self, page: Page, extracted: ExtractedPage, title: int | None = None) -> Page:
        """`title` is the index of the block that is the document's title."""
        if not self._metadata:
            self._metadata = extracted.metadata
            if is_junk(self._metadata.title):
                found = as_title(page.blocks[title]) if title is not None else opening_heading(page)
                self._metadata = self._metadata.model_copy(update={"title": found})
        page.metadata = self._metadata
        return page

    def _type_of(
        self, block: Block, evidence: Evidence, heading: Heading, page: ExtractedPage, is_listed: bool
    ) -> tuple[BlockType, str]:
        """A block's type in the light of the other pages, and the reason."""
        if evidence.watermark or evidence.declared_by:
            return block.type, evidence.reason
        stands_out = evidence.bold or heading.capitals or evidence.size > page.body_size
        if is_listed and (
            block.type in ("heading", "header") or (block.type in ("paragraph", "list_item") and stands_out)
        ):
            return "heading", "the table of contents names it"
        if (
            block.type == "header"
            and stands_out
            and page.page_count > 1
            and any(map(heading.is_set_like, self._recent))
        ):
            return "heading", "it does not repeat, and is set like other headings"
        if block.type == "footer" and is_footnote(block, evidence, page.page):
            return "footnote", "it opens with a note's mark"
        if block.type in ("header", "footer"):
            return "paragraph", "it does not repeat on other pages"
        all_are_tagged = page.tagged and self._tagged_headings >= _FEWEST_TAGS
        is_title = evidence.labelled_title and page.number == 1
        if block.type == "heading" and all_are_tagged and not (heading.numbering or is_title):
            return "paragraph", "the document tags its headings, and this has no such tag"
        is_heading = self._styles.says_heading(block, evidence)
        if is_heading is not None and is_heading != (block.type == "heading") and not all_are_tagged:
            return "heading" if is_heading else "paragraph", "so are the blocks that are set like it"
        return block.type, evidence.reason

    def _is_on_cover(self, heading: Heading) -> bool:
        if heading.page > 1 or heading.declared_level is not None:
            return False
        later = [other for other in self._recent if other.page > 1]
        return len(later) >= _FEWEST_TO_COMPARE and not any(map(heading.has_size_of, later))

    def _neighbours(self, page: ExtractedPage) -> dict[int, list[MarginLine]]:
        known = (page.survey.margins if page.survey else {}) | self._margins
        return {number: lines for number, lines in known.items() if 0 < abs(number - page.number) <= REACH}

    def _title(self, page: ExtractedPage, running: dict[int, str]) -> int | None:
        """The index of the document's title among its first page's blocks."""
        pairs = list(zip(page.page.blocks, page.evidence or (), strict=True))
        own = {
            i: Heading.of(b, e, 1)
            for i, (b, e) in enumerate(pairs)
            if b.type == "heading" and i not in running
        }
        if tagged := [index for index, heading in own.items() if heading.declared_level == TITLE_LEVEL]:
            return tagged[0]
        if not own:
            return None
        # Beside a PDF's own text, large print that OCR read is a logo.
        index = max(own, key=lambda index: (not own[index].scanned, own[index].size))
        title = own[index]
        rivals = [heading for heading in self._recent if heading.page > 1 and heading.text != title.text]
        rivals += [
            heading for at, heading in own.items() if at > index + 1 and heading.scanned == title.scanned
        ]
        largest = all(map(title.is_larger_than, rivals)) and title.size > _TITLE_SIZE * page.body_size
        in_a_section = any(heading.declared_level for at, heading in own.items() if at < index)
        eligible = not (in_a_section or title.numbering) and (title.declared_level or 1) == 1
        return index if eligible and (largest or pairs[index][1].labelled_title) else None

    def _plant_tree(self, first: ExtractedPage, title: int | None) -> HeadingTree:
        title_is_declared = title is not None and (first.evidence or ())[title].declared_level == 1
        declared = [heading.declared_level for heading in self._recent if heading.declared_level]
        if title_is_declared:
            declared.remove(1)
        unseen_sizes = (first.survey or Survey()).heading_sizes if first.number > 1 else None
        return HeadingTree(title is not None and not title_is_declared, declared, unseen_sizes)


def finish(pages: Iterable[ExtractedPage], explain: bool = True) -> Iterator[Page]:
    finisher = Finisher(explain)
    for page in pages:
        yield from finisher.add(page)
    yield from finisher.close()


def finished_pages(pages: Sequence[ExtractedPage]) -> list[ExtractedPage]:
    """Each page with its finished record, and without the evidence that finishing has used up."""
    pairs = zip(pages, finish(pages), strict=True)
    return [
        ExtractedPage(page=page, ocr_words=extracted.ocr_words, has_unseen_text=extracted.has_unseen_text)
        for extracted, page in pairs
    ]


def _headings(page: ExtractedPage) -> list[Heading]:
    pairs = zip(page.page.blocks, page.evidence or (), strict=True)
    return [Heading.of(block, evidence, page.number) for block, evidence in pairs if block.type == "heading"]


def _margin_type(evidence: Evidence) -> BlockType:
    return (
        "header" if evidence.top < MARGIN or (evidence.label == "header" and evidence.top < 0.5) else "footer"
    )


def _between_title_and_abstract(blocks: list[Block], title: int | None) -> set[int]:
    """The indexes of the headings there, which are the names of authors and their institutes."""
    abstract = next((index for index, block in enumerate(blocks) if _ABSTRACT.match(block.text)), None)
    if title is None or abstract is None:
        return set()
    return {index for index in range(title + 1, abstract) if blocks[index].type == "heading"}


def _set_type(block: Block, kind: BlockType) -> None:
    if kind == block.type:
        return
    if block.marker:  # only a list item keeps its marker apart
        shift = len(block.marker) + 1
        block.text, block.marker = f"{block.marker} {block.text}", None
        block.spans = shifted(block.spans, shift) or None
    if block.type == "figure":  # a logo is not saved
        block.image = None
    block.type, block.level, block.caption_of = kind, None, None
