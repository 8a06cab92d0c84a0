"""Web pages, books and mail."""

# ruff: noqa: E501 (HTML)

import pytest

from pagelift.records.errors import InputError
from tests.helpers import PROSE, parse_here, text_png
from tests.office import epub, markdown_of, message, pages_in

HALF = '<math xmlns="http://www.w3.org/1998/Math/MathML"><mfrac><mn>1</mn><mn>2</mn></mfrac><mo>+</mo><msup><mn>10</mn><mn>3</mn></msup></math>'


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            "<h2>Fares <div>2019</div></h2>Loose <b>text</b><p>One<br>two",
            "## Fares 2019\n\nLoose **text**\n\nOne  \ntwo",
        ),
        ('<ol start="3"><li><p>a</p><ul><li>b</ul><li>c</ol>', "3. a\n   - b\n4. c"),
        ("<pre>if x:\n    <b>go</b>()</pre>", "```\nif x:\n    go()\n```"),
        (
            "<table><caption>Fees</caption><tr><th>a<th>b<tr><td>1<tr hidden><td>9<td>9</table>",
            "Fees\n\n| a | b |\n| --- | --- |\n| 1 |  |",
        ),
        (
            "<table><tr><td>Menu<td><h1>Title</h1><table><tr><td>a<td>1</table></table>",
            "Menu\n\n# Title\n\n| a | 1 |\n| --- | --- |",
        ),
        ("<table><tr><td>a<td>1</tr>Stray<p>words</p></table>", "Stray\n\nwords\n\n| a | 1 |\n| --- | --- |"),
        (
            '<style>.x{display:none} @media print{p{display:none}}</style><p>Seen<i class="x">no</i><i style="font-size:0">no</i><script>no()</script>',
            "Seen",
        ),
        ('<p><s>900</s> 950 m<span style="vertical-align:super">2</span>', "~~900~~ 950 m<sup>2</sup>"),
        (
            '<p><input type="checkbox">Yes <input type="radio" checked>No <select><option>A<option selected>B</select><input type="password" value="x">',
            "[ ] Yes [x] No B",
        ),
        (
            '<p><a href="javascript:go()">a</a> <a href="https://example.org/">b</a> &lt;img src=x&gt;',
            "a [b](https://example.org/) &lt;img src=x>",
        ),
        (
            '<p>Sum <span class="katex"><math><semantics><mi>x</mi><annotation encoding="application/x-tex">x_1</annotation></semantics></math><span>x1</span></span>',
            "Sum $x_1$",
        ),
        ("<html><body><p>In</p></body></html><p>After", "In\n\nAfter"),
        ("<div>" * 600 + "Deep", "Deep"),
        ('<!DOCTYPE html [<!ENTITY a "expanded">]><p>&a; &euro;', r"\&a; €"),
    ],
    ids=range(14),
)
def test_html_is_read_as_a_browser_shows_it(tmp_path, html, markdown):
    (tmp_path / "a.html").write_text(html)
    assert markdown_of(tmp_path / "a.html") == markdown


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [("utf-8", ""), ("utf-8-sig", ""), ("utf-16", ""), ("cp1252", "iso-8859-1"), ("cp1252", "")],
)
def test_html_in_any_encoding_reads_alike(tmp_path, encoding, declared):
    text = "Die Fähre über den Fluß kostet 5 € – „für Kinder“ die Hälfte."
    (tmp_path / "a.html").write_text(
        f"<meta charset={declared}>" * bool(declared) + f"<p>{text}", encoding=encoding
    )
    assert markdown_of(tmp_path / "a.html") == text


def test_html_that_is_too_deep_is_refused_and_not_cut_short(tmp_path):
    (tmp_path / "a.html").write_text("<div>" * 2046 + "Deep")  # with html and body, 2,048 levels
    assert markdown_of(tmp_path / "a.html") == "Deep"
    (tmp_path / "a.html").write_text("<div>" * 2047 + "Deep")
    with pytest.raises(InputError, match="nested too deeply"):
        pages_in(tmp_path / "a.html")


def test_html_under_a_workbooks_name_is_read_but_under_a_documents_is_a_failed_download(tmp_path):
    for name in ("a.xls", "a.docx"):
        (tmp_path / name).write_text("<html><table><tr><td>a<td>1</table>")
    assert pages_in(tmp_path / "a.xls")[0].blocks[0].text == "a\t1"
    with pytest.raises(InputError, match="an HTML page, not an Office file"):
        pages_in(tmp_path / "a.docx")


def test_a_chapter_is_a_page_with_its_wide_lines_formulas_and_styles(tmp_path):
    line = "x = " + " + ".join(map(str, range(80)))
    chapters = (
        f"<h1>One</h1><pre>{line}</pre><p>{PROSE * 200}</p>",
        f'<p><a id="x"/>Take {HALF} <span class="note">secret</span>parts.</p>',
    )
    path = epub(tmp_path / "a.epub", *chapters, others={"a.css": ".note {display: none}"})
    first, second = pages_in(path)
    assert (first.blocks[1].text, first.metadata.title) == (line, "Ferry tales")
    assert markdown_of(path).endswith(r"Take $\frac{1}{2}+10^{3}$ parts.")
    assert "12+103" not in second.blocks[0].text


def test_a_missing_or_encrypted_chapter_fails_by_name(tmp_path):
    keys = {
        "META-INF/encryption.xml": '<encryption><CipherReference URI="text/part%200.xhtml"/></encryption>'
    }
    path = epub(tmp_path / "a.epub", "\x01\x02", None, "<p>Third</p>", others=keys)
    for number, cause in ((1, "part 0.xhtml is encrypted"), (2, "part 1.xhtml is missing")):
        with pytest.raises(InputError, match=cause):
            parse_here(path, number)
    assert parse_here(path, 3).blocks[0].text == "Third"
    with pytest.raises(InputError, match="the EPUB is encrypted"):
        pages_in(epub(tmp_path / "b.epub", "\x01\x02", others=keys))


def test_a_message_has_its_headers_one_body_its_pictures_and_the_names_of_its_attachments(tmp_path):
    mail = message("Fähre", "Plain copy")
    mail.add_alternative('<p>See <b>this</b></p><img src="cid:sign" alt="A sign">', subtype="html")
    mail.get_payload()[1].add_related(
        text_png(tmp_path / "a.png", "North quay").read_bytes(), "image", "png", cid="<sign>"
    )
    for name in ("../../fares.zip", "FARES.zip"):
        mail.add_attachment(b"data", "application", "zip", filename=name)
    (tmp_path / "a").write_bytes(mail.as_bytes())
    (page,) = pages_in(tmp_path / "a")
    assert [block.text for block in page.blocks] == [
        "Fähre",
        "From: Åse Berg <ase@example.org>\nTo: office@example.org\nDate: Thu, 14 Mar 2019 09:30:00 +0100",
        *("See this", "North quay", "Attachments:", "fares.zip", "FARES-2.zip"),
    ]
    assert page.metadata.created == "2019-03-14T09:30:00+01:00"


def test_plain_mail_keeps_its_lines_unless_they_flow(tmp_path):
    head = "From: a@example.org\r\nContent-Type: text/plain; charset=iso-8859-1{}\r\n\r\n"
    for parameter, text in (("", "Größe\n12"), ("; format=flowed", "Größe 12")):
        (tmp_path / f"{len(parameter)}.eml").write_bytes(
            f"{head.format(parameter)}Größe \r\n12\r\n".encode("latin-1")
        )
        assert pages_in(tmp_path / f"{len(parameter)}.eml")[0].blocks[1].text == text
