"""Random tables as statements, papers, journals, reports and invoices have them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from tools.tables import words
from tools.tables.model import Cell, Table

GENRES = {"statement": 26, "paper": 28, "journal": 18, "report": 20, "listing": 8}  # with their shares
_CHARACTER = 0.53  # ems


@dataclass
class _Column:
    entry: Callable[[], str]
    align: str
    wraps_at: float = 0  # ems
    is_text: bool = False


def random_table(random: Random, room: float, genre: str | None = None) -> Table:
    """One that fits into `room` ems."""
    genre = genre or random.choices(list(GENRES), list(GENRES.values()))[0]
    while True:
        table = _Maker(random, genre, room).make()
        if table.width <= room:
            return table


class _Maker:
    def __init__(self, random: Random, genre: str, room: float) -> None:
        self.random, self.genre, self.room, self.table = random, genre, room, Table(genre)
        cases = ["sentence", "sentence", "title", "title"]
        self.case = random.choice([*cases, "lower", "upper"] if self.by(0.4) else cases)
        self.has_groups = self.by(statement=0, paper=0.3, journal=0.2, report=0.2, listing=0)
        self.is_lattice = self.by(statement=0.04, paper=0.16, journal=0.1, report=0.6, listing=0.3)
        self.valign = self.pick(
            statement=["bottom"] * 5 + ["top"],
            paper=["top", "middle"],
            journal=["top"] * 5 + ["middle"],
            report=["top", "top", "middle", "middle", "bottom"],
            listing=["top", "top", "middle", "bottom"],
        )
        self.has_middle_labels = self.by(0, report=0.1)
        self.stubs = 2 if self.has_groups else 1
        self.columns = self._columns()
        self.group_starts: list[int] = []  # columns under a new spanning head
        self.section_rows: list[int] = []
        self.total_rows: list[int] = []

    def by(self, usual: float = 0, **chances: float) -> bool:
        """True with the chance that is given for this genre."""
        return self.random.random() < chances.get(self.genre, usual)

    def pick(self, **choices: list[str]) -> str:
        return self.random.choice(choices[self.genre])

    def make(self) -> Table:
        table = self.table
        if not self.by(0.06, report=0.15):
            self._head()
        self._body()
        self._style()
        table.cells.sort(key=lambda cell: (cell.row, cell.column))
        for index, column in enumerate(self.columns):
            own = (cell for cell in table.cells if cell.column == index and cell.columns == 1)
            parts = [
                part
                for c in own
                for part in (c.text.split() if c.wraps else (c.currency + c.text).split("\n"))
            ]
            table.widths.append(max(column.wraps_at, _CHARACTER * max(map(len, parts), default=1)))
        return table

    def _columns(self) -> list[_Column]:
        random = self.random
        count = random.choice([1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 6, 7, 8, 9, 10, 12])
        align = self.pick(
            statement=["right"],
            paper=["center"] * 4 + ["right", "left"],
            journal=["left", "left", "center", "center", "right", "right"],
            report=["left", "center", "right"],
            listing=["right", "right", "left"],
        )
        is_wordy = self.by(0.12, statement=0.1, report=0.55)
        count = min(count, random.randint(1, 5)) if is_wordy else count
        columns = [self._text_column(2, count)] if self.has_groups else []
        if self.by(0.15, statement=0.05, listing=0.4):
            step = random.choice([1, 1, 1, 5, 32])
            numbers = iter(range(random.choice([1, 1, 1, 1990, 4100]), 10**4))
            form = random.choice(["{}", "{}", "{}.", "S{}", "({})"])
            columns.append(
                _Column(lambda: form.format(next(numbers) * step), random.choice(["left", "center"]))
            )
            labels = self._text_column(random.choice([2, 5, 9]), count)
            if self.by(0.5):
                columns.append(labels)
        else:
            longest = random.choice([3, 5, 7, 9, 12] if self.genre == "statement" else [1, 2, 2, 2, 3, 4, 8])
            columns.append(self._text_column(longest, count))
        shared = words.amounts(random) if self.genre == "statement" else words.figures(random)
        is_uniform = self.by(0.5, statement=0.8)
        for _ in range(count):
            if self.by(0.75 if is_wordy else 0.08):
                columns.append(
                    self._text_column(random.choice([1, 2, 3, 6, 12, 30] if is_wordy else [1, 2]), count)
                )
            else:
                columns.append(_Column(shared if is_uniform else words.figures(random), align))
        return columns

    def _text_column(self, longest: int, others: int) -> _Column:
        most = max(7.0, min(self.room / (1 + others * 0.6), 4.0 * longest))
        wraps_at = self.random.uniform(0.55, 1) * most if longest > 3 or self.by(0.15) else 0
        align = "center" if self.by(0.08, paper=0.3, statement=0) else "left"
        return _Column(
            words.texts(self.random, longest), align, max(wraps_at, 6) if wraps_at else 0, is_text=True
        )

    def _title(self, longest: int) -> str:
        text = words.label(self.random, self.random.randint(1, longest), self.case)
        return text + words.sometimes(self.random, f" {words.unit(self.random)}", 0.15)

    def _head(self) -> None:
        random, count, cells = self.random, len(self.columns), self.table.cells
        first = min(self.stubs, count - 1)
        levels = self._head_groups(first, count) if self.by(0.35, statement=0.6, listing=0.05) else []
        valign = self.pick(
            statement=["bottom"],
            paper=["middle", "middle", "bottom", "top"],
            journal=["top", "top", "bottom", "middle"],
            report=["top", "middle", "bottom"],
            listing=["top", "bottom"],
        )
        centred, is_ruled = self.by(0.5, statement=0.8, journal=0.3), self.by(0.7, statement=0.9)
        span_align = "left" if self.columns[-1].align == "left" and not centred and self.by(0.7) else "center"
        covered_to = [0] * count
        for row, groups in enumerate(levels):
            for start, end in groups:
                text = self._title(3)
                if self.genre == "statement" and self.by(0.6):
                    period = random.choice(["Year Ended ", "Three Months Ended\n", "As of ", ""])
                    text = period + words.date(random)
                    text = text.rpartition(" ")[0] if self.by(0.5) else text
                cell = Cell(
                    row,
                    start,
                    text,
                    columns=end - start,
                    align=span_align,
                    valign="bottom",
                    wraps=self.by(0.6),
                )
                cell.rules_below = int(is_ruled and not self.is_lattice)
                cells.append(cell)
                covered_to[start:end] = [row + 1] * (end - start)
        self.group_starts = [start for start, _ in levels[0]] if levels else []
        leaf, last = self._leaf_titles(), len(levels)
        has_corner = self.by(0.75, statement=0.45)
        is_underlined = self.by(0.03, statement=0.7) and not self.is_lattice
        # A head that stands on the last line of several may be a cell of its own, under empty ones.
        spans_down = valign != "bottom" or self.by(0.4, statement=1)
        for index, column in enumerate(self.columns):
            top = covered_to[index] if spans_down else last
            cells += [Cell(row, index) for row in range(covered_to[index], top)]
            text = leaf() if index >= first else self._title(3)
            if index < first and not has_corner:
                text = ""
            align = "center" if centred and (index >= first or self.by(0.2)) else column.align
            cell = Cell(
                top, index, text, rows=last + 1 - top, align=align, valign=valign, wraps=self.genre != "paper"
            )
            cell.rules_below = int(is_underlined and bool(text))
            cells.append(cell)
        self.table.header_rows = last + 1
        self._units(first, count)
        is_bold = self.by(0.6, statement=0.8)
        for cell in cells:
            cell.bold = is_bold

    def _head_groups(self, first: int, count: int) -> list[list[tuple[int, int]]]:
        """For each level of spanning heads, the columns that each covers."""
        size = self.random.choice([2, 2, 2, 3, 3, 4, 5, count - first])
        start, groups = first + self.by(0.2), []
        is_even = self.by(0.7)
        while count - start >= 2 and size >= 2:
            end = min(count, start + (size if is_even else self.random.randint(2, 4)))
            groups.append((start, end))
            start = end + self.by(0.1)
        if len(groups) > 1 and self.by(0.22):
            pairs = [(a[0], b[1]) for a, b in zip(groups[::2], groups[1::2], strict=False)]
            return [pairs if len(groups) in (4, 6) else [(groups[0][0], groups[-1][1])], groups]
        return [groups] if groups else []

    def _leaf_titles(self) -> Callable[[], str]:
        random, longest = self.random, self.random.choice([1, 1, 2, 2, 3, 4, 5])
        years, numbers = iter(range(random.randint(2005, 2030), 0, -1)), iter(range(1, 99))

        def broken() -> str:
            return "".join(
                one + random.choice(" \n\n") for one in self._title(min(3, longest)).split()
            ).strip()

        if self.by(0.08, statement=0.45):
            return lambda: str(next(years))
        if self.by(0.01, statement=0.25):
            return lambda: words.date(random).replace(", ", ",\n")
        if self.by(0.08):
            form = random.choice(["{}", "({})", "Q{}", "k = {}", "@{}", "{}0%"])
            return lambda: form.format(next(numbers))
        if self.by(0.05, paper=0.3):
            return lambda: words.name(random)
        if self.by(0.06):
            return lambda: (
                f"{self._title(2)}{random.choice(['', ':'])}\n{random.choice([words.date(random), words.unit(random)])}"
            )
        if self.by(0.2):
            return broken
        return lambda: self._title(min(longest, 2) if self.genre == "paper" else longest)

    def _units(self, first: int, count: int) -> None:
        """A further row of the head that gives the units, for all columns or for each."""
        table, row = self.table, self.table.header_rows
        if not self.by(0.03, statement=0.2):
            return
        if self.genre == "statement" or self.by(0.5):
            text = self.random.choice(
                ["(in millions)", "(In thousands, except per share)", "(Unaudited)", "(%)"]
            )
            table.cells.append(Cell(row, first, text, columns=count - first, align="center", wraps=True))
        else:
            table.cells += [
                Cell(row, c, self._title(1), align=self.columns[c].align) for c in range(first, count)
            ]
            for cell in table.cells:
                cell.rules_below = int(cell.row == row - 1 and cell.column >= first)
        for cell in [cell for cell in table.cells if cell.column < first and cell.row + cell.rows == row]:
            if cell.text:
                table.cells.append(Cell(row, cell.column))
            else:
                cell.rows += 1
        table.header_rows += 1

    def _body(self) -> None:
        random, table = self.random, self.table
        length = random.choice([1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 10, 12, 15, 20, 28])
        length = min(length, 7) if sum(column.wraps_at > 0 for column in self.columns) > 1 else length
        if not table.header_rows:
            length += 1
        has_sections = (
            not self.has_groups and length > 3 and self.by(0.2, statement=0.55, journal=0.45, listing=0.05)
        )
        self.gaps = random.choice([0, 0, 0, 0, 0.05, 0.15, 0.4])  # the share of empty cells
        self.section_align = "center" if self.by(0.15, paper=0.55, statement=0.04) else "left"
        self.section_spans = (
            self.section_align == "center"
            or self.by(0.3, statement=1, paper=0.8, journal=0.15)
            or self.is_lattice
        )
        self.is_indented = has_sections and self.section_align == "left" and self.by(0.65)
        self.has_errors = self.by(0, paper=0.06, journal=0.03) and not self.has_groups
        self.has_totals = self.by(0.1, statement=0.8, listing=0.5)
        self.currency = "$" if self.by(0, statement=0.8) else ""
        self.has_leaders, self.group_spans = self.by(0.02, statement=0.25), self.by(0.85, journal=0.5)
        self.section_style = random.choice(["bold", "bold", "italic", "plain"])
        self.shared_column = len(self.columns) > 3 and self.by(0.15, journal=0.4)
        self.has_plain_rows = self.has_groups and self.by(0.25)
        self.has_lists = self.is_lattice and self.by(0.1, report=0.35)
        row = table.header_rows
        while row < table.header_rows + length:
            if self.has_plain_rows and self.by(0.5):
                row = self._plain_row(row)
                continue
            size = random.randint(1 + self.by(0.8), 5) if has_sections or self.has_groups else length
            if has_sections and (row > table.header_rows or self.by(0.8)):
                row = self._section(row)
            row = self._group(row, size)

    def _plain_row(self, row: int) -> int:
        """Among rows with two labels, one whose only label takes the place of both."""
        first, second, *rest = self._record(row, is_total=False, has_currency=False)
        first.columns, first.text = 2, first.text or second.text
        self.table.cells += [first, *rest]
        return row + 1

    def _section(self, row: int) -> int:
        count = len(self.columns)
        text = words.label(self.random, self.random.randint(1, 6), self.case)
        if self.by(0.1, statement=0.5):
            text += ":"
        cell = Cell(
            row, 0, text, align=self.section_align, wraps=True, columns=count if self.section_spans else 1
        )
        cell.bold, cell.italic = self.section_style == "bold", self.section_style == "italic"
        self.table.cells += [cell, *(Cell(row, column) for column in range(cell.columns, count))]
        if not self.section_spans and self.shared_column and count > 2:
            self.table.cells[-1].text = self.columns[-1].entry()
            self.table.cells[-1].align = self.columns[-1].align
        self.section_rows.append(row)
        return row + 1

    def _group(self, first: int, size: int) -> int:
        table, row = self.table, first
        valign = "middle" if self.valign == "middle" or self.by(0.2, paper=0.85) else "top"
        if self.has_groups:
            table.space_above.setdefault(first, 0)
        for index in range(size):
            is_total = self.has_totals and index == size - 1 and size > 2
            is_total = is_total or (
                self.has_totals and self.genre == "statement" and index > 1 and self.by(0.15)
            )
            cells = self._record(
                row, is_total, has_currency=is_total or first + index <= table.header_rows + 1
            )
            spanning = []
            if self.has_groups:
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
        indent = self.is_indented + (is_total and self.by(0.4) and self.genre == "statement")
        for index, column in enumerate(self.columns):
            cell = Cell(
                row, index, column.entry(), align=column.align, valign=self.valign, wraps=column.wraps_at > 0
            )
            cell.bold = is_bold or self.by(0.01, paper=0.08)
            if index >= self.stubs and self.by(self.gaps):
                cell.text = "" if self.gaps > 0.1 or self.by(0.5) else self.random.choice(["-", "–", "N/A"])
            if index == self.stubs - 1:
                cell.indent = indent if column.align == "left" else 0
                cell.leader = self.has_leaders and column.is_text
                cell.valign = "middle" if self.has_middle_labels else cell.valign
                if is_total and column.is_text:
                    cell.align = "right" if self.by(0.15) else cell.align
                    cell.text = self.random.choice(
                        ["Total", f"Total {cell.text.lower()}", "Total", cell.text, ""]
                    )
            elif not column.is_text and cell.text:
                cell.currency = self.currency if has_currency else ""
                if is_total and self.genre == "statement" and not self.is_lattice:
                    cell.rule_above, cell.rules_below = True, self.random.choice([0, 1, 2])
                if " (" in cell.text and self.genre == "journal" and row % 5 < len(self.columns) % 4 * 2 - 2:
                    cell.text = cell.text.replace(" (", "\n(")
            elif column.wraps_at > 10 and self.by(0.02, report=0.12):
                items = (
                    words.label(self.random, self.random.randint(2, 7))
                    for _ in range(self.random.randint(2, 4))
                )
                bullet = self.random.choice(["• ", "•\u2002 ", "- ", ""])
                cell.text = "\n".join(bullet + item for item in items)
            if self.has_lists and (index or not self.has_groups) and self.by(0.6):
                cell.text = self._stacked(column)
            cells.append(cell)
        if is_total:
            self.total_rows.append(row)
        if (
            len(cells) > self.stubs + 1
            and self.by(0.01, report=0.04)
            and not self.has_groups
            and not self.has_errors
        ):
            start = self.random.randint(1, len(cells) - 2)
            cells[start].columns, cells[start].align = len(cells) - start, "center"
            cells[start].text = cells[start].text or "n/a"
            del cells[start + 1 :]
        return cells

    def _stacked(self, column: _Column) -> str:
        """Several entries in one cell, each on a line of its own."""
        count = self.random.randint(1, 8 if column.wraps_at else 3)
        if column.is_text:
            return "\n".join(
                words.label(self.random, self.random.randint(1, 5 if column.wraps_at else 2))
                for _ in range(count)
            )
        return "\n".join(f"{words.word(self.random).title()}: {column.entry()}" for _ in range(count))

    def _style(self) -> None:
        random, table, count = self.random, self.table, len(self.columns)
        end, head = table.row_count, table.header_rows
        groups = [*table.space_above, *self.section_rows]
        table.padding = (
            random.choice([0.17, 0.25, 0.3, 0.4, 0.5, 0.5, 0.6, 0.6, 0.8, 1.2]),
            random.choice([0, 0, 0.05, 0.1, 0.2, 0.3, 0.5]),
        )
        table.is_justified = self.by(0.03, report=0.15)
        table.has_double_rules = self.is_lattice and self.by(0.12)
        table.leading = random.uniform(1.05, 1.4)
        hanging = random.choice([0.6, 1, 1.5])
        table.hanging = hanging if self.by(0.25, statement=0.8) else 0.0
        table.is_wide = self.by(0.5, statement=0.85, paper=0.1)
        if self.is_lattice:
            table.rules, table.walls = set(range(end + 1)), set(range(count + 1))
            table.padding = table.padding[0], max(table.padding[1], 0.08)
            if self.by(0.2) and not self.has_lists and not any(column.wraps_at for column in self.columns):
                table.rules = {*range(head + 1), *groups, end}
        elif self.by(0.92, statement=0.3, report=0.8, listing=0.6):
            table.rules = {row for row, chance in ((0, 0.85), (head, 0.95), (end, 0.85)) if self.by(chance)}
            if self.by(0.12, report=0.55, listing=0.35, statement=0.3):
                table.rules |= set(range(head, end))
            elif self.by(0.3, paper=0.8):
                table.rules |= {*groups, *self.total_rows}
                if self.by(0.6):
                    table.rules |= {row + 1 for row in self.section_rows}
            elif self.by(0.2):
                table.rules.add(random.randint(head, end))
        if not self.is_lattice and self.by(0.08, paper=0.3, statement=0.02):
            some = [
                {self.stubs},
                {self.stubs, *self.group_starts},
                set(range(1, count)),
                set(range(count + 1)),
                {0, count},
            ]
            table.walls = random.choice(some)
            table.rules = set() if self.by(0.1) else table.rules
        if self.by(0.12, statement=0.4):
            table.shaded = set(range(head + self.by(0.5), end, 2))
        elif self.by(0.2, statement=0.05):
            table.shaded = {*range(head), *self.section_rows}
        space = random.uniform(0.3, 1.2)
        if not self.by(0.3, statement=0.6) or self.is_lattice:
            space = 0.0
        table.space_above = dict.fromkeys([*groups, *(row + 1 for row in self.total_rows)], space)
        # With nothing else to tell them by, rows of wrapped text are set apart.
        if sum(column.wraps_at > 0 for column in self.columns) > 1 and len(table.rules) < end - head:
            table.padding = max(table.padding[0], 0.5), max(table.padding[1], random.choice([0.1, 0.25, 0.4]))
