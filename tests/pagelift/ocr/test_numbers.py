"""A squeezed line keeps every digit."""

import random

import numpy as np
import pymupdf
import pytest

from pagelift.config.load import load_settings
from pagelift.inference.loader import Loader
from pagelift.ocr.numbers import digits_of, numbers_in
from pagelift.ocr.rec import recognise

WORDS = ["the", "of", "and", "to", "was", "annual", "office", "paid", "little", "filed", "since", "policy"]


def strip(text, font):
    with pymupdf.open() as document:
        page = document.new_page(width=pymupdf.get_text_length(text, font, 10) + 6, height=14)
        page.insert_text((3, 10.5), text, fontname=font, fontsize=10)
        picture = page.get_pixmap(dpi=200)
    return np.frombuffer(picture.samples, np.uint8).reshape(picture.height, picture.width, 3)


def line_with_repeated_digits(chance):
    digit = chance.choice("123456789")
    words = chance.choices(WORDS, k=5)
    for number in (f"${digit * 2},000", f"19{digit * 2}", digit * 2):
        words.insert(chance.randrange(len(words)), number)
    return " ".join(words)


@pytest.mark.parametrize("font", ["Times-Italic", "Helvetica", "Helvetica-Bold"])
def test_a_digit_that_repeats_is_not_lost(font):
    settings, chance = load_settings({"device": "cpu"}), random.Random(0)
    lines = [line_with_repeated_digits(chance) for _ in range(60)]
    readings = recognise(
        Loader(settings).get("rec"), settings.stages.rec, [strip(line, font) for line in lines]
    )
    assert [digits_of(reading.text) for reading in readings] == [digits_of(line) for line in lines]


def test_a_number_reaches_from_one_neighbour_to_the_other_or_to_the_end_of_the_line():
    text = "$5 or 年12月 A4 7."
    centres = [(index + 1) / 100 for index in range(len(text))]
    assert list(numbers_in(text, centres)) == [("$5", 0, 0.03), ("12", 0.07, 0.10), ("A4 7.", 0.11, 1)]
