"""Plain pages with little on them, such as notes and drafts. Real documents have few, and they give the model few cues."""

from __future__ import annotations

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.parts import text
from training.whole_pages.sheet import Sheet, div, grid
from training.whole_pages.theme import MONOSPACE


def _sentence(sheet: Sheet, length: int) -> str:
    return words.label(sheet.random, length) + sheet.pick(".", ".", "")


def _note(sheet: Sheet, _width: float) -> str:
    """A sentence or two, broken early, alone on the page."""
    first = f"{words.word(sheet.random).title()} {sheet.pick('', str(sheet.random.randint(1, 9)))} "
    first += words.word(sheet.random)
    rows = [
        first,
        *(words.label(sheet.random, sheet.random.randint(2, 6), "lower") for _ in sheet.times(1, 2)),
    ]
    return sheet.block(
        "paragraph", "<br>".join(rows) + ".", f"margin-top: {sheet.between(0, 300)}pt; text-align: left"
    )


def _typed_list(sheet: Sheet, width: float) -> str:
    """Items behind a typed star or dash, in the size of the text."""
    marker, gap = sheet.pick("*", "*", "-", "•"), sheet.between(0, 0.7)
    items = (
        sheet.block(
            "list_item", f"{marker} {_sentence(sheet, sheet.random.randint(3, 8))}", f"margin-bottom: {gap}em"
        )
        for _ in sheet.times(2, 4)
    )
    return text.paragraph(sheet, width, 3) + div("".join(items), f"margin-top: {sheet.between(0.3, 8)}em")


def _level_headings(sheet: Sheet, width: float) -> str:
    """Columns that each begin with a heading."""
    first, style = (
        sheet.random.randint(1, 8),
        sheet.theme.headings[sheet.pick(0, 1)] + "; margin-top: 0; text-align: left",
    )
    form = sheet.pick("{0} {1}", "{0} {1}", "{0}. {1}", "{1}")
    columns = [
        sheet.block("heading", form.format(first + at, wording.title(sheet.random, 2)), style)
        + text.paragraph(sheet, width, 3)
        for at in range(2)
    ]
    return grid(columns, "1fr 1fr", f"gap: {sheet.between(1.5, 3)}em; margin-bottom: 2em") + _plain_rows(
        sheet
    )


def _side_headings(sheet: Sheet, width: float) -> str:
    """Headings in the margin that are only bold."""
    parts = []
    for _ in sheet.times(2, 3):
        parts += [sheet.block("heading", wording.title(sheet.random, 2), "font-weight: bold")]
        parts += [
            sheet.block(
                "paragraph", " ".join(wording.sentence(sheet.random, is_plain=True) for _ in range(2))
            )
        ]
    return grid(
        parts,
        f"{sheet.between(7, 12)}em {sheet.between(0.45, 0.7) * width:.0f}pt",
        f"row-gap: {sheet.between(1, 3)}em; text-align: left",
    )


def _plain_rows(sheet: Sheet) -> str:
    count, gap = sheet.pick(1, 2, 3), sheet.between(0.6, 3)
    rows = (
        f"<tr><td>{wording.title(sheet.random, 3)}"
        + "".join(f'<td style="padding-left: {gap}em">{sheet.random.randint(5, 9000)}' for _ in range(count))
        for _ in sheet.times(2, 5)
    )
    return sheet.block(
        "table",
        f'<table style="font-size: 1em; text-align: left">{"".join(rows)}</table>',
        "margin-top: 1.2em",
    )


def _listing_and_rows(sheet: Sheet, width: float) -> str:
    """A listing with no frame and with empty lines. Only its font sets it off from the short rows below."""
    rows, depth = [], 0
    for _ in sheet.times(3, 8):
        first, second = words.word(sheet.random), words.word(sheet.random)
        row = sheet.pick(f"while {first}:", f"{first} = {second}.pop()", f"{first}({second})", first[:5])
        rows.append("  " * depth + row + "\n" * sheet.chance(0.3))
        depth += row.endswith(":")
    style = f"font: {sheet.pick(0.8, 0.85, 1)}em/1.2 '{sheet.pick(*MONOSPACE)}'; margin: 0; text-align: left"
    listing = sheet.block(
        "code", f'<pre style="{style}">' + "\n".join(rows).rstrip() + "</pre>", "margin-top: 1em"
    )
    after = sheet.pick(_plain_rows, _plain_rows, _short_rows)(sheet)
    return text.paragraph(sheet, width, 3) + listing + after


def _short_rows(sheet: Sheet) -> str:
    rows = (f"{wording.title(sheet.random, 3)} {sheet.random.randint(5, 9000)}" for _ in sheet.times(1, 3))
    return sheet.block("lines", "<br>".join(rows), "margin-top: 1.2em; text-align: left")


def _scattered_labels(sheet: Sheet, width: float) -> str:
    """The labels of a map or a plan."""
    word, size = words.word(sheet.random).title(), sheet.between(4, 7)
    labels = (
        div(
            f"{word} {sheet.random.randint(1, 999)}",
            f"position: absolute; left: {sheet.between(0, width - 60)}pt; "
            f"top: {sheet.between(0, 330)}pt; white-space: nowrap",
        )
        for _ in sheet.times(20, sheet.pick(80, 450))
    )
    return sheet.block(
        "figure", div("".join(labels), f"position: relative; height: 345pt; font-size: {size}pt")
    )


def sparse_body(sheet: Sheet, width: float) -> str:
    kinds = {
        _note: 1,
        _typed_list: 1.2,
        _level_headings: 1.2,
        _side_headings: 1,
        _listing_and_rows: 1.5,
        _scattered_labels: 0.7,
    }
    return str(sheet.weighted(kinds)(sheet, width))
