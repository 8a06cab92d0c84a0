"""The older Office formats, through the real LibreOffice."""

# ruff: noqa: E501 (XML)

import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import docx
import psutil
import pymupdf
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from pagelift.inputs.older import libreoffice
from pagelift.records.errors import InputError
from tests.helpers import PRODUCERS, WINDOWS, gone, results, run, start, text_png, wait_until
from tests.office import WITHOUT_LIBREOFFICE, field, markdown_of, open_document, p, pages_in, word

needs_libreoffice = pytest.mark.skipif(bool(libreoffice.obstacle("impress")), reason="needs LibreOffice")
needs_shell = pytest.mark.skipif(WINDOWS, reason="the stand-in for LibreOffice is a shell script")
RTF = r"{\rtf1 Text}"


def saved_as(suffix, source, folder):
    profile = f"-env:UserInstallation={(source.parent / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--convert-to", suffix, "--outdir", folder, source],
        check=True,
        capture_output=True,
    )


def stand_in(folder, script):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "soffice").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "soffice").chmod(0o755)
    return folder / "soffice"


@needs_libreoffice
def test_saved_values_survive_the_conversion(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    symbol = r'{\field{\*\fldinst SYMBOL %d \\f "Symbol" \\s 12}{\fldrslt\f1\fs24}}'
    saved = r"{\field{\*\fldinst {\rtlch\fcs1 %s}}{\fldrslt %s}}"
    (folder / "a.rtf").write_text(
        r"{\rtf1{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}}"
        rf"50 {symbol % 109}g, {symbol % 163} 20 kg, {symbol % 45}18 {symbol % 176}C on {saved % ('DATE', '14 March 2019')}"
        rf" under {saved % ('REF gone', 'clause 7')}\par}}"
    )
    total = '<table:table-cell table:formula="{}" office:value-type="float" office:value="1500.5"><text:p>£1,500.50</text:p></table:table-cell>'
    row = '<table:table table:name="Fares"><table:table-column table:number-columns-repeated="2"/><table:table-row><table:table-cell><text:p>Total</text:p></table:table-cell>{}</table:table-row></table:table>'
    date = '<text:date text:date-value="2019-03-14">14 March 2019</text:date>'
    text = (
        f'<text:p>{date} under <text:bookmark-ref text:ref-name="gone">clause 7</text:bookmark-ref></text:p>'
    )
    open_document(folder / "a.odt", "text", text + row.format(total.format("ooow:1+1")))
    open_document(folder / "a.ods", "spreadsheet", row.format(total.format("of:=TODAY()")))
    shutil.copy(PRODUCERS / "saved_date.doc", folder / "a.doc")
    run("parse", folder, "-o", tmp_path / "out")
    written = {
        suffix: results(tmp_path / "out")[f"a.{suffix}/document.md"].decode()
        for suffix in ("rtf", "odt", "ods", "doc")
    }
    assert written["rtf"] == "50 μg, ≤ 20 kg, -18 °C on 14 March 2019 under clause 7\n"
    assert written["odt"].startswith("14 March 2019 under clause 7\n\n| Total | £1,500.50 |")
    assert written["ods"].startswith("# Fares\n\n| Total | £1,500.50 |")
    assert written["doc"] == "Dated 14.03.2019\n\nContents [Fares 7](https://example.org/)\n"


def test_an_xls_workbook_needs_no_libreoffice_and_keeps_its_saved_values():
    assert (
        markdown_of(PRODUCERS / "saved_date.xls")
        == "# Fares\n\n| Day | Fare |\n| --- | --- |\n| 14.03.2019 | £1,500.50 |"
    )
    assert pages_in(PRODUCERS / "saved_date.xls")[0].warnings == [
        "the sheet 'Costs' is hidden, and was left out"
    ]


@needs_libreoffice
def test_the_pdf_of_a_word_file_is_printed_with_its_saved_date(tmp_path):
    run(
        "parse",
        word(tmp_path / "a.docx", p(field("DATE", "14 March 2019"))),
        "-o",
        tmp_path / "out",
        "-f",
        "pdf",
    )
    with pymupdf.open(tmp_path / "out" / "a.docx" / "searchable.pdf") as printed:
        assert printed[0].get_text().strip() == "14 March 2019"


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
    picture = text_png(tmp_path / "private.png", "A private picture")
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
        blip = document.add_picture(str(text_png(tmp_path / "blank.png", "")))._inline.xpath(".//a:blip")[0]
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
    page = f'<link rel="stylesheet" href="{links[0]}"><p>The open text.</p>' + "".join(
        f'<img src="{link}"><iframe src="{link}"></iframe>' for link in links
    )
    (folder / "linked.html").write_text(page)
    run("parse", folder / "linked.docx", folder / "linked.html", "-o", tmp_path / "out", "-f", "pdf")
    markdown = run("parse", folder).stdout
    assert markdown.count("The open text.") == 5
    assert (asked, "private line" in markdown, "private picture" in markdown) == ([], False, False)
    assert not (tmp_path / "ran").exists()


def test_without_libreoffice_an_older_file_in_a_folder_is_skipped_and_one_by_name_is_exit_3(tmp_path):
    (tmp_path / "notes.rtf").write_text(RTF)
    skipped = run("parse", tmp_path, env=WITHOUT_LIBREOFFICE).stderr
    assert "notes.rtf was skipped" in skipped
    assert ("winget install" if WINDOWS else "apt install libreoffice-writer") in skipped
    assert (
        "LibreOffice is not installed"
        in run("parse", tmp_path / "notes.rtf", env=WITHOUT_LIBREOFFICE, status=3).stderr
    )


@needs_shell
def test_libreoffice_is_found_in_the_vendors_folder_and_a_snap_works_in_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(
        libreoffice, "_USUAL_PLACES", [f"{tmp_path}/snap/bin/soffice", f"{tmp_path}/opt/libreoffice*/soffice"]
    )
    vendors = stand_in(tmp_path / "opt" / "libreoffice24.8", "")
    assert libreoffice.program() == vendors
    stand_in(tmp_path / "snap" / "bin", f'echo "$@" > {tmp_path}/arguments')
    (tmp_path / "a.rtf").write_text(RTF)
    with pytest.raises(InputError, match="can't open it"):
        pages_in(tmp_path / "a.rtf")
    assert f"--outdir {tmp_path}/snap/libreoffice/common/" in (tmp_path / "arguments").read_text()


@needs_shell
def test_a_libreoffice_that_hangs_or_writes_nothing_fails_that_file(tmp_path):
    stand_in(tmp_path, f"[ -e {tmp_path}/seen ] && exit 0\n: > {tmp_path}/seen\n/bin/sleep 60")
    (tmp_path / "in").mkdir()
    for name in ("a.rtf", "b.rtf"):
        (tmp_path / "in" / name).write_text(RTF)
    arguments = "parse", tmp_path / "in", "-j", "1", "--set", "limits.conversion_time=1"
    errors = run(*arguments, env={"PATH": str(tmp_path)}, status=1).stderr
    assert "a.rtf: LibreOffice took more than 1 s" in errors
    assert "b.rtf: LibreOffice can't open it" in errors


@needs_shell
def test_kill_9_leaves_neither_libreoffice_nor_a_copy_of_the_document(tmp_path):
    stand_in(tmp_path, f"/bin/sleep 60 &\n: > {tmp_path}/begun\nwait")
    (tmp_path / "a.rtf").write_text(RTF)
    (temporary := tmp_path / "temporary").mkdir()
    with start("parse", tmp_path / "a.rtf", env={"PATH": str(tmp_path), "TMPDIR": str(temporary)}) as process:
        wait_until((tmp_path / "begun").exists)
        descendants = psutil.Process(process.pid).children(recursive=True)
        assert list(temporary.rglob("document"))
        process.kill()
        wait_until(
            lambda: gone(descendants) and not any("document" in names for _, _, names in os.walk(temporary)),
            20,
        )
