"""Real processes that crash, hang, print, grow and get killed."""

import subprocess

import psutil
import pytest

from tests.helpers import (
    FAULTS,
    SAMPLES,
    WINDOWS,
    gone,
    numbered_pdf,
    press_ctrl_c,
    report_of,
    results,
    run,
    run_with_small_disk,
    start,
    wait_until,
)
from tests.platforms import needs_rlimit, needs_signals


def test_a_crash_a_kill_or_a_hang_costs_one_page_and_the_next_run_retries_it(tmp_path):
    causes = {"crash.pdf": "Segmentation fault", "kill.pdf": "SIGKILL", "hang.pdf": "timed out after 5 s"}
    if WINDOWS:
        causes |= {"crash.pdf": "crashed", "kill.pdf": "exit status 15"}
    for name in (*causes, "good.pdf"):
        numbered_pdf(tmp_path / "in" / name, 3)
    arguments = "parse", tmp_path / "in", "-o", tmp_path / "out", "--page-timeout", "5"
    errors = run(*arguments, env=FAULTS, status=1).stderr.splitlines()
    report = report_of(tmp_path / "out")
    assert report["good.pdf"]["status"] == "ok"
    for name, cause in causes.items():
        assert any(f"{name}, page 2: " in line and cause in line for line in errors)
        assert (report[name]["status"], [error["page"] for error in report[name]["errors"]]) == (
            "partial",
            [2],
        )
        text = (tmp_path / "out" / name / "document.md").read_text()
        assert text.index("sheet 1") < text.index("Page 2 is missing") < text.index("sheet 3")
    run(*arguments)
    assert [(entry["kept"], entry["parsed"]) for entry in report_of(tmp_path / "out").values()] == [
        (2, 1),
        (3, 0),
        (2, 1),
        (2, 1),
    ]
    assert not any(b"missing" in content for content in results(tmp_path / "out").values())


def test_what_a_library_prints_never_reaches_the_results(tmp_path):
    file = numbered_pdf(tmp_path / "print.pdf", 1)
    quiet, verbose = run("parse", file, "-q", env=FAULTS), run("parse", file, "-v", env=FAULTS)
    assert quiet.stdout == verbose.stdout == "This is the text of sheet 1 in print.\n"
    assert quiet.stderr == ""
    assert "noise from a library" in verbose.stderr


def test_a_worker_that_outgrows_its_limit_is_replaced(tmp_path):
    done = run(
        "parse",
        numbered_pdf(tmp_path / "grow.pdf", 3),
        "-j",
        "1",
        "-v",
        "--set",
        "limits.worker_memory=550MB",
        env=FAULTS,
    )
    assert done.stderr.count("and is replaced") == 1
    assert done.stdout.count("sheet") == 3


@pytest.mark.parametrize(
    ("stop", "status"),
    [
        (press_ctrl_c, 130),
        pytest.param(subprocess.Popen.terminate, 143, marks=needs_signals),
        (subprocess.Popen.kill, 1 if WINDOWS else -9),
    ],
)
def test_a_signal_stops_a_stuck_run_and_leaves_no_orphan(stop, status, tmp_path):
    with start(
        "parse", numbered_pdf(tmp_path / "hang.pdf", 3), "-o", tmp_path / "out", env=FAULTS
    ) as process:
        wait_until((tmp_path / "out" / "hang.pdf" / "page-0001.json").exists)
        workers = psutil.Process(process.pid).children(recursive=True)
        stop(process)
        assert process.wait(20) == status
        assert b"Traceback" not in process.stderr.read()
    assert workers
    wait_until(lambda: gone(workers), 10)


@pytest.mark.parametrize("mishap", ["in a finalizer", "on another thread", "with a lock held"])
@needs_signals
def test_a_signal_at_an_awkward_moment_still_stops_the_run_tidily(mishap, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    env = {**FAULTS, "SIGNAL_MISHAP": mishap, "TMPDIR": str(scratch)}
    with start("parse", numbered_pdf(tmp_path / "hang.pdf", 2), "-o", tmp_path / "out", env=env) as process:
        assert process.wait(60) == 143
    assert report_of(tmp_path / "out")["hang.pdf"]["parsed"] == 1
    assert not list(scratch.glob("pagelift-*"))


def test_after_kills_at_any_moment_the_resumed_output_is_a_clean_runs(tmp_path):
    numbered_pdf(tmp_path / "in" / "a.pdf", 40)
    (tmp_path / "in" / "b.pdf").write_bytes((SAMPLES / "report.pdf").read_bytes())
    arguments = "parse", tmp_path / "in", "-f", "json,md,csv", "-o"
    run(*arguments, tmp_path / "clean")
    for files in (1, 9, 30, 61, 80):
        with start(*arguments, tmp_path / "out") as process:
            wait_until(lambda files=files: len(list(tmp_path.glob("out/*/page-*"))) >= files)
            process.kill()
    run(*arguments, tmp_path / "out")
    assert results(tmp_path / "out") == results(tmp_path / "clean")


def test_two_runs_on_one_folder_do_not_corrupt_it(tmp_path):
    arguments = "parse", numbered_pdf(tmp_path / "slow.pdf", 6), "-o"
    processes = [start(*arguments, tmp_path / "out", env=FAULTS) for _ in range(2)]
    assert [process.communicate() and process.returncode for process in processes] == [0, 0]
    run(*arguments, tmp_path / "clean")
    assert results(tmp_path / "out") == results(tmp_path / "clean")


@needs_rlimit
def test_a_disk_that_takes_no_more_is_one_clear_error(tmp_path):
    done = run_with_small_disk("parse", SAMPLES / "report.pdf", "-o", tmp_path, "-q", largest_file=1000)
    assert done.returncode == 1
    (error,) = done.stderr.splitlines()
    assert error.startswith(f"error: can't write to {tmp_path}")
    assert not list(tmp_path.glob("*/page-*.json"))


def test_an_output_folder_that_cannot_be_made_is_one_clear_error(tmp_path):
    (tmp_path / "file").touch()
    done = run("parse", SAMPLES / "report.pdf", "-o", tmp_path / "file" / "out", status=1)
    (error,) = done.stderr.splitlines()
    assert error.startswith(f"error: can't write to {tmp_path / 'file' / 'out'}: ")


def test_a_format_that_fails_on_one_document_costs_only_that_file(tmp_path):
    inputs, env = (
        (SAMPLES / "report.pdf", numbered_pdf(tmp_path / "a.pdf", 1)),
        {**FAULTS, "BROKEN_WORKBOOK": "1"},
    )
    arguments = "parse", *inputs, "-o", tmp_path / "out", "-f", "xlsx,md"
    assert "report.pdf: tables.xlsx can't be made" in run(*arguments, env=env, status=1).stderr
    assert {"a.pdf/tables.xlsx", "report.pdf/document.md"} <= results(tmp_path / "out").keys()
    run(*arguments)
    assert "report.pdf/tables.xlsx" in results(tmp_path / "out")
