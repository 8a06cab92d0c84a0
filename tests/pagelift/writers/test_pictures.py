import io
import json
import shutil

import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect, sync_playwright

from pagelift.records.page import Block, Line, Page
from pagelift.writers.html import document_html
from pagelift.writers.overlay import COLOURS
from tests.helpers import SAMPLES, run

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    run("parse", SAMPLES / "report.pdf", "-o", out, "-f", "json,html,overlay,csv")
    return out / "report.pdf"


@pytest.fixture
def tab():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_page()


def test_the_overlay_outlines_each_block_in_its_colour(report):
    page, overlay = (
        json.loads((report / "page-0001.json").read_text()),
        Image.open(report / "page-0001-overlay.png"),
    )
    scale = overlay.width / page["width"]
    for block in (block for block in page["blocks"] if block["type"] in ("figure", "table")):
        x0, y0, _, y1 = (side * scale for side in block["bbox"])
        assert overlay.getpixel((int(x0 - 1), int(y0 + 0.6 * (y1 - y0)))) == ImageColor.getrgb(
            COLOURS[block["type"]]
        )


def test_each_table_has_its_csv(report):
    assert [file.name for file in sorted(report.glob("tables/*"))] == ["page-0001-1.csv", "page-0002-1.csv"]
    assert '"Fuel","184,000","171,500","-6.8%"' in (report / "tables" / "page-0002-1.csv").read_text(
        "utf-8-sig"
    )


def test_pointing_at_a_block_highlights_it_on_both_sides(report, tab):
    fetched = []
    tab.on("request", lambda request: fetched.append(request.url))
    tab.goto((report / "document.html").as_uri())
    assert [url for url in fetched if not url.startswith("data:")] == [tab.url]
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth > 500)") == [True, True]
    for side, other in ((".content", ".picture"), (".picture", ".content")):
        tab.locator(f"{side} .table").first.hover()
        expect(tab.locator(f"{other} .table.on")).to_have_count(1)
        expect(tab.locator(".on")).to_have_count(2)
        tab.locator("body > h1").hover()
        expect(tab.locator(".on")).to_have_count(0)


def test_doubtful_text_is_marked_and_no_text_is_markup(tab):
    text, jpeg = "<img src=x onerror=alert(1)>", io.BytesIO()
    lines = [
        Line(text="sure", bbox=(0, 0, 1, 1), origin="ocr", score=1),
        Line(text=text, bbox=(0, 0, 1, 1), origin="ocr", score=0.5),
    ]
    blocks = [Block(type="paragraph", bbox=(0, 0, 5, 5), text=f"sure {text}", lines=lines)]
    Image.new("RGB", (9, 9)).save(jpeg, "JPEG")
    page = Page(source="a", page=1, width=9, height=9, unit="px", blocks=blocks)
    tab.set_content("".join(document_html("</title><b>.png", [(page, jpeg.getvalue())])))
    assert tab.locator("mark").all_inner_texts() == [text]
    assert (tab.title(), tab.locator("img").count()) == ("</title><b>.png", 1)
