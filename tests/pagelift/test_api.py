import subprocess
import sys

import pytest

import pagelift
from tests.helpers import SAMPLES, numbered_pdf, text_of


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
    assert (done.returncode, done.stdout, done.stderr) == (0, b"1\n", b"")
