"""Nothing that is written is more readable than its input, or outlives the run in a temporary folder."""

import signal
import subprocess

import pymupdf
import pytest

import pagelift
from tests.helpers import FAULTS, SAMPLES, numbered_pdf, run, start, wait_until
from tests.platforms import needs_modes, needs_signals


def readable_by_others(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and file.stat().st_size]
    assert files
    return [file.name for file in files if file.stat().st_mode & 0o077]


@needs_modes
def test_a_private_input_has_private_output_also_where_it_was_public_before(tmp_path):
    source, out = tmp_path / "a.pdf", tmp_path / "out"
    source.write_bytes((SAMPLES / "report.pdf").read_bytes())
    run("parse", source, "-o", out)
    assert "document.md" in readable_by_others(out)
    source.chmod(0o600)
    run("parse", source, "-o", out)
    run("export", out, "-f", "pdf,html,csv")
    assert not readable_by_others(out)
    pagelift.load(out / "a.pdf").save(tmp_path / "saved" / "loaded.md")
    pagelift.convert(source).save(tmp_path / "saved" / "converted.md")
    assert not readable_by_others(tmp_path / "saved")


@needs_modes
def test_the_clear_text_of_an_encrypted_input_is_private(tmp_path):
    with pymupdf.open(numbered_pdf(tmp_path / "a.pdf", 1)) as document:
        document.save(tmp_path / "b.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="key")
    run("parse", tmp_path / "b.pdf", "-o", tmp_path / "out", "--password", "key")
    assert not readable_by_others(tmp_path / "out")


@pytest.mark.parametrize("is_still_reading", [False, True])
@needs_signals
def test_a_hangup_leaves_no_piped_document_behind(is_still_reading, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    env = {**FAULTS, "TMPDIR": str(scratch), "HOLD_PAGES": str(scratch)}
    with start("parse", "-", env=env, stdin=subprocess.PIPE) as process:
        process.stdin.write(numbered_pdf(tmp_path / "a.pdf", 1).read_bytes())
        process.stdin.flush()
        if is_still_reading:
            wait_until(lambda: list(scratch.glob("pagelift-*/0")))
        else:
            process.stdin.close()
            wait_until(scratch.with_suffix(".pages").exists)
        process.send_signal(signal.SIGHUP)
        assert process.wait(20) == 129
    assert not list(scratch.glob("pagelift-*"))
