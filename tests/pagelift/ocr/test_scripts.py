from dataclasses import replace

import pytest

from pagelift.ocr.lines import in_reading_order
from pagelift.ocr.strays import without_stray_ideographs
from tests.helpers import PROSE, line


@pytest.mark.parametrize(
    ("seen", "read"),
    [
        ("(ميدقلا) ءانيملا", "الميناء (القديم)"),
        ("The sign says ابحرم and no more", "The sign says مرحبا and no more"),
    ],
)
def test_what_is_read_from_left_to_right_is_put_in_the_order_of_reading(seen, read):
    assert in_reading_order(seen) == read


def read(*texts):
    lines = [replace(line(text, 50, 50 + 20 * at), origin="ocr", score=0.92) for at, text in enumerate(texts)]
    return [one.text for one in without_stray_ideographs(lines)]


def test_stars_and_smudges_on_a_latin_page_are_no_ideographs():
    assert read(PROSE.strip(), "米米米", "Total 贝 9.00") == [PROSE.strip(), "Total 9.00"]


def test_a_latin_page_keeps_its_chinese_words():
    assert read(PROSE.strip(), "渡轮", "中") == [PROSE.strip(), "渡轮", "中"]
