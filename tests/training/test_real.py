"""Gathering real documents, labelling their pages, and keeping the validation pages out of training."""

import shutil
import subprocess

import docx
import pymupdf
import pytest

from benchmarks.pages.faults import faults_of
from benchmarks.pages.loading import read_output, read_truth
from benchmarks.robustness import count_faults
from pagelift.geometry.boxes import Box
from pagelift.layout.model.answers import ROLES
from tests.helpers import FAULTS, PROSE, numbered_pdf, write_pdf
from training.layout.loading import cache_lines, cached, joined_owners, with_truth
from training.real.corrections import corrected
from training.real.picking import Picked
from training.real.proposals import PICTURE, Part, Proposed
from training.real.sheets import read_sheet, write_sheet
from training.real.sources import Source, gather
from training.real.tagged import as_pdfs, tagged_blocks, tagged_sources
from training.real.truth import RealPage, real_pages, write_round
from training.real.validation import held_out, packed, unpacked, validation_pages


@pytest.mark.skipif(not shutil.which("git"), reason="needs Git")
def test_documents_are_gathered_from_their_repositories_and_a_missing_one_is_an_error(tmp_path):
    origin = tmp_path / "origin" / "ferry"
    numbered_pdf(origin / "docs" / "a.pdf", 3)
    git = ["git", "-C", origin, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "a"], ["rev-parse", "HEAD"]):
        commit = subprocess.run([*git, *arguments], check=True, capture_output=True, text=True).stdout.strip()
    whole, remote = Source("harbour/ferry", commit, "docs/a.pdf"), f"{origin.parent.as_uri()}/{{name}}"
    cut = whole._replace(pages=(2,))
    with pytest.raises(SystemExit, match=r"gathered: 1\nharbour/ferry: gone\.pdf"):
        gather([whole._replace(path="gone.pdf"), whole, cut], tmp_path / "real", remote)
    assert whole.file_in(tmp_path / "real").read_bytes() == (origin / "docs" / "a.pdf").read_bytes()
    assert [page.get_text().split()[6] for page in pymupdf.open(cut.file_in(tmp_path / "real"))] == ["2"]


def proposed(*blocks):
    """Each part is a row of its own, ten points high."""
    rows = iter(range(0, 1000, 10))
    return [
        Proposed(role, [Part(text, Box(0, y, 50, y + 10)) for text, y in zip(texts, rows, strict=False)])
        for role, *texts in blocks
    ]


PAGE = proposed(("heading", "a", "b"), ("paragraph", "c", "d"), ("paragraph", "e"), ("figure", PICTURE))


@pytest.mark.parametrize(
    ("corrections", "blocks"),
    [
        ("ok", "heading 1-2, paragraph 3-4, paragraph 5-5, figure 6-6"),
        ("table: B2-B3\nbyline: 2\ndecoration: B4", "heading 1-1, byline 2-2, table 3-5"),
        (
            "order: B3 1\neach list_item: 3 4",
            "paragraph 5-5, heading 1-2, list_item 3-3, list_item 4-4, figure 6-6",
        ),
        ("field: 5 = 1-2\nfields: B2", "label 3-3, value 4-4, label 5-5, value 1-2, figure 6-6"),
        (
            "caption: B3 > B4\ncontinues: B2 > B1",
            "heading 1-2, paragraph 3-4 > 0, caption 5-5 > 3, figure 6-6",
        ),
    ],
)
def test_corrections(corrections, blocks):
    shown = [
        f"{role} {box.y0 // 10 + 1}-{box.y1 // 10}" + ("" if link is None else f" > {link}")
        for role, box, link in corrected(PAGE, corrections)[0]
    ]
    assert ", ".join(shown) == blocks


@pytest.mark.parametrize(
    "line", ["tabel: B1", "table: B9", "heading: 0", "fields: 1-3", "field: 1 = B1", "table:"]
)
def test_a_wrong_correction_is_named(line):
    with pytest.raises(ValueError, match=line):
        corrected(PAGE, line)


def test_a_corrected_sheet_labels_the_lines_of_its_page(tmp_path):
    source = Source("harbour/ferry", "0", "a.pdf")
    file = write_pdf(
        source.file_in(tmp_path), f"<h1>Fares</h1><p>{PROSE * 3}</p><p>Season ticket: 240 crowns</p>"
    )
    lines = cache_lines(tmp_path, file, [1])[1]
    write_sheet(tmp_path, tmp_path, "0001", Picked(source, 1, lines))
    *_, blocks = read_sheet(tmp_path / "0001.json")
    count = sum(len(block.parts) for block in blocks)
    assert f"{count}:240 crowns" in (tmp_path / "0001.txt").read_text()
    truth, _ = corrected(blocks, f"logo: 1\nfield: {count - 1} = {count}")
    write_round(tmp_path / "round.jsonl", [RealPage(source, 1, truth)])
    (stored,) = real_pages([tmp_path / "round.jsonl"])
    page = with_truth(cached(lines), stored.blocks)
    assert [page.roles[owner] for owner in page.owners] == [
        "logo",
        *["paragraph"] * (count - 3),
        "label",
        "value",
    ]
    assert joined_owners(page).tolist()[-3:] == [1, 2, 2]


def test_the_labels_have_known_roles_and_the_validation_pages_are_held_out():
    assert {
        role for page in real_pages() for block in page.blocks for role in block.role.split("|")
    } == ROLES.keys()
    assert {(page.source.repository, page.source.path) for page in validation_pages()} <= held_out()
    assert held_out().isdisjoint((source.repository, source.path) for source in tagged_sources())


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_word_files_styles_are_labels(tmp_path):
    document = docx.Document()
    document.add_heading("Fares", 1)
    document.add_paragraph(PROSE * 4)
    document.add_paragraph(PROSE * 2, "List Bullet")
    document.save(tmp_path / "a.docx")
    (printed,) = as_pdfs(tmp_path, [tmp_path / "a.docx"])
    assert [block.role.split("|")[0] for block in tagged_blocks(printed)[1]] == [
        "heading",
        "paragraph",
        "list_item",
    ]


def test_a_truth_is_stored_without_the_pages_text():
    text = "Fares rose in the har- bour towns Route 2031"
    truth = "# Fares\nFares rose in the harbour towns\n| Route | 2031 | new |"
    pieces = packed(truth, text)
    assert unpacked(pieces, text) == truth
    assert [piece.strip() for piece in pieces if isinstance(piece, str)] == ["#", "", "|", "|", "| new |"]


TITLE, DOGS = "# Fares and tickets", "Dogs travel free on the upper deck"
TRUTH = f"page 1\n{TITLE}\n{PROSE}\n{DOGS}\n| Route | Fare |\n| North | 12 |\n| South | 15 |"
TABLE = "| Route | Fare |\n| - | - |\n| North | 12 |\n| South | 15 |"


@pytest.mark.parametrize(
    ("blocks", "faults"),
    [
        ([TITLE, PROSE, DOGS, TABLE], []),
        ([TITLE, PROSE, TABLE], ["lost"]),
        ([TITLE, "Dogs travel free", PROSE, "on the upper deck", TABLE], ["torn"]),
        ([TITLE, DOGS, PROSE, TABLE], ["order"]),
        ([TITLE[2:], PROSE, f"# {DOGS}", TABLE], ["missed", "invented"]),
        ([TITLE, PROSE, DOGS, TABLE.replace("12", "").replace("15", "12 15")], ["table"]),
        ([TITLE, f"| {PROSE} |\n| - |", DOGS, TABLE], ["boxed"]),
    ],
)
def test_each_kind_of_fault_is_found(blocks, faults):
    assert [kind for kind, _ in faults_of(read_truth(TRUTH)[1], read_output("\n\n".join(blocks)))] == faults


def test_the_robustness_benchmark_counts_crashes_and_timeouts_but_not_damaged_files(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("PYTHONPATH", FAULTS["PYTHONPATH"])
    for name in ("fine", "crash", "hang"):
        numbered_pdf(tmp_path / "in" / f"{name}.pdf", 2)
    (tmp_path / "in" / "damaged.pdf").write_bytes(b"%PDF-1.4 nothing")
    assert count_faults(tmp_path / "in", tmp_path / "out", ["--page-timeout", "3"]) == 2
    assert "1 internal errors, 1 timeouts, 1 refused" in capsys.readouterr().out
