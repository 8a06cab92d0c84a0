"""A PPTX file as an input."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from pptx.opc.package import Part

from pagelift.geometry.boxes import Box
from pagelift.inputs.office.drawings import (
    EMBEDDED_OBJECT,
    GRAPHICS,
    OLD_EQUATION,
    alt_of,
    graphic_items,
    is_hidden,
)
from pagelift.inputs.office.package import (
    EMUS_IN_A_POINT,
    OfficeFile,
    R,
    each,
    is_true,
    part_at,
    parts_of,
    related_xml,
    value_at,
    xml_of,
)
from pagelift.inputs.office.shape_text import A, shape_blocks
from pagelift.inputs.office.slides.order import Shape, in_reading_order, unmarked_title
from pagelift.inputs.structured.archive import Node, integer, name_of
from pagelift.inputs.structured.builder import GridCell, Size, has_content
from pagelift.inputs.structured.file import ContentPage, Item
from pagelift.inputs.structured.text import PLAIN, Text
from pagelift.records.errors import InputError
from pagelift.records.page import NOWHERE, Annotation, Block

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_SHAPES = f"{P}cSld/{P}spTree"
_USUAL_SIZE = (720, 540)  # points
_QUARTER_TURN = 90 * 60_000
_USUAL_TYPE = 1800  # hundredths of a point
_TITLES = ("title", "ctrTitle")
_MARGINS = ("ftr", "dt", "hdr", "sldNum")
_FEWEST_REPEATS = 3  # slides with one picture in one place, for it to be a logo
_LARGEST_LOGO = 0.05  # of the slide's area


class SlidesFile(OfficeFile):
    def _open(self, content: bytes) -> None:
        main = self._main_part(content)
        root, self._xml = xml_of(main), cache(xml_of)  # layouts and masters serve many slides
        width, height = (
            integer(value_at(root, f"{P}sldSz", side)) / EMUS_IN_A_POINT for side in ("cx", "cy")
        )
        self._size: Size = (width, height) if min(width, height) > 0 else _USUAL_SIZE
        people = (one for kind in ("commentAuthors", "authors") for one in each(related_xml(main, kind)))
        self._authors = {person.get("id"): person.get("name") for person in people}
        self._pages: list[ContentPage | None] = []
        hidden: list[str] = []
        for number, entry in enumerate(root.iterfind(f"{P}sldIdLst/{P}sldId"), 1):
            if not (part := part_at(main, entry.get(f"{R}id"))):
                self._pages.append(None)
            elif is_true((slide := xml_of(part)).get("show", "1")):
                self._pages.append(
                    ContentPage(self._size, str(number)).add([*hidden, *self._slide(slide, part)])
                )
                hidden = []
            else:
                hidden.append(f"slide {number} is hidden, and was left out")
        if not any(self._pages):
            self._pages.append(ContentPage(self._size))
        pages = list(filter(None, self._pages))
        pages[-1].add(hidden)
        _settle_repeats(pages)
        self.page_count = len(self._pages)

    def _page(self, number: int) -> ContentPage:
        if not (page := self._pages[number - 1]):
            raise InputError("the slide is missing from the file")
        return page

    def _slide(self, slide: Node, part: Part) -> Iterator[Item]:
        layouts = parts_of(part, "slideLayout")[:1]
        templates = layouts + [master for layout in layouts for master in parts_of(layout, "slideMaster")[:1]]
        shapes = list(self._shapes(slide.find(_SHAPES), part, [self._xml(one) for one in templates]))
        if title := unmarked_title(shapes, self._size[1]):
            title.role, title.items = "title", [self._title(title.blocks)]
        if not shapes:  # some programs export each slide as its background
            image = part_at(part, value_at(slide, f"{P}cSld/{P}bg//{A}blip", f"{R}embed"))
            yield from self.builder.figure(image.blob if image else None, None, self._size)
        for role in ("title", "body"):
            for shape in in_reading_order([shape for shape in shapes if shape.role == role]):
                yield from shape.items
        yield from (item for shape in shapes if shape.role == "margin" for item in shape.items)
        for below, template in zip([slide, *map(self._xml, templates)], templates, strict=False):
            if not is_true(below.get("showMasterSp", "1")):
                break
            for shape in self._xml(template).iter(f"{P}sp"):
                if _placeholder(shape) is None and not is_hidden(shape):
                    yield from _as_footer(shape_blocks(shape.find(f"{P}txBody"), template))
        yield from _notes(part)
        for comment in (
            one for listing in parts_of(part, "comments") for one in xml_of(listing).iter("{*}cm", "{*}reply")
        ):
            said = comment.findtext("{*}text") or str(Text.of(shape_blocks(comment.find("{*}txBody"), part)))
            yield Annotation(
                type="comment", text=said, author=self._authors.get(comment.get("authorId")), bbox=NOWHERE
            )

    def _shapes(self, group: Node | None, part: Part, templates: Sequence[Node]) -> Iterator[Shape]:
        for node in each(group):
            if name_of(node) not in ("sp", "pic", "graphicFrame", "grpSp") or is_hidden(node):
                continue
            placeholder = _placeholder(node)
            bases = [] if placeholder is None else _bases(placeholder, templates)
            kind = None if placeholder is None else placeholder.get("type", "body")
            shape = Shape(next(filter(None, map(_box, [node, *bases])), Box(*NOWHERE)), [])
            if name_of(node) == "grpSp":
                members = in_reading_order(list(self._shapes(node, part, templates)))
                shape.items = [item for member in members for item in member.items]
            elif name_of(node) == "sp":
                styles = [style for base in bases for style in base.iterfind(f"{P}txBody/{A}lstStyle")]
                if kind and kind not in _TITLES + _MARGINS:
                    styles += [
                        one for master in templates for one in master.iterfind(f"{P}txStyles/{P}bodyStyle")
                    ]
                blocks = shape_blocks(node.find(f"{P}txBody"), part, styles)
                if kind in _MARGINS:
                    shape.role, blocks = "margin", _as_footer(blocks)
                elif kind in _TITLES and blocks:
                    shape.role, blocks = "title", [self._title(blocks)]
                shape.items = [*(blocks or self._filled(node, part))]
            else:
                shape.items = self._graphics(node, part)
            for block in (item for item in shape.items if isinstance(item, Block) and item.bbox == NOWHERE):
                shown = _on_slide(shape.box, node).clip(Box(0, 0, *self._size))
                if shown.width > 0 and shown.height > 0:
                    block.bbox = (
                        round(shown.x0, 2),
                        round(shown.y0, 2),
                        round(shown.x1, 2),
                        round(shown.y1, 2),
                    )
            if shape.items:
                sizes = (integer(value_at(run, f"{A}rPr", "sz"), _USUAL_TYPE) for run in node.iter(f"{A}r"))
                shape.type_size = max(sizes, default=0)
                yield shape

    def _title(self, blocks: Sequence[Block]) -> Block:
        """Return a slide's title as a heading. The first slide's is the document's title, at level 1."""
        text = Text.of(block.model_copy(update={"marker": None}) for block in blocks)
        title = text.block("heading", level=2 if any(self._pages) else 1)
        title.bbox = blocks[0].bbox
        return title

    def _filled(self, shape: Node, part: Part) -> list[Block]:
        """Return the picture that fills a shape, if it has one."""
        image = part_at(part, value_at(shape, f"{P}spPr/{A}blipFill/{A}blip", f"{R}embed"))
        return self.builder.figure(image.blob, alt_of(shape.find("*/{*}cNvPr"))) if image else []

    def _graphics(self, frame: Node, part: Part) -> list[Item]:
        if (table := frame.find(f".//{A}tbl")) is not None:
            rows = [
                [
                    GridCell(
                        Text.of(shape_blocks(cell.find(f"{A}txBody"), part)),
                        max(1, integer(cell.get("gridSpan"))),
                        max(1, integer(cell.get("rowSpan"))),
                    )
                    for cell in row.iterfind(f"{A}tc")
                    if not (is_true(cell.get("hMerge")) or is_true(cell.get("vMerge")))
                ]
                for row in table.iterfind(f"{A}tr")
            ]
            return [self.builder.table(rows)] if has_content(rows) else []
        embedded = frame.find(f".//{P}oleObj")
        if embedded is not None and embedded.get("progId", "").startswith("Equation"):
            return [OLD_EQUATION]
        alt = alt_of(frame.find("*/{*}cNvPr"))
        nodes = frame.iter(*(f"{{*}}{name}" for name in GRAPHICS))
        items = [item for node in nodes for item in graphic_items(node, part, self.builder, alt)]
        return items if embedded is None else [*items, EMBEDDED_OBJECT]


def _placeholder(shape: Node) -> Node | None:
    return shape.find(f"*/{P}nvPr/{P}ph")


def _bases(placeholder: Node, templates: Sequence[Node]) -> list[Node]:
    """The shapes that a placeholder inherits from: the layout's with its index, and the master's of its kind."""

    def kind_of(one: Node) -> str:
        kind = one.get("type")
        return "title" if kind in _TITLES else kind if kind in _MARGINS else "body"

    bases = []
    for template in templates:
        alike = [one for one in template.iter(f"{P}ph") if kind_of(one) == kind_of(placeholder)]
        alike.sort(key=lambda one: one.get("idx") != placeholder.get("idx"))
        bases += [one.getparent().getparent().getparent() for one in alike[:1]]
    return bases


def _box(shape: Node, offset: str = "off", extent: str = "ext") -> Box | None:
    """Return a shape's box in points, in the coordinates of its group."""
    frames = [*shape.iterfind(f"*/{A}xfrm"), *shape.iterfind(f"{P}xfrm")]
    if not frames or frames[0].find(A + extent) is None:
        return None
    x, y, width, height = (
        integer(value_at(frames[0], A + tag, name)) / EMUS_IN_A_POINT
        for tag, name in ((offset, "x"), (offset, "y"), (extent, "cx"), (extent, "cy"))
    )
    box = Box(x, y, x + width, y + height)
    is_on_its_side = offset == "off" and round(integer(frames[0].get("rot")) / _QUARTER_TURN) % 2
    return box.grow((height - width) / 2, (width - height) / 2) if is_on_its_side else box


def _on_slide(box: Box, shape: Node) -> Box:
    for group in shape.iterancestors(f"{P}grpSp"):
        outer, inner = _box(group), _box(group, "chOff", "chExt")
        if outer and inner and inner.width and inner.height:
            x0, x1 = (outer.x0 + (x - inner.x0) * outer.width / inner.width for x in (box.x0, box.x1))
            y0, y1 = (outer.y0 + (y - inner.y0) * outer.height / inner.height for y in (box.y0, box.y1))
            box = Box(x0, y0, x1, y1)
    return box


def _as_footer(blocks: Sequence[Block]) -> list[Block]:
    text = Text.of(blocks)
    return [text.block("footer")] if any(map(str.isalnum, str(text))) else []


def _notes(slide: Part) -> list[Block]:
    blocks = [
        block
        for part in parts_of(slide, "notesSlide")
        for shape in xml_of(part).iter(f"{P}sp")
        if value_at(shape, f"*/{P}nvPr/{P}ph", "type") not in _MARGINS
        for block in shape_blocks(shape.find(f"{P}txBody"), part)
    ]
    return [Text("Speaker's notes:", PLAIN.styled(bold=True)).block(), *blocks] if blocks else []


def _settle_repeats(pages: Sequence[ContentPage]) -> None:
    """Mark the first occurrence of each footer as shown, and drop all but the first of each logo."""
    places = Counter((block.image, block.bbox) for page in pages for block in page.blocks)
    seen: set[object] = set()
    for page in pages:
        kept = []
        for block in page.blocks:
            key = (block.image, block.bbox) if block.image else block.text
            is_small = Box(*block.bbox).area < _LARGEST_LOGO * page.size[0] * page.size[1]
            is_logo = block.image and is_small and places[block.image, block.bbox] >= _FEWEST_REPEATS
            if block.type == "footer" and key not in seen:
                block.shown = True
            if not (is_logo and key in seen):
                kept.append(block)
            if is_logo or block.type == "footer":
                seen.add(key)
        page.blocks = kept
