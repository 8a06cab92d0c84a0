"""Real Paddle, with a fault injected where its optimisations fail."""

import numpy as np
import paddle.inference
import pytest

from pagelift.config.load import default_settings
from pagelift.inference.backends.base import SessionSpec
from pagelift.inference.backends.paddle import PaddleSession
from pagelift.inference.models.folder import ModelFolder
from pagelift.inference.shapes.sizes import WantedRange
from tests.helpers import MODELS

TRACE = (
    "C++ Traceback:\n0 paddle::framework::ir::Pass::Apply\n{}\nError Message Summary:\nInvalidArgument: no"
)


@pytest.mark.parametrize("culprit", ["conv_bn_fuse_pass", "oneDNN"])
def test_a_failing_optimisation_is_dropped_once_and_remembered(culprit, tmp_path, monkeypatch, caplog):
    create, delete, deleted, failures = (
        paddle.inference.create_predictor,
        paddle.inference.Config.delete_pass,
        [],
        [],
    )

    def faulty(config):
        if config.mkldnn_enabled() if culprit == "oneDNN" else culprit not in deleted:
            failures.append(culprit)
            raise ValueError(TRACE.format(culprit))
        deleted.clear()
        return create(config)

    monkeypatch.setattr(paddle.inference, "create_predictor", faulty)
    monkeypatch.setattr(
        paddle.inference.Config, "delete_pass", lambda self, name: deleted.append(name) or delete(self, name)
    )
    files = ModelFolder(MODELS / "PP-OCRv4_mobile_det").files("pdmodel")
    request = SessionSpec(
        "det", files, WantedRange("det", default_settings().stages.det.shape, False), tmp_path
    )
    for _ in range(2):
        assert PaddleSession(request).run({"x": np.ones((1, 3, 64, 64), np.float32)})[0].shape == (
            1,
            1,
            64,
            64,
        )
    assert failures == [culprit]
    assert caplog.messages == [f"Paddle runs det without {culprit}, after: InvalidArgument: no"]


def test_a_model_in_paddle_3s_format_runs(tmp_path):
    """Official models come in this format, and no test model does."""
    layer = paddle.nn.Sequential(paddle.nn.Conv2D(3, 1, 3, padding=1), paddle.nn.Sigmoid())
    paddle.jit.save(
        layer, str(tmp_path / "inference"), [paddle.static.InputSpec([None, 3, None, None], name="x")]
    )
    shape = WantedRange("det", default_settings().stages.det.shape, False)
    engine = PaddleSession(SessionSpec("det", ModelFolder(tmp_path).files("pir"), shape, tmp_path))
    picture = np.random.default_rng(0).random((1, 3, 32, 64), np.float32)
    assert engine.signature == {"x": (None, 3, None, None)}
    np.testing.assert_allclose(
        engine.run({"x": picture})[0], layer(paddle.to_tensor(picture)).numpy(), atol=1e-5
    )
