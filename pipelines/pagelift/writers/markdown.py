"""Blocks as CommonMark, with pipe tables."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from pagelift.config.settings import Output
from pagelift.document.joins.blocks import Joiner, shown_blocks
from pagelift.records.cells import as_rows, column_count, has_spans
from pagelift.records.document import DocumentBlock
from pagelift.records.extracted import Missing
from pagelift.records.page import Block, Cell, Page, Span, page_stem
from pagelift.records.spans import lines_of, meaningful, note_marks, within
from pagelift.records.text.joining import is_bullet
from pagelift.records.text.notes import opening_mark
from pagelift.records.text.scripts import on_the_line
from pagelift.writers.markup.cells import SCRIPT_TAGS, html_rows
from pagelift.writers.markup.escape import at_line_start, inert_latex, inline, safe_address
from pagelift.writers.markup.page_marks import PageMarks, with_page_ends
from pagelift.writers.views import PageView

_STARTS_A_BLOCK = re.compile(r"[#>+*=~`-]|[0-9]+[.)] ")  # for a renderer without mathematics
_LINE_BREAK = "  \n"
_LINK_DEFINITION = re.compile(r"""(?:\S+|<.*>)(?:\s+["'(].*["')])?""")
_OPEN_TAG = re.compile(r"<(?=\S*$)")
_NUMBERED = re.compile(r"\d{1,9}[.)]")


def page_markdown(page: Page, keep_headers: bool, with_comments: bool = False) -> str:
    return (
        "".join(MarkdownWriter().write(shown_blocks(page, keep_headers, with_comments))).lstrip("\n") + "\n"
    )


def page_files(view: PageView) -> dict[str, bytes]:
    markdown = page_markdown(view.page, view.output.keep_headers, view.output.comments)
    return {**view.figures, f"{page_stem(view.page.page)}.md": markdown.encode()}


class Stream:
    def __init__(self, _name: str, output: Output) -> None:
        self._joiner, self._writer, self._has_begun = Joiner(output), MarkdownWriter(), False
        self._marks = PageMarks() if output.page_marks else None

    def add(self, page: Page | Missing) -> str:
        if isinstance(page, Page):
            # Among a PDF's own text, the labels of a screenshot or a logo would break into the prose.
            self._writer.describes_pictures = page.origin == "file" or any(
                line.origin == "pdf" for b in page.blocks for line in b.lines
            )
            if self._marks:
                self._marks.expect(page.page)
            return self._text(self._written(self._joiner.add(page)))
        if self._marks:
            self._marks.expect(page.number)
        pieces = self._closed()
        self._writer = MarkdownWriter()
        return self._text([*pieces, f"\n\n> **Page {page.number} is missing:** {inline(page.reason)}"])

    def add_blocks(self, blocks: Iterable[DocumentBlock | Missing]) -> Iterator[str]:
        """Yield the Markdown of blocks that are already joined, as an alternative to adding pages."""
        last_page = 0
        for block in blocks:
            if isinstance(block, Missing):
                yield self.add(block)
                continue
            for number in (number for number in block.pages if number > last_page):
                last_page = number
                if self._marks:
                    self._marks.expect(number)
            yield self._text(self._written([block]))

    def close(self) -> str:
        return self._text(self._closed()) + "\n"

    def _closed(self) -> list[str]:
        pieces = list(self._written(self._joiner.close()))
        return pieces + [f"\n\n{mark}" for mark in (self._marks.up_to(math.inf) if self._marks else ())]

    def _written(self, blocks: Iterable[DocumentBlock]) -> Iterator[str]:
        if not self._marks:
            yield from self._writer.write(blocks)
            return
        for block in blocks:
            yield from (self._writer.gap_before(block) + mark for mark in self._marks.up_to(block.pages[0]))
            yield self._marks.filled_in("".join(self._writer.write([with_page_ends(block)])), block)

    def _text(self, pieces: Iterable[str]) -> str:
        text = "".join(pieces) if self._has_begun else "".join(pieces).lstrip("\n")
        self._has_begun = self._has_begun or bool(text)
        return text


class MarkdownWriter:
    """Writes blocks one after another, each with the line breaks that go before it."""

    def __init__(self) -> None:
        self._indents: list[int] = []  # where the text of each open list item starts
        self._levels: list[int] = []  # and its depth, since a list may skip one
        self._marked: set[str | None] = set()  # the footnotes that are still to come
        self.describes_pictures = False  # labels that OCR read in a picture become its alternative text

    def gap_before(self, block: Block) -> str:
        """Return the separator for a line inserted before a block. In a list, it joins the item above."""
        return "\n" + " " * self._indents[-1] if self._indents and block.type == "list_item" else "\n\n"

    def write(self, blocks: Iterable[Block]) -> Iterator[str]:
        for block in blocks:
            if not (block.cells and has_spans(block.cells)):  # in HTML, a mark can't refer to a note
                self._marked.update(mark.note for mark in note_marks(block))
            if block.note and block.note in self._marked:
                self._indents = []
                self._marked.remove(block.note)
                yield "\n\n" + _footnote(block)
            elif block.type == "list_item":
                yield ("\n" if self._indents else "\n\n") + self._item(block)
            elif text := self._picture(block) or _block(block):
                self._indents = []
                yield "\n\n" + text

    def _picture(self, block: Block) -> str | None:
        read_by_ocr = block.type == "figure" and all(line.origin == "ocr" for line in block.lines)
        if self.describes_pictures and block.image and read_by_ocr:
            return f"![{inline(' '.join(filter(None, [block.alt, block.text])))}]({block.image})"
        return None

    def _item(self, block: Block) -> str:
        level, open_levels = block.level or 1, self._levels[: len(self._indents)]
        nested = bool(open_levels) and level > open_levels[-1]
        self._levels = [*(other for other in open_levels if other < level), level]
        del self._indents[len(self._levels) - 1 :]
        indent, marker, text = (
            self._indents[-1] if self._indents else 0,
            block.marker or "-",
            styled(block.text, block.spans),
        )
        if not _NUMBERED.fullmatch(marker):
            marker, text = "-", text if is_bullet(marker) else f"{inline(marker)} {text}"
        self._indents.append(indent + len(marker) + 1)
        # Only a list that starts at 1 may begin right under a line of text.
        gap = "\n" if nested and marker[:-1] not in ("", "1") else ""
        return f"{gap}{' ' * indent}{marker} {at_line_start(text)}"


def _block(block: Block) -> str:
    if block.cells:
        return _table(block.cells, block.header_rows)
    if block.type == "heading":
        return (
            "#" * (block.level or 1)
            + " "
            + re.sub("#$", r"\\#", styled(block.text, meaningful(block.spans)).strip())
        )
    if block.type == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        return f"{fence}\n{block.text}\n{fence}"
    if block.latex:
        latex = inert_latex(block.latex)
        guard = "{}" if _STARTS_A_BLOCK.match(latex) else ""
        return f"$$\n{guard}{latex}\n$$"
    alt = inline(block.alt or "")
    picture = [f"![{alt}]({block.image})" if block.image else at_line_start(alt)]
    lines = (
        lines_of(block.text, block.spans) if block.type == "paragraph" else [(block.text, block.spans or [])]
    )
    text = _LINE_BREAK.join(at_line_start(styled(line, spans)) for line, spans in lines)
    return "\n\n".join(filter(None, [*picture, text]))


def _footnote(block: Block) -> str:
    """Return a footnote definition.

    A symbol mark stays in the text, because it may also appear where it can't be linked, such as in a chart.
    """
    start = opening.end if (opening := opening_mark(block.text)) and opening.name.isalnum() else 0
    text = at_line_start(styled(block.text[start:], within(block.spans, start, len(block.text))))
    # A renderer without footnotes would take a single word for the address of a link, and hide it.
    return f"[^{inline(block.note or '')}]: {text}" + (
        " <!-- -->" if _LINK_DEFINITION.fullmatch(text) else ""
    )


def _table(cells: Sequence[Cell], header_rows: int | None) -> str:
    if has_spans(cells):
        return "\n".join(["<table>", *html_rows(cells, header_rows, with_pictures=True), "</table>"])
    head, *body = _pipe_rows(cells)
    return "\n".join([head, "|" + " --- |" * column_count(cells), *body])


def _pipe_rows(cells: Sequence[Cell]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in as_rows(cells, _pipe_cell)]


def _pipe_cell(cell: Cell) -> str:
    spans = cell.spans and list(map(_without_pipes, meaningful(cell.spans, with_links=True)))
    text = "<br>".join([styled(line, own) for line, own in lines_of(cell.text, spans)])
    return f"![]({cell.image}) {text}".strip() if cell.image else text


def _without_pipes(span: Span) -> Span:
    """Replace the vertical bars in a formula, which would end its table cell, with LaTeX commands."""
    if not span.latex:
        return span
    return span.model_copy(update={"latex": span.latex.replace("\\|", "\\Vert ").replace("|", "\\vert ")})


def styled(text: str, spans: Sequence[Span] | None) -> str:
    if not spans:
        return inline(text)
    position, out = 0, []
    # Beside a formula, even a single dollar sign could open another.
    context = f"{text}$" if any(span.latex for span in spans) else text
    for span in spans:
        inner = text[span.start : span.end]
        start, end = span.start + len(inner) - len(inner.lstrip()), span.start + len(inner.rstrip())
        if start < end:
            free = start > position or not start  # marks that touch each other would merge
            before = _escaped_part(text[position:start], context)
            out += [
                before[:-1] + "\\!" if before.endswith("!") else before,
                _marked(text, start, end, span, free, context),
            ]
            position = end
    return "".join(out) + _escaped_part(text[position:], context)


def _escaped_part(raw: str, text: str) -> str:
    """Escape a substring of `text` as it would be escaped within the whole."""
    part = inline(raw)
    if raw == text:
        return part
    if part.endswith(("[x]", "[ ]")):  # what follows could make a link of it
        part = f"{part[:-3]}\\[{part[-2]}\\]"
    part = _OPEN_TAG.sub("&lt;", part)
    return re.sub(r"(?<!\\)\$", r"\\$", part) if text.count("$") > 1 else part


def _marked(text: str, start: int, end: int, span: Span, free: bool, context: str) -> str:
    if span.note:  # a bracket after it would make it a link
        return f"[^{inline(span.note)}]" + "\\" * text.startswith("(", end)
    if span.latex:
        return f"${inert_latex(span.latex).strip()}$"
    inner = text[start:end]
    out = _escaped_part(inner, context)
    if "code" in span.styles:
        out = f"`{inner}`" if free and "`" not in inner and "<" not in inner else f"<code>{out}</code>"
    for style, tag in SCRIPT_TAGS.items():
        if style in span.styles:
            out = f"<{tag}>{_escaped_part(on_the_line(inner), context)}</{tag}>"
    if "strikethrough" in span.styles:
        is_apart = free and not text[start - 1 : start].strip() and text[end : end + 1] in " .,;:!?)"
        out = f"~~{out}~~" if is_apart else f"<del>{out}</del>"
    if address := safe_address(span.link):
        out = f"[{out}]({address})"
    stars = "*" * (2 * ("bold" in span.styles) + ("italic" in span.styles))
    if not stars or not any(character.isalnum() for character in inner):
        return out
    # Stars count as emphasis only with a letter on their inner side, or none on their outer side.
    opens = out[0].isalnum() or not text[start - 1 : start].strip()
    closes = out[-1].isalnum() or text[end : end + 1] in " .,;:!?)"
    if free and opens and closes:
        return f"{stars}{out}{stars}"
    out = f"<em>{out}</em>" if "italic" in span.styles else out
    return f"<strong>{out}</strong>" if "bold" in span.styles else out
