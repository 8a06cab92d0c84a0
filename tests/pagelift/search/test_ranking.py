"""What a query finds, and in which order."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pagelift.records.errors import ConfigError
from pagelift.search.ranking import MemoryIndex, Passage, Query, excerpt
from tests.helpers import PROSE


def found(query, *texts, count=10):
    passages = [Passage(text, "", text) for text in (*texts, *[PROSE] * 5)]
    return [text for text in MemoryIndex(passages).search(Query(query, count)) if text != PROSE]


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("replacing filters", "Replace the filter.", "Fill the place."),
        ("CAFE strasse", "Café, Straße", "Cake"),
        ("office", "The oﬃce", "The offer"),
        ("profit", "Net profit¹", "Net loss¹"),
        ("营业收入", "本期营业收入增长", "经营，业务"),
        ("收入", "本期营业收入增长", "验收。入库"),
        ("税", "所得税费用", "营业费用"),
        ("脆弱性の管理", "既知の脆弱性を追跡する", "弱い性質"),
        ("ｾｷｭﾘﾃｨ", "セキュリティの要件", "ソフトウェアの要件"),
        ("spdx", "これはSPDX形式です", "これはCVE形式です"),
        ("서울", "서울에서 출발", "부산에서 출발"),
        ("किताब", "यह किताब है", "यह कातिब है"),
    ],
)
def test_a_query_finds_its_words_in_any_form(query, wanted, other):
    assert found(query, other, wanted) == [wanted]


@pytest.mark.parametrize(
    ("query", "worse", "better"),
    [
        ("fuel filter", "Filter the fuel.", "The fuel filter."),
        ("INV-2041", "2041 INV 7", "INV-2041 7"),
        ("morning torque", "Morning tea.", "Torque tea."),
        ("营业收入", "收入和营业", "和营业收入"),
    ],
)
def test_exact_and_rare_words_rank_first(query, worse, better):
    assert found(query, worse, better)[0] == better


def test_a_word_counts_more_in_a_heading():
    passages = [Passage("Oil", "Fuel", "in the text"), Passage("Fuel", "Oil", "in the heading")]
    assert MemoryIndex(passages).search(Query("oil", 1)) == ["in the heading"]


@given(st.text(st.characters(), max_size=12) | st.sampled_from(["NOT", "AND (", "NEAR(a b)", "text:", "^*"]))
@example('"')
@example("\udcff\0")
def test_no_query_has_syntax(noise):
    assert found(f"{noise} torque {noise}", "Check the torque.") == ["Check the torque."]


def test_signs_alone_find_nothing():
    assert found("*", "5 * 3") == []


@pytest.mark.parametrize(("query", "count"), [(" ", 1), ("oil", 0)])
def test_an_empty_request_is_an_error(query, count):
    with pytest.raises(ConfigError):
        Query(query, count)


def test_an_excerpt_begins_at_the_best_sentence():
    shown = excerpt(f"{PROSE * 5}Check the torque. {PROSE * 5}", "torque")
    assert shown.startswith("… Check the torque. The morning")
    assert shown.endswith(" …")
    assert len(shown) < 250
