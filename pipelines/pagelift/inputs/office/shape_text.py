"""The paragraphs of a shape or a cell on a slide, or of a text box on a sheet."""

from __future__ import annotations

from collections.abc import Sequence

from pptx.opc.package import Part

from pagelift.inputs.office.equations import M, equation_latex
from pagelift.inputs.office.package import R, address_at, each, is_true, value_at
from pagelift.inputs.pdf.glyphs.encodings import decoded
from pagelift.inputs.structured.archive import Node, integer, name_of
from pagelift.inputs.structured.numerals import numeral
from pagelift.inputs.structured.text import MONOSPACED, Look, Text
from pagelift.records.page import Block

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_BULLETS = tuple(A + name for name in ("buNone", "buChar", "buBlip", "buAutoNum"))
_NUMBER_FORMATS = {
    **{"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"},
    **{"circleNum": "circle", "ea1": "chineseCounting"},
}
# Text that came from WordPerfect has its quotes, dashes and currency signs in a font of that program's.
_WORDPERFECT = {
    first + at: sign
    for first in (0x21, 0xF021)
    for at, sign in enumerate("●○■•∗¶§¡¿«»£¥₧ƒªº½¼¢²ⁿ®©¤¾³‛’‘‟”“–—")
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


def shape_blocks(body: Node | None, part: Part, inherited: Sequence[Node] = ()) -> list[Block]:
    """Return the blocks of a text body.

    `inherited` has the list styles of the layout and the master, the nearest first.
    """
    if body is None:
        return []
    styles = [*body.iterfind(f"{A}lstStyle"), *inherited]
    blocks, listing, counts = list[Block](), Text(), dict[int, tuple[object, int]]()
    for paragraph in body.iterfind(f"{A}p"):
        level = integer(value_at(paragraph, f"{A}pPr", "lvl")) + 1
        chain = [
            *paragraph.iterfind(f"{A}pPr"),
            *(one for style in styles for one in style.iterfind(f"{A}lvl{level}pPr")),
        ]
        text = _text(paragraph, part, chain)
        bullet = next((found for one in chain for found in one.iterchildren(*_BULLETS)), None)
        marker = _marker(bullet, level, counts) if text else None
        # A comment at the end of a line of code may be in another font.
        goes_on = listing and (not text or (not marker and "code" in text.pieces[0][1].styles))
        if goes_on or (text.is_all("code") and not marker):
            listing.extend(text, "\n")
        elif text:
            blocks += [listing.block("code")] if listing else []
            blocks.append(text.block("list_item", level=level, marker=marker) if marker else text.block())
            listing = Text()
    return [*blocks, listing.block("code")] if listing else blocks


def _marker(bullet: Node | None, level: int, counts: dict[int, tuple[object, int]]) -> str | None:
    """Return a paragraph's list marker, and update `counts`: each level's last numbering scheme and value."""
    last = counts.get(level)
    for deeper in [other for other in counts if other >= level]:
        del counts[deeper]
    if bullet is None or name_of(bullet) != "buAutoNum":
        return None if bullet is None or name_of(bullet) == "buNone" else "•"
    scheme, start = bullet.get("type", ""), integer(bullet.get("startAt"), 1)
    number = last[1] + 1 if last and last[0] == (scheme, start) else start
    counts[level] = (scheme, start), number
    number_format = next((name for key, name in _NUMBER_FORMATS.items() if scheme.startswith(key)), "decimal")
    pattern = next((pattern for key, pattern in _PUNCTUATION.items() if scheme.endswith(key)), "{}")
    return pattern.format(numeral(number, number_format))


def _text(paragraph: Node, part: Part, chain: Sequence[Node]) -> Text:
    text = Text()
    usual_font = next(filter(None, (value_at(one, f"{A}defRPr/{A}latin", "typeface") for one in chain)), "")
    for node in paragraph:
        name = name_of(node)
        if name == "br":
            text.add("\n")
        elif name == "m":
            for equation in node.iter(f"{M}oMath"):
                text.add_formula(equation_latex(equation))
                text.add(" " * (equation.getnext() is not None))
        elif name in ("r", "fld") and node.get("type") != "slidenum":
            properties = node.find(f"{A}rPr")
            parts = {name_of(child): child for child in each(properties)}
            font = parts["latin"].get("typeface", "") if "latin" in parts else usual_font
            own = {} if properties is None else properties.attrib
            rise = integer(own.get("baseline", "").rstrip("%"))
            link = address_at(part, parts["hlinkClick"].get(f"{R}id")) if "hlinkClick" in parts else None
            look = Look(link=link).styled(
                bold=is_true(own.get("b")),
                italic=is_true(own.get("i")),
                strikethrough=own.get("strike", "noStrike") != "noStrike",
                superscript=rise > 0,
                subscript=rise < 0,
                code=bool(MONOSPACED.search(font)),
            )
            symbol_font = parts["sym"].get("typeface", "") if "sym" in parts else font
            text.add(in_font(node.findtext(f"{A}t") or "", font, symbol_font).replace("\v", "\n"), look)
    return text


def in_font(text: str, font: str, symbol_font: str | None = None) -> str:
    """Map characters to the Unicode signs that a font such as Symbol or Wingdings shows for them."""
    if font == "WP TypographicSymbols":
        return text.translate(_WORDPERFECT)
    if text.isascii() and not font.lower().startswith(("symbol", "wing", "webd", "zapf")):
        return text
    return "".join(
        decoded(symbol_font or font if "\uf000" <= sign <= "\uf0ff" else font, sign) for sign in text
    )
