"""What goes with a table or a figure: its caption or heading, and its notes."""

from __future__ import annotations

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.sheet import Sheet


def caption(sheet: Sheet, word: str) -> str:
    tag, number = (
        sheet.pick("b", "b", "span"),
        sheet.pick("{}.", "{}:", "{}", "2.{}.", "3-{}").format(sheet.random.randint(1, 20)),
    )
    text = (
        wording.title(sheet.random, 12)
        if sheet.chance(0.6)
        else wording.prose(sheet.random, sheet.pick(1, 1, 2, 3))
    )
    label = (
        f"<{tag}>{word} {number}</{tag}>{sheet.pick(' ', ' ', ' ', '&emsp;', '<br>')}"
        if sheet.chance(0.9)
        else ""
    )
    style = (
        f"font-size: {sheet.pick(0.8, 0.9, 1)}em; line-height: 1.25; margin: {sheet.between(0.3, 0.9)}em 0; "
    )
    style += sheet.pick("", "", "font-weight: bold; ", "font-style: italic; ") + sheet.pick(
        "", "text-align: center"
    )
    if word == "Table" and sheet.chance(0.12):  # as the IEEE sets it
        label, style = (
            f"TABLE {sheet.pick('I', 'II', 'IV')}<br>",
            f"{style}; text-align: center; font-variant: small-caps",
        )
    return sheet.block("caption", label + text, style)


def notes(sheet: Sheet) -> str:
    style = f"font-size: {sheet.between(0.7, 0.9)}em; line-height: 1.2; margin-top: 0.3em"
    if sheet.chance(0.6):
        return sheet.block(
            "credit", f"{sheet.pick('Source', 'Note')}: {wording.sentence(sheet.random)}", style
        )
    form = sheet.pick("<sup>{}</sup>", "<sup>{})</sup>", "({})", "*{}", "{}.", "*", "{}")
    return "".join(
        sheet.block("footnote", f"{form.format(n + 1)} {wording.sentence(sheet.random)}", style)
        for n in sheet.times(1, 3)
    )


def titled(sheet: Sheet, content: str, word: str, is_above: bool) -> str:
    """A designed page gives a table or a chart a heading, where others give a caption."""
    above = below = ""
    if sheet.chance(0.6 if sheet.theme.is_designed else 0.08):
        above = sheet.block("heading", wording.title(sheet.random), sheet.theme.headings[2])
        if sheet.chance(0.3):
            above += sheet.block("paragraph", f"({words.phrase(sheet.random, 3)})", "font-size: 0.85em")
    elif sheet.chance(0.7):
        above, below = (caption(sheet, word), "") if is_above else ("", caption(sheet, word))
    below += notes(sheet) if sheet.chance(0.3) else ""
    return f'<div style="margin: {sheet.between(0.6, 1.8)}em 0; break-inside: avoid">{above}{content}{below}</div>'
