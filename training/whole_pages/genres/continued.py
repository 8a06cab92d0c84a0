"""Pages that go on from the one before, or into the next: long tables, their last rows, and pages cut short."""

from __future__ import annotations

from collections.abc import Callable

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.parts import arrangements, floats, tables, text
from training.whole_pages.parts.captions import caption
from training.whole_pages.sheet import Sheet, div, grid

_NARROWEST_COLUMN = 7  # ems


def full_table(sheet: Sheet, width: float, height: float) -> str:
    """A table that reaches down to the running footer, which is none of its rows."""
    look, pitch = tables.Look(sheet), sheet.theme.size * sheet.between(1.3, 2.3)
    look.cell += "; padding: 0 0.4em; line-height: 1; white-space: nowrap; overflow: hidden"
    if sheet.chance(0.5):
        look.cell, look.stripe = f"{look.cell}; border: none", ""
    count = max(2, min(sheet.pick(3, 4, 5, 7), int(width / sheet.theme.size / _NARROWEST_COLUMN) - 1))
    columns: list[Callable[[], str]] = [
        sheet.pick(words.amounts(sheet.random), lambda: words.word(sheet.random)[:9]) for _ in range(1, count)
    ]
    # The table may also start low on the page, below other text.
    own_height = height * sheet.pick(1, 1, sheet.between(0.15, 0.6))
    row_style = f"height: {pitch:.1f}pt; "
    heads = [words.word(sheet.random)[:9].title() for _ in range(count)]
    rows = [look.row(heads, row_style + look.head)] if own_height < height or sheet.chance(0.6) else []
    while (len(rows) + 2) * pitch < own_height:
        texts = [wording.title(sheet.random, 2)[:18], *(value() for value in columns)]
        rows.append(look.row(texts, row_style + look.stripe * (len(rows) % 2)))
    above = text.paragraphs(sheet, width) if height - own_height > 30 * sheet.theme.size else ""
    return div(above, f"height: {height - len(rows) * pitch - 4:.0f}pt; overflow: hidden") + look.block(
        sheet, rows
    )


def last_rows(sheet: Sheet, width: float) -> str:
    """The end of a table opens the page. Its first row may be only the rest of one, with some cells empty."""
    look, count = tables.Look(sheet), sheet.pick(2, 3, 3, 4, 5)
    look.whole += "; table-layout: fixed"
    look.cell += "; border: 0.5pt solid #555" * sheet.chance(0.4)
    kinds = [sheet.pick("words", "sentence", "sentence", "number") for _ in range(1, count)]
    numbers, has_labels = words.amounts(sheet.random), sheet.chance(0.8)
    rows = [look.row([wording.title(sheet.random, 2) for _ in range(count)], look.head)] * sheet.chance(0.35)
    if sheet.chance(0.4):
        rests = [wording.sentence(sheet.random).lower() * (kind == "sentence") for kind in kinds]
        rows += [look.row(["", *rests])] * any(rests)
    for _ in sheet.times(0 if rows else 1, sheet.pick(1, 1, 3)):
        texts = [numbers() if kind == "number" else tables.cell_text(sheet, kind) for kind in kinds]
        rows.append(look.row([wording.title(sheet.random, 3) * has_labels, *texts]))
    end = div(
        (caption(sheet, "Table") if sheet.chance(0.15) else "") + look.block(sheet, rows),
        "margin-bottom: 1.2em",
    )
    return end + arrangements.flow(sheet, width, sheet.pick("report", "manual"), sheet.pick(0, 2, 5))


def short_page(sheet: Sheet, width: float) -> str:
    """A page of a filing that was printed from the web: its number stands right below the text."""
    number = sheet.pick("{}", "{}", "- {} -", "A-{}", "Page {}").format(sheet.random.randint(1, 120))
    style = f"text-align: {sheet.pick('center', 'center', 'right')}; margin-top: {sheet.between(0.2, 2.5)}em"
    rule = div("", "border-top: 1.5pt solid; margin-top: 0.3em") * sheet.chance(0.7)
    body = arrangements.flow(sheet, width, sheet.pick("law", "law", "report"), sheet.pick(1, 2, 3))
    return body + sheet.block("footer", number, style) + rule


def pair_among_lines(sheet: Sheet, width: float) -> str:
    """Two tables or figures side by side. The short paragraph below the first is read after both."""
    kinds = [sheet.pick(tables.key_table, tables.text_table, floats.figure) for _ in range(2)]
    pair = grid([kind(sheet, width / 2 - 12) for kind in kinds], "1fr 1fr", "gap: 24pt; align-items: start")
    line = words.label(sheet.random, sheet.random.randint(3, 9)) + "."
    after = sheet.block("paragraph", line, "margin: 0.8em 0")
    return text.heading(sheet) + text.paragraph(sheet, longest=2) + pair + after
