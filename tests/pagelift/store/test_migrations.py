"""What each earlier release stored opens whole."""

import json
import os
import shutil

import pytest

import pagelift
from tests.helpers import ROOT, SAMPLES, pages_of, results, run

FIRST_RELEASE = ROOT / "tests" / "stored" / "release-0.1"
SECOND_RELEASE = ROOT / "tests" / "stored" / "release-0.2"
THIRD_RELEASE = ROOT / "tests" / "stored" / "release-0.3"
ALL = "json,md,html,csv,overlay"


@pytest.fixture
def no_models(models_with):
    return {"PAGELIFT_MODELS_DIR": str(models_with())}


def test_what_the_first_release_stored_opens_whole(tmp_path, no_models):
    shutil.copytree(FIRST_RELEASE, tmp_path, dirs_exist_ok=True)
    out, stored = tmp_path / "out", results(FIRST_RELEASE / "out")
    page = json.loads(stored["report.pdf/page-0001.json"])
    assert pagelift.Page.model_validate(page).model_dump(mode="json") == page
    run("export", out, "-f", ALL, env=no_models)
    assert stored.items() < results(out).items()
    assert b'"North quay","5,840"' in results(out)["report.pdf/tables/page-0001-1.csv"]
    run("export", out, "-f", "md", "--keep-headers", env=no_models)
    assert b"Harbour Ferry Company" in results(out)["report.pdf/document.md"]
    run("export", out, "-f", "md", env=no_models)
    run("parse", SAMPLES / "report.pdf", "-c", tmp_path / "pipeline.yaml", "-o", out)
    assert results(out)["report.pdf/document.md"] == stored["report.pdf/document.md"]
    assert not list(out.rglob("*.edited*"))


def test_a_document_of_the_first_release_that_was_edited_is_kept(tmp_path):
    shutil.copytree(FIRST_RELEASE / "out", tmp_path / "out")
    for manifest in tmp_path.glob("out/.pagelift/*/*.receipt"):
        os.utime(manifest, (1e9, 1e9))
    (tmp_path / "out" / "report.pdf" / "document.md").write_text("mine")
    run("export", tmp_path / "out", "-f", "md")
    assert results(tmp_path / "out")["report.pdf/document.edited.md"] == b"mine"


def without_new_keys(new, old):
    if isinstance(old, dict):
        return {key: without_new_keys(new[key], value) for key, value in old.items()}
    return [without_new_keys(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


def test_what_the_second_release_stored_is_written_again_with_all_that_it_held(tmp_path, no_models):
    out = shutil.copytree(SECOND_RELEASE / "out", tmp_path / "out")
    stored = results(out)
    for name in stored:
        (out / name).unlink()
    run("export", out, "-f", "json,md,doc,chunks", "-c", SECOND_RELEASE / "pipeline.yaml", env=no_models)
    written = results(out)
    assert written.keys() == stored.keys()
    for name, data in stored.items():
        if ".json" in name:
            records = (
                (data, written[name])
                if name.endswith("json")
                else (b"[%s]" % one.strip().replace(b"\n", b",") for one in (data, written[name]))
            )
            before, after = map(json.loads, records)
            assert without_new_keys(after, before) == before, name
        else:
            assert written[name] == data, name
    assert not pagelift.load(out / "scan.jpg").errors


def test_a_run_that_the_second_release_left_unfinished_does_not_pass_for_whole(tmp_path):
    out = shutil.copytree(SECOND_RELEASE / "stopped", tmp_path / "out")
    assert 6 in pagelift.load(out / "slow.pdf").errors
    for _ in range(2):
        assert "the run was stopped" in run("export", out, "-f", "md", status=1).stderr


def test_yaml_that_names_pymupdfs_model_gets_the_built_in_one(tmp_path, no_models):
    stored = (SECOND_RELEASE / "pipeline.yaml").read_text(encoding="utf-8")
    section = "  layout:\n    enabled: true\n    model: {}\n    backend: {}\n"
    assert section.format("auto", "auto") in stored
    (tmp_path / "a.yaml").write_text(
        stored.replace(section.format("auto", "auto"), section.format("pymupdf", "onnxruntime")),
        encoding="utf-8",
    )
    page, _ = pages_of(SAMPLES / "report.pdf", "-c", tmp_path / "a.yaml", env=no_models)
    assert page["stages"]["layout"]["model"] == "pagelift"


@pytest.mark.parametrize("release", [FIRST_RELEASE, SECOND_RELEASE], ids=["0.1", "0.2"])
def test_pages_without_a_confidence_can_be_reviewed(release, tmp_path):
    shutil.copytree(release / "out", tmp_path / "out")
    assert "No page gives reason for doubt" in run("review", tmp_path / "out").stderr
    assert results(tmp_path / "out") == results(release / "out")


def test_a_word_file_that_the_third_release_printed_opens_whole_and_is_then_read_anew(tmp_path, no_models):
    shutil.copytree(THIRD_RELEASE, tmp_path, dirs_exist_ok=True)
    out, stored = tmp_path / "out", results(THIRD_RELEASE / "out")
    for name in stored:
        (out / name).unlink()
    run("export", out, "-f", "json,md", env=no_models)
    assert results(out).keys() == stored.keys()
    assert results(out)["notes.docx/document.md"] == stored["notes.docx/document.md"]
    assert len(pagelift.load(out / "notes.docx").pages) == 2
    # It has no stored break, so it is now one page, and the second printed one must go.
    run("parse", tmp_path / "in", "-o", out, env=no_models)
    assert [page.origin for page in pagelift.load(out / "notes.docx").pages] == ["file"]
    assert results(out)["notes.docx/document.md"].count(b"The last line.") == 1
    assert "notes.docx/page-0002.json" not in results(out)
