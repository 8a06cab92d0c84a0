"""What a page does not show stays out of its text, and so do the numbers that count its lines."""

import pymupdf
import pytest

from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.text.layer import read_text_layer
from pagelift.writers.markdown import page_markdown
from tests.helpers import PRODUCERS, PROSE, parse_here, run, text_of


def test_covered_white_and_clipped_text_is_left_out_but_highlighted_text_is_not():
    text = text_of(parse_here(PRODUCERS / "browser.pdf", 2))
    assert "The deposit is nine hundred in all." in text
    assert "This sentence is highlighted and stays." in text
    assert "Mooring fee for 4100" in text.replace("\t", " ")
    assert [word for word in ("seven", "white", "winter") if word in text] == []


def test_text_under_a_picture_off_the_page_or_in_a_hidden_layer(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 100), PROSE[:80])
        page.insert_text((72, 200), "Draft price")
        page.insert_text((72, 900), "Below the sheet")
        page.insert_text((72, 300), "Teacher's answers", oc=document.add_ocg("answers", on=False))
        page.insert_text((72, 400), "Seen through glass")
        patch = pymupdf.Pixmap(pymupdf.csRGB, (0, 0, 8, 2), False)
        patch.clear_with(240)
        page.insert_image((60, 180, 180, 210), pixmap=patch)
        page.draw_rect((60, 380, 200, 410), fill=(0, 0, 1), color=None, fill_opacity=0.2)
        document.save(tmp_path / "a.pdf")
    page = parse_here(tmp_path / "a.pdf", ocr="never")
    assert [line.text for block in page.blocks for line in block.lines] == [PROSE[:80], "Seen through glass"]


def test_a_listing_keeps_its_indentation_across_empty_lines_and_a_drop_cap_joins_its_word():
    page = parse_here(PRODUCERS / "browser.pdf", 2)
    assert page.blocks[0].text.startswith("Beyond the last lock the canal runs straight")
    assert [block.text for block in page.blocks if block.type == "code"] == [
        "while queue:\n  boat = queue.pop()\n\n  if boat.late:\n      fine(boat)\n\n  done"
    ]


def test_line_numbers_are_kept_apart_from_the_sentences():
    page = parse_here(PRODUCERS / "tex.pdf", 2)
    markdown = page_markdown(page, keep_headers=False)
    assert markdown.count("where the water turns brown and the path is lost among nettles") == 5
    assert not any(map(str.isdigit, markdown))
    assert page.blocks[-1].type == "footer"
    assert page.blocks[-1].text.startswith("1 2 3 4 5")


def test_the_numbers_of_a_list_are_no_line_numbers(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        for number in range(1, 21):
            page.insert_text((72, 80 + 20 * number), str(number))
            page.insert_text((100, 80 + 20 * number), f"Berth for the ferry {'I' * number}")
        document.save(tmp_path / "a.pdf")
    assert "17" in page_markdown(parse_here(tmp_path / "a.pdf"), keep_headers=False)


def test_a_portfolio_is_refused_by_name_and_a_mere_attachment_is_not(tmp_path):
    with pymupdf.open() as document:
        document.new_page().insert_text((72, 200), PROSE[:60])
        document.embfile_add("Minutes.pdf", document.tobytes())
        document.save(tmp_path / "letter.pdf")
        document.xref_set_key(document.pdf_catalog(), "Collection", "<</View/T>>")
        document.save(tmp_path / "bundle.pdf")
    done = run("parse", tmp_path, status=1)
    assert done.stdout.strip() == PROSE[:60].strip()
    assert (
        "bundle.pdf: it is a PDF portfolio, whose content is in embedded files (Minutes.pdf)" in done.stderr
    )


def test_white_text_that_is_marked_to_overprint_is_read_as_a_viewer_shows_it(tmp_path):
    """A press would lay no ink for it, but a screen shows it."""
    with pymupdf.open() as document:
        page = document.new_page()
        page.draw_rect((60, 280, 400, 320), fill=(1, 0.5, 0, 0), color=None)
        page.insert_text((72, 305), "Reserved for ferry passengers", color=(0, 0, 0, 0))
        resources = int(document.xref_get_key(page.xref, "Resources")[1].split()[0])
        document.xref_set_key(resources, "ExtGState", "<</Over <</OP true /op true /OPM 1>>>>")
        text = page.get_contents()[-1]
        document.update_stream(text, b"/Over gs " + document.xref_stream(text))
        document.save(tmp_path / "a.pdf")
    assert text_of(parse_here(tmp_path / "a.pdf", ocr="never")) == "Reserved for ferry passengers"


@pytest.mark.parametrize(
    ("text", "shown", "read"),
    [
        ("Leaves 5:30", 0.35, "Leaves 5:30"),
        ("Leaves 5:30", 0, "Leaves 5:3"),
        ("Leaves at noon", 0.3, "Leaves at noo"),
    ],
)
def test_a_number_keeps_a_last_digit_that_is_partly_clipped(text, shown, read):
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((72, 100), text, fontsize=12)
    edge = (
        72
        + pymupdf.get_text_length(text[:-1], fontsize=12)
        + shown * pymupdf.get_text_length(text[-1], fontsize=12)
    )
    stream = page.get_contents()[-1]
    document.update_stream(
        stream, f"q 0 0 {edge} 842 re W n ".encode() + document.xref_stream(stream) + b" Q"
    )
    assert [line.text for line in read_text_layer(PdfCanvas.of(document, 1)).lines] == [read]
