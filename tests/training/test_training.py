"""The shipped weights fit the features, and training makes networks that the product can run."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from pagelift.networks import running, wording
from pagelift.networks.running import WEIGHTS, load_weights
from pagelift.system.files import sha256_of
from tests.helpers import ROOT
from training.examples import packed
from training.fingerprint import TOLERANCE, fingerprint, sample_graphs


def mismatches(folder):
    networks, features = json.loads((folder / "manifest.json").read_text()), fingerprint()
    return sorted(
        name
        for name, entry in networks.items()
        if entry["sha256"] != {file.name: sha256_of(file) for file in folder.glob(f"{name}.npz")}
        or entry["features"] != pytest.approx(features[name], abs=TOLERANCE)
    )


def test_the_shipped_weights_were_made_for_these_features():
    assert json.loads((WEIGHTS / "manifest.json").read_text()).keys() == fingerprint().keys()
    assert not mismatches(WEIGHTS), "train again: python -m training WORK"


def test_a_small_change_to_a_feature_is_noticed(monkeypatch):
    monkeypatch.setattr(wording, "_FALL_OFF", 3.1)
    assert mismatches(WEIGHTS) == ["borders", "order", "page", "spans"]


@pytest.mark.skipif(
    not (find_spec("torch") and shutil.which("chromium")), reason="needs PyTorch and Chromium"
)
def test_training_on_a_few_pages_gives_networks_that_numpy_runs_as_pytorch_does(tmp_path):
    from training.__main__ import RECIPES
    from training.layout.schedule import PHASES
    from training.network import Network, log_odds
    from training.tables import schedule

    work, into = tmp_path / "work", tmp_path / "weights"
    sizes = (
        "--first-seed",
        "2",
        "--documents",
        "2",
        "--pages",
        "12",
        "--table-documents",
        "2",
        "--sections",
        "4",
        *("--script-batches", "2", "--lines", "40", "--epochs", "2"),
    )
    subprocess.run(
        [sys.executable, "-m", "training", work, "--into", into, *sizes],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    assert not mismatches(into)
    phases = PHASES | schedule.PHASES
    graphs = {name: graph for name, graph in sample_graphs().items() if name in phases | RECIPES}
    assert {file.stem for file in into.glob("*.npz")} == graphs.keys()
    for name, graph in graphs.items():
        recipe, weights = (
            (phases[name][0].recipe if name in phases else RECIPES[name]),
            load_weights(into / f"{name}.npz"),
        )
        answers = running.Network(weights).run(graph)
        network = Network(packed(graph, answers), recipe, weights.get("vocabulary"))
        network.start_from(weights)
        assert np.ptp(answers) > 0.1
        assert answers == pytest.approx(log_odds(network.eval(), graph), abs=0.02)
