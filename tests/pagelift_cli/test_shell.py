"""Manners in a shell."""

import contextlib
import json
import os
import re
import subprocess
import sys

import pymupdf
import pytest
from typer.testing import CliRunner

from pagelift import __version__
from pagelift_cli.app import app
from pagelift_cli.main import COMMANDS
from tests.helpers import FAULTS, SAMPLES, WINDOWS, command, home_at, numbered_pdf, pages_of, run, start
from tests.platforms import needs_pty

REPORT = SAMPLES / "report.pdf"


def on_a_terminal(*arguments, **env):
    ours, theirs = os.openpty()
    shown = b""
    with subprocess.Popen(
        command(*arguments), stderr=theirs, env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    ):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how a terminal says that it has ended
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def imports_of(*arguments):
    lines = run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    return {
        line.rpartition("|")[2].strip().partition(".")[0] for line in lines if line.startswith("import time:")
    }


@pytest.mark.parametrize("name", ["", *sorted(COMMANDS), "models", "models list", "models pull"])
def test_help_shows_no_python_type_and_cuts_no_summary_short(name):
    shown = CliRunner().invoke(app, [*name.split(), "--help"], prog_name="pagelift")
    assert shown.exit_code == 0
    usage = shown.stdout.splitlines()[0]
    assert re.fullmatch(r"Usage: pagelift[a-z ]* \[OPTIONS\]( ([A-Z/]+|\[[A-Z]+\])(\.\.\.)?)*", usage)
    assert not re.search(r"<\w|x[<>]=|[a-z]\.\.\.", shown.stdout)


def test_help_also_works_as_a_command(tmp_path):
    assert run("help", "search", cwd=tmp_path).stdout.startswith("Usage: pagelift search ")


def test_help_has_examples_and_imports_no_model_code():
    assert "pagelift parse papers/ -o out" in run("--help").stdout
    assert not imports_of("parse", "--help") & {"numpy", "pymupdf", "onnxruntime", "paddlex"}


def test_a_born_digital_run_loads_no_code_for_opening_models_or_reading_pixels():
    lines = run("parse", REPORT, "-v", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    modules = {line.rpartition("|")[2].strip().removeprefix("pagelift.") for line in lines}
    assert "pipeline" in modules  # the worker's imports are seen too
    assert not modules & {
        "inference.opening",
        "inference.shared.client",
        "ocr.page",
        "ocr.seal",
        "ocr.strays",
    }


def test_a_born_digital_run_imports_neither_paddlex_nor_an_extra():
    imported = imports_of("parse", REPORT, "-v")
    assert "cv2" in imported  # the worker's imports are seen too
    assert not imported & {
        "paddlex",
        "paddle",
        "onnxruntime",
        "openvino",
        "ray",
        "fastapi",
        "huggingface_hub",
    }
    assert not imported & {
        "docx",
        "xlsxwriter",
        "fontTools",
        "pandas",
        "pptx",
        "openpyxl",
        "xlrd",
        "w3lib",
        "cssselect2",
    }


def test_version_schema_and_completion():
    assert run("--version").stdout == f"pagelift {__version__}\n"
    assert json.loads(run("schema").stdout)["properties"].keys() == {
        *pages_of(REPORT)[0],
        "fields",
        "annotations",
        "origin",
        "notices",
        "checked",
    }
    words = {"_PAGELIFT_COMPLETE": "complete_bash", "COMP_WORDS": "pagelift pa", "COMP_CWORD": "1"}
    assert run(env=words).stdout.split() == ["parse"]


def test_without_an_output_folder_no_file_is_written(tmp_path):
    done = run("parse", REPORT, SAMPLES / "scan.jpg", cwd=tmp_path, env=home_at(tmp_path))
    assert done.stdout.startswith("# Harbour Ferry Annual Review\n")
    assert "Harbour Ferry Company" not in done.stdout
    assert list(tmp_path.iterdir()) == []
    assert "Harbour Ferry Company" in run("parse", REPORT, "--keep-headers").stdout


def test_pages_stream_in_order(tmp_path):
    files = [numbered_pdf(tmp_path / f"{name}.pdf", 9) for name in "ba"]
    pages = pages_of(files[0], "-", files[1], "--pages", "2-3,8-", "-j", "2", stdin=REPORT.read_bytes())
    wanted = [*(("b.pdf", n) for n in (2, 3, 8, 9)), ("stdin", 2), *(("a.pdf", n) for n in (2, 3, 8, 9))]
    assert [(page["source"], page["page"]) for page in pages] == wanted


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\0"])
def test_files_from(separator, tmp_path):
    names = [str(numbered_pdf(tmp_path / name, 1)) for name in ("a b.pdf", "c.pdf")]
    pages = pages_of("--files-from", "-", stdin=separator.join([*names, ""]).encode())
    assert [page["source"] for page in pages] == ["a b.pdf", "c.pdf"]


def test_files_from_ignores_blank_lines_and_stray_spaces(tmp_path):
    for name in ("a.pdf", "b.pdf", " b.pdf"):
        numbered_pdf(tmp_path / name, 1)
    pages = pages_of("--files-from", "-", stdin=b"  \n a.pdf \t\r\n\t\n b.pdf\n", cwd=tmp_path)
    assert [page["source"] for page in pages] == ["a.pdf", " b.pdf"]


def test_files_are_written_though_nobody_reads_the_messages(tmp_path):
    with pymupdf.open(numbered_pdf(tmp_path / "a.pdf", 2)) as document:
        document[0].add_redact_annot((72, 72, 99, 99))  # for a warning, and a page to review
        document.saveIncr()
    reader, writer = os.pipe()
    os.close(reader)
    for *arguments, result in (
        ("parse", "a.pdf", "-o", "out", "out/a.pdf/document.md"),
        ("export", "out", "-f", "txt", "out/a.pdf/document.txt"),
        ("review", "out", "--html", "review.html", "review.html"),
    ):
        env = {**os.environ, "PYTHONUNBUFFERED": "1"}
        done = subprocess.run(command(*arguments), stdout=writer, stderr=writer, cwd=tmp_path, env=env)
        assert (done.returncode, (tmp_path / result).is_file()) == (0, True)
    os.close(writer)


def test_a_reader_that_leaves_early_ends_the_run_quietly(tmp_path):
    with start("parse", numbered_pdf(tmp_path / "a.pdf", 300), "-q", stdout=subprocess.PIPE) as process:
        assert b"sheet 1" in process.stdout.readline()
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


@needs_pty
def test_a_terminal_gets_a_bar_and_no_color_is_honoured(tmp_path):
    arguments = "parse", REPORT, tmp_path / "absent.pdf", "-o", tmp_path / "out", "--force"
    colour = re.compile(r"\x1b\[[\d;]*3\d(;\d+)*m")
    shown = on_a_terminal(*arguments)
    assert colour.search(shown)
    assert re.search(r"━.* files, .* pages", shown)
    assert not colour.search(on_a_terminal(*arguments, NO_COLOR="1"))
    assert "\x1b" not in run(*arguments, status=1).stderr


def test_a_files_name_stays_text_on_the_terminal(tmp_path):
    done = run("parse", "[red]a\x1b[2J\n.pdf", "-q", cwd=tmp_path, status=1)
    cause = "Invalid name" if WINDOWS else "No such file or directory"
    assert done.stderr == f"error: [red]a\\x1b[2J\\n.pdf: {cause}\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no input"),
        ([REPORT, "-f", "html"], "needs -o DIR"),
        ([REPORT, "-f", "jsn"], "did you mean 'json'"),
        ([REPORT, "-c", "absent.yaml"], "absent.yaml: no such file or preset"),
        ([REPORT, "--backend", "dte=paddle"], "did you mean 'det'"),
        ([REPORT, "--backend", "detection=paddle"], "did you mean 'det'"),
        ([REPORT, "--device", "cuda"], "error: --device: 'cuda' is not"),
        ([REPORT, "--set", "stages.table.enable=false"], "did you mean 'enabled'"),
        (["-", "--files-from", "-"], "only once"),
    ],
)
def test_bad_usage_is_exit_2(arguments, message):
    assert message in run("parse", *arguments, status=2).stderr


def test_an_input_with_no_command_is_parsed(tmp_path):
    assert run(REPORT).stdout == run("-q", REPORT).stdout == run("parse", REPORT).stdout
    assert re.search("nowhere.pdf: (No such file|File not found)", run("nowhere.pdf", status=1).stderr)
    assert "No such command 'prase'" in run("prase", REPORT, status=2).stderr


def test_a_url_is_refused_with_advice():
    assert "does not fetch URLs" in run("parse", "https://example.invalid/a.pdf", status=1).stderr


def test_the_summary_names_the_runtime_of_each_stage():
    assert "Ran layout on numpy, cpu, fp32." in run("parse", REPORT, "--ocr", "never").stderr


def test_no_command_is_taken_for_an_input():
    assert {entry.callback.__name__ for entry in app.registered_commands} == COMMANDS


def test_an_output_that_looks_like_a_file_is_a_folder_with_a_warning(tmp_path):
    done = run("parse", REPORT, "-o", "my one.md", cwd=tmp_path)
    assert "leave out -o and add: -f md > 'my one.md'" in done.stderr
    assert (tmp_path / "my one.md" / "report.pdf" / "document.md").is_file()
    assert "gets a document.docx" in run("parse", REPORT, "-o", "one.docx", cwd=tmp_path).stderr


@needs_pty
def test_the_bar_has_one_total_and_names_the_file_in_hand(tmp_path):
    for number, pages in enumerate([1, 1, 1, 1, 1, 1, 9]):
        numbered_pdf(tmp_path / "in" / f"slow{number}.pdf", pages)
    (tmp_path / "in" / "truncated.pdf").touch()
    shown = on_a_terminal(
        "parse", tmp_path / "in", "-o", tmp_path / "out", "-j", "1", COLUMNS="120", **FAULTS
    )
    assert set(re.findall(r"\d+/(\d+) pages", shown)) == {"15"}
    assert re.search(r"6/8 files, [6-9]/15 pages.*: slow6.pdf", shown)


def test_a_chunk_size_that_is_too_small_is_refused():
    assert "at least 50" in run("parse", REPORT, "-f", "chunks", "--chunk-size", "0", status=2).stderr


def test_the_main_process_loads_numpy_with_one_thread_and_collects_garbage():
    script = """
import atexit, gc, os, sys
def watch(event, details):
    if event == "import" and details[0] == "numpy":
        print("threads:", os.environ["OPENBLAS_NUM_THREADS"], file=sys.stderr)
sys.addaudithook(watch)
atexit.register(lambda: print("collecting:", gc.isenabled(), file=sys.stderr))
from pagelift_cli.main import run
run()
"""
    command = [sys.executable, "-c", script, "parse", REPORT, "-q"]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "8"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert result.stderr.splitlines() == ["threads: 1", "collecting: True"]
