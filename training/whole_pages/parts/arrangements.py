"""Ways to arrange a part of a page: columns, side bars, cards, key numbers and portraits."""

from __future__ import annotations

from collections.abc import Callable

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.genres import records
from training.whole_pages.parts import floats, lists, pictures, tables, text
from training.whole_pages.sheet import Sheet, div, grid, span
from training.whole_pages.theme import MONOSPACE

Part = Callable[[Sheet, float], str]  # from the width in points

_NARROWEST_COLUMN = 13  # ems
_NARROWEST_CHART = 160  # points
# How often each part occurs in a genre.
GENRES: dict[str, dict[Part, float]] = {
    "report": {
        text.paragraphs: 8, lists.items: 4, tables.table: 1.5, floats.figure: 2.5, text.emphasised: 1.2,
        records.short_lines: 0.3, records.facts: 0.2, lists.glossary: 0.2, records.addresses: 0.15,
    },
    "paper": {
        text.paragraphs: 9, floats.formula: 2, floats.figure: 1.8, tables.table: 1.2, lists.items: 1,
        lists.references: 0.7, text.run_in_sections: 1.2,
    },
    "book": {text.paragraphs: 12, text.emphasised: 1, floats.figure: 1.5, lists.items: 1, lists.glossary: 0.3},
    "manual": {
        text.paragraphs: 2, text.paragraph: 3, lists.items: 4, floats.listing: 2, tables.table: 1.5,
        floats.figure: 2, text.emphasised: 1, text.short_paragraphs: 0.8,
    },
    "readme": {floats.listing: 3, floats.introduced_listing: 6, text.paragraph: 2, lists.items: 1.5},
    "law": {
        lists.clauses: 5, lists.items: 3, text.paragraphs: 3, text.emphasised: 0.7, records.short_lines: 0.4,
        lists.glossary: 0.5, records.addresses: 0.3,
    },
    "sheet": {
        records.fields: 5, text.paragraph: 2, lists.items: 1, tables.table: 1.5, records.short_lines: 0.7,
        records.form: 1.5, records.addresses: 0.7,
    },
    "exam": {lists.question: 8, text.paragraph: 1, floats.formula: 0.7, floats.figure: 0.5, tables.table: 0.4},
    "accounts": {tables.table: 5, text.paragraph: 2},
    "contents": {lists.contents: 6, lists.index: 1},
}  # fmt: skip


def flow(sheet: Sheet, width: float, genre: str, parts: int) -> str:
    """One part after another, with headings among them."""
    weights = {
        part: weight
        for part, weight in GENRES[genre].items()
        if part is not tables.table or width > tables.NARROWEST_TABLE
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
    is_typewritten = sheet.theme.font in MONOSPACE
    return max(1, int(width / sheet.theme.size / _NARROWEST_COLUMN / (1 + is_typewritten)))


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
        lists.items,
        records.short_lines,
        records.facts,
    ]
    body, made = sheet.pick(bodies[0], bodies[0], bodies[1], *bodies), []
    for _ in range(count * sheet.pick(1, 1, 2, 3)):
        content = (
            (pictures.icon(sheet, icon) if icon else "")
            + text.heading(sheet, level)
            + body(sheet, width / count)
        )
        made.append(_panel(content, style + "; text-align: center" * is_centred))
    return grid(made, "1fr " * count, f"gap: {sheet.between(0.8, 2.5)}em; margin: 1em 0; break-inside: auto")


def key_numbers(sheet: Sheet, width: float, _genre: str) -> str:
    """Large numbers with a few words each. They are no headings."""
    count, style, size = sheet.pick(2, 3, 4), panel_style(sheet), sheet.between(1.8, 3.6)
    large = f"font: {sheet.pick('bold', '')} {size}em/1.15 '{sheet.theme.display_font}'; color: {sheet.theme.accent}"
    label_style, has_icons, is_label_first = (
        sheet.pick("", "font-weight: bold"),
        sheet.chance(0.3),
        sheet.chance(0.3),
    )
    made = []
    for _ in range(count * sheet.pick(1, 1, 2, 3)):
        form = sheet.pick("{:.0f}%", "${:.1f} bn", "{:.0f}+", "€{:.0f}m", "{:.1f}", "{:.0f},500")
        number = sheet.block("paragraph", form.format(sheet.between(1, 99)), large)
        label = sheet.block("paragraph", words.label(sheet.random, sheet.random.randint(2, 9)), label_style)
        content = (pictures.icon(sheet, 28) if has_icons else "") + (
            label + number if is_label_first else number + label
        )
        made.append(_panel(content, style))
    return grid(made, "1fr " * count, f"gap: 1.2em; margin: 1em 0; max-width: {width:.0f}pt")


def portraits(sheet: Sheet, width: float, _genre: str) -> str:
    count, has_story = min(sheet.pick(2, 3, 4, 5), most_columns(sheet, width) + 1), sheet.chance(0.5)
    side, made = min(90, 0.7 * width / count), []
    for _ in range(count * sheet.pick(1, 2)):
        # A name is a heading only where a story follows it.
        role = "heading" if has_story else "paragraph"
        name = sheet.block(role, wording.proper_name(sheet.random), sheet.theme.headings[2])
        post = sheet.block(
            "paragraph",
            words.label(sheet.random, sheet.random.randint(2, 7), "title"),
            "margin-bottom: 0.5em",
        )
        more = text.paragraph(sheet, longest=2) if has_story else records.facts(sheet)
        made.append(_panel(pictures.photograph(sheet, side, side) + name + post + more, ""))
    return grid(made, "1fr " * count, "gap: 1.5em; margin: 1em 0")


def icon_rows(sheet: Sheet, width: float, _genre: str) -> str:
    """A picture, an icon or a large number beside each short section."""
    kind, count, rows = sheet.pick("icon", "photograph", "number"), sheet.pick(1, 2), []
    side = sheet.between(60, 100) if kind == "photograph" else sheet.between(24, 44)
    for number in sheet.times(2, 5):
        if kind == "number":
            mark = sheet.block(
                "paragraph", f"{number + 1:02}", f"font: bold 2.2em sans-serif; color: {sheet.theme.accent}"
            )
        else:
            mark = pictures.icon(sheet, side) if kind == "icon" else pictures.photograph(sheet, side, side)
        section = text.heading(sheet, 2) + sheet.pick(text.paragraph, text.paragraph, lists.items)(
            sheet, width / count
        )
        rows.append(grid([mark, section], f"{side}pt 1fr", "gap: 1em"))
    return grid(rows, "1fr " * count, "gap: 1em 2em; margin: 1em 0")


def headed_columns(sheet: Sheet, width: float, _genre: str) -> str:
    """Columns that each hold several short sections, and are read one after the other."""
    count, level, icon = (
        min(sheet.pick(2, 3, 4), most_columns(sheet, width)),
        sheet.pick(1, 2),
        sheet.pick(0, 0, 36),
    )
    body, has_titles, made = sheet.pick(lists.items, lists.items, text.paragraphs), sheet.chance(0.4), []
    for _ in range(count):
        sections = [text.heading(sheet, level - 1) if has_titles else ""]
        for _ in sheet.times(2, 4):
            sections += [
                pictures.icon(sheet, icon) if icon else "",
                text.heading(sheet, level),
                body(sheet, width / count),
            ]
        made.append("".join(sections))
    return grid(made, "1fr " * count, f"gap: {sheet.between(1.2, 3)}em; margin: 1em 0; text-align: left")


def charts(sheet: Sheet, width: float, _genre: str) -> str:
    """Small charts in rows, each under its own title."""
    count = max(1, min(sheet.pick(2, 3, 4), int(width / _NARROWEST_CHART)))
    draw = sheet.pick(pictures.chart, pictures.chart, pictures.bars, pictures.ring)
    made = [text.heading(sheet, 2) + draw(sheet, width / count - 20) for _ in range(count * sheet.pick(1, 2))]
    return grid(made, "1fr " * count, "gap: 1.5em 20pt; margin: 1em 0")


def inset(sheet: Sheet, width: float, _genre: str) -> str:
    """Text that flows round a figure or a quotation."""
    own = width * sheet.between(0.3, 0.5)
    content = sheet.pick(floats.figure, floats.figure, text.emphasised)(sheet, own)
    style = sheet.pick("float: right; margin-left: 1.2em", "float: left; margin-right: 1.2em")
    prose = text.paragraphs(sheet, width) + text.paragraphs(sheet, width)
    return div(div(content, f"{style}; width: {own:.0f}pt") + prose, "display: flow-root")


def box(sheet: Sheet, width: float, _genre: str) -> str:
    """A framed aside with a title, as in a textbook."""
    theme = sheet.theme
    bar = sheet.pick(f"background: {theme.accent}; color: white", "border-bottom: 0.7pt solid", "")
    title = sheet.block("heading", wording.title(sheet.random), f"font-weight: bold; padding: 0.5em; {bar}")
    body = div(
        flow(sheet, width - 20, "book", 1) + lists.items(sheet, width) * sheet.chance(0.5), "padding: 0.5em"
    )
    return div(
        title + body, f"margin: 1em 0; {sheet.pick('border: 0.7pt solid', f'background: {theme.tint}')}"
    )


def banner(sheet: Sheet, _width: float, _genre: str) -> str:
    """A title on a photograph."""
    style = f"background: url({pictures.blurred_image(sheet)}) 0 0 / 100% 100%; margin-bottom: 1.2em; "
    style += f"padding: {sheet.between(15, 120)}pt 40% 15pt 15pt; --reversed: white; height: auto"
    return _panel(title(sheet, is_first_page=False), style)


def margin_headings(sheet: Sheet, width: float, genre: str) -> str:
    """As in a CV or a leaflet."""
    parts, share, level = [], sheet.between(0.18, 0.3), sheet.pick(1, 2)
    for _ in sheet.times(2, 5):
        parts.append(
            sheet.block(
                "heading", wording.title(sheet.random, 4), sheet.theme.headings[level] + "; margin-top: 0"
            )
        )
        parts.append(sheet.weighted(GENRES[genre])(sheet, width * (1 - share) - 15))
    return grid(parts, f"{share}fr {1 - share:.2f}fr", "gap: 1.2em 15pt; margin: 1em 0")


def title(sheet: Sheet, is_first_page: bool) -> str:
    theme = sheet.theme
    size = sheet.between(1.8, 4.2) if theme.is_designed else sheet.between(1.1, 2.4)
    align = "center" if sheet.chance(0.1 if theme.is_designed else 0.65) else "left"
    style = f"font: {sheet.pick('bold', 'bold', '')} {size}em/1.15 '{theme.display_font}'; "
    style += f"text-align: {align}; margin-bottom: 0.6em; "
    style += f"color: {sheet.pick(theme.accent, theme.ink) if theme.is_designed else theme.ink}; "
    style += "text-transform: uppercase" * sheet.chance(0.15)
    name = wording.title(sheet.random, 12) + sheet.weighted({"": 12, ".": 1, "?": 1})
    if sheet.chance(0.4 if is_first_page else 0.15):
        name = words.label(sheet.random, sheet.random.randint(7, 18), sheet.pick("title", "sentence"))
    parts = [sheet.block("title" if is_first_page else "heading", name, style)]
    if not is_first_page and sheet.chance(0.25):
        plain = sheet.pick("", "font-weight: normal")
        chapter = sheet.pick("Chapter {}", "CHAPTER {}.", "{}", "Part {}").format(sheet.random.randint(1, 20))
        parts.insert(
            0, sheet.block("heading", chapter, f"{style}; font-size: {sheet.between(0.9, 2.5)}em; {plain}")
        )
        if sheet.chance(0.4):
            author = f"text-align: {align}; margin: 2em 0; "
            author += sheet.pick("", "text-transform: uppercase", "font-style: italic")
            parts.append(sheet.block("byline", wording.proper_name(sheet.random), author))
    if is_first_page and not theme.is_designed:
        names = ", ".join(wording.proper_name(sheet.random) for _ in sheet.times(1, 6))
        under = [
            span(names, sheet.pick("", "font-weight: bold")),
            f"<i>{words.label(sheet.random, 7, 'title')}</i>",
            words.date(sheet.random),
        ]
        style = f"text-align: {align}; font-size: {sheet.pick(1, 1.1, 1.2)}em; margin-bottom: 0.8em"
        parts += [sheet.block("byline", line, style) for line in under if sheet.chance(0.6)]
        parts.append(records.addresses(sheet, 400) if sheet.chance(0.2) else "")
    elif sheet.chance(0.45):
        style = f"font-size: {sheet.between(1.15, 1.6)}em; line-height: 1.3; margin-bottom: 1em; text-align: {align}"
        style += sheet.pick("", "; font-weight: bold", f"; color: {theme.accent}")
        parts.append(sheet.block("paragraph", wording.prose(sheet.random, sheet.pick(1, 2)), style))
    return "".join(parts)


def cover(sheet: Sheet, width: float) -> str:
    """A title, and in large type what is no heading: a version, a date and who publishes it."""
    random = sheet.random
    style = f"text-align: {sheet.pick('center', 'center', 'left', 'right')}; font-family: '{sheet.theme.display_font}'"
    weight, size = sheet.pick("bold", "bold", "normal"), sheet.between(1.7, 3.2)
    name = words.label(random, random.randint(2, 11), sheet.pick("title", "title", "upper"))
    parts = [pictures.logo(sheet, "logo") if sheet.chance(0.4) else ""]
    parts.append(
        sheet.block(
            "title",
            name,
            f"font-size: {size}em; font-weight: {weight}; line-height: {sheet.between(1.1, 1.7)}; margin: 3em 0 1em",
        )
    )
    parts.append(pictures.photograph(sheet, width / 2, 120) if sheet.chance(0.3) else "")
    for line in (f"Version {sheet.between(1, 5)}", wording.proper_name(random, 3), words.date(random)):
        look = f"font-size: {sheet.between(1, 0.65 * size)}em; font-weight: {sheet.pick(weight, 'normal')}"
        parts.append(
            sheet.block("byline", line, f"{look}; margin-top: {sheet.between(0.5, 4)}em")
            if sheet.chance(0.75)
            else ""
        )
    return div("".join(parts), style)
