import threading
import time

import pytest

from pagelift.inference import threads
from tests.helpers import FAULTS, SAMPLES, results, run, text_png


def test_threads_start_and_end_as_cores_come_and_go(monkeypatch):
    ran, met = {}, threading.Barrier(3, timeout=20)
    monkeypatch.setattr(threads.CORES, "now", lambda: 3 if 10 <= len(ran) < 13 else 1)

    def note(job):
        ran[job] = threading.get_ident()
        if 10 <= job < 13:
            met.wait()  # only three threads at once get past this
        time.sleep(0.002)

    threads.run_on_threads(note, range(60), least_threads=1)
    assert sorted(ran) == list(range(60))
    assert [len({ran[job] for job in jobs}) for jobs in (range(10), range(10, 13), range(40, 60))] == [
        1,
        3,
        1,
    ]


def test_a_failure_in_any_thread_is_the_pages():
    def fail_elsewhere(_):
        time.sleep(0.01)
        if threading.current_thread() is not threading.main_thread():
            raise MemoryError

    with pytest.raises(MemoryError):
        threads.run_on_threads(fail_elsewhere, range(20), least_threads=2)


def test_the_last_page_of_a_run_is_given_the_idle_cores_and_reads_the_same(tmp_path):
    inputs = SAMPLES / "scan.jpg", text_png(tmp_path / "label.png", "Mooring rope")
    told = tmp_path / "told"
    run("parse", *inputs, "-o", tmp_path / "two", "-j", "2", env={**FAULTS, "CORES_TOLD": str(told)})
    run("parse", *inputs, "-o", tmp_path / "one", "-j", "1")
    assert told.read_text() == "2"
    assert results(tmp_path / "two") == results(tmp_path / "one")
