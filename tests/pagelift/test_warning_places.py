"""A warning about a part of a page has that part's place, which the HTML review page outlines."""

import pymupdf
import pytest

from pagelift.config.load import load_settings
from pagelift.geometry.boxes import Box
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.kinds import open_input
from pagelift.pipeline import extract_page
from tests.helpers import PROSE, write_pdf
from tests.pagelift.inputs.test_wrong_maps import CODE, UNMAPPED, mapped
from tests.pagelift.ocr.scans import page_with, pixels_of, saved
from tests.pagelift.ocr.test_missed_print import blurred

ADDRESS = "Адрес: улица Ленина, 14, Москва"
PIXELS = 150 / 72  # to a point, in a scan


def places_of(words, path, **config):
    """Return the places of the page's only warning that has these words."""
    settings = load_settings({"device": "cpu", **config})
    with open_input(path, settings.limits) as document:
        extracted, _ = extract_page(document, 1, "", Context(Loader(settings), settings))
    (warning,) = (warning for warning in extracted.page.warnings if words in warning)
    return extracted.places[warning]


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_wrong_character(rotation, tmp_path):
    with pymupdf.open(mapped(tmp_path / "a.pdf", ["Die Straßen sind leer"], {"ß": "↵"})) as document:
        document[0].set_rotation(rotation)
        printed = document[0].search_for("↵")[0] * document[0].rotation_matrix
        document.save(tmp_path / "b.pdf")
    (place,) = places_of("wrong character for", tmp_path / "b.pdf", ocr="never")
    assert Box(*printed).holds_centre_of(Box(*place))


def test_lines_in_a_wrong_font(tmp_path):
    path = mapped(tmp_path / "a.pdf", CODE, dict.fromkeys("".join(CODE), UNMAPPED), "cour")
    places = places_of("looks wrong", path, ocr="never")
    assert places and all(245 < top < bottom < 320 for _, top, _, bottom in places)


def test_a_line_in_another_script_on_a_scan_and_in_a_pasted_scan(tmp_path):
    front = page_with(f"<p>{PROSE * 2}</p><p>{ADDRESS}</p>", 120)
    printed, scan = Box(*front.search_for(ADDRESS)[0]), saved(pixels_of(front), tmp_path)
    assert places_of("Cyrillic", scan) == [pytest.approx(printed.scale(PIXELS), abs=12)]
    with pymupdf.open(write_pdf(tmp_path / "a.pdf", PROSE * 3)) as document:
        document[0].insert_image((72, 300, 492, 420), filename=scan)
        document.save(tmp_path / "b.pdf")
    assert places_of("Cyrillic", tmp_path / "b.pdf") == [pytest.approx(printed.shift(72, 300), abs=6)]


def test_a_stamp(tmp_path):
    front, stamp, blue = page_with(f"<p>{PROSE * 4}</p>"), page_with(), (0.15, 0.25, 0.8)
    frame = Box(200, 50, 290, 90)
    stamp.insert_text((212, 80), "PAID", fontname="hebo", fontsize=26, color=blue)
    stamp.draw_rect(tuple(frame), color=blue, width=2)
    scan = saved(pixels_of(front) * (pixels_of(stamp) / 255), tmp_path)
    assert places_of("stamp", scan) == [pytest.approx(frame.scale(PIXELS), abs=20)]


def test_a_black_stamp(tmp_path):
    page = page_with()
    page.insert_textbox((70, 40, 380, 215), PROSE * 6, fontsize=9)
    page.insert_text((90, 90), "VOID", fontname="hebo", fontsize=40)
    (place,) = places_of("black stamp", saved(pixels_of(page), tmp_path))
    assert place == pytest.approx(Box(90, 60, 187, 90).scale(PIXELS), abs=25)


def test_lines_that_were_read_on_a_second_try(tmp_path):
    places = places_of("second try", blurred(tmp_path / "a.png", 30, 4.5))
    assert places and all(110 < left < 170 and 280 < top < bottom < 750 for left, top, _, bottom in places)
