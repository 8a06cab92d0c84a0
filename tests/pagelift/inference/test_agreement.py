"""Where our own code stands in for PaddleX's or PyMuPDF's, it gives their answers."""

import numpy as np
import pytest
from PIL import Image

from pagelift.config.load import load_settings
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import grey, resize, strip_along
from pagelift.inference import paddlex_bridge
from pagelift.inference.backends.ort import cpu_session
from pagelift.inference.graphs.editing import edited
from pagelift.inference.loader import Loader
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.opening import open_pdf
from pagelift.inputs.pdf.text.layer import read_text_layer
from pagelift.layout import pymupdf_layout
from pagelift.layout.pymupdf_layout import features, internals, picture
from pagelift.layout.pymupdf_layout.edits import small_feature_maps
from pagelift.ocr.det import detect
from pagelift.ocr.orientation import likely_rotations
from pagelift.ocr.rec import recognise
from pagelift.tables import slanet
from tests.helpers import SAMPLES, line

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
    ours = [extent(quad) for quad in detect(model, settings, IMAGE, 1)]
    assert len(ours) == len(theirs) > 20
    assert all(any(box == pytest.approx(extent(quad), abs=3) for box in ours) for quad in theirs)


def test_recognition(loaded):
    loader, stages = loaded
    strips = [strip_along(IMAGE, quad, 48) for quad in detect(loader.get("det"), stages.det, IMAGE, 1)]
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


def test_picture_features_are_pymupdfs():
    graph, pooling = internals.FOLDER / "feature_imf1.onnx", internals.roi_pooling
    preview = PdfCanvas.of(open_pdf(SAMPLES / "report.pdf", None), 1).draw(1)
    boxes = [[56, 70, 340, 92], [0, 0, 595, 842], [300, 300, 301, 301]]
    shades = resize(grey(preview), 300, 300).astype(np.float32)
    shades = (shades - shades.min()) / np.ptp(shades)
    maps, logits = cpu_session(graph, 1).run(None, {"input": shades[None, None]})
    theirs = pooling.extract_bbox_features_by_roi_pooling(maps, boxes, 595, 842)
    summary = pooling.extract_bbox_features_by_roi_pooling(
        logits, boxes, 595, 842, pooling.DEFAULT_CLASS_LOGITS_POOLING_OPS, apply_softmax=True
    )
    ours = picture.image_features(cpu_session(edited(graph, [small_feature_maps]), 1), preview, boxes)
    np.testing.assert_allclose(ours, np.hstack([theirs, summary]), atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("count", [1, 200])
def test_the_layout_models_graph_is_pymupdfs(count):
    from pymupdf import mupdf
    from pymupdf.layout.onnx.BoxRFDGNN import get_nn_input_from_datadict
    from pymupdf.layout.pymupdf_util_base import make_custom_feature

    canvas = PdfCanvas.of(open_pdf(SAMPLES / "report.pdf", None), 1)
    odd = line("※ (渡轮) 1234567890123 → a_b", 50, 20)
    lines, text_page = [odd, *read_text_layer(canvas).lines][:count], canvas.text_page()
    config, boxes = pymupdf_layout.load(1)._by_text.config, [list(one.tight_box) for one in lines]
    measured = [internals.fz_features_for_region(text_page, mupdf.FzRect(*box), 0) for box in boxes]
    custom = [
        make_custom_feature("text", one.text) | {name: getattr(found, name) for name in dir(found)}
        for one, found in zip(lines, measured, strict=True)
    ]
    data = {"bboxes": boxes, "text": [one.text for one in lines], "custom_features": custom}
    x, edges, edge_features, _, _, node_features, patterns, _, _ = get_nn_input_from_datadict(data, config)
    ours = features.graph_of([(lines, text_page)], config["data"]["rf_names"])
    for name, theirs in zip(ours, (x, edges, edge_features, node_features, patterns), strict=False):
        np.testing.assert_array_equal(ours[name], theirs, name)
