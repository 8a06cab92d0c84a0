"""Collect pieces of styled text, and make a block of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, get_args

from pagelift.records.page import NOWHERE, Block, BlockType, Span, StyleName
from pagelift.records.spans import pieces
from pagelift.records.text.scripts import as_script

MONOSPACED = re.compile(r"mono(?!type)|courier|consol[ae]|menlo|monaco|\bcode\b|typewriter", re.IGNORECASE)
_SPACES = re.compile(r"[^\S\n]+")
_LINE_END = re.compile(r" ?\n[ \n]*")
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
_CHECK_BOXES = str.maketrans(dict.fromkeys("☐", " [ ] ") | dict.fromkeys("☑☒", " [x] "))
_STYLE_NAMES: tuple[StyleName, ...] = get_args(StyleName)


class Look(NamedTuple):
    styles: frozenset[StyleName] = frozenset()
    link: str | None = None
    latex: str | None = None
    note: str | None = None

    def styled(self, **states: bool | None) -> Look:
        """Return a copy with styles switched on or off. None leaves a style as it is."""
        kept = {name: name in self.styles for name in _STYLE_NAMES}
        kept_or_set = kept | {name: on for name, on in states.items() if on is not None}
        return self._replace(styles=frozenset(name for name in _STYLE_NAMES if kept_or_set[name]))


PLAIN = Look()


class Text:
    """A paragraph or a cell while it is being read. White space is collapsed, and a line feed ends a line."""

    def __init__(self, text: str = "", look: Look = PLAIN) -> None:
        self.pieces: list[tuple[str, Look]] = []
        self._has_print = False
        self.add(text, look)

    def __bool__(self) -> bool:
        return self._has_print

    def __str__(self) -> str:
        return self.with_spans(one_line=True)[0]

    @classmethod
    def of(cls, blocks: Iterable[Block], between: str = "\n") -> Text:
        """Flatten blocks, for a place that holds only text, such as a cell or a footnote."""
        whole = cls()
        for block in blocks:
            whole.add(between if whole else "")
            if block.latex:
                whole.add_formula(block.latex)
            elif block.cells:
                for cell in block.cells:
                    whole.add(" | " if cell.column else "\n")
                    whole._add_finished(cell.text, cell.spans)
            else:
                whole.add(f"{block.marker} " if block.marker else "")
                whole._add_finished(block.text or block.alt or "", block.spans)
        return whole

    def _add_finished(self, text: str, spans: list[Span] | None) -> None:
        for part, span in pieces(text, spans or ()):
            self.add(part, Look(frozenset(span.styles), span.link, span.latex, span.note), is_finished=True)

    def add(self, text: str, look: Look = PLAIN, is_finished: bool = False) -> None:
        if not (text := _UNPRINTED.sub("", text)):
            return
        if not is_finished and look.styles & {"superscript", "subscript"} and (word := text.strip()):
            text = text.replace(word, as_script(word, "superscript" in look.styles))
        self.pieces.append((text, look))
        self._has_print = self._has_print or not text.isspace()

    def extend(self, other: Text, end: str = "") -> None:
        self.pieces += other.pieces
        self._has_print = self._has_print or bool(other)
        self.add(end)

    def add_formula(self, latex: str) -> None:
        """Add an inline formula. Its text is the LaTeX too, since its signs alone could mislead: ½ as 12."""
        self.add(latex, Look(frozenset(["math"]), latex=latex))

    def add_check_box(self, is_checked: bool) -> None:
        self.add("☒" if is_checked else "☐")

    def is_all(self, style: StyleName) -> bool:
        return self._has_print and all(
            style in look.styles for text, look in self.pieces if not (text.isspace() or look.note)
        )

    def remove(self, style: StyleName) -> None:
        self.pieces = [(text, look._replace(styles=look.styles - {style})) for text, look in self.pieces]

    def with_spans(self, one_line: bool = False) -> tuple[str, list[Span] | None]:
        parts, spans, length, gap = list[str](), list[Span](), 0, ""
        for raw, look in self._merged():
            text = _LINE_END.sub(" " if one_line else "\n", _SPACES.sub(" ", raw.translate(_CHECK_BOXES)))
            gap += text[: len(text) - len(text.lstrip())]
            if not (core := text.strip()):
                continue
            gap = "" if not length else "\n" if "\n" in gap else gap[:1]
            start = length + len(gap)
            length = start + len(core)
            parts += [gap, core]
            gap = text[len(text.rstrip()) :]
            if look != PLAIN:
                styles = [name for name in _STYLE_NAMES if name in look.styles]
                spans.append(
                    Span(
                        start=start,
                        end=length,
                        styles=styles,
                        link=look.link,
                        latex=look.latex,
                        note=look.note,
                    )
                )
        return "".join(parts), spans or None

    def _merged(self) -> Iterator[tuple[str, Look]]:
        """Join neighbours that look alike, also across a space that looks otherwise."""
        looks: list[Look] = []
        for text, look in self.pieces:
            follows_text = looks and not (looks[-1].latex or looks[-1].note)
            looks.append(looks[-1] if follows_text and text.isspace() else look)
        for look, group in groupby(zip(self.pieces, looks, strict=True), lambda pair: pair[1]):
            texts = [text for (text, _), _ in group]
            yield from ((text, look) for text in (texts if look.latex or look.note else ["".join(texts)]))

    def list_item(self, marker: str, level: int) -> Block:
        """Return the text as a list item. A check box marker goes into the text, since it is content."""
        if marker.translate(_CHECK_BOXES) == marker:
            return self.block("list_item", level=level, marker=marker)
        whole = Text(marker)
        whole.extend(self)
        return whole.block("list_item", level=level)

    def block(self, kind: BlockType = "paragraph", **fields: Any) -> Block:
        if kind == "code":
            lines = "".join(text for text, _ in self.pieces).replace("\xa0", " ").split("\n")
            return Block(
                type=kind, bbox=NOWHERE, text="\n".join(map(str.rstrip, lines)).strip("\n"), **fields
            )
        text, spans = self.with_spans(one_line=kind != "paragraph")
        if kind == "paragraph" and spans and spans[0].latex == text:
            return formula(text)
        return Block(type=kind, bbox=NOWHERE, text=text, spans=spans, **fields)


def formula(latex: str) -> Block:
    return Block(type="formula", bbox=NOWHERE, text=latex, latex=latex)
