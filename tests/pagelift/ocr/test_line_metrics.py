"""Measuring a line of print in its strip of pixels."""

import numpy as np
import pymupdf
import pytest

from pagelift.ocr.pixels.letters import measure_line

HEIGHT, BASELINE, SIZE = 48, 36, 34


def strip_of(text, font):
    page = pymupdf.open().new_page(width=160, height=HEIGHT)
    page.insert_text((8, BASELINE), text, fontname=font, fontsize=SIZE)
    pixmap = page.get_pixmap()
    return np.frombuffer(pixmap.samples, np.uint8).reshape(HEIGHT, -1, 3)


@pytest.mark.parametrize("font", ["helv", "tiro", "cour"])
@pytest.mark.parametrize("text", ["7", "4", "77", "T", "Paying"])
def test_the_baseline_is_at_the_foot_of_a_thin_stem_and_above_a_descender(text, font):
    assert measure_line(strip_of(text, font), text).baseline * HEIGHT == pytest.approx(BASELINE, abs=1.5)
