"""Structured files through the command and the Python API, and the files that are refused."""

import json
import shutil
import subprocess
import sys
import zipfile

import docx
import pytest

import pagelift
from pagelift.records.errors import InputError, LimitError
from tests.helpers import CASES, ROOT, SAMPLES, numbered_pdf, report_of, results, run, text_png
from tests.office import WITHOUT_LIBREOFFICE, epub, message, p, pages_in, repacked, tbl, tr, word


def test_a_mixed_folder_is_written_in_every_format_resumed_and_exported(tmp_path):
    def describe(document):
        document.core_properties.title, document.core_properties.author = "Harbour notes", "Harbour office"
        document.add_picture(str(text_png(tmp_path / "a.png", "")))

    folder, out = tmp_path / "in", tmp_path / "in" / "out"
    body = (
        p("Fares", style="Heading1"),
        tbl(tr("Route", "Fare"), tr("North", "12.50")),
        p('<w:r><w:br w:type="page"/></w:r>', "Later."),
    )
    word(folder / "notes.docx", *body, change=describe)
    epub(folder / "book.epub", "<h1>The crossing</h1>")
    shutil.copy(CASES / "slide_chart_values.pptx", folder)
    shutil.copy(SAMPLES / "report.pdf", folder)
    (folder / "~$notes.docx").write_bytes(b"a lock")
    (folder / "page.php").write_text("<html>A program's source")
    arguments = "parse", folder, "-o", out, "-f", "json,md,txt,doc,chunks,html,csv,xlsx,docx,overlay"
    assert "warning" not in run(*arguments, env=WITHOUT_LIBREOFFICE).stderr.lower()
    assert report_of(out).keys() == {"book.epub", "notes.docx", "report.pdf", "slide_chart_values.pptx"}
    first = results(out)
    metadata = json.loads(first["notes.docx/document.json"])["metadata"]
    assert (metadata["title"], metadata["authors"]) == ("Harbour notes", ["Harbour office"])
    assert json.loads(first["notes.docx/page-0001.json"])["blocks"][0]["lines"][0]["origin"] == "file"
    assert b"12.50" in first["notes.docx/tables/page-0001-1.csv"]
    assert b"data:image/png" in first["notes.docx/document.html"]
    assert docx.Document(out / "notes.docx" / "document.docx").inline_shapes[0].width.pt > 100
    assert "Parsed 0 pages of 4 files" in run(*arguments).stderr
    for name in first:
        (out / name).unlink()
    run("export", out, *arguments[-2:], env=WITHOUT_LIBREOFFICE)
    assert results(out) == first
    assert run("parse", "-", "--pages", "2", stdin=(folder / "notes.docx").read_bytes()).stdout == "Later.\n"


@pytest.fixture
def mail(tmp_path):
    forwarded = message(
        "Earlier",
        "The first message.",
        [("notes.docx", word(tmp_path / "a.docx", p("Inner notes.")).read_bytes())],
    )
    attachments = [
        ("fares", numbered_pdf(tmp_path / "fares.pdf", 2).read_bytes()),
        ("old.zip", b"PK"),
        ("earlier.eml", forwarded),
    ]
    (tmp_path / "a.eml").write_bytes(message("Fares", "See the files.", attachments).as_bytes())
    return tmp_path / "a.eml"


ATTACHED = [
    "a.eml.attachments/fares.pdf",
    "a.eml.attachments/earlier.eml",
    "a.eml.attachments/earlier.eml.attachments/notes.docx",
]


def test_attachments_are_documents_of_their_own(mail, tmp_path):
    out = tmp_path / "out"
    assert "old.zip was skipped: it is an archive" in run("parse", mail, "-o", out).stderr
    assert list(report_of(out)) == ["a.eml", *ATTACHED]
    assert b"- fares.pdf\n- old.zip\n- earlier.eml" in results(out)["a.eml/document.md"]
    assert b"sheet 2 in fares" in results(out)[f"{ATTACHED[0]}/page-0002.md"]
    assert results(out)[f"{ATTACHED[2]}/document.md"] == b"Inner notes.\n"
    assert "Parsed 0 pages of 4 files" in run("parse", mail, "-o", out).stderr
    pagelift.load(out / ATTACHED[0]).save(tmp_path / "again.pdf")
    assert (tmp_path / "again.pdf").read_bytes() == (tmp_path / "fares.pdf").read_bytes()


def test_convert_gives_the_attachments_with_the_message(mail):
    document = pagelift.convert(mail.read_bytes(), name="a.eml")
    assert document.metadata.title == "Fares"
    assert [attached.source for attached in document.attachments] == ATTACHED
    assert document.attachments[2].to_text().strip() == "Inner notes."


@pytest.mark.parametrize("make", [word, epub], ids=["docx", "epub"])
def test_an_archive_that_unpacks_past_the_limit_is_refused(make, tmp_path):
    with zipfile.ZipFile(path := make(tmp_path / "a", p("Text")), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(3_000_000))
    with pytest.raises(LimitError, match=r"limits\.unpacked_size"):
        pages_in(path, limits={"unpacked_size": "2MB"})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda xml: xml.replace(b"?>", b'?><!DOCTYPE d [<!ENTITY e "expanded">]>', 1).replace(
                b"Text", b"&e;"
            ),
            "declares XML entities",
        ),
        (lambda xml: xml[:-40], "damaged or truncated"),
        (lambda xml: b"<other/>", "it has no body"),
        (lambda xml: None, "damaged or truncated"),
    ],
    ids=["entities", "cut short", "no body", "missing"],
)
def test_a_bad_part_is_refused_with_the_cause(change, cause, tmp_path):
    path = repacked(
        word(tmp_path / "a.docx", p("Text")),
        lambda name, xml: change(xml) if name == "word/document.xml" else xml,
    )
    with pytest.raises(InputError, match=cause):
        pages_in(path)


def test_a_download_that_was_cut_short_is_refused(tmp_path):
    (tmp_path / "a.docx").write_bytes(word(tmp_path / "a.docx", p("Text")).read_bytes()[:3000])
    with pytest.raises(InputError, match="the Office file is damaged or truncated"):
        pages_in(tmp_path / "a.docx")


def test_parsing_a_pdf_imports_none_of_these_readers_libraries():
    code = (
        f"import sys, tests.helpers as h; h.parse_here({str(SAMPLES / 'report.pdf')!r}); print(*sys.modules)"
    )
    modules = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert not {"pptx", "openpyxl", "xlrd", "xlfmt", "w3lib", "cssselect2"} & set(modules.stdout.split())
