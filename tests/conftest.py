import os
import shutil
import sys

import hypothesis
import pytest

from tests.helpers import MODELS, ROOT, home_at
from tests.quick import is_quick

hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)  # before -m selects by the marks
def pytest_collection_modifyitems(items):
    for item in filter(is_quick, items):
        item.add_marker("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_cores():
    """Each of pytest's processes keeps to its share of the cores, so that a run starts no worker that would only wait."""
    if (process := os.getenv("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
        cores, processes = sorted(os.sched_getaffinity(0)), int(os.environ["PYTEST_XDIST_WORKER_COUNT"])
        os.sched_setaffinity(0, cores[int(process.removeprefix("gw")) :: processes] or cores)


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """Real models, a home of our own, and no way to the hub."""
    if not (MODELS / "SLANet_plus").is_dir():
        pytest.exit(f"no test models in {MODELS}; run `make test`", 2)
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.startswith(("PAGELIFT_", "HF_", "XDG_CACHE", "FORCE_COLOR"))
        ]:
            patch.delenv(name)
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.delenv("PYTHONUTF8", raising=False)  # only the tests' own files may rely on it
        for name, folder in home_at(home).items():
            patch.setenv(name, folder)
        patch.setenv("PAGELIFT_MODELS_DIR", str(MODELS))
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture
def models_with(tmp_path):
    """A models folder that holds only the named test models."""

    def make(*names):
        for name in names:
            shutil.copytree(MODELS / name, tmp_path / "models" / name)
        (tmp_path / "models").mkdir(exist_ok=True)
        return tmp_path / "models"

    return make


@pytest.fixture
def fake_gpus(monkeypatch):
    """A driver that lists two cards, here and in child processes."""
    folder = str(ROOT / "tests" / "two_gpus")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", folder, prepend=os.pathsep)
    monkeypatch.delitem(sys.modules, "pynvml", raising=False)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.fixture
def slanet_places(monkeypatch):
    """Where SLANet saw each phrase of each table in this process. Without this, a test would pass on our own grid."""
    from pagelift.tables import slanet

    answers, read_table = [], slanet.read_table

    def recorded(model, canvas, table):
        places = read_table(model, canvas, table)
        answers.append({phrase: places(phrase.box) for phrase in table.phrases})
        return places

    monkeypatch.setattr(slanet, "read_table", recorded)
    return answers
