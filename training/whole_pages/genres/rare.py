"""Kinds of page that are too rare among the others to be learned: contents pages, worksheets, openers and others."""

from __future__ import annotations

from collections.abc import Callable

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.genres import business, continued, records
from training.whole_pages.parts import arrangements, floats, lists, pictures, tables, text
from training.whole_pages.parts.captions import titled
from training.whole_pages.sheet import Sheet, div, grid


def rare_body(sheet: Sheet, width: float, height: float, is_landscape: bool) -> str:
    """`width` and `height` are the room that it has."""
    if sheet.chance(0.13):
        return continued.full_table(sheet, width, height)
    if is_landscape:
        return _dense_slide(sheet, width)
    kinds = {
        _contents_page: 4, _worksheet: 4, _opener: 2, records.receipt: 1.5, business.invoice: 6, business.menu: 2,
        continued.last_rows: 3.5, continued.short_page: 1, continued.pair_among_lines: 1.5,
    }  # fmt: skip
    return str(sheet.weighted(kinds)(sheet, width))


def _contents_page(sheet: Sheet, width: float) -> str:
    """Its title may be smaller than its entries. The parts that it lists have no page number, and are no headings."""
    name = sheet.pick(
        "Contents", "Table of Contents", "CONTENTS", "List of Figures", wording.title(sheet.random, 2)
    )
    style = f"{sheet.theme.headings[sheet.pick(0, 0, 1, 2)]}; margin: {sheet.pick(0, 0, 3)}em 0 {sheet.between(0.8, 3)}em"
    parts = [sheet.block("heading", name, style) if sheet.chance(0.7) else ""]
    look = f"font-size: {sheet.pick(1, 1.1, 1.2)}em; margin: 1.2em 0 0.8em; "
    look += f"color: {sheet.pick('inherit', sheet.theme.accent)}"
    look += sheet.pick("", "; font-weight: bold", "; text-decoration: underline")
    has_parts, entries = sheet.chance(0.5), []
    for number in sheet.times(2, 4):
        if has_parts:
            part = f"{sheet.pick('Part', 'Unit', 'Chapter')} {text.ROMAN[number].upper()}. {wording.title(sheet.random, 12)}"
            entries.append(sheet.block("entry", part, look))
        entries.append(lists.contents(sheet, width))
    return "".join(parts) + div(
        "".join(entries), sheet.pick("", "", f"font-family: '{sheet.theme.display_font}'; font-weight: bold")
    )


def _small_table(sheet: Sheet, width: float) -> str:
    """Two or three columns between level rules. The later ones may be left for the reader to fill in."""
    random, count, is_blank = sheet.random, sheet.pick(2, 2, 3), sheet.chance(0.4)
    value: Callable[[], str] = sheet.pick(
        words.amounts(random), lambda: words.name(random), lambda: str(random.randint(1, 60))
    )
    rule, across = "border-bottom: 0.7pt solid", sheet.pick("", "", "border-bottom: 0.3pt solid #aaa")
    cell = f"padding: {sheet.between(0.1, 0.5)}em 1em {sheet.between(0.1, 0.5)}em 0.2em"
    align = sheet.pick("left", "left", "right", "center")

    def row(texts: list[str], style: str) -> str:
        aligns = ["left"] + [align] * (count - 1)
        return "<tr>" + "".join(
            f'<td style="{cell}; text-align: {side}; {style}">{own}'
            for own, side in zip(texts, aligns, strict=True)
        )

    rows = [
        row(
            [wording.title(random, 4) for _ in range(count)], f"font-weight: bold; {rule * sheet.chance(0.8)}"
        )
    ]
    for _ in sheet.times(3, 12):
        rows.append(
            row([wording.title(random, 2), *("" if is_blank else value() for _ in range(1, count))], across)
        )
    style = f"border-collapse: collapse; border-top: 0.7pt solid; {rule}; min-width: {sheet.pick(0, 0.5, 1) * width:.0f}pt"
    table = sheet.block(
        "table", f'<table style="{style}; font-size: {sheet.pick(0.8, 1)}em">{"".join(rows)}</table>'
    )
    return titled(sheet, table, "Table", is_above=True)


def _worksheet(sheet: Sheet, width: float) -> str:
    parts = []
    for _ in sheet.times(2, 4):
        parts += [
            text.heading(sheet) if sheet.chance(0.5) else "",
            sheet.pick(text.paragraph, lists.items)(sheet, width),
        ]
        parts.append(
            sheet.pick(_small_table, _small_table, tables.stacked_tables, floats.figure)(sheet, width)
        )
    return "".join(parts)


def _opener(sheet: Sheet, width: float) -> str:
    """A chapter's first page. Its author's name is no heading, though it stands alone."""
    theme, align = sheet.theme, f"text-align: {sheet.pick('left', 'left', 'center')}"
    case = sheet.pick("", "text-transform: uppercase")
    number = sheet.pick("Chapter {}.", "CHAPTER {}", "Part {}").format(sheet.random.randint(1, 20))
    look = f"font-family: '{theme.display_font}'; font-size: {sheet.between(1.1, 2)}em; "
    look += f"{align}; {case}; margin-bottom: 0.6em"
    parts = [
        div("", f"height: {sheet.between(0, 90)}pt"),
        sheet.block("heading", number, look) if sheet.chance(0.6) else "",
    ]
    parts.append(
        sheet.block("heading", wording.title(sheet.random), f"{look}; font-weight: {sheet.pick(400, 700)}")
    )
    parts.append(div("", "border-top: 0.5pt solid #aaa; margin: 1em 0") * sheet.chance(0.4))
    style = f"font-family: '{sheet.pick(theme.font, theme.display_font)}'; {align}; {case}; "
    style += f"margin: {sheet.between(1, 4)}em 0"
    parts.append(sheet.block("byline", wording.proper_name(sheet.random, sheet.pick(2, 3)), style))
    return "".join(parts) + arrangements.flow(sheet, width, "book", sheet.pick(1, 3))


def _dense_slide(sheet: Sheet, width: float) -> str:
    """Its title is a whole sentence, far larger than the rest."""
    theme = sheet.theme
    topic = sheet.block("header", wording.title(sheet.random, 4), f"font-size: 1.2em; color: {theme.accent}")
    style = f"font: {sheet.pick('', '', 'bold')} {sheet.between(1.8, 3)}em/1.3 '{theme.display_font}'; "
    style += f"margin-bottom: {sheet.between(0.6, 2)}em; max-width: {sheet.pick(70, 100)}%; text-align: left"
    title = sheet.block("heading", words.label(sheet.random, sheet.random.randint(5, 20)), style)
    columns = [
        text.heading(sheet, 1) + text.paragraph(sheet, longest=1) + pictures.chart(sheet, width / 3 - 20)
        for _ in range(3)
    ]
    bodies = [tables.text_table(sheet, width), arrangements.cards(sheet, 0.7 * width, "report")]
    return topic * sheet.chance(0.6) + title + sheet.pick(*bodies, grid(columns, "1fr 1fr 1fr", "gap: 20pt"))
