"""What repeats near a page's edge is in the text at least once, and again whenever it changes."""

import io

import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFont

import pagelift
from tests.helpers import PROSE


def document(path, pages, draw, size=(595, 842)):
    with pymupdf.open() as pdf:
        for number, content in enumerate(pages, 1):
            draw(pdf.new_page(width=size[0], height=size[1]), number, content)
        pdf.save(path)
    return pagelift.convert(path, config={"ocr": "never"})


def invoice_page(page, number, invoice):
    page.insert_text((72, 40), "DUPLICATE", fontsize=10)
    page.insert_text((72, 62), f"Invoice {invoice}", fontsize=10)
    page.insert_text((420, 62), "Date: 4 March 2031", fontsize=10)
    rows = [("Item", "Quantity", "Amount")] + [
        (f"Rope {number}.{n}", f"{n}", f"{n}7.50") for n in range(1, 26)
    ]
    for y, row in enumerate(rows):
        for x, text in zip((72, 300, 450), row, strict=True):
            page.insert_text((x, 200 + 18 * y), text, fontsize=10, fontname="helv" if y else "hebo")
    page.insert_text((72, 780), "IBAN DE02 1203 0000 0000 2020 51", fontsize=9)
    page.insert_text((420, 780), "Total due 1,204.00", fontsize=9)
    page.insert_text((280, 820), f"Page {number}", fontsize=9)


def test_an_invoices_header_and_footer_are_given_once_and_its_table_is_still_joined(tmp_path):
    invoice = document(tmp_path / "a.pdf", ["A-17"] * 3, invoice_page)
    for text in (invoice.to_markdown(), "\n".join(chunk.text for chunk in invoice.chunks())):
        wanted = "DUPLICATE", "Invoice A-17", "4 March 2031", "IBAN DE02", "Total due 1,204.00"
        assert [text.count(phrase) for phrase in wanted] == [1] * len(wanted)
        assert "Page" not in text
    assert len(invoice.tables) == 1


def test_each_invoice_in_a_file_has_its_number_before_its_rows(tmp_path):
    numbers = ["A-17", "A-17", "B-52", "B-52", "A-17", "A-17"]
    text = document(tmp_path / "a.pdf", numbers, invoice_page).to_markdown()
    for number, row in (("A-17", "Rope 1.1"), ("B-52", "Rope 3.1"), ("A-17", "Rope 5.1")):
        assert (
            text.rfind("Invoice", 0, text.index(row))
            == text.rfind(f"Invoice {number}", 0, text.index(row))
            > 0
        )
    assert text.index("Rope 2.25") < text.index("Invoice B-52")


def test_a_selected_page_keeps_what_the_pages_that_were_left_out_have_too(tmp_path):
    document(tmp_path / "a.pdf", ["A-17"] * 3, invoice_page)
    assert "Invoice A-17" in pagelift.convert(tmp_path / "a.pdf", pages="2").to_markdown()


def test_a_books_running_titles_and_page_numbers_are_left_out(tmp_path):
    def draw(page, number, _):
        title = f"A history of the harbour | {number}" if number % 2 else "The Early Years"
        page.insert_text((200, 45), title, fontsize=9)
        page.insert_htmlbox((72, 100, 523, 740), f"<p>Quay {number} was built. {PROSE * 9}</p>" * 3)

    text = document(tmp_path / "a.pdf", range(6), draw).to_markdown()
    assert text.count("was built") == 18
    assert "history" not in text
    assert "Early" not in text


def test_every_slide_keeps_its_title(tmp_path):
    def draw(page, number, topic):
        page.insert_text((40, 55), "Choosing a new ferry", fontsize=26)
        page.insert_text((670, 55), str(number), fontsize=10)
        for row in range(4):
            page.insert_text(
                (50, 140 + 40 * row), f"• The {topic} must be checked in week {row + 1}", fontsize=22
            )

    slides = document(tmp_path / "a.pdf", ["hull", "deck", "mast", "keel", "helm"], draw, (720, 405))
    assert slides.to_markdown().count("# Choosing a new ferry") == 5


def test_charts_on_the_same_axes_are_all_kept(tmp_path):
    def draw(page, number, _):
        page.insert_textbox((72, 100, 523, 200), f"Route {number}. {PROSE * 3}")
        page.draw_rect((100, 250, 500, 550), width=3)
        for y in range(280, 550, 30):
            page.draw_line((100, y), (500, y), color=(0.5, 0.5, 0.5))
        page.draw_polyline([(100 + 40 * x, 400 + (x * number * 7) % 23) for x in range(11)], width=0.5)
        page.insert_image((110, 260, 140, 290), stream=stamp("i"))

    assert [figure.page for figure in document(tmp_path / "a.pdf", range(6), draw).figures] == [
        1,
        2,
        3,
        4,
        5,
        6,
    ]


def stamp(word):
    image, out = Image.new("RGB", (480, 160), "white"), io.BytesIO()
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, 479, 159), outline="darkred", width=24)
    pen.text((240, 80), word, "darkred", ImageFont.load_default(44), anchor="mm")
    image.save(out, "PNG")
    return out.getvalue()


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        (["APPROVED", "REJECTED", "APPROVED"], [1, 2, 3]),
        (["APPROVED", "APPROVED", "REJECTED", "REJECTED"], [1, 3]),
    ],
)
def test_a_stamp_is_kept_whenever_it_changes(words, kept, tmp_path):
    def draw(page, number, word):
        page.insert_image((400, 30, 520, 70), stream=stamp(word))
        page.insert_textbox((72, 200, 523, 400), f"Claim {number}. {PROSE * 3}")

    assert [figure.page for figure in document(tmp_path / "a.pdf", words, draw).figures] == kept
