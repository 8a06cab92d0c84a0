"""Running text: headings, paragraphs, lists and notes. Each function takes the width of its column, in points."""

from __future__ import annotations

from collections.abc import Callable

from training.documents import wording
from training.documents.sheet import Sheet
from training.documents.theme import BULLETS, LEVELS
from training.pages import words

_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")


def heading(sheet: Sheet, level: int | None = None) -> str:
    level = sheet.pick(0, 1, 1, 2, 2) if level is None else level
    text = wording.title(sheet.random, 12) + sheet.weighted({"": 20, ":": 1.5, "?": 1, ".": 0.4})
    if sheet.chance(0.05):
        text = words.label(sheet.random, sheet.random.randint(10, 20), sheet.pick("title", "sentence"))
    if number := _heading_number(sheet, level):
        gap = sheet.pick(0.3, 0.3, 0.6, 1, 2)
        text = f'<span style="margin-right: {gap}em">{number}</span> {text}'
    return sheet.block("heading", text, sheet.theme.headings[min(level, LEVELS - 1)])


def _heading_number(sheet: Sheet, level: int) -> str:
    number, numbering = sheet.random.randint(1, 12), sheet.theme.numbering
    if numbering == "none" or sheet.chance(0.15):
        return ""
    if numbering == "decimal":
        return ".".join(str(sheet.random.randint(1, 9)) for _ in range(level + 1)) + sheet.pick("", "", ".")
    if numbering == "word":
        return f"{sheet.pick('Section', 'Article', 'Part', '§', 'Note', 'Step')} {number}{sheet.pick('.', ':', '', ' –')}"
    letter = chr(ord("A") + number - 1)
    first = f"{_ROMAN[number - 1].upper()}." if numbering == "roman" else f"{letter}."
    return (first, sheet.pick(f"{letter}.", f"{number}."), sheet.pick(f"({letter.lower()})", f"{number})"))[
        level
    ]


def _paragraph_style(sheet: Sheet) -> str:
    return f"text-indent: {sheet.theme.indent:.1f}em; margin-bottom: {sheet.theme.gap:.2f}em"


def paragraph(sheet: Sheet, _width: float = 0, longest: int = 6) -> str:
    text = wording.prose(sheet.random, sheet.random.randint(1, longest))
    if sheet.chance(0.08):  # a heading that runs in is part of its paragraph
        tag = sheet.pick("b", "b", "i")
        text = f"<{tag}>{wording.title(sheet.random, 6)}{sheet.pick('.', ':', ' –')}</{tag}> {text}"
    return sheet.block("paragraph", text, _paragraph_style(sheet))


def paragraphs(sheet: Sheet, width: float) -> str:
    return "".join(paragraph(sheet, longest=3 if width < 200 else 6) for _ in sheet.times(1, 3))


def paragraph_end(sheet: Sheet) -> str:
    """What has run over from the page before."""
    text = " ".join(wording.sentence(sheet.random, is_plain=True).split()[-sheet.random.randint(1, 12) :])
    more = wording.prose(sheet.random, sheet.pick(0, 0, 1, 3))
    return sheet.block("paragraph", f"{text} {more}", f"margin-bottom: {sheet.theme.gap:.2f}em")


def lead_in(sheet: Sheet) -> str:
    text = wording.sentence(sheet.random, is_plain=True)[:-1] + ":"
    return sheet.block("paragraph", text, f"margin-bottom: {sheet.pick(0, sheet.theme.gap):.2f}em")


def emphasised(sheet: Sheet, _width: float) -> str:
    """Text that stands out, and is no heading: a lead, a quotation or a warning."""
    theme, text = sheet.theme, wording.prose(sheet.random, sheet.pick(1, 1, 2, 3))
    styles = [
        f"font-size: {sheet.between(1.15, 1.8)}em; line-height: 1.25; color: {theme.accent}"
        if theme.is_designed
        else "",
        "font-weight: bold",
        "font-style: italic",
        f"margin-left: 2.5em; margin-right: 2.5em; font-size: {sheet.pick(0.9, 1)}em",
        f"border-left: 3pt solid {theme.accent}; padding-left: 1em",
        f"background: {theme.tint}; padding: 0.6em",
        "border: 0.6pt solid; padding: 0.6em",
        "text-transform: uppercase",
    ]
    text = f"“{text}”" if sheet.chance(0.25) else text
    return sheet.block("paragraph", text, f"margin: 0.8em 0; {sheet.pick(*styles[:1] * 3, *styles)}")


def _markers(sheet: Sheet, is_nested: bool) -> Callable[[int], str]:
    if sheet.chance(0.62):
        bullet = sheet.pick(*BULLETS) if is_nested else sheet.theme.bullet
        return lambda _: bullet
    first, form = sheet.pick(0, 0, 0, 2, 4), sheet.pick("{}.", "{}.", "{})", "({})")
    signs = sheet.pick(
        [str(n) for n in range(1, 30)],
        [str(n) for n in range(1, 30)],
        "abcdefghijklmn",
        "ABCDEFGHIJKLMN",
        _ROMAN,
    )
    return lambda index: form.format(signs[(first + index) % len(signs)])


def item(sheet: Sheet, marker: str, text: str, style: str, hanging: float, role: str = "list_item") -> str:
    if not hanging:
        return sheet.block(role, f"{marker} {text}", style)
    label = (
        f'<span style="display: inline-block; min-width: {hanging}em; text-indent: 0">{marker}&nbsp;</span>'
    )
    return sheet.block(role, label + text, f"{style}; padding-left: {hanging}em; text-indent: -{hanging}em")


def items(sheet: Sheet, width: float, depth: int = 0) -> str:
    marker, hanging = _markers(sheet, depth > 0), sheet.pick(0, 0.9, 1.2, 1.5, 1.8, 2.5)
    length, has_lead = sheet.pick("words", "words", "sentence", "sentence", "long"), sheet.chance(0.15)
    stop, is_small = sheet.pick("", "", ";", "."), sheet.chance(0.3)
    left = sheet.pick(0, 0, 1, 2) * (width > 200) + 2 * depth
    parts = []
    for index in sheet.times(1 if depth else 2, 7 if length == "words" else 4):
        text = words.label(sheet.random, sheet.random.randint(1, 9)) + stop
        if length != "words":
            text = wording.prose(sheet.random, sheet.pick(0, 1, 2) * (length == "long"))
            text = f"{text} {wording.sentence(sheet.random, is_plain=True)[:-1]}{stop}".lstrip()
        text = text[0].lower() + text[1:] if is_small else text
        if has_lead:
            text = f"<b>{wording.title(sheet.random, 4)}{sheet.pick(':', ':', '<br>')}</b> {text}"
        style = f"margin: 0 0 {sheet.theme.item_gap}em {left}em"
        parts.append(item(sheet, marker(index), text, style, hanging))
        if not depth and sheet.chance(0.1):
            parts.append(items(sheet, width, depth + 1))
    opening = lead_in(sheet) if not depth and sheet.chance(0.4) else ""
    return f'{opening}<div style="margin-bottom: {0 if depth else max(0.4, sheet.theme.gap):.2f}em">{"".join(parts)}</div>'


def clauses(sheet: Sheet, _width: float) -> str:
    """A contract's numbered paragraphs. They begin as headings do."""
    section, hanging, has_lead = sheet.random.randint(1, 20), sheet.pick(0, 2.5, 3.5), sheet.chance(0.4)
    parts = []
    for index in sheet.times(2, 4):
        lead = f"<b>{wording.title(sheet.random, 4)}.</b> " if has_lead else ""
        text = lead + wording.prose(sheet.random, sheet.pick(1, 1, 2, 3))
        parts.append(
            item(sheet, f"{section}.{index + 1}", text, "margin-bottom: 0.7em", hanging, "paragraph")
        )
    return "".join(parts)


def citation(sheet: Sheet) -> str:
    random = sheet.random
    authors = ", ".join(f"{words.word(random).title()}, {words.name(random)[0]}." for _ in sheet.times(1, 4))
    source = f"<i>{wording.proper_name(random, 3)}</i> {random.randint(1, 90)}, "
    source += f"{random.randint(1, 400)}–{random.randint(401, 900)}."
    link = words.sometimes(random, " " + wording.address(random), 0.2)
    return f"{authors} ({random.randint(1960, 2030)}). {words.label(random, random.randint(3, 12))}. {source}{link}"


def references(sheet: Sheet, _width: float) -> str:
    form, first = sheet.pick("[{}]", "{}.", "", ""), sheet.random.randint(1, 40)
    style = f"font-size: {sheet.pick(0.85, 1)}em; margin-bottom: {sheet.pick(0, 0.3, 0.8)}em"
    if not form:
        style += "; padding-left: 2em; text-indent: -2em"
        return "".join(sheet.block("paragraph", citation(sheet), style) for _ in sheet.times(4, 12))
    return "".join(
        item(sheet, form.format(first + n), citation(sheet), style, 2.2) for n in sheet.times(4, 12)
    )


def footnotes(sheet: Sheet) -> str:
    first, form = (
        sheet.pick(1, 1, sheet.random.randint(2, 90)),
        sheet.pick("<sup>{}</sup>", "<sup>{}</sup>", "{}.", "{}"),
    )
    hanging, gap = sheet.pick(0, 0, 1.5), sheet.pick(0, 0, 0.3)
    notes = []
    for index in sheet.times(1, 5):
        text = sheet.pick(
            citation(sheet),
            wording.prose(sheet.random, sheet.pick(1, 1, 3)),
            f"Ibid., p. {first + 7 * index}.",
        )
        notes.append(
            item(sheet, form.format(first + index), text, f"margin-bottom: {gap}em", hanging, "footnote")
        )
    rule = f'<div style="border-top: 0.5pt solid; width: {sheet.pick(25, 33, 100)}%; height: 0.4em"></div>'
    style = f"font-size: {sheet.between(0.7, 0.88)}em; line-height: 1.2; margin-top: 1em"
    return f'<div style="{style}">{rule * sheet.chance(0.7)}{"".join(notes)}</div>'


def short_lines(sheet: Sheet, _width: float = 0) -> str:
    """An address or a signature: one block whose lines end on purpose."""
    random = sheet.random
    lines = [
        wording.proper_name(random),
        words.label(random, 3, "title"),
        f"{random.randint(1, 900)} {wording.proper_name(random)}",
        f"{words.word(random).title()}, {words.name(random)[:2]} {random.randint(10000, 99999)}",
        f"Tel: +{random.randint(1, 99)} {random.randint(100, 999)} {random.randint(1000, 9999)}",
        f"{words.word(random)}@{words.word(random)}.com",
    ]
    kept = lines[:1] + [line for line in lines[1:] if sheet.chance(0.6)]
    return sheet.block("paragraph", "<br>".join(kept), "margin: 0.8em 0; text-align: left")


def fields(sheet: Sheet, width: float) -> str:
    """Labels with their values, as in a safety sheet or at the head of a memo."""
    tag, tab = sheet.pick("b", "b", "span"), sheet.pick(0, 0, 0.3 * width, 0.4 * width)
    gap, rows = sheet.pick(0, 0.2, 0.6), []
    for _ in sheet.times(1, 6):
        label = f"<{tag}>{wording.title(sheet.random, 3)}:</{tag}>"
        value = sheet.pick(
            words.label(sheet.random, sheet.random.randint(1, 5)),
            words.date(sheet.random),
            wording.sentence(sheet.random),
        )
        hanging = round(tab / sheet.theme.size, 1)
        rows.append(
            item(sheet, label, value, f"margin-bottom: {gap}em; text-align: left", hanging, "paragraph")
        )
    return f'<div style="margin-bottom: 0.7em">{"".join(rows)}</div>'


def question(sheet: Sheet, _width: float) -> str:
    """Of an exam, with choices or with lines to write on."""
    asked = item(
        sheet,
        f"{sheet.random.randint(1, 40)}.",
        wording.sentence(sheet.random, True)[:-1] + "?",
        "margin: 0.8em 0 0.3em",
        1.8,
    )
    if sheet.chance(0.3):
        return asked + '<div style="border-bottom: 0.5pt solid; height: 1.8em"></div>' * sheet.pick(1, 2, 3)
    form, letters = sheet.pick("{}.", "({})", "{})"), sheet.pick("ABCD", "abcd")
    choices = "".join(
        item(sheet, form.format(sign), words.label(sheet.random, sheet.pick(1, 2, 3)), "", 1.8)
        for sign in letters
    )
    columns = "1fr " * sheet.pick(1, 1, 2, 4)
    return f'{asked}<div style="display: grid; grid-template-columns: {columns}; margin-left: 1.8em">{choices}</div>'


def contents(sheet: Sheet, _width: float) -> str:
    leader, gap, page = sheet.pick(" ." * 150, "." * 300, ""), sheet.pick(0, 0.3, 0.7), 1
    rows = []
    for index in sheet.times(5, 16):
        page, is_inner = page + sheet.random.randint(0, 9), sheet.chance(0.5)
        number = f"{index + 1}{'.1' * is_inner} " if sheet.theme.numbering != "none" else ""
        filler = f'<span style="flex: 1; overflow: hidden; white-space: nowrap">{leader}</span>'
        style = (
            f"display: flex; margin: 0 0 {gap}em {1.5 * is_inner}em; font-weight: {400 if is_inner else 700}"
        )
        rows.append(
            sheet.block(
                "paragraph",
                f"<span>{number}{wording.title(sheet.random)}</span>{filler}<span>{page}</span>",
                style,
            )
        )
    return "".join(rows)
