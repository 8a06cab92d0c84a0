"""What a document is, where its pages begin, and its footnotes, comments and figures."""

import io
import json
import shutil
import subprocess
import zipfile

import docx
import numpy as np
import pymupdf
import pytest
from docx.enum.section import WD_ORIENTATION
from PIL import Image

import pagelift
from pagelift.document.metadata import is_junk
from pagelift.document.note_links import NoteLinks
from pagelift.records.page import Block, Cell, Page, Span
from pagelift.records.spans import note_marks
from pagelift.writers.markdown import page_markdown
from tests.helpers import PRODUCERS, PROSE, parse_here, rendered, run

CSS = "* {font-size: 11pt} h1 {font-size: 22pt} h2 {font-size: 15pt} sup {font-size: 7pt}"
NOTE_CSS = "* {font-size: 8pt; margin: 0} sup {font-size: 5.5pt}"
PAGES = [
    (
        f"<h1>The Harbour Year</h1><p>{PROSE * 4}The hall has 40 m<sup>2</sup> of floor.</p>"
        f"<p>{PROSE * 3}Fares rose.<sup>1</sup> {PROSE * 2}So did costs.<sup>2</sup> The crew went on to the</p>",
        "<p><sup>1</sup> Ibid.</p><p><sup>2</sup> Fuel was dear in that year, and the price of rope and</p>",
    ),
    (
        f"<p>northern quay. {PROSE * 4}</p><h2>Freight</h2><p>{PROSE * 3}Crates were heavy.<sup>1</sup></p>",
        "<p>tar went up with it.</p><p><sup>1</sup> Most held apples.</p>",
    ),
    (f"<p>{PROSE * 5}</p>", ""),
]


def png(seed, size=(90, 120), low=0):
    out = io.BytesIO()
    small = np.random.default_rng(seed).integers(low, 256, (9, 12, 3), np.uint8)
    Image.fromarray(small).resize(size[::-1], Image.Resampling.NEAREST).save(out, "PNG")
    return out.getvalue()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "report.pdf"
    with pymupdf.open() as document:
        for number, (body, notes) in enumerate(PAGES, 17):
            page = document.new_page()
            page.insert_image((450, 20, 520, 70), stream=png(0))
            page.insert_htmlbox((72, 100, 523, 700), body, css=CSS)
            page.insert_htmlbox((72, 735, 523, 780), notes, css=NOTE_CSS)
            page.insert_text((290, 810), str(number), fontsize=9)
        page.insert_image((150, 250, 450, 475), stream=png(1))
        page.insert_text((150, 492), "Figure 1: The north quay", fontsize=9)
        page.add_highlight_annot(page.search_for("morning ferry")[0]).set_info(
            content="Which *one*?", title="Reviewer"
        )
        info = {"title": "Microsoft Word - draft3", "author": "North office; South office"}
        document.set_metadata({**info, "creationDate": "D:20310504093000+02'00'"})
        document.save(path)
    return path


@pytest.fixture(scope="module")
def folder(report):
    run(
        "parse",
        report,
        "-o",
        report.parent / "out",
        "-f",
        "json,md,doc,chunks,docx",
        "--page-marks",
        "--chunk-size",
        "500",
    )
    return report.parent / "out" / report.name


@pytest.fixture(scope="module")
def document(folder):
    return pagelift.load(folder)


def test_a_junk_title_gives_way_to_the_first_pages(folder, document):
    whole = json.loads((folder / "document.json").read_text())
    assert whole["metadata"] == document.metadata.model_dump()
    assert whole["metadata"] == {
        "title": "The Harbour Year",
        "authors": ["North office", "South office"],
        "created": "2031-05-04T09:30:00+02:00",
        "language": None,
    }
    assert [(one["text"], one["level"], one["page"]) for one in whole["outline"]] == [
        ("The Harbour Year", 1, 1),
        ("Freight", 2, 2),
    ]
    assert docx.Document(folder / "document.docx").core_properties.title == "The Harbour Year"
    assert {chunk.title for chunk in document.chunks()} == {"The Harbour Year"}


def test_what_programs_make_up_is_no_title():
    made_up = [
        "paper.dvi",
        "Untitled-1",
        "PowerPoint Presentation",
        "fares_final_v2",
        "230001",
        r"C:\Scans\a",
    ]
    assert all(map(is_junk, made_up))
    assert not any(map(is_junk, ["Fares", "Fares in 2031", "渡轮时刻表2031", "Documents of the harbour"]))


def test_a_label_is_the_files_own_or_else_the_printed_number(report, document, tmp_path):
    assert [page.label for page in document.pages] == ["17", "18", "19"]
    with pymupdf.open(report) as labelled:
        labelled.set_page_labels([{"startpage": 0, "prefix": "A-", "style": "r", "firstpagenum": 11}])
        labelled.save(tmp_path / "labelled.pdf")
    assert parse_here(tmp_path / "labelled.pdf", 2).label == "A-xii"


def test_page_marks_stand_where_each_page_begins(folder):
    markdown = (folder / "document.md").read_text()
    assert markdown.startswith("<!-- page 1 -->\n\n# The Harbour Year")
    assert "went on to the <!-- page 2 -->northern quay." in markdown
    assert markdown.count("<!-- page") == 3


def test_notes_are_linked_and_joined_across_pages_and_an_exponent_is_no_mark(folder):
    markdown = (folder / "document.md").read_text()
    for text in (
        "40 m<sup>2</sup> of",
        "Fares rose.[^1] ",
        "costs.[^2] ",
        "heavy.[^1-2]\n",
        "\n[^1-2]: Most held apples.\n",
    ):
        assert text in markdown
    assert "\n[^2]: Fuel was dear in that year, and the price of rope and tar went up with it.\n" in markdown
    assert "Ibid." in rendered(markdown).text_content()  # even where footnotes are unknown


def test_a_note_is_in_the_chunk_of_its_mark_and_a_caption_in_that_of_its_figure(folder):
    chunks = [json.loads(line) for line in (folder / "chunks.jsonl").read_text().splitlines()]
    assert max(len(chunk["text"]) for chunk in chunks) <= 500
    for mark, note in (
        ("Fares rose.", "Ibid."),
        ("So did costs.", "rope and tar"),
        ("were heavy.", "held apples"),
    ):
        (chunk,) = (chunk for chunk in chunks if note in chunk["text"])
        assert mark in chunk["text"]
        assert "footnote" in chunk["types"]
    (chunk,) = (chunk for chunk in chunks if chunk["images"])
    assert "The north quay" in chunk["text"]


def test_chunks_keep_a_formulas_dollars_and_stop_at_pages_that_were_left_out(report):
    with pagelift.Parser(workers=1) as parser:
        assert [chunk.pages for chunk in parser.convert(report, "1,3").chunks(5000)] == [[1], [3]]
        formulas = parser.convert(PRODUCERS / "formulas.cm.pdf")
    inline = [span.latex.strip() for block in formulas.blocks for span in block.spans or () if span.latex]
    text = "".join(chunk.text for chunk in formulas.chunks(200))
    assert inline
    assert all(f"${latex}$" in text for latex in inline)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_word_has_real_footnotes(folder, tmp_path):
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
    subprocess.run(
        ["soffice", profile, "--convert-to", "odt", "--outdir", tmp_path, folder / "document.docx"],
        check=True,
    )
    content = zipfile.ZipFile(tmp_path / "document.odt").read("content.xml").decode()
    notes = [part.partition("</text:note>")[0] for part in content.split("<text:note ")[1:]]
    assert len(notes) == 3
    assert all(text in note for text, note in zip(("Ibid.", "rope and tar", "apples"), notes, strict=True))


def test_a_logo_on_every_page_is_not_saved(folder, document):
    (figure,) = document.figures
    assert (figure.page, figure.caption) == (3, "Figure 1: The north quay")
    assert [file.read_bytes() for file in (folder / "figures").iterdir()] == [figure.png]


def test_comments_are_in_the_json_and_in_the_text_only_if_asked(folder, document):
    (comment,) = document.pages[2].annotations
    assert (comment.type, comment.author, comment.quote) == ("highlight", "Reviewer", "morning ferry")
    assert "Which" not in document.to_markdown()
    text = rendered(pagelift.load(folder, {"output": {"comments": True}}).to_markdown()).text_content()
    assert "opened.\n[Highlight by Reviewer on “morning ferry”: Which *one*?]\n" in text


def test_a_tiled_watermark_is_no_figure_and_a_photograph_on_a_tint_is_one(tmp_path):
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        for tile in range(20):
            x, y = 150 * (tile % 4), 170 * (tile // 4)
            page.insert_image((x, y, x + 80, y + 60), stream=png(2, low=215))
        page.insert_htmlbox((72, 70, 523, 300), PROSE * 3, css=CSS)
        page = pdf.new_page()
        page.draw_rect((0, 0, 595, 420), fill=(0.7, 0.85, 1), width=0)
        page.insert_image((330, 60, 570, 240), stream=png(3))
        page.insert_htmlbox((30, 60, 310, 400), PROSE * 12, css=CSS)
        pdf.save(tmp_path / "a.pdf")
    figures = [
        [one.bbox for one in parse_here(tmp_path / "a.pdf", n).blocks if one.type == "figure"] for n in (1, 2)
    ]
    assert figures == [[], [(330, 60, 570, 240)]]


def test_a_figure_keeps_its_authors_alternative_text(tmp_path):
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        page.insert_htmlbox((72, 70, 523, 200), PROSE * 3, css=CSS)
        page.insert_image((150, 250, 450, 475), stream=png(1))
        drawing = page.get_contents()[-1]
        pdf.update_stream(drawing, b"/Figure <</MCID 0>> BDC " + pdf.xref_stream(drawing) + b" EMC")
        root, figure = pdf.get_new_xref(), pdf.get_new_xref()
        pdf.update_object(figure, f"<</S/Figure/P {root} 0 R/Pg {page.xref} 0 R/K 0/Alt(A [red] ferry)>>")
        pdf.update_object(
            root, f"<</Type/StructTreeRoot/K {figure} 0 R/ParentTree<</Nums[0[{figure} 0 R]]>>>>"
        )
        pdf.xref_set_key(pdf.pdf_catalog(), "StructTreeRoot", f"{root} 0 R")
        pdf.xref_set_key(page.xref, "StructParents", "0")
        pdf.save(tmp_path / "a.pdf")
    page = parse_here(tmp_path / "a.pdf")
    page.blocks[-1].image = "a.png"
    assert r"![A \[red\] ferry](a.png)" in page_markdown(page, keep_headers=False)


def linked(*texts):
    """For each note, the words before its marks."""
    kinds = ("footnote" if text[0].isdigit() or text[0] == "*" else "paragraph" for text in texts)
    blocks = [Block(type=kind, bbox=(0, 0, 9, 9), text=text) for kind, text in zip(kinds, texts, strict=True)]
    NoteLinks().link(blocks)
    return {mark.note: block.text[: mark.start].split()[-1] for block in blocks for mark in note_marks(block)}


@pytest.mark.parametrize(
    ("texts", "links"),
    [
        (["About 10³ ships, 5 km², x⁴ and ¹⁴C.", "2 Two.", "3 Three.", "4 Four.", "14 More."], {}),
        (["Since 2030⁴ and day 12⁵ it rose.", "4 Four.", "5 Five."], {"4": "2030", "5": "12"}),
        (
            ["Fares* rose,¹,² and 2*3 is six.", "* Net.", "1 One.", "2 Two."],
            {"*": "Fares", "1": "rose,", "2": "rose,¹,"},
        ),
        (["Tarife¹ stiegen.", "Fares¹ rose.", "1 Netto.", "1 Net."], {"1": "Tarife", "1-2": "Fares"}),
    ],
)
def test_which_raised_signs_are_marks(texts, links):
    assert linked(*texts) == links


def test_word_splits_a_wide_table_turns_its_paper_and_keeps_bold_in_hebrew(tmp_path):
    cells = [
        Cell(row=row, column=at, bbox=(0, 0, 9, 9), text=f"{row}.{at}")
        for row in range(2)
        for at in range(70)
    ]
    blocks = [
        Block(type="table", bbox=(0, 0, 9, 9), text="", cells=cells),
        Block(
            type="paragraph",
            bbox=(0, 0, 9, 9),
            text="מעבורת הבוקר",
            spans=[Span(start=0, end=6, styles=["bold"])],
        ),
    ]
    page = Page(source="a", page=1, width=842, height=595, unit="pt", blocks=blocks)
    (tmp_path / "page-0001.json").write_text(page.model_dump_json(), encoding="utf-8")
    pagelift.load(tmp_path).save(tmp_path / "a.docx")
    word = docx.Document(tmp_path / "a.docx")
    first, second = ([cell.text for cell in table.rows[1].cells] for table in word.tables)
    assert (len(first), second) == (63, ["1.0", *(f"1.{at}" for at in range(63, 70))])
    assert word.sections[0].orientation == WD_ORIENTATION.LANDSCAPE
    assert word.paragraphs[-1].runs[0].font.cs_bold
