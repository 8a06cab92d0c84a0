"""Each edit gives the same answers on real weights, and leaves a graph without its pattern alone."""

from functools import partial

import numpy as np
import onnx
import pymupdf
import pytest
from onnx import TensorProto, helper
from PIL import Image

from pagelift.inference.backends.ort import as_layer, cpu_session
from pagelift.inference.graphs import cpu, gpu, int8
from pagelift.inference.graphs.editing import constants, edited
from pagelift.inference.graphs.warp import give_warp
from pagelift.inference.head import Head
from pagelift.inference.models.folder import ModelFolder
from tests.helpers import MODELS, SAMPLES

DETECTORS = ["PP-OCRv6_small_det", "PP-OCRv4_mobile_det", "PP-OCRv4_mobile_seal_det"]
RECOGNISERS = ["PP-OCRv6_small_rec", "PP-OCRv4_mobile_rec"]
SCALE, SHIFT = (0.008, 0.0078, 0.0076), (-1.0, -0.98, -1.02)


def graph_of(name):
    return MODELS / name / "inference.onnx"


def pixels_for(name):
    """The scan's heading, as 8-bit planes."""
    heading = Image.open(SAMPLES / "scan.jpg").convert("RGB").resize((832, 576)).crop((60, 50, 316, 114))
    return np.asarray(heading.resize((192, 48)) if name in RECOGNISERS else heading).transpose(2, 0, 1)[None]


def floats_for(name):
    return np.float32(pixels_for(name) * np.reshape(SCALE, (3, 1, 1)) + np.reshape(SHIFT, (3, 1, 1)))


def answers(name, edits=(), x=None):
    session = cpu_session(edited(graph_of(name), edits), 1)
    return session.run(None, {session.get_inputs()[0].name: floats_for(name) if x is None else x})


def count_depthwise(graph):
    model = onnx.load_from_string(graph)
    weights = constants(model.graph)
    return sum(weights[node.input[1]].dims[1] == 1 for node in model.graph.node if node.op_type == "Conv")


@pytest.mark.parametrize("name", DETECTORS + RECOGNISERS)
def test_regrouped_convolutions(name):
    assert count_depthwise(edited(graph_of(name), [])) > 5
    assert count_depthwise(edited(graph_of(name), [gpu.regroup_depthwise])) == 0
    np.testing.assert_allclose(answers(name, [gpu.regroup_depthwise])[0], answers(name)[0], atol=1e-3)


def test_int8_takes_the_place_of_most_weights_and_keeps_the_scores():
    name = RECOGNISERS[0]
    assert len(edited(graph_of(name), [int8.quantise])) < 0.75 * graph_of(name).stat().st_size
    (found,), (expected,) = answers(name, [int8.quantise]), answers(name)
    assert 0 < np.abs(found - expected).max(axis=-1).mean() < 0.02


@pytest.mark.parametrize("name", DETECTORS + RECOGNISERS)
def test_bytes_in(name):
    edit = partial(gpu.take_bytes, scale=SCALE, shift=SHIFT)
    np.testing.assert_allclose(answers(name, [edit], pixels_for(name))[0], answers(name)[0], atol=1e-3)


@pytest.mark.parametrize("name", DETECTORS)
def test_map_as_bytes(name):
    (found,), (expected,) = answers(name, [gpu.give_map_as_bytes]), answers(name)
    assert found.dtype == np.uint8
    assert name.endswith("seal_det") or expected.max() > 0.9
    np.testing.assert_allclose(found, expected * 255, atol=0.501)


@pytest.mark.parametrize("name", RECOGNISERS)
def test_best_class(name):
    (classes, scores), (expected,) = answers(name, [gpu.give_best_class]), answers(name)
    assert np.count_nonzero(classes) > 8
    assert np.array_equal(classes[..., 0], expected.argmax(axis=2))
    assert np.array_equal(scores[..., 0], expected.max(axis=2))


@pytest.mark.parametrize("name", RECOGNISERS)
def test_a_recogniser_in_half_precision(name):
    halved = onnx.load_from_string(edited(graph_of(name), [gpu.half_precision]))
    types = [tensor.data_type for tensor in constants(halved.graph).values()]
    assert types.count(TensorProto.FLOAT16) > 10 * types.count(TensorProto.FLOAT)
    assert np.array_equal(
        answers(name, [gpu.half_precision])[0].argmax(axis=2), answers(name)[0].argmax(axis=2)
    )


def test_free_height():
    name = RECOGNISERS[0]
    np.testing.assert_allclose(answers(name, [cpu.free_height])[0], answers(name)[0], atol=1e-4)
    assert answers(name, [cpu.free_height], floats_for(name)[:, :, :32])[0].shape[1] == 24


def test_an_output_that_is_not_kept_is_not_computed():
    """SLANet's loop reads names from outside it, which must survive."""
    x, keep = (
        np.random.default_rng(0).random((1, 3, 488, 488), np.float32),
        partial(gpu.keep_outputs, count=1),
    )
    before, after = (onnx.load_from_string(edited(graph_of("SLANet_plus"), edits)) for edits in ([], [keep]))
    assert len(after.graph.node) < len(before.graph.node)
    (found,) = answers("SLANet_plus", [keep], x)
    assert np.array_equal(found, answers("SLANet_plus", x=x)[0])


@pytest.mark.parametrize(
    "edit",
    [
        cpu.free_height,
        give_warp,
        gpu.regroup_depthwise,
        gpu.give_best_class,
        gpu.give_map_as_bytes,
        partial(gpu.take_bytes, scale=SCALE, shift=SHIFT),
        partial(gpu.keep_outputs, count=2),
    ],
)
def test_a_graph_without_the_pattern_is_left_as_it_is(edit):
    """Its one convolution is grouped, but not depthwise, and it takes and gives no picture."""
    weights = onnx.numpy_helper.from_array(np.ones((8, 2, 3), np.float32), "w")
    graph = helper.make_graph(
        [helper.make_node("Conv", ["x", "w"], ["c"], group=4), helper.make_node("Flatten", ["c"], ["y"])],
        "other",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 8, 10])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, 64])],
        [weights],
    )
    model = helper.make_model(graph)
    before = model.SerializeToString()
    edit(model)
    assert model.SerializeToString() == before


@pytest.mark.parametrize("name", DETECTORS)
def test_tiny_weights_become_zero_and_the_map_stays(name):
    def tiny(edits):
        tensors = constants(onnx.load_from_string(edited(graph_of(name), edits)).graph).values()
        arrays = (
            onnx.numpy_helper.to_array(tensor) for tensor in tensors if tensor.data_type == TensorProto.FLOAT
        )
        return sum(int(((array != 0) & (abs(array) < np.finfo(np.float32).tiny)).sum()) for array in arrays)

    assert tiny([]) > tiny([cpu.zero_tiny_weights]) == 0
    np.testing.assert_allclose(answers(name, [cpu.zero_tiny_weights])[0], answers(name)[0], atol=1e-6)


@pytest.mark.parametrize(
    ("text", "is_short_list"),
    [
        ("Café crème, naïve façade: 38.50 €", True),
        ("Room 12 of the 北 wing is closed", False),
        ("港口渡轮年度报告及摘要", False),
    ],
)
def test_the_short_list_of_classes_reads_what_all_classes_read(text, is_short_list):
    name, taken = RECOGNISERS[0], []
    alphabet = ModelFolder(MODELS / name).alphabet
    sheet = pymupdf.open().new_page(width=340, height=24)
    sheet.insert_htmlbox((2, 0, 340, 24), text, css="* {font-size: 15pt}")
    pixmap = sheet.get_pixmap(dpi=144)
    x = (
        np.frombuffer(pixmap.samples, np.uint8).reshape(48, -1, 3).transpose(2, 0, 1)[None]
        / np.float32(127.5)
        - 1
    )
    (whole,) = answers(name, x=x)[0]
    (frames,) = answers(name, [lambda model: taken.append(cpu.take_off_head(model, len(alphabet)))], x)[0]
    scores, listed = Head(*taken[0], alphabet, as_layer).scores(frames)
    best = scores.argmax(axis=1) if listed is None else listed[scores.argmax(axis=1)]
    assert (listed is not None, best.tolist()) == (is_short_list, whole.argmax(axis=1).tolist())
    np.testing.assert_allclose(scores.max(axis=1), whole.max(axis=1), atol=0.01)
    assert cpu.take_off_head(onnx.load(graph_of(name)), len(alphabet) - 1) is None
