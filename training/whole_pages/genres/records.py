"""Labels with their values, and lines that end on purpose: safety sheets, forms, letters and receipts."""

from __future__ import annotations

from collections.abc import Callable

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.parts import lists, tables
from training.whole_pages.parts.text import hanging, heading, paragraph, paragraphs, short_paragraphs
from training.whole_pages.sheet import Sheet, div, grid, span
from training.whole_pages.theme import MONOSPACE

SPREAD = "display: flex; justify-content: space-between; gap: 1.5em"
_WIDE = 300  # points across a column, for values to stand at a tab


def short_lines(sheet: Sheet, _width: float = 0, align: str = "left", role: str = "lines") -> str:
    """An address, a signature or a list of names."""
    random = sheet.random
    lines = [
        words.label(random, 3, "title"),
        f"{random.randint(1, 900)} {wording.proper_name(random)}",
        f"{words.word(random).title()}, {words.name(random)[:2]} {random.randint(10000, 99999)}",
        f"Tel: +{random.randint(1, 99)} {random.randint(100, 999)} {random.randint(1000, 9999)}",
        f"{words.word(random)}@{words.word(random)}.com",
    ]
    kept = [sheet.pick("{}", "{}", "<b>{}</b>").format(wording.proper_name(random)), *random.sample(lines, 1)]
    kept += [line for line in lines if line not in kept and sheet.chance(0.5)]
    if sheet.chance(0.25):
        kept = [wording.proper_name(random, sheet.pick(2, 2, 3)) for _ in sheet.times(3, 9)]
    return sheet.block(role, "<br>".join(kept), f"margin: 0.8em 0; text-align: {align}")


def _value(sheet: Sheet) -> str:
    random = sheet.random
    short = words.label(random, random.randint(1, 4))
    amount = f"{sheet.between(0, 900)} {sheet.pick('°C', 'mg/l', '%', 'kPa', '')}"
    return sheet.pick(short, short, words.date(random), amount, words.name(random), wording.sentence(random))


def facts(sheet: Sheet, _width: float = 0) -> str:
    """A few labels with short values, set close."""
    tag = sheet.pick("b", "b", "span")
    values = [
        words.word(sheet.random).title(),
        sheet.random.randint(1950, 2030),
        words.name(sheet.random),
        "2, 4",
    ]
    rows = (
        sheet.field(f"<{tag}>{wording.title(sheet.random, 2)}:</{tag}>", str(sheet.pick(*values)))
        for _ in sheet.times(2, 5)
    )
    return div("<br>".join(rows), "margin: 0.5em 0; text-align: left")


def fields(sheet: Sheet, width: float) -> str:
    """Labels with their values, as in a safety sheet or at the head of a memo."""
    tag, colon = sheet.pick("b", "b", "span"), sheet.pick(":", ":", "")
    tab = sheet.pick(0, 0.3, 0.4, 0.5) * width / sheet.theme.size * (width > _WIDE)
    before_value = sheet.pick("", ":&ensp;", ":&emsp;&ensp;") if tab and not colon else ""
    colon = colon if tab else ":"
    style, is_stacked = f"margin-bottom: {sheet.pick(0, 0.2, 0.6)}em; text-align: left", sheet.chance(0.2)
    rows = []
    for _ in sheet.times(1, sheet.pick(3, 6, 12)):
        label = f"<{tag}>{wording.title(sheet.random, 2 if tab else 4)}{colon}</{tag}>"
        if tab and not is_stacked and sheet.chance(0.15):  # a long label wraps beside its value
            label = f"<{tag}>{words.label(sheet.random, sheet.random.randint(5, 8))}{colon}</{tag}>"
            pair = [
                sheet.block("label", label, "padding-right: 1em"),
                sheet.block("value", before_value + _value(sheet)),
            ]
            rows.append(grid(pair, f"{tab:.1f}em 1fr", style))
        elif is_stacked:
            rows.append(div(sheet.field(label, _value(sheet), "<br>"), "margin-bottom: 0.6em"))
        else:
            start = span(
                sheet.inline("label", label) + "&nbsp;",
                f"display: inline-block; min-width: {tab:.1f}em; text-indent: 0",
            )
            value = sheet.inline("value", before_value + _value(sheet))
            rows.append(div(start + value, f"{style}; padding-left: {tab:.1f}em; text-indent: -{tab:.1f}em"))
    return div("".join(rows), "margin-bottom: 0.7em")


def safety_sheet(sheet: Sheet, width: float) -> str:
    """Numbered sections under bands, often in frames that make them look like a table."""
    theme, first = sheet.theme, sheet.random.randint(1, 12)
    band = sheet.pick(
        "background: #ccc", f"background: {theme.accent}; color: white", "border: 0.8pt solid", ""
    )
    band += f"; font-weight: bold; font-size: {sheet.pick(1, 1.1, 1.3)}em; padding: 0.15em; margin-top: 0.6em"
    frame, rule = (sheet.pick("none", "none", "0.7pt solid") for _ in range(2))
    look = sheet.pick(
        "font-weight: bold", "font-weight: bold", f"font-weight: bold; background: {theme.tint}"
    )
    indent, sections = sheet.pick(0, 0, 3), []
    for section in range(first, first + sheet.random.randint(2, 5)):
        name = sheet.pick("SECTION {}:", "{}.").format(section)
        parts = [sheet.block("heading", f"{name} {wording.title(sheet.random)}", band)]
        for number in sheet.times(1, 4):
            title, style = wording.title(sheet.random, 9), f"{look}; margin-top: 0.4em; border-top: {rule}"
            parts.append(hanging(sheet, "heading", f"{section}.{number + 1}", title, style, indent))
            answer = sheet.block("paragraph", _value(sheet))
            body = sheet.pick(answer, answer, paragraph(sheet, longest=2), *[fields(sheet, 0.9 * width)] * 3)
            if sheet.chance(0.25):
                body = sheet.pick(tables.key_table, tables.key_table, tables.text_table, short_paragraphs)(
                    sheet, 0.9 * width
                )
            parts.append(div(body, f"margin-left: {indent}em; margin-bottom: 0.4em"))
        sections.append(div("".join(parts), f"border: {frame}; padding: 0 2pt"))
    return div("".join(sections), f"line-height: {sheet.between(1.1, 1.35)}; text-align: left")


def form(sheet: Sheet, width: float) -> str:
    """Labels with lines to write on, and check boxes."""
    blank = sheet.pick(span("", "flex: 1; border-bottom: 0.6pt solid"), "_" * 18, "." * 30)
    is_filled_in, rows = sheet.chance(0.4), []
    for _ in sheet.times(2, 7):
        count = sheet.pick(1, 1, 2, 3) if width > _WIDE else 1
        entries = [f"{wording.title(sheet.random, 3)}:&nbsp;{blank}" for _ in range(count)]
        if is_filled_in and sheet.chance(0.6):
            pairs = (
                (f"{wording.title(sheet.random, 2)}:", f"<u>{wording.title(sheet.random, 2)}</u>")
                for _ in range(count)
            )
            rows.append(
                grid(
                    [sheet.field(*pair, "&ensp;") for pair in pairs],
                    "1fr " * count,
                    "gap: 1.5em; margin: 0.8em 0",
                )
            )
            continue
        if sheet.chance(0.2):
            entries = [f"{sheet.pick('☐', '☐', '☒')} {wording.title(sheet.random, 3)}" for _ in range(count)]
        elif sheet.chance(0.2):
            gap = sheet.pick("&ensp;", "&emsp;&ensp;")
            choices = "".join(
                f"{gap}{sheet.pick('☐', '☒')} {words.word(sheet.random)[:5].title()}"
                for _ in sheet.times(2, 3)
            )
            count, entries = 1, [f"{words.label(sheet.random, 5)}?{choices}"]
        blocks = [sheet.block("paragraph", entry, "display: flex") for entry in entries]
        rows.append(grid(blocks, "1fr " * count, "gap: 1.5em; margin: 0.8em 0"))
    return "".join(rows)


def addresses(sheet: Sheet, width: float) -> str:
    count, has_headings = sheet.pick(2, 2, 3, 4) if width > _WIDE else 1, sheet.chance(0.6)
    align = "left" if has_headings else sheet.pick("left", "center")
    parts = [
        (heading(sheet, 2) if has_headings else "") + short_lines(sheet, align=align) for _ in range(count)
    ]
    return grid(parts, "1fr " * count, "gap: 1.5em")


def letter(sheet: Sheet, width: float) -> str:
    def line(text: str) -> str:
        return sheet.block("paragraph", text, "margin: 1em 0")

    parts = [short_lines(sheet, align=sheet.pick("left", "right", "center")), line(words.date(sheet.random))]
    heads: list[Callable[[Sheet, float], str]] = [short_lines, short_lines, fields, addresses]
    parts.append(sheet.pick(*heads)(sheet, width))
    parts.append(line(f"Dear {wording.proper_name(sheet.random)}{sheet.pick(',', ':')}"))
    parts += [paragraphs(sheet, width), lists.items(sheet, width) if sheet.chance(0.3) else ""]
    return "".join(
        [
            *parts,
            line(words.label(sheet.random, sheet.pick(1, 2)) + ","),
            short_lines(sheet, role="signature"),
        ]
    )


def receipt(sheet: Sheet, _width: float) -> str:
    """Only what was bought is a table."""

    def amount() -> str:
        return f"{sheet.between(1, 90):.2f}"

    def sums() -> str:
        rows = (sheet.field(wording.title(sheet.random, 3), amount()) for _ in sheet.times(1, 5))
        return "".join(div(row, SPREAD) for row in rows)

    rule = div("", f"border-top: 0.7pt {sheet.pick('dashed', 'solid', 'none')}; margin: 0.5em 0")
    rows = [[words.word(sheet.random)[:6].title() for _ in range(4)]]
    rows += [
        [wording.title(sheet.random, 2), sheet.pick("1", "2"), amount(), amount()] for _ in sheet.times(1, 7)
    ]
    table = "".join("<tr><td>" + '<td align="right">'.join(row) for row in rows)
    name = sheet.block(
        "heading", wording.proper_name(sheet.random), "font: bold 1.3em sans-serif; text-align: center"
    )
    parts = [name, short_lines(sheet, align="center"), facts(sheet), rule]
    parts += [
        sheet.block("table", f'<table style="width: 100%; font-size: 1em">{table}</table>'),
        rule,
        sums(),
        rule,
        sums(),
    ]
    parts.append(short_lines(sheet, align="center"))
    style = f"width: 26em; font: 9pt/1.25 '{sheet.pick(sheet.theme.font, *MONOSPACE)}'; text-align: left; "
    return div("".join(parts), style + "text-transform: uppercase" * sheet.chance(0.5))
