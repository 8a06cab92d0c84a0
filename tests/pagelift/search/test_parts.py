"""Reading one section or some pages, under the headings above them."""

import json

import pytest

from pagelift.config.load import default_settings
from pagelift.records.errors import ConfigError, InputError
from pagelift.records.extracted import Missing
from pagelift.records.page import Span
from pagelift.search.parts import part_markdown
from tests.records import block, page, written


def heading(level, text):
    return block("heading", text, level=level)


def text(words, **more):
    return block("paragraph", words, **more)


MANUAL = [
    page(text("Cover."), heading(1, "Manual"), heading(2, "1 Engine"), heading(3, "1.1 Oil"), text("Fill it.")),
    page(text("Drain it."), heading(4, "Note:"), text("It is hot."), heading(3, "1.2 Fuel"), number=2),
    page(text("Use diesel."), heading(4, "Note:"), text("It burns."), number=3),
    page(heading(2, "2 Hull"), text("Paint it."), heading(2, "三、甲板"), text("每天清洗。"), number=4),
]  # fmt: skip
OIL = ["# Manual", "## 1 Engine", "### 1.1 Oil", "Fill it.", "Drain it.", "#### Note:", "It is hot."]


def read(section=None, pages=None, document=MANUAL):
    return part_markdown(document, "a", default_settings().output, section, pages).strip().split("\n\n")


@pytest.mark.parametrize(
    "name", ["p1-3", "p2-0", "a#p1-4", "a#p1-4.1", "1.1 Oil", "1.1", "oil", " 1.1  OIL "]
)
def test_a_section_has_its_subsections_and_the_headings_above_it(name):
    assert read(name) == OIL


@pytest.mark.parametrize("name", ["三、甲板", "甲板", "三"])
def test_a_chinese_heading_by_its_number_or_its_words(name):
    assert read(name) == ["# Manual", "## 三、甲板", "每天清洗。"]


def test_a_chunk_that_opens_with_several_headings_gives_the_section_of_its_text():
    assert read("a#p1-1") == OIL
    assert read("p1-2")[-1] == "It burns."


def test_the_text_before_the_first_heading_is_a_section():
    assert read("p1-0") == ["Cover."]


def test_pages_come_under_the_headings_of_earlier_pages():
    assert read(pages="3")[:4] == ["# Manual", "## 1 Engine", "### 1.2 Fuel", "Use diesel."]
    assert read(pages=[4])[:3] == ["# Manual", "## 2 Hull", "Paint it."]


def test_each_run_of_pages_has_its_own_headings():
    assert read(pages="1,3")[5:9] == ["# Manual", "## 1 Engine", "### 1.2 Fuel", "Use diesel."]


def test_no_section_runs_over_pages_that_were_not_parsed():
    some = [MANUAL[0], MANUAL[2]]
    assert read("1.1", document=some) == OIL[:4]
    assert read("p3-0", document=some) == ["Use diesel."]
    assert read(pages="3", document=some)[0] == "Use diesel."
    chunks = map(json.loads, written("chunks", *some).splitlines())
    assert [chunk["headings"] for chunk in chunks if chunk["pages"] == [3]] == [[], ["Note:"]]


def test_a_section_goes_on_after_a_page_that_failed_and_says_so():
    damaged = [MANUAL[0], Missing(2, "damaged"), *MANUAL[2:]]
    assert read("1", document=damaged)[3:6] == ["Fill it.", "> **Page 2 is missing:** damaged", "Use diesel."]
    chunks = map(json.loads, written("chunks", *damaged).splitlines())
    assert next(chunk for chunk in chunks if chunk["pages"] == [3])["headings"][:2] == ["Manual", "1 Engine"]
    blocks = json.loads(written("doc", *damaged))["blocks"]
    assert next(one for one in blocks if one["id"] == "p3-0")["parent"] == "p1-3"


def test_a_footnote_goes_with_the_section_that_marks_it():
    marked = text("Fill it.1", spans=[Span(start=8, end=9, styles=["superscript"], note="1")])
    note = block("footnote", "1 With care.", note="1")
    document = [page(heading(1, "Oil"), marked, heading(1, "Fuel"), text("Use diesel."), note)]
    assert "With care." in read("Oil", document=document)[-1]
    assert read("Fuel", document=document) == ["# Fuel", "Use diesel."]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"section": "Note"}, r"2 headings 'Note'; give the id of one: p2-1 \(page 2\), p3-1 \(page 3\)"),
        ({"section": "Eng"}, r"no section 'Eng'; headings with those words: p1-2 \('1 Engine'\)"),
        ({"section": "p9-0"}, "no section 'p9-0'; its outline"),
        ({"section": "."}, "no section '.'"),
        ({"section": "b#p1-3"}, "is in b, not in a"),
        ({"pages": "9"}, "no page 9; its parsed pages are 1-4"),
    ],
)
def test_a_part_that_is_not_there_is_an_error(asked, message):
    with pytest.raises(InputError, match=message):
        read(**asked)


@pytest.mark.parametrize("asked", [{}, {"section": "1", "pages": "1"}])
def test_either_a_section_or_pages(asked):
    with pytest.raises(ConfigError, match="either"):
        read(**asked)
