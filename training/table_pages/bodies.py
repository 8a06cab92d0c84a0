"""The rows of a generated table: records, sections and totals."""

from __future__ import annotations

from training.table_pages import words
from training.table_pages.design import Column, Design
from training.table_pages.model import Cell


class Body:
    def __init__(self, design: Design) -> None:
        self.design, self.by, self.random = design, design.by, design.random
        self.table, self.columns = design.table, design.columns

    def add(self) -> None:
        random, table = self.random, self.table
        length = random.choice([1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 10, 12, 15, 20, 28])
        if self.by(0.02, statistics=0.4):
            length = random.randint(15, 50)
        if sum(column.wraps_at > 0 for column in self.columns) > 1:
            length = min(length, 7)
        if not table.header_rows:
            length += 1
        has_sections = (
            not self.design.has_groups
            and length > 3
            and self.by(0.2, statement=0.55, journal=0.45, listing=0.05, statistics=0.6)
        )
        self.gaps = random.choice([0, 0, 0, 0, 0.05, 0.15, 0.4])  # the share of empty cells
        self.section_align = "center" if self.by(0.15, paper=0.55, statement=0.04) else "left"
        self.section_spans = (
            self.section_align == "center"
            or self.by(0.3, statement=1, paper=0.8, journal=0.15, statistics=0.1)
            or self.design.is_lattice
        )
        self.has_panels = self.by(0.05, statistics=0.25, statement=0)  # titles over the numbers alone
        self.has_subsections = self.by(0.08, statistics=0.35, statement=0.2)
        self.is_indented = has_sections and self.section_align == "left" and self.by(0.65)
        self.has_errors = self.by(0, paper=0.06, journal=0.03) and not self.design.has_groups
        self.has_totals = self.by(0.1, statement=0.8, listing=0.5)
        self.currency = "$" if self.by(0, statement=0.8) else ""
        self.has_leaders, self.group_spans = (
            self.by(0.02, statement=0.25, statistics=0.3),
            self.by(0.85, journal=0.5),
        )
        self.section_style = random.choice(["bold", "bold", "italic", "plain"])
        self.shared_column = len(self.columns) > 3 and self.by(0.15, journal=0.4)
        self.has_plain_rows = self.design.has_groups and self.by(0.25)
        row = table.header_rows
        while row < table.header_rows + length:
            if self.has_plain_rows and self.by(0.5):
                row = self._plain_row(row)
                continue
            size = random.randint(1 + self.by(0.8), 5) if has_sections or self.design.has_groups else length
            if has_sections and (row > table.header_rows or self.by(0.8)):
                row = self._section(row)
                if self.has_subsections and self.by(0.5):
                    row = self._section(row, indent=int(self.is_indented))
            row = self._group(row, size)

    def _plain_row(self, row: int) -> int:
        """Among rows with two labels, one whose only label takes the place of both."""
        first, second, *rest = self._record(row, is_total=False, has_currency=False)
        first.columns, first.text = 2, first.text or second.text
        self.table.cells += [first, *rest]
        return row + 1

    def _section(self, row: int, indent: int = 0) -> int:
        count = len(self.columns)
        text = words.label(self.random, self.random.randint(1, 6), self.design.case)
        if self.by(0.1, statement=0.5):
            text += ":"
        cell = Cell(
            row, 0, text, align=self.section_align, wraps=True, columns=count if self.section_spans else 1
        )
        cell.bold, cell.italic = self.section_style == "bold", self.section_style == "italic"
        cell.indent = indent
        self.design.section_rows.append(row)
        if self.has_panels and count > 2:
            cell.column, cell.columns, cell.align = 1, count - 1, "center"
            self.table.cells += [Cell(row, 0), cell]
            return row + 1
        self.table.cells += [cell, *(Cell(row, column) for column in range(cell.columns, count))]
        if not self.section_spans and self.shared_column and count > 2:
            self.table.cells[-1].text = self.columns[-1].entry()
            self.table.cells[-1].align = self.columns[-1].align
        return row + 1

    def _group(self, first: int, size: int) -> int:
        table, row = self.table, first
        valign = "middle" if self.design.valign == "middle" or self.by(0.2, paper=0.85) else "top"
        if self.design.has_groups:
            table.space_above.setdefault(first, 0)
        for index in range(size):
            is_total = self.has_totals and index == size - 1 and size > 2
            is_total = is_total or (
                self.has_totals and self.design.genre == "statement" and index > 1 and self.by(0.15)
            )
            cells = self._record(
                row, is_total, has_currency=is_total or first + index <= table.header_rows + 1
            )
            spanning = []
            if self.design.has_groups:
                spanning = [0, len(cells) - 1] if self.shared_column else [0]
            for column in spanning:
                if not index and self.group_spans:
                    cells[column].rows, cells[column].valign = size, valign
                elif index:
                    cells[column].text = ""
            table.cells += [c for c in cells if not (index and self.group_spans and c.column in spanning)]
            row += 1
            if self.has_errors:
                errors = self._record(row, is_total=False, has_currency=False)
                for cell in errors:
                    cell.text = (
                        f"({self.random.random():.3f})" if cell.column and cells[cell.column].text else ""
                    )
                table.cells, row = table.cells + errors, row + 1
        return row

    def _record(self, row: int, is_total: bool, has_currency: bool) -> list[Cell]:
        cells, is_bold = [], is_total and self.by(0.4)
        indent = self.is_indented + (is_total and self.by(0.4) and self.design.genre == "statement")
        for index, column in enumerate(self.columns):
            cell = Cell(
                row,
                index,
                column.entry(),
                align=column.align,
                valign=self.design.valign,
                wraps=column.wraps_at > 0,
            )
            cell.bold = is_bold or self.by(0.01, paper=0.08)
            if index >= self.design.stubs and self.by(self.gaps):
                cell.text = "" if self.gaps > 0.1 or self.by(0.5) else self.random.choice(["-", "–", "N/A"])
            if index == self.design.stubs - 1:
                cell.indent = indent if column.align == "left" else 0
                cell.leader = self.has_leaders and column.is_text
                cell.valign = "middle" if self.design.has_middle_labels else cell.valign
                if is_total and column.is_text:
                    cell.align = "right" if self.by(0.15) else cell.align
                    cell.text = self.random.choice(
                        ["Total", f"Total {cell.text.lower()}", "Total", cell.text, ""]
                    )
            elif not column.is_text and cell.text:
                cell.currency = self.currency if has_currency else ""
                if is_total and self.design.genre == "statement" and not self.design.is_lattice:
                    cell.rule_above, cell.rules_below = True, self.random.choice([0, 1, 2])
                if (
                    " (" in cell.text
                    and self.design.genre == "journal"
                    and row % 5 < len(self.columns) % 4 * 2 - 2
                ):
                    cell.text = cell.text.replace(" (", "\n(")
            elif column.wraps_at > 10 and self.by(0.02, report=0.12):
                items = (
                    words.label(self.random, self.random.randint(2, 7))
                    for _ in range(self.random.randint(2, 4))
                )
                bullet = self.random.choice(["• ", "•\u2002 ", "- ", ""])
                cell.text = "\n".join(bullet + item for item in items)
            elif column.wraps_at > 10 and self.design.is_lattice and self.by(0.08):
                cell.text += "\n\n" + column.entry()  # a second paragraph
            if self.design.has_lists and (index or not self.design.has_groups) and self.by(0.6):
                cell.text = self._stacked(column)
            cells.append(cell)
        if is_total:
            self.design.total_rows.append(row)
        if (
            len(cells) > self.design.stubs + 1
            and self.by(0.01, report=0.04)
            and not self.design.has_groups
            and not self.has_errors
        ):
            start = self.random.randint(1, len(cells) - 2)
            cells[start].columns, cells[start].align = len(cells) - start, "center"
            cells[start].text = cells[start].text or "n/a"
            del cells[start + 1 :]
        return cells

    def _stacked(self, column: Column) -> str:
        """Several entries in one cell, each on a line of its own."""
        count = self.random.randint(1, 8 if column.wraps_at else 3)
        if column.is_text:
            return "\n".join(
                words.label(self.random, self.random.randint(1, 5 if column.wraps_at else 2))
                for _ in range(count)
            )
        return "\n".join(f"{words.word(self.random).title()}: {column.entry()}" for _ in range(count))
