"""`pagelift extract` and `Document.extract`, on stored output."""

import csv
import json
import shutil
from datetime import date, datetime
from decimal import Decimal

import docx
import openpyxl
import pytest

import pagelift
from tests.helpers import results, run
from tests.invoices import HARBOUR, draw_pdf, write_invoices

FORMULA = '=HYPERLINK("x")'


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extract")
    write_invoices(folder / "in")
    draw_pdf(folder / "in" / "=2+2.pdf", HARBOUR.replace("Season ticket", FORMULA))
    run("parse", folder / "in", "-o", folder / "out", "--workers", "1")
    return folder / "out"


@pytest.fixture
def out(parsed, tmp_path):
    return shutil.copytree(parsed, tmp_path / "out")


def extract(folder, target, **options):
    run("extract", folder, "--fields", "invoice", "-o", target, **options)
    return target


def rows_in(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def records_in(path):
    return {record["source"]: record for record in map(json.loads, path.read_text("utf-8").splitlines())}


def test_csv(out, tmp_path):
    before = results(out)
    head, hostile, cafe, _, werft = rows_in(extract(out, tmp_path / "a.csv"))
    assert head == ["source", "number", "date", "due_date", "seller", "currency", "tax", "total"]
    assert werft == ["werft.pdf", "00718", "2026-02-05", "", "Werft Nord GmbH", "EUR", "391.40", "2451.40"]
    assert cafe == ["cafe.pdf", "88", "", "", "", "$", "", "12.50"]
    items = rows_in(tmp_path / "a-items.csv")
    assert items[-2] == ["werft.pdf", "Propeller", "1", "1800.00", "1800.00"]
    assert (hostile[0], items[1][1]) == ("'=2+2.pdf", f"'{FORMULA}")
    assert results(out) == before


def test_a_workbook_has_typed_cells_and_no_formula(out, tmp_path):
    book = openpyxl.load_workbook(extract(out, tmp_path / "a.xlsx"))
    werft = [cell.value for cell in book["Documents"][5]]
    assert werft == [
        "werft.pdf",
        "00718",
        datetime(2026, 2, 5),
        None,
        "Werft Nord GmbH",
        "EUR",
        391.4,
        2451.4,
    ]
    assert [(cell.value, cell.data_type) for cell in book["Items"][2][:2]] == [
        ("=2+2.pdf", "s"),
        (FORMULA, "s"),
    ]


def test_json_lines_give_places_reasons_and_candidates(out, tmp_path):
    fields = records_in(extract(out, tmp_path / "a.jsonl"))["cafe.pdf"]["fields"]
    total, day = fields["total"], fields["date"]
    assert (total["value"], total["text"], total["page"], len(total["bbox"])) == ("12.50", "$12.50", 1, 4)
    assert (day["value"], day["reason"]) == (None, "the date could be read in more than one order")
    assert [one["value"] for one in day["candidates"]] == ["2026-03-04", "2026-04-03"]


def test_one_document_is_printed_with_a_date_order(out):
    done = run("extract", out / "cafe.pdf", "--fields", "invoice", "--date-order", "mdy")
    assert [row[:3] for row in csv.reader(done.stdout.splitlines())][1:] == [["cafe.pdf", "88", "2026-03-04"]]


def test_corrections_count(out, tmp_path):
    file = out / "harbour.pdf" / "page-0001.json"
    page = json.loads(file.read_text("utf-8"))
    for block in page["blocks"]:
        for part in block.get("cells") or [block]:
            part["text"] = part["text"].replace("HF-1042", "HF-1043").replace("75.00", "57.00")
    file.write_text(json.dumps(page))
    record = records_in(extract(out, tmp_path / "a.jsonl"))["harbour.pdf"]
    assert (record["fields"]["number"]["value"], record["items"][1]["amount"]["value"]) == (
        "HF-1043",
        "57.00",
    )
    assert pagelift.load(out / "harbour.pdf").extract("invoice").values["number"] == "HF-1043"


def test_a_document_that_cannot_be_read_keeps_its_row(tmp_path):
    folder = write_invoices(tmp_path / "in")
    (folder / "empty.pdf").touch()
    run("parse", folder, "-o", tmp_path / "out", "--workers", "1", status=1)
    (tmp_path / "out" / "werft.pdf" / "page-0001.json").write_text("{")
    records = records_in(extract(tmp_path / "out", tmp_path / "a.jsonl", status=1))
    assert [name for name, record in records.items() if "error" in record] == ["empty.pdf", "werft.pdf"]
    assert [record["fields"]["total"]["value"] for record in records.values()] == [
        "12.50",
        None,
        "1242.00",
        None,
    ]


def test_a_mistake_leaves_the_last_result(out, tmp_path):
    (fields := tmp_path / "f.yaml").write_text("fields:\n  a: {labels: [A], type: mony}")
    (target := tmp_path / "a.csv").write_text("kept")
    assert "line 2" in run("extract", out, "--fields", fields, "-o", target, status=2).stderr
    assert ".xlsx" in run("extract", out, "--fields", "invoice", "-o", tmp_path / "a.xls", status=2).stderr
    assert target.read_text() == "kept"


def test_a_document_takes_fields_as_a_dict(out):
    document = pagelift.load(out / "cafe.pdf")
    fields = {"day": {"labels": ["Date"], "type": "date"}, "paid": {"labels": ["Total"], "type": "money"}}
    record = document.extract({"fields": fields}, date_order="dmy")
    assert record.values == {"day": date(2026, 4, 3), "paid": Decimal("12.50")}


def test_a_word_file(tmp_path):
    document = docx.Document()
    document.add_paragraph("Invoice number:\tW-17")
    rows = [["Description", "Amount"], ["Rope", "30.00"], ["Total", "30.00"]]
    for cells, row in zip(document.add_table(3, 2).rows, rows, strict=True):
        cells.cells[0].text, cells.cells[1].text = row
    document.save(tmp_path / "a.docx")
    record = pagelift.convert(tmp_path / "a.docx").extract("invoice")
    assert (record.values["number"], record.values["total"]) == ("W-17", Decimal("30.00"))
    assert [item["description"].value for item in record.items] == ["Rope"]


@pytest.mark.parametrize(
    ("line", "entered", "in_fields", "number"),
    [
        ("Invoice number: HF-10421", "HF-1042", "HF-10421", "HF-10421"),
        ("Invoice number: HF-1042", "HF-7", "HF-7", "HF-7"),
        ("Invoice no: HF-8", "HF-1042", None, "HF-8"),
        ("Invoice no: HF-1042", "HF-1042", "HF-1042", "HF-1042"),
    ],
)
def test_a_value_is_corrected_in_its_block_or_in_the_pages_fields(out, line, entered, in_fields, number):
    file = out / "harbour.pdf" / "page-0001.json"
    page = json.loads(file.read_text("utf-8"))
    page["fields"][0]["value"] = entered
    for block in page["blocks"]:
        block["text"] = block["text"].replace("Invoice number: HF-1042", line)
    file.write_text(json.dumps(page))
    document = pagelift.load(out / "harbour.pdf")
    assert document.pages[0].fields[0].value == in_fields
    assert document.extract("invoice").values["number"] == number
