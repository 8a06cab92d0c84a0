"""Ways to arrange a part of a page: columns, side bars, cards, key numbers and portraits."""

from __future__ import annotations

from collections.abc import Callable

from training.documents import floats, text, wording
from training.documents.sheet import Sheet, grid
from training.pages import words

Part = Callable[[Sheet, float], str]  # from the width in points

_NARROWEST_COLUMN = 13  # ems
_NARROWEST_TABLE = 200  # points
# How often each part occurs in a genre.
GENRES: dict[str, dict[Part, float]] = {
    "report": {
        text.paragraphs: 8,
        text.items: 4,
        floats.table: 1.5,
        floats.figure: 2,
        text.emphasised: 1.2,
        text.short_lines: 0.3,
    },
    "paper": {
        text.paragraphs: 9,
        floats.formula: 2,
        floats.figure: 1.5,
        floats.table: 1,
        text.items: 1,
        text.references: 0.7,
    },
    "book": {text.paragraphs: 12, text.emphasised: 1, floats.figure: 1, text.items: 0.5},
    "manual": {
        text.paragraphs: 4,
        text.items: 4,
        floats.listing: 2,
        floats.table: 1,
        floats.figure: 1,
        text.emphasised: 1,
    },
    "law": {text.clauses: 4, text.items: 4, text.paragraphs: 3, text.emphasised: 0.7, text.short_lines: 0.5},
    "sheet": {text.fields: 6, text.paragraph: 2, text.items: 1, floats.table: 1, text.short_lines: 0.7},
    "exam": {text.question: 8, text.paragraph: 1, floats.formula: 0.7, floats.figure: 0.5},
    "accounts": {floats.table: 5, text.paragraph: 3},
    "contents": {text.contents: 1},
}


def flow(sheet: Sheet, width: float, genre: str, parts: int) -> str:
    """One part after another, with headings among them."""
    weights = {
        part: weight
        for part, weight in GENRES[genre].items()
        if part is not floats.table or width > _NARROWEST_TABLE
    }
    heading_share, pieces = sheet.pick(0.15, 0.4, 0.6, 0.9) / (1 + (genre == "book")), []
    for _ in range(parts):
        if sheet.chance(heading_share):
            level = sheet.pick(0, 1, 1, 2, 2)
            pieces.append(text.heading(sheet, level))
            if level < 2 and sheet.chance(0.2):
                pieces.append(text.heading(sheet, level + 1))
        pieces.append(sheet.weighted(weights)(sheet, width))
    return "".join(pieces)


def most_columns(sheet: Sheet, width: float) -> int:
    return max(1, int(width / sheet.theme.size / _NARROWEST_COLUMN))


def columns(sheet: Sheet, width: float, genre: str, count: int, parts: int) -> str:
    count, gap = min(count, most_columns(sheet, width)), sheet.between(1.2, 3) * sheet.theme.size
    content = flow(sheet, (width - gap * (count - 1)) / count, genre, parts * count)
    rule = sheet.pick("none", "none", "none", "0.5pt solid #888")
    style = f"columns: {count}; column-gap: {gap:.0f}pt; column-rule: {rule}; margin-bottom: 1.2em"
    return f'<div style="{style}">{content}</div>'


def panel_style(sheet: Sheet) -> str:
    theme = sheet.theme
    return sheet.pick(
        "",
        "",
        f"background: {theme.tint}; padding: 0.8em; border-radius: {sheet.pick(0, 8)}pt",
        f"border: 0.7pt solid {theme.accent}; padding: 0.8em; border-radius: {sheet.pick(0, 8)}pt",
        f"border-top: 1pt solid {theme.accent}; padding-top: 0.4em",
        f"border-left: 0.7pt solid {theme.accent}; padding-left: 0.8em",
        f"background: {theme.accent}; padding: 0.8em; --reversed: white",
    )


def _panel(content: str, style: str) -> str:
    kind = "reversed" if "--reversed" in style else ""
    return f'<div class="{kind}" style="height: 100%; box-sizing: border-box; text-align: left; {style}">{content}</div>'


def side_bar(sheet: Sheet, width: float, genre: str) -> str:
    share = sheet.between(0.22, 0.42)
    parts = [columns(sheet, width * (1 - share) - 20, genre, sheet.pick(1, 1, 2), sheet.pick(2, 3, 4))]
    aside = text.heading(sheet, sheet.pick(1, 2)) + flow(
        sheet, width * share - 20, "report", sheet.pick(1, 2, 3)
    )
    parts.append(_panel(aside, f"font-size: {sheet.pick(0.85, 1)}em; {panel_style(sheet)}"))
    shares, step = [f"{1 - share:.2f}fr", f"{share}fr"], sheet.pick(1, 1, -1)
    return grid(parts[::step], " ".join(shares[::step]), "gap: 20pt; margin-bottom: 1.2em")


def cards(sheet: Sheet, width: float, _genre: str) -> str:
    count, style = min(sheet.pick(2, 3, 3, 4, 5), most_columns(sheet, width) + 1), panel_style(sheet)
    icon, level, is_centred = sheet.pick(0, 0, 24, 40), sheet.pick(1, 2, 2), sheet.chance(0.15)
    bodies: list[Part] = [
        lambda sheet, width: text.paragraph(sheet, width, 1),
        text.items,
        text.short_lines,
        text.fields,
    ]
    body, made = sheet.pick(bodies[0], bodies[0], bodies[1], *bodies), []
    for _ in range(count * sheet.pick(1, 1, 2, 3)):
        content = (
            (floats.photograph(sheet, icon, icon) if icon else "")
            + text.heading(sheet, level)
            + body(sheet, width / count)
        )
        made.append(_panel(content, style + "; text-align: center" * is_centred))
    return grid(made, "1fr " * count, f"gap: {sheet.between(0.8, 2.5)}em; margin: 1em 0; break-inside: auto")


def key_numbers(sheet: Sheet, width: float, _genre: str) -> str:
    """Large numbers with a few words each. They are no headings."""
    count, style, size = sheet.pick(2, 3, 4), panel_style(sheet), sheet.between(1.8, 3.6)
    large = f"font: {sheet.pick('bold', '')} {size}em/1.15 '{sheet.theme.display_font}'; color: {sheet.theme.accent}"
    made = []
    for _ in range(count * sheet.pick(1, 1, 2)):
        form = sheet.pick("{:.0f}%", "${:.1f} bn", "{:.0f}+", "€{:.0f}m", "{:.1f}", "{:.0f},500")
        number = sheet.block("paragraph", form.format(sheet.between(1, 99)), large)
        made.append(
            _panel(
                number + sheet.block("paragraph", words.label(sheet.random, sheet.random.randint(2, 9))),
                style,
            )
        )
    return grid(made, "1fr " * count, f"gap: 1.2em; margin: 1em 0; max-width: {width:.0f}pt")


def portraits(sheet: Sheet, width: float, _genre: str) -> str:
    count, has_story = min(sheet.pick(2, 3, 4, 5), most_columns(sheet, width) + 1), sheet.chance(0.5)
    side, made = min(90, 0.7 * width / count), []
    for _ in range(count * sheet.pick(1, 2)):
        name = sheet.block("heading", wording.proper_name(sheet.random), sheet.theme.headings[2])
        post = sheet.block(
            "paragraph",
            words.label(sheet.random, sheet.random.randint(2, 7), "title"),
            "margin-bottom: 0.5em",
        )
        more = text.paragraph(sheet, longest=2) if has_story else text.fields(sheet, 0)
        made.append(_panel(floats.photograph(sheet, side, side) + name + post + more, ""))
    return grid(made, "1fr " * count, "gap: 1.5em; margin: 1em 0")


def margin_headings(sheet: Sheet, width: float, genre: str) -> str:
    """As in a CV or a leaflet."""
    parts, share = [], sheet.between(0.18, 0.3)
    for _ in sheet.times(2, 5):
        parts.append(
            sheet.block(
                "heading", wording.title(sheet.random, 4), sheet.theme.headings[1] + "; margin-top: 0"
            )
        )
        parts.append(sheet.weighted(GENRES[genre])(sheet, width * (1 - share) - 15))
    return grid(parts, f"{share}fr {1 - share:.2f}fr", "gap: 1.2em 15pt; margin: 1em 0")


def title(sheet: Sheet, is_first_page: bool) -> str:
    theme = sheet.theme
    size = sheet.between(1.8, 4.2) if theme.is_designed else sheet.between(1.2, 2.4)
    align = "center" if sheet.chance(0.1 if theme.is_designed else 0.65) else "left"
    style = f"font: {sheet.pick('bold', 'bold', '')} {size}em/1.15 '{theme.display_font}'; "
    style += f"text-align: {align}; margin-bottom: 0.6em; "
    style += f"color: {sheet.pick(theme.accent, theme.ink) if theme.is_designed else theme.ink}; "
    style += "text-transform: uppercase" * sheet.chance(0.15)
    parts = [sheet.block("title" if is_first_page else "heading", wording.title(sheet.random, 12), style)]
    if is_first_page and not theme.is_designed:
        names = ", ".join(wording.proper_name(sheet.random) for _ in sheet.times(1, 6))
        under = [names, f"<i>{words.label(sheet.random, 7, 'title')}</i>", words.date(sheet.random)]
        style = f"text-align: {align}; font-size: {sheet.pick(1, 1.1, 1.2)}em; margin-bottom: 0.8em"
        parts += [sheet.block("paragraph", line, style) for line in under if sheet.chance(0.6)]
    elif sheet.chance(0.45):
        style = f"font-size: {sheet.between(1.15, 1.6)}em; line-height: 1.3; margin-bottom: 1em; text-align: {align}"
        style += sheet.pick("", "; font-weight: bold", f"; color: {theme.accent}")
        parts.append(sheet.block("paragraph", wording.prose(sheet.random, sheet.pick(1, 2)), style))
    return "".join(parts)
