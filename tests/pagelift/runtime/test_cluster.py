"""A real Ray cluster of two nodes on loopback."""

import json
import shutil
import socket
import time

import psutil
import pytest

from tests.helpers import (
    FAULTS,
    SAMPLES,
    SHARED,
    WINDOWS,
    children,
    gone,
    numbered_pdf,
    report_of,
    results,
    run,
    start,
    text_png,
    wait_until,
)

if WINDOWS:
    pytest.skip("Ray has no clusters of several nodes on Windows", allow_module_level=True)

from ray.cluster_utils import Cluster


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("PYTHONPATH", FAULTS["PYTHONPATH"])
    node = {"num_cpus": 1, "object_store_memory": 100 << 20, "node_ip_address": "127.0.0.1"}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        yield cluster, cluster.add_node(**node)
    finally:
        cluster.shutdown()


def test_pages_equal_a_local_runs_though_a_node_is_killed(cluster, tmp_path):
    cluster, second = cluster
    numbered_pdf(tmp_path / "in" / "a-slow.pdf", 24)
    for name in ("report.pdf", "scan.jpg"):
        shutil.copy(SAMPLES / name, tmp_path / "in")
    run("parse", tmp_path / "in", "-o", tmp_path / "local", env={"PYTHONPATH": None})
    arguments = "parse", tmp_path / "in", "-o", tmp_path / "out", "--cluster", cluster.address
    with start(*arguments) as process:
        wait_until(lambda: len(list(tmp_path.glob("out/*/page-*.json"))) >= 8 or process.poll() is not None)
        cluster.remove_node(second, allow_graceful=False)
        errors = process.communicate(timeout=200)[1].decode()
    assert process.returncode == 0, errors
    assert "was lost" in errors
    assert results(tmp_path / "out") == results(tmp_path / "local")

    numbered_pdf(tmp_path / "in" / "hang.pdf", 2)
    assert "hang.pdf, page 2: timed out" in run(*arguments, "--page-timeout", "5", status=1).stderr
    assert [entry["kept"] for entry in report_of(tmp_path / "out").values()] == [24, 0, 2, 1]


def test_each_node_has_one_engine_process(cluster, tmp_path):
    for index in range(8):
        text_png(tmp_path / "in" / f"{index}.png", f"Berth number {index}")
    run("parse", tmp_path / "in", "-o", tmp_path / "local", *SHARED)
    seen = set()
    with start(
        "parse", tmp_path / "in", "-o", tmp_path / "out", *SHARED, "--cluster", cluster[0].address
    ) as process:
        while process.poll() is None:
            seen.update(children(psutil.Process(), "pagelift.inference.shared"))
            time.sleep(0.2)
        assert process.returncode == 0, process.stderr.read()
    assert len(seen) == 2
    wait_until(lambda: gone(seen), 10)
    assert results(tmp_path / "out") == results(tmp_path / "local")
    reports = [json.loads((tmp_path / name / "report.json").read_text()) for name in ("out", "local")]
    assert reports[0]["engines"]["det"]["runs"] == reports[1]["engines"]["det"]["runs"] >= 8


def test_a_cluster_can_be_started_here():
    assert (
        run("parse", SAMPLES / "report.pdf", "--cluster", "local").stdout
        == run("parse", SAMPLES / "report.pdf").stdout
    )


def test_a_cluster_that_is_not_there_is_exit_3():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = run(
            "parse", SAMPLES / "report.pdf", "--cluster", f"127.0.0.1:{closed.getsockname()[1]}", status=3
        )
    assert "can't be reached" in done.stderr
