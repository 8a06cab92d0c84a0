"""When the layout model looks at a page's picture, which is the slowest thing that it does."""

from dataclasses import replace

import pytest

from pagelift.layout.pymupdf_layout.network import _looks_like_a_heading
from tests.helpers import PROSE, line

BODY = [line(PROSE.strip(), 72, 200 + 12 * row) for row in range(5)]


@pytest.mark.parametrize(
    ("doubtful", "is_worth_a_look"),
    [
        (line("Winter service", 72, 100, bold=True), True),
        (line("Winter service", 72, 100, size=12), True),
        (line("III. METHOD", 72, 100), True),
        (replace(line("Winter service", 72, 100), origin="ocr"), True),
        (line("Winter service", 72, 100), False),
        (line("Figure 3: Winter service", 72, 100, bold=True), False),
        (line("2031", 72, 100, bold=True), False),
    ],
)
def test_only_a_line_that_stands_out_or_is_scanned_is_worth_a_look(doubtful, is_worth_a_look):
    assert _looks_like_a_heading([doubtful], [doubtful, *BODY]) == is_worth_a_look
