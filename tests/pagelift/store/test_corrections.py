"""An edit to a page's JSON is that page from then on."""

import itertools
import json
import re
import shutil

import docx
import openpyxl
import pymupdf
import pytest

import pagelift
from pagelift.config.load import default_settings
from pagelift.records.errors import ConfigError
from pagelift.store.accept import accept
from pagelift.store.corrections import Corrections
from pagelift.store.export import export
from pagelift.store.folder import OutputFolder
from pagelift.store.original import file_pool
from pagelift.store.stored import StoredDocument
from tests.helpers import ROOT, SAMPLES, WINDOWS, numbered_pdf, report_of, results, run, text_png

HEADING, PARAGRAPH, ITEM, FIGURE, TABLE = 2, 3, 5, 11, 16  # blocks of the sample's first page


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    out = tmp_path_factory.mktemp("parsed")
    run("parse", SAMPLES / "report.pdf", "-o", out, "-f", "json,md,csv,doc")
    return out


@pytest.fixture
def out(parsed, tmp_path):
    return shutil.copytree(parsed, tmp_path / "out")


def edit(out, change, name="report.pdf", number=1):
    file = out / name / f"page-{number:04d}.json"
    page = json.loads(file.read_bytes())
    change(page["blocks"])
    file.write_text(json.dumps(page, indent=2), encoding="utf-8")
    return file


def export_here(out, *formats):
    settings = default_settings()
    with file_pool(settings.limits) as pool:
        return list(export(out, set(formats), settings, pool, None))


def blocks_of(out, name="report.pdf"):
    return pagelift.load(out / name).pages[0].blocks


def is_checked(out, number, name="report.pdf"):
    return Corrections(StoredDocument(OutputFolder(out), name)).is_checked(number)


def several_changes(blocks):
    blocks[1]["text"] = "Annual Review"
    blocks[HEADING].update(text="Overview", level=3)
    blocks[PARAGRAPH]["text"] = blocks[PARAGRAPH]["text"].replace("The ferry", "Our boat, the Heron,")
    blocks[ITEM]["type"] = "paragraph"
    blocks[TABLE]["cells"][5]["text"] = "5,841"
    del blocks[4]


def test_load_follows_an_edit_and_writes_nothing(out):
    before = blocks_of(out)
    edit(out, several_changes)
    files = results(out)
    document = pagelift.load(out / "report.pdf")
    blocks, text = document.pages[0].blocks, document.to_markdown()
    assert "### Overview\n\nOur boat, the Heron, carried **412,000 passengers** this year" in text
    assert "Three changes" not in text
    assert (blocks[HEADING].spans, [line.text for line in blocks[HEADING].lines]) == (None, ["Overview"])
    assert blocks[PARAGRAPH].lines[0].text.startswith("Our boat, the Heron, carried")
    assert blocks[PARAGRAPH].lines[1:] == before[PARAGRAPH].lines[1:]
    assert (blocks[4].marker, blocks[4].level, blocks[4].text[2:]) == (None, None, before[ITEM].text)
    table = blocks[TABLE - 1]
    assert "North quay\t5,841\t" in table.text
    assert [line.text for line in table.lines] == [
        line.text.replace("5,840", "5,841") for line in before[TABLE].lines
    ]
    assert (document.tables[0].caption, document.figures[0].caption[:8]) == (before[15].text, "Figure 1")
    assert [page.checked for page in document.pages] == [True, None]
    assert results(out) == files


def test_export_and_parse_update_every_format_and_no_other_page(out, tmp_path):
    before = results(out)
    edit(out, several_changes)
    other = shutil.copytree(out, tmp_path / "other")
    run("export", out, "-f", "xlsx")
    run("parse", SAMPLES / "report.pdf", "-o", other, "-f", "xlsx", "--set", "dpi=150")
    files = results(out)
    assert files == results(other)
    assert (report_of(other)["report.pdf"]["kept"], report_of(other)["report.pdf"]["parsed"]) == (1, 1)
    for name in ("page-0001.json", "page-0001.md", "document.md", "document.json", "tables/page-0001-1.csv"):
        assert b"5,841" in files[f"report.pdf/{name}"] and b"5,840" not in files[f"report.pdf/{name}"]
    assert openpyxl.load_workbook(out / "report.pdf" / "tables.xlsx").worksheets[1]["B2"].value == 5841
    assert files.keys() - before.keys() == {"report.pdf/tables.xlsx"}
    assert files["report.pdf/page-0002.json"] == before["report.pdf/page-0002.json"]


def test_a_second_edit_builds_on_the_first_even_from_an_editor_that_stayed_open(out):
    first = edit(out, several_changes).read_bytes()
    export_here(out, "md")
    edit(out, lambda blocks: blocks.pop(0))
    export_here(out, "md")
    assert [block.caption_of for block in blocks_of(out) if block.type == "caption"] == [9, 14]
    (out / "report.pdf" / "page-0001.json").write_bytes(first.replace(b"Overview", b"Outline"))
    assert not export_here(out, "md")[0].invalid
    text = (out / "report.pdf" / "document.md").read_text()
    assert "### Outline" in text and "**412,000 passengers**" in text and "5,841" in text
    assert [block.caption_of for block in blocks_of(out) if block.type == "caption"] == [10, 15]
    assert not list(out.rglob("*.edited*"))


def test_finishing_keeps_a_corrected_header_and_putting_the_file_back_undoes_it(out, parsed):
    file = edit(out, lambda blocks: blocks[0].update(type="heading"), number=2)
    export_here(out, "md")
    assert "## Harbour Ferry Company" in (out / "report.pdf" / "document.md").read_text()
    file.write_bytes((parsed / "report.pdf" / file.name).read_bytes())
    export_here(out, "md")
    assert results(out) == results(parsed) and not is_checked(out, 2)


def test_deleting_a_figure_and_a_row_removes_what_was_made_of_them(out):
    def change(blocks):
        blocks[TABLE]["cells"] = [cell for cell in blocks[TABLE]["cells"] if cell["row"] != 1]
        blocks.insert(0, blocks.pop(TABLE))
        del blocks[FIGURE + 1]

    edit(out, change)
    export_here(out, "md")
    assert [block.caption_of for block in blocks_of(out) if block.type == "caption"] == [None, 0]
    rows = (out / "report.pdf" / "tables" / "page-0001-1.csv").read_text(encoding="utf-8-sig").splitlines()
    assert rows[1].startswith('"Mill island"')
    assert "North quay" not in (out / "report.pdf" / "page-0001.json").read_text()
    assert not (out / "report.pdf" / "figures").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda blocks: blocks[3].update(type="title"), "blocks[3].type: Input should be 'heading'"),
        (lambda blocks: blocks[3].update(txet="a"), "blocks[3].txet: Extra inputs"),
        (lambda blocks: blocks[3].pop("text"), "blocks[3].text: Field required"),
        (lambda blocks: blocks[3].update(bbox=[0, 0, 1, float("nan")]), "blocks[3].bbox[3]"),
        (lambda blocks: blocks[3].update(type="table"), "blocks[3].cells"),
        (lambda blocks: blocks[3].update(level=2), "blocks[3].level"),
        (lambda blocks: blocks[3]["spans"][0].update(end=9999), "blocks[3].spans"),
        (lambda blocks: blocks[3]["lines"][0].update(text="a"), "blocks[3].lines"),
        (lambda blocks: blocks[HEADING].update(level=7), "blocks[2].level: give 1 to 6"),
        (lambda blocks: blocks[FIGURE].update(image="../a.png"), "blocks[11].image"),
        (lambda blocks: blocks[12].update(caption_of=99), "blocks[12].caption_of"),
        (lambda blocks: blocks[TABLE].update(text="a"), "blocks[16].text"),
        (lambda blocks: blocks[TABLE].update(header_rows=99), "blocks[16].header_rows"),
        (lambda blocks: blocks[TABLE]["cells"][1].update(column=0), "blocks[16].cells[1]: another cell"),
        (lambda blocks: blocks[TABLE]["cells"][1].update(row_span=0), "blocks[16].cells[1].row_span"),
    ],
)
def test_an_invalid_edit_names_its_file_and_field_and_changes_nothing(change, message, out):
    file = edit(out, change)
    files = results(out)
    with pytest.raises(pagelift.InputError, match=re.escape(f"{file}: {message}")):
        pagelift.load(out / "report.pdf")
    assert message in export_here(out, "md", "json")[0].invalid[0]
    assert results(out) == files


def test_bad_json_is_an_error_with_its_line_until_the_file_is_deleted(out, parsed):
    file = edit(out, several_changes)
    file.write_text(file.read_text().replace('"page": 1,', '"page": 1'))
    files, parse = results(out), ("parse", SAMPLES / "report.pdf", "-o", out)
    for arguments in (parse, ("export", out, "-f", "md")):
        assert f"{file}: line 5, column 3: invalid JSON" in run(*arguments, status=1).stderr
    assert results(out) == files
    file.write_bytes('{\n"source": "é"}'.encode("cp1252"))
    assert "line 2: the text is not UTF-8" in export_here(out, "md")[0].invalid[0]
    file.unlink()
    run(*parse)
    assert results(out) == results(parsed)


def reversed_keys(pairs):
    return dict(reversed(pairs))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_was_only_saved_again_is_no_correction(encoding, out, parsed):
    file = out / "report.pdf" / "page-0001.json"
    text = json.dumps(json.loads(file.read_bytes(), object_pairs_hook=reversed_keys), indent="\t")
    file.write_text(re.sub(r"\.0(?=,|\n)", "", text) + "  \n", encoding=encoding, newline="\r\n")
    assert not is_checked(out, 1)
    export_here(out, "json")
    assert results(out) == results(parsed)


@pytest.mark.parametrize("exported", [False, True])
def test_force_keeps_the_correction_aside_and_names_it(exported, out, parsed):
    edit(out, several_changes)
    accept(out, ["report.pdf:2"])
    if exported:
        export_here(out, "md")
    assert (
        "kept as page-0001.edited.json" in run("parse", SAMPLES / "report.pdf", "-o", out, "--force").stderr
    )
    files = results(out)
    assert b"5,841" in files.pop("report.pdf/page-0001.edited.json")
    assert files == results(parsed)


def test_a_changed_input_keeps_corrections_aside_also_of_pages_that_it_has_lost(tmp_path):
    arguments = "parse", (file := numbered_pdf(tmp_path / "a.pdf", 2)), "-o", (out := tmp_path / "out")
    run(*arguments)
    for number in (1, 2):
        edit(out, lambda blocks: blocks[0].update(text="Mine"), "a.pdf", number)
    export_here(out, "md")
    numbered_pdf(file, 1)
    said = run(*arguments).stderr
    assert "page-0001.edited.json" in said and "page-0002.edited.json" in said
    assert [name for name, data in sorted(results(out).items()) if b"Mine" in data] == [
        "a.pdf/page-0001.edited.json",
        "a.pdf/page-0002.edited.json",
    ]


def test_a_correction_survives_a_kill_before_any_write(out, tmp_path, monkeypatch):
    edit(out, several_changes)
    export_here(whole := shutil.copytree(out, tmp_path / "whole"), "txt")
    write = OutputFolder.write
    for allowed in itertools.count():
        folder, writes = shutil.copytree(out, tmp_path / str(allowed)), iter(range(allowed))

        def dying(*arguments, writes=writes):
            if next(writes, None) is None:
                raise KeyboardInterrupt
            write(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(OutputFolder, "write", dying)
            try:
                export_here(folder, "txt")
                break
            except KeyboardInterrupt:
                pass
        assert blocks_of(folder) == blocks_of(whole)
        export_here(folder, "txt")
        assert results(folder) == results(whole)
    assert allowed > 8


@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_a_folder_of_an_earlier_release_can_be_corrected(release, tmp_path):
    out = shutil.copytree(ROOT / "tests" / "stored" / f"release-{release}" / "out", tmp_path / "out")
    second = out / "report.pdf" / "page-0002.json"
    second.write_text(json.dumps(json.loads(second.read_bytes()), indent=1), encoding="utf-8-sig")
    edit(out, several_changes)
    assert (is_checked(out, 1), is_checked(out, 2)) == (True, False)
    run("parse", SAMPLES / "report.pdf", "-o", out)
    text = (out / "report.pdf" / "document.md").read_text(encoding="utf-8")
    assert "### Overview" in text and "| 5,841 |" in text and not re.search(r"\w\*\*\w", text)
    assert [block.caption_of for block in blocks_of(out) if block.type == "caption"] == [10, 15]
    assert "5,841" in blocks_of(out)[15].text
    assert not list(out.rglob("*.edited*"))


def test_blocks_without_positions_are_followed_by_their_words(tmp_path):
    document = docx.Document()
    document.add_heading("Draft", 1)
    document.add_paragraph("Leave this out.")
    document.add_paragraph("Pay by ").add_run("Friday").bold = True
    for cell, text in zip(document.add_table(2, 2)._cells, ["Item", "Cost", "Rope", "12"], strict=True):
        cell.text = text
    document.save(tmp_path / "a.docx")
    run("parse", tmp_path / "a.docx", "-o", out := tmp_path / "out")

    def change(blocks):
        blocks[:] = json.loads(
            json.dumps(blocks).replace("Pay by", "Please pay by").replace("Draft", "Final")
        )
        blocks[3]["cells"][3]["text"] = "21"
        del blocks[1]

    edit(out, change, "a.docx")
    loaded = pagelift.load(out / "a.docx")
    assert "# Final\n\nPlease pay by **Friday**\n\n" in loaded.to_markdown()
    assert loaded.metadata.title == "Final"
    assert loaded.pages[0].blocks[2].lines[1].text == "Rope 21"


def test_the_searchable_pdf_of_a_scan_has_the_corrected_words(tmp_path):
    run(
        "parse",
        text_png(tmp_path / "a.png", "Total due 120"),
        "-o",
        out := tmp_path / "out",
        "-f",
        "json,pdf",
    )
    edit(out, lambda blocks: blocks[0].update(text="Total due 720"), "a.png")
    export_here(out, "md")
    assert pymupdf.open(out / "a.png" / "searchable.pdf")[0].get_text().split() == ["Total", "due", "720"]


def test_accepting_sets_checked_and_nothing_else(out, parsed):
    assert "marked page 2 as checked" in run("review", out, "--accept", "report.pdf:2").stderr
    page = json.loads(results(out)["report.pdf/page-0002.json"])
    assert page.pop("checked") is True and page == json.loads(results(parsed)["report.pdf/page-0002.json"])
    run("parse", SAMPLES / "report.pdf", "-o", out)
    assert [page.checked for page in pagelift.load(out / "report.pdf").pages] == [None, True]
    edit(out, several_changes)
    accept(out, [str(out / "report.pdf")])
    export_here(out, "txt")
    assert b"5,841" in results(out)["report.pdf/document.md"]
    assert not list(out.rglob("*.edited*"))


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("reprot.pdf:1", "did you mean 'report.pdf'"),
        ("report.pdf:3", "are 1-2"),
        ("report.pdf:x", "such as 3"),
    ],
)
def test_a_wrong_target_accepts_nothing(target, message, out):
    with pytest.raises(ConfigError, match=message):
        accept(out, ["report.pdf:1", target])
    assert not is_checked(out, 1)


@pytest.mark.skipif(WINDOWS, reason="a name can't hold a colon")
def test_names_with_colons_are_accepted_and_need_no_json(tmp_path):
    for name in ("a.pdf", "a.pdf:1", "10:30.pdf"):
        numbered_pdf(tmp_path / "in" / name, 2)
    run("parse", *(tmp_path / "in").iterdir(), "-o", out := tmp_path / "out", "-f", "md")
    run("review", out, "--accept", "a.pdf:1", "10:30.pdf:2")
    checked = {name: [is_checked(out, n, name) for n in (1, 2)] for name in ("a.pdf", "a.pdf:1", "10:30.pdf")}
    assert checked == {"a.pdf": [False, False], "a.pdf:1": [True, True], "10:30.pdf": [False, True]}
