"""Finished work is never lost, nor done again to get another format."""

import os
import time

import pymupdf
import pytest

from tests.helpers import (
    FAULTS,
    SAMPLES,
    WINDOWS,
    numbered_pdf,
    report_of,
    results,
    run,
    run_with_small_disk,
    start,
    wait_until,
)
from tests.platforms import needs_rlimit

ALL = "json,md,html,csv,overlay"


@pytest.fixture
def no_models(tmp_path):
    (tmp_path / "no-models").mkdir()
    return {"PAGELIFT_MODELS_DIR": str(tmp_path / "no-models")}


def work_done(out):
    return [(entry["kept"], entry["parsed"]) for entry in report_of(out).values()]


def test_export_needs_no_model_and_gives_what_parse_would_have(tmp_path, no_models):
    inputs = SAMPLES / "scan.jpg", SAMPLES / "report.pdf"
    run("parse", *inputs, "-o", tmp_path / "direct", "-f", ALL, "--keep-headers")
    run("parse", *inputs, "-o", tmp_path / "later", "-f", "csv")
    done = run("export", tmp_path / "later", "-f", ALL, "--keep-headers", env=no_models)
    assert "for 3 pages of 2 documents" in done.stderr
    assert results(tmp_path / "later") == results(tmp_path / "direct")


def test_parse_extracts_nothing_when_only_output_options_change(tmp_path):
    arguments = "parse", SAMPLES / "report.pdf", "-o", tmp_path
    run(*arguments)
    run(*arguments, "-f", "csv,html", "--keep-headers")
    assert work_done(tmp_path) == [(2, 0)]
    files = results(tmp_path)
    assert b"North quay" in files["report.pdf/tables/page-0001-1.csv"]
    assert b"Harbour Ferry Company" in files["report.pdf/document.md"]
    assert files["report.pdf/document.html"].count(b"<img") == 2


def test_without_its_input_a_page_is_exported_on_a_blank_sheet(tmp_path):
    run("parse", file := numbered_pdf(tmp_path / "a.pdf", 2), "-o", tmp_path / "out")
    file.unlink()
    assert "shown blank: the input is no longer" in run("export", tmp_path / "out", "-f", "html").stderr
    assert b"sheet 2" in results(tmp_path / "out")["a.pdf/document.html"]


def test_export_names_what_is_wrong(tmp_path):
    assert (
        "is not a folder that `pagelift parse -o` wrote"
        in run("export", tmp_path, "-f", "md", status=2).stderr
    )
    run("parse", numbered_pdf(tmp_path / "a.pdf", 2), "-o", tmp_path / "out")
    done = run("export", "out/a.pdf", "-f", "md", cwd=tmp_path, status=2)
    assert "give the whole output folder, out" in done.stderr
    next(tmp_path.glob("out/.pagelift/*/2.extracted")).write_text("{")
    done = run("export", tmp_path / "out", "-f", "csv", status=1)
    assert "a.pdf, page 2: its stored record is missing or damaged" in done.stderr
    assert b"sheet 2" in results(tmp_path / "out")["a.pdf/page-0002.md"]


def test_a_rerun_without_models_keeps_the_finished_pages(tmp_path, no_models):
    arguments = "parse", SAMPLES / "scan.jpg", "-o", tmp_path / "out"
    run(*arguments)
    before = results(tmp_path / "out")
    run(*arguments, env=no_models, status=3)
    assert results(tmp_path / "out") == before


@pytest.mark.parametrize("flags", [("-f", "html"), ("--keep-headers",), ("--set", "dpi=150")])
def test_a_rerun_on_one_page_keeps_the_others(flags, tmp_path):
    arguments = "parse", numbered_pdf(tmp_path / "a.pdf", 3), "-o", tmp_path / "out"
    run(*arguments)
    before = results(tmp_path / "out")
    run(*arguments, "--pages", "2", *flags)
    after = results(tmp_path / "out")
    assert before.items() <= after.items()
    assert "html" not in flags or after["a.pdf/document.html"].count(b"<section>") == 3


def test_another_file_of_the_same_name_does_not_replace_one_that_has_left(tmp_path):
    first, out = numbered_pdf(tmp_path / "march" / "a.pdf", 3), tmp_path / "out"
    run("parse", first.parent, "-o", out)
    before, moved = results(out), first.parent.rename(tmp_path / "archive")
    done = run("parse", numbered_pdf(tmp_path / "april" / "a.pdf", 1).parent, "-o", out)
    assert "holds the output of another file" in done.stderr
    assert before.items() < results(out).items()
    run("parse", moved, "-o", out)
    assert (list(report_of(out)), work_done(out)) == (["a.pdf"], [(3, 0)])


def test_a_changed_file_that_no_longer_opens_keeps_its_output(tmp_path):
    arguments = "parse", (file := numbered_pdf(tmp_path / "a.pdf", 2)), "-o", tmp_path / "out"
    run(*arguments)
    before = results(tmp_path / "out")
    file.write_bytes(b"")
    run(*arguments, status=1)
    assert results(tmp_path / "out") == before
    numbered_pdf(file, 3)
    assert "still from the earlier version: 1" in run(*arguments, "--pages", "2").stderr


@pytest.mark.parametrize("name", ["page-0002.md", "document.md"])
def test_a_file_that_the_user_edited_is_kept_and_named(name, tmp_path):
    arguments = "parse", numbered_pdf(tmp_path / "a.pdf", 2), "-o", tmp_path / "out"
    run(*arguments)
    before, file = results(tmp_path / "out"), tmp_path / "out" / "a.pdf" / name
    for copy in (".edited.md", ".edited-2.md"):
        file.write_text(f"mine{copy}")
        assert f"{file} was changed since pagelift wrote it" in run(*arguments, "--force").stderr
        before[f"a.pdf/{file.stem}{copy}"] = f"mine{copy}".encode()
    assert results(tmp_path / "out") == before


@needs_rlimit
def test_after_a_full_disk_the_last_runs_report_is_gone(tmp_path):
    arguments = "parse", SAMPLES / "report.pdf", "-o", tmp_path, "--force"
    run(*arguments)
    before = results(tmp_path)
    done = run_with_small_disk(*arguments, largest_file=100)
    assert done.returncode == 1
    assert not (tmp_path / "report.json").exists()
    assert results(tmp_path) == before


def test_an_input_that_changes_mid_run_is_one_error(tmp_path):
    with start(
        "parse", file := numbered_pdf(tmp_path / "slow.pdf", 60), "-o", tmp_path / "out", env=FAULTS
    ) as process:
        wait_until((tmp_path / "out" / "slow.pdf" / "page-0001.json").exists)
        numbered_pdf(file, 2)
        errors = process.communicate()[1].decode()
    assert (process.returncode, errors.count("error: ")) == (1, 1)
    assert report_of(tmp_path / "out")["slow.pdf"]["errors"] == [
        {"page": None, "message": "the file was changed or removed while it was being parsed"}
    ]


def test_a_folder_and_standard_output_agree_on_a_long_document(tmp_path):
    with pymupdf.open() as document:
        for number in range(1, 31):
            page = document.new_page()
            page.insert_text((72, 50), f"Fleet manual | {number}", fontsize=8)
            title, size = (f"{number // 2 + 1} Boats", 16) if number % 2 else (f"{number // 2}.1 Engines", 13)
            page.insert_text((72, 130), title, fontsize=size, fontname="hebo")
            page.insert_textbox(
                (72, 150, 520, 400), f"The crew checked boat {number} before the first sailing. " * 8
            )
        document.save(file := tmp_path / "a.pdf")
    run("parse", file, "-o", tmp_path / "out")
    files = results(tmp_path / "out")
    assert run("parse", file).stdout.encode() == files["a.pdf/document.md"]
    assert run("parse", file, "-f", "json").stdout.encode() == b"".join(
        v for k, v in sorted(files.items()) if "json" in k
    )
    assert b"Fleet manual" not in files["a.pdf/document.md"]
    assert files["a.pdf/document.md"].count(b"\n### ") == 15
    assert run("parse", file, "--pages", "4").stdout.encode() == files["a.pdf/page-0004.md"]


def test_an_unchanged_input_is_not_opened_again_but_one_changed_under_its_old_date_is(tmp_path):
    file, out = numbered_pdf(tmp_path / "a.pdf", 1), tmp_path / "out"
    file.write_bytes(pymupdf.open(file).tobytes(expand=255))
    time.sleep(2.1)  # a file that has only just been written is always opened
    run("parse", file, "-o", out)
    no_workers = {**FAULTS, "NO_OPENING": "1"}
    if not WINDOWS:  # which does not say when a file was last changed, so each is opened
        assert "kept 1 finished page" in run("parse", file, "-o", out, env=no_workers).stderr
    assert "limit" in run("parse", file, "-o", out, "--set", "limits.file_size=100B", status=1).stderr
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"sheet 1".hex().encode(), b"sheet 7".hex().encode()))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(2.1)
    run("parse", file, "-o", out)
    assert file.stat().st_size == before.st_size and "sheet 7" in (out / "a.pdf" / "document.md").read_text()
