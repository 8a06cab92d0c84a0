"""`outline`, `search` and `read` on a stored folder, and the same from Python."""

import json
import shutil
import stat
import subprocess

import pytest

import pagelift
from tests.helpers import CASES, SAMPLES, results, run, run_with_small_disk, start, write_pdf
from tests.platforms import needs_modes, needs_rlimit


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    write_pdf(folder / "in" / "sub" / "notes.pdf", "<p>The password is swordfish, down to -40 degrees.</p>")
    for file in (SAMPLES / "report.pdf", CASES / "chinese_digital.pdf", CASES / "vertical_japanese.pdf"):
        shutil.copy(file, folder / "in")
    run("parse", folder / "in", "-o", folder / "out", "-f", "json,md,chunks,doc", "--workers", "1")
    return folder


@pytest.fixture
def out(parsed, tmp_path):
    """A copy with no index."""
    shutil.copytree(parsed, tmp_path / "copy")
    return tmp_path / "copy" / "out"


def records(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--json", **options).stdout.splitlines()]


def sources(folder, query, **options):
    return [hit["source"] for hit in records("search", folder, query, **options)]


def index_of(out):
    return out / ".pagelift" / "search.sqlite"


def test_the_outline_is_that_of_the_document_json(out):
    entries = json.loads((out / "report.pdf" / "document.json").read_bytes())["outline"]
    listed = [entry for entry in records("outline", out) if entry["source"] == "report.pdf"]
    assert listed == [{"source": "report.pdf", **entry} for entry in entries]
    assert list(listed[0]) == ["source", "id", "level", "text", "page"]
    lines = [line.split() for line in run("outline", out / "report.pdf").stdout.splitlines()]
    assert [entries[1]["id"], "1", "Summary", "(page", "1)"] in lines
    assert records("outline", out / "report.pdf", "--depth", "1") == listed[:1]


def test_a_hit_is_a_chunk_and_its_id_reads_its_section(out):
    before = results(out)
    (hit,) = records("search", out, "room for a bicycle", "-n", "1")
    assert hit in map(json.loads, (out / "report.pdf" / "chunks.jsonl").read_bytes().splitlines())
    assert run("search", out, "bicycle").stdout.startswith(
        f"{hit['id']}  page 1  Harbour Ferry Annual Review > 1 Summary\n    "
    )
    section = run("read", out, "--section", hit["id"]).stdout
    assert section.startswith("# Harbour Ferry Annual Review\n\n## 1 Summary\n\n")
    assert "bicycles" in section
    assert "## 2" not in section
    assert results(out) == before


def test_pages_are_read_under_their_headings(out):
    part = run("read", out / "report.pdf", "--pages", "2", "--page-marks").stdout
    assert part.startswith("# Harbour Ferry Annual Review\n\n<!-- page 2 -->\n\n## 4 Costs")


@pytest.mark.parametrize(
    ("name", "query"), [("chinese_digital.pdf", "照明设备"), ("vertical_japanese.pdf", "開館の時間")]
)
def test_chinese_and_japanese(out, name, query):
    assert sources(out, query) == [name]


def test_a_folder_limits_the_search(out):
    assert sources(out / "sub", "swordfish bicycles") == ["sub/notes.pdf"]
    assert sources(out / "report.pdf", "swordfish bicycles") == ["report.pdf"]


def test_a_query_may_begin_with_a_dash(out):
    assert sources(out, "-40")[0] == "sub/notes.pdf"


def test_no_hit_is_no_error(out):
    done = run("search", out, "zeppelin")
    assert (done.stdout, done.stderr.strip()) == ("", "No passage has any of those words.")


def test_a_search_with_a_current_index_neither_writes_it_nor_loads_the_parser(out):
    sources(out, "ferry")
    before = index_of(out).stat().st_mtime_ns
    imports = run("search", out, "ferry", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert modules & {"sqlite3", "numpy", "pagelift.records.page", "pymupdf", "onnxruntime"} == {"sqlite3"}
    assert index_of(out).stat().st_mtime_ns == before


def test_the_index_follows_a_correction_and_a_deleted_folder(out):
    assert sources(out, "swordfish") == ["sub/notes.pdf"]
    file = out / "sub" / "notes.pdf" / "page-0001.json"
    page = json.loads(file.read_bytes())
    page["blocks"][0]["text"] = "The password is marlin."
    file.write_text(json.dumps(page))
    assert (sources(out, "marlin"), sources(out, "swordfish")) == (["sub/notes.pdf"], [])
    shutil.rmtree(out / "sub")
    assert sources(out, "marlin") == []


def test_a_parse_takes_a_changed_inputs_old_text_out_of_the_index(tmp_path):
    out, inputs = tmp_path / "out", tmp_path / "in"
    write_pdf(inputs / "a.pdf", "<p>The password is swordfish.</p>")
    run("parse", inputs, "-o", out)
    assert sources(out, "swordfish") == ["a.pdf"]
    write_pdf(inputs / "a.pdf", "<p>The password was removed.</p>")
    write_pdf(inputs / "b.pdf", "<p>Nothing was removed here.</p>")
    run("parse", inputs, "-o", out, "--workers", "1")
    assert b"swordfish" not in index_of(out).read_bytes()
    assert sorted(sources(out, "removed")) == ["a.pdf", "b.pdf"]


def test_an_invalid_edit_is_an_error_and_the_rest_is_searched(out):
    (out / "report.pdf" / "page-0002.json").write_text("{")
    for _ in range(2):  # the second time, from the index
        done = run("search", out, "swordfish", status=1)
        assert "page-0002.json" in done.stderr
        assert done.stdout.startswith("sub/notes.pdf#p1-0")
    assert "page-0002.json" in run("read", out / "report.pdf", "--pages", "2", status=1).stderr


def test_a_damaged_index_is_built_again(out):
    index_of(out).write_bytes(b"not a database" * 100)
    assert sources(out, "swordfish") == ["sub/notes.pdf"]
    assert index_of(out).read_bytes().startswith(b"SQLite")


def test_searches_may_build_the_index_at_once(out):
    searches = [start("search", out, "swordfish", stdout=subprocess.PIPE) for _ in range(3)]
    assert [(one.communicate()[0][:13], one.returncode) for one in searches] == [(b"sub/notes.pdf", 0)] * 3


@needs_rlimit
def test_a_full_disk_does_not_stop_a_search(out):
    done = run_with_small_disk("search", out, "swordfish", largest_file=2000)
    assert done.stdout.startswith("sub/notes.pdf")
    assert "temporary index" in " ".join(done.stderr.split())


@needs_modes
def test_only_its_owner_can_read_the_index(out):
    sources(out, "ferry")
    assert stat.S_IMODE(index_of(out).stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("search", "in", "ferry"), "not a folder that `pagelift parse -o` wrote"),
        (("outline", "in/report.pdf"), "it is a file"),
        (("outline", "nowhere"), "no such folder"),
        (("search", "out", " "), "the query is empty"),
        (("read", "out", "--pages", "1"), "not one document's folder"),
        (("read", "out/report.pdf"), "either --section ID or --pages"),
    ],
)
def test_a_mistake_is_named(parsed, arguments, message):
    assert message in " ".join(run(*arguments, cwd=parsed, status=2).stderr.split())


def test_a_document_searches_and_reads_as_the_commands_do(out):
    folder = out / "report.pdf"
    document = pagelift.load(folder)
    hits = document.search("ferry passengers", count=3)
    assert len(hits) == 3
    assert [hit.model_dump(mode="json") for hit in hits] == records(
        "search", folder, "ferry passengers", "-n3"
    )
    assert document.section(hits[0].id) == run("read", folder, "--section", hits[0].id).stdout
    assert document.section(pages=[2]) == run("read", folder, "--pages", "2").stdout
