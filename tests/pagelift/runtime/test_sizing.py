"""The pool has as many workers as fit in memory with the models that they may load."""

import shutil

import pytest

from pagelift.config.load import load_settings
from pagelift.runtime.cluster.pool import _workers_on
from pagelift.runtime.pool import local_pool
from pagelift.runtime.sizing import memory_needs
from tests import stand_ins
from tests.helpers import MODELS
from tests.platforms import needs_engine_process


@pytest.fixture
def workers(monkeypatch):
    """On a machine with 16 cores and 8 GB."""
    monkeypatch.setattr("pagelift.runtime.pool.usable_cores", lambda: 16)
    monkeypatch.setattr("pagelift.runtime.pool.usable_memory", lambda: 8 << 30)
    monkeypatch.delenv("PAGELIFT_MODELS_DIR")

    def count(asked=None, **config):
        with local_pool(load_settings({"device": "cpu", **config}), asked) as pool:
            return pool.size

    return count


@pytest.mark.parametrize(
    ("config", "count"),
    [
        ({}, 4),  # PP-DocLayoutV3 would be downloaded
        ({"offline": True}, 10),
        ({"models_dir": MODELS}, 10),
        ({"ocr": "never"}, 10),
        ({"ocr": "never", "stages": {"layout": {"always": True}}}, 4),
        ({"stages": {"layout": {"model": "pagelift"}}}, 10),
        ({"stages": {"layout": {"model": "PP-DocLayout-S"}}}, 10),
        ({"stages": {"formula": {"enabled": True}}}, 2),
        # It is loaded once, beside the workers.
        pytest.param({"shared_engines": True}, 8, marks=needs_engine_process),
    ],
    ids=str,
)
def test_only_models_that_can_load_count(config, count, workers):
    assert workers(**config) == count


def test_a_model_in_a_folder_counts_by_its_name_or_its_size(workers, tmp_path):
    stand_ins.doc_layout_v3(tmp_path, [("text", (0, 0, 9, 9), 1)])
    assert workers(models_dir=tmp_path) == 4
    own = shutil.copytree(MODELS / "PP-OCRv6_small_det", tmp_path / "mine")
    with (own / "inference.onnx").open("r+b") as file:
        file.truncate(400 << 20)
    assert workers(offline=True, stages={"det": {"model": str(own)}}) == 4
    assert workers(12, models_dir=tmp_path) == 12


def test_each_node_of_a_cluster_is_sized_by_its_own_memory(workers):
    nodes = [{"CPU": 16, "memory": 8 << 30}, {"CPU": 2, "memory": 64 << 30}, {"memory": 64 << 30}]
    assert _workers_on(nodes, memory_needs(load_settings(), shared_engines=False)) == 4 + 2
