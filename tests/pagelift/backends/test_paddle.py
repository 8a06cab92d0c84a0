"""Real Paddle, with a fault injected where its optimisations fail."""

import numpy as np
import paddle.inference
import pytest

from pagelift.backends.base import Request
from pagelift.backends.paddle import PaddleEngine
from pagelift.backends.shapes import Wanted
from pagelift.config.load import default_settings
from pagelift.models.folder import ModelFolder
from tests.helpers import MODELS

TRACE = "C++ Traceback (most recent call last):\n0 paddle::framework::ir::Pass::Apply\n{}\nError Message Summary:\nInvalidArgument: no"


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
    request = Request("det", files, Wanted("det", default_settings().stages.det.shape, False), tmp_path)
    for _ in range(2):
        assert PaddleEngine(request).run({"x": np.ones((1, 3, 64, 64), np.float32)})[0].shape == (
            1,
            1,
            64,
            64,
        )
    assert failures == [culprit]
    assert caplog.messages == [f"Paddle runs det without {culprit}, after: InvalidArgument: no"]
