"""Which value a field gets, from parsed PDFs."""

from datetime import date
from decimal import Decimal

import pymupdf
import pytest

from pagelift.fields.extract import extract_record
from pagelift.fields.record import as_written
from pagelift.fields.spec import load_spec
from pagelift.records.page import Line
from tests.helpers import CASES, parse_here, write_pdf
from tests.invoices import HARBOUR, draw_pdf
from tests.records import block, page, table


def record_of(path, fields="invoice", **options):
    with pymupdf.open(path) as document:
        pages = [parse_here(path, number + 1, ocr="never") for number in range(len(document))]
    return extract_record(path.name, pages, {}, load_spec(fields), **options)


@pytest.fixture
def read(tmp_path):
    return lambda text, *more, **options: record_of(
        draw_pdf(tmp_path / "a.pdf", *text.split("\f")), *more, **options
    )


def column(record, name):
    return [as_written(item[name].value) for item in record.items]


def test_each_value_stands_in_its_box(tmp_path):
    path = draw_pdf(tmp_path / "a.pdf", HARBOUR)
    record = record_of(path)
    assert record.values == {
        "number": "HF-1042",
        "date": date(2026, 3, 4),
        "due_date": date(2026, 4, 3),
        "seller": "Harbour Ferries Ltd",
        "currency": "GBP",
        "tax": Decimal("207.00"),
        "total": Decimal("1242.00"),
    }
    assert column(record, "description") == ["Season ticket", "Bicycle pass"]
    with pymupdf.open(path) as document:
        for value in (*record.fields.values(), *(cell for item in record.items for cell in item.values())):
            assert value.text in document[value.page - 1].get_textbox(value.bbox)


@pytest.mark.parametrize(
    ("text", "number", "day", "total"),
    [
        (
            "Facture n°562 du 2 juillet 2026\n\nTotal HT|1 000,00\nTotal TTC|1 200,00 €",
            "562",
            "2026-07-02",
            "1200.00",
        ),
        ("FACTURA|FECHA|TOTAL FACTURA\nA-26/117|23/02/2026|605,00", "A-26/117", "2026-02-23", "605.00"),
        ("Fattura nr. 214/26 del 18/09/2026\n\nTotale documento|1.464,00", "214/26", "2026-09-18", "1464.00"),
        ("Factuurnummer: 456\nFactuurdatum: 19 mei 2026\n\nTotaal|-17,97", "456", "2026-05-19", "-17.97"),
        ("Rechnungsnummer / Datum\n9416 / 30.08.2026\n\nEndbetrag|2'648.45", "9416", "2026-08-30", "2648.45"),
        ("发票号码：26312\n开票日期：2026年05月12日\n\n价税合计|¥1060.00", "26312", "2026-05-12", "1060.00"),
        ("請求書番号: 45\n請求日: 令和8年4月30日\n\nご請求金額|96,800円", "45", "2026-04-30", "96800"),
        ("Order no. / Date\n77 / 30.08.2026\n\nTotal qty|3", "", "", ""),
        ("Original invoice no: 12\nDelivery date: 4 May 2026\n\nTotal excl. VAT|9.00", "", "", ""),
    ],
)
def test_the_built_in_labels(read, text, number, day, total):
    values = read(text).values
    assert [as_written(values[name]) for name in ("number", "date", "total")] == [number, day, total]


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Total|100.00\nVAT 20%|20.00\nTotal|120.00", "120.00"),
        ("Total|100.00\nDiscount|10.00\nTotal|90.00", "90.00"),
        ("Total|10.00\n\nNotes\n\nTotal|25.00\n\nNotes\n\nTotal|35.00", "35.00"),
        ("Total incl. GST|18.52\nRounding|-0.02\nTotal|18.50\nCash|50.00\nChange|31.50", "18.50"),
        ("Our fees|2,450.00\nVAT 20%|490.00\nStamps|35.00\nKindly remit|2,975.00", "2975.00"),
        ("Our fees|2,450.00\nVAT 20%|490.00\nKindly remit|2,975.00", ""),
        ("VAT 7%|7.00\nVAT 19%|19.00\nTogether|26.00", ""),
        ("Total|645.60\nPayment|200.00\nBalance due|445.60", "645.60"),
        ("TOTAL NZD|1,437.50\nLess amount paid|400.00\nAMOUNT DUE NZD|1,037.50", "1437.50"),
        ("Total in EUR|66.42\nAmount due|6.42", "66.42"),
        ("Total|Rs.21,240.00", "21240.00"),
        ("Total|Rs.500", "500"),
        ("Total|$.50", "0.50"),
        ("Programme|Rate|Total\nMorning news|$70.00|4", ""),
    ],
)
def test_sums_settle_the_total(read, text, total):
    assert as_written(read(text).values["total"]) == total


def test_a_rate_is_no_amount(read):
    assert read("Base|% IVA|Cuota\n500,00|21,00|105,00").values["tax"] == Decimal("105.00")
    assert read("IGST|18|%|4,500.00").values["tax"] == Decimal("4500.00")


def test_a_column_ends_with_its_table(read):
    items = "CONCEPTO|PRECIO|UNIDADES|IVA|TOTAL\nCortinas|50,00|10|21%|605,00\nMontaje|300,00|1|21%|363,00"
    assert read(f"{items}\n\nBASE IMPONIBLE|IVA 21%|RETENCIÓN|TOTAL\n800,00|168,00|-120,00|848,00").values[
        "tax"
    ] == Decimal("168.00")


def loose_items(*rows):
    """The record of a page whose lines were not found to be a table. An empty row leaves a gap."""
    lines = [
        Line(text=text, bbox=(50 + 150 * at, 14 * top, 130 + 150 * at, 14 * top + 10), origin="pdf", score=1)
        for top, row in enumerate(rows)
        for at, text in enumerate(row.split("|"))
        if text
    ]
    blocks = [block("paragraph", line.text, bbox=line.bbox, lines=[line]) for line in lines]
    return extract_record("a", [page(*blocks)], {}, load_spec("invoice"))


def test_items_in_two_columns_outside_a_table():
    record = loose_items("Description|Amount", "Advice in March|400.00", "Total|400.00", "Late fee|25.00")
    assert (column(record, "description"), column(record, "amount")) == (["Advice in March"], ["400.00"])


@pytest.mark.parametrize(
    ("rows", "descriptions"),
    [
        (["A-1|2|4.00", "Pins", "B-7|1|7.00", "Tape", "", "Thank you"], ["A-1 Pins", "B-7 Tape"]),
        (["Pins", "|2|4.00", "Tape", "|1|7.00"], ["Pins", "Tape"]),
    ],
)
def test_a_description_in_a_line_of_its_own(rows, descriptions):
    assert column(loose_items("Item|Qty|Amount", *rows), "description") == descriptions


def test_a_year_may_name_a_column():
    rows = [["Revenue", "2025", "2024"], ["Fares", "30", "20"], ["Freight", "12", "9"], ["Total", "42", "29"]]
    fields = {"items": {"line": {"labels": ["Revenue"]}, "now": {"labels": [2025], "type": "money"}}}
    record = extract_record("a", [page(table(rows, header_rows=1))], {}, load_spec(fields))
    assert column(record, "now") == ["30", "12"]


@pytest.mark.parametrize(
    ("text", "name", "reason", "candidates"),
    [
        ("Total|100.00\fTotal|130.00", "total", "several different", ["100.00", "130.00"]),
        ("Total|1.250", "total", "decimal mark", ["1.250", "1250"]),
        ("Invoice date: 03/04/2026", "date", "more than one order", ["2026-03-04", "2026-04-03"]),
        ("Date: 03/04/2026\nSent 13/04/2026\nSeen 04/14/2026", "date", "order", ["2026-03-04", "2026-04-03"]),
        ("Invoice date: 31/02/2026", "date", "not found", []),
    ],
)
def test_what_is_in_doubt_stays_empty(read, text, name, reason, candidates):
    field = read(text).fields[name]
    assert field.value is None
    assert reason in field.reason
    assert sorted(as_written(one.value) for one in field.candidates or ()) == candidates


@pytest.mark.parametrize(
    ("more", "order", "day"),
    [
        ("Due date: 23/04/2026", None, "2026-04-03"),
        ("Due date: 04/23/2026", None, "2026-03-04"),
        ("Due date: 04/23/2026", "dmy", "2026-03-04"),
        ("", "dmy", "2026-04-03"),
        ("", "mdy", "2026-03-04"),
        ("Total|RM 12.00", None, "2026-04-03"),
        ("Austin, TX 78701\nFresno, CA 93650\nTotal|$12.00", None, "2026-03-04"),
        ("Austin, TX 78701\nTotal|$12.00", None, ""),
    ],
)
def test_the_order_of_day_and_month(read, more, order, day):
    assert as_written(read(f"Invoice date: 03/04/2026\n\n{more}", date_order=order).values["date"]) == day


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Client: Friends of the Ferry", "Friends of the Ferry"),
        ("Client: Second choice\n\nAdvertiser: First choice", "First choice"),
        ("Advertiser code: 79\n\nAdvertiser: Harbour Trust", "Harbour Trust"),
        ("Advertiser: Harbour Tru\fAdvertiser: Harbour Trust", "Harbour Trust"),
        ("The advertiser agrees to pay on time.", None),
    ],
)
def test_free_text(read, text, value):
    assert read(text, {"fields": {"who": {"labels": ["Advertiser", "Client"]}}}).values["who"] == value


def test_a_value_goes_on_in_a_hanging_line(tmp_path):
    style = "margin-left: 60px; text-indent: -60px"
    path = write_pdf(
        tmp_path / "a.pdf", f'<p style="{style}">Advertiser: Friends of the<br>Harbour Ferry</p>'
    )
    fields = {"fields": {"who": {"labels": ["Advertiser"]}}}
    assert record_of(path, fields).values["who"] == "Friends of the Harbour Ferry"


HEAD = ["Description", "Qty", "Tax", "Amount"]
ROPE, PAINT = ["Rope", "2", "VAT", "30.00"], ["Paint", "1", "VAT", "12.00"]


@pytest.mark.parametrize(
    ("row", "amounts"),
    [
        (["Subtotal", "", "", "42.00"], []),
        (["Altogether", "", "", "42.00"], []),
        (["Altogether", "3", "", "42.00"], []),
        (["Total for the yard", "3", "VAT", "42.00"], []),
        (["Incl. recycling fee", "1", "VAT", "2.00"], []),
        (["Delivered in May", "", "", ""], []),
        (["", "1000", "", ""], []),
        (["Inclinometer", "1", "VAT", "2.00"], ["2.00"]),
        (["Total Care polish", "1", "VAT", "8.00"], ["8.00"]),
        (["Anchor", "1", "VAT", "42.00"], ["42.00"]),
    ],
)
def test_which_rows_are_items(row, amounts):
    rows = table([HEAD, ROPE, PAINT, row, ["Oil", "1", "VAT", "5.00"]])
    record = extract_record("a", [page(rows)], {}, load_spec("invoice"))
    assert column(record, "amount") == ["30.00", "12.00", *amounts, "5.00"]


def test_items_go_on_to_the_next_page_but_not_into_another_table():
    years = table([["Sales by year", "2024", "2025", "2026"], ["Rope", "1", "2", "3.00"]])
    pages = [page(table([HEAD, ROPE])), page(table([PAINT, ROPE]), number=2), page(years, number=3)]
    record = extract_record("a", pages, {}, load_spec("invoice"))
    assert column(record, "amount") == ["30.00", "12.00", "30.00"]


def test_a_statements_items_lead_from_balance_to_balance():
    names = {"out": "Paid out", "in": "Paid in", "balance": "Balance"}
    fields = {"items": {name: {"labels": [label], "type": "money"} for name, label in names.items()}}
    items = record_of(CASES / "statement_last_page.pdf", fields).items
    change = sum((item["in"].value or 0) - (item["out"].value or 0) for item in items[1:])
    assert len(items) == 43
    assert items[0]["balance"].value + change == items[-1]["balance"].value == Decimal("4372.56")


def test_a_sentence_below_the_items_is_no_part_of_them(read):
    note = "Payment is due within thirty days. " * 3
    record = read(f"Description|Qty|Amount\nRope|2|30.00\nPaint|1|12.00\n{note}")
    assert column(record, "description") == ["Rope", "Paint"]
