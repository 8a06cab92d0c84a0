"""A doubtful page says that it is."""

import os
import shutil
import time

import pymupdf
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from pagelift.config.load import load_settings
from pagelift.inference.models.store import ModelStore
from tests.helpers import MODELS, PROSE, SAMPLES, label_png, parse_here, report_of, run, write_pdf


def test_a_language_whose_letters_the_recogniser_lacks_is_named_everywhere(tmp_path):
    label_png(tmp_path / "in" / "sign.png", "Xin chao")
    write_pdf(tmp_path / "in" / "clean.pdf", PROSE)
    for _ in ("parsed", "kept"):
        done = run("parse", tmp_path / "in", "-o", tmp_path / "out", "--lang", "vi", "-f", "json,html")
        report = report_of(tmp_path / "out")
        assert [
            (doubt["page"], "language vi" in doubt["message"]) for doubt in report["sign.png"]["review"]
        ] == [(1, True)]
        assert report["clean.pdf"]["review"] == []
        assert "1 page to review" in done.stderr
    assert '<section class="review">' in (tmp_path / "out" / "sign.png" / "document.html").read_text()
    assert '<section class="review">' not in (tmp_path / "out" / "clean.pdf" / "document.html").read_text()
    assert (
        "sign.png, page 1: the recogniser"
        in run("parse", tmp_path / "in" / "sign.png", "--lang", "vi").stderr
    )
    assert parse_here(tmp_path / "in" / "sign.png", lang="de").warnings == []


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
    page = parse_here(label_png(tmp_path / "a.png", "Harbour dues"), stages={"rec": {"threshold": 1.0}})
    assert page.warnings == ["1 line of print could not be read"]


def test_several_figures_in_one_cell(tmp_path):
    rows = "".join(
        f"<tr><td>Pier {n}</td><td>{cell}</td></tr>"
        for n, cell in enumerate(["1.5", "2.25 3.75", "4.5 (0.2)"])
    )
    style = "<style>td {border: 1px solid; padding: 4pt} table {border-collapse: collapse}</style>"
    page = parse_here(
        write_pdf(tmp_path / "a.pdf", f"{style}<table><tr><td>Place</td><td>Depth</td></tr>{rows}</table>")
    )
    assert page.warnings == ["several numbers share one cell of a table, such as '2.25 3.75'"]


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
