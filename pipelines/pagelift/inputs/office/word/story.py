"""Read a story: Word's name for the body, a header, a note or a text box. Tracked changes are accepted."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from pptx.opc.package import Part

from pagelift.inputs.office.drawings import EMBEDDED_OBJECT, GRAPHICS, OLD_EQUATION, alt_of, graphic_items
from pagelift.inputs.office.equations import equation_latex
from pagelift.inputs.office.package import R, address_at, is_true, part_at, value_at
from pagelift.inputs.office.shape_text import in_font, shape_blocks
from pagelift.inputs.office.word.fields import Field
from pagelift.inputs.office.word.notes import Notes, deletion
from pagelift.inputs.office.word.numbering import Numbering
from pagelift.inputs.office.word.paragraph import (
    PAGE_NUMBER,
    Break,
    Entry,
    Paragraph,
    asides_among,
    blocks_among,
)
from pagelift.inputs.office.word.styles import Font, Styles, W, is_on, is_shaded, properties_in, value_of
from pagelift.inputs.office.word.tables import table_entries
from pagelift.inputs.structured.archive import Node, name_of
from pagelift.inputs.structured.builder import Builder
from pagelift.inputs.structured.file import Item
from pagelift.inputs.structured.text import PLAIN, Look, Text, formula
from pagelift.records.page import NOWHERE, FormField

_SIGNS = {"tab": "\t", "ptab": "\t", "cr": "\n", "br": "\n", "noBreakHyphen": "-"}
_CODE = re.compile("[0-9A-Fa-f]{1,4}")
_CONTROLS = ("text", "dropDownList", "comboBox", "date")
_LONGEST_NUMBER = 8  # characters that are typed before a tab to number a paragraph
_LONGEST_QUOTE = 200  # pieces of text


@dataclass
class Shared:
    """The state shared by all of a document's stories."""

    styles: Styles
    numbering: Numbering
    notes: Notes
    builder: Builder
    read_embedded: Callable[[Part], Iterable[Item]]  # another document within this one
    is_on_white: bool  # nothing can lie behind its text


@dataclass
class _Open:
    """The paragraph that is being read."""

    paragraph: Paragraph
    is_on_white: bool
    entries: list[Entry] = field(default_factory=list)  # what comes before it
    after: list[Entry] = field(default_factory=list)


class Story:
    def __init__(self, shared: Shared, part: Part, is_margin: bool = False) -> None:
        self._shared, self._part, self._is_margin = shared, part, is_margin
        self._fields: list[Field] = []  # that have begun, the innermost last
        self._quotes: dict[str, list[str]] = {}  # the text since each comment began
        self._quoted: dict[str, str] = {}  # and all that it marks, once it has ended
        self._numbered = 0  # AUTONUM fields

    def read(self, container: Node) -> list[Entry]:
        entries: list[Entry] = []
        unended: _Open | None = None
        for node in _block_level(container):
            name = name_of(node)
            if name == "p":
                unended = self._paragraph(node, unended, entries)
                continue
            if name == "commentRangeStart":
                self._quotes.setdefault(node.get(f"{W}id"), [])
                continue
            entries += self._ended(unended)
            unended = None
            if name == "tbl":
                entries += table_entries(node, self.read, self._shared.builder)
            elif name == "del":
                entries += deletion(node, node)
            elif name in ("oMathPara", "oMath"):
                entries += [formula(equation_latex(node))]
            elif embedded := part_at(self._part, node.get(f"{R}id")):
                entries += self._shared.read_embedded(embedded)
        return entries + self._ended(unended)

    def _paragraph(self, node: Node, unended: _Open | None, entries: list[Entry]) -> _Open | None:
        """Add a paragraph to `entries`.

        If its end was deleted, return it instead, to be joined with the next.
        """
        own = properties_in(node.find(f"{W}pPr"))
        style, mark = self._shared.styles.of_paragraph(own), properties_in(own.get("rPr"))
        properties = style.paragraph | own
        is_bare = (
            self._shared.is_on_white and name_of(node.getparent()) == "body" and not is_shaded(properties)
        )
        state = unended or _Open(Paragraph(style), is_bare)
        state.paragraph.style = style
        if is_on(properties, "pageBreakBefore") and not unended:
            state.entries.append(Break.BEFORE)
        self._inline(node, state, None)
        if "sectPr" in own:
            state.after.append(Break.SECTION)
        elif "del" in mark or "moveFrom" in mark:
            return state
        paragraph = state.paragraph
        is_hidden = self._shared.styles.font(style, own.get("rPr")).is_hidden
        if paragraph.text or not (is_hidden or "sectPr" in own):
            paragraph.marker = self._shared.numbering.next_marker(style, own)
        # A heading that a page break parts keeps its level on the first page.
        for part in (paragraph, *(entry for entry in state.entries if isinstance(entry, Paragraph))):
            part.heading_level = style.outline_level(properties) if part.text else None
        if first := next((entry for entry in state.entries if isinstance(entry, Paragraph)), None):
            first.marker, paragraph.marker = paragraph.marker, None
        entries += self._ended(state)
        return None

    def _ended(self, state: _Open | None) -> list[Entry]:
        if not state:
            return []
        paragraph = state.paragraph
        is_numbered = paragraph.marker and any(map(str.isalnum, paragraph.marker.text))
        return [*state.entries, *([paragraph] if paragraph.text or is_numbered else []), *state.after]

    def _set_apart(self, state: _Open, entries: Iterable[Entry]) -> None:
        """Put entries into the text, which goes on after them as a new paragraph."""
        before = state.paragraph
        state.entries += [*([before] if before.text else []), *state.after, *entries]
        state.paragraph, state.after = Paragraph(before.style), []

    def _inline(self, parent: Node, state: _Open, link: str | None) -> None:
        for node in parent:
            match name_of(node):
                case "r":
                    self._run(node, state, link)
                case "del":
                    _add_deletion(state.after, node)
                case "hyperlink":
                    self._inline(node, state, address_at(self._part, node.get(f"{R}id")) or link)
                case "fldSimple":
                    self._fields.append(Field(None, node.get(f"{W}instr", ""), has_begun_result=True))
                    self._inline(node, state, link)
                    self._end_field(state, PLAIN)
                case "sdt":
                    self._control(node, state, link)
                case "oMath":
                    state.paragraph.text.add_formula(equation_latex(node))
                case "oMathPara":
                    latexes = map(equation_latex, node.iterfind("{*}oMath"))
                    self._set_apart(state, map(formula, filter(None, latexes)))
                case "commentRangeStart":
                    self._quotes[node.get(f"{W}id")] = []
                case "commentRangeEnd":
                    self._quoted[node.get(f"{W}id")] = "".join(self._quotes.pop(node.get(f"{W}id"), ()))
                case "pPr" | "moveFrom" | "sdtPr" | "sdtEndPr":
                    pass
                case _:
                    self._inline(node, state, link)

    def _control(self, node: Node, state: _Open, link: str | None) -> None:
        settings = {name_of(child): child for child in node.iterfind(f"{W}sdtPr/*")}
        if "checkbox" in settings:
            checked = settings["checkbox"].find("{*}checked")
            state.paragraph.text.add_check_box(checked is not None and any(map(is_true, checked.values())))
            return
        text = state.paragraph.text
        start = len(text.pieces)
        self._inline(node, state, link)
        label = value_of(settings, "alias")
        if label and any(name in settings for name in _CONTROLS) and not self._is_margin:
            value = "" if "showingPlcHdr" in settings else "".join(piece for piece, _ in text.pieces[start:])
            name = value_of(settings, "tag")
            state.after.append(FormField(name=name, label=label, value=value.strip() or None, bbox=NOWHERE))

    def _run(self, run: Node, state: _Open, link: str | None) -> None:
        font = self._shared.styles.font(state.paragraph.style, run.find(f"{W}rPr"))
        is_hidden = font.is_hidden or (font.is_white and state.is_on_white)
        for node in run:
            name = name_of(node)
            if name == "fldChar":
                self._field_mark(node, state, None if is_hidden else font.look)
            elif name == "instrText" and self._fields:
                self._fields[-1].instruction += node.text or ""
            elif name == "lastRenderedPageBreak":
                (state.after if state.paragraph.text else state.entries).append(Break.RENDERED)
            elif name == "commentReference":
                key = node.get(f"{W}id")
                quote = self._quoted.pop(key, "") or "".join(self._quotes.pop(key, ()))
                state.after += self._shared.notes.comment(key, str(Text(quote)))
            elif name == "rPr" or is_hidden or not all(field.has_begun_result for field in self._fields):
                continue
            elif name == "br" and node.get(f"{W}type") == "page":
                self._set_apart(state, [Break.FORCED])
            elif name == "t" or name in _SIGNS:
                self._add(_SIGNS.get(name) or in_font(node.text or "", font.name), state, font, link)
            elif name == "sym":
                sign = (
                    chr(int(code[0], 16)) if (code := _CODE.fullmatch(node.get(f"{W}char", ""))) else "\ufffd"
                )
                self._add(in_font(sign, node.get(f"{W}font", "")), state, font, link)
            elif name in ("footnoteReference", "endnoteReference"):
                own_mark = (
                    "".join(run.itertext(f"{W}t")).strip()
                    if is_true(node.get(f"{W}customMarkFollows"))
                    else ""
                )
                self._note(node, own_mark, state)
                is_hidden = bool(own_mark)  # the rest of the run is that mark
            elif name == "ruby":
                self._inline(node.iterfind(f"{W}rubyBase"), state, link)
            elif name in ("drawing", "pict", "object"):
                is_first = not state.paragraph.text and node.find("{*}inline") is not None
                (state.entries if is_first else state.after).extend(self._drawn(node))

    def _add(self, text: str, state: _Open, font: Font, link: str | None) -> None:
        paragraph, look = state.paragraph, font.look
        for open_field in self._fields:
            if self._is_margin and open_field.kind == "PAGE":
                return
            open_field.has_result, link = open_field.has_result or bool(text.strip()), link or open_field.link
        if printed := len(text.strip()):
            paragraph.sizes[font.size] += printed
            paragraph.is_underlined &= font.is_underlined
        paragraph.has_tabs |= "\t" in text and paragraph.sizes.total() > _LONGEST_NUMBER
        paragraph.text.add(text, look._replace(link=link) if link else look)
        for quote in self._quotes.values():
            quote += [text] * (len(quote) < _LONGEST_QUOTE)

    def _field_mark(self, node: Node, state: _Open, look: Look | None) -> None:
        kind = node.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields.append(Field(node))
        elif kind == "separate" and self._fields:
            self._fields[-1].has_begun_result = True
        elif kind == "end":
            self._end_field(state, look)

    def _end_field(self, state: _Open, look: Look | None) -> None:
        """Close the innermost field, and add its text if it stored no result.

        `look` is None if it is hidden.
        """
        ended = self._fields.pop() if self._fields else None
        if not ended or ended.has_result or not look or not all(one.has_begun_result for one in self._fields):
            return
        if ended.kind.startswith("AUTONUM"):
            self._numbered += 1
            state.paragraph.text.add(f"{self._numbered}.", look)
        else:
            is_page = self._is_margin and ended.kind == "PAGE"
            state.paragraph.text.add(PAGE_NUMBER if is_page else ended.shown_without_result(), look)

    def _note(self, reference: Node, own_mark: str, state: _Open) -> None:
        kind = name_of(reference).removesuffix("Reference")
        if not (note := self._shared.notes.take(kind, reference.get(f"{W}id"), own_mark)):
            return
        state.paragraph.text.add(note.mark, Look(frozenset(["superscript"]), note=note.name))
        entries = Story(self._shared, note.part).read(note.content)
        words, text = Text.of(blocks_among(entries), " "), Text()
        text.add("" if own_mark and str(words).startswith(own_mark) else f"{note.mark} ")
        text.extend(words)
        state.after += [text.block("footnote", note=note.name), *asides_among(entries)]

    def _drawn(self, node: Node, alt: str | None = None) -> Iterator[Entry]:
        """Yield the pictures, charts and text boxes in a DrawingML or VML node."""
        name, builder = name_of(node), self._shared.builder
        frame = node.find("{*}docPr")
        if (frame is not None and is_true(frame.get("hidden"))) or "visibility:hidden" in node.get(
            "style", ""
        ):
            return
        if name == "object" and (value_at(node, "{*}OLEObject", "ProgID") or "").startswith("Equation"):
            yield OLD_EQUATION
        elif name in GRAPHICS:
            yield from graphic_items(node, self._part, builder, alt)
        elif name == "txbxContent":
            entries = Story(self._shared, self._part, self._is_margin).read(node)
            yield from (entry for entry in entries if not isinstance(entry, Break))
        elif name == "txBody":
            yield from shape_blocks(node, self._part)
        elif name == "textpath" and (text := Text(node.get("string", ""))):
            yield text.block()
        elif name == "imagedata":
            image = part_at(self._part, node.get(f"{R}id"))
            yield from builder.figure(image.blob if image else None, node.getparent().get("alt"))
        else:
            yield from [EMBEDDED_OBJECT] * (name == "OLEObject")
            is_group = name in ("wgp", "wpc")  # its description is not that of each member
            yield from builder.figure(None, alt if is_group else None)
            for child in node:
                yield from self._drawn(child, None if is_group else alt_of(frame) or alt)


def _block_level(container: Node) -> Iterator[Node]:
    for node in container:
        name = name_of(node)
        if name in ("p", "tbl", "altChunk", "del", "commentRangeStart", "oMathPara", "oMath"):
            yield node
        elif not name.endswith("Pr") and name != "moveFrom":
            yield from _block_level(node)


def _add_deletion(entries: list[Entry], node: Node) -> None:
    """Add one annotation for a tracked deletion.

    Word splits a deletion by runs and editing sessions, so adjacent pieces by one author are merged.
    """
    pieces = [node]
    if (before := node.getprevious()) is not None and _is_same_change(before, node):
        return
    while (following := pieces[-1].getnext()) is not None and _is_same_change(following, node):
        pieces.append(following)
    entries += deletion(node, *pieces)


def _is_same_change(first: Node, second: Node) -> bool:
    return bool(first.tag == second.tag and first.get(f"{W}author") == second.get(f"{W}author"))
