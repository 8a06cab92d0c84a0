"""Print that our OCR reads badly is read another way, or warned of."""

import textwrap

import cv2
import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tests.helpers import CASES, PROSE, parse_here, text_of
from tests.pagelift.ocr.scans import page_with, pixels_of, saved

RUSSIAN = [
    "Утренний паром перевёз этой весной больше пассажиров,",
    "чем в любой другой сезон со дня открытия линии.",
    "Цены на билеты останутся прежними до конца года.",
]


def blurred(path, size, blur):
    image = Image.new("L", (1654, 2339), 25)
    for row, text in enumerate(textwrap.wrap(PROSE * 5, 70)):
        ImageDraw.Draw(image).text((150, 300 + 1.6 * size * row), text, 240, ImageFont.load_default(size))
    image.filter(ImageFilter.GaussianBlur(blur)).save(path)
    return path


def test_blurred_white_text_is_looked_at_again(tmp_path):
    page = parse_here(blurred(tmp_path / "a.png", 30, 4.5))
    assert sum(word in PROSE.split() for word in text_of(page).split()) > 0.7 * len((PROSE * 5).split())


def test_print_that_stays_unread_is_warned_of(tmp_path):
    page = parse_here(blurred(tmp_path / "a.png", 28, 6.5))
    assert any("could not be read" in warning for warning in page.warnings)


def test_unread_print_that_is_typed_as_figures_is_warned_of(tmp_path):
    with Image.open(CASES / "white_on_dark.webp") as image:
        image.filter(ImageFilter.GaussianBlur(4.5)).save(tmp_path / "a.png")
    page = parse_here(tmp_path / "a.png")
    assert any("could not be read" in warning for warning in page.warnings)
    assert not any("script" in warning for warning in page.warnings)
    assert page.confidence <= 0.7


@pytest.mark.parametrize("is_print", [True, False], ids=["blurred print", "photograph"])
def test_a_dark_panel_is_warned_of_only_if_it_holds_print(is_print, tmp_path):
    pixels = pixels_of(page_with(f"<p>{PROSE}</p>")).copy()
    white_print = 255 - pixels_of(page_with(f"<p>{PROSE * 2}</p>", 115))
    photograph = cv2.resize(np.random.default_rng(0).integers(0, 160, (20, 30, 3), np.uint8), (875, 240))
    pixels[190:430, 30:-30] = cv2.GaussianBlur(white_print if is_print else photograph, (0, 0), 4.5)[
        :, 30:-30
    ]
    page = parse_here(saved(pixels, tmp_path))
    assert any("could not be read" in warning for warning in page.warnings) == is_print


def write(page, lines, **style):
    page.insert_font("sans", fontbuffer=pymupdf.Font("tiro").buffer)
    for row, text in enumerate(lines):
        page.insert_text((72, 200 + 20 * row), text, fontname="sans", fontsize=13, **style)


def scan_with_a_layer(path, printed, layer, rotation=0):
    with pymupdf.open() as paper, pymupdf.open() as document:
        write(paper.new_page(), printed)
        page = document.new_page()
        page.insert_image(page.rect, pixmap=paper[0].get_pixmap(dpi=200))
        write(page, layer, render_mode=3)
        page.set_rotation(rotation)
        document.save(path)
    return path


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_scans_own_layer_is_kept_where_we_lack_its_letters(rotation, tmp_path):
    layer = [*RUSSIAN, "Этих слов на странице нет."]
    page = parse_here(scan_with_a_layer(tmp_path / "a.pdf", RUSSIAN, layer, rotation))
    assert text_of(page).split() == " ".join(RUSSIAN).split()
    assert page.rotation == rotation


def test_a_foreign_layer_that_is_not_what_the_scan_shows_is_dropped(tmp_path):
    printed = textwrap.wrap(PROSE * 2, 60)[:3]
    page = parse_here(scan_with_a_layer(tmp_path / "a.pdf", printed, RUSSIAN))
    assert text_of(page).split() == " ".join(printed).split()
