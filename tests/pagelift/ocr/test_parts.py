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


def stamped_picture(folder, word, size, angle=0, is_framed=False, has_drawing=False):
    """A page of text with a large shaded picture, whose only print is one word."""
    picture = Image.linear_gradient("L").resize((1500, 900)).point(lambda shade: 255 - shade // 4)
    if has_drawing:
        ImageDraw.Draw(picture).ellipse((80, 80, 500, 500), fill=90)
    stamp, font = Image.new("L", picture.size), ImageFont.load_default(3 * size)
    pen = ImageDraw.Draw(stamp)
    pen.text((800, 450), word, 255, font, anchor="mm", stroke_width=size // 14)
    if is_framed:
        left, top, right, foot = pen.textbbox((800, 450), word, font, anchor="mm")
        pen.rectangle((left - 30, top - 30, right + 30, foot + 30), outline=255, width=8)
    picture.paste(50, mask=stamp.rotate(angle, Image.Resampling.BICUBIC))
    picture.save(folder / "picture.png")
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_textbox((50, 50, 550, 220), PROSE * 3)
        page.insert_image((50, 250, 550, 550), filename=folder / "picture.png")
        document.save(folder / "page.pdf")
    return folder / "page.pdf"


@pytest.mark.parametrize(
    "stamp",
    [("PAID", 14), ("NEW", 24), ("VOID", 70, 30), ("APPROVED", 30, -20, True), ("SOLD", 30, 0, True, True)],
    ids=lambda stamp: stamp[0],
)
def test_a_lone_word_in_a_picture_is_read(stamp, tmp_path):
    assert parse_here(stamped_picture(tmp_path, *stamp)).blocks[-1].text == stamp[0]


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
