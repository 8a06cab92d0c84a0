from dataclasses import replace

import cv2
import numpy as np
import pytest

from pagelift.config.load import load_settings
from pagelift.inference.loader import Loader
from pagelift.ocr import rec
from pagelift.ocr.lines import in_reading_order
from pagelift.ocr.noise.strays import without_stray_ideographs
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


def test_a_doubtful_ideograph_stays_where_it_is_a_numbers_unit():
    assert read(PROSE.strip(), "35万", "万") == [PROSE.strip(), "35万"]


def test_a_latin_page_keeps_its_chinese_words():
    assert read(PROSE.strip(), "渡轮", "中") == [PROSE.strip(), "渡轮", "中"]


def test_lines_are_narrowed_for_latin_but_not_for_a_recogniser_of_joined_letters(monkeypatch):
    settings, widths = load_settings({"device": "cpu"}), []
    model, read_strips = Loader(settings).get("rec"), rec._read
    monkeypatch.setattr(
        rec,
        "_read",
        lambda model, strips: widths.extend(one.shape[1] for one in strips) or read_strips(model, strips),
    )
    strip = np.full((48, 960, 3), 255, np.uint8)
    cv2.putText(strip, "the morning ferry carried more", (8, 36), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (0, 0, 0), 3)
    rec.recognise(model, settings.stages.rec, [strip])
    assert widths[0] < 960
    widths.clear()
    monkeypatch.setitem(vars(model.folder), "characters", model.folder.characters | {"ب"})
    rec.recognise(model, settings.stages.rec, [strip])
    assert widths == [960]
