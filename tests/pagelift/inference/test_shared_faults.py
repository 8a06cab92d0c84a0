"""A real engine process that crashes, hangs, runs out of memory and gets killed."""

import signal
import stat
from pathlib import Path

import pytest

from tests.helpers import FAULTS, SHARED, children, gone, report_of, run, start, text_png, wait_until
from tests.platforms import needs_engine_process

pytestmark = needs_engine_process
ENGINE, WORKER = "pagelift.inference.shared", "pagelift.runtime.worker"
LABELS = ["North quay", "South quay", "Harbour office"]


@pytest.fixture
def folder(tmp_path):
    """The arguments that parse three small scans, and the environment for a list of faults."""
    for index, label in enumerate(LABELS):
        text_png(tmp_path / "in" / f"{index}.png", label)

    def faults(*names):
        (tmp_path / "fault").write_text("\n".join(names))
        return {**FAULTS, "ENGINE_FAULT": str(tmp_path / "fault")}

    return ("parse", tmp_path / "in", "-o", tmp_path / "out", "-j", "2", *SHARED), faults


def labels_read(tmp_path):
    return [file.read_text().strip("# \n") for file in sorted(tmp_path.glob("out/*/page-0001.md"))]


def wait_for_fault(tmp_path):
    wait_until(lambda: not (tmp_path / "fault").read_text())


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "crashed (Segmentation fault)"),
        ("hang", "hung for 8 s"),
        ("memory", "ran out of memory in rec"),
    ],
)
def test_it_is_restarted_and_no_page_is_lost(fault, cause, folder, tmp_path):
    arguments, faults = folder
    done = run(*arguments, "--page-timeout", "8", env=faults(fault))
    assert f"warning: the engine process on the CPU is restarted: it {cause}" in done.stderr
    assert labels_read(tmp_path) == LABELS


def test_a_page_is_tried_only_once_more(folder, tmp_path):
    arguments, faults = folder
    run(*arguments, "-j", "1", env=faults("memory", "memory"), status=1)
    (error,) = [error for entry in report_of(tmp_path / "out").values() for error in entry["errors"]]
    assert "failed twice: it ran out of memory in rec; allow more --gpu-memory" in error["message"]
    assert len(labels_read(tmp_path)) == 2


def test_a_page_that_kills_it_costs_only_that_page(folder, tmp_path):
    arguments, faults = folder
    text_png(tmp_path / "in" / "0-black.png", "Poison", paper="black", ink="white")
    assert (
        "0-black.png, page 1: det: the engine process failed twice"
        in run(*arguments, env=faults(), status=1).stderr
    )
    assert labels_read(tmp_path) == LABELS


def test_a_worker_that_is_killed_mid_request_does_it_no_harm(folder, tmp_path):
    arguments, faults = folder
    with start(*arguments, "-j", "1", env=faults("slow")) as process:
        wait_for_fault(tmp_path)
        (worker,) = children(process, WORKER)
        worker.kill()
        errors = process.communicate(timeout=120)[1].decode()
    assert "the worker was killed" in errors
    assert "engine process" not in errors
    assert len(labels_read(tmp_path)) == 2


@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_its_socket_is_private_and_it_leaves_no_orphan(stop, status, folder, tmp_path):
    arguments, faults = folder
    with start(*arguments, env=faults("hang")) as process:
        wait_for_fault(tmp_path)
        (engine,), workers = children(process, ENGINE), children(process, WORKER)
        (address,) = {Path(entry.laddr) for entry in engine.net_connections("unix") if entry.laddr}
        assert stat.S_IMODE(address.parent.stat().st_mode) == 0o700
        assert not engine.net_connections("inet")
        process.send_signal(signal.Signals[stop])
        assert process.wait(20) == status
        assert b"Traceback" not in process.stderr.read()
    wait_until(lambda: gone([engine, *workers]), 10)
    assert stop == "SIGKILL" or not address.parent.exists()
