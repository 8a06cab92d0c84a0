"""Divide a Word file into pages at its stored breaks, and give each its header and footer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from pagelift.inputs.office.package import R, value_at
from pagelift.inputs.office.word.paragraph import PAGE_NUMBER, Break
from pagelift.inputs.office.word.styles import VAL, W, is_on, properties_in, twips, value_of
from pagelift.inputs.structured.archive import Node, integer, name_of
from pagelift.inputs.structured.builder import Size
from pagelift.inputs.structured.file import A4, ContentPage, Item
from pagelift.inputs.structured.numerals import numeral
from pagelift.inputs.structured.text import Text
from pagelift.records.page import Block, BlockType
from pagelift.records.text import numbering

_TWIPS_IN_A_POINT = 20
_MOST_ON_A_PAGE = 4000  # characters; more have run onto another page, even if no break was stored


@dataclass
class _Section:
    node: Node | None
    margins: dict[
        tuple[str, str], str
    ]  # a relationship's id, by "header" or "footer" and by the kind of page
    pages: list[ContentPage] = field(default_factory=list)  # those that begin in it
    ends_on: ContentPage | None = None

    @property
    def size(self) -> Size:
        width, height = (
            twips(value_at(self.node, f"{W}pgSz", W + side)) / _TWIPS_IN_A_POINT for side in "wh"
        )
        return (width, height) if min(width, height) > 0 else A4


class Pages:
    def __init__(self, body: Node, has_even_margins: bool, read_margin: Callable[[str], list[Block]]) -> None:
        self._has_even_margins, self._read_margin = has_even_margins, read_margin
        self._sections: list[_Section] = []
        for node in [*body.iterfind(f".//{W}pPr/{W}sectPr"), body.find(f"{W}sectPr")]:
            references = (
                () if node is None else node.iterchildren(f"{W}headerReference", f"{W}footerReference")
            )
            own = {
                (name_of(one).removesuffix("Reference"), one.get(f"{W}type", "default")): one.get(f"{R}id")
                for one in references
            }
            self._sections.append(
                _Section(node, (self._sections[-1].margins if self._sections else {}) | own)
            )
        self._seen: set[str] = set()

    def of(self, entries: Iterable[Item | Break]) -> list[ContentPage]:
        pages = self._divided(entries)
        number = 0
        for page in pages:
            page.blocks.sort(key=lambda block: block.type == "footnote")
        for section in self._sections:
            properties = properties_in(section.node)
            number = integer(value_of(properties, "pgNumType", "start"), number + 1) - 1
            for page in section.pages:
                number += 1
                label = numeral(number, value_of(properties, "pgNumType", "fmt") or "decimal")
                is_first = page is section.pages[0] and is_on(properties, "titlePg")
                kind = (
                    "first"
                    if is_first
                    else "even"
                    if self._has_even_margins and number % 2 == 0
                    else "default"
                )
                self._add_margins(page, section, kind, label)
            # Programs other than Word store only forced breaks, so a page here may be several on paper.
            if (last := section.ends_on) and sum(len(block.text) for block in last.blocks) > _MOST_ON_A_PAGE:
                for kind in ("default", "even")[: 1 + self._has_even_margins]:
                    self._add_margins(last, section, kind, last.label or "", only_new=True)
        return pages

    def _divided(self, entries: Iterable[Item | Break]) -> list[ContentPage]:
        sections = iter(self._sections)
        section, pages = next(sections), list[ContentPage]()

        def begin_page() -> None:
            pages.append(ContentPage(section.size))
            section.pages.append(pages[-1])

        begin_page()
        is_forced = True  # Word also notes that it began a page after a forced break
        for entry in entries:
            is_empty = not pages[-1].blocks
            if entry is Break.SECTION:
                section.ends_on, section = pages[-1], next(sections, section)
                if value_at(section.node, f"{W}type", VAL) not in ("continuous", "nextColumn"):
                    begin_page()
                    is_forced = True
            elif entry is Break.RENDERED:
                if not (is_forced and is_empty):
                    begin_page()
                is_forced = False
            elif entry is Break.FORCED or entry is Break.BEFORE:
                if entry is Break.FORCED or not is_empty:
                    begin_page()
                is_forced = True
            else:
                pages[-1].add([entry])
        while len(pages) > 1 and pages[-1] == ContentPage(pages[-1].size):
            pages.pop()
        section.ends_on = pages[-1]
        return pages

    def _add_margins(
        self, page: ContentPage, section: _Section, kind: str, label: str, only_new: bool = False
    ) -> None:
        side: BlockType
        for side in ("header", "footer"):
            key, blocks = section.margins.get((side, kind)), []
            for stored in self._read_margin(key) if key else ():
                is_new = (stored.image or stored.text) not in self._seen
                self._seen.add(stored.image or stored.text)
                if is_new or not (only_new or stored.image):
                    blocks.append(stored if stored.image else _margin_block(stored, side, label, is_new))
                page.label = label if PAGE_NUMBER in stored.text else page.label
            page.blocks = blocks + page.blocks if side == "header" else page.blocks + blocks


def _margin_block(stored: Block, side: BlockType, label: str, is_new: bool) -> Block:
    """Return a header or a footer with its page number filled in.

    It is shown where it is new, unless it is only a page number.
    """
    text = Text.of([stored])
    text.pieces = [(piece.replace(PAGE_NUMBER, label), look) for piece, look in text.pieces]
    block = text.block(side)
    is_number = numbering.PAGE_NUMBER.fullmatch(block.text) or not any(map(str.isalnum, block.text))
    block.shown = True if is_new and not is_number else None
    return block


def margin_blocks(blocks: Sequence[Block]) -> list[Block]:
    """Return a header's or footer's blocks, with its tables split into cells, as they are only layout."""
    parts = [
        part
        for block in blocks
        for part in ([Text(cell.text).block() for cell in block.cells] if block.cells else [block])
    ]
    return [part for part in parts if part.text or part.image]
