"""What only goes wrong on Windows: open files, its rules for names, wildcards and code pages."""

import pytest

from pagelift.system.windows import LONGEST_PATH, allowed_name, is_inside
from tests.helpers import SAMPLES, numbered_pdf, pages_of, report_of, run
from tests.platforms import windows_only


@pytest.mark.parametrize(
    ("name", "allowed"),
    [
        ("con.pdf", "_con.pdf"),
        ("LPT1", "_LPT1"),
        ("contract.pdf", "contract.pdf"),
        ("what? 12:30.pdf", "what_ 12_30.pdf"),
        ("notes.", "notes_"),
    ],
)
def test_the_nearest_name_that_windows_allows(name, allowed):
    assert allowed_name(name) == allowed


@pytest.mark.parametrize(
    "name", ["../a.md", "/a.md", "..\\a.md", "C:a.md", "C:\\a.md", "\\\\host\\share\\a.md"]
)
def test_a_manifest_cannot_name_a_file_outside_its_folder(name):
    assert not is_inside(name)
    assert is_inside("figures/page-0001-1.png")


@windows_only
def test_a_workbook_that_is_open_elsewhere_costs_only_that_file(tmp_path):
    source, out = numbered_pdf(tmp_path / "a.pdf", 1), tmp_path / "out"
    arguments = "parse", source, numbered_pdf(tmp_path / "b.pdf", 1), "-o", out, "-f", "md,xlsx"
    run(*arguments)
    workbook = out / "a.pdf" / "tables.xlsx"
    before = workbook.read_bytes()
    source.write_bytes((SAMPLES / "report.pdf").read_bytes())
    with workbook.open("rb"):
        assert "close it there and run this again" in run(*arguments, status=1).stderr
    assert workbook.read_bytes() == before
    assert "Harbour Ferry" in (out / "a.pdf" / "document.md").read_text()
    assert report_of(out)["b.pdf"]["status"] == "ok"
    run(*arguments)
    assert workbook.read_bytes() != before


@windows_only
@pytest.mark.parametrize("name", ["con.pdf", "nul.2024.pdf", "minutes 12:30?.pdf"])
def test_a_name_that_windows_refuses_gets_a_folder_all_the_same(name, tmp_path):
    content = numbered_pdf(tmp_path / "a.pdf", 1).read_bytes()
    run("parse", "-", "--name", name, "-o", tmp_path / "out", stdin=content)
    (document,) = tmp_path.glob("out/*/document.md")
    assert allowed_name(document.parent.name) == document.parent.name
    assert "sheet 1" in document.read_text()


@windows_only
def test_no_path_of_the_output_is_too_long_to_open(tmp_path):
    room = LONGEST_PATH - len(str(tmp_path / "in" / "deep" / ".pdf"))
    numbered_pdf(tmp_path / "in" / "deep" / f"{'n' * room}.pdf", 1)
    arguments = "parse", tmp_path / "in", "-o", tmp_path / "out"
    run(*arguments)
    assert len(list(tmp_path.glob("out/**/document.md"))) == 1
    assert max(len(str(path)) for path in tmp_path.glob("out/**/*")) <= LONGEST_PATH
    assert "kept 1 finished page" in run(*arguments).stderr


@windows_only
def test_wildcards_that_the_shell_leaves_are_expanded(tmp_path):
    for name in ("a.pdf", "b [1].pdf"):
        numbered_pdf(tmp_path / name, 1)
    assert [page["source"] for page in pages_of("*.pdf", cwd=tmp_path)] == ["a.pdf", "b [1].pdf"]
    assert [page["source"] for page in pages_of("b [1].pdf", cwd=tmp_path)] == ["b [1].pdf"]


@windows_only
def test_pipes_get_utf8_whatever_the_code_page(tmp_path):
    assert "港口.pdf" in run("parse", "港口.pdf", cwd=tmp_path, status=1).stderr
    (tmp_path / "港口").mkdir()
    assert "港口" in run("doctor", "--models-dir", tmp_path / "港口").stdout
