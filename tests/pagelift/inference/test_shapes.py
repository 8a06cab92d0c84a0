"""No tensor outside the range reaches a backend, and a narrow range costs no text."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pagelift.config.load import default_settings
from pagelift.config.stages import STAGE_MODELS
from pagelift.config.values import ShapeRange
from pagelift.inference.backends.base import SessionSpec
from pagelift.inference.engine import Model
from pagelift.inference.local import LocalEngine
from pagelift.inference.models.folder import ModelFolder
from pagelift.inference.shapes.planning import plan_shapes
from pagelift.inference.shapes.sizes import WantedRange
from pagelift.ocr.det import text_map
from pagelift.ocr.rec import recognise
from pagelift.records.errors import InputError
from tests.helpers import CASES, MODELS, SAMPLES, parse_here, text_of

DET, REC = (ModelFolder(MODELS / f"PP-OCRv6_small_{stage}") for stage in ("det", "rec"))


def sides(least, most, room):
    return st.tuples(*[st.integers(least, most)] * 3).map(sorted).map(lambda s: (s[0], s[1], s[2] + room))


def recording(folder, bounds, answer, **options):
    """A model whose session only notes the shapes that reach it."""
    seen = []

    def infer(feed):
        assert all(
            low <= side <= high
            for low, side, high in zip(bounds.min, feed["x"].shape, bounds.max, strict=True)
        )
        seen.append(feed["x"].shape)
        return [answer(feed["x"])]

    facts = {
        "backend": "",
        "device": "",
        "precision": "",
        "state": "loaded",
        "takes_threads": False,
        "head": None,
        "quick": None,
        "takes_bytes": False,
    }
    session = SimpleNamespace(run=infer, signature={"x": (None, 3, None, None)}, **facts)
    spec = SessionSpec(
        "", (), WantedRange("det" if folder is DET else "rec", bounds, True), MODELS, **options
    )
    return Model(folder, LocalEngine(session, spec)), seen


def range_of(batches, heights, widths):
    return ShapeRange(
        **{name: (batches[i], 3, heights[i], widths[i]) for i, name in enumerate(("min", "opt", "max"))}
    )


MEMORY = st.none() | st.integers(64 << 20, 4 << 30)


@given(
    st.integers(1, 1700), st.integers(1, 1300), sides(1, 700, 127), sides(1, 700, 127), st.booleans(), MEMORY
)
def test_tiles_stay_in_range_and_cover_each_pixel_once(height, width, heights, widths, planned, memory):
    bounds = range_of((1, 1, 1), heights, widths)
    model, seen = recording(
        DET, bounds, lambda x: (x[:, :1] > 0).astype(np.float32), planned=planned, memory=memory
    )
    marks = np.random.default_rng(0).random((height + 1, width + 1)) < 0.5
    marks[::2, ::2], marks[1::2, ::2] = True, False
    assert np.array_equal(text_map(model, np.dstack([marks.astype(np.uint8) * 255] * 3)), marks)
    assert len(set(seen)) == 1
    if planned:
        assert set(seen) <= set(model.info.shapes)
        assert len(model.info.shapes) <= 2


@given(
    st.lists(st.integers(1, 6000), min_size=1, max_size=12),
    sides(1, 16, 0),
    st.sampled_from([32, 48]),
    sides(1, 1500, 96),
    st.booleans(),
    MEMORY,
)
def test_lines_stay_in_range_and_within_the_pixel_budget(lengths, batches, lowest, widths, planned, memory):
    bounds = range_of((1, *batches[1:]), (lowest, 48, 48), widths)
    model, seen = recording(
        REC,
        bounds,
        lambda x: np.tile([0.0, 1.0], (len(x), max(1, x.shape[3] // 8), 1)),
        planned=planned,
        memory=memory,
        batch_pixels=100_000,
    )
    strips = [np.random.default_rng(0).integers(0, 255, (48, length, 3), np.uint8) for length in lengths]
    assert all(reading.text for reading in recognise(model, default_settings().stages.rec, strips))
    assert all(
        count == 1 or (planned and count * height * width <= 100_000) for count, _, height, width in seen
    )
    if planned:
        assert set(seen) <= set(model.info.shapes)
        assert len(model.info.shapes) <= 5


def test_a_shape_that_was_not_planned_never_reaches_the_backend():
    model, seen = recording(DET, default_settings().stages.det.shape, None, planned=True)
    with pytest.raises(InputError, match="1x3x64x64 is not one of the planned shapes"):
        model.engine([np.zeros((1, 3, 64, 64), np.float32)])
    assert seen == []


@pytest.mark.parametrize("stage", ["det", "rec"])
def test_a_lower_ceiling_plans_smaller_shapes(stage):
    def largest(memory):
        return max(
            map(
                np.prod,
                plan_shapes(STAGE_MODELS[stage], default_settings().stages[stage].shape, memory, 10**6),
            )
        )

    assert largest(128 << 20) < largest(512 << 20) < largest(2 << 30) == largest(None)


def test_a_long_receipt_reads_the_same_in_a_small_range(tmp_path):
    receipt = tmp_path / "receipt.png"
    Image.open(CASES / "long_receipt.png").crop((0, 0, 576, 2000)).save(receipt)
    narrow = parse_here(receipt, stages={"det": {"shape": "1x3x32x32:1x3x640x640:1x3x640x640"}})
    assert text_of(narrow) == text_of(parse_here(receipt))
    assert len(text_of(narrow).splitlines()) > 20


def test_long_lines_are_split_at_gaps():
    narrow = parse_here(SAMPLES / "scan.jpg", stages={"rec": {"shape": "1x3x48x32:1x3x48x320:1x3x48x320"}})
    assert text_of(narrow) == text_of(parse_here(SAMPLES / "scan.jpg"))
