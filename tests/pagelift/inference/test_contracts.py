"""Models without test weights: tiny graphs with the official signatures, through PaddleX's predictors."""

from pathlib import Path

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageOps

import pagelift
from pagelift.config.load import load_settings
from pagelift.inference.loader import Loader
from pagelift.layout import paddle as layout
from pagelift.writers.markdown import page_markdown
from tests import stand_ins
from tests.helpers import SAMPLES, parse_here, text_of, text_png
from tests.platforms import needs_engine_process
from tests.stand_ins import doc_layout_v3, doc_layout_v4
from tools.test_models.descriptions import official


@pytest.fixture
def sheet(tmp_path, request):
    """A page 1200 points high, so that its points are the pixels that a layout model is shown."""
    with pymupdf.open() as document:
        page = document.new_page(width=900, height=1200)
        for y, text in (
            (200, "Ferry report"),
            (400, "Read this last."),
            (600, "Read this first."),
            (800, "E = mc2"),
            (900, "No region has this."),
        ):
            page.insert_text((100, y), text, fontsize=14)
        document.save(tmp_path / "sheet.pdf")
    regions = [("text", 400, 30), ("doc_title", 200, 5), ("text", 600, 10), ("display_formula", 800, 40)]
    return tmp_path / "sheet.pdf", getattr(request, "param", doc_layout_v3)(
        tmp_path, [(label, (90, y - 20, 400, y + 10), order) for label, y, order in regions]
    )


def test_every_official_label_is_mapped():
    assert {
        *official("PP-DocLayoutV3")["label_list"],
        *official("PP-DocLayout_plus-L")["label_list"],
        "table_title",
        "chart_title",
    } <= {*layout.KINDS, *layout.IGNORED}


@pytest.fixture(params=["in this process", pytest.param("in the engine process", marks=needs_engine_process)])
def parse(request):
    def shared(path, stages):
        return next(pagelift.parse(path, {"device": "cpu", "shared_engines": True, "stages": stages}))

    return parse_here if request.param == "in this process" else shared


def test_doc_layout_v3s_masks_are_not_fetched(sheet):
    model = Loader(load_settings({"stages": {"layout": {"model": sheet[1]}}})).get("layout")
    size = np.ones((1, 2), np.float32)
    assert [output.ndim for output in model.engine([size, np.ones((1, 3, 800, 800), np.float32), size])] == [
        2,
        1,
    ]


@pytest.mark.parametrize("sheet", [doc_layout_v3, doc_layout_v4], indirect=True)
def test_doc_layout_gives_labels_and_order_and_loses_no_line(sheet, parse):
    page = parse(sheet[0], stages={"layout": {"model": sheet[1]}})
    assert [(block.type, block.text) for block in page.blocks] == [
        ("heading", "Ferry report"),
        ("paragraph", "Read this first."),
        ("paragraph", "Read this last."),
        ("formula", "E = mc2"),
        ("paragraph", "No region has this."),
    ]
    assert page.stages["layout"].model == Path(sheet[1]).name


@pytest.mark.parametrize(("threshold", "count"), [("auto", 1), (0.5, 0)])
def test_doc_layout_v3s_regions_count_from_a_score_of_0_3(threshold, count, tmp_path):
    model = doc_layout_v3(tmp_path, [("text", (60, 100, 700, 420), 1)], score=0.35)
    settings = load_settings({"stages": {"layout": {"model": model, "threshold": threshold}}})
    image = np.full((800, 800, 3), 255, np.uint8)
    assert len(layout.find_regions(Loader(settings).get("layout"), settings.stages.layout, image, 1)) == count


@pytest.mark.parametrize("label", ["image", "table"])
def test_prose_that_a_model_calls_something_else_stays_prose(label, tmp_path):
    model = doc_layout_v3(tmp_path, [(label, (60, 100, 1150, 420), 1)])
    page = parse_here(SAMPLES / "chinese.jpg", stages={"layout": {"model": model}})
    assert "paragraph" in {block.type for block in page.blocks if "今年渡轮" in block.text}


@pytest.mark.parametrize("stand_in", [stand_ins.formula_net, stand_ins.latex_ocr])
def test_formulas_become_latex(stand_in, sheet, tmp_path, parse):
    model = stand_in(tmp_path)
    page = parse(
        sheet[0], stages={"layout": {"model": sheet[1]}, "formula": {"enabled": True, "model": model}}
    )
    assert "$$\nE=mc^{2}\n$$" in page_markdown(page, False).replace(" ", "")


@pytest.mark.parametrize("stand_in", [stand_ins.uvdoc, stand_ins.uvdoc_without_a_grid])
def test_unwarping_comes_before_reading_and_the_json_says_so(stand_in, tmp_path, parse):
    model = stand_in(tmp_path)
    ImageOps.mirror(Image.open(text_png(tmp_path / "a.png", "Mooring rope"))).save(tmp_path / "mirrored.png")
    page = parse(
        tmp_path / "mirrored.png",
        stages={"unwarp": {"enabled": True, "model": model}, "orientation": {"enabled": False}},
    )
    assert (page.frame, page.stages["unwarp"].model) == ("unwarped", "UVDoc")
    assert "Mooring rope" in text_of(page)
