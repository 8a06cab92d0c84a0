"""A cell becomes a number only where its value is certain."""

import io

import openpyxl
import pytest

import pagelift
from pagelift.writers.csv import as_csv
from tests.helpers import run, write_pdf
from tests.records import block, page, table, written

GERMAN = "Die Preise gelten ab dem ersten Januar und enthalten die gesetzliche Mehrwertsteuer."
ENGLISH = "The prices below apply from the first of January, and include all taxes and fees."


def last_column(rows, prose=""):
    blocks = [block("paragraph", prose)] if prose else []
    sheet = openpyxl.load_workbook(io.BytesIO(written("xlsx", page(*blocks, table(rows, header_rows=1)))))
    return [row[-1] for row in sheet.worksheets[1].values][1:]


def named(head, *texts, label="North"):
    return [["Item", head], *([label, text] for text in texts)]


@pytest.mark.parametrize(
    ("rows", "prose", "expected"),
    [
        ([["Pos.", "Preis"], ["1.1", "14.500"], ["1.2", "2.300"]], GERMAN, [14500, 2300]),
        ([["Pos.", "Preis"], ["1.1", "14.500"], ["1.2", "2.300"]], "", ["14.500", "2.300"]),
        ([["Beginn", "Preis"], ["9.30", "14.500"], ["10.15", "2.300"]], GERMAN, [14500, 2300]),
        (named("Zins", "2,125 %"), GERMAN, [0.02125]),
        (named("Rate", "2,125 %"), ENGLISH, ["2,125 %"]),
        (named("Preis EUR/l", "1,659", "1,749"), GERMAN, [1.659, 1.749]),
        (named("Trips", "1,659", "1,749"), ENGLISH, [1659, 1749]),
        (named("A", "1,659"), "12,50 € 3,20 € 1.200,00 €", [1.659]),
        (named("A", "1,659"), "$12.50 $3.20 $1,200.00", [1659]),
        (named("Version", "3.10", "3.11"), ENGLISH, ["3.10", "3.11"]),
        (named("Python", "3.9", "3.10"), ENGLISH, ["3.9", "3.10"]),
        (named("Weight", "3.10", "4.25"), ENGLISH, [3.1, 4.25]),
        (named("Std. Dev.", "15.9", "0.50"), ENGLISH, [15.9, 0.5]),
    ],
)
def test_the_decimal_mark_comes_from_the_document_and_never_from_numbering(rows, prose, expected):
    assert last_column(rows, prose) == expected


@pytest.mark.parametrize(
    "rows",
    [
        named("Share", "(48%)", "(52%)"),
        named("Year", "(1998)", "(2004)"),
        named("Std. error", "(0.03)", "(0.12)"),
        named("Share", "(48%)", "(52%)", label="Revenue"),
        named("Seats", "(12)", "(7)"),
    ],
)
def test_brackets_outside_an_account_stay_text(rows):
    assert last_column(rows, ENGLISH) == [row[-1] for row in rows[1:]]


@pytest.mark.parametrize("labels", [("Revenue", "Cost of sales", "Profit"), ("Nord", "Sud", "Est")])
def test_brackets_are_a_minus_where_words_or_sums_show_an_account(labels):
    rows = [["", "2023"], *zip(labels, ["900", "(265)", "635"], strict=True)]
    assert last_column(rows) == [900, -265, 635]


def test_the_named_language_reaches_workbooks_exports_and_dataframes(tmp_path):
    rows = [("Sorte", "EUR/l"), ("E5", "1,659"), ("E10", "1,749"), ("B7", "1,589")]
    cells = ("".join(f"<td style='border:1px solid;padding:4px 20px'>{c}</td>" for c in row) for row in rows)
    html = (
        "<table style='border-collapse:collapse'>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"
    )
    out, expected = tmp_path / "out", [1.659, 1.749, 1.589]
    run("parse", write_pdf(tmp_path / "a.pdf", html), "-o", out, "--lang", "de")
    run("export", out, "-f", "xlsx")
    sheet = openpyxl.load_workbook(out / "a.pdf" / "tables.xlsx").worksheets[1]
    assert [cell.value for cell in sheet["B"][1:]] == expected
    assert list(pagelift.load(out / "a.pdf").tables[0].to_dataframe().iloc[-3:, 1]) == expected


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["26.08 -", "310.00", "1,200.50-", "4.00+"], [-26.08, 310, -1200.5, 4]),
        (["26,08- €", "310,00 €", "4,55 EUR", "7,10 € -"], [-26.08, 310, 4.55, -7.1]),
        (["1990-", "65+", "12"], ["1990-", "65+", 12]),
        (["25%", "(7)%", "(7) %"], [0.25, -0.07, -0.07]),
    ],
)
def test_a_sign_after_an_amount_is_its_sign(texts, expected):
    assert last_column(named("2031", *texts, label="Revenue")) == expected


def test_a_csv_file_has_a_trailing_minus_in_front():
    cells = table(named("Amount", "26.08 -", "4.00+", "1990-")).cells
    assert [row.split(",")[1] for row in as_csv(cells).decode().splitlines()[1:]] == [
        '"-26.08"',
        '"4.00"',
        '"1990-"',
    ]


@pytest.mark.parametrize("head", [["Post", "Merchant", "Amount"], ["Posted", "Merchant", "CAD"]])
def test_a_bracketed_credit_on_a_card_statement_is_negative(head):
    rows = [["04/02", "Elm Grocer", "29.53"], ["04/09", "Thank you", "(250.00)"], ["04/11", "Fuel", "61.20"]]
    assert last_column([head, *rows]) == [29.53, -250, 61.2]
