"""The shipped weights fit the features, and training makes networks that the product can run."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from pagelift.system.files import sha256_of
from pagelift.tables import wording
from pagelift.tables.network import WEIGHTS, load_weights, run_network
from tests.helpers import ROOT
from training.tables.fingerprint import TOLERANCE, fingerprint, sample_graphs


def mismatches(folder):
    networks, features = json.loads((folder / "manifest.json").read_text())["networks"], fingerprint()
    assert networks.keys() == features.keys()
    return [
        name
        for name, entry in networks.items()
        if entry["sha256"] != sha256_of(folder / f"{name}.npz")
        or entry["features"] != pytest.approx(features[name], abs=TOLERANCE)
    ]


def test_the_shipped_weights_were_made_for_these_features():
    assert not mismatches(WEIGHTS), "train again: python -m training.tables WORK"


def test_a_small_change_to_a_feature_is_noticed(monkeypatch):
    monkeypatch.setattr(wording, "_FALL_OFF", 3.1)
    assert mismatches(WEIGHTS) == ["extent", "borders", "spans"]


@pytest.mark.skipif(
    not (find_spec("torch") and shutil.which("chromium")), reason="needs PyTorch and Chromium"
)
def test_training_on_a_few_pages_gives_networks_that_numpy_runs_as_pytorch_does(tmp_path):
    from training.network import Recipe, log_odds, save, train

    work, into = tmp_path / "work", tmp_path / "weights"
    command = [
        sys.executable,
        "-m",
        "training.tables",
        work,
        "--into",
        into,
        "--seeds",
        "2",
        "4",
        "--sections",
        "8",
    ]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    assert not mismatches(into)
    for name, graph in sample_graphs().items():
        network = train(sorted(work.glob(f"*.{name}.npz")), Recipe(layers=3, epochs=12), seed=1)
        save(network, tmp_path / "a.npz")
        expected = log_odds(network, graph)
        assert np.ptp(expected) > 0.5
        assert run_network(load_weights(tmp_path / "a.npz"), graph) == pytest.approx(expected, abs=0.02)
