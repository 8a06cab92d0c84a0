"""What stands around a page's text: running headers and footers, rows of tabs, and menus."""

from __future__ import annotations

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.parts import pictures
from training.whole_pages.sheet import Sheet, div, span

MENU_WIDTH = 120  # points
_LARGEST_SIZE = 12  # points


def margin(sheet: Sheet, role: str, side: float, place: str) -> str:
    """`role` is "header" or "footer", and `place` the CSS that says how far from the page's edge it is."""
    if sheet.chance(0.25):
        return ""
    entries = _entries(sheet, role)
    if role == "header" and len(entries) > 1 and sheet.chance(0.1):  # in ruled boxes, as in a datasheet
        boxes = "".join(
            div(entry, "flex: 1; border: 0.6pt solid; padding: 3pt; margin-left: -0.6pt") for entry in entries
        )
        return div(
            boxes,
            f"position: absolute; {place}; left: {side}pt; right: {side}pt; display: flex; font-size: 8pt; line-height: 1.1",
        )
    spread = sheet.pick("center", "flex-end", "flex-start") if len(entries) == 1 else "space-between"
    if len(entries) == 2 and sheet.chance(0.4):
        spread = sheet.pick("flex-end", "flex-start")
    style = f"position: absolute; {place}; left: {side}pt; right: {side}pt; display: flex; gap: 2em; "
    style += f"justify-content: {spread}; text-align: left; line-height: 1.2; "
    style += f"font-size: {min(sheet.theme.size * sheet.between(0.7, 1.2), _LARGEST_SIZE):.1f}pt; "
    style += sheet.pick(
        "", "", "font-style: italic; ", "font-weight: bold; ", "text-transform: uppercase; ", "color: #777; "
    )
    rule = f"border-{'bottom' if role == 'header' else 'top'}: 0.5pt solid; padding: 2pt 0"
    band = f"background: {sheet.theme.accent}; color: white; padding: 4pt"
    style += sheet.weighted({"": 10, rule: 5, band: 2 if sheet.theme.is_designed else 0.4})
    return div("".join(entries), style)


def _entries(sheet: Sheet, role: str) -> list[str]:
    random, is_designed = sheet.random, sheet.theme.is_designed
    page = sheet.pick("{}", "{}", "{}", "<b>{}</b>", "Page {}", "- {} -", "Page {} of 312", "3-{}", "{}/312")
    page = page.format(random.randint(1, 300))
    name = sheet.pick("{}", "{}", "{}", "Chapter 4. {}", "2.3 {}").format(wording.title(random, 9))
    other = sheet.pick(wording.title(random), words.date(random), f"© {wording.proper_name(random)}")
    texts = sheet.pick(
        [page], [page], [name], [name, page], [page, name], [name, other], [name, page, other], [f"{name} | {page}"],
        [f"{name}<br>{other}", page], [f"<b>{name}</b><br>{other}", f"{words.date(random)}<br>{page}"],
    )  # fmt: skip
    if is_designed and role == "header" and sheet.chance(0.3):
        texts = [wording.title(random, 3) for _ in sheet.times(3, 9)]
        texts[1] = f"<b>{texts[1]}</b>"
    logo = [pictures.logo(sheet, role)] if role == "header" and sheet.chance(0.1) else []
    return logo + [sheet.block(role, text) for text in texts]


def menu(sheet: Sheet, edge: str) -> str:
    """The document's sections, down the left or right edge of a page."""
    theme, gap, rule = sheet.theme, sheet.between(0.2, 1.2), sheet.pick("none", "0.4pt solid #aaa")
    looks = ["", "", "", "font-weight: bold", "margin-left: 0.8em", f"color: {theme.accent}"]
    entries = (
        span(
            wording.title(sheet.random, 3),
            f"display: block; padding: {gap / 2}em 0; border-bottom: {rule}; {sheet.pick(*looks)}",
        )
        for _ in sheet.times(5, 20)
    )
    ground = sheet.pick("", f"background: {theme.tint}", f"background: {theme.accent}; color: white")
    style = (
        f"position: absolute; top: 0; bottom: 0; {edge}: 0; width: {MENU_WIDTH - 30}pt; text-align: left; "
    )
    style += f"padding: {sheet.between(50, 120)}pt 12pt; font-size: 7.5pt; line-height: 1.2; {ground}"
    return div(sheet.block("lines", div("".join(entries), "width: 100%"), "display: flex"), style)
