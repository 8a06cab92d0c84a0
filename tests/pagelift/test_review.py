"""A doubtful page says that it is."""

import os
import shutil
import time
from pathlib import Path

import pymupdf
import pytest
from lxml import html
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from playwright.sync_api import expect, sync_playwright

from pagelift.config.load import load_settings
from pagelift.inference.models.store import ModelStore
from pagelift.records.page import Block, Cell, Line, Page
from pagelift.writers.html import page_section
from tests.helpers import MODELS, PROSE, SAMPLES, parse_here, report_of, run, text_png, write_pdf

CROWDED = "several numbers share one cell of a table, such as '2.25 3.75'"


def crowded_table(path):
    rows = "".join(
        f"<tr><td>Pier {n}</td><td>{cell}</td></tr>"
        for n, cell in enumerate(["1.5", "2.25 3.75", "4.5 (0.2)"])
    )
    style = "<style>td {border: 1px solid; padding: 4pt} table {border-collapse: collapse}</style>"
    return write_pdf(path, f"{style}<table><tr><td>Place</td><td>Depth</td></tr>{rows}</table>")


def test_a_language_whose_letters_the_recogniser_lacks_is_named_once_for_the_run(tmp_path):
    for name in ("sign.png", "other.png"):
        text_png(tmp_path / "in" / name, "Xin chao")
    write_pdf(tmp_path / "in" / "clean.pdf", PROSE)
    for _ in ("parsed", "kept"):
        said = run("parse", tmp_path / "in", "-o", tmp_path / "out", "--lang", "vi").stderr
        assert said.count("language vi") == 1
        assert "on 2 pages, the recogniser" in said
        assert "to review" not in said
    assert not parse_here(tmp_path / "in" / "sign.png", lang="de").notices


def test_a_warning_is_named_everywhere(tmp_path):
    crowded_table(tmp_path / "in" / "depths.pdf")
    write_pdf(tmp_path / "in" / "clean.pdf", PROSE)
    for _ in ("parsed", "kept"):
        done = run("parse", tmp_path / "in", "-o", tmp_path / "out", "-f", "json,html")
        report = report_of(tmp_path / "out")
        assert report["depths.pdf"]["review"][0] == {"page": 1, "message": CROWDED}
        assert report["clean.pdf"]["review"] == []
        assert "1 page to review" in done.stderr
    assert '<section class="review">' in (tmp_path / "out" / "depths.pdf" / "document.html").read_text()
    assert '<section class="review">' not in (tmp_path / "out" / "clean.pdf" / "document.html").read_text()
    assert "depths.pdf, page 1: several numbers" in run("parse", tmp_path / "in" / "depths.pdf").stderr


def test_print_that_is_too_blurred_to_read(tmp_path):
    image = Image.new("L", (900, 400), "white")
    for y in range(40, 360, 30):
        ImageDraw.Draw(image).text((30, y), PROSE[y // 10 :], "black", ImageFont.load_default(18))
    image.save(tmp_path / "sharp.png")
    image.filter(ImageFilter.GaussianBlur(2.6)).save(tmp_path / "blurred.png")
    assert parse_here(tmp_path / "sharp.png").warnings == []
    assert any(
        "unsure" in w or "could not be read" in w for w in parse_here(tmp_path / "blurred.png").warnings
    )


def test_lines_that_are_dropped_for_their_score_are_counted(tmp_path):
    page = parse_here(text_png(tmp_path / "a.png", "Harbour dues"), stages={"rec": {"threshold": 1.0}})
    assert page.warnings == ["1 line of print could not be read"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_a_doubt_on_the_picture_with_the_file_to_edit(tmp_path):
    with pymupdf.open(crowded_table(tmp_path / "depths.pdf")) as document:
        (printed,), size = document[0].search_for("2.25 3.75"), document[0].rect
    run("parse", tmp_path / "depths.pdf", "-o", tmp_path / "out")
    run("review", tmp_path / "out", "--html", tmp_path / "review.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "review.html").as_uri())
        assert page.locator(".picture img").evaluate("image => image.naturalWidth") > size.width
        reason, place = page.locator(".problem").first, page.locator(".place:has-text('1')")
        assert reason.inner_text() == f"1 {CROWDED}"
        picture, mark = page.locator(".picture img").bounding_box(), place.bounding_box()
        left, top, scale = mark["x"] - picture["x"], mark["y"] - picture["y"], size.width / picture["width"]
        marked = pymupdf.Rect(left, top, left + mark["width"], top + mark["height"]) * scale
        assert printed in marked + pymupdf.Rect(-2, -2, 2, 2)
        assert marked.height < 2 * printed.height
        expect(place).to_have_class("place")
        reason.hover()
        expect(place).to_have_class("place on")
        file = page.locator(".advice code").first.inner_text()
    assert file == str(tmp_path / "out" / "depths.pdf" / "page-0001.json")
    assert Path(file).is_file()


def test_a_weak_line_is_marked_in_its_own_cell_and_a_warning_is_numbered_once():
    boxes = [(x, 0, x + 10, 10) for x in (0, 10, 20)]
    cells = [Cell(row=0, column=at, bbox=box, text="0") for at, box in enumerate(boxes)]
    lines = [Line(text="0", bbox=box, origin="ocr", score=0.5 if box == boxes[1] else 1) for box in boxes]
    table = Block(type="table", bbox=(0, 0, 30, 10), text="0 0 0", cells=cells, lines=lines)
    page = Page(source="a.png", page=1, width=30, height=10, unit="px", blocks=[table])
    section = html.fromstring(page_section(page, b"", "Page 1", {"a warning": boxes}, "1"))
    assert [cell.findtext("mark") for cell in section.iter("td")] == [None, "0", None]
    assert sorted(place.text_content() for place in section.find_class("place")) == ["", "", "1"]


def test_the_samples_are_clean():
    for path in sorted(SAMPLES.glob("*.pdf")):
        with pymupdf.open(path) as document:
            assert [parse_here(path, n + 1).warnings for n in range(len(document))] == [[]] * len(document)


def test_a_model_that_arrives_during_a_run_is_not_at_hand_for_it(tmp_path, monkeypatch):
    monkeypatch.delenv("PAGELIFT_MODELS_DIR")
    store, began = ModelStore(load_settings({"cache_dir": str(tmp_path)})), time.time() - 1
    shutil.copytree(MODELS / "PP-OCRv6_small_det", tmp_path / "models" / "PP-OCRv6_small_det_onnx")
    os.utime(tmp_path / "models" / "PP-OCRv6_small_det_onnx")  # copying gave it the original's dates
    assert not store.was_at_hand("det", began)
    assert store.was_at_hand("det", time.time() + 1)
