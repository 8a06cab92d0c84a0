"""Finding inputs, naming outputs, and resuming."""

import json
import os
import shutil

from tests.helpers import SAMPLES, numbered_pdf, report_of, results, run
from tests.platforms import needs_unix_files


def work_done(out):
    return [(entry["kept"], entry["parsed"]) for entry in report_of(out).values()]


def test_finished_pages_are_kept_until_something_changes(tmp_path):
    file, out = numbered_pdf(tmp_path / "a.pdf", 3), tmp_path / "out"

    def again(*flags):
        run("parse", file, "-o", out, *flags)
        return work_done(out)

    assert again("--pages", "1-2") == [(0, 2)]
    assert again() == [(2, 1)]
    (out / "a.pdf" / "page-0002.md").write_text("cut sh")
    assert again() == [(3, 0)]
    (out / "a.pdf" / "page-0002.edited.md").unlink()
    next(out.glob(".pagelift/*/2.extracted")).write_text("cut sh")
    assert again() == [(2, 1)]
    assert again("--force") == [(0, 3)]
    assert again("--set", "dpi=150") == [(0, 3)]
    (out / "a.pdf" / "page-0003-notes.txt").write_text("mine")
    numbered_pdf(file, 1)
    assert again("--keep-headers") == [(0, 1)]
    assert sorted(results(out)) == [
        f"a.pdf/{name}" for name in ("document.md", "page-0001.json", "page-0001.md", "page-0003-notes.txt")
    ]


def test_two_inputs_never_share_an_output(tmp_path):
    files = [numbered_pdf(tmp_path / folder / "r.pdf", count) for folder, count in (("a", 1), ("b", 2))]
    files.append(numbered_pdf(tmp_path / "report.json", 3))
    run("parse", *files, "-o", tmp_path / "out")
    names = list(report_of(tmp_path / "out"))
    assert [len(list((tmp_path / "out" / name).glob("page-*.json"))) for name in names] == [1, 2, 3]
    run("parse", files[1], "-o", tmp_path / "out")
    assert (list(report_of(tmp_path / "out")), work_done(tmp_path / "out")) == (names[1:2], [(2, 0)])


@needs_unix_files
def test_a_folder_as_people_have_it(tmp_path):
    source = tmp_path / "in"
    numbered_pdf(source / "sub" / "no-extension", 1)
    shutil.copy(SAMPLES / "report.pdf", source / os.fsdecode(b"caf\xe9 \x1b[31m.pdf"))
    (source / "notes.txt").write_text("no document")
    (source / "sub" / "loop").symlink_to(source)
    os.mkfifo(source / "pipe")
    for _ in range(2):  # the second time, the first one's figures lie within the input
        done = run("parse", source, "-o", source / "out")
        assert list(report_of(source / "out")) == ["caf\\xe9 \x1b[31m.pdf", "sub/no-extension"]
        assert "skipped 2 other files" in done.stderr
    assert "notes.txt: unrecognised content" in run("parse", source / "notes.txt", status=1).stderr


def test_pages_are_the_same_byte_for_byte_however_they_are_run(tmp_path):
    run("parse", SAMPLES, "-o", tmp_path / "all", "-j", "2")
    for name in ("scan.jpg", "report.pdf", "chinese.jpg"):
        run("parse", SAMPLES / name, "-o", tmp_path / "singly", "-j", "1")
    assert results(tmp_path / "all") == results(tmp_path / "singly")
    assert {"det", "rec", "layout"} <= json.loads((tmp_path / "all" / "report.json").read_text())[
        "stage_seconds"
    ].keys()
