"""Tables that a real browser has set, from seeds that the networks were not trained on."""

import shutil
from statistics import fmean

import pymupdf
import pytest

from benchmarks.common.scoring import score_set
from pagelift.networks.running import WEIGHTS
from pagelift.writers.markdown import page_markdown
from tests.helpers import PROSE, parse_here, run, write_pdf
from training.table_pages.corpus import write_corpus


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize(
    ("seed", "sections", "as_scans", "least"), [(2000, 16, False, 0.88), (2002, 5, True, 0.7)]
)
def test_a_sample_of_generated_pages(seed, sections, as_scans, least, tmp_path):
    write_corpus(tmp_path / "in", seed, sections, as_scans)
    run("parse", tmp_path / "in", "-o", tmp_path / "out")
    scores = [one["table"] for one in score_set(tmp_path / "in", tmp_path / "out").values()]
    assert len(scores) >= sections / 2
    assert fmean(scores) > least


def test_the_networks_are_small():
    assert 0 < sum(file.stat().st_size for file in WEIGHTS.iterdir()) < 5_000_000


def statement(rows):
    head = '<tr><td rowspan="2"></td><th colspan="2">Year ended</th></tr><tr><th>2031</th><th>2030</th></tr>'
    body = "".join(
        f'<tr><td style="padding-left: {12 * depth}pt">{label}</td><td>{first}</td><td>{second}</td></tr>'
        for depth, label, first, second in rows
    )
    style = "td, th {padding: 1pt 14pt 1pt 0; text-align: left} th {border-bottom: 0.5pt solid}"
    return f"<style>{style}</style><table>{head}{body}</table>"


ROWS = [
    (0, "Revenue", "5,125", "4,900"),
    (1, "Fares", "4,210", "3,980"),
    (1, "Freight", "915", "920"),
    (0, "Costs", "310", "295"),
]


def test_a_table_knows_its_head_and_the_indentation_of_its_labels(tmp_path):
    page = parse_here(write_pdf(tmp_path / "a.pdf", f"<p>{PROSE}</p>{statement(ROWS)}"))
    (table,) = (block for block in page.blocks if block.cells)
    assert table.header_rows == 2
    assert {cell.text: cell.indent for cell in table.cells if cell.indent} == {"Fares": 1, "Freight": 1}
    markdown = page_markdown(page, keep_headers=False)
    assert '<th colspan="2">Year ended</th></tr>\n<tr>' in markdown
    assert '<tr><td style="padding-left:1.5em">Fares</td><td>4,210</td>' in markdown


def test_stacked_tables_stay_apart_from_the_sentence_between_them(tmp_path):
    sentence = "The figures for the winter service were as follows:"
    page = parse_here(write_pdf(tmp_path / "a.pdf", f"{statement(ROWS)}<p>{sentence}</p>{statement(ROWS)}"))
    assert [block.type for block in page.blocks] == ["table", "paragraph", "table"]
    assert page.blocks[1].text == sentence


def test_a_table_on_its_side_on_an_upright_page(tmp_path):
    with pymupdf.open(write_pdf(tmp_path / "text.pdf", f"<p>{PROSE * 12}</p>")) as document:
        document[0].insert_htmlbox((100, 400, 300, 760), statement(ROWS), rotate=90)
        document.save(tmp_path / "a.pdf")
    (table,) = (block for block in parse_here(tmp_path / "a.pdf").blocks if block.cells)
    assert table.text.splitlines()[2:] == ["\t".join(row[1:]) for row in ROWS]
