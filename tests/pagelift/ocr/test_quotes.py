"""Opening quotation marks, which the recogniser tends to skip."""

import numpy as np
import pytest

from pagelift.ocr.mending.quotes import restore_opening_quotes
from pagelift.ocr.pixels.letters import measure_line
from pagelift.ocr.rec import Reading
from tests.helpers import text_of
from tests.pagelift.ocr.scans import page_with, pixels_of, scanned


def restored(printed, lost, font):
    """Draw each line, read it without the `lost` signs, and return the texts after the repair."""
    readings, strips = [], []
    for text in printed:
        page = page_with(text, 60, f"* {{font-size: 11pt; font-family: {font}}}")
        (line,) = page.get_text("rawdict")["blocks"][0]["lines"]
        signs = [sign for span in line["spans"] for sign in span["chars"] if sign["c"] not in lost]
        baseline = signs[0]["origin"][1]
        strip = pixels_of(page, 216)[round(3 * baseline) - 35 : round(3 * baseline) + 13]
        centres = [(sign["bbox"][0] + sign["bbox"][2]) / 2 / page.rect.width for sign in signs]
        readings.append(Reading([sign["c"] for sign in signs], centres, [1.0] * len(signs)))
        strips.append(np.ascontiguousarray(strip))
    metrics = [measure_line(strip, reading.text) for strip, reading in zip(strips, readings, strict=True)]
    restore_opening_quotes(readings, strips, metrics)
    return [reading.text for reading in readings]


@pytest.mark.parametrize("font", ["serif", "sans-serif"])
@pytest.mark.parametrize(
    "printed",
    [
        ["known in ‘harbour speech’ as the ‘Big Wave’."],
        ["‘The tide is with us’, and “always in time” too"],
        ["she had a ‘moment of true", "happiness in the islands’ there"],
        ["in time, The Twin Isles and the ferries’ crews"],
    ],
    ids=["two", "double", "over lines", "apostrophe"],
)
def test_a_mark_is_restored_just_where_it_is_printed(printed, font):
    assert restored(printed, "‘“", font) == printed


def test_a_scan_keeps_its_opening_marks(tmp_path):
    names = ["Big Wave", "moment of truth", "Lies", "Fool for Love", "fuel", "Buoy", "harbour", "Ebb", "gas"]
    html = " ".join(f"It is known to the crew as ‘{name}’ in the story." for name in names)
    text = text_of(scanned(page_with(html, css="* {font-size: 9pt; font-family: serif}"), tmp_path))
    assert text.replace("‘", "'").count("as '") == len(names)
