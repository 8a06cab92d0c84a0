"""Scans as users parse them: under `auto`, with PP-DocLayoutV3 in the models folder. A stand-in takes its place."""

import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pymupdf
import pytest

from tests.checks import check_markdown
from tests.helpers import CASES, PROSE, SAMPLES, parse_here, run, text_of, text_png
from tests.platforms import needs_unix_files
from tests.stand_ins import doc_layout_v3, doc_layout_v3_from_ink

V3 = "PP-DocLayoutV3"
OCR = ("PP-OCRv6_small_det", "PP-OCRv6_small_rec", "PP-LCNet_x1_0_doc_ori")
SCANS = (
    *(
        "scan_sideways.pdf",
        "table_scanned.pdf",
    ),
    *("exif_rotated.jpg", "tiny_label.png", "blank_scan.png"),
)


def test_the_scanned_cases_are_right_beside_an_unsure_model(models_with, tmp_path):
    doc_layout_v3_from_ink(models := models_with(*OCR, "SLANet_plus"), score=0.35)
    run("parse", *(CASES / name for name in SCANS), "-o", tmp_path / "out", "--models-dir", models)
    expected = json.loads((CASES.parent / "expected.json").read_text(encoding="utf-8"))
    for name in SCANS:
        check_markdown((tmp_path / "out" / name / "document.md").read_text(encoding="utf-8"), expected[name])
        page = json.loads((tmp_path / "out" / name / "page-0001.json").read_bytes())
        assert not page["blocks"] or page["stages"]["layout"]["model"] == V3


def test_a_sure_model_loses_no_word_of_a_scan(tmp_path):
    alone = parse_here(SAMPLES / "scan.jpg")
    page = parse_here(
        SAMPLES / "scan.jpg", stages={"layout": {"model": doc_layout_v3_from_ink(tmp_path, 0.9)}}
    )
    assert text_of(page).split() == text_of(alone).split()


@needs_unix_files
def test_the_model_runs_with_opencvs_headless_build(models_with, tmp_path):
    """The environment is mirrored with links, and OpenCV's record there has the headless build's name."""
    packages, mirror = Path(metadata.distribution("paddlex").locate_file("")), tmp_path / "packages"
    (record := mirror / "opencv_contrib_python_headless-4.10.0.84.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: opencv-contrib-python-headless\nVersion: 4.10.0.84\n")
    for entry in packages.iterdir():
        if not entry.match("opencv*.dist-info"):
            (mirror / entry.name).symlink_to(entry)
    doc_layout_v3_from_ink(models := models_with(*OCR), score=0.9)
    paths = os.pathsep.join(str(mirror) if Path(path) == packages else path for path in sys.path)
    script = "import sys; from tests.helpers import parse_here; print(parse_here(sys.argv[1]).stages['layout'].model)"
    done = subprocess.run(
        [sys.executable, "-S", "-c", script, text_png(tmp_path / "a.png", "Mooring rope")],
        env={**os.environ, "PYTHONPATH": paths, "PAGELIFT_MODELS_DIR": str(models)},
        capture_output=True,
        text=True,
    )
    assert done.stdout.strip() == V3, done.stderr


def cut_the_graphs(models):
    for name in (V3, "PP-LCNet_x1_0_doc_ori"):
        (models / name / "inference.onnx").write_bytes(b"half a download")


def add_an_unknown_step(models):
    description = models / V3 / "inference.yml"
    description.write_text(description.read_text().replace("type: Permute", "type: Unknown"))


@pytest.mark.parametrize("damage", [cut_the_graphs, add_an_unknown_step])
def test_a_model_that_fails_to_load_fails_a_page_only_if_it_was_named(damage, models_with, tmp_path):
    doc_layout_v3(models := models_with(*OCR), [("text", (0, 0, 1200, 300), 1)])
    damage(models)
    arguments = "parse", text_png(tmp_path / "a.png", "Mooring rope"), "--models-dir", models, "-f", "json"
    done = run(*arguments)
    page = json.loads(done.stdout)
    assert (text_of(page), page["stages"]["layout"]["model"]) == ("Mooring rope", "pagelift")
    assert "warning: the built-in layout model is used alone" in done.stderr
    run(*arguments, "--model", f"layout={V3}", status=3)


@pytest.fixture
def with_regions(tmp_path):
    """Parses three paragraphs, which the model gives these labels and places in the order."""
    boxes = [(100, top, 800, top + 130) for top in (200, 400, 600)]
    with pymupdf.open() as document:
        page = document.new_page(width=900, height=1200)  # as many points as the model is shown pixels
        for box, word in zip(boxes, ("First", "Second", "Third"), strict=True):
            page.insert_textbox(box, f"{word} of all. {PROSE * 3}", fontsize=16)
        document.save(tmp_path / "a.pdf")

    def parse(labels=("text",) * 3, order=(1, 2, 3), score=0.9):
        (folder := tmp_path / f"{labels[1]}-{order[0]}-{score}").mkdir()
        model = doc_layout_v3(folder, list(zip(labels, boxes, order, strict=True)), score)
        return parse_here(tmp_path / "a.pdf", stages={"layout": {"model": model}})

    return parse_here(tmp_path / "a.pdf"), parse


def first_words(page):
    return [block.text.split()[0] for block in page.blocks]


def test_unsure_regions_have_no_say_in_the_order(with_regions):
    _, parse = with_regions
    assert first_words(parse(order=(3, 2, 1), score=0.31)) == ["First", "Second", "Third"]


def test_another_order_than_ours_lowers_the_confidence(with_regions):
    alone, parse = with_regions
    page = parse(order=(3, 2, 1))
    assert first_words(page) == ["Third", "Second", "First"]
    assert page.confidence < alone.confidence <= parse().confidence


@pytest.mark.parametrize(("label", "kind"), [("paragraph_title", "heading"), ("footnote", "footnote")])
def test_another_type_than_ours_lowers_the_confidence(label, kind, with_regions):
    alone, parse = with_regions
    page = parse(labels=("text", label, "text"), score=0.99)
    (ours,), (theirs,) = ([b for b in one.blocks if b.text.startswith("Second")] for one in (alone, page))
    assert (ours.type, theirs.type) == ("paragraph", kind)
    assert theirs.confidence < ours.confidence
    assert page.confidence < alone.confidence
