"""Whole pages in HTML, with their margins. What does not fit on a page is cut off at the end of a line."""

from __future__ import annotations

from random import Random

from training.documents import arrangements, floats, text, wording
from training.documents.sheet import Sheet, grid
from training.documents.theme import random_theme
from training.pages import words

# Width and height in points, each with how often it occurs.
_PORTRAIT = {(595, 842): 6, (612, 792): 4, (468, 680): 1}
_LANDSCAPE = {(842, 595): 3, (960, 540): 2, (1190, 842): 2}
_SCRIPTS = {"latin": 16, "cyrillic": 1, "cjk": 2}
_PLAIN_GENRES = {
    "paper": 5,
    "book": 3,
    "report": 4,
    "manual": 3,
    "law": 2.5,
    "sheet": 2,
    "exam": 1,
    "accounts": 1.2,
    "contents": 1,
}
_DESIGNED_GENRES = {"report": 10, "accounts": 1.5, "manual": 0.5, "contents": 0.4}
_OF_SHORT_PARTS = ("sheet", "exam")
_STYLE = """
body {margin: 0} sup {line-height: 0; font-size: 0.7em} svg {max-width: 100%} code {font-size: 0.9em}
.page {position: relative; overflow: hidden; break-after: page; box-sizing: border-box}
.reversed, .reversed * {color: white !important; fill-opacity: 1}
.reversed .block, .reversed td {background: none !important}
.marked .block, .marked .block * {color: var(--mark) !important}
.marked .block text {fill: var(--mark) !important}
"""


def document(random: Random, pages: int) -> tuple[str, list[str]]:
    """HTML, and the role of each block. The body's class "marked" gives each block's text its own colour."""
    sizes = _LANDSCAPE if random.random() < 0.25 else _PORTRAIT
    width, height = random.choices(list(sizes), list(sizes.values()))[0]
    roles: list[str] = []
    body = "".join(_page(random, roles, width, height) for _ in range(pages))
    style = f"@page {{size: {width}pt {height}pt; margin: 0}} .page {{width: {width}pt; height: {height - 1}pt}} {_STYLE}"
    return f'<!doctype html><meta charset="utf-8"><style>{style}</style><body class="">{body}</body>', roles


def _page(random: Random, roles: list[str], width: float, height: float) -> str:
    is_designed = random.random() < (0.9 if width > height else 0.35)
    sheet = Sheet(random, random_theme(random, is_designed), roles)
    theme = sheet.theme
    side = sheet.between(28, 60) if is_designed else sheet.between(45, min(110, 0.17 * width))
    top, foot = sheet.between(55, 95), sheet.between(50, 85)
    is_slide = width > height and width < 1000 and sheet.chance(0.35)
    size = sheet.between(13, 22) if is_slide else theme.size
    header = _margin(sheet, "header", side, f"top: {sheet.between(0.25, 0.6) * top:.0f}pt")
    room = width - 2 * side
    if is_slide:
        body = _slide(sheet, room)
    elif width > 1000:  # two pages on one sheet
        halves = [
            _within(_body(sheet, room / 2 - side), f"height: {height - top - foot}pt") for _ in range(2)
        ]
        body = grid(halves, "1fr 1fr", f"gap: {2 * side}pt")
    else:
        body = _body(sheet, room)
    notes = text.footnotes(sheet) if sheet.chance(0.12 if is_designed else 0.25) else ""
    footer = _margin(sheet, "footer", side, f"bottom: {sheet.between(0.25, 0.6) * foot:.0f}pt")
    inner = _within(body, "flex: 1; min-height: 150pt") + notes
    style = f"font: {size:.1f}pt/{theme.leading:.2f} '{theme.font}'; color: {theme.ink}; text-align: {theme.align}; "
    style += f"padding: {top}pt {side}pt {foot}pt; display: flex; flex-direction: column"
    if is_designed and sheet.chance(0.08):
        style += f"; background: {theme.tint}"
    return wording.in_script(
        f'<div class="page" style="{style}">{header}{inner}{footer}</div>', sheet.weighted(_SCRIPTS)
    )


def _within(content: str, height: str) -> str:
    """What is too much flows into further columns, which are out of sight."""
    return f'<div style="{height}; columns: 1; column-fill: auto; column-gap: 2000pt; overflow: hidden">{content}</div>'


def _body(sheet: Sheet, width: float) -> str:
    is_designed = sheet.theme.is_designed
    genre, parts = sheet.weighted(_DESIGNED_GENRES if is_designed else _PLAIN_GENRES), []
    if sheet.chance(0.55 if is_designed else 0.2):
        parts.append(arrangements.title(sheet, is_first_page=sheet.chance(0.1 if is_designed else 0.6)))
    count = (
        sheet.pick(1, 2, 2, 3, 3, 4)
        if is_designed
        else sheet.pick(1, 1, 1, 2 if genre in ("paper", "law", "report") else 1)
    )
    if not is_designed:
        if not parts and count == 1 and sheet.chance(0.45):
            parts.append(text.paragraph_end(sheet))
        if count == 1 and sheet.chance(0.05):
            parts.append(arrangements.margin_headings(sheet, width, genre))
        return "".join(parts) + arrangements.columns(
            sheet, width, genre, count, sheet.pick(1, 3, 5, 6, 7, 8) * (1 + (genre in _OF_SHORT_PARTS))
        )
    kinds = {None: 8, arrangements.side_bar: 4, arrangements.cards: 4, arrangements.key_numbers: 1.5}
    kinds |= {arrangements.portraits: 0.7, arrangements.margin_headings: 0.7}
    for _ in sheet.times(2, 4):
        if sheet.chance(0.35):
            parts.append(text.heading(sheet, sheet.pick(0, 0, 1)))
        if arrange := sheet.weighted(kinds):
            parts.append(arrange(sheet, width, genre))
        else:
            parts.append(arrangements.columns(sheet, width, genre, count, sheet.pick(1, 2, 3, 5)))
    return "".join(parts)


def _slide(sheet: Sheet, width: float) -> str:
    heading = sheet.block(
        "heading",
        sheet.pick(wording.title(sheet.random, 9), words.label(sheet.random, sheet.random.randint(4, 18))),
        sheet.theme.headings[0] + f"; font-size: {sheet.between(1.3, 2)}em; margin: 0 0 0.7em",
    )
    if sheet.chance(0.25):
        return heading + arrangements.cards(sheet, width / 2, "report")
    count = sheet.pick(1, 2)
    kinds: list[arrangements.Part] = [text.items, text.items, floats.figure, floats.table, text.paragraph]
    parts = [sheet.pick(*kinds)(sheet, width / count) for _ in range(count)]
    return heading + grid(parts, "1fr " * count, "gap: 1.5em")


def _margin(sheet: Sheet, role: str, side: float, place: str) -> str:
    if sheet.chance(0.25):
        return ""
    random, number = sheet.random, sheet.random.randint(1, 300)
    page = sheet.pick("{}", "{}", "{}", "Page {}", "- {} -", "Page {} of 312").format(number)
    name, other = (
        wording.title(random, 9),
        sheet.pick(wording.title(random), words.date(random), f"© {wording.proper_name(random)}"),
    )
    entries = sheet.pick(
        [page],
        [name],
        [name, page],
        [page, name],
        [name, other],
        [name, page, other],
        [f"{name} | {page}"],
        [f"{name}<br>{other}", page],
    )
    if sheet.theme.is_designed and role == "header" and sheet.chance(0.25):  # a row of tabs
        entries = [wording.title(random, 2) for _ in sheet.times(3, 8)]
    spread = sheet.pick("center", "flex-end", "flex-start") if len(entries) == 1 else "space-between"
    style = f"position: absolute; {place}; left: {side}pt; right: {side}pt; "
    style += f"display: flex; justify-content: {spread}; text-align: left; "
    style += f"font-size: {min(sheet.theme.size * sheet.between(0.7, 1.05), 11):.1f}pt; line-height: 1.2; "
    style += sheet.pick(
        "", "", "font-style: italic; ", "font-weight: bold; ", "text-transform: uppercase; ", "color: #777; "
    )
    style += f"border-{'bottom' if role == 'header' else 'top'}: 0.5pt solid; padding: 2pt 0" * sheet.chance(
        0.3
    )
    return f'<div style="{style}">{"".join(sheet.block(role, entry) for entry in entries)}</div>'
