"""Word, PowerPoint and EPUB files as input, through the real LibreOffice."""

# ruff: noqa: E501 (XML)

import json
import shutil
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from pagelift.inputs.office import libreoffice
from tests.helpers import PAGELIFT, PROSE, SAMPLES, WINDOWS, label_png, report_of, results, run

needs_libreoffice = pytest.mark.skipif(bool(libreoffice.obstacle("impress")), reason="needs LibreOffice")
WITHOUT_LIBREOFFICE = {"PATH": str(Path(PAGELIFT).parent)}
NAMESPACES = " ".join(
    [
        *(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name.replace("draw", "drawing")}:1.0"'
            for name in ("office", "text", "draw", "script", "presentation")
        ),
        'xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"',
        'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dom="http://www.w3.org/2001/xml-events"',
    ]
)


def open_document(path, kind, body, scripts="", parts=()):
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    content = f"<office:document-content {NAMESPACES}>{scripts}<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    parts = {"content.xml": content, **dict(parts)}
    entries = "".join(
        f'<manifest:file-entry manifest:full-path="{name}" manifest:media-type="{own_type}"/>'
        for name, own_type in {"/": media_type, **dict.fromkeys(parts, "text/xml")}.items()
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", media_type)
        space = "urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"
        archive.writestr(
            "META-INF/manifest.xml",
            f'<manifest:manifest xmlns:manifest="{space}">{entries}</manifest:manifest>',
        )
        for name, text in parts.items():
            archive.writestr(name, text)
    return path


def saved_as(suffix, source, folder):
    profile = f"-env:UserInstallation={(source.parent / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--convert-to", suffix, "--outdir", folder, source],
        check=True,
        capture_output=True,
    )


def word_file(path):
    document = docx.Document()
    document.core_properties.title, document.core_properties.author = "Harbour notes", "Harbour office"
    document.add_heading("Fares", 1)
    paragraph = document.add_paragraph(PROSE * 3)
    document.add_comment(paragraph.runs, "Check this figure.", author="Reviewer")
    path.parent.mkdir(exist_ok=True)
    document.save(path)
    return path


def epub(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/epub+zip")
        archive.writestr(
            "META-INF/container.xml",
            '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        )
        archive.writestr(
            "book.opf",
            "<package><metadata><title>Ferry tales</title></metadata>"
            '<manifest><item id="a" href="a.xhtml"/></manifest><spine><itemref idref="a"/></spine></package>',
        )
        archive.writestr("a.xhtml", f"<html><body><h1>The crossing</h1><p>{PROSE * 3}</p></body></html>")
    return path


@needs_libreoffice
def test_a_mixed_folder_parses_and_resumes_with_one_command(tmp_path):
    folder, out = tmp_path / "in", tmp_path / "in" / "out"
    word_file(folder / "notes.docx")
    epub(folder / "book.epub")
    shutil.copy(SAMPLES / "report.pdf", folder)
    label_png(folder / "label.png", "North quay")
    (folder / "~$notes.docx").write_bytes(b"a lock")
    frame = '<draw:frame svg:x="2cm" svg:y="6cm" svg:width="20cm" svg:height="3cm"><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>'
    slides = "".join(
        f"<draw:page>{frame.format(text)}</draw:page>" for text in ("Winter timetable", "Summer fares")
    )
    saved_as("pptx", open_document(tmp_path / "slides.odp", "presentation", slides), folder)
    arguments = "parse", folder, "-o", out, "-f", "json,md,doc,docx,pdf"
    run(*arguments)
    assert report_of(out).keys() == {"book.epub", "label.png", "notes.docx", "report.pdf", "slides.pptx"}
    first = results(out)
    assert first["notes.docx/document.md"].decode() == f"# Fares\n\n{(PROSE * 3).strip()}\n"
    assert b"Summer fares" in first["slides.pptx/page-0002.md"]
    assert first["book.epub/document.md"].startswith(b"# The crossing")
    metadata = json.loads(first["notes.docx/document.json"])["metadata"]
    assert (metadata["title"], metadata["authors"], metadata["created"][:4]) == (
        "Harbour notes",
        ["Harbour office"],
        "2013",
    )
    assert json.loads(first["notes.docx/page-0001.json"])["annotations"][0]["text"] == "Check this figure."
    assert "Parsed 0 pages of 5 files" in run(*arguments).stderr
    assert results(out) == first


@pytest.fixture
def server():
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def parse_request(self):
            asked.append(self.raw_requestline)
            return super().parse_request()

    with HTTPServer(("127.0.0.1", 0), Handler) as own:
        threading.Thread(target=own.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{own.server_port}", asked
        own.shutdown()


@needs_libreoffice
def test_no_macro_runs_and_no_linked_file_or_address_is_loaded(server, tmp_path):
    (address, asked), folder = server, tmp_path / "in"
    folder.mkdir()
    (tmp_path / "private.txt").write_text("a private line")
    picture = label_png(tmp_path / "private.png", "A private picture")
    links = [f"{address}/a.png", picture.as_uri(), f"{address}/a.odt", (tmp_path / "private.txt").as_uri()]
    size = 'svg:width="12cm" svg:height="3cm" text:anchor-type="as-char"'
    body = "<text:p>The open text.</text:p>" + "".join(
        f'<text:p><draw:frame {size}><draw:image xlink:href="{link}" xlink:type="simple"/></draw:frame>'
        f'<draw:frame {size}><draw:floating-frame xlink:href="{link}" xlink:type="simple"/></draw:frame></text:p>'
        f'<text:section text:name="s{at}"><text:section-source xlink:href="{link}" text:filter-name="Text"/><text:p/></text:section>'
        for at, link in enumerate(links)
    )
    macro = f'Sub Main\nOpen "{tmp_path}/ran" For Output As #1\nClose #1\nEnd Sub'
    call = "vnd.sun.star.script:Standard.Module1.Main?language=Basic&amp;location=document"
    scripts = (
        '<office:scripts><office:event-listeners><script:event-listener script:language="ooo:script" '
        f'script:event-name="dom:load" xlink:href="{call}"/></office:event-listeners></office:scripts>'
    )
    library = 'xmlns:library="http://openoffice.org/2000/library"'
    basic = {
        "Basic/script-lc.xml": f'<library:libraries {library}><library:library library:name="Standard"/></library:libraries>',
        "Basic/Standard/script-lb.xml": f'<library:library {library} library:name="Standard"><library:element library:name="Module1"/></library:library>',
        "Basic/Standard/Module1.xml": f'<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1">{macro}</script:module>',
    }
    open_document(folder / "linked.odt", "text", body, scripts, basic)
    document = docx.Document()
    document.add_paragraph("The open text.")
    for link in links[:2]:
        blip = document.add_picture(str(label_png(tmp_path / "blank.png", "")))._inline.xpath(".//a:blip")[0]
        del blip.attrib[qn("r:embed")]
        blip.set(qn("r:link"), document.part.relate_to(link, RELATIONSHIP_TYPE.IMAGE, is_external=True))
    document.save(folder / "linked.docx")
    fields = "".join(
        rf'{{\field{{\*\fldinst INCLUDEPICTURE "{link}" \\d}}{{\fldrslt }}}}' for link in links[:2]
    )
    (folder / "linked.rtf").write_text(rf"{{\rtf1 The open text.\par {fields}}}")
    frames = (f'<draw:frame {size}><draw:image xlink:href="{link}"/></draw:frame>' for link in links[:2])
    open_document(folder / "linked.odp", "presentation", f"<draw:page>{''.join(frames)}</draw:page>")
    frame = f'<draw:frame {size}><draw:image xlink:href="{links[0]}" xlink:type="simple"/></draw:frame>'
    saved_as(
        "doc",
        open_document(tmp_path / "linked.odt", "text", f"<text:p>The open text.{frame}</text:p>"),
        folder,
    )
    assert asked, "LibreOffice follows the link when it is left to itself"
    asked.clear()
    markdown = run("parse", folder).stdout
    assert markdown.count("The open text.") == 4
    assert (asked, "private line" in markdown, "private picture" in markdown) == ([], False, False)
    assert not (tmp_path / "ran").exists()


def test_without_libreoffice_a_file_in_a_folder_is_skipped_and_one_by_name_is_exit_3(tmp_path):
    path = word_file(tmp_path / "in" / "notes.docx")
    skipped = run("parse", path.parent, env=WITHOUT_LIBREOFFICE).stderr
    assert "notes.docx was skipped" in skipped
    assert ("winget install" if WINDOWS else "apt install libreoffice-writer") in skipped
    assert "LibreOffice is not installed" in run("parse", path, env=WITHOUT_LIBREOFFICE, status=3).stderr


@pytest.mark.skipif(WINDOWS, reason="the stand-in for LibreOffice is a shell script")
def test_a_libreoffice_that_hangs_or_writes_nothing_fails_that_file(tmp_path):
    program = tmp_path / "soffice"
    program.write_text(f"#!/bin/sh\n[ -e {tmp_path}/seen ] && exit 0\n: > {tmp_path}/seen\n/bin/sleep 60\n")
    program.chmod(0o755)
    word_file(tmp_path / "in" / "a.docx")
    (tmp_path / "in" / "b.rtf").write_text(r"{\rtf1 Text}")
    (tmp_path / "in" / "c.docx").write_bytes((tmp_path / "in" / "a.docx").read_bytes()[:3000])
    arguments = "parse", tmp_path / "in", "-j", "1", "--set", "limits.conversion_time=1"
    errors = run(*arguments, env={"PATH": str(tmp_path)}, status=1).stderr
    assert "a.docx: LibreOffice took more than 1 s" in errors
    assert "b.rtf: LibreOffice can't open it" in errors
    assert "c.docx: the Office file is damaged" in errors
