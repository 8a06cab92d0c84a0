"""Labels and values of forms that declare no fields."""

import textwrap

import pymupdf
import pytest

from pagelift.layout.heuristics.receipts import label_and_amount
from pagelift.records.text.rows import into_rows
from tests.helpers import PROSE, line, parse_here, write_pdf

ENTRIES = {"Vessel": "Northern Star", "Date": "4 May 2031", "Master": "The night watch", "Berth": None}
CARGO = "Forty crates of apples and some sacks of", "flour for the island's baker"


def form(path, as_scan):
    """The values are typed a little above their lines, as a typewriter leaves them."""
    with pymupdf.open() as document:
        page = document.new_page(height=480)
        page.insert_text((200, 70), "HARBOUR DECLARATION", fontsize=15, fontname="hebo")
        for (x, y), (label, value) in zip(
            [(60, 130), (330, 130), (60, 170), (60, 210)], ENTRIES.items(), strict=True
        ):
            page.insert_text((x, y), f"{label}:", fontsize=11)
            page.draw_line((x + 60, y + 2), (x + 230, y + 2))
            page.insert_text((x + 75, y - 7), value or "", fontsize=11, fontname="cour")
        page.insert_text((60, 250), "Cargo:", fontsize=11)
        for y, text in zip((252, 274), CARGO, strict=True):
            page.draw_line((120, y), (420, y))
            page.insert_text((135, y - 7), text, fontsize=11, fontname="cour")
        for x, option in zip((70, 200, 330), ("Inbound", "Outbound", "Transit"), strict=True):
            page.draw_circle((x, 326), 5.5, width=0.9)
            page.insert_text((x + 14, 330), option, fontsize=11)
        page.draw_circle((200, 326), 2.6, fill=0, width=0)
        path = path.with_suffix(".png" if as_scan else ".pdf")
        (page.get_pixmap(dpi=200) if as_scan else document).save(path)
    return path


@pytest.mark.parametrize("as_scan", [False, True], ids=["flattened", "scanned"])
def test_each_value_stands_with_its_label(as_scan, tmp_path):
    page = parse_here(form(tmp_path / "form", as_scan))
    values = {field.label: field.value for field in page.fields if field.checked is None}
    assert values == {**ENTRIES, "Cargo": " ".join(CARGO)}
    assert [block.text for block in page.blocks[1:6]] == [
        f"{label}: {value or ''}".strip() for label, value in values.items()
    ]
    chosen = {field.label: field.checked for field in page.fields if field.checked is not None}
    assert chosen == {"Inbound": False, "Outbound": True, "Transit": False}


def test_paragraphs_that_open_with_a_colon_are_no_form(tmp_path):
    text = "".join(f"<p>{word}: {PROSE * 3}</p><hr>" for word in ("Aim", "Method", "Results", "Outlook"))
    with pymupdf.open(write_pdf(tmp_path / "abstract.pdf", text)) as document:
        document[0].get_pixmap(dpi=150, clip=(50, 100, 560, 420)).save(tmp_path / "abstract.png")
    assert [parse_here(tmp_path / name).fields for name in ("abstract.pdf", "abstract.png")] == [None, None]


def test_a_column_of_prose_beside_ruled_lines_is_no_form(tmp_path):
    rows = textwrap.wrap(PROSE * 6, 44)
    with pymupdf.open() as document:
        page = document.new_page(height=360)
        for index, text in enumerate(rows):
            page.insert_text((60, 80 + 13 * index), text, fontsize=11)
        for index, text in enumerate(("Mooring rope", "Signal lamps", "Life jackets", "Deck paint")):
            page.insert_text((330, 93 + 39 * index), text, fontsize=11)
            page.draw_line((310, 97 + 39 * index), (540, 97 + 39 * index))
        page.get_pixmap(dpi=150).save(tmp_path / "columns.png")
    page = parse_here(tmp_path / "columns.png")
    assert page.fields is None
    assert page.blocks[0].text == " ".join(rows)


@pytest.mark.parametrize(
    ("row", "pair"),
    [
        ("Total Incl. GST@6% RM 34.80", ("Total Incl. GST@6%", "RM 34.80")),
        ("CASH : $1,100.00", ("CASH", "$1,100.00")),
        ("Rounding -0.01", ("Rounding", "-0.01")),
        ("Items: 5 Sub-Total 21,00 A", ("Sub-Total", "21,00")),
        ("Tea 2.50 5.00", None),
        ("14/03/2031 5:57.07 PM", None),
    ],
)
def test_a_receipts_row_with_one_amount_is_a_field(row, pair):
    assert label_and_amount(into_rows([line(row, 0, 0)])[0]) == pair


def test_each_sum_on_a_scanned_receipt_is_a_field(tmp_path):
    sums = {"Sub-Total": "21.00", "Total Incl. GST@6%": "22.26", "Rounding": "-0.01", "CASH": "50.00"}
    items = [
        ("Item", "Qty", "Price", "Amount"),
        ("Tea", "2", "2.50", "5.00"),
        ("Scone", "4", "4.00", "16.00"),
    ]
    page = pymupdf.open().new_page(width=230, height=260)
    for row, text in enumerate(("THE HARBOUR CAFE", "12 North Quay", "Westmere 4410")):
        page.insert_text((115 - 2.7 * len(text), 25 + 12 * row), text, fontsize=9, fontname="cour")
    for y, cells in [
        *zip(range(85, 125, 13), items, strict=False),
        *zip(range(145, 200, 13), sums.items(), strict=False),
    ]:
        page.insert_text((12, y), cells[0], fontsize=9, fontname="cour")
        for right, text in zip((218, 165, 115), reversed(cells[1:]), strict=False):
            page.insert_text((right - 5.4 * len(text), y), text, fontsize=9, fontname="cour")
    page.insert_text((60, 225), "Thank you for coming", fontsize=9, fontname="cour")
    page.get_pixmap(dpi=200).save(tmp_path / "a.png")
    assert {field.label: field.value for field in parse_here(tmp_path / "a.png").fields} == sums


@pytest.mark.parametrize("suffix", [".pdf", ".png"])
def test_each_party_that_signs_keeps_its_own_name_and_title(suffix, tmp_path):
    parties = [
        ["HARBOUR FERRY LTD", "By: The master", "Title: Director", "Date: 4 May 2031"],
        ["ISLAND BAKERY INC", "By: The baker", "Title: Owner", "Date: 6 May 2031"],
    ]
    with pymupdf.open() as document:
        page = document.new_page(height=260)
        page.insert_text(
            (60, 60), "The parties have signed this agreement on the days that are written below."
        )
        for x, party in zip((60, 320), parties, strict=True):
            for row, text in enumerate(party):
                page.insert_text((x, 95 + 22 * row), text)
        (page.get_pixmap(dpi=150) if suffix == ".png" else document).save(tmp_path / f"signed{suffix}")
    blocks = parse_here(tmp_path / f"signed{suffix}").blocks
    assert [block.text.splitlines() for block in blocks[1:]] == parties
