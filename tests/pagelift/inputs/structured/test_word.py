"""Word files, read from their own XML."""

# ruff: noqa: E501 (XML)

import struct

import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.parser import parse_xml
from docx.shared import Pt
from PIL import Image, ImageDraw, ImageFont

from tests.helpers import PROSE, text_png
from tests.office import SCHEMAS, WORD_NAMESPACES, field, markdown_of, p, pages_in, r, repacked, tbl, tr, word

RENDERED, FORCED = "<w:r><w:lastRenderedPageBreak/></w:r>", '<w:r><w:br w:type="page"/></w:r>'
NUMBERING = (
    '<w:abstractNum w:abstractNumId="1">'
    '<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>'
    '<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl>'
    '<w:lvl w:ilvl="2"><w:start w:val="4"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="%3."/></w:lvl></w:abstractNum>'
    '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.docx"


def item(*runs, level=0, number=1, mark=""):
    return p(
        *runs, properties=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>{mark}'
    )


def deleted(text):
    return f'<w:del w:author="Ida"><w:r><w:delText>{text}</w:delText></w:r></w:del>'


def inserted(text):
    return f'<w:ins w:author="Ida">{r(text)}</w:ins>'


def control(settings, text):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{r(text)}</w:sdtContent></w:sdt>"


def test_fields_give_their_saved_results(path):
    word(
        path,
        p(
            "Dated ",
            field("DATE", "14 March 2019"),
            ", see ",
            f'<w:fldSimple w:instr="REF gone">{r("clause 7")}</w:fldSimple>',
        ),
        tbl(tr("Fees", "£1,500.50"), tr("Total", p(field("=SUM(ABOVE)", "£1,500.50")))),
        p(
            "50 ",
            field('SYMBOL 109 \\f "Symbol"'),
            "g at ",
            field('HYPERLINK "https://example.org/a"', "the quay"),
        ),
    )
    assert markdown_of(path).split("\n\n") == [
        "Dated 14 March 2019, see clause 7",
        "| Fees | £1,500.50 |\n| --- | --- |\n| Total | £1,500.50 |",
        "50 μg at [the quay](https://example.org/a)",
    ]


def test_tracked_changes_are_accepted_and_deletions_listed(path):
    gone = '<w:rPr><w:del w:author="Ida"/></w:rPr>'
    word(
        path,
        p("Fee of ", deleted("9"), deleted("00"), inserted("950"), style="Heading1"),
        item("Store at ", deleted("-"), "18 degrees"),
        item(deleted("No dogs"), mark=gone),
        item("Pay 12", deleted("."), "50"),
        item(f"<w:moveFrom>{r('Moved. ')}</w:moveFrom>", "Insure"),
        tbl(tr("a", "1"), tr("b", "2", properties='<w:del w:author="Ida"/>')),
        numbering=NUMBERING,
    )
    assert (
        markdown_of(path)
        == "# Fee of 950\n\n1. Store at 18 degrees\n2. Pay 1250\n3. Insure\n\n| a | 1 |\n| --- | --- |"
    )
    assert [(one.type, one.author, one.quote) for one in pages_in(path)[0].annotations] == [
        ("deletion", "Ida", quote) for quote in ("900", "-", "No dogs", ".", "b 2")
    ]


def test_check_boxes_and_drop_downs_keep_their_states_and_places(path):
    box = '<w14:checkbox><w14:checked w14:val="{}"/></w14:checkbox>'.format
    old_box = '<w:ffData><w:checkBox><w:default w:val="0"/>{}</w:checkBox></w:ffData>'.format
    old_list = '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="Post"/><w:listEntry w:val="Van"/></w:ddList></w:ffData>'
    word(
        path,
        p("Consent: ", control(box(0), "☐"), "Yes ", control(box(1), "☒"), " No"),
        p(
            field("FORMCHECKBOX", data=old_box("<w:checked/>")),
            "Day ",
            field("FORMCHECKBOX", data=old_box("")),
            "Night",
        ),
        tbl(
            tr(
                p(field("FORMDROPDOWN", data=old_list)),
                p(control('<w:alias w:val="Speed"/><w:dropDownList/>', "Fast")),
                "48.20",
            )
        ),
    )
    assert markdown_of(path).startswith(
        "Consent: [ ] Yes [x] No\n\n[x] Day [ ] Night\n\n| Van | Fast | 48.20 |"
    )
    assert [(one.label, one.value, one.checked) for one in pages_in(path)[0].fields[:3]] == [
        ("Speed", "Fast", None),
        ("Yes", None, False),
        ("No", None, True),
    ]


def test_hidden_text_stays_out(path):
    white = '<w:color w:val="FFFFFF"/>'
    word(
        path,
        p(
            "Open",
            r(" secret", "<w:vanish/>"),
            r(" pale", white),
            r(" banner", white + '<w:shd w:fill="000080"/>'),
        ),
    )
    assert markdown_of(path) == "Open banner"


def test_signs_and_scripts_keep_their_meaning(path):
    symbol = '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>'
    word(
        path,
        p(
            symbol,
            " 10",
            r("3", '<w:vertAlign w:val="superscript"/>'),
            " at ",
            "<w:r><w:noBreakHyphen/></w:r>",
            "18",
        ),
    )
    assert pages_in(path)[0].blocks[0].text == "≤ 10³ at -18"
    word(path, p('<w:r><w:sym w:font="WP TypographicSymbols" w:char="002C"/></w:r>', "111,000"))
    assert markdown_of(path) == "£111,000"


@pytest.mark.parametrize(
    ("omml", "latex"),
    [
        ("<m:rad><m:deg>{3}</m:deg><m:e>{πx}</m:e></m:rad>", r"\sqrt[3]{\pi x}"),
        (
            '<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr><m:sub>{i=1}</m:sub><m:sup>{n}</m:sup><m:e>{i}</m:e></m:nary>',
            r"\sum_{i=1}^{n} i",
        ),
        (
            "<m:sSup><m:e><m:d><m:e>{a+b}</m:e></m:d></m:e><m:sup>{2}</m:sup></m:sSup>",
            r"\left(a+b\right)^{2}",
        ),
        (
            "<m:m><m:mr><m:e>{1}</m:e><m:e>{2}</m:e></m:mr><m:mr><m:e>{3}</m:e><m:e>{4}</m:e></m:mr></m:m>",
            r"\begin{matrix}1 & 2 \\ 3 & 4\end{matrix}",
        ),
        (
            "<m:func><m:fName>{sin}</m:fName><m:e><m:acc><m:e>{x}</m:e></m:acc></m:e></m:func><w:del>{9}</w:del>",
            r"\sin \hat{x}",
        ),
    ],
)
def test_an_equation_becomes_latex(path, omml, latex):
    omml = omml.replace("{", "<m:r><m:t>").replace("}", "</m:t></m:r>")
    assert pages_in(word(path, p(f"<m:oMath>{omml}</m:oMath>")))[0].blocks[0].latex == latex


def test_numbers_and_depths_are_those_that_word_shows(path):
    levels = [(0, 1), (1, 1), (1, 1), (2, 1), (0, 1), (1, 1), (0, 2), (0, 2)]
    word(path, *(item("Text", level=level, number=number) for level, number in levels), numbering=NUMBERING)
    assert [(block.marker, block.level) for block in pages_in(path)[0].blocks] == [
        *(("1.", 1), ("1(a)", 2), ("1(b)", 2), ("IV.", 3), ("2.", 1), ("2(a)", 2), ("7.", 1), ("8.", 1))
    ]


def test_lists_that_are_nested_by_their_styles_or_begin_deep(path):
    word(path, p("a", style="ListBullet"), p("b", style="ListBullet2"), p("c", style="ListBullet"))
    assert markdown_of(path) == "- a\n  - b\n- c"
    word(path, item("a", level=1), item("b", level=1), numbering=NUMBERING)
    assert markdown_of(path) == "- 1(a) a\n- 1(b) b"


def test_heading_levels_are_the_stated_ones_below_the_title(path):
    styles = ["Title", "Heading1", "Heading3", "Heading2"]
    word(path, *(p("Same words", style=style) for style in styles), p(r("Only bold", "<w:b/>")), p(PROSE))
    assert [block.level for block in pages_in(path)[0].blocks] == [1, 2, 4, 3, None, None]


def test_without_heading_styles_a_bold_line_above_text_is_a_heading(path):
    word(
        path,
        p(PROSE),
        p(r("1. Fares", "<w:b/>")),
        p(r("1.1 Winter", "<w:b/>")),
        p(PROSE),
        p(r("Do not run.", "<w:b/>")),
        p(PROSE),
    )
    assert [block.level for block in pages_in(path)[0].blocks] == [None, 2, 3, None, None, None]


def test_pages_follow_the_stored_breaks_and_nothing_is_joined_by_guess(path):
    word(
        path,
        p("one", FORCED, RENDERED, "two"),
        p(RENDERED, "three ", RENDERED, "and on"),
        tbl(tr("a", "1")),
        p(FORCED),
        tbl(tr("b", "2")),
    )
    assert [[block.text for block in page.blocks] for page in pages_in(path)] == [
        ["one"],
        ["two"],
        ["three and on"],
        ["a\t1"],
        ["b\t2"],
    ]
    assert len(markdown_of(path).split("\n\n")) == 5
    assert {block.bbox for page in pages_in(path) for block in page.blocks} == {(0, 0, 0, 0)}


def test_a_table_over_pages_is_cut_at_its_rows_and_whole_in_the_document(path):
    head = tr("Part", "Cost", properties="<w:tblHeader/>")
    word(
        path,
        tbl(
            head,
            tr("a", "1"),
            tr(p(RENDERED, "b"), "2"),
            tr(p("c", RENDERED, "c"), p("3", RENDERED)),
            tr("d", "4"),
        ),
    )
    assert [page.blocks[0].text for page in pages_in(path)] == [
        "Part\tCost\na\t1",
        "Part\tCost\nb\t2\ncc\t3",
        "Part\tCost\nd\t4",
    ]
    assert markdown_of(path) == "| Part | Cost |\n| --- | --- |\n| a | 1 |\n| b | 2 |\n| cc | 3 |\n| d | 4 |"


def test_a_wide_table_keeps_its_columns_and_merged_cells(path):
    def cell(properties, text=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{p(text)}</w:tc>"

    first = tr(cell('<w:vMerge w:val="restart"/>', "Port"), cell('<w:gridSpan w:val="40"/>', "Weeks"))
    cells = pages_in(word(path, tbl(first, tr(cell("<w:vMerge/>"), *map(str, range(40))))))[0].blocks[0].cells
    assert [(one.row_span, one.column_span) for one in cells[:2]] == [(2, 1), (1, 40)]
    assert [(one.row, one.column, one.text) for one in cells[2:]] == [
        (1, at + 1, str(at)) for at in range(40)
    ]


def test_a_header_is_on_every_page_and_shown_once(path):
    def margins(document):
        document.sections[0].header.paragraphs[0].text = "Contract 17"
        document.sections[0].footer._element[:] = [
            parse_xml(f"<w:p {WORD_NAMESPACES}>{r('Page ')}{field('PAGE', '9')}</w:p>")
        ]

    word(path, p("One.", FORCED, "Two."), change=margins)
    second = pages_in(path)[1]
    assert [(block.type, block.text) for block in second.blocks] == [
        ("header", "Contract 17"),
        ("paragraph", "Two."),
        ("footer", "Page 2"),
    ]
    assert (second.label, markdown_of(path)) == ("2", "Contract 17\n\nOne.\n\nTwo.")


def test_notes_are_linked_and_a_comment_follows_what_it_marks(path):
    comment = f'<w:commentRangeStart w:id="0"/>{r("Second")}<w:commentRangeEnd w:id="0"/><w:r><w:commentReference w:id="0"/></w:r>'
    word(
        path,
        p("First", '<w:r><w:footnoteReference w:id="5"/></w:r>', "."),
        p(comment),
        footnotes=f'<w:footnote w:id="5">{p("20 crowns a day.")}</w:footnote>',
        comments=f'<w:comment w:id="0" w:author="Ida">{p("Why?")}</w:comment>',
    )
    assert markdown_of(path, comments=True).split("\n\n") == [
        "First[^1].",
        "Second",
        r"\[Comment by Ida on “Second”: Why?\]",
        "[^1]: 20 crowns a day.",
    ]


def test_a_picture_keeps_its_alternative_text_and_a_scan_is_read(path, tmp_path):
    scan = Image.new("RGB", (1300, 300), "white")
    for top in (40, 110, 180):
        ImageDraw.Draw(scan).text((30, top), PROSE[:62], "black", ImageFont.load_default(40))
    scan.save(tmp_path / "scan.png")

    def pictures(document):
        document.add_picture(str(text_png(tmp_path / "a.png", "North quay")), Pt(240))._inline.docPr.set(
            "descr", "A sign"
        )
        document.add_picture(str(tmp_path / "scan.png"), Pt(450))._inline.docPr.set("descr", r"C:\Ida\a.png")

    (page,) = pages_in(word(path, change=pictures))
    assert (page.blocks[0].type, page.blocks[0].alt, page.blocks[0].text) == (
        "figure",
        "A sign",
        "North quay",
    )
    assert PROSE[:50] in " ".join(block.text for block in page.blocks if block.type == "paragraph")
    assert "rec" in page.stages
    assert [(block.alt, block.text) for block in pages_in(path, ocr="never")[0].blocks] == [("A sign", "")]


def test_the_text_of_a_pasted_metafile_is_kept(path, tmp_path):
    def text(x, y, words):
        body = bytes(28) + struct.pack("<iiIII16xI", x, y, len(words), 76, 0, 0) + words.encode("utf-16-le")
        return struct.pack("<II", 84, len(body) + 8) + body

    emf = (
        struct.pack("<II32x4s", 1, 44, b" EMF") + text(0, 0, "Fare") + text(90, 0, "12") + text(0, 20, "Toll")
    )
    word(path, change=lambda document: document.add_picture(str(text_png(tmp_path / "a.png", ""))))
    repacked(path, lambda name, content: emf if name.endswith(".png") else content)
    assert markdown_of(path) == "Fare 12  \nToll"


def test_a_word_file_within_another_is_read(path, tmp_path):
    inner = word(tmp_path / "inner.docx", p("Inner text.")).read_bytes()

    def embed(document):
        part = Part(PackURI("/word/inner.docx"), "application/octet-stream", inner, document.part.package)
        key = document.part.relate_to(part, f"{SCHEMAS}/officeDocument/2006/relationships/aFChunk")
        document.element.body.sectPr.addprevious(parse_xml(f'<w:altChunk {WORD_NAMESPACES} r:id="{key}"/>'))

    assert markdown_of(word(path, p("Outer text."), change=embed)) == "Outer text.\n\nInner text."


def test_strict_open_xml_reads_as_the_usual_kind(path):
    def strict(_, content):
        for name in (b"wordprocessingml", b"officeDocument"):
            content = content.replace(
                b"schemas.openxmlformats.org/%s/2006/" % name, b"purl.oclc.org/ooxml/%s/" % name
            )
        return content

    assert markdown_of(repacked(word(path, p("Fares", style="Heading1")), strict)) == "# Fares"
