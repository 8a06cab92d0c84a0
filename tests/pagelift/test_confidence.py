"""Confidence finds the pages that are likely wrong, and `pagelift review` lists them."""

import json
import stat
from math import log
from random import Random

import pytest
from lxml import html
from PIL import Image

from pagelift.config.load import load_settings
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.kinds import open_input
from pagelift.pipeline import extract_page
from pagelift.review.model import fitted_model, urgency
from pagelift.review.reasons import reasons_for
from pagelift.review.signals import signals_of
from tests.helpers import PROSE, SAMPLES, WINDOWS, line, parse_here, report_of, run, write_lines, write_pdf
from tests.platforms import needs_modes

NAME = "&lt;b&gt;jumble.pdf" if WINDOWS else "<b>jumble.pdf"


def jumble(path):
    """Scraps of all sizes, as no typesetter would place them."""
    random, texts = (
        Random(1),
        ["Harbour dues", "12.5", "<i>the early boat", "Winter Service", "• Fuel and oil", "Total:"],
    )
    lines = [
        line(
            random.choice(texts),
            x + random.randint(0, 25),
            y + random.randint(0, 6),
            random.choice([8, 10, 13]),
            bold=random.random() < 0.4,
        )
        for y in range(100, 400, 22)
        for x in range(50, 500, 150)
        if random.random() < 0.7
    ]
    return write_lines(path, lines)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    write_pdf(folder / "in" / "clean.pdf", f"<h1>The spring</h1><p>{PROSE * 5}</p><p>{PROSE * 4}</p>")
    jumble(folder / "in" / NAME).chmod(0o600)
    run("parse", folder / "in", "-o", folder / "out", "-f", "json,doc")
    return folder / "out"


def test_every_page_and_block_has_a_confidence_and_a_doubtful_page_is_on_the_review_list(out):
    clean, doubtful = (
        json.loads((out / name / "page-0001.json").read_bytes()) for name in ("clean.pdf", NAME)
    )
    assert min(block["confidence"] for block in clean["blocks"]) >= clean["confidence"] > 0.9
    assert all(0 <= block["confidence"] <= 1 for block in doubtful["blocks"])
    assert doubtful["confidence"] < 0.5
    report = report_of(out)
    assert report["clean.pdf"]["review"] == []
    assert {doubt["message"].split()[0] for doubt in report[NAME]["review"]} == {"check"}
    assert all(
        "confidence" in block for block in json.loads((out / NAME / "document.json").read_bytes())["blocks"]
    )


def test_doubts_about_content_come_first_and_weak_ones_are_left_out():
    settings = load_settings({"device": "cpu", "ocr": "never"})
    with open_input(SAMPLES / "report.pdf", settings.limits) as document:
        _, page = extract_page(document, 1, "", Context(Loader(settings), settings))
    signals = {one.fault: one for one in signals_of(page)}
    chosen = [signals["heading"], signals["grid"], signals["order"]]
    (table, place), (heading, _) = reasons_for(chosen, [0.9, 0.4, 0.1], page.upright)
    assert table.startswith("check the rows and columns of the table in the middle that begins 'Route ")
    assert place == signals["grid"].block.box
    assert heading.endswith("is a heading")


def test_a_doubt_about_a_heading_lists_a_page_less_readily_than_one_about_content():
    threshold = fitted_model().threshold
    assert urgency(["heading"], [1.5 * threshold]) < threshold < urgency(["text"], [1.5 * threshold])


def test_a_scan_takes_more_doubt_to_be_listed_but_is_listed_if_it_is_likely_wrong():
    model = fitted_model()
    doubt = 1.1 * model.threshold
    assert model.lists(doubt, is_scan=False) and not model.lists(doubt, is_scan=True)
    assert model.lists(-log(0.49), is_scan=True)


def test_review_lists_the_least_confident_page_with_reasons(out):
    head, first, *_ = run("review", out, "-n", "1").stdout.splitlines()
    assert head.split() == ["CONFIDENCE", "DOCUMENT", "PAGE", "REASONS"]
    assert first.split()[1:3] == [NAME, "1"]
    assert first.split()[3] == "check"


def test_the_html_shows_each_page_beside_its_picture(out, tmp_path):
    run("review", out, "--html", tmp_path / "review.html")
    section = html.parse(tmp_path / "review.html").find(".//section")
    assert section.findtext("h2").startswith(f"{NAME}, page 1: confidence 0.")
    assert section.find(".//img").get("src").startswith("data:image/jpeg;base64,")
    assert "<i>the early boat" in section.text_content()
    assert section.find_class("doubt")
    assert len(section.find_class("place")) == len(section.find_class("problem")) > 0


@needs_modes
def test_the_html_is_as_private_as_its_input(out, tmp_path):
    run("review", out, "--html", tmp_path / "review.html")
    assert stat.S_IMODE((tmp_path / "review.html").stat().st_mode) == 0o600


def test_a_damaged_page_comes_first(tmp_path):
    run("parse", SAMPLES / "report.pdf", "-o", tmp_path)
    next(tmp_path.glob(".pagelift/*/2.extracted")).write_text("{")
    first = run("review", tmp_path, "--html", tmp_path / "a.html").stdout.splitlines()[1]
    assert first.split()[:6] == ["-", "report.pdf", "2", "it", "is", "missing:"]


def test_a_folder_that_is_no_output_and_a_file_that_cannot_be_written_are_named(out, tmp_path):
    assert "is not a folder that `pagelift parse -o` wrote" in " ".join(
        run("review", tmp_path, status=2).stderr.split()
    )
    assert "can't write to" in run("review", out, "--html", tmp_path / "no" / "a.html", status=1).stderr


def test_poor_print_lowers_the_confidence(tmp_path):
    with Image.open(SAMPLES / "scan.jpg") as scan:
        scan.resize((scan.width // 5, scan.height // 5)).resize(scan.size).save(tmp_path / "poor.png")
    assert parse_here(tmp_path / "poor.png").confidence < parse_here(SAMPLES / "scan.jpg").confidence - 0.1
