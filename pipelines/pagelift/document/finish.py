"""Finish a document's pages in order, a window at a time, so that memory stays flat and output can stream."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from pagelift.document.hyphens import with_hyphens_settled
from pagelift.document.lists import OpenList
from pagelift.document.margins.footnotes import is_footnote
from pagelift.document.margins.furniture import find_furniture, thumbnails_of
from pagelift.document.margins.repeats import shown_repeats
from pagelift.document.margins.running import (
    REACH,
    MarginBlock,
    Neighbours,
    find_running,
    margin_lines,
    page_label,
)
from pagelift.document.metadata import as_title, is_junk, opening_heading
from pagelift.document.note_links import NoteLinks
from pagelift.document.outline.window import Outline
from pagelift.records.extracted import (
    MARGIN,
    Evidence,
    ExtractedPage,
    MarginLine,
    Thumbnail,
)
from pagelift.records.page import Block, BlockType, Metadata, Page
from pagelift.records.spans import shifted
from pagelift.records.text.spelling import PageWords, Spelling

log = logging.getLogger(__name__)

LOOKAHEAD = 12  # pages that are seen before a page is finished
USUAL_LEVEL = 2
_TITLES_KEPT = 200  # recent headings, which a running title may repeat


class Finisher:
    """Takes extracted pages in order, and gives each back once enough of those after it have been seen."""

    def __init__(self, explain: bool = True) -> None:
        self._explain = explain
        self._waiting: deque[ExtractedPage] = deque()
        self._margins: dict[int, list[MarginLine]] = {}
        self._titles: deque[str] = deque(maxlen=_TITLES_KEPT)
        self._words: deque[PageWords] = deque(maxlen=2 * LOOKAHEAD + 1)
        self._pictures: dict[int, list[Thumbnail]] = {}
        self._notes = NoteLinks()
        self._metadata: Metadata | None = None
        self._outline, self._list = Outline(2 * LOOKAHEAD + 1), OpenList()

    def add(self, page: ExtractedPage) -> list[Page]:
        self._waiting.append(page)
        self._words.append(PageWords.of(page.page))
        if page.evidence is not None:
            self._margins[page.number] = margin_lines(page)
            self._pictures[page.number] = thumbnails_of(page)
            self._outline.read(page)
        return [self._finish_next()] if len(self._waiting) > LOOKAHEAD else []

    def close(self) -> list[Page]:
        return [self._finish_next() for _ in range(len(self._waiting))]

    def _finish_next(self) -> Page:
        extracted = self._waiting.popleft()
        if extracted.evidence is None:
            return self._with_metadata(extracted.page, extracted)
        number, neighbours, spelling = (
            extracted.number,
            self._neighbours(extracted),
            Spelling(list(self._words)),
        )
        blocks = [with_hyphens_settled(block, spelling) for block in extracted.page.blocks]
        types = self._outline.types_on(extracted)
        # Whatever the networks predict, a running header must repeat on other pages.
        retyped = _with_types(extracted, {index: kind for index, (kind, _) in types.items()})
        running = find_running(retyped, neighbours)
        label, shown = page_label(retyped, running, neighbours), self._shown(retyped, running, neighbours)
        running |= find_furniture(
            extracted, {n: own for n, own in self._pictures.items() if 0 < abs(n - number) <= REACH}
        )
        for index, (block, evidence) in enumerate(zip(blocks, extracted.evidence, strict=True)):
            kind, reason = types.get(index, (block.type, evidence.reason))
            if index in running:
                kind, reason = _margin_type(evidence), running[index]
            elif kind in ("header", "footer") and not evidence.watermark:
                kind, reason = _type_in_the_text(MarginBlock.of(retyped, index))
            _set_type(block, kind)
            block.shown = True if index in shown else None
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
        headings = {index: block for index, block in enumerate(blocks) if block.type == "heading"}
        levels, title = self._outline.levels_on(extracted, headings)
        for index, block in headings.items():
            block.level = levels.get(index, USUAL_LEVEL)
            self._titles.append(block.text)
        self._margins = {other: lines for other, lines in self._margins.items() if other > number - REACH}
        self._pictures = {other: own for other, own in self._pictures.items() if other > number - REACH}
        self._notes.link(blocks)
        return self._with_metadata(
            extracted.page.model_copy(update={"blocks": blocks, "label": label}), extracted, title
        )

    def _shown(self, page: ExtractedPage, running: dict[int, str], neighbours: Neighbours) -> set[int]:
        """Return the running blocks that the text shows here. A large title or a picture leaves `running` instead."""
        shown = shown_repeats(
            page, running, neighbours, [n for n in self._margins if n < page.number], self._titles
        )
        for margin in [MarginBlock.of(page, index) for index in shown]:
            if margin.block.type == "figure" or (margin.block.type == "heading" and margin.is_large):
                shown.remove(margin.index)
                del running[margin.index]
        return shown

    def _with_metadata(self, page: Page, extracted: ExtractedPage, title: int | None = None) -> Page:
        """Set the document's metadata on a page. `title` is the index of the document's title block."""
        if not self._metadata:
            self._metadata = extracted.metadata
            if is_junk(self._metadata.title):
                found = as_title(page.blocks[title]) if title is not None else opening_heading(page)
                self._metadata = self._metadata.model_copy(update={"title": found})
        page.metadata = self._metadata
        return page

    def _neighbours(self, page: ExtractedPage) -> dict[int, list[MarginLine]]:
        known = (page.survey.margins if page.survey else {}) | self._margins
        return {number: lines for number, lines in known.items() if 0 < abs(number - page.number) <= REACH}


def finish(pages: Iterable[ExtractedPage], explain: bool = True) -> Iterator[Page]:
    finisher = Finisher(explain)
    for page in pages:
        yield from finisher.add(page)
    yield from finisher.close()


def finished_pages(pages: Sequence[ExtractedPage]) -> list[ExtractedPage]:
    return list(map(with_finished, pages, finish(pages)))


def with_finished(extracted: ExtractedPage, page: Page) -> ExtractedPage:
    """Return an extraction with its finished page, and without the evidence that only finishing needs."""
    return ExtractedPage.model_construct(
        page=page,
        metadata=page.metadata,
        ocr_words=extracted.ocr_words,
        has_unseen_text=extracted.has_unseen_text,
    )


def _with_types(page: ExtractedPage, types: dict[int, BlockType]) -> ExtractedPage:
    if not types:
        return page
    blocks, evidence = list(page.page.blocks), list(page.evidence or ())
    for index, kind in types.items():
        blocks[index] = blocks[index].model_copy(update={"type": kind})
        evidence[index] = evidence[index].model_copy(update={"label": kind})
    return page.model_copy(
        update={"page": page.page.model_copy(update={"blocks": blocks}), "evidence": evidence}
    )


def _type_in_the_text(margin: MarginBlock) -> tuple[BlockType, str]:
    """Return the type of what looked like a header or a footer but does not repeat, and the reason."""
    if margin.block.type == "header" and margin.is_slide_title:
        return "heading", "it is the largest text at the top of a slide"
    if margin.block.type == "footer" and is_footnote(margin.block, margin.evidence, margin.page.page):
        return "footnote", "it opens with a note's mark"
    return "paragraph", "it does not repeat on other pages"


def _margin_type(evidence: Evidence) -> BlockType:
    return (
        "header" if evidence.top < MARGIN or (evidence.label == "header" and evidence.top < 0.5) else "footer"
    )


def _set_type(block: Block, kind: BlockType) -> None:
    if kind == block.type:
        return
    take_in_marker(block)
    if block.type == "figure":  # a logo is not saved
        block.image = None
    block.type, block.level, block.caption_of = kind, None, None


def take_in_marker(block: Block) -> None:
    """Move a block's marker into its text. Only a list item keeps its marker apart."""
    if block.marker:
        shift = len(block.marker) + 1
        block.text, block.marker = f"{block.marker} {block.text}", None
        block.spans = shifted(block.spans, shift) or None
