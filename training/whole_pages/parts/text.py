"""Running text: headings, paragraphs and notes. Each part takes the width of its column, in points."""

from __future__ import annotations

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.sheet import Sheet, div, span
from training.whole_pages.theme import LEVELS

ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_NARROW = 200  # points across a column
_SECTION_WORDS = ("Section", "Article", "Part", "§", "Note", "Step", "Item", "Chapter", "Art")


def heading(sheet: Sheet, level: int | None = None) -> str:
    level = sheet.pick(0, 1, 1, 2, 2) if level is None else level
    text = wording.title(sheet.random, 12) + sheet.weighted({"": 20, ":": 1.5, "?": 1, ".": 1})
    if sheet.chance(0.05):
        text = words.label(sheet.random, sheet.random.randint(10, 20), sheet.pick("title", "sentence"))
    if number := _heading_number(sheet, level):
        numbered = span(number, f"margin-right: {sheet.pick(0, 0, 0.3, 0.6, 1, 2)}em") + " " + text
        is_named = sheet.theme.numbering == "word"
        text = sheet.pick(numbered, numbered, f"{number}<br>{text}", number) if is_named else numbered
    return sheet.block("heading", text, sheet.theme.headings[min(level, LEVELS - 1)])


def _heading_number(sheet: Sheet, level: int) -> str:
    number, numbering = sheet.random.randint(1, 12), sheet.theme.numbering
    if numbering == "none" or sheet.chance(0.15):
        return ""
    if numbering == "decimal":
        return ".".join(str(sheet.random.randint(1, 12)) for _ in range(level + 1)) + sheet.pick("", "", ".")
    if numbering == "word":
        return (
            f"{sheet.pick(*_SECTION_WORDS)} {sheet.random.randint(1, 90)}{sheet.pick('.', ':', '', '', 'a')}"
        )
    if numbering == "sign":
        return ("", "■", "")[level]
    letter = chr(ord("A") + number - 1)
    first = f"{ROMAN[number - 1].upper()}." if numbering == "roman" else f"{letter}."
    second = sheet.pick(f"{letter}.", f"{letter}.", f"{number}.")
    third = sheet.pick(
        f"({letter.lower()})", f"{number})", f"{letter}.", f"{letter.lower()}.", f"{ROMAN[number - 1]}."
    )
    return (first, second, third)[level]


def paragraph_style(sheet: Sheet) -> str:
    return f"text-indent: {sheet.theme.indent:.1f}em; margin-bottom: {sheet.theme.gap:.2f}em"


def paragraph(sheet: Sheet, _width: float = 0, longest: int = 6) -> str:
    text = wording.prose(sheet.random, sheet.random.randint(1, longest))
    if sheet.chance(0.08):  # a heading without a number that runs in is part of its paragraph
        tag, lead = sheet.pick("b", "b", "i"), wording.title(sheet.random, 9) + sheet.pick(".", ":", " –", "")
        text = f"<{tag}>{lead}</{tag}>{sheet.pick(' ', ' ', '&emsp;')}{text}"
    elif sheet.chance(0.03):
        text = sheet.pick(
            words.label(sheet.random, sheet.random.randint(1, 9)), wording.address(sheet.random)
        )
    return sheet.block("paragraph", text, paragraph_style(sheet))


def run_in_sections(sheet: Sheet, width: float) -> str:
    """Numbered sections whose headings run into their first paragraph, as in many journals."""
    tag, stop, gap = sheet.pick("i", "i", "b"), sheet.pick(".", ".", ".", ":"), sheet.pick(" ", " ", "&ensp;")
    prefix, parts = sheet.pick("{}.", "{}.", "{}.2.").format(sheet.random.randint(1, 6)), []
    for number in sheet.times(1, 3):
        title = f"<{tag}>{prefix}{number + 1}. {wording.title(sheet.random, 12)}{stop}</{tag}>"
        lead = sheet.inline("heading", title) + gap
        body = sheet.inline(
            "paragraph",
            wording.sentence(sheet.random, is_plain=True)
            + " "
            + wording.prose(sheet.random, sheet.pick(1, 2, 3)),
        )
        parts += [div(lead + body, "margin-top: 1em"), paragraphs(sheet, width) if sheet.chance(0.3) else ""]
    return "".join(parts)


def paragraphs(sheet: Sheet, width: float) -> str:
    return "".join(paragraph(sheet, longest=3 if width < _NARROW else 7) for _ in sheet.times(1, 3))


def short_paragraphs(sheet: Sheet, _width: float) -> str:
    """Sentences that each start a line, with no space between them."""
    lengths = (sheet.random.randint(3, 10) for _ in sheet.times(2, 6))
    return div(
        "".join(sheet.block("paragraph", words.label(sheet.random, length) + ".") for length in lengths),
        "margin-bottom: 0.8em",
    )


def paragraph_end(sheet: Sheet) -> str:
    """What has run over from the page before."""
    text = " ".join(wording.sentence(sheet.random, is_plain=True).split()[-sheet.random.randint(1, 12) :])
    more = wording.prose(sheet.random, sheet.pick(0, 0, 1, 3))
    return sheet.block("paragraph", f"{text} {more}", f"margin-bottom: {sheet.theme.gap:.2f}em")


def lead_in(sheet: Sheet) -> str:
    text = sheet.pick(wording.sentence(sheet.random, is_plain=True)[:-1], words.label(sheet.random, 5)) + ":"
    return sheet.block("paragraph", text, f"margin-bottom: {sheet.pick(0, sheet.theme.gap):.2f}em")


def emphasised(sheet: Sheet, width: float) -> str:
    """Text that stands out, and is no heading: a lead, a quotation or a warning."""
    theme, text = sheet.theme, wording.prose(sheet.random, sheet.pick(1, 1, 2, 3))
    display = f"font-size: {sheet.between(1.15, 2 if width > _NARROW else 1.4)}em; "
    display += f"line-height: 1.25; color: {theme.accent}; "
    display += sheet.pick("", "font-weight: bold; ", "font-style: italic; ") + sheet.pick(
        "text-align: left", "text-align: center"
    )
    styles = [
        "font-weight: bold",
        "font-style: italic",
        f"margin-left: 2.5em; margin-right: 2.5em; font-size: {sheet.pick(0.9, 1)}em",
        f"border-left: 3pt solid {theme.accent}; padding-left: 1em",
        f"background: {theme.tint}; padding: 0.6em",
        "border: 0.6pt solid; padding: 0.6em",
        "border-top: 0.6pt solid; border-bottom: 0.6pt solid; padding: 0.4em 0 0.4em 3em",
        "text-transform: uppercase",
        *[display] * (4 if theme.is_designed else 0),
    ]
    style = f"margin: 0.8em 0; {sheet.pick(*styles)}"
    if sheet.chance(0.7):
        return sheet.block("paragraph", text, style)
    quotation = sheet.block("paragraph", f"“{text}”", style)
    speaker = f"{sheet.pick('', '— ')}<b>{wording.proper_name(sheet.random)}</b>"
    speaker += sheet.pick(", ", "<br>") + wording.title(sheet.random, 4)
    return quotation + sheet.block(
        "lines" if "<br>" in speaker else "paragraph", speaker, "margin-bottom: 1em"
    )


def hanging(sheet: Sheet, role: str, marker: str, text: str, style: str, indent: float) -> str:
    """A block whose text is set in by `indent` ems, behind its marker."""
    if not indent:
        return sheet.block(role, f"{marker} {text}", style)
    label = span(f"{marker}&nbsp;", f"display: inline-block; min-width: {indent}em; text-indent: 0")
    return sheet.block(role, label + text, f"{style}; padding-left: {indent}em; text-indent: -{indent}em")


def citation(sheet: Sheet) -> str:
    random = sheet.random
    form = sheet.pick("{0}, {1}.", "{1}. {0}", "{1}. {1}. {0}")
    names = (form.format(words.word(random).title(), sheet.pick(*"ABCDJKMPW")) for _ in sheet.times(1, 7))
    authors = ", ".join(names)
    source = f"<i>{wording.proper_name(random, 3)}</i> {random.randint(1, 90)}, "
    source += f"{random.randint(1, 400)}–{random.randint(401, 900)}."
    link = words.sometimes(random, " " + wording.address(random), 0.2)
    return f"{authors} ({random.randint(1960, 2030)}). {words.label(random, random.randint(3, 12))}. {source}{link}"


def footnotes(sheet: Sheet) -> str:
    first = sheet.pick(1, 1, sheet.random.randint(2, 190))
    form = sheet.pick("<sup>{}</sup>", "<sup>{}</sup>", "<sup>{}</sup>", "{}.", "{}", "{}", "*")
    indent, style = sheet.pick(0, 0, 1.5, 2.2), f"margin-bottom: {sheet.pick(0, 0, 0.3)}em"
    notes = []
    for index in sheet.times(1, sheet.pick(2, 7)):
        prose = wording.prose(sheet.random, sheet.pick(1, 1, 3))
        text = sheet.pick(
            citation(sheet), prose, f"Ibid., p. {first + 7 * index}.", wording.address(sheet.random)
        )
        notes.append(hanging(sheet, "footnote", form.format(first + index), text, style, indent))
    rule = div("", f"border-top: 0.5pt solid; width: {sheet.pick(25, 33, 100)}%; height: 0.4em")
    style = f"font-size: {sheet.between(0.7, 0.9)}em; line-height: 1.2; margin-top: 1em"
    return div(rule * sheet.chance(0.7) + "".join(notes), style)
