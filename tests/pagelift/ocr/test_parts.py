"""OCR on a born-digital page reads no more than it needs."""

import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFont

from pagelift.ocr import parts
from tests.helpers import PROSE, parse_here, text_of


def slide(folder, words="", size=10, ink=0):
    """Text over a shaded backdrop, which has three pixels to a point and may have words of its own."""
    backdrop = Image.linear_gradient("L").resize((1800, 1200)).point(lambda shade: 255 - shade // 4)
    ImageDraw.Draw(backdrop).text((150, 750), words, ink, ImageFont.load_default(3 * size))
    backdrop.save(folder / "backdrop.png")
    with pymupdf.open() as document:
        page = document.new_page(width=600, height=400)
        page.insert_image(page.rect, filename=folder / "backdrop.png")
        page.insert_textbox((50, 50, 550, 220), PROSE * 3)
        document.save(folder / "slide.pdf")
    return folder / "slide.pdf"


def test_a_backdrop_without_print_is_not_drawn_for_ocr(tmp_path, monkeypatch):
    drawn, draw = [], parts.without_text
    monkeypatch.setattr(parts, "without_text", lambda *given: drawn.append(given[1]) or draw(*given))
    assert PROSE[:30] in text_of(parse_here(slide(tmp_path)))
    assert drawn == []


@pytest.mark.parametrize(
    ("words", "size", "ink"),
    [("Harbour office", 6, 0), ("Harbour office", 10, 150), ("Harbour", 40, 0)],
    ids=["small", "faint", "large"],
)
def test_print_in_a_backdrop_is_read(words, size, ink, tmp_path):
    assert words in text_of(parse_here(slide(tmp_path, words, size, ink)))
