"""Write a document's blocks into a Word file, one after another."""

from __future__ import annotations

import io
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from docx.enum.section import WD_ORIENTATION
from docx.oxml.shape import CT_Inline
from docx.shared import Emu, Pt
from docx.text.paragraph import Paragraph
from PIL import Image

from pagelift.document.joins.blocks import joined_blocks
from pagelift.geometry.boxes import Box
from pagelift.geometry.units import FIGURE_SCALE
from pagelift.records.document import DocumentBlock
from pagelift.records.extracted import Missing
from pagelift.records.page import NOWHERE, Metadata, Page
from pagelift.records.spans import meaningful
from pagelift.writers.markup.escape import for_xml
from pagelift.writers.markup.mathml import split_number
from pagelift.writers.views import DocumentView
from pagelift.writers.word.equations import equation
from pagelift.writers.word.lists import Lists
from pagelift.writers.word.package import Package
from pagelift.writers.word.tables import side_by_side, table
from pagelift.writers.word.text import paragraph

_STYLES = {
    "caption": "Caption",
    "code": "Code",
    "footnote": "FootnoteText",
    "header": "Header",
    "footer": "Footer",
}
_A4 = (595.3, 841.9)  # points
_MARGIN = 60  # points
_PAPER_SIDES = (400, 1224)  # points; a page with a side outside these is no sheet of paper
_TALLEST_PICTURE = 0.9  # of the text's height, which leaves room for a caption
_SPACE_AFTER_TABLE = Pt(10)
_LONGEST_PROPERTY = 255  # characters


def write_document(view: DocumentView, path: Path) -> None:
    with tempfile.TemporaryFile(dir=path.parent) as body:
        package = Package(body)
        writer = _Writer(package, view)
        for block in joined_blocks(writer.measuring(view.pages), view.output):
            writer.add(block)
        package.save(path)


class _Writer:
    def __init__(self, package: Package, view: DocumentView) -> None:
        self._package, self._view, self._lists = package, view, Lists(package)
        self._section = package.document.sections[0]
        self._scales: dict[int, float] = {}  # by page: points in the Word file to one of its units
        self._follows_table = False
        self._set_paper(*_A4)

    def measuring(self, pages: Iterable[Page | Missing]) -> Iterator[Page | Missing]:
        """Yield the pages unchanged, noting the paper size from the first and the picture scale of each."""
        for page in pages:
            if isinstance(page, Page):
                smallest, largest = _PAPER_SIDES
                is_paper = page.unit == "pt" and all(
                    smallest <= side <= largest for side in (page.width, page.height)
                )
                if is_paper and not self._scales:
                    self._set_paper(page.width, page.height)
                if not self._scales:
                    self._describe(page.metadata)
                self._scales[page.page] = 1 if is_paper else _A4[0] / page.width
            yield page

    def _describe(self, metadata: Metadata) -> None:
        properties = self._package.document.core_properties
        properties.title = for_xml(metadata.title or self._view.name)[:_LONGEST_PROPERTY]
        properties.author = for_xml("; ".join(metadata.authors))[:_LONGEST_PROPERTY]

    def _set_paper(self, width: float, height: float) -> None:
        section = self._section
        section.page_width, section.page_height = Pt(width), Pt(height)
        section.orientation = WD_ORIENTATION.LANDSCAPE if width > height else WD_ORIENTATION.PORTRAIT
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(_MARGIN)
        self._room = Pt(width - 2 * _MARGIN), Pt(height - 2 * _MARGIN)

    def add(self, block: DocumentBlock | Missing) -> None:
        if isinstance(block, Missing):
            self._append(paragraph(self._package, "IntenseQuote", str(block)))
        elif block.cells:
            for part in side_by_side(block):
                if self._follows_table:  # or Word makes one table of the two
                    self._append(paragraph(self._package, None))
                self._package.append(table(self._package, part, self._room[0]))
                self._follows_table = True
        elif block.note and self._package.footnotes.is_marked(block.note):
            note = paragraph(self._package, "FootnoteText", block.text, block.spans, in_footnote=True)
            self._package.footnotes.add(block.note, note)
        elif content := self._paragraph(block):
            self._append(content)

    def _append(self, content: Paragraph) -> None:
        if self._follows_table:
            content.paragraph_format.space_before = _SPACE_AFTER_TABLE
        self._package.append(content.paragraph_format.element)
        self._follows_table = False

    def _paragraph(self, block: DocumentBlock) -> Paragraph | None:
        package = self._package
        if block.type == "heading":
            return paragraph(package, f"Heading{block.level or 1}", block.text, meaningful(block.spans))
        if block.type == "list_item":
            item = paragraph(package, "ListParagraph", block.text, block.spans)
            self._lists.number(item, block.marker, block.level or 1)
            return item
        if block.latex and (formula := equation(_with_number(block.latex), is_displayed=True)) is not None:
            display = paragraph(package, None)
            display.paragraph_format.element.append(formula)
            return display
        if picture := self._picture(block):
            return picture
        text = block.latex or block.text
        return paragraph(package, _STYLES.get(block.type), text, block.spans) if text else None

    def _picture(self, block: DocumentBlock) -> Paragraph | None:
        """Return a paragraph with a figure at its original size, or None if the block has no picture.

        Its description is the author's alternative text, or else the labels in it.
        """
        path = block.image
        if not path or not (png := self._view.figure(path)):
            return None
        with Image.open(io.BytesIO(png)) as image:
            across, down = image.size
        box = Box(*block.bbox)  # it may lie on its side, while the picture is upright
        on_page = Pt(max(box.width, box.height, 1) * self._scales[block.pages[0]]) / max(across, down)
        if block.bbox == NOWHERE:
            on_page = Pt(1 / FIGURE_SCALE)
        scale = min(on_page, self._room[0] / across, _TALLEST_PICTURE * self._room[1] / down)
        key = self._package.add_picture(lambda: self._view.figure(path))
        inline = CT_Inline.new_pic_inline(
            self._package.next_number(),
            key,
            Path(path).name,
            Emu(round(scale * across)),
            Emu(round(scale * down)),
        )
        inline.docPr.set("descr", for_xml(block.alt or block.text))
        result = paragraph(self._package, "Figure")
        result.add_run().element.add_drawing(inline)
        result.paragraph_format.keep_with_next = bool(block.captions)
        return result


def _with_number(latex: str) -> str:
    """Append a displayed formula's number after a gap, since Word's equations have no place for one."""
    formula, number = split_number(latex)
    return f"{formula} \\qquad \\text{{({number})}}" if number else formula
