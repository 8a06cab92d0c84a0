"""HTML as blocks. No script runs, and nothing that the page links to is fetched."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pymupdf
from cssselect2 import ElementWrapper
from w3lib.url import parse_data_uri

from pagelift.geometry.units import POINTS_IN_A_CSS_PIXEL
from pagelift.inputs.structured.archive import Node, integer, name_of
from pagelift.inputs.structured.builder import Builder, GridCell, has_content
from pagelift.inputs.structured.drawn import svg_text
from pagelift.inputs.structured.file import ContentPage, StructuredFile
from pagelift.inputs.structured.numerals import numeral
from pagelift.inputs.structured.text import PLAIN, Look, Text, formula
from pagelift.inputs.web.css import StyleSheets
from pagelift.inputs.web.mathml import mathml_latex
from pagelift.inputs.web.source import decoded, parse_html
from pagelift.records.page import NOWHERE, Block, BlockType, Metadata

Stored = Callable[[str], bytes | None]  # gives what the same book or message holds at an address

_UNSEEN = frozenset("script style title template datalist rt rp iframe noframes meta link".split())  # noqa: SIM905
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form "  # noqa: SIM905
    "h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table td th tr ul".split()
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_KINDS: dict[str, BlockType] = {"pre": "code", "caption": "caption", "figcaption": "caption"}
_STYLES = {
    **dict.fromkeys(("b", "strong", "dt"), "bold"),
    **dict.fromkeys(("i", "em", "cite", "var"), "italic"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
    **dict.fromkeys(("s", "del", "strike"), "strikethrough"),
    **{"sup": "superscript", "sub": "subscript"},
}
_NUMBER_FORMATS = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerLetter"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperLetter"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
}
_FORMULA_WRAPPERS = {"katex", "mwe-math-element"}  # these hold MathML, and a copy of it to look at
_ZERO = re.compile(r"0(?:\.0*)?[a-z%]*")
_MOST_SPANNED = 1000  # columns, as in browsers


@dataclass
class _List:
    depth: int
    number_format: str | None  # None for bullets
    number: int = 1  # of the next item
    step: int = 1


@dataclass(frozen=True)
class _Context:
    """What an element inherits."""

    look: Look = PLAIN
    kind: BlockType = "paragraph"
    level: int | None = None
    open_list: _List | None = None
    keeps_lines: bool = False
    is_invisible: bool = False
    has_no_size: bool = False


class HtmlFile(StructuredFile):
    page_count = 1

    def _open(self, content: bytes) -> None:
        root = parse_html(content)
        self._content = ContentPage().add(blocks_of(root, self.builder))
        authors = [
            author for meta in root.iterfind(".//meta[@name='author']") if (author := meta.get("content"))
        ]
        title = str(Text(root.findtext("head/title") or "")) or None
        self.stated = Metadata(title=title, authors=authors, language=root.get("lang"))

    def _page(self, number: int) -> ContentPage:
        return self._content

    def print_to(self, target: Path) -> None:
        print_pages(decoded(self.path.read_bytes()).encode(), "html", target)


def print_pages(content: bytes, kind: str, target: Path) -> None:
    """Render HTML or an EPUB to a PDF. It is opened from memory, so MuPDF can't reach any linked file."""
    with pymupdf.open(stream=content, filetype=kind) as document:
        target.write_bytes(document.convert_to_pdf())


def html_items(
    data: bytes, builder: Builder, stored: Stored = lambda _: None, charset: str | None = None
) -> list[Block]:
    return blocks_of(parse_html(data, charset), builder, stored)


def blocks_of(root: Node, builder: Builder, stored: Stored = lambda _: None) -> list[Block]:
    sheets = (
        node.text or "" if node.tag == "style" else decoded(stored(node.get("href", "")) or b"")
        for node in root.iter("style", "link")
        if node.get("media") != "print"
        and (node.tag == "style" or node.get("rel", "").lower() == "stylesheet")
    )
    return _Reader(StyleSheets(sheets), builder, stored).read(ElementWrapper.from_html_root(root), _Context())


class _Reader:
    def __init__(self, sheets: StyleSheets, builder: Builder, stored: Stored) -> None:
        self._sheets, self._builder, self._stored = sheets, builder, stored
        self._blocks: list[Block] = []
        self._text, self._figures = Text(), list[Block]()  # the open paragraph, and the pictures within it
        self._marker: tuple[str, int] | None = None  # with its depth, until the item's text comes

    def read(self, element: ElementWrapper, context: _Context) -> list[Block]:
        self._element(element, context)
        self._end_block(context)
        return self._blocks

    def _end_block(self, context: _Context) -> None:
        if self._text and self._marker and context.kind == "paragraph":
            self._blocks.append(self._text.block("list_item", marker=self._marker[0], level=self._marker[1]))
        elif self._text:
            self._blocks.append(self._text.block(context.kind, level=context.level))
        self._marker = None if self._text else self._marker
        self._blocks += self._figures
        self._text, self._figures = Text(), []

    def _add(self, text: str | None, context: _Context) -> None:
        if text and not (context.is_invisible or context.has_no_size):
            self._text.add(text if context.keeps_lines else text.replace("\n", " "), context.look)

    def _element(self, element: ElementWrapper, outer: _Context) -> None:
        node, style = element.etree_element, self._sheets.of(element)
        name = name_of(node)
        if name == "script" and node.get("type", "").startswith("math/tex"):
            self._text.add_formula(" ".join((node.text or "").split()))
        if _is_unseen(node, style):
            return
        context, display = _within(name, node, style, outer), style.get("display", "")
        is_block = display in ("block", "flex", "grid", "list-item", "table-row") or name in _BLOCKS
        if is_block and outer.kind in ("heading", "code") and name != "table":
            self._text.add("\n" * bool(self._text and not self._text.pieces[-1][0].endswith("\n")))
            is_block = False
        if is_block:
            self._end_block(outer)
        if name == "li":
            self._marker = _marker(node, context)
        if name == "table":
            self._table(element, context)
        elif not self._leaf(name, node, context):
            gap = " " * (display in ("inline-block", "table-cell") or name in ("button", "label"))
            self._add(gap + "“" * (name == "q") + (node.text or ""), context)
            for child in element.iter_children():
                self._element(child, context)
                self._add(" " * (display in ("flex", "grid")) + (child.etree_element.tail or ""), context)
            self._add("”" * (name == "q") + gap, context)
        if is_block:
            self._end_block(context)
        if name == "li":
            self._marker = None

    def _leaf(self, name: str, node: Node, context: _Context) -> bool:
        """Read an element whose content is not ordinary text. Returns whether it is one."""
        if (
            not _FORMULA_WRAPPERS.isdisjoint(node.get("class", "").split())
            and node.find(".//math") is not None
        ):
            name, node = "math", node.find(".//math")
        if name == "math":
            if (
                (latex := mathml_latex(node))
                and node.get("display") == "block"
                and context.kind == "paragraph"
            ):
                self._end_block(context)
                self._blocks.append(formula(latex))
            else:
                self._text.add_formula(latex)
        elif name == "br":
            self._text.add("\n")
        elif name in ("img", "svg"):
            figures = [] if context.is_invisible else self._picture(node)
            (self._figures if self._text else self._blocks).extend(figures)
        elif name == "input" and (kind := node.get("type", "text").lower()) in ("checkbox", "radio"):
            self._text.add_check_box(node.get("checked") is not None)
        elif name == "input":
            self._add("" if kind in ("hidden", "password") else f" {node.get('value', '')} ", context)
        elif name == "select":
            chosen = node.findall(".//option[@selected]") or node.findall(".//option")[:1]
            self._add(f" {', '.join(''.join(option.itertext()) for option in chosen)} ", context)
        else:
            return False
        return True

    def _picture(self, node: Node) -> list[Block]:
        if name_of(node) == "svg":
            images = (one for one in node.iter() if name_of(one) == "image")
            addresses = (image.get("xlink:href") or image.get("href", "") for image in images)
            figures = [
                figure for address in addresses for figure in self._builder.figure(self._load(address), None)
            ]
            return figures + (
                [Block(type="figure", bbox=NOWHERE, text=text)] if (text := svg_text(node)) else []
            )
        width, height = (integer(node.get(side)) * POINTS_IN_A_CSS_PIXEL for side in ("width", "height"))
        size = (width, height) if width > 0 and height > 0 else None
        return self._builder.figure(self._load(node.get("src", "")), node.get("alt"), size)

    def _load(self, address: str) -> bytes | None:
        with suppress(ValueError):
            return parse_data_uri(address).data if address.startswith("data:") else self._stored(address)
        return None

    def _table(self, table: ElementWrapper, context: _Context) -> None:
        rows = [(row, list(self._shown(row, "td", "th"))) for row in self._shown(table, "tr")]
        cells = [cell.etree_element for _, own in rows for cell in own]
        if _is_for_layout(table.etree_element, cells, max((len(own) for _, own in rows), default=0)):
            self._add(table.etree_element.text, context)
            for child in table.iter_children():
                self._element(child, context)
                self._add(child.etree_element.tail, context)
            return
        self._outside_cells(table, context)
        self._end_block(context)
        grid, further, head = list[list[GridCell]](), list[Block](), 0
        for number, (row, own) in enumerate(rows):
            within = _within("tr", row.etree_element, self._sheets.of(row), replace(context, open_list=None))
            grid.append([])
            for cell in own:
                made = GridCell.of(
                    _Reader(self._sheets, self._builder, self._stored).read(cell, within), further
                )
                made.column_span = min(max(1, integer(cell.etree_element.get("colspan"))), _MOST_SPANNED)
                made.row_span = max(0, integer(cell.etree_element.get("rowspan"), 1)) or len(rows)
                grid[-1].append(made)
            is_head = row.etree_element.getparent().tag == "thead" or all(
                cell.local_name == "th" for cell in own
            )
            head += is_head and head == number
        if has_content(grid):
            self._blocks += [self._builder.table(grid, head if 0 < head < len(rows) else None), *further]

    def _outside_cells(self, parent: ElementWrapper, context: _Context) -> None:
        """Read a table's caption and any other content outside its cells, which a browser puts above it."""
        self._add(parent.etree_element.text, context)
        for child in parent.iter_children():
            node = child.etree_element
            if node.tag in ("td", "th") or _is_unseen(node, self._sheets.of(child)):
                pass
            elif node.tag != "table" and any(True for _ in node.iter("td", "th")):
                self._outside_cells(child, context)
            else:
                self._element(child, context)
            self._add(node.tail, context)

    def _shown(self, parent: ElementWrapper, *names: str) -> Iterator[ElementWrapper]:
        """Yield a table's visible rows or a row's visible cells, looking through grouping elements."""
        for child in parent.iter_children():
            if not _is_unseen(child.etree_element, self._sheets.of(child)):
                if child.etree_element.tag in names:
                    yield child
                elif child.etree_element.tag not in ("table", "tr", "td", "th"):
                    yield from self._shown(child, *names)


def _is_unseen(node: Node, style: dict[str, str]) -> bool:
    if node.tag in ("html", "body"):  # some pages hide themselves until a script has run
        return False
    is_closed = node.tag == "dialog" and node.get("open") is None
    is_hidden = node.get("hidden") not in (None, "until-found") or style.get("display") == "none"
    return node.tag in _UNSEEN or is_closed or is_hidden


def _is_for_layout(table: Node, cells: list[Node], width: int) -> bool:
    """Return whether a table only arranges its content, as in mail and older pages, and holds no data."""
    if table.get("role") in ("presentation", "none") or not cells:
        return True
    if any(cell.tag == "th" for cell in cells):
        return False
    return width == 1 or any(True for cell in cells for _ in cell.iterdescendants("table", *_HEADINGS))


def _within(name: str, node: Node, style: dict[str, str], outer: _Context) -> _Context:
    context, look = outer, outer.look
    if name in _STYLES:
        look = look.styled(**{_STYLES[name]: True})
    if name == "a" and re.match("https?://|mailto:", node.get("href", ""), re.IGNORECASE):
        look = look._replace(link=node.get("href"))
    if style:
        weight, slant, place = style.get("font-weight"), style.get("font-style"), style.get("vertical-align")
        look = look.styled(
            bold=weight.startswith("bold") or integer(weight) >= 600 if weight else None,
            italic=slant in ("italic", "oblique") if slant else None,
            strikethrough=any("line-through" in value for value in style.values()) or None,
            superscript=place == "super" or None,
            subscript=place == "sub" or None,
        )
        if "white-space" in style:
            context = replace(context, keeps_lines=style["white-space"].startswith(("pre", "break")))
        if "visibility" in style and name not in ("html", "body"):
            context = replace(context, is_invisible=style["visibility"] in ("hidden", "collapse"))
        if "font-size" in style:
            context = replace(context, has_no_size=bool(_ZERO.fullmatch(style["font-size"])))
    if name in _HEADINGS:
        context = replace(context, kind="heading", level=_HEADINGS[name])
    elif name in _KINDS or "footnote" in node.get("epub:type", "").split():
        context = replace(context, kind=_KINDS.get(name, "footnote"), level=None, keeps_lines=name == "pre")
    elif name in ("ul", "ol", "menu"):
        context = replace(context, open_list=_list(node, style, context))
    return context if look is outer.look else replace(context, look=look)


def _list(node: Node, style: dict[str, str], context: _Context) -> _List:
    depth = context.open_list.depth + 1 if context.open_list else 1
    if node.tag != "ol":
        return _List(depth, None)
    kind = style.get("list-style-type") or style.get("list-style") or node.get("type", "")
    is_reversed = node.get("reversed") is not None
    start = integer(node.get("start"), len(node.findall("li")) if is_reversed else 1)
    return _List(
        depth,
        None if kind == "none" else _NUMBER_FORMATS.get(kind, "decimal"),
        start,
        -1 if is_reversed else 1,
    )


def _marker(item: Node, context: _Context) -> tuple[str, int]:
    if not (own := context.open_list) or not own.number_format:
        return "•", own.depth if own else 1
    number = integer(item.get("value"), own.number)
    own.number = number + own.step
    return f"{numeral(number, own.number_format)}.", own.depth
