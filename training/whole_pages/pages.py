"""Whole pages in HTML. What does not fit on a page is cut off at the end of a line."""

from __future__ import annotations

from random import Random
from typing import Literal

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.genres import business, records
from training.whole_pages.genres.forms import form_body, till_receipt
from training.whole_pages.genres.grids import grid_body
from training.whole_pages.genres.rare import rare_body
from training.whole_pages.genres.sparse import sparse_body
from training.whole_pages.genres.textbook import textbook_body
from training.whole_pages.parts import arrangements, floats, lists, margins, tables, text
from training.whole_pages.parts.arrangements import Part
from training.whole_pages.sheet import Sheet, div, grid
from training.whole_pages.theme import random_theme

Series = Literal[
    "usual", "rare", "sparse", "forms", "receipts", "grids", "textbook"
]  # which kinds of page a document has

# Width and height in points, each with how often it occurs.
_PORTRAIT: dict[tuple[int, int], float] = {(595, 842): 6, (612, 792): 4, (468, 680): 1}
_LANDSCAPE = {(842, 595): 3, (960, 540): 2, (1190, 842): 1.5}
_TILL_ROLLS: dict[tuple[int, int], float] = {(226, 420): 1, (250, 380): 1, (280, 480): 1}
_WIDEST_SINGLE_PAGE = 1000  # points; a wider sheet holds two pages
_PLAIN_GENRES = {
    "paper": 4, "book": 3, "report": 4, "manual": 3.5,
    "readme": 1.3, "law": 2.5, "sheet": 1.5, "exam": 1, "accounts": 3, "contents": 1,
}  # fmt: skip
_DESIGNED_GENRES = {"report": 10, "accounts": 2.5, "manual": 0.5, "contents": 0.5}
_OF_SHORT_PARTS = ("sheet", "exam")
_OFTEN_IN_COLUMNS = ("paper", "law", "report")
# Kinds of plain page that have an arrangement of their own. None is any other.
_WHOLE_PAGES: dict[Part | None, float] = {
    None: 30,
    records.safety_sheet: 2.5,
    records.letter: 1,
    arrangements.cover: 0.8,
    records.receipt: 0.6,
    business.invoice: 3,
    business.menu: 0.6,
}
# None is plain columns.
_DESIGNED_ARRANGEMENTS = {
    None: 9, arrangements.side_bar: 4, arrangements.cards: 4, arrangements.key_numbers: 1.5, arrangements.portraits: 1.1,
    arrangements.margin_headings: 0.7, arrangements.icon_rows: 1.2, arrangements.inset: 0.5, arrangements.box: 0.6,
    arrangements.headed_columns: 1.2, arrangements.charts: 1,
}  # fmt: skip
_BODIES: dict[Series, Part] = {
    "sparse": sparse_body,
    "forms": form_body,
    "grids": grid_body,
    "textbook": textbook_body,
}
_STYLE = """
body {margin: 0} sup {line-height: 0; font-size: 0.7em} svg, img {max-width: 100%} code {font-size: 0.9em}
a {color: inherit; text-decoration: none} table {line-height: inherit}
.page {position: relative; contain: strict; break-after: page; box-sizing: border-box}
.reversed, .reversed * {color: white !important} .reversed text {fill: white}
.reversed * {background: none !important}
"""


def document(random: Random, pages: int, series: Series = "usual") -> tuple[str, list[str]]:
    """HTML, and the role of each block."""
    sizes = _LANDSCAPE if random.random() < 0.22 else _PORTRAIT
    sizes = {"forms": _PORTRAIT, "grids": _PORTRAIT, "textbook": _PORTRAIT, "receipts": _TILL_ROLLS}.get(
        series, sizes
    )
    width, height = random.choices(list(sizes), list(sizes.values()))[0]
    roles: list[str] = []
    body = "".join(_page(random, roles, width, height, series) for _ in range(pages))
    style = f"@page {{size: {width}pt {height}pt; margin: 0}} .page {{width: {width}pt; height: {height - 1}pt}} {_STYLE}"
    return f'<!doctype html><meta charset="utf-8"><style>{style}</style><body>{body}</body>', roles


def _page(random: Random, roles: list[str], width: float, height: float, series: Series) -> str:
    is_landscape, is_rare = width > height, series != "usual"
    is_designed = random.random() < (0.9 if is_landscape else 0.3) and series in ("usual", "rare")
    sheet = Sheet(random, random_theme(random, is_designed), roles)
    if series == "receipts":
        return f'<div class="page">{till_receipt(sheet)}</div>'
    theme = sheet.theme
    side = sheet.between(28, 60) if is_designed else sheet.between(40, min(120, 0.19 * width))
    top, foot = sheet.between(45, 105), sheet.between(45, sheet.pick(85, 85, 170))
    is_slide = not is_rare and is_landscape and width < _WIDEST_SINGLE_PAGE and sheet.chance(0.4)
    has_menu = is_designed and not (is_slide or is_rare) and sheet.chance(0.25 if is_landscape else 0.05)
    menu_edge = sheet.pick("left", "left", "right")
    room = width - 2 * side - margins.MENU_WIDTH * has_menu

    header = margins.margin(sheet, "header", side, f"top: {sheet.between(0.2, 0.6) * top:.0f}pt")
    menu = margins.menu(sheet, menu_edge) if has_menu else ""
    if series in _BODIES:
        body = _BODIES[series](sheet, room)
        header *= sheet.chance(0.4)
    elif is_rare:
        body = rare_body(sheet, room, height - top - foot, is_landscape)
    elif is_slide:
        body = _slide(sheet, room)
    elif width > _WIDEST_SINGLE_PAGE:
        halves = [
            _within(_body(sheet, room / 2 - side), f"height: {height - top - foot}pt") for _ in range(2)
        ]
        body = grid(halves, "1fr 1fr", f"gap: {2 * side}pt")
    else:
        body = _body(sheet, room)
    notes = text.footnotes(sheet) if sheet.chance(0.12 if is_designed else 0.22) and not is_rare else ""
    footer = margins.margin(
        sheet, "footer", side, f"bottom: {foot - sheet.between(25, min(60, foot - 12)):.0f}pt"
    )

    footer *= series in ("usual", "rare") or (series != "grids" and sheet.chance(0.4))
    size = sheet.between(9, 21) if is_slide else theme.size
    style = f"font: {size:.1f}pt/{theme.leading:.2f} '{theme.font}'; color: {theme.ink}; text-align: {theme.align}; "
    style += f"padding: {top}pt {side}pt {foot}pt; display: flex; flex-direction: column; "
    style += f"padding-{menu_edge}: {side + margins.MENU_WIDTH * has_menu}pt; "
    style += f"background: {theme.tint}" * (is_designed and sheet.chance(0.08))
    content = _within(body, "flex: 1; min-height: 150pt") + notes
    content = header + (menu + content if menu_edge == "left" else content + menu) + footer
    return wording.in_script(
        f'<div class="page" style="{style}">{content}</div>', sheet.weighted(wording.SCRIPTS)
    )


def _within(content: str, height: str) -> str:
    """What is too much flows into further columns, which are out of sight."""
    return div(content, f"{height}; columns: 1; column-fill: auto; column-gap: 2000pt; overflow: hidden")


def _body(sheet: Sheet, width: float) -> str:
    return _designed_body(sheet, width) if sheet.theme.is_designed else _plain_body(sheet, width)


def _plain_body(sheet: Sheet, width: float) -> str:
    if whole := sheet.weighted(_WHOLE_PAGES):
        return str(whole(sheet, width))
    genre, parts = sheet.weighted(_PLAIN_GENRES), []
    count = sheet.pick(1, 1, 1, 1, 2, 2, 2, 3) if genre in _OFTEN_IN_COLUMNS else 1
    if sheet.chance(0.22):
        parts.append(div("", f"height: {sheet.pick(0, 0, 0, 50, 150)}pt"))
        parts.append(arrangements.title(sheet, is_first_page=sheet.chance(0.5)))
    elif count == 1 and sheet.chance(0.4):
        parts.append(text.paragraph_end(sheet))
    if count == 1 and sheet.chance(0.15):
        parts.append(
            sheet.pick(arrangements.margin_headings, arrangements.inset, arrangements.box)(
                sheet, width, genre
            )
        )
    elif count > 1 and sheet.chance(0.2):
        parts.append(sheet.pick(floats.figure, tables.table)(sheet, width))
    length = sheet.pick(0 if parts else 1, 2, 3, 5, 6, 7, 8, 9) * (1 + (genre in _OF_SHORT_PARTS))
    if count > 1 and sheet.chance(0.3):  # something wide interrupts the columns
        length = sheet.pick(0, length)
        parts += [
            arrangements.columns(sheet, width, genre, count, sheet.pick(1, 2)),
            sheet.pick(floats.figure, tables.table)(sheet, width),
        ]
    return "".join(parts) + arrangements.columns(sheet, width, genre, count, length)


def _designed_body(sheet: Sheet, width: float) -> str:
    genre, parts = sheet.weighted(_DESIGNED_GENRES), []
    count = sheet.pick(1, 1, 2) if genre == "accounts" else sheet.pick(1, 2, 2, 3, 3, 4)
    if sheet.chance(0.07):
        parts.append(arrangements.banner(sheet, width, genre))
    elif sheet.chance(0.55):
        parts.append(arrangements.title(sheet, is_first_page=sheet.chance(0.1)))
    for _ in sheet.times(sheet.pick(1, 2, 2), 3):
        if sheet.chance(0.35):
            parts.append(text.heading(sheet, sheet.pick(0, 0, 1)))
        if arrange := sheet.weighted(_DESIGNED_ARRANGEMENTS):
            parts.append(arrange(sheet, width, genre))
        else:
            parts.append(arrangements.columns(sheet, width, genre, count, sheet.pick(1, 2, 3, 4)))
    return "".join(parts)


def _slide(sheet: Sheet, width: float) -> str:
    title = sheet.pick(wording.title(sheet.random, 9), words.label(sheet.random, sheet.random.randint(4, 22)))
    style = sheet.theme.headings[0] + f"; font-size: {sheet.between(1.3, 2.6)}em; margin: 0 0 0.7em"
    topic = ""
    if sheet.chance(0.3):  # the part of the talk, in small type above the title
        topic = sheet.block(
            "header", wording.title(sheet.random, 4), f"font-size: 0.9em; color: {sheet.theme.accent}"
        )
    heading = topic + sheet.block("heading", title, style)
    if sheet.chance(0.3):
        return heading + sheet.pick(arrangements.cards, arrangements.key_numbers)(sheet, width / 2, "report")
    count, has_headings = sheet.pick(1, 2, 2, 3), sheet.chance(0.4)
    kinds: list[Part] = [lists.items, lists.items, floats.figure, floats.figure, tables.table, text.paragraph]
    parts = [
        (text.heading(sheet, 2) if has_headings else "") + sheet.pick(*kinds)(sheet, width / count)
        for _ in range(count)
    ]
    return heading + grid(parts, "1fr " * count, "gap: 1.5em")
