"""Photographs of pages, made by bending a clean page and laying it on a desk."""

import cv2
import numpy as np
import pymupdf
import pytest
from PIL import Image

from pagelift.ocr.flatten.rows import slopes_along
from tests.helpers import PROSE, SAMPLES, parse_here, text_of

FARES = [
    ("Adult single", "12.40"),
    ("Child single", "6.20"),
    ("Bicycle", "3.15"),
    ("Car with driver", "48.90"),
]
CORNERS = np.float32([(190, 120), (1130, 210), (1290, 1330), (70, 1290)])


def clean_page():
    page = pymupdf.open().new_page(width=420, height=480)
    page.insert_textbox((40, 40, 380, 200), PROSE * 6, fontsize=11, align=pymupdf.TEXT_ALIGN_JUSTIFY)
    for row, (name, fare) in enumerate(FARES):
        page.insert_text((40, 230 + 17 * row), name)
        page.insert_text((350, 230 + 17 * row), fare)
    page.insert_textbox((40, 320, 380, 440), PROSE * 3 + "Farewell.", fontsize=11)
    pixels = page.get_pixmap(dpi=180)
    return np.frombuffer(pixels.samples, np.uint8).reshape(pixels.h, pixels.w, 3)


def photographed(page, curl):
    height, width = page.shape[:2]
    xs, ys = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    sag = curl * (1 - xs / width) ** 2 * (1 - ys / height)
    bent = cv2.remap(page, xs, ys - sag, cv2.INTER_LINEAR, borderValue=(255, 255, 255))
    lit = (bent * (0.6 + 0.3 * xs / width)[..., None]).astype(np.uint8)
    view = cv2.getPerspectiveTransform(
        np.float32([(0, 0), (width, 0), (width, height), (0, height)]), CORNERS
    )
    return cv2.warpPerspective(lit, view, (1400, 1450), borderValue=(70, 45, 30))


@pytest.mark.parametrize(("curl", "turns"), [(0, 0), (130, 1)])
def test_a_photograph_reads_as_its_page_and_its_boxes_lie_on_the_photograph(curl, turns, tmp_path):
    photo = np.rot90(photographed(clean_page(), curl), turns)
    Image.fromarray(photo).save(tmp_path / "a.png")
    page = parse_here(tmp_path / "a.png")
    text = " ".join(text_of(page).split())
    assert text.count(PROSE.strip()) >= 8
    assert all(f"{name} {fare}" in text for name, fare in FARES)
    assert (page.frame, page.rotation) == ("page", -90 * turns % 360)
    assert "figure" not in [block.type for block in page.blocks]
    for line in (line for block in page.blocks for line in block.lines if line.text in dict(FARES).values()):
        x0, y0, x1, y1 = map(round, line.bbox)
        assert np.ptp(photo[y0:y1, x0:x1, 0]) > 100 and max(x1 - x0, y1 - y0) < 110


def test_a_flat_scan_is_left_as_it_is(monkeypatch):
    monkeypatch.setattr("pagelift.ocr.flatten.page._warp", lambda *_, **__: pytest.fail("it was flattened"))
    assert "Delivery note" in text_of(parse_here(SAMPLES / "scan.jpg"))


def test_the_slope_of_a_bent_line_is_measured_along_it():
    xs = np.arange(0, 400, 4.0)
    top = np.column_stack([xs, xs**2 / 2000])
    slopes = slopes_along([np.vstack([top, top[::-1] + np.array([0, 6])])])
    assert np.abs(slopes.values - slopes.places[:, 0] / 1000).max() < 0.06


@pytest.mark.parametrize("place", [np.s_[560:, 520:], np.s_[760:, :]], ids=["corner", "whole width"])
def test_a_dark_picture_that_reaches_the_sheets_edge_is_kept(place, tmp_path):
    sheet = clean_page().copy()
    sheet[560:] = 255
    sheet[place] = (20, 40, 110)
    photo = photographed(sheet, 0)
    Image.fromarray(photo).save(tmp_path / "a.png")
    page = parse_here(tmp_path / "a.png")
    x, y, width, height = cv2.boundingRect((photo[..., 2] > 2 * photo[..., 0].astype(int)).view(np.uint8))
    figures = [block.bbox for block in page.blocks if block.type == "figure"]
    assert figures == [pytest.approx((x, y, x + width, y + height), abs=70)]
    assert " ".join(text_of(page).split()).count(PROSE.strip()) >= 5
