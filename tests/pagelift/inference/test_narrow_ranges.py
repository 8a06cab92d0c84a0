"""For every stage, a narrow range costs time, not text. A range that would cost text is refused."""

import numpy as np
import pymupdf
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from pagelift.config.load import load_settings
from pagelift.config.stages import STAGE_MODELS
from pagelift.inference.loader import Loader
from pagelift.maths import model as formula
from pagelift.ocr.straighten.unwarp import unwarp
from pagelift.records.errors import ConfigError
from pagelift.tables import slanet
from tests import stand_ins
from tests.helpers import SAMPLES, STAMP_TEXT, draw_stamp, parse_here, run
from tests.stand_ins import published_range

SENTENCE = "The ferry carried 103 passengers from the north quay."
ROWS = [
    ["Item", "Count", "Price"],
    ["Rope", "12", "38.50"],
    ["Paint", "40", "14.25"],
    ["Lamps", "6", "87.90"],
]
UVDOC = published_range("UVDoc")


def sheet(path, draw=None):
    with pymupdf.open() as document:
        page = document.new_page(width=300, height=240)
        page.insert_text((20, 40), SENTENCE, fontsize=10)
        if draw:
            draw(page)
        page.get_pixmap(dpi=200).save(path)
    return path


def draw_table(page):
    for row, cells in enumerate(ROWS):
        for column, text in enumerate(cells):
            page.draw_rect((30 + 80 * column, 80 + 20 * row, 110 + 80 * column, 100 + 20 * row), width=0.5)
            page.insert_text((36 + 80 * column, 94 + 20 * row), text, fontsize=10)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """For each stage: a page that needs it, the settings that make it run, its published range, and its text."""
    folder = tmp_path_factory.mktemp("ranges")
    plain = sheet(folder / "plain.png")
    ImageOps.mirror(Image.open(plain)).save(folder / "mirrored.png")
    Image.open(plain).rotate(180).save(folder / "upside-down.png")
    stamped = sheet(folder / "stamp.png", lambda page: draw_stamp(page, pymupdf.Point(150, 150)))
    maths = sheet(folder / "maths.png", lambda page: page.insert_text((100, 150), "E = mc2", fontsize=14))
    v3 = stand_ins.doc_layout_v3(
        folder, [("text", (60, 90, 1150, 190), 1), ("display_formula", (380, 520, 640, 630), 2)]
    )
    return {
        "layout": (maths, {"layout": {"model": v3}}, published_range("PP-DocLayoutV3"), SENTENCE),
        "orientation": (folder / "upside-down.png", {}, published_range("PP-LCNet_x1_0_doc_ori"), SENTENCE),
        "unwarp": (
            folder / "mirrored.png",
            {
                "unwarp": {"enabled": True, "model": stand_ins.uvdoc(folder)},
                "orientation": {"enabled": False},
            },
            UVDOC,
            SENTENCE,
        ),
        "det": (plain, {}, published_range("PP-OCRv6_small_det"), SENTENCE),
        "rec": (plain, {}, published_range("PP-OCRv6_small_rec"), SENTENCE),
        "table": (
            sheet(folder / "table.png", draw_table),
            {"table": {"always": True}},
            published_range("SLANet_plus"),
            "\n".join(map("\t".join, ROWS)),
        ),
        "seal": (stamped, {"seal": {"enabled": True}}, published_range("PP-OCRv5_mobile_det"), STAMP_TEXT),
        "formula": (
            maths,
            {"layout": {"model": v3}, "formula": {"enabled": True, "model": stand_ins.formula_net(folder)}},
            published_range("PP-FormulaNet_plus-L"),
            SENTENCE,
        ),
    }


def reading(case, stage, shape):
    path, stages, *_ = case
    page = parse_here(path, stages={**stages, stage: {**stages.get(stage, {}), "shape": shape}})
    assert stage in page.stages
    return [(block.type, block.text, block.latex) for block in page.blocks]


SHARES = st.sampled_from([0.0, 0.1, 0.3, 0.6, 1.0])


@pytest.mark.parametrize("stage", STAGE_MODELS)
def test_a_narrow_range_costs_time_not_text(stage, cases):
    """Each range lies within the published one, which itself must be taken."""
    *_, published, text = cases[stage]
    whole = reading(cases[stage], stage, published)
    assert text in [block_text for _, block_text, _ in whole]

    @settings(max_examples=2, phases=[Phase.explicit, Phase.generate])
    @given(SHARES, SHARES)
    @example(0.0, 1.0)
    def check(optimal, largest):
        low = [*published["min"][:2], *(min(side, 32) for side in published["min"][2:])]
        high = [*low[:2], *(min(side, 1024) for side in published["max"][2:])]
        # Lines have one height, so a recogniser's range narrows in width alone.
        low[2] = high[2] if stage == "rec" else low[2]
        top = [round(a + (b - a) * max(largest, 0.1)) for a, b in zip(low, high, strict=True)]
        opt = [round(a + (b - a) * optimal) for a, b in zip(low, top, strict=True)]
        try:
            narrow = reading(cases[stage], stage, {"min": low, "opt": opt, "max": top})
        except ConfigError as error:
            assert f"stages.{stage}.shape" in str(error)
            assert largest < 1 and stage not in ("det", "rec", "unwarp")
        else:
            assert narrow == whole

    check()


def test_a_stamp_is_tiled_in_a_small_range_and_a_tiny_one_is_refused(cases):
    assert ("seal", STAMP_TEXT, None) in reading(cases["seal"], "seal", "1x3x32x32:1x3x96x96:1x3x384x384")
    with pytest.raises(ConfigError, match="at least 384"):
        reading(cases["seal"], "seal", "1x3x32x32:1x3x96x96:1x3x256x256")


@pytest.mark.parametrize("config", [{}, {"backend": "openvino"}, {"shared_engines": True}], ids=str)
def test_only_the_warp_is_taken_from_uvdocs_small_picture(config, tmp_path):
    stages = {"unwarp": {"model": stand_ins.uvdoc(tmp_path), "shape": UVDOC}}
    model = Loader(load_settings({"device": "cpu", "cache_dir": tmp_path, "stages": stages, **config})).get(
        "unwarp"
    )
    page = np.asarray(Image.open(SAMPLES / "scan.jpg").convert("RGB"))
    error = np.abs(unwarp(model, np.ascontiguousarray(page[:, ::-1])).astype(int) - page)
    assert (error > 64).mean() < 0.001


def test_a_small_range_is_refused_where_the_warp_cannot_be_taken(tmp_path):
    flags = "--unwarp", "--model", f"unwarp={stand_ins.uvdoc_without_a_grid(tmp_path)}"
    small = "unwarp=1x3x128x64:1x3x256x128:8x3x512x256"
    done = run("parse", SAMPLES / "scan.jpg", *flags, "--shape", small, status=2)
    assert "would shrink pages before OCR" in done.stderr
    assert "--shape unwarp=1x3x128x128:1x3x1600x1216:1x3x2560x2560" in done.stderr


@pytest.mark.parametrize("planned", [False, True])
def test_slanet_sees_its_own_size_in_the_published_range(planned, cases):
    stages = {"table": {"backend": "onnxruntime", "shape": published_range("SLANet_plus")}}
    model = Loader(load_settings({"device": "cpu", "shared_engines": planned, "stages": stages})).get("table")
    picture = np.asarray(Image.open(cases["table"][0]).convert("RGB"))[210:460, 70:770]
    assert model.info.range.opt == (1, 3, 488, 488)
    assert slanet.predict(model, picture)[0].count("<td></td>") == 12


@pytest.mark.parametrize("planned", [False, True])
def test_latex_ocr_takes_a_formula_of_any_size(planned, tmp_path):
    stages = {
        "formula": {"model": stand_ins.latex_ocr(tmp_path), "shape": "1x1x32x32:1x1x64x448:1x1x192x672"}
    }
    model = Loader(load_settings({"device": "cpu", "shared_engines": planned, "stages": stages})).get(
        "formula"
    )

    @given(st.integers(1, 900), st.integers(1, 2000))
    def check(height, width):
        assert formula.read_formula(model, np.full((height, width, 3), 255, np.uint8)) == "E=mc^{2}"

    check()
