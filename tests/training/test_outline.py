"""Labelling a document's outline, and the examples that the document model learns from it."""

import pytest

from pagelift.document.outline.relations import ABOVE, BELOW, BESIDE
from tests.helpers import PROSE, write_pdf
from training.outline.__main__ import with_truth, write_sheet
from training.outline.documents import parsed
from training.outline.examples import heading_examples, level_examples
from training.real.sources import Source

OUTLINE = [(1, "On Ferries"), (2, "Boats"), (3, "Hulls"), (3, "Paint"), (2, "Crews")]


@pytest.fixture
def sheet(tmp_path):
    source = Source("harbour/ferry", "0", "a.pdf")
    pages = (f"<h{level}>{text}</h{level}><p>{PROSE * 4}</p>" for level, text in OUTLINE)
    document = write_pdf(source.file_in(tmp_path), *pages)
    write_sheet(tmp_path, tmp_path, tmp_path, "0001", source)
    return tmp_path / "0001.json", parsed(tmp_path, document)


def test_a_labellers_answers_become_the_networks_examples(sheet):
    file, pages = sheet
    assert "Hulls » " in file.with_suffix(".txt").read_text(encoding="utf-8").splitlines()[4]
    document = with_truth(file, "title: 1\n1: 2 5\n2: 3-4"), pages
    (types,) = heading_examples(document, None)
    assert types["answers"].argmax(axis=1).tolist() == [0, 1, 1, 1, 1]
    relations = [example["answers"].argmax(axis=1).tolist() for example in level_examples(document, None)]
    assert relations == [[BELOW], [BELOW, BESIDE], [BESIDE, ABOVE]]


@pytest.mark.parametrize("answer", ["1: 9", "chapter: 2"])
def test_a_wrong_answer_is_named(answer, sheet):
    with pytest.raises(ValueError, match=answer):
        with_truth(sheet[0], answer)
