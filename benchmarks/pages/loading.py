"""Read a page's truth and a parser's Markdown into forms that can be compared.

The truth's first line is `page N`. Each later line is one block, in reading order:

    text           a paragraph, a list item or a line of code; ` … ` stands for a formula or other text that is left out
    # text         a heading
    #? text        a heading or not, as the parser likes
    = text         a line that may also be a row of a table: a label with its value, an entry of a table of contents
    ~ text         may be left out, and may be a heading
    | a | b |      a row of a table; a cell `<` is part of the one to its left, and `^` of the one above.
                   An empty line ends the table
    {  and  }      on lines of their own: what is between is a flow of its own, and may stand anywhere on the page
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from lxml import html
from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["list", "code", "lheading"])
_MARKS = {"#? ": "either", "# ": "heading", "= ": "row", "~ ": "optional"}

Grid = list[list[str]]
Span = tuple[int, int]  # in the output's letters


@dataclass
class Block:
    kind: str
    flow: int
    text: str = ""
    grid: Grid = field(default_factory=list)
    span: Span | None = None


@dataclass
class Output:
    letters: str = ""
    words: Counter[str] = field(default_factory=Counter)
    edges: set[int] = field(default_factory=lambda: {0})  # where blocks and cells begin and end
    headings: list[tuple[int, int, str]] = field(default_factory=list)
    tables: list[tuple[int, int, Grid]] = field(default_factory=list)


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", re.sub(r"\\[a-zA-Z]+", " ", text)).casefold()
    return re.findall(
        r"[\u3040-\u9fff]|\d+|[^\W\d_\u3040-\u9fff]+",
        "".join(c for c in plain if not unicodedata.combining(c)),
    )


def letters(text: str) -> str:
    return "".join(words(text))


def read_truth(source: str) -> tuple[int, list[Block]]:
    first, *lines = (line.strip() for line in source.strip().splitlines())
    blocks: list[Block] = []
    flows, count, table = [0], 0, None
    for line in lines:
        if line.startswith("|"):
            if table is None:
                blocks.append(table := Block("table", flows[-1]))
            row: list[str] = []
            for cell in (cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]):
                above = table.grid[-1][len(row) :] if table.grid else []
                row.append(row[-1] if cell == "<" else above[0] if cell == "^" else letters(cell))
            table.grid.append(row)
            continue
        table = None
        if line == "{":
            flows.append(count := count + 1)
        elif line == "}":
            flows.pop()
        elif line:
            mark = next((mark for mark in _MARKS if line.startswith(mark)), "")
            blocks += [
                Block(_MARKS.get(mark, "text"), flows[-1], part) for part in line[len(mark) :].split(" … ")
            ]
    return int(first.removeprefix("page ")), blocks


def _grid_of(table: html.HtmlElement) -> Grid:
    cells: dict[tuple[int, int], str] = {}
    for y, row in enumerate(table.xpath("./tr | ./*/tr")):
        x = 0
        for cell in row.iterchildren("td", "th"):
            while (y, x) in cells:
                x += 1
            down, across = (
                int(n) if (n := cell.get(key, "")).isdigit() else 1 for key in ("rowspan", "colspan")
            )
            cells |= {
                (y + j, x + i): letters(cell.text_content()) for j in range(down) for i in range(across)
            }
    height, width = (max(axis) + 1 for axis in zip((0, 0), *cells, strict=True))
    return [[cells.get((y, x), "") for x in range(width)] for y in range(height)]


def read_output(markdown: str) -> Output:
    markdown = re.sub(r"(?<!\\)\[\^([^\]\s-]+)[^\]\s]*\]:?", r"\1", markdown)  # a note's mark
    output = Output()

    def add(text: str | None) -> None:
        output.letters += letters(text or "")
        output.words.update(words(text or ""))

    def visit(node: html.HtmlElement) -> None:
        start = len(output.letters)
        add(node.text)
        for child in node:
            if isinstance(child.tag, str):
                visit(child)
            add(child.tail)
        end = len(output.letters)
        output.edges |= {start, end}
        if re.fullmatch("h[1-6]", node.tag) and end > start:
            output.headings.append((start, end, node.text_content()))
        elif node.tag == "table":
            output.tables.append((start, end, _grid_of(node)))

    visit(html.fragment_fromstring(_MARKDOWN.render(markdown), create_parent="div"))
    return output
