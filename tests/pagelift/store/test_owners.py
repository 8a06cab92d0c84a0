"""Output stays with its input, and what is not ours is left alone."""

import json
import shutil

import pagelift
from tests.helpers import SAMPLES, numbered_pdf, report_of, run


def visible(folder):
    return sorted(entry.name for entry in folder.iterdir() if entry.name != ".pagelift")


def test_the_users_own_report_is_left_alone(tmp_path):
    numbered_pdf(tmp_path / "in" / "a.pdf", 1)
    (tmp_path / "report.json").write_text('{"inputs": "mine"}')
    assert "report.pagelift.json" in run("parse", "in", "-o", ".", cwd=tmp_path).stderr
    assert (tmp_path / "report.json").read_text() == '{"inputs": "mine"}'
    assert json.loads((tmp_path / "report.pagelift.json").read_text())["inputs"][0]["status"] == "ok"


def test_a_second_piped_document_moves_the_first_aside(tmp_path):
    out = tmp_path / "out"
    first, second = (numbered_pdf(tmp_path / f"{name}.pdf", 1).read_bytes() for name in ("first", "second"))
    for content in (first, second, second):
        run("parse", "-", "-o", out, stdin=content)
    _, newest, aside = visible(out)
    assert newest == "stdin"
    run("export", out, "-f", "txt")
    assert "second" in (out / "stdin" / "document.txt").read_text()
    assert "first" in (out / aside / "document.txt").read_text()
    assert pagelift.load(out / aside).pages[0].source == aside


def test_a_piped_document_can_be_named(tmp_path):
    content, out = numbered_pdf(tmp_path / "a.pdf", 1).read_bytes(), tmp_path / "out"
    run("parse", "-", "--name", "may/scan.pdf", "-o", out, stdin=content)
    assert json.loads((out / "may/scan.pdf/page-0001.json").read_text())["source"] == "may/scan.pdf"
    assert "--name" in run("parse", "-", "--name", "../x", "-o", out, stdin=content, status=2).stderr
    assert "--name" in run("parse", tmp_path / "a.pdf", "--name", "x", status=2).stderr


def test_output_follows_an_input_folder_that_has_moved(tmp_path):
    out = tmp_path / "out"
    numbered_pdf(tmp_path / "in" / "r.pdf", 1)
    run("parse", tmp_path / "in", "-o", out)
    moved = (tmp_path / "in").rename(tmp_path / "moved")
    run("parse", moved, "-o", out)
    run("export", out, "-f", "pdf")
    numbered_pdf(moved / "r.pdf", 2)
    run("parse", moved, "-o", out)
    assert visible(out) == ["r.pdf", "report.json"]
    assert "sheet 2" in (out / "r.pdf" / "document.md").read_text()


def test_input_and_output_may_be_moved_together(tmp_path):
    numbered_pdf(tmp_path / "project" / "in" / "r.pdf", 1)
    run("parse", "in", "-o", "out", cwd=tmp_path / "project")
    moved = (tmp_path / "project").rename(tmp_path / "moved")
    assert "no longer" not in run("export", moved / "out", "-f", "pdf").stderr


def test_output_without_an_input_is_named_and_its_stored_pages_go_with_it(tmp_path):
    inputs, out = tmp_path / "in", tmp_path / "out"
    numbered_pdf(inputs / "stays.pdf", 1)
    gone = numbered_pdf(inputs / "gone.pdf", 1)
    run("parse", inputs, "-o", out)
    gone.unlink()
    assert "gone.pdf" in run("parse", inputs, "-o", out).stderr
    assert "gone.pdf: its input is no longer" in run("export", out, "-f", "txt").stderr
    shutil.rmtree(out / "gone.pdf")
    run("parse", inputs, "-o", out)
    stored = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert b"in stays" in stored
    assert b"in gone" not in stored


def test_an_exports_options_hold_until_a_parse_names_others(tmp_path):
    out = tmp_path / "out"
    parse, chunks = ("parse", SAMPLES / "report.pdf", "-o", out), out / "report.pdf" / "chunks.jsonl"
    run(*parse, "-f", "chunks")
    large = chunks.read_text()
    run("export", out, "-f", "chunks", "--chunk-size", "200")
    small = chunks.read_text()
    run(*parse)
    assert chunks.read_text() == small != large
    run(*parse, "--chunk-size", "2000")
    assert chunks.read_text() == large


def test_a_file_that_cannot_be_replaced_costs_only_itself(tmp_path):
    inputs, out = tmp_path / "in", tmp_path / "out"
    for name in ("a.pdf", "b.pdf"):
        numbered_pdf(inputs / name, 2)
    for name in ("document.md", "page-0001.json"):
        (out / "a.pdf" / name).mkdir(parents=True)
    said = run("parse", inputs, "-o", out, status=1).stderr
    assert "document.md" in said
    assert "page-0001.json" in said
    assert [entry["status"] for entry in report_of(out).values()] == ["partial", "ok"]
    assert (out / "a.pdf" / "page-0001.md").is_file()


def test_an_earlier_output_folder_is_no_input(tmp_path):
    numbered_pdf(tmp_path / "in" / "a.pdf", 1)
    numbered_pdf(tmp_path / "in" / "searchable.pdf", 1)
    run("parse", tmp_path / "in", "-o", tmp_path / "in" / "old", "-f", "pdf,overlay,docx,html")
    assert "was skipped" not in run("parse", tmp_path / "in", "-o", tmp_path / "out").stderr
    assert list(report_of(tmp_path / "out")) == ["a.pdf", "searchable.pdf"]


def test_skipped_documents_are_named_and_clutter_is_only_counted(tmp_path):
    inputs, names = tmp_path / "in", ["fares.xlsb", "photo.JXL", "scan.psd"]
    numbered_pdf(inputs / "a.pdf", 1)
    for name in (*names, ".DS_Store", "~$letter.docx"):
        (inputs / name).write_bytes(b"\0\0\0\1")
    said = run("parse", inputs, "-o", tmp_path / "out").stderr
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert [file["path"] for file in report["skipped_documents"]] == [str(inputs / name) for name in names]
    assert report["skipped"] == 5
    assert all(name in said for name in names)
    assert ".DS_Store" not in said
