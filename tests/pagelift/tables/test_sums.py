"""A table's own arithmetic finds a wrong digit, and is silent where the table is right."""

from dataclasses import replace
from random import Random

import pymupdf
import pytest

from benchmarks.sums import measure, with_a_wrong_digit
from pagelift.records.cells import as_rows
from pagelift.tables.sums import stage
from pagelift.tables.sums.checks import checks_of, warnings_for
from tests.helpers import parse_here, write_pdf


def rows_of(text):
    return [[cell.strip() for cell in row.split("|")] for row in text.strip().splitlines()]


def warnings(text):
    rows = rows_of(text)
    return list(warnings_for(checks_of(rows, 1), rows, 1))


INVOICE = """
Item     | Qty    | Price | Amount
Rope     | 12 pcs | 4.35  | 52.20
Paint    | 3 pcs  | 27.90 | 83.70
Lamp     | 2 pcs  | 61.45 | 122.90
Anchor   | 1 pcs  | 89.95 | 89.95
Subtotal |        |       | 348.75
Tax      |        |       | 66.26
Total    |        |       | 415.01
"""
LEDGER = """
Date  | Details | Out    | In     | Balance
01.04 | Opening |        |        | 1.200,50
02.04 | Grocer  | 45,17  |        | 1.155,33
03.04 | Wages   |        | 980,00 | 2.135,33
03.04 | Fuel    | 61,28  |        |
03.04 | Chemist | 12,99  |        | 2.061,06
05.04 | Rent    | 640,00 |        | 1.421,06
06.04 | Dairy   | 7,45   |        | 1.413,61
"""
FEES = """
Member | Bonus  | Fees | Total
Ames   | 1.68   | 0.15 | 1.83
Birch  | 4.00 * | 1.85 | 5.85
Cole   | 4.00   | 2.55 | 6.55
Dunn   | 4.00   | 0.95 | 4.95
Eddy   | 3.00†  | 2.15 | 5.15
Ford   | 4.00   | 1.70 | 5.70
Gale   | 2.37   | 1.21 | 3.58
"""
FILING = """
                | 2031     | 2030     | Change
Fares           | $ 4,210  | $ 3,980  | 6 %
Freight         | 915      | 1,020    | (10)%
Charters        | —        | 36       | (100)%
Revenue         | 5,125    | 5,036    | 2 %
Costs           | (3,318)  | (3,177)  | 4 %
Operating gain  | $ 1,807  | $ 1,858  | (3)%
"""


@pytest.mark.parametrize(
    "table",
    [
        INVOICE,
        LEDGER,
        FEES,
        FILING,  # its last total is off by its rounding
        "Pos | Item | Qty | Price | Total\n1 | Anchor | 1 | 49.95 | 49.95",
        "Item | Amount\nRope | 52.20\nPaint | 83.70\nTotal | 1,415.01",  # it began on another page
    ],
)
def test_a_right_table_has_no_warning(table):
    assert warnings(table) == []


@pytest.mark.parametrize(
    ("table", "right", "wrong", "named"),
    [
        (INVOICE, "83.70", "88.70", "'88.70' (row 3, 'Paint'; column 4, 'Amount') does not fit"),
        (INVOICE, "27.90", "21.90", "'83.70' (row 3, 'Paint'; column 4, 'Amount') is not the product"),
        (INVOICE, "66.26", "68.26", "'415.01' (row 8, 'Total'; column 4, 'Amount') is not the sum"),
        (LEDGER, "2.135,33", "2.185,33", "'2.185,33' (row 4, 'Wages'; column 5, 'Balance') does not fit"),
        (LEDGER, "61,28", "67,28", "'2.061,06' (row 6, 'Chemist'; column 5, 'Balance') does not follow"),
        (FILING, "915", "975", "'5,125' (row 5, 'Revenue'; column 2, '2031') is not the sum"),
    ],
)
def test_a_wrong_digit_is_one_warning_that_names_the_cell(table, right, wrong, named):
    (warning,) = warnings(table.replace(right, wrong))
    assert named in warning


def test_a_balance_is_followed_when_the_newest_row_comes_first():
    head, *rows = LEDGER.strip().splitlines()
    newest_first = "\n".join([head, *reversed(rows)])
    assert warnings(newest_first) == []
    (warning,) = warnings(newest_first.replace("640,00", "610,00"))
    assert "'1.421,06' (row 3, 'Rent'; column 5, 'Balance') does not follow" in warning


def test_the_benchmark_changes_one_digit_and_counts_what_is_found():
    rows = rows_of(INVOICE)
    changed = with_a_wrong_digit(rows, (1, 3), Random(0))[1][3]
    assert sum(a != b for a, b in zip(changed, "52.20", strict=True)) == 1
    report = measure([(rows, 1), (rows_of(INVOICE.replace("83.70", "88.70")), 1), ([["a"], ["b"]], 1)])
    assert report.startswith("3 tables, 2 with arithmetic. Warnings on 1 ")


def invoice_file(folder, text, as_scan=False):
    style = "td {border: 0.5pt solid; padding: 4pt 14pt} table {border-collapse: collapse}"
    rows = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows_of(text))
    file = write_pdf(folder / "a.pdf", f"<style>{style}</style><table>{rows}</table>")
    if as_scan:
        with pymupdf.open(file) as document:
            document[0].get_pixmap(dpi=150, clip=(0, 0, 450, 320)).save(file := folder / "a.png")
    return file


def amounts_on(page):
    (table,) = (block for block in page.blocks if block.cells)
    return [row[-1] for row in as_rows(table.cells)]


@pytest.mark.parametrize("as_scan", [False, True])
def test_a_misprint_is_kept_and_warned_of(tmp_path, as_scan):
    page = parse_here(invoice_file(tmp_path, INVOICE.replace("83.70", "88.70"), as_scan))
    assert "88.70" in amounts_on(page)
    assert [warning for warning in page.warnings if "'88.70'" in warning]


def test_a_misread_cell_of_a_scan_is_read_again(tmp_path, monkeypatch):
    misread = []

    def texts_with_a_fault(cells):
        for cell in cells:
            if not misread and cell.lines and cell.lines[0].text == "83.70":
                misread.append(line := cell.lines[0])
                cell.lines = [replace(line, words=[line.words[0]._replace(text="88.70")])]
        return texts_of(cells)

    texts_of = stage.texts_of
    monkeypatch.setattr(stage, "texts_of", texts_with_a_fault)
    page = parse_here(invoice_file(tmp_path, INVOICE, as_scan=True))
    assert misread
    assert "83.70" in amounts_on(page)
    assert not page.warnings
