"""Small invented invoices, each laid out in its own way."""

import pymupdf

from tests.helpers import write_pdf


def draw_pdf(path, *pages):
    """A page for each text. A | parts the columns of a line. Columns after the first are aligned on the right."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with pymupdf.open() as document:
        for content in pages:
            page = document.new_page()
            writer = pymupdf.TextWriter(page.rect)
            font = pymupdf.Font("cjk" if any(character > "\u2e80" for character in content) else "helv")
            for row, line in enumerate(content.split("\n")):
                first, *others = line.split("|")
                writer.append((60, 70 + 16 * row), first, font, 10)
                for column, text in enumerate(reversed(others)):
                    writer.append(
                        (535 - 90 * column - font.text_length(text, 10), 70 + 16 * row), text, font, 10
                    )
            writer.write_text(page)
        document.subset_fonts()
        path.write_bytes(document.tobytes(garbage=3, deflate=True))
    return path


HARBOUR = """Harbour Ferries Ltd
1 North Quay


Invoice number: HF-1042
Invoice date: 4 March 2026
Due date: 3 April 2026


Description|Qty|Unit price|Amount
Season ticket|2|480.00|960.00
Bicycle pass|3|25.00|75.00

||Subtotal|1,035.00
||VAT 20%|207.00
||Total|£1,242.00"""

WERFT = """Werft Nord GmbH
Hafenstraße 4


Rechnungsnummer: 00718
Rechnungsdatum: 05.02.2026


Bezeichnung|Menge|Einzelpreis|Betrag
Propeller|1|1.800,00|1.800,00
Montage|4|65,00|260,00

||Zwischensumme|2.060,00
||MwSt 19 %|391,40
||Gesamtbetrag|2.451,40 EUR"""


def write_invoices(folder):
    """The date of the third could be in either order."""
    draw_pdf(folder / "harbour.pdf", HARBOUR)
    draw_pdf(folder / "werft.pdf", WERFT)
    write_pdf(
        folder / "cafe.pdf",
        "<h1>Receipt</h1><p>Receipt no: 88</p><p>Date: 03/04/2026</p><p>Total: $12.50</p>",
    )
    return folder
