"""Where our own code stands in for PaddleX's, it gives the same answers."""

import numpy as np
import pytest
from PIL import Image

from pagelift.config.load import load_settings
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import strip_along
from pagelift.inference import paddlex_bridge
from pagelift.inference.loader import Loader
from pagelift.ocr.det import detect
from pagelift.ocr.rec import recognise
from pagelift.ocr.straighten.orientation import likely_rotations
from pagelift.tables import slanet
from tests.helpers import SAMPLES

IMAGE = np.asarray(Image.open(SAMPLES / "scan.jpg").convert("RGB").resize((832, 576)))


@pytest.fixture(scope="module")
def loaded():
    settings = load_settings({"device": "cpu"})
    return Loader(settings), settings.stages


def extent(quad):
    return Box(*np.min(quad, axis=0), *np.max(quad, axis=0))


def test_detection(loaded):
    model, settings = loaded[0].get("det"), loaded[1].det
    theirs = paddlex_bridge.predict(model, IMAGE, limit_side_len=832, limit_type="max")["dt_polys"]
    ours = [extent(line.quad) for line in detect(model, settings, IMAGE, 1)]
    assert len(ours) == len(theirs) > 20
    assert all(any(box == pytest.approx(extent(quad), abs=3) for box in ours) for quad in theirs)


def test_recognition(loaded):
    loader, stages = loaded
    strips = [strip_along(IMAGE, line.quad, 48) for line in detect(loader.get("det"), stages.det, IMAGE, 1)]
    theirs = [paddlex_bridge.predict(loader.get("rec"), strip)["rec_text"].strip() for strip in strips]
    assert [reading.text.strip() for reading in recognise(loader.get("rec"), stages.rec, strips)] == theirs


@pytest.mark.parametrize("quarters", range(4))
def test_orientation(quarters, loaded):
    model, image = loaded[0].get("orientation"), np.ascontiguousarray(np.rot90(IMAGE, quarters))
    assert [str(likely_rotations(model, image)[0])] == list(
        paddlex_bridge.predict(model, image)["label_names"][:1]
    )


def test_table_structure(loaded):
    model, image = loaded[0].get("table"), np.ascontiguousarray(IMAGE[205:370, 65:770])
    theirs, (tokens, boxes) = paddlex_bridge.predict(model, image), slanet.predict(model, image)
    assert tokens == theirs["structure"][3:-3]
    assert len(boxes) == 20
    np.testing.assert_allclose(boxes, [extent(np.reshape(box, (-1, 2))) for box in theirs["bbox"]], atol=6)
