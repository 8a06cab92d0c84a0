"""Random tables as invoices, orders, account statements and utility bills have them."""

from __future__ import annotations

from random import Random

from training.table_pages import words
from training.table_pages.business_words import Wording
from training.table_pages.design import Column, Design
from training.table_pages.genres import finished
from training.table_pages.model import Cell, Table

# The kinds of column in each, with the chance of each.
_FORMS = {
    "invoice": "position .6,code .5,code .1,text 1,quantity .9,unit .3,price .9,rate .4,amount 1,rate .15",
    "order": "tag .3,position .9,tag .7,date .9,date .7,text 1,time .6,tag .5,code .4,quantity .6,price .8,tag .4,amount .8",
    "ledger": "date 1,date .3,tag .2,text 1,code .2,account .15,out 1,in 1,balance .8",
    "card": "date 1,date .5,code .3,text 1,account .2,amount 1,balance .2",
    "utility": "code .2,text .8,period .7,reading .5,reading .5,quantity 1,price 1,rate .2,amount 1",
    "taxes": "text .6,period .3,amount 1,amount .5,rate 1,amount 1,amount .4",
    "accounts": "text 1,account 1,code .6,amount .3",
}
_SHARES = (8, 4, 4, 2, 2, 2, 1)
_NUMBERS = ("quantity", "reading", "price", "rate", "amount", "out", "in", "balance")


def business_table(random: Random, room: float) -> Table:
    """One that fits into `room` ems."""
    while True:
        table = _Builder(Design(random, "listing", room)).table()
        if table.width <= room:
            return table


class _Builder:
    def __init__(self, design: Design) -> None:
        self.design, self.by, self.random = design, design.by, design.random
        self.wording, self.cells = Wording(self.random), design.table.cells
        (self.form,) = self.random.choices(list(_FORMS), _SHARES)
        chances = (part.split() for part in _FORMS[self.form].split(","))
        self.kinds = [kind for kind, chance in chances if self.by(float(chance))]
        design.columns = [self._column(kind) for kind in self.kinds]
        design.has_lists = False
        self.text = self.kinds.index("text") if "text" in self.kinds else 0
        self.row = 0

    def _column(self, kind: str) -> Column:
        aligns = ["right"] * 6 + ["center", "left"] if kind in _NUMBERS else ["left"] * 5 + ["center"]
        if kind == "text":
            return Column(self.wording.entries(kind), "left", self.random.uniform(9, 24) * self.by(0.7), True)
        return Column(
            self.wording.entries(kind), self.random.choice(aligns + ["right"] * 5 * (kind == "position"))
        )

    def table(self) -> Table:
        random, design = self.random, self.design
        if self.by(0.85):  # or else it goes on from the page before
            self._head()
        details, notes, extras = (random.choice([0, 0, 0, 0.3, 1]) for _ in range(3))
        has_sub_rows, has_sections = self.form == "order" and self.by(0.4), self.by(0.12)
        omits_dates = self.form in ("ledger", "card", "order") and self.by(0.3)
        sparse = {at for at in range(len(self.kinds)) if at != self.text and self.by(0.08)}
        sub_columns = sorted(random.sample(range(1, len(self.kinds)), min(4, len(self.kinds) - 1)))
        for index in range(random.choice([1, 2, 2, 3, 3, 4, 5, 6, 8, 11, 16]) + (not self.row)):
            if has_sections and (not index or self.by(0.3)):
                design.section_rows.append(self.row)
                self._add({0: self.wording.description(4)}, {0: len(self.kinds)}, bold=True)
            empty = {at for at in sparse if self.by(0.7)} | (
                {0} if omits_dates and index and self.by(0.5) else set()
            )
            self._item(empty, details)
            if has_sub_rows:
                self._sub_rows(sub_columns)
            elif self.form == "invoice" and self.by(notes / 2):
                note = words.sentence(random) if self.by(0.6) else self.wording.detail()
                self._add({self.text: note}, {self.text: len(self.kinds) - self.text})
            elif self.form in ("invoice", "utility") and self.by(extras / 3):
                self._add({self.text: self.wording.total(), self._amount: self.wording.money(0.7)})
        if self.by(0.5):
            self._totals()
        table = finished(design)
        if self.by(0.3):  # columns that only a space or little more keeps apart
            table.padding, table.is_wide = (random.uniform(0.13, 0.25), table.padding[1]), self.by(0.25)
        return table

    @property
    def _amount(self) -> int:
        return max(
            (at for at, kind in enumerate(self.kinds) if kind in _NUMBERS[4:]), default=len(self.kinds) - 1
        )

    def _add(
        self, texts: dict[int, str], spans: dict[int, int] | None = None, bold: bool = False
    ) -> list[Cell]:
        """Add a row with these texts, and these numbers of columns, each by its first column."""
        cells, at = [], 0
        while at < len(self.kinds):
            column, count = self.design.columns[at], (spans or {}).get(at, 1)
            cell = Cell(self.row, at, texts.get(at, ""), columns=count, bold=bold, valign=self.design.valign)
            cell.align, cell.wraps = ("left", True) if count > 1 else (column.align, column.wraps_at > 0)
            cells.append(cell)
            at += count
        self.cells += cells
        self.row += 1
        return cells

    def _head(self) -> None:
        is_broken, is_centred = self.by(0.4), self.by(0.2)
        heads = [self.wording.head(kind).replace(" ", "\n" if is_broken else " ", 1) for kind in self.kinds]
        valign = self.random.choice(["top", "bottom", "bottom", "middle"])
        for cell in self._add(dict(enumerate(heads)), bold=self.by(0.7)):
            cell.valign, cell.align = valign, "center" if is_centred else cell.align
        self.design.table.header_rows = 1

    def _item(self, empty: set[int], details: float) -> None:
        if "in" in self.kinds:
            empty.add(self.kinds.index("in" if self.by(0.75) else "out"))
        texts = {at: column.entry() for at, column in enumerate(self.design.columns) if at not in empty}
        if "text" in self.kinds and self.by(details):
            texts[self.text] += "".join(
                f"\n{self.wording.detail()}" for _ in range(self.random.randint(1, 3))
            )
            if "code" in self.kinds and self.by(0.2) and (at := self.kinds.index("code")) in texts:
                texts[at] += f"\n{self.wording.digits(9)}"
        self._add(texts)

    def _sub_rows(self, columns: list[int]) -> None:
        """Rows with a head of their own, under an order's item."""
        for cell in self._add({at: self.wording.head(self.kinds[at]) for at in columns}):
            cell.rules_below = int(bool(cell.text) and len(self.kinds) % 2 > 0)
        for _ in range(self.random.choice([1, 1, 2, 3])):
            self._add({at: self.design.columns[at].entry() for at in columns})

    def _totals(self) -> None:
        amount, is_right, is_bold = self._amount, self.by(0.5), self.by(0.4)
        start = self.random.choice([0, min(self.text, amount - 1), max(0, amount - 2), max(0, amount - 3)])
        self.design.total_rows.append(self.row - 1)  # the space or the rule comes after it
        for index in range(self.random.choice([1, 1, 2, 3, 4]) if amount > 0 else 0):
            texts = {start: self.wording.total(), amount: self.wording.money(0.1)}
            for cell in self._add(texts, {start: amount - start}, is_bold):
                cell.align = "right" if is_right and cell.column == start else cell.align
                cell.rule_above = not index and cell.column >= start and not self.design.is_lattice
