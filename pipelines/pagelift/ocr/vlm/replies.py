"""Read a model's reply as text, a formula or a table. Nothing of it is kept as markup."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from latex2mathml.converter import convert_to_element
from lxml import etree
from lxml import html as html_tree

_THOUGHTS = re.compile(r"<think>.*?</think>", re.DOTALL)
_FENCE = re.compile(r"^```\w*\s*|\s*```$")
_TOKEN = re.compile(r"<\|\w+\|>|<loc_\d+>|</s>|<end_of_utterance>")
_DOCTAG = re.compile(
    r"</?(?:doctag|text|paragraph|title|caption|footnote|list_item|(?:un)?ordered_list|page_(?:header|footer)"
    r"|section_header_level_\d|code|picture|otsl|_\w+_)>"
)
_FORMULA_TAG = re.compile(r"<formula>(.*?)</formula>", re.DOTALL)
# An amount such as "$5 or $6" is no formula.
_DELIMITED = re.compile(
    r"\$\$(.+?)\$\$|\\\[(.+?)\\\]|\\\((.+?)\\\)|(?<!\\)\$(?!\d[\d.,]*\s[a-z]{2})([^$]+?)\$(?!\d)", re.DOTALL
)
_NO_MATHEMATICS = re.compile(
    r"\\(?:href|url|html\w*|input|include\w*|[gex]?def|(?:re)?newcommand|write|class|style|cssId|require)\b"
)
_ONE_ROW = re.compile(
    r"\\begin\{array\} \{ r \} \{ ((?:(?!\\\\|&).)+) \} \\end\{array\}"
)  # which some models put around a formula
_OTSL_CELL = re.compile(r"<(fcel|ecel|lcel|ucel|xcel|ched|rhed|srow)>")
_STYLE_TAG = re.compile(r"</?(?:[biu]|em|strong|small|su[bp])>")  # which models write into the cells of OTSL
_WIDEST_SPAN = 1000  # slots


class RefusedError(Exception):
    """A reply failed a check. The message completes "was refused, since it ..."."""


class Piece(NamedTuple):
    text: str  # as it shows
    latex: str | None = None


@dataclass
class ReadCell:
    row: int
    column: int
    pieces: list[Piece]
    row_span: int = 1
    column_span: int = 1
    is_head: bool = False


def shown(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _bare(reply: str) -> str:
    printable = "".join(sign for sign in _THOUGHTS.sub("", reply) if sign.isprintable() or sign.isspace())
    return _FENCE.sub("", _TOKEN.sub("", printable).strip())


def as_text(reply: str) -> list[Piece]:
    """Parse a reply into pieces of text and inline formulas."""
    text = _DOCTAG.sub(" ", _FORMULA_TAG.sub(lambda match: f" $${match[1]}$$ ", _bare(reply)))
    text, pieces, position = " ".join(text.split()), [], 0
    for match in _DELIMITED.finditer(text):
        pieces += [Piece(text[position : match.start()]), _formula(next(filter(None, match.groups())))]
        position = match.end()
    return [piece for piece in (*pieces, Piece(text[position:])) if piece.text]


def as_formula(reply: str) -> Piece:
    text = _DOCTAG.sub(" ", _bare(reply)).replace("<formula>", " ").replace("</formula>", " ")
    return _formula(re.sub(r"^(?:\$\$?|\\[\[(])|(?:(?<!\\)\$\$?|\\[\])])$", "", text.strip()))


def _formula(latex: str) -> Piece:
    latex = " ".join(latex.split())
    if "&" in latex and "\\begin" not in latex:  # the rows of an alignment, without their environment
        latex = f"\\begin{{aligned}} {latex} \\end{{aligned}}"
    latex = single[1] if (single := _ONE_ROW.fullmatch(latex)) else latex
    if "\\text" in latex:  # dollars within its text would end the formula in Markdown
        latex = re.sub(r"(?<!\\)\$(.+?)(?<!\\)\$", r"} \1 \\text{", latex)
    unescaped = re.sub(r"\\[\\{}$]", "", latex)
    is_balanced = (
        unescaped.count("{") == unescaped.count("}")
        and sorted(re.findall(r"\\begin\{(.*?)\}", latex)) == sorted(re.findall(r"\\end\{(.*?)\}", latex))
        and "$" not in unescaped
    )
    if not is_balanced or _NO_MATHEMATICS.search(latex):
        raise RefusedError("is not valid LaTeX")
    try:
        text = html.unescape("".join(convert_to_element(latex.replace("{aligned}", "{split}")).itertext()))
    except Exception as error:  # the converter's errors have no common class
        raise RefusedError("is not valid LaTeX") from error
    return Piece(text, latex)


def as_table(reply: str, notation: Literal["otsl", "html"]) -> list[ReadCell]:
    cells = (_from_otsl if notation == "otsl" else _from_html)(_bare(reply))
    slots = [
        (cell.row + down, cell.column + across)
        for cell in cells
        for down in range(cell.row_span)
        for across in range(cell.column_span)
    ]
    rows, columns = (1 + max((slot[axis] for slot in slots), default=0) for axis in (0, 1))
    if len(slots) < 2 or not len(slots) == len(set(slots)) == rows * columns:
        raise RefusedError("is not a valid grid")
    return cells


def _from_otsl(text: str) -> list[ReadCell]:
    """Parse a table in OTSL. A short row is padded with empty cells, as the models' own programs do."""
    rows = [parts for row in text.split("<nl>") if (parts := _OTSL_CELL.split(row)[1:])]
    owners: dict[tuple[int, int], ReadCell] = {}
    cells, width = [], max(map(len, rows), default=0)
    for row, parts in enumerate(rows):
        parts += ["ecel", ""] * ((width - len(parts)) // 2)
        for column, (tag, content) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
            if tag in ("lcel", "ucel", "xcel"):
                if not (cell := owners.get((row, column - 1) if tag == "lcel" else (row - 1, column))):
                    raise RefusedError("is not a valid grid")
                cell.row_span = max(cell.row_span, row - cell.row + 1)
                cell.column_span = max(cell.column_span, column - cell.column + 1)
            else:
                cells.append(
                    cell := ReadCell(row, column, as_text(_STYLE_TAG.sub("", content)), is_head=tag == "ched")
                )
            owners[row, column] = cell
    return cells


def _from_html(text: str) -> list[ReadCell]:
    cells, taken = list[ReadCell](), set[tuple[int, int]]()
    try:
        for row, element in enumerate(html_tree.fromstring(text.replace("<br", " <br")).iter("tr")):
            column = 0
            for own in element.iterchildren("td", "th"):
                while (row, column) in taken:
                    column += 1
                down, across = (int(own.get(name, 1)) for name in ("rowspan", "colspan"))
                if not (down > 0 and across > 0 and down * across <= _WIDEST_SPAN):
                    raise ValueError
                cells.append(
                    ReadCell(row, column, as_text(own.text_content()), down, across, own.tag == "th")
                )
                taken |= {(row + y, column + x) for y in range(down) for x in range(across)}
    except (etree.ParserError, ValueError) as error:
        raise RefusedError("is not a valid grid") from error
    return cells
