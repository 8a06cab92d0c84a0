"""A hyphen at a line's end is kept or dropped by the document's own spelling."""

import pymupdf
import pytest

from pagelift.records.text.joining import joint
from pagelift.records.text.spelling import UNDECIDED_HYPHEN, PageWords, Spelling
from tests.helpers import PROSE, run

BREAKS_WORDS = ["the ferry's pas-", "sengers were counted, and all passengers paid"]


@pytest.mark.parametrize(
    ("before", "after", "elsewhere", "joined"),
    [
        ("the pas-", "sengers", ["one passenger"], "the passengers"),
        ("the deck-", "hand", ["a deck-hand", *BREAKS_WORDS], "the deck-hand"),
        ("a short-", "age", ["a short page"], "a shortage"),
        ("a user-", "friendly form", [], "a user-friendly form"),
        ("asset-", "backed loans", ["mortgage-backed loans", *BREAKS_WORDS], "asset-backed loans"),
        ("the dif\u2011", "ference", BREAKS_WORDS, "the difference"),
        ("the dif\xad", "ference", [], "the difference"),
        ("Anglo-", "Saxon", BREAKS_WORDS, "Anglo-Saxon"),
        ("pre-", "and post-war", [], "pre- and post-war"),
        ("pages 10-", "12", [], "pages 10-12"),
        ("今年渡轮", "共运送", [], "今年渡轮共运送"),
        ("아침", "여객선", [], "아침 여객선"),
    ],
)
def test_how_lines_meet(before, after, elsewhere, joined):
    drop, gap = joint(before, after)
    start = before[: len(before) - drop]
    if gap == UNDECIDED_HYPHEN:
        gap = "-" * Spelling([PageWords([before, after, *elsewhere])]).keeps_hyphen(start, after)
    assert start + gap + after == joined


@pytest.mark.parametrize("spelling", ["lighthouse", "light-house"])
def test_a_later_page_decides_and_styles_stay_in_place(spelling, tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 300), PROSE[:62] + " the old light-")
        page.insert_text((72, 314), "house on the")
        page.insert_text((140, 314), "northern", fontname="hebo")
        page.insert_text((188, 314), "rock.")
        document.new_page().insert_text((72, 300), f"Nobody lives in the {spelling} now.")
        document.save(tmp_path / "a.pdf")
    assert f"old {spelling} on the **northern** rock." in run("parse", tmp_path / "a.pdf").stdout
