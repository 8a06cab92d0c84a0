"""No tensor outside the range reaches a backend, and a narrow range costs no text."""

from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pagelift.inference.runner import Runner

from pagelift.config.load import default_settings
from pagelift.config.values import ShapeRange
from pagelift.inference.backends.base import Request
from pagelift.inference.engine import Model
from pagelift.inference.models.folder import ModelFolder
from pagelift.inference.shapes import Wanted
from pagelift.stages.det import text_map
from pagelift.stages.rec import recognise
from tests.helpers import CASES, MODELS, SAMPLES, parse_here, text_of

DET, REC = (ModelFolder(MODELS / f"PP-OCRv6_small_{stage}") for stage in ("det", "rec"))
DEVICES = st.sampled_from(["cpu", "gpu:0"])


def sides(least, most, room):
    return st.tuples(*[st.integers(least, most)] * 3).map(sorted).map(lambda s: (s[0], s[1], s[2] + room))


def recording(folder, bounds, device, answer):
    seen = []

    def infer(feed):
        assert all(
            low <= side <= high
            for low, side, high in zip(bounds.min, feed["x"].shape, bounds.max, strict=True)
        )
        seen.append(feed["x"].shape)
        return [answer(feed["x"])]

    engine = SimpleNamespace(run=infer, signature={"x": (None, 3, None, None)}, device=device, lanes=1)
    return Model(folder, Runner(engine, Request("", (), Wanted("", bounds, True), MODELS))), seen


def range_of(batches, heights, widths):
    return ShapeRange(
        **{name: (batches[i], 3, heights[i], widths[i]) for i, name in enumerate(("min", "opt", "max"))}
    )


@given(st.integers(1, 1700), st.integers(1, 1300), sides(1, 700, 96), sides(1, 700, 96), DEVICES)
def test_tiles_stay_in_range_and_cover_each_pixel_once(height, width, heights, widths, device):
    model, seen = recording(
        DET, range_of((1, 1, 1), heights, widths), device, lambda x: (x[:, :1] > 0).astype(np.float32)
    )
    marks = np.random.default_rng(0).random((height + 1, width + 1)) < 0.5
    marks[::2, ::2], marks[1::2, ::2] = True, False
    assert np.array_equal(text_map(model, np.dstack([marks.astype(np.uint8) * 255] * 3)), marks)
    assert len(set(seen)) == 1


@given(
    st.lists(st.integers(1, 6000), min_size=1, max_size=12),
    st.integers(1, 16),
    st.sampled_from([32, 48]),
    sides(1, 1500, 96),
    DEVICES,
)
def test_lines_stay_in_range_and_within_the_pixel_budget(lengths, batch, lowest, widths, device):
    bounds = range_of((1, 1, batch), (lowest, 48, 48), widths)
    model, seen = recording(
        REC, bounds, device, lambda x: np.tile([0.0, 1.0], (len(x), max(1, x.shape[3] // 8), 1))
    )
    strips = [np.random.default_rng(0).integers(0, 255, (48, length, 3), np.uint8) for length in lengths]
    settings = default_settings().stages.rec.model_copy(update={"batch_pixels": 100_000})
    assert all(reading.text for reading in recognise(model, settings, strips))
    assert all(
        count == 1 or (device != "cpu" and count * height * width <= 100_000)
        for count, _, height, width in seen
    )
    assert device == "cpu" or len({shape[2:] for shape in seen}) <= 5


def test_a_long_receipt_reads_the_same_in_a_small_range():
    narrow = parse_here(
        CASES / "long_receipt.png", stages={"det": {"shape": "1x3x32x32:1x3x640x640:1x3x640x640"}}
    )
    assert text_of(narrow) == text_of(parse_here(CASES / "long_receipt.png"))
    assert len(narrow.blocks[0].text.splitlines()) > 150


def test_long_lines_are_split_at_gaps():
    narrow = parse_here(SAMPLES / "scan.jpg", stages={"rec": {"shape": "1x3x48x32:1x3x48x320:1x3x48x320"}})
    assert text_of(narrow) == text_of(parse_here(SAMPLES / "scan.jpg"))
