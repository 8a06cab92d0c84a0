"""On Linux a pool's workers are forked from one process that has imported their libraries."""

import sys

import psutil
import pytest

from pagelift.config.load import load_settings
from pagelift.inputs.find import Input
from pagelift.records.errors import PageTimeoutError, WorkerDiedError
from pagelift.runtime.pool import local_pool
from pagelift.runtime.tasks import Count, Extract, Open
from tests.helpers import FAULTS, children, gone, numbered_pdf, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")
WORKER = "pagelift.runtime.worker"


@pytest.fixture
def starts(tmp_path, monkeypatch):
    """The file that lists each worker's interpreter as it starts."""
    for name, value in {**FAULTS, "WORKER_STARTS": str(tmp_path / "starts")}.items():
        monkeypatch.setenv(name, value)
    return tmp_path / "starts"


@pytest.mark.parametrize(("has_thread", "interpreters"), [("", 1), ("yes", 3)])
def test_workers_share_their_imports_unless_a_thread_runs(has_thread, interpreters, starts, monkeypatch):
    monkeypatch.setenv("IMPORT_STARTS_A_THREAD", has_thread)
    others = set(children(psutil.Process(), WORKER))
    with local_pool(load_settings({"device": "cpu"}), 3) as pool:
        assert pool.on_every_worker(Count([None])) == [[0]] * 3
        workers = set(children(psutil.Process(), WORKER)) - others
        assert [worker.ppid() for worker in workers] == [psutil.Process().pid] * 3
    assert len(starts.read_text().split()) == interpreters
    assert not any(worker.is_running() for worker in workers)


def test_one_small_file_forks_nothing_until_it_needs_more_workers(starts, tmp_path):
    inputs = [Input(str(numbered_pdf(tmp_path / "small.pdf", 2)), "small.pdf")]
    others = set(children(psutil.Process(), WORKER))
    with local_pool(load_settings({"device": "cpu"}), 3, inputs=inputs) as pool:
        pool.submit(Count([])).result()
        assert len(set(children(psutil.Process(), WORKER)) - others) == 1
        assert pool.on_every_worker(Count([None])) == [[0]] * 3
    assert len(starts.read_text().split()) == 2


def test_a_forked_worker_that_hangs_or_crashes_costs_one_page(starts, tmp_path):
    def extract(name, number):
        file = Open(str(numbered_pdf(tmp_path / name, 2)), None)
        return pool.submit(Extract(file, None, number, name=name)).result()

    with local_pool(load_settings({"device": "cpu"}), 8, timeout=3) as pool:
        with pytest.raises(PageTimeoutError):
            extract("hang.pdf", 2)
        with pytest.raises(WorkerDiedError, match="Segmentation fault"):
            extract("crash.pdf", 2)
        assert "sheet 1" in extract("good.pdf", 1).page.blocks[0].text
    assert len(starts.read_text().split()) == 1


def test_a_pool_closes_while_an_import_hangs(starts, monkeypatch):
    monkeypatch.setenv("IMPORT_HANGS", "yes")
    with local_pool(load_settings({"device": "cpu"}), 2) as pool:
        answer = pool.submit(Count([]))
        wait_until(lambda: starts.exists() and starts.read_text())
        template = psutil.Process(int(starts.read_text()))
    assert isinstance(answer.exception(), WorkerDiedError)
    assert gone([template])
