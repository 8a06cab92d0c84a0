"""Tables, as a page's generator sets them: of numbers, of text, of keys with values, and several in a row."""

from __future__ import annotations

import re

from training.table_pages import words
from training.table_pages.genres import random_table
from training.table_pages.html_pages import HtmlDocument
from training.whole_pages import wording
from training.whole_pages.parts import text
from training.whole_pages.parts.captions import titled
from training.whole_pages.sheet import Sheet, div, grid

NARROWEST_TABLE = 200  # points
_CELL_COLOUR = re.compile(r"(?<=; )color: #\w{6}")  # by which the generator of tables marks its cells


def table(sheet: Sheet, width: float) -> str:
    if sheet.chance(0.42):
        return sheet.pick(text_table, text_table, text_table, key_table, stacked_tables)(sheet, width)
    if sheet.chance(0.04):
        return long_tables(sheet, width)
    if width > 2 * NARROWEST_TABLE and sheet.chance(0.1):
        return grid([table(sheet, width / 2 - 12) for _ in range(2)], "1fr 1fr", "gap: 24pt")
    size = min(sheet.theme.size * sheet.pick(1, 1, 0.9, 0.8), width / 24)
    made = random_table(sheet.random, 0.85 * width / size)
    made.is_wide |= sheet.theme.is_designed
    html = HtmlDocument(sheet.random, is_for_browser=True).table(made, f"font-size: {size:.1f}pt", size)
    html = _CELL_COLOUR.sub("", html)
    if sheet.theme.is_designed and sheet.chance(0.6):
        head = sheet.pick(f"background: {sheet.theme.accent}; color: white", f"color: {sheet.theme.accent}")
        html = html.replace("#dde6ee", "transparent").replace(
            "<tr>", f'<tr style="{head}">', made.header_rows
        )
    style = "" if made.is_wide else f"width: fit-content; margin: 0 {sheet.pick('auto', '0')}"
    return titled(sheet, sheet.block("table", html, style), "Table", sheet.chance(0.8))


class Look:
    """How the tables of one series are set."""

    def __init__(self, sheet: Sheet) -> None:
        theme = sheet.theme
        self.is_ruled = sheet.chance(0.55)
        across = sheet.pick(
            f"border-bottom: 0.6pt solid {theme.accent}", "border-bottom: 0.4pt solid #999", ""
        )
        rule = sheet.pick("border: 0.5pt solid #999", "border: 0.5pt solid") if self.is_ruled else across
        self.stripe = sheet.pick("", "", f"background: {theme.tint}") if rule else f"background: {theme.tint}"
        self.cell = f"{rule}; padding: {sheet.between(0.1, 0.8)}em 0.5em; "
        self.cell += f"vertical-align: {sheet.pick('top', 'top', 'middle')}"
        shade = sheet.pick(
            f"background: {theme.accent}; color: white", f"background: {theme.tint}", "background: #ccc", ""
        )
        self.head = f"font-weight: {sheet.pick(700, 700, 700, 400)}; text-align: {sheet.pick('left', 'center')}; {shade}"
        if not shade:
            self.head += sheet.pick("", f"color: {theme.accent}")
        self.label = sheet.pick("font-weight: bold", "", "", f"font-weight: bold; {shade}")
        self.whole = f"width: {sheet.pick(100, 100, 100, 70)}%; border-collapse: collapse; text-align: left; "
        self.whole += f"font-size: {sheet.pick(0.85, 1)}em; line-height: {sheet.between(1.15, 1.6)}"

    def row(self, texts: list[str], style: str = "", span: int = 1) -> str:
        first, *others = texts
        cells = [f'<td colspan="{span}" style="{self.cell}; {self.label * (span == 1)}">{first}']
        cells += [f'<td style="{self.cell}">{other}' for other in others]
        return f'<tr style="{style}">{"".join(cells)}'

    def block(self, sheet: Sheet, rows: list[str]) -> str:
        return sheet.block("table", f'<table style="{self.whole}">{"".join(rows)}</table>')


def text_table(sheet: Sheet, width: float) -> str:
    """A table whose cells hold sentences and lists, as in a register of risks, or are left empty to be filled in."""
    look, count = Look(sheet), max(2, min(sheet.pick(2, 2, 3, 4, 5, 6), int(width / sheet.theme.size / 9)))
    kinds = [
        sheet.pick("words", "words", "sentence", "sentence", "prose", "list", "list") for _ in range(1, count)
    ]
    filled = sheet.pick(1, 1, 1, 0.85, 0.85, 0.1, 0) if look.is_ruled or not look.stripe else 0.95
    rows = [look.row([wording.title(sheet.random)], look.head, count)] if sheet.chance(0.12) else []
    if sheet.chance(0.8) or filled < 0.5:
        heads = [wording.title(sheet.random, 3) for _ in range(count)]
        rows.append(look.row([heads[0] * sheet.chance(0.85), *heads[1:]], look.head))
    for index in sheet.times(2, sheet.pick(3, 8)):
        if sheet.chance(0.06):
            rows.append(look.row([wording.title(sheet.random)], look.head, count))
        texts = [cell_text(sheet, kind) if sheet.chance(filled) else "" for kind in kinds]
        rows.append(look.row([wording.title(sheet.random, 4), *texts], look.stripe * (index % 2)))
    return titled(sheet, look.block(sheet, rows), "Table", is_above=True)


def cell_text(sheet: Sheet, kind: str) -> str:
    if kind == "words":
        return wording.title(sheet.random, 4)
    if kind == "sentence":
        return wording.sentence(sheet.random)
    if kind == "prose":
        return "".join(div(wording.sentence(sheet.random), "margin-bottom: 0.5em") for _ in sheet.times(1, 3))
    marker = f'<span style="display: inline-block; width: 1.3em; text-indent: 0">{sheet.theme.bullet}</span>'
    style = f"padding-left: 1.3em; text-indent: -1.3em; margin-bottom: {sheet.theme.item_gap}em"
    return "".join(
        div(marker + words.label(sheet.random, sheet.random.randint(2, 13)), style) for _ in sheet.times(1, 4)
    )


def long_tables(sheet: Sheet, width: float) -> str:
    """Rates or measurements in small print, in one table or in two side by side."""
    look, count = Look(sheet), sheet.pick(1, 2, 2)
    look.cell, look.whole = (
        f"{look.cell}; padding: 0 0.3em; text-align: center",
        f"{look.whole}; font-size: 7pt",
    )
    numbers, length = (
        [words.amounts(sheet.random) for _ in range(max(2, min(6, int(width / count / 55))))],
        sheet.random.randint(12, 28),
    )
    head, made = look.row([words.word(sheet.random)[:7].title() for _ in numbers], look.head), []
    for _ in range(count):
        rows = [head, *(look.row([number() for number in numbers]) for _ in range(length))]
        made.append(text.heading(sheet, 2) + look.block(sheet, rows))
    return grid(made, "1fr " * count, f"gap: {sheet.between(1, 4)}em; margin-bottom: 1em")


def key_table(sheet: Sheet, _width: float) -> str:
    """Keys with their values, in rules."""
    look, colon = Look(sheet), sheet.pick("", ":")
    look.cell += "; border: 0.5pt solid #777; padding: 0.15em 0.5em"
    look.label += sheet.pick("", "", "; text-align: right")
    filled, numbers = sheet.pick(1, 1, 0.8, 0), words.amounts(sheet.random)
    rows = [look.row([wording.title(sheet.random)], look.head, 2)] if sheet.chance(0.4) else []
    for _ in sheet.times(2, 7):
        value = sheet.pick(numbers(), wording.title(sheet.random)) if sheet.chance(filled) else ""
        rows.append(
            look.row([wording.title(sheet.random, 3) + colon, value], "").replace("<td", '<td width="50%"', 1)
        )
    return div(look.block(sheet, rows), "margin: 0.5em 0")


def stacked_tables(sheet: Sheet, width: float) -> str:
    """Tables that are set alike, with no more than a gap, a heading or a line of text between them."""
    look, count = Look(sheet), max(2, min(sheet.pick(2, 3, 4, 6), int(width / sheet.theme.size / 8)))
    look.whole += "; table-layout: fixed"
    look.cell += "; border: 0.5pt solid #555" * (look.is_ruled or sheet.chance(0.5))
    heads, numbers = [wording.title(sheet.random, 2) for _ in range(count)], words.amounts(sheet.random)
    between, parts = sheet.pick("gap", "heading", "heading", "text"), []
    for _ in sheet.times(2, 5):
        if between != "gap":
            parts.append(text.heading(sheet, 2) if between == "heading" else text.lead_in(sheet))
        rows = [look.row(heads, look.head)]
        rows += [
            look.row([wording.title(sheet.random, 2), *(numbers() for _ in heads[1:])])
            for _ in sheet.times(1, 4)
        ]
        parts.append(div(look.block(sheet, rows), "margin: 0.2em 0 1.3em"))
    return "".join(parts)
