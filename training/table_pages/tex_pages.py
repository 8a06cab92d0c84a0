"""Pages in LaTeX: tables among prose, lists and equations."""

from __future__ import annotations

from itertools import groupby
from random import Random

from training.table_pages import words
from training.table_pages.genres import random_table
from training.table_pages.model import TABLES_IN_A_SECTION, Cell, Table, colour_of

_FONTS = ("lmodern", "lmodern", "mathptmx", "mathptmx", "mathpazo", "charter", "bookman")
_ESCAPES = str.maketrans(
    {"%": r"\%", "$": r"\$", "±": r"$\pm$", "−": "$-$", "×": r"$\times$", "✓": r"\checkmark{}", "<": "$<$"}
    | {"€": r"\texteuro{}", "[": "{[}", "]": "{]}", "*": "{*}", "\u2002": r"\enspace{}"}
    | {"†": r"\dag{}", "‡": r"\ddag{}"}
)
_EQUATIONS = (
    r"\begin{equation} f(x) = \sum_{i=1}^{n} \frac{a_i x^i}{1 + b_i} + \int_0^1 g(t)\,dt \end{equation}",
    r"\begin{align} x_1 &= a + 2b, & y_1 &= 3c \\ x_2 &= \frac{a}{b} - 1, & y_2 &= 0 \end{align}",
    r"\[ A = \begin{pmatrix} 1 & 0 & a \\ 0 & 2 & b \\ c & d & 3 \end{pmatrix} \]",
    r"\[ u(x) = \begin{cases} 1 - x & \text{if } x > 0, \\ 0 & \text{otherwise.} \end{cases} \]",
)


class TexDocument:
    def __init__(self, random: Random) -> None:
        self.tables: list[Table] = []
        self._random, self._cells = random, 0

    def source(self, sections: int, has_text: bool) -> str:
        random = self._random
        columns, size = random.choice([1, 2, 2]), random.choice([10, 10, 11, 12])
        parts = []
        for _ in range(sections * (6 * columns if has_text else TABLES_IN_A_SECTION)):
            if random.random() < 0.55 or not has_text:
                table = random_table(random, 720 / size / columns, random.choice(["paper"] * 4 + [None]))
                parts.append(self._float(table, has_text))
            else:
                parts.append(self._text())
        return "\n".join(
            [
                rf"\documentclass[{size}pt,{'onecolumn' if columns == 1 else 'twocolumn'}]{{article}}",
                rf"\usepackage[T1]{{fontenc}}\usepackage[margin=2cm]{{geometry}}\usepackage{{{random.choice(_FONTS)}}}",
                r"\usepackage[table]{xcolor}\usepackage{amsmath,amssymb,array,booktabs,multirow,adjustbox}",
                rf"\setlength\columnsep{{{random.randint(10, 28)}pt}}"
                rf"\linespread{{{random.choice([1, 1, 1.15, 1.3])}}}\sloppy",
                r"\begin{document}",
                "\n\n".join(parts),
                r"\end{document}",
            ]
        )

    def _text(self) -> str:
        random = self._random
        items = "".join(rf"\item {_escaped(words.sentence(random))}" for _ in range(3))
        extra = [
            rf"\section{{{words.label(random, 3)}}}",
            rf"\begin{{enumerate}}{items}\end{{enumerate}}",
            *_EQUATIONS,
        ]
        return _escaped(words.prose(random, random.randint(1, 5))) + random.choice([""] * 10 + extra)

    def _float(self, table: Table, has_text: bool) -> str:
        random = self._random
        self.tables.append(table)
        for cell in table.cells:
            cell.number = self._cells = self._cells + 1
        caption = rf"Table {len(self.tables)}: {_escaped(words.prose(random, random.randint(1, 2)))}"
        above, below = random.choice(
            [(caption + r"\\[4pt]", ""), ("", r"\\[6pt]" + caption), ("", ""), ("", "")]
            if has_text
            else [("", r"\\[4pt]~")]
        )
        setup = random.choice(["", "", r"\small", r"\footnotesize"])
        setup += rf"\setlength\tabcolsep{{{min(table.padding[0], 0.7):.2f}em}}"
        setup += rf"\def\arraystretch{{{1 + 0.6 * table.padding[1]:.2f}}}"
        body = rf"\adjustbox{{max width=\linewidth}}{{{setup}{_tabular(table, random.random() < 0.7)}}}"
        box = rf"\begin{{minipage}}{{\linewidth}}\centering {above}{body}{below}\end{{minipage}}"
        return rf"\begin{{center}}{box}\end{{center}}"


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _tabular(table: Table, prefers_booktabs: bool) -> str:
    count, end = len(table.widths), table.row_count
    is_booktabs = prefers_booktabs and len(table.rules) < end
    has_row_spans = any(cell.rows > 1 for cell in table.cells)
    starts = {(cell.row, cell.column): cell for cell in table.cells}
    lines = [rf"\begin{{tabular}}{{{'l' * count}}}"]
    for row in range(end + 1):
        through = {
            c: cell
            for cell in table.cells
            if cell.row < row < cell.row + cell.rows
            for c in range(cell.column, cell.column + cell.columns)
        }
        if row in table.rules and through:
            free = groupby(range(count), lambda column: column in through)  # noqa: B023
            lines += [
                rf"\cline{{{run[0] + 1}-{run[-1] + 1}}}"
                for is_spanned, group in free
                if not is_spanned and (run := list(group))
            ]
        elif row in table.rules:
            lines.append(
                {0: r"\toprule", end: r"\bottomrule"}.get(row, r"\midrule") if is_booktabs else r"\hline"
            )
        else:
            own = [
                c
                for c in table.cells
                if (c.rules_below and c.row + c.rows == row) or (c.rule_above and c.row == row)
            ]
            command = r"\cmidrule(lr)" if is_booktabs else r"\cline"
            lines.append(
                "".join(
                    f"{command}{{{a}-{b}}}"
                    for a, b in sorted({(c.column + 1, c.column + c.columns) for c in own})
                )
            )
            if table.space_above.get(row) and row < end:
                lines.append(rf"\addlinespace[{table.space_above[row]:.1f}em]")
        parts, column = [], 0
        while row < end and column < count:
            cell = starts.get((row, column))
            width = cell.columns if cell else 1
            left = "|" if column == 0 and 0 in table.walls else ""
            right = "|" if column + width in table.walls else ""
            form = left + (cell.align[0] if cell else "l") + right
            shade = r"\cellcolor{black!10}" if row in table.shaded and not has_row_spans else ""
            parts.append(
                rf"\multicolumn{{{width}}}{{{form}}}{{{shade}{_content(table, cell) if cell else ''}}}"
            )
            column += width
        if parts:
            lines.append(" & ".join(parts) + r" \\")
    return "\n".join([*filter(None, lines), r"\end{tabular}"])


def _content(table: Table, cell: Cell) -> str:
    lines = _escaped(cell.currency + cell.text).split("\n")
    place = {"top": "t", "middle": "c", "bottom": "b"}[cell.valign]
    style = r"\color[RGB]{{{},{},{}}}".format(*colour_of(cell.number))
    if cell.bold:
        style += r"\bfseries"
    if cell.italic:
        style += r"\itshape"
    text = rf"\leavevmode{style}{{}}" + rf"\\ \leavevmode{style}{{}}".join(lines)
    if cell.wraps and cell.columns == 1 and 0.5 * len(cell.text) > table.widths[cell.column]:
        align = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}[cell.align]
        text = rf"\parbox[{place}]{{{table.widths[cell.column]:.1f}em}}{{{align}\strut{text}\strut}}"
    elif len(lines) > 1:
        text = rf"\begin{{tabular}}[{place}]{{@{{}}{cell.align[0]}@{{}}}}{text}\end{{tabular}}"
    text = r"\quad" * cell.indent + f"{{{text}}}"
    if cell.rows > 1 and cell.valign != "top":
        return rf"\multirow[{place}]{{{cell.rows}}}{{*}}{{{text}}}"
    return text
