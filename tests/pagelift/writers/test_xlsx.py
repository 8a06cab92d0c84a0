import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings

from pagelift.records.extracted import Missing
from pagelift.records.page import Cell
from tests.records import BOX, block, hostile, needs_libreoffice, page, table, through_libreoffice, written


def workbook(*pages):
    return openpyxl.load_workbook(io.BytesIO(written("xlsx", *pages)))


def column_of(*texts):
    return table([["Item", "2023"], *(["label", text] for text in texts)], header_rows=1)


def values(*texts):
    return [cell.value for cell in workbook(page(column_of(*texts))).worksheets[1]["B"][1:]]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["81,797", "(265)", "$ (1,200)", "7"], [81797, -265, -1200, 7]),
        (
            ["$ 3.50", "12 %", "−0.5%", "-$5.00", "+2.5", ".25", "1.234"],
            [3.5, 0.12, -0.005, -5, 2.5, 0.25, 1.234],
        ),
        (["1.234,50", "1.234", "2,345", "12,5 %", "1 200 €"], [1234.5, 1234, 2.345, 0.125, 1200]),
        (["12,34,567", "1'234.50", "4%"], [1234567, 1234.5, 0.04]),
    ],
)
def test_amounts_become_numbers(texts, expected):
    assert values(*texts) == expected


@pytest.mark.parametrize(
    "texts",
    [
        ["02139", "94103"],  # codes, of which one shows it
        ["4111111111111111", "4089961010", "0.12345678901234567"],
        ["1.234", "12.345"],  # thousands or decimals
        ["81,797", "1,2"],
        ["1.5", "2,5", "3.5", "4,5"],
        ["12 345", "555 123 456", "12.05.2020", "192.168.100.200", "1-2", "24.91²", "—", "1e5", "(5"],
    ],
)
def test_whatever_is_in_doubt_stays_text(texts):
    assert values(*texts) == texts


def test_brackets_that_hold_standard_errors_are_not_minus_signs():
    rows = [["", "(1)"], ["Age", "0.42"], ["", "(0.03)"], ["Loss", "(7.5)"]]
    sheet = workbook(page(table(rows, header_rows=1))).worksheets[1]
    assert [cell.value for cell in sheet["B"]] == ["(1)", 0.42, "(0.03)", -7.5]
    assert values("-0.42", "(0.03)") == [-0.42, "(0.03)"]


@settings(max_examples=25)
@given(hostile)
def test_no_cell_is_a_formula_and_any_heading_makes_a_name(text):
    texts = [f"={text}", "{=SUM(A1)}", f"<r>{text}</r>", "http://x.y"]
    book = workbook(page(block("heading", f"'{text}" * 5, level=1), column_of(*texts)))
    cells = book.worksheets[1]["B"][1:]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(t, "s", None) for t in texts]
    assert book["Index"]["A2"].value == book.sheetnames[1]


def test_sheets_are_joined_named_and_listed_with_their_pages():
    title = "CONSOLIDATED STATEMENTS OF CASH FLOWS (Unaudited)"
    first = page(column_of("0"), block("heading", title, level=1), column_of("1"))
    second = page(
        column_of("2"),
        block("caption", "Table 2: Trips per route, by season and year", caption_of=2),
        column_of("3"),
        block("heading", "index", level=1),
        column_of("4"),
        number=2,
    )
    book = workbook(first, second, Missing(3, "damaged"))
    assert [[cell.value for cell in row[:2]] for row in book["Index"].rows] == [
        ["Sheet", "Pages"],
        ["Page 1", "1"],
        ["CONSOLIDAT…OF CASH FLOWS", "1–2"],
        ["Table 2 Trips per route, by…", "2"],
        ["index (2)", "2"],
        ["Page 3 is missing: damaged", None],
    ]
    assert [cell.value for cell in book.worksheets[2]["B"]] == ["2023", 1, 2]


def test_merged_cells_and_the_head_are_kept():
    spans = [(0, 0, 2, 1, "Route"), (0, 1, 1, 2, "Trips"), (1, 1, 1, 1, "May"), (1, 2, 1, 1, "June")]
    spans += [(2, 0, 1, 1, "North"), (2, 1, 1, 1, "5"), (2, 2, 1, 1, "6")]
    cells = [
        Cell(row=r, column=c, row_span=h, column_span=w, text=text, bbox=BOX) for r, c, h, w, text in spans
    ]
    sheet = workbook(page(block("table", "", cells=cells, header_rows=2))).worksheets[1]
    assert list(sheet.values) == [("Route", "Trips", None), (None, "May", "June"), ("North", 5, 6)]
    assert sorted(map(str, sheet.merged_cells.ranges)) == ["A1:A2", "B1:C1"]
    assert (sheet.freeze_panes, sheet["C2"].font.bold, sheet["A3"].font.bold) == ("A3", True, False)


def test_more_tables_than_a_process_may_have_open_files():
    book = workbook(page(*[column_of("1")] * 1100))
    assert len(set(book.sheetnames)) == 1101


@needs_libreoffice
def test_libreoffice_shows_figures_as_the_page_did_and_adds_them_up(tmp_path):
    texts = ["81,797", "(265)", "$ 3.50", "12 %", "$ (1,200)", "4.0%"]
    book = workbook(page(column_of(*texts)))
    book.remove(book["Index"])
    book.active = 0
    book.worksheets[0]["B8"] = "=SUM(B2:B7)"
    book.worksheets[0]["B8"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    shown = through_libreoffice(tmp_path / "a.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033")
    assert [row[1] for row in csv.reader(shown.read_text().splitlines())] == ["2023", *texts, "80335.66"]
