"""Read a PDF page's own text, and the vector marks around it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import Any

from pymupdf import mupdf

from pagelift.core.geometry import Box, touching, union
from pagelift.core.items import Style, TextLine, Word
from pagelift.core.text import is_cjk
from pagelift.sources.drawings import Drawings, read_drawings
from pagelift.sources.fonts import FontCheck, monospaced
from pagelift.sources.pdf import PdfCanvas

_ASCENT, _DESCENT = 0.8, 0.22
_PAINTED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
_BOLD_NAME = re.compile(r"bold|black|heavy|demi|[-,]medi\b|cmbx|sfbx", re.IGNORECASE)
_HAN_FONT = re.compile(
    r"sim(sun|hei)|song|kai|ming|mincho|ms.?gothic|[^ -~]", re.IGNORECASE
)  # Latin is half width
# Ligatures, and the radicals and presentation forms that some fonts give in place of plain letters.
_VARIANTS = re.compile("[\u2e80-\u2fdf\ufb00-\ufb06\ufb50-\ufdff\ufe70-\ufefc]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff\ud800-\udfff\ufffe\uffff]")
_SYMBOL_BULLETS = str.maketrans(dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf0fc\uf076\uf06c\uf06e\uf0a8", "•"))


@dataclass
class TextLayer:
    canvas: PdfCanvas
    drawings: Drawings
    lines: list[TextLine] = field(default_factory=list)
    hidden: list[TextLine] = field(default_factory=list)  # as OCR programs lay under a scan
    garbled: list[TextLine] = field(default_factory=list)  # in a font whose character map is wrong
    watermarks: list[TextLine] = field(default_factory=list)
    upright_vertical: bool = False  # most text runs down the page in upright Chinese or Japanese


def read_text_layer(canvas: PdfCanvas) -> TextLayer:
    layer = TextLayer(canvas, read_drawings(canvas))
    links, fonts = canvas.links(), FontCheck()
    shown: list[tuple[TextLine, dict[str, Any]]] = []
    raws = [raw for block in canvas.text_page().extractRAWDICT()["blocks"] for raw in block.get("lines", ())]
    mono = monospaced(raws)
    for raw in raws:
        for span in raw["spans"]:
            span["mono"] = span["font"] in mono
        painted = [span for span in raw["spans"] if span["alpha"] and span["char_flags"] & _PAINTED]
        line = _line(raw, painted or raw["spans"], links)
        if line is None or not canvas.bounds.holds_centre_of(line.box):
            continue
        if not painted:
            layer.hidden.append(line)
        elif _is_watermark(raw, line, canvas.bounds):
            layer.watermarks.append(line)
        else:
            shown.append((line, raw))
            fonts.add(raw, line.rotation)
    wrong = fonts.wrong()
    for line, raw in shown:
        bad = sum(len(span["chars"]) for span in raw["spans"] if span["font"] in wrong)
        (layer.garbled if bad >= min(3, len(line.text)) else layer.lines).append(line)
    layer.lines = _stack_vertical(_without_doubles(layer.lines))
    vertical = sum(len(line.text) for line in layer.lines if line.face == "vertical")
    layer.upright_vertical = 2 * vertical > sum(len(line.text) for line in layer.lines)
    return layer


def _clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = _VARIANTS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text).translate(_SYMBOL_BULLETS))


def _line(raw: dict[str, Any], spans: list[dict[str, Any]], links: list[tuple[Box, str]]) -> TextLine | None:
    if not spans:
        return None
    dx, dy = raw["dir"]
    rotation = (0 if dx > 0 else 180) if abs(dx) >= abs(dy) else (90 if dy > 0 else 270)
    main = max(spans, key=lambda span: len(span["chars"]))
    words = _without_letter_spacing(list(_words(spans, main, rotation, links)), spans)
    if not words:
        return None
    if words[0].text == "\ufffd" and words[1:2] and words[1].spaced and words[1].text[0].isalnum():
        words[0] = words[0]._replace(text="•")  # a bullet from a font of symbols with no character map
    ink = union(word.box for word in words)
    size, box = max(main["size"], 0.1), ink
    if rotation == 0 and abs(dy) < 0.02 and not raw["wmode"]:
        tall = median(word.box.height for word in words)  # one symbol's box may be absurd
        size = tall if size < 0.25 * tall else size  # a Type 3 font may state any size
        baseline = main["origin"][1]
        box = Box(ink.x0, baseline - _ASCENT * size, ink.x1, baseline + _DESCENT * size)
        box = box if box.y_overlap(ink) > 0.4 * tall else ink
        ink = ink.clip(box.grow(0, 0.5 * size))
    face = "vertical" if raw["wmode"] else f"{main['font']} {main['color']:x}"
    return TextLine(words, box, size, rotation=rotation, ink=ink, face=face)


def _words(
    spans: list[dict[str, Any]], main: dict[str, Any], rotation: int, links: list[tuple[Box, str]]
) -> Iterator[Word]:
    spaced, last = False, ""
    for span in spans:
        style = _style(span, main, rotation)
        run: list[dict[str, Any]] = []
        for char in (*span["chars"], None):
            if char and not char["c"].isspace():
                # Word writes each mathematical letter twice, the second time with no width.
                if not (run and char["c"] > "\uffff" and char["c"] == run[-1]["c"] and _is_flat(char)):
                    run.append(char)
                continue
            if text := _clean("".join([c["c"] for c in run])):
                box = union([c["bbox"] for c in run])
                link = next((uri for area, uri in links if area.holds_centre_of(box)), None)
                # Letter-spaced Chinese gets spaces from the extractor that nobody typed.
                spaced = spaced and not (last and is_cjk(last) and is_cjk(text[0]))
                yield Word(text, box, spaced, style._replace(link=link) if link else style)
                spaced, last = False, text[-1]
            run = []
            if char:
                spaced, last = True, last if char["synthetic"] else ""


def _is_flat(char: dict[str, Any]) -> bool:
    return bool(char["bbox"][2] - char["bbox"][0] < 0.01)


def _without_letter_spacing(words: list[Word], spans: list[dict[str, Any]]) -> list[Word]:
    """The extractor puts a space after each letter of a spaced-out title. Only the wider gaps are real."""
    if len(words) < 3 or not all(len(word.text) == 1 and word.text.isalpha() for word in words[:-1]):
        return words
    invented = sum(char["synthetic"] for span in spans for char in span["chars"])
    gaps = [b.box.x0 - a.box.x1 for a, b in pairwise(words)]
    usual, size = median(gaps), spans[0]["size"]
    if 2 * invented < len(gaps) or not 0 < usual < 0.5 * size or any(word.style.italic for word in words):
        return words
    rest = (
        word._replace(spaced=gap > usual + 0.15 * size) for word, gap in zip(words[1:], gaps, strict=True)
    )
    return [words[0], *rest]


def _style(span: dict[str, Any], main: dict[str, Any], rotation: int) -> Style:
    flags, font = span["flags"], span["font"]
    raised = rotation == 0 and main["origin"][1] - span["origin"][1] > 0.2 * main["size"]
    return Style(
        bold=bool(flags & 16 or span["char_flags"] & mupdf.FZ_STEXT_BOLD or _BOLD_NAME.search(font)),
        italic=bool(flags & 2),
        code=span["mono"]
        and not any(is_cjk(char["c"]) for char in span["chars"][:40])
        and not _HAN_FONT.search(font),
        superscript=raised and span["size"] < 0.9 * main["size"],
    )


def _is_watermark(raw: dict[str, Any], line: TextLine, page: Box) -> bool:
    """Slanted or very large, and either see-through or pale. Slanted chart labels are small and dark."""
    span = raw["spans"][0]
    slanted = min(map(abs, raw["dir"])) > 0.15
    large = line.size > 0.04 * min(page.width, page.height)
    faint = span["alpha"] < 180
    pale = all(150 < channel < 245 for channel in span["color"].to_bytes(4)[1:])
    return (slanted and (large or faint or pale)) or (
        faint and line.size > 0.07 * min(page.width, page.height)
    )


def _without_doubles(lines: list[TextLine]) -> list[TextLine]:
    """Shadows and imitated bold draw a line twice."""
    doubles = set()
    for first, second in touching([line.box for line in lines]):
        short, long = sorted((first, second), key=lambda index: (len(lines[index].text), -index))
        if (
            lines[short].text in lines[long].text
            and lines[short].box.share_in(lines[long].box.grow(0.5)) > 0.7
        ):
            doubles.add(short)
    return [line for index, line in enumerate(lines) if index not in doubles]


def _stack_vertical(lines: list[TextLine]) -> list[TextLine]:
    """Vertical writing is often set one character at a time, each below the last."""
    stacks: list[list[TextLine]] = []
    for line in lines:
        above = stacks[-1][-1] if stacks else None
        if above and all(len(one.text) == 1 and is_cjk(one.text) for one in (above, line)):
            a, b = (one.box.rotated_back(line.rotation) for one in (above, line))
            if abs(a.cx - b.cx) < 0.6 * line.size and 0.3 < (b.cy - a.cy) / line.size < 1.35:
                stacks[-1].append(line)
                continue
        stacks.append([line])
    result = []
    for stack in stacks:
        if len(stack) < 3:
            result += stack
            continue
        box, first = union(line.box for line in stack), stack[0]
        word = Word("".join(line.text for line in stack), box, False, first.words[0].style)
        result.append(
            TextLine([word], box, first.size, rotation=(first.rotation + 90) % 360, face="vertical")
        )
    return result
