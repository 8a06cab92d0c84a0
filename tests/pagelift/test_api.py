import io
import pickle
import re
import shutil
import subprocess
import sys

import psutil
import pytest

import pagelift
from tests.helpers import FAULTS, ROOT, SAMPLES, gone, numbered_pdf, results, run, text_of
from tests.platforms import needs_fork


def test_pages_are_typed_and_survive_json():
    pages = list(pagelift.parse(SAMPLES / "report.pdf", config={"ocr": "never"}))
    assert [(page.source, page.page, page.unit) for page in pages] == [
        ("report.pdf", 1, "pt"),
        ("report.pdf", 2, "pt"),
    ]
    assert [pagelift.Page.model_validate_json(page.model_dump_json()) for page in pages] == pages


def test_wrong_settings_fail_at_the_call():
    with pytest.raises(pagelift.ConfigError, match="did you mean 'ocr'"):
        pagelift.parse(SAMPLES / "report.pdf", config={"orc": "never"})


def test_a_bad_file_is_named_after_the_good_pages(tmp_path):
    (tmp_path / "a.pdf").touch()
    numbered_pdf(tmp_path / "b.pdf", 3)
    pages = pagelift.parse(tmp_path, pages="2")
    assert "sheet 2" in text_of(next(pages))
    with pytest.raises(pagelift.InputError, match=r"a\.pdf: the file is empty"):
        next(pages)


def test_a_script_needs_no_main_guard_and_may_stop_early(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import pagelift, sys\npages = pagelift.parse(sys.argv[1])\nprint(next(pages).page)\n")
    done = subprocess.run(
        [sys.executable, script, numbered_pdf(tmp_path / "a.pdf", 30)], capture_output=True, timeout=60
    )
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"1", b"")


def test_a_parser_takes_paths_bytes_and_streams_with_the_same_workers():
    path, before = SAMPLES / "report.pdf", set(psutil.Process().children())
    with pagelift.Parser({"ocr": "never"}, workers=1) as parser, path.open("rb") as stream:
        documents = [parser.convert(path)]
        workers = set(psutil.Process().children()) - before
        documents += [
            parser.convert(source) for source in (path.read_bytes(), stream, io.BytesIO(path.read_bytes()))
        ]
        assert len(workers) == 1 and set(psutil.Process().children()) - before == workers
        for source, message in (
            (b"", "document: the file is empty"),
            ("nowhere.pdf", "nowhere.pdf"),
            (SAMPLES, "folder"),
        ):
            with pytest.raises(pagelift.InputError, match=message):
                parser.convert(source)
    assert gone(workers)
    assert [document.source for document in documents] == ["report.pdf", "document", "report.pdf", "document"]
    assert len({document.to_markdown() for document in documents}) == 1
    with pytest.raises(pagelift.ConfigError, match="closed"):
        parser.convert(path)


def test_python_export_and_parse_write_the_same_files(tmp_path):
    formats = "md,doc,chunks,txt,xlsx,docx,pdf,html"
    run("parse", SAMPLES / "report.pdf", "-o", tmp_path / "parsed", "-f", formats)
    run("parse", SAMPLES / "report.pdf", "-o", tmp_path / "exported", "-f", "md")
    run("export", tmp_path / "exported", "-f", formats)
    files = results(tmp_path / "parsed" / "report.pdf")
    assert files == results(tmp_path / "exported" / "report.pdf")
    converted = pagelift.convert((SAMPLES / "report.pdf").read_bytes(), name="report.pdf")
    for document in (
        pickle.loads(pickle.dumps(converted)),
        pagelift.load(tmp_path / "parsed" / "report.pdf"),
    ):
        assert document.to_markdown() == files["document.md"].decode()
        for name in (
            "document.json",
            "chunks.jsonl",
            "document.txt",
            "tables.xlsx",
            "document.docx",
            "searchable.pdf",
        ):
            document.save(tmp_path / "saved" / name)
            assert (tmp_path / "saved" / name).read_bytes() == files[name], name
        assert (
            "".join(c.model_dump_json() + "\n" for c in document.chunks()) == files["chunks.jsonl"].decode()
        )
    for name, file in (("doc", "document.json"), ("chunks", "chunks.jsonl"), ("txt", "document.txt")):
        unsaved = re.sub(r'(,"image":)?"figures/page-0001-1.png"', "", files[file].decode())
        assert run("parse", SAMPLES / "report.pdf", "-f", name).stdout == unsaved


def test_a_document_gives_frames_and_chunks_and_saves_with_care(tmp_path):
    source = shutil.copy(SAMPLES / "report.pdf", tmp_path)
    document = pagelift.convert(source, pages="1")
    (table,) = document.tables
    frame = table.to_dataframe()
    assert (table.caption, table.pages) == ("Table 1. Traffic by route.", [1])
    assert list(frame.columns) == ["Route", "Crossings", "Passengers", "On time"]
    assert (frame["Passengers"].sum(), frame["On time"][0]) == (412_000, 0.97)
    assert table.to_dataframe(numbers=False)["Passengers"][0] == "251,300"
    assert max(len(chunk.text) for chunk in document.chunks(size=120)) <= 120
    document.save(tmp_path / "my notes.md")
    assert "![](my%20notes-figures/page-0001-1.png)" in (tmp_path / "my notes.md").read_text()
    assert (tmp_path / "my notes-figures" / "page-0001-1.png").is_file()
    for target, message in ((source, "is the input"), (tmp_path / "a.odt", "must end in")):
        with pytest.raises(pagelift.ConfigError, match=message):
            document.save(target)


def test_load_opens_release_one_and_bare_page_files_and_writes_nothing(tmp_path):
    old = shutil.copytree(ROOT / "tests" / "stored" / "release-0.1" / "out", tmp_path / "out")
    bare = shutil.copytree(old / "report.pdf", tmp_path / "bare")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    for folder in (old / "report.pdf", bare):
        document = pagelift.load(folder)
        assert [page.model_dump_json() + "\n" for page in document.pages] == [
            file.read_text() for file in sorted(bare.glob("*.json"))
        ]
        assert document.tables[0].to_dataframe().columns[0] == "Route"
    assert before == {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    with pytest.raises(pagelift.InputError, match=r"such as .*report\.pdf"):
        pagelift.load(old)


def test_a_page_that_fails_is_named_and_costs_no_other(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("PYTHONPATH", FAULTS["PYTHONPATH"])
    document = pagelift.convert(numbered_pdf(tmp_path / "crash.pdf", 3))
    assert ([page.page for page in document.pages], list(document.errors)) == ([1, 3], [2])
    assert "crash.pdf, page 2: the worker" in caplog.text
    assert "Page 2 is missing" in document.to_markdown()


def test_a_warm_parser_follows_the_working_folder(tmp_path, monkeypatch):
    for count, folder in enumerate(("one", "two"), 1):
        numbered_pdf(tmp_path / folder / "a.pdf", count)
    monkeypatch.chdir(tmp_path / "one")
    with pagelift.Parser(workers=1) as parser:
        assert len(parser.convert("a.pdf").pages) == 1
        monkeypatch.chdir(tmp_path / "two")
        assert len(parser.convert("a.pdf").pages) == 2


@needs_fork
def test_a_parser_works_in_a_forked_child_and_afterwards_in_its_parent(tmp_path):
    program = """if True:
        import os, sys, pagelift
        parser = pagelift.Parser(workers=1)
        parser.convert(sys.argv[1])
        if os.fork():
            os.wait()
        print(len(parser.convert(sys.argv[1]).pages), flush=True)
    """
    source = numbered_pdf(tmp_path / "a.pdf", 2)
    assert subprocess.check_output([sys.executable, "-c", program, source], timeout=60).split() == [
        b"2",
        b"2",
    ]


def test_pages_may_be_given_as_numbers(tmp_path):
    source = numbered_pdf(tmp_path / "a.pdf", 4)
    with pagelift.Parser(workers=1) as parser:
        for pages, expected in (([3, 1], [1, 3]), (2, [2]), (range(3, 9), [3, 4])):
            assert [page.page for page in parser.convert(source, pages=pages).pages] == expected
        for pages in ([], [0], [1.5]):
            with pytest.raises(pagelift.ConfigError, match="pages"):
                parser.convert(source, pages=pages)
