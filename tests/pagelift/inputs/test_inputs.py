from unittest.mock import Mock

import numpy as np
import pymupdf
import pytest
from PIL import ExifTags, Image

from pagelift.config.load import default_settings
from pagelift.geometry.canvas import ImageCanvas
from pagelift.inputs.image import ImageFile
from pagelift.inputs.kinds import open_input
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.drawings import read_drawings
from tests.helpers import CASES, SAMPLES, numbered_pdf, parse_here, run, text_of


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        ("1", "tif"),
        ("P", "gif"),
        ("LA", "png"),
        ("CMYK", "jpg"),
        ("I", "tif"),
        ("F", "tif"),
        ("RGBA", "webp"),
    ],
)
def test_any_colour_mode_is_dark_on_light(mode, suffix, tmp_path):
    image = Image.new("L", (64, 64), 255)
    image.paste(0, (0, 0, 16, 64))
    image.convert(mode).save(tmp_path / f"a.{suffix}")
    pixels = ImageFile(tmp_path / f"a.{suffix}", default_settings().limits).page(1).canvas.pixels
    pixels = ImageCanvas(pixels).draw(1)
    assert pixels.shape == (64, 64, 3)
    assert pixels[32, 4].max() < 30 < 225 < pixels[32, 48].min()


@pytest.mark.parametrize("suffix", ["heic", "avif", "jp2", "j2k"])
def test_the_formats_of_phones_and_archives_are_known_by_their_content(suffix, tmp_path):
    picture, exif = Image.new("RGB", (96, 64), "white"), Image.Exif()
    picture.paste("black", (0, 0, 96, 16))
    is_turned = suffix in ("heic", "avif")
    exif[ExifTags.Base.Orientation] = 6
    picture.save(tmp_path / f"a.{suffix}", exif=exif.tobytes())
    with open_input((tmp_path / f"a.{suffix}").rename(tmp_path / "a"), default_settings().limits) as file:
        pixels = file.page(1).canvas.draw(1)
    shown = np.rot90(pixels) if is_turned else pixels
    assert shown.shape == (64, 96, 3)
    assert shown[4, 48].max() < 30 < 225 < shown[48, 48].min()


def test_a_fax_with_tall_pixels_is_read_and_keeps_its_own_coordinates(tmp_path):
    scan = Image.open(SAMPLES / "scan.jpg")
    scan.resize((scan.width, scan.height // 2), Image.Resampling.BOX).save(
        tmp_path / "fax.tif", dpi=(204, 98)
    )
    page = parse_here(tmp_path / "fax.tif")
    assert "Delivery note" in text_of(page)
    upright = parse_here(SAMPLES / "scan.jpg").blocks[0].bbox
    assert page.blocks[0].bbox == pytest.approx(np.multiply(upright, (1, 0.5, 1, 0.5)), abs=6)


def test_a_truncated_image_is_named(tmp_path):
    (tmp_path / "cut.jpg").write_bytes((SAMPLES / "scan.jpg").read_bytes()[:9000])
    assert (
        "cut.jpg, page 1: the image is damaged or truncated"
        in run("parse", tmp_path / "cut.jpg", status=1).stderr
    )


@pytest.mark.parametrize("limit", ["pixels=1000", "pages=1", "file_size=1KB"])
def test_past_a_limit_comes_a_refusal_that_names_it(limit, tmp_path):
    file = SAMPLES / "scan.jpg" if "pixels" in limit else numbered_pdf(tmp_path / "a.pdf", 9)
    assert (
        f"--set limits.{limit.split('=')[0]}="
        in run("parse", file, "--set", f"limits.{limit}", status=1).stderr
    )


def test_a_wrong_password_is_told_from_a_missing_one():
    assert (
        "password is wrong"
        in run("parse", CASES / "locked_right_key.pdf", env={"PAGELIFT_PASSWORD": "x"}, status=1).stderr
    )


def test_a_stroked_rule_is_as_thin_as_it_is_drawn():
    document = pymupdf.open()
    document.new_page().draw_line((50, 100), (300, 100), width=1)
    assert read_drawings(PdfCanvas.of(document, 1)).lines == [(50, 100, 300, 100)]


def test_a_filled_shape_with_an_outline_is_one_shape():
    document = pymupdf.open()
    page = document.new_page()
    page.draw_rect((50, 100, 300, 200), color=(0, 0, 0), fill=(1, 1, 0))
    page.draw_rect((50, 300, 300, 400), color=None, fill=(1, 1, 0))
    found = read_drawings(PdfCanvas.of(document, 1))
    assert (len(found.outlines), len(found.lines), found.fills) == (2, 4, [(50, 300, 300, 400)])


def test_a_path_that_cannot_be_read_is_not_dropped_in_silence(monkeypatch):
    document = pymupdf.open()
    page = document.new_page()
    page.draw_rect((50, 100, 300, 200))
    page.draw_line((50, 300), (300, 300))
    monkeypatch.setattr("pagelift.inputs.pdf.drawings.sides", Mock(side_effect=[MemoryError, []]))
    with pytest.raises(MemoryError):
        read_drawings(PdfCanvas.of(document, 1))


def test_a_pdf_behind_a_web_page_is_read_as_viewers_read_it(tmp_path):
    file = numbered_pdf(tmp_path / "a.pdf", 1)
    file.write_bytes(b"<html><head></head><body>Moved</body></html>" + file.read_bytes())
    assert text_of(parse_here(file)) == "This is the text of sheet 1 in a."
