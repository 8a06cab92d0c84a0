"""Pages in HTML, for a browser or for LibreOffice: tables among prose and among things that look like tables."""

from __future__ import annotations

from html import escape
from itertools import groupby
from random import Random

from training.table_pages import decoys
from training.table_pages.business import business_table
from training.table_pages.genres import random_table
from training.table_pages.model import TABLES_IN_A_SECTION, Cell, Table, colour_of

_FONTS = (
    "Liberation Serif",
    "Liberation Sans",
    "Carlito",
    "Noto Sans",
    "Noto Serif",
    "DejaVu Sans",
    "DejaVu Serif",
)
_FONT_SHARES = (8, 8, 3, 1, 1, 1, 1)
_TEXT_WIDTH = 510  # points
_WIDE_SPACES = 0.02  # of the cells that wrap, as where a typist put two
_BUSINESS = 0.3  # of the tables on pages that have nothing else
_RULE = "0.6pt solid #555"


class HtmlDocument:
    def __init__(self, random: Random, is_for_browser: bool) -> None:
        self.tables: list[Table] = []
        self._random, self._is_for_browser, self._cells = random, is_for_browser, 0

    def source(self, sections: int, has_text: bool) -> str:
        style = "@page {size: A4; margin: 50pt 42pt} body {margin: 0} p {margin: 0 0 var(--apart, 6pt)}"
        body = "".join(self._section() if has_text else self._bare_tables() for _ in range(sections))
        return f'<!doctype html><html><head><meta charset="utf-8"><style>{style}</style></head><body>{body}</body></html>'

    def _section(self) -> str:
        random = self._random
        size, font = random.uniform(8, 11.5), random.choices(_FONTS, _FONT_SHARES)[0]
        columns = random.choice([1] * 16 + [2] * 7 + [3, 3, 5]) if self._is_for_browser else 1
        size = min(size, 8 + 12 / columns**2)
        gap = random.uniform(1, 3) * size
        width = (_TEXT_WIDTH - gap * (columns - 1)) / columns
        share = 0 if columns > 3 else random.choice([0, 0.2, 0.4, 0.4, 0.6, 0.9])
        genre = random.choice([None, None, None, "statement"]) if columns == 1 else None
        parts = []
        for _ in range(random.randint(4, 7) * min(columns, 3)):
            if random.random() < share:
                parts.append(self._table_with_its_text(width, size, genre))
            elif self._is_for_browser and random.random() < 0.6 and columns < 4:
                parts.append(decoys.random_decoy(random, width))
            else:
                parts.append(decoys.running_text(random))
        style = (
            f"font-family: '{font}'; font-size: {size:.1f}pt; line-height: {random.uniform(1.1, 1.6):.2f}; "
            f"text-align: {random.choice(['left', 'justify'])}; --apart: {random.choice([0, 4, 8])}pt; "
            f"column-count: {columns}; column-gap: {gap:.0f}pt; column-rule: {random.choice(['none'] * 4 + [_RULE])}"
        )
        top = decoys.running_head(random) if self._is_for_browser else ""
        foot = decoys.running_head(random) if self._is_for_browser else ""
        body = f'<div style="{style}; margin-bottom: {random.randint(12, 60)}pt">{"".join(parts)}</div>'
        return f'<div style="page-break-before: always">{top}{body}{foot}</div>'

    def _bare_tables(self) -> str:
        random, parts = self._random, []
        for _ in range(TABLES_IN_A_SECTION):
            size, is_business = random.uniform(6, 10), random.random() < _BUSINESS
            width = _TEXT_WIDTH * (1 if is_business else random.choice([1, 1, 0.5]))
            table = (
                business_table(random, width / size) if is_business else random_table(random, width / size)
            )
            self._number(table)
            fits_typed = table.width < 0.8 * width / size and random.random() < 0.08
            font = "Liberation Mono" if fits_typed else random.choices(_FONTS, _FONT_SHARES)[0]
            markup = self.table(table, f"font-size: {size:.1f}pt", size)
            style = f"break-inside: avoid; font-family: '{font}'; width: {width}pt"
            parts.append(f'<div style="{style}">{markup}<p style="margin: 8pt">&nbsp;</p></div>')
        return "".join(parts)

    def _number(self, table: Table) -> None:
        self.tables.append(table)
        for cell in table.cells:
            cell.number = self._cells = self._cells + 1

    def _table_with_its_text(self, width: float, size: float, genre: str | None) -> str:
        random = self._random
        if self._is_for_browser and width > 400 and random.random() < 0.08:
            left = self._table_with_its_text(width / 2 - 12, size, genre)
            right = random.choice(
                [self._table_with_its_text(width / 2 - 12, size, genre), decoys.running_text(random)]
            )
            style = "display: grid; grid-template-columns: 1fr 1fr; gap: 24pt"
            return f'<div style="{style}"><div>{left}</div><div>{right}</div></div>'
        own_size = min(size * random.choice([1, 0.9, 0.8, 0.7, 0.6]), width / 24)
        table = random_table(random, width / own_size, genre)
        self._number(table)
        above, below = decoys.caption(random), decoys.notes(random)
        margins = [
            random.choice([1, 2, 3, 5, 10, 16]) if text else random.choice([10, 14, 22])
            for text in (above, below)
        ]
        side = "auto" if random.random() < 0.6 else "0"
        style = f"font-size: {own_size:.1f}pt; margin: {margins[0]}pt {side} {margins[1]}pt"
        if random.random() < 0.05 and table.width < 0.8 * width / own_size:
            style += "; font-family: 'Liberation Mono'"
        return f'<div style="break-inside: avoid">{above}{self.table(table, style, own_size)}{below}</div>'

    def table(self, table: Table, style: str, size: float) -> str:
        rows = []
        for row, cells in groupby(table.cells, lambda cell: cell.row):
            rows.append(f"<tr>{''.join(self._cell(table, cell, size, row) for cell in cells)}</tr>")
        width = 'width="100%"' if table.is_wide else ""
        if not table.is_wide and not self._is_for_browser:
            width = f'width="{table.width * size * 4 / 3:.0f}"'
        if table.has_double_rules:
            style += "; border-spacing: 2pt; border: 1px solid"
        else:
            style += "; border-collapse: collapse"
        style += f"; line-height: {table.leading:.2f}"
        return f'<table {width} cellspacing="0" style="{style}">{"".join(rows)}</table>'

    def _cell(self, table: Table, cell: Cell, size: float, row: int) -> str:
        across, down = (size * side for side in table.padding)
        edges = {
            "top": row in table.rules,
            "bottom": row + cell.rows in table.rules,
            "left": cell.column in table.walls,
            "right": cell.column + cell.columns in table.walls,
        }
        if not self._is_for_browser:
            edges["top"] |= cell.rule_above
            edges["bottom"] |= cell.rules_below > 0
        rule = "1.5pt solid white" if table.is_tiled else _RULE
        style = [f"border-{side}: {rule}" for side, is_drawn in edges.items() if is_drawn]
        style.append(
            f"padding: {down + size * table.space_above.get(row, 0):.1f}pt {across:.1f}pt {down:.1f}pt"
        )
        if row in table.shaded:
            style.append("background: #dde6ee")
        elif table.is_tiled:
            style.append("background: #c8d4c0")
        is_label = cell.wraps and cell.columns == 1 and row >= table.header_rows
        if is_label and cell.column < len(table.widths):
            style.append(f"width: {table.widths[cell.column] * size:.0f}pt")
        inner = "; ".join(self._text_style(table, cell, size, is_label))
        attributes = f'rowspan="{cell.rows}" colspan="{cell.columns}" valign="{cell.valign}"'
        return f'<td {attributes} style="{"; ".join(style)}"><p style="{inner}">{self._text(table, cell)}</p></td>'

    def _text_style(self, table: Table, cell: Cell, size: float, is_label: bool) -> list[str]:
        align = "justify" if table.is_justified and cell.wraps and cell.columns == 1 else cell.align
        hanging = table.hanging if is_label and cell.align == "left" and cell.column == 0 else 0.0
        style = [
            f"text-align: {align}",
            f"font-size: {size:.1f}pt",
            "margin: 0",
            "color: #{:02x}{:02x}{:02x}".format(*colour_of(cell.number)),
            f"margin-left: {(cell.indent + hanging) * size:.1f}pt; text-indent: {-hanging * size:.1f}pt",
        ]
        if not cell.wraps:
            style.append("white-space: nowrap")
        if cell.bold:
            style.append("font-weight: bold")
        if cell.italic:
            style.append("font-style: italic")
        if self._is_for_browser:
            if cell.rule_above:
                style.append(f"border-top: {_RULE}")
            if cell.rules_below:
                style.append(f"border-bottom: {_RULE if cell.rules_below == 1 else '2.4pt double'}")
            if cell.currency:
                style.append(f"min-width: {0.55 * len(cell.text) + 1:.1f}em")
        return style

    def _text(self, table: Table, cell: Cell) -> str:
        text = escape(cell.text).replace("\n", "<br>")
        if cell.wraps and self._random.random() < _WIDE_SPACES:
            text = (
                text.replace(" ", "&ensp; ", 1)
                if self._random.random() < 0.5
                else text.replace(". ", ".&ensp; ")
            )
        if cell.currency and self._is_for_browser:
            text = f'<span style="float: left; padding-right: 1pt">{cell.currency}</span>{text}'
        elif cell.currency:
            text = f"{cell.currency} {text}"
        if cell.leader and text:
            text += " ." * max(0, round(2 * (table.widths[0] - 0.5 * len(cell.text)) - 4))
        return text
