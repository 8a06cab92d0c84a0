"""Lists of every kind: items, clauses, references, questions, glossaries and tables of contents."""

from __future__ import annotations

from collections.abc import Callable

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.parts import pictures
from training.whole_pages.parts.text import ROMAN, citation, hanging, lead_in, paragraph_style
from training.whole_pages.sheet import Sheet, div, span
from training.whole_pages.theme import BULLETS

_NUMBERS = [str(number) for number in range(1, 30)]
_WIDE = 200  # points across a column, for its lists to be set in
_LEADER_DOTS = 110


def _markers(sheet: Sheet, is_nested: bool) -> Callable[[int], str]:
    theme = sheet.theme
    if sheet.chance(0.05):
        icon = pictures.icon(sheet, theme.size * sheet.between(0.6, 1))
        return lambda _: icon
    if sheet.chance(0.62):
        bullet = sheet.pick("o", "○", "–", *BULLETS) if is_nested else theme.bullet
        colour = sheet.pick("inherit", theme.accent) if theme.is_designed else "inherit"
        marker = span(bullet, f"color: {colour}; font-family: '{sheet.pick(theme.font, 'DejaVu Sans')}'")
        return lambda _: marker
    first, form = sheet.pick(0, 0, 0, 2, 4, 7), sheet.pick("{}.", "{}.", "{}.", "{})", "({})", "<b>{}.</b>")
    signs = sheet.pick(_NUMBERS, _NUMBERS, _NUMBERS, "abcdefghijklmn", "ABCDEFGHIJKLMN", ROMAN)
    return lambda index: form.format(signs[(first + index) % len(signs)])


def items(sheet: Sheet, width: float, depth: int = 0) -> str:
    marker, indent = _markers(sheet, depth > 0), sheet.pick(0, 0.9, 1.2, 1.5, 1.8, 2.5)
    length, has_lead = sheet.pick("words", "words", "sentence", "sentence", "long"), sheet.chance(0.15)
    stop, is_small = sheet.pick("", "", ";", "."), sheet.chance(0.3)
    left = sheet.pick(0, 0, 1, 2) * (width > _WIDE) + 2 * depth
    style = f"margin: 0 0 {sheet.theme.item_gap}em {left}em"
    nesting, parts = sheet.pick(0, 0, 0, 0.1, 0.5) / (1 + 2 * depth), []
    for index in sheet.times(1, sheet.pick(5, 12) if length == "words" else 5):
        text = words.label(sheet.random, sheet.random.randint(1, 9)) + stop
        if length != "words":
            text = wording.prose(sheet.random, sheet.pick(0, 1, 2) * (length == "long"))
            text = f"{text} {wording.sentence(sheet.random, is_plain=True)[:-1]}{stop}".lstrip()
        text = text[0].lower() + text[1:] if is_small else text
        if has_lead:
            text = f"<b>{wording.title(sheet.random, 4)}{sheet.pick(':', ':', '.', '')}</b> {text}"
        parts.append(hanging(sheet, "list_item", marker(index), text, style, indent))
        if depth < 2 and sheet.chance(nesting):
            parts.append(items(sheet, width, depth + 1))
        elif length == "long" and sheet.chance(0.1):
            more = wording.prose(sheet.random, 2)
            parts.append(sheet.block("paragraph", more, f"margin: 0.6em 0 0.6em {left + indent}em"))
    opening = lead_in(sheet) if not depth and sheet.chance(0.4) else ""
    return opening + div("".join(parts), f"margin-bottom: {0 if depth else max(0.4, sheet.theme.gap):.2f}em")


def clauses(sheet: Sheet, _width: float) -> str:
    """The numbered paragraphs of a contract or a law. They begin as headings do."""
    section = sheet.random.randint(1, 20)
    numbers = {
        f"{section}.{{}}": "paragraph",
        f"{section}.1.{{}}": "paragraph",
        "Section 2.0{}.": "paragraph",
    }
    numbers |= {"({})": "list_item", "{}.": "list_item"}
    form, lead = sheet.pick(*numbers), sheet.pick("", "", "", "<b>{}.</b> ", "<u>{}</u>. ")
    indent, first_line, tab = sheet.pick(0, 0, 2.5, 3.5), sheet.pick(0, 0, 2, 4, 7), sheet.pick(0, 0, 1, 2.5)
    style = f"margin-bottom: {sheet.pick(0.25, 0.5, 1)}em; text-indent: {first_line}em"
    parts = []
    for index in sheet.times(2, 5):
        text = lead.format(wording.title(sheet.random, 4)) + wording.prose(
            sheet.random, sheet.pick(1, 1, 2, 3)
        )
        number = span(form.format(index + 1), f"margin-right: {tab * (not indent)}em")
        parts.append(hanging(sheet, numbers[form], number, text, style, indent))
    return "".join(parts)


def references(sheet: Sheet, _width: float) -> str:
    form, first = sheet.pick("[{}]", "[{}]", "{}.", "{}", "", ""), sheet.random.randint(1, 40)
    style = f"font-size: {sheet.pick(0.85, 1)}em; margin-bottom: {sheet.pick(0, 0.3, 0.8)}em"
    if not form:
        style += "; padding-left: 1.3em; text-indent: -1.3em"
        return "".join(sheet.block("paragraph", citation(sheet), style) for _ in sheet.times(4, 12))
    return "".join(
        hanging(sheet, "list_item", form.format(first + index), citation(sheet), style, 2.2)
        for index in sheet.times(4, 12)
    )


def glossary(sheet: Sheet, _width: float) -> str:
    style = sheet.pick(
        paragraph_style(sheet), "padding-left: 1.5em; text-indent: -1.5em", "margin-bottom: 0.5em"
    )
    form = sheet.pick("<b>{}</b> {}", "<b>{}:</b> {}", "“{}” {}", "<i>{}</i> – {}")
    return "".join(
        sheet.block(
            "paragraph", form.format(wording.title(sheet.random, 3), wording.sentence(sheet.random)), style
        )
        for _ in sheet.times(3, 8)
    )


def question(sheet: Sheet, _width: float) -> str:
    """Of an exam, with choices or with lines to write on."""
    text = wording.sentence(sheet.random, is_plain=True)[:-1] + sheet.pick("?", "?", " ( )", " ________.")
    asked = hanging(sheet, "list_item", f"{sheet.random.randint(1, 40)}.", text, "margin: 0.8em 0 0.3em", 1.8)
    if sheet.chance(0.3):
        return asked + div("", "border-bottom: 0.5pt solid; height: 1.8em") * sheet.pick(1, 2, 3)
    form, letters = sheet.pick("{}.", "({})", "{})"), sheet.pick("ABCD", "abcd")
    answer: Callable[[], str] = sheet.pick(
        words.numbers(sheet.random), lambda: words.label(sheet.random, sheet.pick(1, 2, 3))
    )
    choices = "".join(
        hanging(sheet, "list_item", form.format(sign), _one_line(answer()), "", 1.8) for sign in letters
    )
    columns = "1fr " * sheet.pick(1, 1, 2, 4)
    return asked + div(choices, f"display: grid; grid-template-columns: {columns}; margin-left: 1.8em")


def _one_line(text: str) -> str:
    return text.replace("<", "").replace("\n", " ")


def contents(sheet: Sheet, _width: float) -> str:
    leader = sheet.pick(" ." * _LEADER_DOTS, ".." * _LEADER_DOTS, "", "")
    gap, is_page_first, has_bold = sheet.pick(0, 0.3, 0.7), sheet.chance(0.2), sheet.chance(0.6)
    rule, prefix = sheet.pick("none", "none", "0.5pt solid #aaa"), sheet.pick("", "", "", "Part ", "Chapter ")
    page, has_parts, rows = sheet.random.randint(1, 90), sheet.chance(0.3), []
    for index in sheet.times(4, 14):
        page, is_inner = page + sheet.random.randint(0, 9), sheet.chance(0.5)
        shown = ROMAN[index] if index < 3 and has_parts else str(page)
        number = f"{index + 1}.1" if is_inner else f"{prefix}{index + 1}"
        title = wording.title(sheet.random, 12)
        if sheet.theme.numbering != "none":
            title = span(number, f"margin-right: {gap * 3:.1f}em") + " " + title
        parts = [
            span(title, ""),
            span(leader, "flex: 1; overflow: hidden; white-space: nowrap"),
            span(shown, ""),
        ]
        style = f"display: flex; align-items: end; margin: 0 0 {gap}em {1.5 * is_inner}em; "
        style += f"border-bottom: {rule}; text-align: left; "
        style += "font-weight: bold" * (has_bold and not is_inner)
        if is_page_first:
            parts = [span(f"{page:02}{leader[:4]}", "min-width: 3em"), span(title, "")]
        if has_parts and sheet.chance(0.25):  # a part has no page of its own
            style += f"; margin: 1.2em 0 0.8em; color: {sheet.theme.accent}"
            parts = [f"Part {ROMAN[index % len(ROMAN)].upper()}. {wording.title(sheet.random)}"]
        rows.append(sheet.block("entry", "".join(parts), style))
    return "".join(rows)


def index(sheet: Sheet, _width: float) -> str:
    def pages() -> str:
        return ", ".join(str(sheet.random.randint(1, 400)) for _ in sheet.times(1, 4))

    entries = (f"{words.phrase(sheet.random, sheet.pick(1, 2, 3))}, {pages()}" for _ in sheet.times(8, 20))
    return sheet.block("lines", "<br>".join(entries), "text-align: left; margin-bottom: 1em")
