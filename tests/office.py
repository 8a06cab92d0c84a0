"""Write small Office files, books and messages, and read them back in this process."""

# ruff: noqa: E501 (XML)

import io
import zipfile
from email.message import EmailMessage
from functools import cache
from pathlib import Path

import docx
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.parser import parse_xml

from pagelift.config.load import default_settings
from pagelift.inputs.kinds import open_input
from pagelift.writers.markdown import Stream
from tests.helpers import PAGELIFT, parse_here

WITHOUT_LIBREOFFICE = {"PATH": str(Path(PAGELIFT).parent)}
SCHEMAS = "http://schemas.openxmlformats.org"
WORD_NAMESPACES = (
    f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:m="{SCHEMAS}/officeDocument/2006/math" '
    f'xmlns:r="{SCHEMAS}/officeDocument/2006/relationships" xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
)
ODF_NAMESPACES = " ".join(
    [
        *(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name.replace("draw", "drawing")}:1.0"'
            for name in ("office", "text", "draw", "script", "presentation", "table")
        ),
        'xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"',
        'xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2" xmlns:ooow="http://openoffice.org/2004/writer"',
        'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dom="http://www.w3.org/2001/xml-events"',
    ]
)


def pages_in(path, **config):
    with open_input(path, default_settings().limits) as file:
        return [parse_here(path, number, **config) for number in range(1, file.page_count + 1)]


def markdown_of(path, **output):
    stream = Stream("", default_settings().output.model_copy(update=output))
    return ("".join(map(stream.add, pages_in(path))) + stream.close()).strip()


def r(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*runs, style=None, properties=""):
    content = "".join(run if run.startswith("<") else r(run) for run in runs)
    named = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{named}{properties}</w:pPr>{content}</w:p>"


def tr(*cells, properties=""):
    content = (
        cell if cell.startswith("<w:tc>") else f"<w:tc>{cell if cell.startswith('<') else p(cell)}</w:tc>"
        for cell in cells
    )
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(content)}</w:tr>"


def tbl(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def field(instruction, result="", data=""):
    mark = '<w:r><w:fldChar w:fldCharType="{}">{}</w:fldChar></w:r>'.format
    saved = mark("separate", "") + r(result) if result else ""
    return f"{mark('begin', data)}<w:r><w:instrText>{instruction}</w:instrText></w:r>{saved}{mark('end', '')}"


@cache
def _template():
    docx.Document().save(out := io.BytesIO())
    return out.getvalue()


def word(path, *body, change=None, **parts):
    """`parts` are the contents of further parts, such as footnotes. `change` is given the document."""
    document = docx.Document(io.BytesIO(_template()))
    for node in parse_xml(f"<w:body {WORD_NAMESPACES}>{''.join(body)}</w:body>"):
        document.element.body.sectPr.addprevious(node)
    for kind, content in parts.items():
        xml = f"<w:{kind} {WORD_NAMESPACES}>{content}</w:{kind}>"
        if kind == "numbering":
            document.part.numbering_part.element[:] = list(parse_xml(xml))
        else:
            part = Part(PackURI(f"/word/{kind}.xml"), "application/xml", xml.encode(), document.part.package)
            document.part.relate_to(part, f"{SCHEMAS}/officeDocument/2006/relationships/{kind}")
    if change:
        change(document)
    path.parent.mkdir(exist_ok=True)
    document.save(path)
    return path


def repacked(path, change):
    """`change` takes each entry's name and content, and gives its content, or None to leave it out."""
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            if (content := change(name, old.read(name))) is not None:
                new.writestr(name, content)
    return path


def open_document(path, kind, body, scripts="", parts=()):
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    content = f"<office:document-content {ODF_NAMESPACES}>{scripts}<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    parts = {"content.xml": content, **dict(parts)}
    entries = "".join(
        f'<manifest:file-entry manifest:full-path="{name}" manifest:media-type="{own_type}"/>'
        for name, own_type in {"/": media_type, **dict.fromkeys(parts, "text/xml")}.items()
    )
    space = "urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", media_type)
        archive.writestr(
            "META-INF/manifest.xml",
            f'<manifest:manifest xmlns:manifest="{space}">{entries}</manifest:manifest>',
        )
        for name, text in parts.items():
            archive.writestr(name, text)
    return path


def epub(path, *chapters, others=()):
    """A chapter that is None is listed, but missing."""
    numbers = range(len(chapters))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/epub+zip")
        archive.writestr(
            "META-INF/container.xml",
            '<container><rootfiles><rootfile full-path="text/book.opf"/></rootfiles></container>',
        )
        archive.writestr(
            "text/book.opf",
            "<package><metadata><title>Ferry tales</title></metadata><manifest>"
            + "".join(f'<item id="c{at}" href="part%20{at}.xhtml"/>' for at in numbers)
            + "</manifest><spine>"
            + "".join(f'<itemref idref="c{at}"/>' for at in numbers)
            + "</spine></package>",
        )
        for at, chapter in enumerate(chapters):
            if chapter:
                head = '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/><link rel="stylesheet" href="../a.css"/></head>'
                archive.writestr(f"text/part {at}.xhtml", f"{head}<body>{chapter}</body></html>")
        for name, content in dict(others).items():
            archive.writestr(name, content)
    return path


def message(subject, text, attachments=()):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Åse Berg <ase@example.org>", "office@example.org", subject
    mail["Date"] = "Thu, 14 Mar 2019 09:30:00 +0100"
    mail.set_content(text)
    for name, content in attachments:
        kind = {"maintype": "application", "subtype": "octet-stream"} if isinstance(content, bytes) else {}
        mail.add_attachment(content, filename=name, **kind)
    return mail
