"""Small tables in awkward places, grids of cards, and short Chinese paragraphs."""

from __future__ import annotations

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.genres import records
from training.whole_pages.parts import arrangements, captions, floats, pictures, text
from training.whole_pages.parts.tables import Look
from training.whole_pages.sheet import Sheet, div, grid


def _symbols(sheet: Sheet) -> str:
    letter = f"<i>{sheet.pick(*'abcxyzPRTαβλσ')}</i>"
    index = sheet.pick("", f"<sub>{sheet.random.randint(1, 4)}</sub>", "<sup>2</sup>")
    return sheet.pick(letter + index, letter + index, f"(−{letter}, <i>y</i>, <i>z</i>)", f"≤ {letter}")


def _small_table(sheet: Sheet, has_symbols: bool) -> str:
    """It has rules above and below, and may have some between its columns."""
    count, amount = sheet.random.randint(2, 6 if has_symbols else 4), words.amounts(sheet.random)
    kinds = [has_symbols and sheet.chance(0.6) for _ in range(count)]
    rows = [[_symbols(sheet) if kind else words.word(sheet.random)[:7].title() for kind in kinds]]
    for _ in sheet.times(2, 8):
        numbers = [str(sheet.random.randint(1, 9)) if has_symbols else amount() for _ in kinds]
        rows.append(
            [_symbols(sheet) if kind else number for kind, number in zip(kinds, numbers, strict=True)]
        )
        rows[-1][0] = rows[-1][0] if has_symbols else words.word(sheet.random).title()
    if not has_symbols and sheet.chance(0.4):
        look = Look(sheet)
        return look.block(sheet, [look.row(row, "" if at else look.head) for at, row in enumerate(rows)])
    cell = f"padding: {sheet.between(0.1, 0.6)}em 0.6em; " + "border-right: 0.4pt solid" * sheet.chance(0.4)
    body = "".join(
        f'<tr style="{"border-bottom: 0.5pt solid" * (not at)}">'
        + "".join(f'<td style="{cell}">{own}' for own in row)
        for at, row in enumerate(rows)
    )
    style = "border-collapse: collapse; font-size: 0.9em; white-space: nowrap; margin: auto; "
    style += "border-top: 0.8pt solid; border-bottom: 0.8pt solid" * sheet.chance(0.8)
    return sheet.block("table", f'<table style="{style}">{body}</table>')


def _short_line(sheet: Sheet) -> str:
    line = words.label(sheet.random, sheet.random.randint(3, sheet.pick(7, 14))) + "."
    return sheet.block("paragraph", line, "margin: 1em 0; text-align: left")


def _pair(sheet: Sheet, width: float) -> str:
    """The text below two tables or figures is read after both, even if it is under only one."""
    has_captions, are_tables = sheet.chance(0.7), sheet.chance(0.7)
    halves = [
        (captions.caption(sheet, "Table") if has_captions else "") + _small_table(sheet, False)
        if are_tables
        else floats.figure(sheet, 0.45 * width)
        for _ in range(2)
    ]
    before = text.heading(sheet, 0) * sheet.chance(0.5) + sheet.pick(
        _short_line(sheet), text.paragraph(sheet)
    )
    return before + grid(halves, "1fr 1fr", "gap: 2em; margin: 1em 0") + _short_line(sheet)


def _tables_in_columns(sheet: Sheet, _width: float) -> str:
    """The tables at the heads of two columns stand level by chance."""

    def column() -> str:
        parts = (
            div(_small_table(sheet, sheet.chance(0.4)), "margin-bottom: 1.2em; overflow: hidden")
            + div(text.paragraph(sheet, longest=2), "margin-bottom: 1em") * sheet.chance(0.8)
            for _ in sheet.times(2, 3)
        )
        return "".join(parts)

    count = sheet.pick(1, 2, 2)
    return grid(
        [column() for _ in range(count)], "1fr " * count, f"gap: {sheet.between(1, 3)}em; font-size: 9pt"
    )


def _gallery(sheet: Sheet, width: float) -> str:
    """Portraits or cards in several rows, of which the last may be short. They are read row by row."""
    count, has_pictures, role = (
        sheet.random.randint(2, 5),
        sheet.chance(0.6),
        sheet.pick("heading", "paragraph"),
    )
    frame = sheet.pick("", "", "border: 0.6pt solid; border-radius: 6pt; padding: 0.6em")
    side, has_facts, cards = 0.8 * width / max(count, 4), sheet.chance(0.5), []
    for _ in range(count * sheet.pick(2, 3, 3) - sheet.pick(0, 0, 1, count - 1)):
        card = pictures.photograph(sheet, side, 0.7 * side) * has_pictures
        card += sheet.block(role, wording.proper_name(sheet.random), "font-weight: bold; margin: 0.4em 0")
        card += records.facts(sheet) if has_facts else _short_line(sheet)
        cards.append(div(card, f"{frame}; height: 100%; box-sizing: border-box"))
    style = f"gap: {sheet.between(0.8, 2)}em {sheet.between(0.8, 2.5)}em; font-size: 7.5pt; text-align: left"
    return text.heading(sheet, 0) + grid(cards, "1fr " * count, style)


def _chinese_note(sheet: Sheet, _width: float) -> str:
    """Only its indent shows where a paragraph begins, and a line within one may start with a bracket."""

    def phrase() -> str:
        return words.phrase(sheet.random, sheet.random.randint(2, 9))

    paragraphs = (
        sheet.block(
            "paragraph",
            "".join(
                f"{phrase()}（{phrase()[:14]}）{phrase()}{sheet.pick('、', '。')}" for _ in sheet.times(1, 4)
            ),
            "text-indent: 1em; margin: 0",
        )
        for _ in sheet.times(2, 4)
    )
    style = f"font-size: {sheet.between(10, 15)}pt; line-height: {sheet.between(1.4, 2)}; text-align: left"
    return wording.in_script(text.heading(sheet, 0) + div("".join(paragraphs), style), "cjk")


def _plain_rows(sheet: Sheet, rows: list[list[str]], width: float, style: str = "") -> str:
    pitch = sheet.between(1.2, 1.9)
    body = "".join(f'<tr style="height: {pitch}em">' + "".join(f"<td>{own}" for own in row) for row in rows)
    look = f"width: {width:.0f}pt; font-size: 1em; line-height: 1; text-align: left; border-collapse: collapse; {style}"
    return sheet.block("table", f'<table style="{look}">{body}</table>')


def _record(sheet: Sheet, count: int) -> list[str]:
    numbers = (
        sheet.pick("{}", "{:,}").format(sheet.random.randint(1, sheet.pick(99, 9999)))
        for _ in range(1, count)
    )
    return [wording.title(sheet.random, 2), *numbers]


def _prices_in_prose(sheet: Sheet, width: float) -> str:
    """A few names with amounts far to their right, and no rules."""
    rows = [[wording.title(sheet.random, 3), f"{sheet.between(1, 90):.2f}"] for _ in sheet.times(3, 6)]
    table = div(
        _plain_rows(sheet, rows, width * sheet.between(0.5, 1)), f"margin: {sheet.between(0.8, 3)}em 0"
    )
    return text.paragraphs(sheet, width) + table + text.paragraphs(sheet, width)


def _last_row(sheet: Sheet, width: float) -> str:
    """One row of a table from the page before opens the page, in boxes."""
    look, row = Look(sheet), _record(sheet, sheet.random.randint(3, 5))
    look.cell, look.label = f"border: 0.5pt solid; padding: {sheet.between(0.1, 0.4)}em", ""
    row[1] = sheet.pick(row[1], f"{wording.title(sheet.random, 1)} {row[1]}")
    gap = f"margin-bottom: {sheet.between(0.3, 1.5)}em"
    return div(look.block(sheet, [look.row(row)]), gap) + text.paragraph(sheet, width, 3)


def _table_above_footer(sheet: Sheet, width: float) -> str:
    """A footer may stand close below a table, and in line with its columns."""
    count = sheet.random.randint(3, 5)
    rows = [
        [words.word(sheet.random).title() for _ in range(count)],
        *(_record(sheet, count) for _ in sheet.times(3, 7)),
    ]
    own, parts = width * sheet.between(0.7, 1), []
    parts.append(_plain_rows(sheet, rows, own, sheet.pick("", "border-top: 0.6pt solid")))
    name = sheet.block("footer", f"{wording.title(sheet.random, 2)} {words.name(sheet.random)}")
    number = sheet.block("footer", str(sheet.random.randint(1, 90)))
    parts.append(
        grid(
            [name, number], f"{count - 1}fr 1fr", f"width: {own:.0f}pt; margin-top: {sheet.between(1.5, 4)}em"
        )
    )
    placed = div("".join(parts), f"position: absolute; bottom: {sheet.between(15, 50)}pt; text-align: left")
    return text.paragraph(sheet, width) * sheet.chance(0.5) + placed


def grid_body(sheet: Sheet, width: float) -> str:
    kinds: dict[arrangements.Part, float] = {
        _pair: 3, _tables_in_columns: 3, _gallery: 3, _chinese_note: 1.5,
        _prices_in_prose: 2, _last_row: 2, _table_above_footer: 1.5,
    }  # fmt: skip
    return str(sheet.weighted(kinds)(sheet, width))
