"""A part of a document never passes for the whole."""

import json

import pagelift
from tests.helpers import FAULTS, numbered_pdf, press_ctrl_c, run, start, wait_until


def interrupt(inputs, out):
    with start("parse", inputs, "-o", out, "-j", "1", env=FAULTS) as process:
        wait_until((out / "a-slow.pdf" / "page-0002.json").exists)
        press_ctrl_c(process)
        assert process.wait(20) == 130


def test_an_export_after_ctrl_c_marks_what_is_missing_until_the_run_is_resumed(tmp_path):
    inputs, out = tmp_path / "in", tmp_path / "out"
    numbered_pdf(inputs / "a-slow.pdf", 40)
    numbered_pdf(inputs / "b.pdf", 1)
    interrupt(inputs, out)
    said = run("export", out, "-f", "md,doc", status=1).stderr
    assert "-40: the run was stopped" in said
    assert "b.pdf: the run was stopped" in said
    assert "Page 40 is missing" in (out / "a-slow.pdf" / "document.md").read_text()
    assert len(json.loads((out / "a-slow.pdf" / "document.json").read_text())["pages"]) == 40
    document = pagelift.load(out / "a-slow.pdf")
    assert sorted([*document.errors, *(page.page for page in document.pages)]) == list(range(1, 41))
    run("parse", inputs, "-o", out)
    run("export", out, "-f", "md")
    assert not pagelift.load(out / "a-slow.pdf").errors


def test_pages_of_an_earlier_version_are_marked_and_not_mixed_in(tmp_path):
    source, out = numbered_pdf(tmp_path / "a.pdf", 3), tmp_path / "out"
    run("parse", source, "-o", out)
    numbered_pdf(tmp_path / "newer.pdf", 3).replace(source)
    run("parse", source, "-o", out, "--pages", "1")
    assert "pages 2-3: the input has changed" in run("export", out, "-f", "txt", status=1).stderr
    text = (out / "a.pdf" / "document.txt").read_text()
    assert "sheet 1 in newer" in text
    assert "Page 2 is missing" in text
    assert "in a." not in text
    assert list(pagelift.load(out / "a.pdf").errors) == [2, 3]


def test_a_document_that_was_parsed_in_part_on_purpose_is_whole(tmp_path):
    out = tmp_path / "out"
    run("parse", numbered_pdf(tmp_path / "a.pdf", 5), "-o", out, "--pages", "2,4")
    run("export", out, "-f", "md")
    assert "missing" not in (out / "a.pdf" / "document.md").read_text()
    assert not pagelift.load(out / "a.pdf").errors


def test_standard_output_has_a_failed_page_at_its_place(tmp_path):
    source = numbered_pdf(tmp_path / "crash.pdf", 16)
    pages = json.loads(run("parse", source, "-f", "doc", env=FAULTS, status=1).stdout)["pages"]
    assert [(page["page"], "error" in page) for page in pages] == [(n, n == 2) for n in range(1, 17)]
