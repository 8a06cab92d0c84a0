"""A sign, a bracket or a unit is in its number's cell."""

import pytest

from pagelift.geometry.boxes import Box
from pagelift.geometry.rules import Rules
from pagelift.records.items import GridCell
from pagelift.tables.grid.cells import _is_a_row_of_units
from tests.helpers import line
from tests.pagelift.tables.test_tables import across, down, placed, tables

YS = range(100, 170, 14)
LABELS = ("Fares", "Freight", "Charters")


def flush_right(text, x, y):
    return line(text, x - line(text, 0, y).box.x1, y)


def body_of(head, rows, rights, after=()):
    """The cells of a table whose columns end at `rights`. `after` has each further text, with its row and place."""
    lines = [line(label, 50, y) for label, y in zip(("Item", *LABELS), YS, strict=False)]
    for row, y in zip([head, *rows], YS, strict=False):
        lines += [flush_right(text, x, y) for text, x in zip(row, rights, strict=True) if text]
    lines += [line(text, x, YS[row]) for text, row, x in after]
    return [row[1:] for row in tables(lines)[0][1:]]


@pytest.mark.parametrize("gap", [1, 8, 20])
def test_a_filings_percent_signs_and_brackets(gap):
    rows = [["25", "(7", "(7"], ["12", "3", "(10"], ["4", "(2", "9"]]
    rights = (240, 320, 400)
    after = [
        (")%" if "(" in text else "%", row, x + gap)
        for row, texts in enumerate(rows, 1)
        for text, x in zip(texts, rights, strict=True)
    ]
    assert body_of(["2031", "2030", "2029"], rows, rights, after) == [
        ["25%", "(7)%", "(7)%"],
        ["12%", "3%", "(10)%"],
        ["4%", "(2)%", "9%"],
    ]


def test_a_trailing_minus_is_no_column_and_a_dash_for_none_is_no_minus():
    rows = [["26.08", "-"], ["310.00", "12.50"], ["7.15", "-"]]
    assert body_of(["Amount", "Fee"], rows, (240, 300), [("-", 1, 247), ("-", 3, 247)]) == [
        ["26.08 -", "-"],
        ["310.00", "12.50"],
        ["7.15 -", "-"],
    ]


@pytest.mark.parametrize("currency", ["€", "EUR"])
def test_a_currency_after_its_amount_does_not_go_to_the_next_number(currency):
    rows = [[f"4,55 {currency}", "10%"], [f"12,00 {currency}", "7%"], [f"130,10 {currency}", "19%"]]
    assert body_of(["Preis", "Rabatt"], rows, (240, 290)) == rows


def test_a_dollar_sign_close_behind_an_amount_is_the_next_ones():
    rows = [["2,593.9", "15.7"], ["(306.4)", "2.0"], ["2,287.5", "17.7"]]
    after = [("$", row, x) for row in (1, 2, 3) for x in (180, 243)]
    assert body_of(["Gross", "Tax"], rows, (240, 310), after) == [
        [f"$ {text}" for text in row] for row in rows
    ]


def test_a_column_of_units_under_its_own_head_stays():
    rows = [["Item", "Max", "Unit"], ["Duty cycle", "60", "%"], ["Supply", "3.6", "V"], ["Drift", "12", "%"]]
    rules = Rules(across(97, 112, 126, 140, 154, x1=260), down(97, 154, 45, 195, 222, 260))
    for drawn in (rules, None):
        assert tables(placed(rows, (50, 200, 228), YS[:4]), drawn) == [rows]


def test_an_iban_is_one_cell():
    rows = [
        ["Holder", "IBAN", "Bank"],
        ["Harbour Lines", "DE89 3704 0044 0532 0130 00", "Nordbank"],
        ["Pier Trust", "DE12 5001 0517 0648 4898 90", "Sparkasse"],
        ["Quay Cafe", "DE02 1203 0000 0000 2020 51", "Volksbank"],
    ]
    assert tables(placed(rows, (50, 160, 340), YS[:4])) == [rows]


def test_columns_that_only_a_space_keeps_apart():
    rows = [
        ["Date", "Description", "Amount"],
        ["01/04/22", "Town Water Board", "255.47"],
        ["03/04/22", "Elm Street Grocer", "129.53"],
        ["11/04/22", "Northgate Fuel", "323.65"],
        ["24/04/22", "Corner Chemist", "200.55"],
    ]
    lines = placed(rows[:1], (50, 93, 300), YS[:1])
    lines += placed([[f"{date} {text}", amount] for date, text, amount in rows[1:]], (50, 300), YS[1:])
    assert tables(lines) == [rows]


@pytest.mark.parametrize("blank", ["$__________", "$ __________", "__________ %", "__________ €"])
def test_a_blank_for_an_amount_stays_with_its_sign(blank):
    rows = [["12", blank], ["7", blank], ["130", blank]]
    assert body_of(["Trips", "Share"], rows, (200, 340)) == rows


def test_underscores_that_lead_to_an_amount_are_left_out():
    rows = [["12", "$ ______ 4.50"], ["7", "$ ______ 2.25"], ["130", "$ ______ 9.00"]]
    assert [row[-1] for row in body_of(["Trips", "Fare"], rows, (200, 340))] == ["$ 4.50", "$ 2.25", "$ 9.00"]


def test_a_dollar_sign_that_touches_an_amount_is_the_next_ones():
    rows = [["2,593", "15"], ["", ""], ["2,287", "17"]]
    after = [("$", row, x) for row in (1, 3) for x in (180, 243)] + [("$", 2, 180), ("(815)$ 4,858", 2, 217)]
    assert body_of(["Gross", "Tax"], rows, (240, 275), after)[1] == ["$ (815)", "$ 4,858"]


def test_a_table_that_writes_its_dollar_signs_after_the_amounts_keeps_them_there():
    after = [(text, row, 200) for row, text in enumerate(("125$ 40", "310$ 12", "715$ 31"), 1)]
    rows = body_of(["Fare", "No"], [], (220, 233), after)
    assert [" ".join(row) for row in rows] == [text for text, _, _ in after]
    assert not any(cell.startswith("$") for row in rows for cell in row)


@pytest.mark.parametrize(
    ("row", "below", "is_head"),
    [
        (["", "$", "%"], "12", True),
        (["", "£m", "$'000"], "(12)", True),
        (["", "EUR", "TEUR"], "12", True),
        (["Assets", "EUR", "TEUR"], "12", False),
        (["", "$", "$ 4"], "12", False),
        (["", "$", "$"], "$", False),  # a form
    ],
)
def test_a_row_of_units_above_amounts_belongs_to_the_head(row, below, is_head):
    cells = [
        GridCell(y, x, 1, 1, Box(x, y, x + 1, y + 1), [line(text, x, y)] if text else [])
        for y, texts in enumerate([["", "2031", "2030"], row, ["Fares", below, below]])
        for x, text in enumerate(texts)
    ]
    assert _is_a_row_of_units(cells, 1) == is_head
